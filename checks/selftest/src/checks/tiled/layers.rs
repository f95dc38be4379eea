//! Softmax, normalisations, distances and convolutions.

use ndium_core::{DType, Op, Result};
use ndium_ops::distance::{Metric, all_pairs};
use ndium_ops::nn::{self, Affine, Padding, Window};
use ndium_ops::signal::{self, Method, Mode};
use ndium_runtime::{DynArray, DynRef, elementwise};

use super::in_both_block_sizes;
use crate::compare::{close, same};
use crate::trial::{Form, Trial, Values};

pub fn row_layers(trial: &mut Trial) -> Result<()> {
    in_both_block_sizes(trial, |trial| {
        let shapes = [[2, 3, 1], [3, 7, 24], [1, 5, 333], [1, 2, 2056]];
        let dtypes = [DType::F32, DType::F16, DType::F64, DType::BF16];
        for (dtype, shape) in trial.each(&dtypes, &shapes) {
            let form = [Form::C, Form::C, Form::Inset, Form::Stepped][trial.rng.usize(..4)];
            rows(trial, dtype, shape, form, [0.0, 4.0])?;
        }
        // A large mean, squares that overflow, and constant rows beside which epsilon vanishes.
        for affine in [[1e4, 1.0], [0.0, 1e37], [1e37, 0.0]] {
            rows(trial, DType::F32, [1, 5, 333], Form::C, affine)?;
        }
        Ok(())
    })?;
    // The row is too long for the registers of a block.
    rows(trial, DType::F64, [1, 1, 16_390], Form::C, [0.0, 4.0])
}

fn rows(
    trial: &mut Trial,
    dtype: DType,
    shape: [usize; 3],
    form: Form,
    [shift, scale]: [f64; 2],
) -> Result<()> {
    let noise = trial.draw(dtype, &shape, Values::Unit)?;
    let host = noise.lazy().with_constant(Op::Multiply, scale)?.with_constant(Op::Add, shift)?.evaluate()?;
    let (x, vector) = (trial.place(&host, form)?, trial.twin(dtype, &shape[2..], Form::C, Values::Unit)?);
    let layers = |x: &DynRef, vector: &DynRef| {
        let affine = Affine { epsilon: 1e-5, weight: Some(vector), bias: Some(vector) };
        let rms = nn::row_norm(x, false, Affine { bias: None, ..affine });
        [nn::softmax(x, -1, false), nn::softmax(x, -1, true), nn::row_norm(x, true, affine), rms]
    };
    let [wide, wide_vector] = [&host, &vector.host].map(|x| elementwise::cast(x, DType::F64));
    let pairs = layers(&x, &vector.device).into_iter().zip(layers(&*wide?, &*wide_vector?));
    for (i, (got, expected)) in pairs.enumerate() {
        let what = format!("layer {i} of {dtype} {shape:?}, {form:?}, about {shift} by {scale}");
        let roundings = if dtype == dtype.working() { 8.0 } else { 1.0 };
        close(what, &*got?, &*elementwise::cast(&*expected?, dtype)?, roundings, f64::from(i == 2))?;
    }
    Ok(())
}

pub fn distances(trial: &mut Trial) -> Result<()> {
    let cases = [
        (Metric::Euclidean, DType::F32, [130, 250, 3], Form::C),
        (Metric::Manhattan, DType::F64, [300, 5, 19], Form::F),
        (Metric::SquaredEuclidean, DType::F32, [3, 70, 40], Form::Stepped),
    ];
    for (metric, dtype, [rows, columns, depth], form) in cases {
        let a = trial.twin(dtype, &[rows, depth], form, Values::Small)?;
        let b = trial.twin(dtype, &[columns, depth], Form::C, Values::Small)?;
        let what = format!("{metric:?} distances of {dtype}, {form:?}");
        same(what, &*all_pairs(metric, &a.device, &b.device)?, &*all_pairs(metric, &a.host, &b.host)?)?;
    }
    Ok(())
}

pub fn convolutions(trial: &mut Trial) -> Result<()> {
    let cases: [(_, &[usize], &[usize], _, _); 3] = [
        (DType::F32, &[3, 3, 11, 13], &[70, 3, 3, 2], [1, 1, 1], Form::C),
        (DType::F64, &[2, 6, 150], &[6, 2, 5], [3, 2, 3], Form::Reversed),
        (DType::F32, &[1, 2, 5, 6, 7], &[20, 1, 2, 3, 1], [2, 2, 1], Form::Inset),
    ];
    for (dtype, images, filters, [groups, stride, dilation], form) in cases {
        let x = trial.twin(dtype, images, form, Values::Small)?;
        let w = trial.twin(dtype, filters, Form::C, Values::Small)?;
        let bias = trial.twin(dtype, &filters[..1], form, Values::Small)?;
        let window =
            Window { stride: vec![stride], dilation: vec![dilation], padding: Padding::Widths(vec![[2, 1]]) };
        let conv =
            |[x, w, bias]: [&DynArray; 3]| nn::conv(x, w, (groups < 3).then_some(bias), groups, &window);
        let [got, expected] =
            [[&x.device, &w.device, &bias.device], [&x.host, &w.host, &bias.host]].map(conv);
        close(format!("convolution of {dtype} {images:?}, {form:?}"), &*got?, &*expected?, 0.0, 0.0)?;
    }
    for (signal, weights) in [([1, 1500], [1, 19]), ([17, 12], [3, 4])] {
        let x = trial.twin(DType::F32, &signal, Form::C, Values::Small)?;
        let w = trial.twin(DType::F32, &weights, Form::F, Values::Small)?;
        let [got, expected] = [[&x.device, &w.device], [&x.host, &w.host]]
            .map(|[x, w]| signal::convolve(x, w, Mode::Same, Method::Direct));
        close(format!("a signal of {signal:?} convolved"), &*got?, &*expected?, 0.0, 0.0)?;
    }
    Ok(())
}
