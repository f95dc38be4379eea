//! What operations allocate.

use std::sync::atomic::Ordering;

use ndium::random::Generator;
use ndium::{Array, Device, blas, memory, nn, s};

use crate::heap::{CAP, COUNT, LARGE, LIVE, TOTAL};
use crate::support::{isolated, with_threads};

/// The allocations of a second call. The first may read the settings.
fn count<R>(mut work: impl FnMut() -> R) -> usize {
    work();
    let before = COUNT.get();
    work();
    COUNT.get() - before
}

fn bytes<R>(work: impl FnOnce() -> R) -> usize {
    let before = TOTAL.load(Ordering::Relaxed);
    work();
    TOTAL.load(Ordering::Relaxed) - before
}

#[test]
fn a_warm_small_operation_allocates_nothing() {
    let (a, b) = (Array::<f64>::ones([4, 4]), Array::<f64>::ones([4, 4]));
    assert_eq!(count(|| (&a + &b, &a + b.t(), &a * b.slice(s![0]), a.exp(), a.matmul(&b))), 0);
    assert_eq!(
        count(|| ((2.0 * a.lazy() + b.row(1)).eval(), a.t().iter().sum::<f64>(), a.rows().count())),
        0
    );
    // Each owned operand gives its buffer to the next result.
    let sum = &a + &b;
    let address = sum.as_ptr().unwrap();
    assert_eq!((-(2.0 * (&b - sum) / &a)).as_ptr().unwrap(), address);
}

#[test]
fn writing_in_place_and_slicing_allocate_nothing() {
    let (mut a, b) = (Array::<f64>::ones([20, 20]), Array::<f64>::ones([20, 20]));
    assert_eq!(count(|| a += &b), 0);
    assert_eq!(count(|| a += 1.0), 0);
    assert_eq!(count(|| a += b.t()), 0);
    assert_eq!(count(|| a -= b.slice(s![3, ..;-1])), 0);
    assert_eq!(count(|| a.slice_mut(s![1..;2, ..;3]).assign(2.0)), 0);
    assert_eq!(count(|| blas::axpy(2.0, &b, &mut a)), 0);
    assert_eq!(count(|| b.slice(s![1..-1, ..;2]).t().reshape([2, 5, 3, 6]).ndim()), 0);
    assert_eq!(count(|| (b.sum(), b.argmax(), b.iter().count(), b[[1, 2]])), 0);
}

#[test]
fn formulas_and_reductions_make_no_full_size_temporary() {
    if !isolated("allocations::formulas_and_reductions_make_no_full_size_temporary") {
        return;
    }
    // A cached buffer would hide a temporary.
    memory::set_cache_limit(0);
    let [mut a, b, c] = [(); 3].map(|()| Array::<f64>::ones([2000, 2000]));
    let full = a.len() * 8;
    assert!(bytes(|| (&a * &b).exp()) >= 2 * full);
    assert!(bytes(|| (2.0 * a.lazy() + 3.0 * b.lazy() * c.t() - &a).tanh().eval()) < full * 9 / 8);
    assert!(bytes(|| (a.lazy() - &b).square().sum()) < full / 16);
    assert!(bytes(|| (a.lazy() * &b).gt(0.0).sum_axis(0)) < full / 16);
    assert!(
        bytes(|| (a.var(1), a.std_axis(1, 0), a.t().argmax(), a == b, a.all_close(&b, 0.0, 0.0))) < full / 16
    );
    assert!(bytes(|| a.update(|x| x * &b + c.t())) < full / 16);
    assert!(bytes(|| a -= 0.5 * b.lazy()) < full / 16);
}

#[test]
fn freed_buffers_are_reused_within_the_limit_and_given_up_on_need() {
    if !isolated("allocations::freed_buffers_are_reused_within_the_limit_and_given_up_on_need") {
        return;
    }
    const MIB: usize = 1 << 20;
    memory::set_cache_limit(40 * MIB);
    assert!(bytes(|| Array::<u8>::zeros(16 * MIB)) >= 16 * MIB);
    assert!(bytes(|| Array::<f32>::ones(4 * MIB - 100)) < MIB);
    drop([(); 4].map(|()| Array::<u8>::zeros(16 * MIB)));
    assert_eq!((memory::cached_bytes(), memory::cache_limit()), (32 * MIB, 40 * MIB));

    CAP.store(LIVE.load(Ordering::Relaxed) + 8 * MIB, Ordering::Relaxed);
    let fits = Array::<u8>::zeros_on(Device::cpu(), 24 * MIB);
    let does_not = Array::<u8>::zeros_on(Device::cpu(), 24 * MIB);
    assert!(fits.is_ok() && does_not.is_err() && memory::cached_bytes() == 0);
}

#[test]
fn a_warm_training_loop_takes_no_large_buffer_from_the_system() {
    if !isolated("allocations::a_warm_training_loop_takes_no_large_buffer_from_the_system") {
        return;
    }
    let mut rng = Generator::new(1);
    let (x, labels) = (rng.normal([1024, 200], 0.0, 1f32), rng.integers(1024, 0..50i64));
    let [mut hidden, mut output] = [[200, 300], [300, 50]].map(|shape| rng.normal(shape, 0.0, 0.1f32));
    let mut step = || {
        let batch = rng.subset(512, 1024);
        let x = x.take(&batch, 0);
        let units =
            nn::dropout(&nn::relu(nn::layer_norm(&x.matmul(&hidden), None, None, 1e-5)), 0.1, &mut rng);
        let error = nn::softmax(&units.matmul(&output), -1) - labels.take(&batch, 0).one_hot::<f32>(50);
        let blame = units.gt(0.0).select(error.matmul(&output.t()), 0.0);
        output -= units.t().matmul(&error) * 1e-4;
        hidden -= x.t().matmul(&blame) * 1e-4;
    };
    // On one thread, since a helper takes its scratch space whenever it first joins in.
    with_threads(1, || {
        step();
        let (warm, large) = (memory::statistics(), LARGE.load(Ordering::Relaxed));
        assert!(large > 5);
        (0..10).for_each(|_| step());
        assert_eq!(LARGE.load(Ordering::Relaxed), large);
        assert_eq!(memory::statistics().allocations, warm.allocations);
        assert!(memory::statistics().reuses > warm.reuses + 50);
    });
}

#[test]
fn a_convolution_has_bounded_scratch_memory() {
    if !isolated("allocations::a_convolution_has_bounded_scratch_memory") {
        return;
    }
    for shape in [[64, 16, 32, 32], [1, 16, 256, 256]] {
        let (images, filters) = (Array::<f32>::ones(shape), Array::ones([4, 16, 3, 3]));
        memory::reset_peak();
        let result = with_threads(2, || nn::conv(&images, &filters, None, &nn::Window::new().same()));
        let scratch = memory::statistics().peak_bytes - memory::statistics().used_bytes;
        // The whole matrix of patches would take 36 MiB.
        assert!(result.max() == 144.0 && scratch < 2 << 20, "{scratch} bytes for {shape:?}");
    }
}
