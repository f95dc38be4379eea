//! Loops over one or two padded vectors.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ndium_blas::{Real, Scalar};
use ndium_host::partition::chunks;
use ndium_host::tuning::dense::{PASS_GRAIN, SUM_ROWS};
use ndium_host::vector::{Dot, Mask, Packet, Registers, Vector};
use ndium_host::{multiversion, threads};
use num_complex::Complex64;

use crate::padded::{Block, assert_lines, padded};
use crate::scaling::{moderate, normaliser};

multiversion! {
    fn dot_kernel[T][T: Scalar] = dot_at(x: &[T], y: &[T]) -> T;
    fn combine_kernel[T][T: Scalar] = combine_at(a: T, y: &mut [T], b: T, x: &[T]);
    fn largest_kernel[T][T: Scalar] = largest_at(a: &Block<T>, cols: Range<usize>) -> f64;
    fn above_kernel[T][T: Scalar] = above_at(x: &[T], row: usize) -> f64;
    fn scale_kernel[T][T: Scalar] = scale_at(a: &mut Block<T>, factor: f64, conjugate: bool);
}

/// `x^H y`.
#[inline]
pub fn dot<T: Scalar>(x: &[T], y: &[T]) -> T {
    assert_lines::<T>(x.len());
    // SAFETY: both are the same whole number of lines.
    unsafe { dot_kernel()(x, &y[..x.len()]) }
}

#[inline]
pub fn sum_of_squares<T: Scalar>(x: &[T]) -> f64 {
    dot(x, x).re().widen()
}

/// The Euclidean norm of `x[from..]`, with no needless overflow or underflow.
pub fn norm<T: Scalar>(x: &[T], from: usize) -> f64 {
    let (head, lines) = x[from..].split_at(padded::<T>(from) - from);
    let quick = (head.iter().map(|x| x.square()).sum::<f64>() + sum_of_squares(lines)).sqrt();
    if moderate::<T>(quick) {
        return quick;
    }
    let factor = normaliser::<f64>(x[from..].iter().fold(0.0, |largest, x| x.size().max(largest)));
    x[from..].iter().map(|x| (x.complex() * factor).norm_sqr()).sum::<f64>().sqrt() / factor
}

/// `y = a y + b x`.
#[inline]
pub fn combine<T: Scalar>(a: T, y: &mut [T], b: T, x: &[T]) {
    assert_lines::<T>(y.len());
    let x = &x[..y.len()];
    // SAFETY: both are the same whole number of lines.
    unsafe { combine_kernel()(a, y, b, x) }
}

/// `y += b x`.
#[inline]
pub fn add_scaled<T: Scalar>(y: &mut [T], b: T, x: &[T]) {
    combine(T::ONE, y, b, x);
}

/// The largest magnitude of any part of any element, if all are finite.
pub fn largest<T: Scalar>(a: &Block<T>) -> Option<f64> {
    assert_lines::<T>(a.span());
    // SAFETY: the columns are whole lines.
    let of = |cols| unsafe { largest_kernel()(a, cols) };
    let bytes = a.span() * size_of::<T>();
    let largest = if bytes * a.cols() < 2 * PASS_GRAIN {
        of(0..a.cols())
    } else {
        // Magnitudes are in the order of their bits.
        let bits = AtomicU64::new(0);
        threads::for_each_range(a.cols(), PASS_GRAIN / bytes, &|cols| {
            bits.fetch_max(of(cols).to_bits(), Relaxed);
        });
        f64::from_bits(bits.into_inner())
    };
    largest.is_finite().then_some(largest)
}

/// Multiplies by `factor`, and conjugates if asked.
pub fn scale<T: Scalar>(a: &mut Block<T>, factor: f64, conjugate: bool) {
    assert_lines::<T>(a.span());
    if factor != 1.0 || (conjugate && T::COMPLEX) {
        // SAFETY: the columns are whole lines.
        unsafe { scale_kernel()(a, factor, conjugate) }
    }
}

