//! A whole program, through the public API.

use ndium::random::Generator;
use ndium::{Array, ArrayRef, Keep, blas, s, with_device};
use ndium_core::Result;

use crate::trial::Trial;

super::checks!(Gpu: a_training_step_stays_on_the_gpu);

/// A step of gradient descent for a network with one hidden layer. It returns the loss.
fn step(
    [hidden, output]: &mut [Array<f32>; 2],
    x: &ArrayRef<f32>,
    targets: &ArrayRef<f32>,
    rate: f32,
) -> Array<f32> {
    let units = x.matmul(hidden).tanh();
    let mut scores = units.matmul(output);
    scores -= scores.max_axis(Keep(1));
    scores -= scores.lazy().exp().sum_axis(Keep(1)).log();
    let error = (scores.lazy().exp() - targets).eval();
    let blame = (error.matmul(&output.t()).lazy() * (1.0 - units.lazy().square())).eval();
    blas::gemm(-rate, units.t(), &error, 1.0, output);
    blas::axpy(-rate, &x.t().matmul(&blame), hidden);
    -(scores.lazy() * targets).mean_axis(..)
}

/// The losses of ten steps on changing batches and rates. `warm` is called after the first.
fn train(warm: impl FnOnce() -> Result<()>) -> Result<Vec<Array<f32>>> {
    let mut rng = Generator::new(1);
    let x = rng.uniform([160, 20], -1f32, 1.0);
    let targets = x.slice(s![.., ..4]).argmax_axis(Keep(1)).equal(Array::arange(0, 4, 1)).cast::<f32>();
    let mut weights = [rng.uniform([20, 12], -0.3, 0.3), rng.uniform([12, 4], -0.3, 0.3)];
    let batches = x.chunks(0, 16).zip(targets.chunks(0, 16)).zip(1u8..);
    let mut losses =
        batches.map(|((x, targets), turn)| step(&mut weights, &x, &targets, 0.05 / f32::from(turn)));
    let first = losses.next();
    warm()?;
    Ok(first.into_iter().chain(losses).collect())
}

fn a_training_step_stays_on_the_gpu(trial: &mut Trial) -> Result<()> {
    let (gpu, mut before) = (trial.gpu(), Default::default());
    let losses = with_device(trial.device.into(), || train(|| gpu.statistics().map(|now| before = now)))?;
    let after = gpu.statistics()?;
    let counts =
        |of: ndium::cuda::Statistics| [of.uploads, of.downloads, of.waits, of.compilations, of.cache_hits];
    assert_eq!(
        counts(after),
        counts(before),
        "uploads, downloads, waits, compilations and kernels from disk"
    );
    assert!(after.launches > before.launches);
    for (got, expected) in losses.iter().zip(train(|| Ok(()))?) {
        assert!(got.all_close(&expected, 1e-4, 0.0), "the loss is {got}, and should be {expected}");
    }
    Ok(())
}
