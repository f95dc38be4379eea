//! Dot products and norms.
//!
//! A kernel sums a short run in many lanes, and the runs are joined pairwise. The tree depends on
//! the length alone, so threads that take its branches give the same bits as one thread.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::OnceLock;

use ndium_host::tuning::level1::{FEW, GRAIN_BYTES, MOST_BRANCHES, STAGE, SUM_RUN};
use ndium_host::vector::{Dot, Register, Registers, Vector};
use ndium_host::view::step;
use ndium_host::{multiversion, threads};
use num_traits::Float as _;

use super::{gather, same_length};
use crate::transfer::{is_wide, widen};
use crate::{Element, Float, Magnitude, Real, Scalar, Strided};

/// The leaves of a reduction, and how to join two results.
pub(super) struct Tree<'a, R> {
    pub run: usize,
    pub leaf: &'a (dyn Fn(Range<usize>) -> R + Sync),
    pub join: fn(R, R) -> R,
}

impl<R: Copy + Send + Sync> Tree<'_, R> {
    /// The result over `0..len`, where `grain` elements are worth a thread.
    pub fn reduce(&self, len: usize, grain: usize) -> R {
        if len < 2 * grain {
            return self.branch(0..len);
        }
        let count = 1 << (len / grain).min(MOST_BRANCHES).ilog2();
        let size = len.div_ceil(count).next_multiple_of(64);
        let results = [const { OnceLock::new() }; MOST_BRANCHES];
        threads::for_each(len.div_ceil(size), &|i| {
            results[i].get_or_init(|| self.branch(i * size..len.min((i + 1) * size)));
        });
        let leaf = &|range: Range<usize>| *results[range.start].get().expect("every branch has run");
        Tree { run: 1, leaf, join: self.join }.branch(0..len.div_ceil(size))
    }

    fn branch(&self, range: Range<usize>) -> R {
        if range.len() <= self.run {
            return (self.leaf)(range);
        }
        if range.len() >> 16 > 0 {
            ndium_host::interrupt::checkpoint();
        }
        let middle = range.start + (range.len() / 2).next_multiple_of(self.run);
        (self.join)(self.branch(range.start..middle), self.branch(middle..range.end))
    }
}

/// Whether a kernel can read `x` where it is.
#[inline(always)]
pub(super) fn is_direct<T: Float>(x: Strided<'_, T>) -> bool {
    is_wide::<T>() && x.stride() == 1
}

/// Calls `kernel` on `x` as contiguous wide elements. Unless it [`is_direct`], it must fit a stage.
#[inline(always)]
pub(super) fn staged<T: Float, R>(x: Strided<'_, T>, kernel: impl FnOnce(*const T::Wide) -> R) -> R {
    let mut buffer = MaybeUninit::<[T::Wide; STAGE]>::uninit();
    if is_direct(x) {
        return kernel(x.as_ptr().cast());
    }
    assert!(x.len() <= STAGE);
    // SAFETY: the buffer has room.
    unsafe { widen(x, buffer.as_mut_ptr().cast()) };
    kernel(buffer.as_ptr().cast())
}

/// `T` is what is read for each term.
fn sum_of<T, S: Scalar>(len: usize, direct: bool, leaf: &(dyn Fn(Range<usize>) -> S + Sync)) -> S {
    let tree = Tree { run: if direct { SUM_RUN } else { STAGE }, leaf, join: |a, b| a + b };
    tree.reduce(len, GRAIN_BYTES / size_of::<T>())
}

multiversion! {
    fn dot_kernel[T][T: Scalar] = dot_run(x: *const T, conj: bool, y: *const T, len: usize) -> T;
    fn strided_dot_kernel[R][R: Real] = strided_dot_run(x: *const R, x_stride: isize, y: *const R, y_stride: isize, len: usize) -> R;
    fn powers_kernel[R, SQUARES][R: Real, const SQUARES: bool] = powers_run(x: *const R, len: usize) -> R;
    fn double_dot_kernel[][] = double_dot_run(x: *const f32, y: *const f32, len: usize) -> f64;
}