#[inline(always)]
unsafe fn dot_at<I: Registers, T: Scalar>(x: &[T], y: &[T]) -> T {
    let step = Packet::<T, I>::LEN;
    let mut total = Complex64::ZERO;
    for rows in chunks(0..x.len(), SUM_ROWS) {
        // SAFETY: each chunk is one packet.
        unsafe {
            let mut sum = Dot::<T, _>::new(Packet::<T, I>::zero().0);
            for (x, y) in x[rows.clone()].chunks_exact(step).zip(y[rows].chunks_exact(step)) {
                sum.add(Packet::<T, I>::load(x.as_ptr()).0, Packet::<T, I>::load(y.as_ptr()).0);
            }
            total += sum.total(true).complex();
        }
    }
    T::from_complex(total)
}

#[inline(always)]
unsafe fn combine_at<I: Registers, T: Scalar>(a: T, y: &mut [T], b: T, x: &[T]) {
    let step = Packet::<T, I>::LEN;
    // SAFETY: each chunk is one packet.
    unsafe {
        let zero = Packet::<T, I>::zero();
        let (a, b) = (zero.factor(a), zero.factor(b));
        for (y, x) in y.chunks_exact_mut(step).zip(x.chunks_exact(step)) {
            Packet::<T, I>::load(y.as_ptr())
                .times(a)
                .plus(Packet::<T, I>::load(x.as_ptr()), b)
                .store(y.as_mut_ptr());
        }
    }
}

#[inline(always)]
unsafe fn largest_at<I: Registers, T: Scalar>(a: &Block<T>, cols: Range<usize>) -> f64 {
    // SAFETY: each chunk is one packet.
    unsafe {
        let zero = Packet::<T, I>::zero().0;
        let (mut largest, mut poison) = (zero, zero);
        for j in cols {
            // Sums that start afresh in each column let the columns overlap in time.
            let (mut column_largest, mut column_poison) = (zero, zero);
            for x in a.col(j).chunks_exact(Packet::<T, I>::LEN) {
                let x = Packet::<T, I>::load(x.as_ptr()).0;
                (column_largest, column_poison) = (column_largest.max(x.abs()), column_poison + x * zero);
            }
            (largest, poison) = (largest.max(column_largest), poison + column_poison);
        }
        if poison.is_nan().any() { f64::INFINITY } else { largest.largest().widen() }
    }
}

#[inline(always)]
unsafe fn scale_at<I: Registers, T: Scalar>(a: &mut Block<T>, factor: f64, conjugate: bool) {
    let factor = T::Real::of(factor);
    // SAFETY: each chunk is one packet.
    unsafe {
        let factors = Packet::<T, I>::zero().filled(T::from_parts(factor, factor).conj_if(conjugate));
        for j in 0..a.cols() {
            for x in a.col_mut(j).chunks_exact_mut(Packet::<T, I>::LEN) {
                Packet::<T, I>(Packet::<T, I>::load(x.as_ptr()).0 * factors.0).store(x.as_mut_ptr());
            }
        }
    }
}

/// The largest [`Scalar::size`] in `x[..row]`.
#[inline]
pub fn size_above<T: Scalar>(x: &[T], row: usize) -> f64 {
    let x = &x[..padded::<T>(row)];
    // SAFETY: `x` is whole lines.
    unsafe { above_kernel()(x, row) }
}

#[inline(always)]
unsafe fn above_at<I: Registers, T: Scalar>(x: &[T], row: usize) -> f64 {
    let step = Packet::<T, I>::LEN;
    // SAFETY: each chunk is one packet.
    unsafe {
        let zero = Packet::<T, I>::zero();
        let mut largest = zero.0;
        for (index, x) in x.chunks_exact(step).enumerate() {
            let sizes = Packet::<T, I>::load(x.as_ptr()).sizes();
            let sizes = if index < row / step { sizes } else { zero.starting_at(row, index * step, sizes) };
            largest = largest.max(sizes.0);
        }
        largest.largest().widen()
    }
}
