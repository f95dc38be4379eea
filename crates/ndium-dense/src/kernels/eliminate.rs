//! Gaussian elimination on narrow panels: the base cases of LU, Cholesky and triangular solves.

use std::ops::Range;

use ndium_blas::{Element, Real, Scalar};
use ndium_host::multiversion;
use ndium_host::tuning::dense::SIDES_TOGETHER;
use ndium_host::vector::{Mask, Packet, Registers, Vector};
use num_traits::Float as _;

use crate::Triangle;
use crate::padded::{Block, assert_lines};
use crate::scaling::moderate;

multiversion! {
    fn lu_kernel[T][T: Scalar] = lu_at(a: Block<T>, pivots: &mut [usize]);
    fn cholesky_kernel[T][T: Scalar] = cholesky_at(a: Block<T>, floors: &[f64]) -> Result<(), usize>;
    fn substitute_kernel[T][T: Scalar] =
        substitute_at(a: &Block<T>, at: usize, triangle: Triangle, unit: bool, b: Block<T>);
}

/// LU with partial pivoting. Row `k` is exchanged with row `pivots[k]`.
pub fn lu_panel<T: Scalar>(a: Block<T>, pivots: &mut [usize]) {
    assert_lines::<T>(a.span());
    assert_eq!(pivots.len(), a.rows().min(a.cols()));
    // SAFETY: the columns are whole lines, and there is one pivot for each step.
    unsafe { lu_kernel()(a, pivots) }
}

/// The Cholesky factor of the square at the top, and the rows of the factor below it. Pivot `k` must
/// exceed `floors[k]`, or its index is the error. What lies above the diagonal is spoilt.
pub fn cholesky_panel<T: Scalar>(a: Block<T>, floors: &[f64]) -> Result<(), usize> {
    assert_lines::<T>(a.span());
    assert!(a.cols() <= a.rows());
    // SAFETY: the columns are whole lines, and each has a row on the diagonal.
    unsafe { cholesky_kernel()(a, floors) }
}

/// Solves in place with a triangle of the square of `a` that starts at `[at, at]`. With `unit`, its
/// diagonal is taken to be ones.
pub fn substitute<T: Scalar>(a: &Block<T>, at: usize, triangle: Triangle, unit: bool, b: Block<T>) {
    assert_lines::<T>(b.span());
    assert!(at + b.span() <= a.span() && at + b.rows() <= a.cols());
    // SAFETY: the columns of `b` are whole lines, and the square at `at` lies within `a`.
    unsafe { substitute_kernel()(a, at, triangle, unit, b) }
}

/// Columns given by the address of the first, their distance, and their number.
type Columns<T> = (*mut T, usize, usize);

/// Subtracts `column * weight(j)` from each of a few `columns`, in the packet at `row`.
#[inline(always)]
unsafe fn subtract<I: Registers, T: Scalar>(
    column: Packet<T, I>,
    row: usize,
    (first, stride, count): Columns<T>,
    (weights, step): (*const T, usize),
) {
    let rotated = column.times_i().0;
    for j in 0..count {
        // SAFETY: the caller has a packet at `row` in each of `count` columns, and a weight for each.
        unsafe {
            let (at, weight) = (first.add(j * stride + row), *weights.add(j * step));
            let mut x = column.0.neg_mul_add(rotated.filled(weight.re()), Packet::<T, I>::load(at).0);
            if T::COMPLEX {
                x = rotated.neg_mul_add(rotated.filled(weight.im()), x);
            }
            Packet::<T, I>(x).store(at);
        }
    }
}

/// The first row from `k` down that holds the largest element, or `k` if there is a NaN.
#[inline(always)]
unsafe fn pivot_row<I: Registers, T: Scalar>(column: *const T, k: usize, rows: usize) -> usize {
    let step = Packet::<T, I>::LEN;
    let head = k - k % step;
    // SAFETY: the caller's column has whole packets up to `rows`, and each load starts on one.
    unsafe {
        let none = Packet::<T, I>::zero().filled(T::from_parts(-T::Real::ONE, -T::Real::ONE));
        let first = Packet::<T, I>::load(column.add(head)).sizes().starting_at(k, head, none).0;
        let mut largest = first;
        for i in (head + step..rows).step_by(step) {
            largest = largest.max(Packet::<T, I>::load(column.add(i)).sizes().0);
        }
        let largest = first.filled(largest.largest());
        let (mut i, mut found) = (head, first.eq(largest).bits());
        while found == 0 && i + step < rows {
            i += step;
            found = Packet::<T, I>::load(column.add(i)).sizes().0.eq(largest).bits();
        }
        let row = i + found.trailing_zeros() as usize / T::PARTS;
        if found != 0 && (k..rows).contains(&row) { row } else { k }
    }
}

#[inline(always)]
unsafe fn lu_at<I: Registers, T: Scalar>(mut a: Block<T>, pivots: &mut [usize]) {
    let (step, rows, cols) = (Packet::<T, I>::LEN, a.rows(), a.cols());
    let (first, stride) = a.raw();
    for (k, row) in pivots.iter_mut().enumerate() {
        // SAFETY: `k` and `row` are rows, `k` is a column, and packets start on multiples of `step`.
        unsafe {
            let (zero, column) = (Packet::<T, I>::zero(), first.add(k * stride));
            *row = pivot_row::<I, T>(column, k, rows);
            let mut pivot = *column.add(*row);
            if *row != k {
                (0..cols)
                    .for_each(|j| std::ptr::swap(first.add(j * stride + k), first.add(j * stride + *row)));
            }
            if pivot == T::ZERO {
                continue;
            }
            if T::COMPLEX && !moderate::<T>(pivot.size()) {
                (k + 1..rows).for_each(|i| *column.add(i) = (*column.add(i)).divide(pivot));
                pivot = T::ONE;
            }
            let rest = column.wrapping_add(stride);
            for i in ((k + 1) / step * step..rows).step_by(step) {
                let x = Packet::<T, I>::load(column.add(i));
                let multipliers = x.over(pivot);
                multipliers.starting_at(k + 1, i, x).store(column.add(i));
                let below = multipliers.starting_at(k + 1, i, zero);
                subtract(below, i, (rest, stride, cols - k - 1), (rest.wrapping_add(k), stride));
            }
        }
    }
}