#[inline(always)]
unsafe fn dot_run<I: Registers, T: Scalar>(x: *const T, conj: bool, y: *const T, len: usize) -> T {
    let (x, y, len) = (x.cast::<T::Real>(), y.cast::<T::Real>(), len * T::PARTS);
    let (lanes, mut at) = (Register::<T, I>::LANES, 0);
    // SAFETY: each load stays below `len`.
    unsafe {
        let mut total = Dot::new(Register::<T, I>::zero());
        if len >= 4 * lanes {
            // Reading two halves at once keeps more lines on their way from the outer caches.
            let (mut sums, half) = ([total; 4], len / (4 * lanes) * 2 * lanes);
            while at < half {
                for (i, sum) in sums.iter_mut().enumerate() {
                    let at = at + i / 2 * half + i % 2 * lanes;
                    sum.add(Vector::load(x.add(at)), Vector::load(y.add(at)));
                }
                at += 2 * lanes;
            }
            at += half;
            total = sums[0].join(sums[1]).join(sums[2].join(sums[3]));
        }
        while at < len {
            total.add(Vector::load_partial(x.add(at), len - at), Vector::load_partial(y.add(at), len - at));
            at += lanes;
        }
        total.total(conj)
    }
}

#[inline(always)]
unsafe fn strided_dot_run<I: Registers, R: Real>(
    x: *const R,
    x_stride: isize,
    y: *const R,
    y_stride: isize,
    len: usize,
) -> R {
    let (lanes, mut at) = (Register::<R, I>::LANES, 0);
    // SAFETY: each index stays below `len`.
    unsafe {
        // The sums take turns, so that neither waits for its last term.
        let (mut sum, mut other) = (Register::<R, I>::zero(), Register::<R, I>::zero());
        while at + lanes <= len {
            (sum, other) =
                (other, gather::<Register<R, I>>(x, x_stride, at).mul_add(gather(y, y_stride, at), sum));
            at += lanes;
        }
        let mut rest = R::ZERO;
        for i in at..len {
            rest = (*step(x, i, x_stride)).fma::<I>(*step(y, i, y_stride), rest);
        }
        (sum + other).sum() + rest
    }
}

/// The sum of the squares, or else of the absolute values.
#[inline(always)]
unsafe fn powers_run<I: Registers, R: Real, const SQUARES: bool>(x: *const R, len: usize) -> R {
    #[inline(always)]
    fn add<V: Vector>(squares: bool, x: V, sum: V) -> V {
        if squares { x.mul_add(x, sum) } else { x.abs() + sum }
    }
    let (lanes, mut at) = (Register::<R, I>::LANES, 0);
    // SAFETY: each load stays below `len`.
    unsafe {
        let mut total = Register::<R, I>::zero();
        if len >= 8 * lanes {
            let mut sums = [total; 8];
            while at + 8 * lanes <= len {
                for sum in &mut sums {
                    *sum = add(SQUARES, Vector::load(x.add(at)), *sum);
                    at += lanes;
                }
            }
            total = ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
        }
        while at < len {
            total = add(SQUARES, Vector::load_partial(x.add(at), len - at), total);
            at += lanes;
        }
        total.sum()
    }
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "the level only guides the vectoriser")]
unsafe fn double_dot_run<I: Registers>(x: *const f32, y: *const f32, len: usize) -> f64 {
    let mut sums = [0.0; 16];
    // SAFETY: each load stays below `len`.
    let term = |i: usize| unsafe { f64::from(*x.add(i)) * f64::from(*y.add(i)) };
    for group in 0..len / 16 {
        for (lane, sum) in sums.iter_mut().enumerate() {
            *sum += term(16 * group + lane);
        }
    }
    (len / 16 * 16..len).map(term).chain(sums).sum()
}

/// The sum of `x y`, or of `conj(x) y`.
#[inline(always)]
pub(crate) fn dot<T: Float>(x: Strided<'_, T>, conj: bool, y: Strided<'_, T>) -> T::Wide {
    #[inline(never)]
    fn general<T: Float>(mut x: Strided<'_, T>, conj: bool, mut y: Strided<'_, T>) -> T::Wide {
        if x.stride() < 0 && y.stride() < 0 {
            (x, y) = (x.reversed(), y.reversed());
        }
        if is_wide::<T>() && !T::Wide::COMPLEX && x.len() <= STAGE && (x.stride(), y.stride()) != (1, 1) {
            let kernel = strided_dot_kernel::<Magnitude<T>>();
            // SAFETY: the elements are real and wide, and both vectors have this length.
            return Scalar::from_real(unsafe {
                kernel(x.as_ptr().cast(), x.stride(), y.as_ptr().cast(), y.stride(), x.len())
            });
        }
        sum_of::<[T; 2], _>(x.len(), is_direct(x) && is_direct(y), &|range| {
            let (len, x, y) = (range.len(), x.part(range.clone()), y.part(range));
            // SAFETY: `staged` gives `len` contiguous elements.
            staged(x, |x| staged(y, |y| unsafe { dot_kernel::<T::Wide>()(x, conj, y, len) }))
        })
    }
    same_length("dot", x.len(), y.len());
    if let Some(sum) = crate::few::dot(x, conj, y) {
        return sum;
    }
    if is_direct(x) && is_direct(y) && x.len() <= SUM_RUN {
        // SAFETY: both are contiguous, wide, and of this length.
        return unsafe { dot_kernel::<T::Wide>()(x.as_ptr().cast(), conj, y.as_ptr().cast(), x.len()) };
    }
    general(x, conj, y)
}

