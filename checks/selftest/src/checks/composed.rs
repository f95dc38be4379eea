//! Operations that a GPU composes from primitives, and for most of which the host has a kernel.

use ndium::distance::{Metric, cdist};
use ndium::nn::{self, Window};
use ndium::random::Generator;
use ndium::{Array, ArrayRef, einsum, s, with_device};
use ndium_core::Result;

use crate::trial::Trial;

super::checks!(Nothing: composed_operations);

type Operation = fn(&ArrayRef<f32>) -> Array<f32>;

const OPERATIONS: [(&str, Operation); 7] = [
    ("softmax", |x| nn::softmax(x, -1)),
    ("rms_norm", |x| nn::rms_norm(x, Some(&x.slice(s![0])), 1e-5)),
    ("conv", |x| nn::conv(&x.reshape([2, 4, 8, 16]), &x.reshape([16, 4, 4, 4]), None, &Window::new().same())),
    ("cdist", |x| cdist(x, x, Metric::SquaredEuclidean)),
    ("segment_sum", |x| x.segment_sum(&x.slice(s![.., ..4]).argmax_axis(1), 5)),
    ("median", |x| x.median_axis(0)),
    ("einsum", |x| einsum("ij,kj,kk->i", &[x, x, x])),
];

fn composed_operations(trial: &mut Trial) -> Result<()> {
    let draw = || Generator::new(1).uniform([32, 32], -1f32, 1.0);
    let (host, device) = (draw(), with_device(trial.device.into(), draw));
    for (name, operation) in OPERATIONS {
        let (got, expected) = (operation(&device), operation(&host));
        assert!(got.all_close(&expected, 1e-4, 1e-5), "{name} is {got}, and should be {expected}");
    }
    Ok(())
}