#[inline(always)]
unsafe fn cholesky_at<I: Registers, T: Scalar>(mut a: Block<T>, floors: &[f64]) -> Result<(), usize> {
    let (step, rows, cols) = (Packet::<T, I>::LEN, a.rows(), a.cols());
    let (first, stride) = a.raw();
    for (k, &floor) in floors[..cols].iter().enumerate() {
        // SAFETY: `k` is a row and a column, and packets start on multiples of `step` below `rows`.
        unsafe {
            let (mut i, mut scale) = (k / step * step, None);
            while i < rows {
                i += match (rows - i).div_ceil(step) {
                    1 => cholesky_rows::<I, T, 1>(first, stride, k, i, floor, &mut scale),
                    2 | 3 => cholesky_rows::<I, T, 2>(first, stride, k, i, floor, &mut scale),
                    _ => cholesky_rows::<I, T, 4>(first, stride, k, i, floor, &mut scale),
                }?;
            }
        }
    }
    Ok(())
}

/// Computes `N` packets of column `k` from the earlier columns, and returns the rows covered. The first
/// call for a column meets the pivot, and sets `scale` to the inverse of its root.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn cholesky_rows<I: Registers, T: Scalar, const N: usize>(
    first: *mut T,
    stride: usize,
    k: usize,
    row: usize,
    floor: f64,
    scale: &mut Option<T::Real>,
) -> Result<usize, usize> {
    let step = Packet::<T, I>::LEN;
    // SAFETY: the caller has `N` packets from `row` in columns `0..=k`, and `k` is a row.
    unsafe {
        let (zero, target) = (Packet::<T, I>::zero(), first.add(k * stride));
        let mut sums = [zero; N];
        for p in 0..N {
            sums[p] = Packet::load(target.add(row + p * step));
        }
        // A scalar copy of the pivot is ready sooner than one taken out of a register.
        let mut pivot = (*target.add(k)).re();
        for j in 0..k {
            let column = first.add(j * stride);
            let weight = (*column.add(k)).conj();
            pivot -= (weight * weight.conj()).re();
            for p in 0..N {
                sums[p] = sums[p].minus(Packet::load(column.add(row + p * step)), zero.factor(weight));
            }
        }
        let (inverse, root) = match *scale {
            Some(inverse) => (inverse, inverse),
            None if pivot.widen() > floor => {
                // The root and the division run side by side, unless the division would overflow.
                let (root, one) = (pivot.sqrt(), T::Real::ONE);
                (if moderate::<T>(pivot.widen()) { one / pivot * root } else { one / root }, root)
            }
            None => return Err(k),
        };
        for p in 0..N {
            let mut x = Packet::<T, I>(sums[p].0 * zero.0.filled(inverse));
            if p == 0 && scale.is_none() {
                x = x.starting_at(k + 1, row, zero.filled(T::from_real(root)).starting_at(k, row, zero));
            }
            x.store(target.add(row + p * step));
        }
        *scale = Some(inverse);
    }
    Ok(N * step)
}

/// Each unknown is divided by its diagonal element only at the end, and the column of `a` in the meantime,
/// which keeps division out of the inner loop.
#[inline(always)]
unsafe fn substitute_at<I: Registers, T: Scalar>(
    a: &Block<T>,
    at: usize,
    triangle: Triangle,
    unit: bool,
    mut b: Block<T>,
) {
    let (step, n, count) = (Packet::<T, I>::LEN, b.rows(), b.cols());
    let (first, stride) = b.raw();
    let lower = triangle == Triangle::Lower;
    for group in (0..count).step_by(SIDES_TOGETHER) {
        let columns = (first.wrapping_add(group * stride), stride, SIDES_TOGETHER.min(count - group));
        // SAFETY: packets start on multiples of `step` below `n`, and so lie in the spans of `a` and `b`.
        unsafe {
            let zero = Packet::<T, I>::zero();
            for done in 0..n {
                let k = if lower { done } else { n - 1 - done };
                let column = a.col(at + k).as_ptr().add(at);
                let inverse = zero.factor(if unit { T::ONE } else { T::ONE.divide(*column.add(k)) });
                let rows: Range<usize> = if lower { (k + 1) / step * step..n } else { 0..k };
                for i in rows.step_by(step) {
                    let x = Packet::<T, I>::load(column.add(i)).times(inverse);
                    let x = if lower { x.starting_at(k + 1, i, zero) } else { zero.starting_at(k, i, x) };
                    subtract(x, i, columns, (columns.0.add(k), stride));
                }
            }
            for i in (0..if unit { 0 } else { n }).step_by(step) {
                let mut diagonal = [T::ONE; ndium_host::vector::MOST_LANES];
                for k in i..n.min(i + step) {
                    diagonal[k - i] =
                        if T::COMPLEX { T::ONE.divide(a[[at + k, at + k]]) } else { a[[at + k, at + k]] };
                }
                let diagonal = Packet::<T, I>::load(diagonal.as_ptr());
                for j in 0..columns.2 {
                    let target = columns.0.add(j * stride + i);
                    let x = Packet::<T, I>::load(target);
                    if T::COMPLEX { x.product(diagonal) } else { Packet(x.0 / diagonal.0) }.store(target);
                }
            }
        }
    }
}