/// The dot product of two `f32` vectors, accumulated in `f64`.
///
/// # Panics
/// If the lengths differ.
pub fn dsdot(x: Strided<'_, f32>, y: Strided<'_, f32>) -> f64 {
    same_length("dsdot", x.len(), y.len());
    sum_of::<[f32; 2], _>(x.len(), is_direct(x) && is_direct(y), &|range| {
        let (len, x, y) = (range.len(), x.part(range.clone()), y.part(range));
        // SAFETY: `staged` gives `len` contiguous elements.
        staged(x, |x| staged(y, |y| unsafe { double_dot_kernel()(x, y, len) }))
    })
}

/// `start` plus [`dsdot`], rounded once.
pub fn sdsdot(start: f32, x: Strided<'_, f32>, y: Strided<'_, f32>) -> f32 {
    (f64::from(start) + dsdot(x, y)) as f32
}

/// A kernel that sums some function of contiguous real numbers.
type PartsKernel<R> = unsafe fn(*const R, usize) -> R;

/// The sum that `kernel` takes, over all the parts of `x`.
#[inline(always)]
fn sum_of_parts<T: Float>(x: Strided<'_, T>, kernel: PartsKernel<Magnitude<T>>) -> Magnitude<T> {
    #[inline(never)]
    fn general<T: Float>(x: Strided<'_, T>, kernel: PartsKernel<Magnitude<T>>) -> Magnitude<T> {
        let x = if x.stride() < 0 { x.reversed() } else { x };
        sum_of::<T, _>(x.len(), is_direct(x), &|range| {
            let parts = range.len() * T::Wide::PARTS;
            // SAFETY: `staged` gives that many contiguous parts.
            staged(x.part(range), |x| unsafe { kernel(x.cast(), parts) })
        })
    }
    if is_direct(x) && x.len() <= SUM_RUN {
        // SAFETY: `x` is contiguous and wide.
        return unsafe { kernel(x.as_ptr().cast(), x.len() * T::Wide::PARTS) };
    }
    general(x, kernel)
}

#[inline(always)]
pub(crate) fn asum<T: Float>(x: Strided<'_, T>) -> Magnitude<T> {
    sum_of_parts(x, powers_kernel::<_, false>())
}

#[inline(always)]
pub(crate) fn nrm2<T: Float>(x: Strided<'_, T>) -> Magnitude<T> {
    let square =
        |x: T::Wide| if T::Wide::COMPLEX { x.re() * x.re() + x.im() * x.im() } else { x.re() * x.re() };
    let squares = match x.len() {
        ..=FEW => x.iter().fold(Magnitude::<T>::ZERO, |sum, x| sum + square(x.to_wide())),
        _ => sum_of_parts(x, powers_kernel::<_, true>()),
    };
    // A square that underflows is off by at most `MIN_POSITIVE * EPSILON / 2`, so above this floor
    // all of them together cost less than a rounding of the sum.
    let floor = Magnitude::<T>::MIN_POSITIVE * Real::of((x.len() * T::Wide::PARTS) as isize as f64);
    if squares >= floor && squares <= Real::MAX { squares.sqrt() } else { scaled_nrm2(x, squares < floor) }
}

/// The norm of a vector whose squares overflow, or, if it is `tiny`, underflow.
#[cold]
fn scaled_nrm2<T: Float>(x: Strided<'_, T>, tiny: bool) -> Magnitude<T> {
    // This power of two makes the square of the least subnormal normal. Its inverse leaves room to
    // add 2^44 squares of the largest `f32`.
    let down = Magnitude::<T>::MIN_POSITIVE.sqrt() * Real::EPSILON;
    let scale = if tiny { Magnitude::<T>::ONE / down } else { down };
    let squares = sum_of::<T, _>(x.len(), false, &|range| {
        let mut buffer = [MaybeUninit::<T::Wide>::uninit(); STAGE];
        let parts = range.len() * T::Wide::PARTS;
        for (to, from) in buffer.iter_mut().zip(x.part(range).iter()) {
            to.write(from.to_wide().scale(scale));
        }
        // SAFETY: the range fits a stage, so that many parts were just written.
        unsafe { powers_kernel::<Magnitude<T>, true>()(buffer.as_ptr().cast(), parts) }
    });
    squares.sqrt() / scale
}
