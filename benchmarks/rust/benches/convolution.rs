//! Convolution beside ndium's own large matrix product.
//!
//! The peer is a product with as many multiplications, so the ratio is the share of its rate that is reached.

use ndium::memory;
use ndium::nn::{self, Window};
use ndium::random::Generator;
use ndium_bench::{Race, entrant};

/// The images, the number of filters, their side, the stride, and the target.
type Case = ([usize; 4], usize, usize, usize, Option<f64>);

const CASES: [Case; 4] = [
    ([32, 64, 56, 56], 64, 3, 1, Some(0.6)),
    ([32, 256, 14, 14], 256, 3, 1, None),
    ([32, 256, 56, 56], 64, 1, 1, None),
    ([32, 3, 224, 224], 64, 7, 2, None),
];

fn main() {
    let (mut race, mut rng) = (Race::from_arguments(), Generator::new(0));
    for (shape, outputs, side, stride, target) in CASES {
        let images = rng.normal(shape, 0.0, 1f32);
        let filters = rng.normal([outputs, shape[1], side, side], 0.0, 1f32);
        let window = Window::new().stride(stride).padding(side / 2);
        let convolve = || nn::conv(&images, &filters, None, &window);

        memory::reset_peak();
        let result = convolve();
        let scratch = memory::statistics().peak_bytes - memory::statistics().used_bytes;
        let n = ((result.len() * filters.len() / outputs) as f64).cbrt().round() as usize;
        let square = rng.normal([n, n], 0.0, 1f32);
        let name = format!("conv {side}x{side} {shape:?} to {outputs}");
        race.case(&name, target, [entrant("conv", convolve), entrant("gemm", || square.matmul(&square))]);
        println!("    with {:.1} MB of scratch", scratch as f64 / 1e6);
    }
    race.finish();
}
