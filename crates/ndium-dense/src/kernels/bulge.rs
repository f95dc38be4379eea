//! Reflectors of order two or three, applied to both sides of a Hessenberg matrix.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::multiversion;
use ndium_host::vector::{Packet, Registers};
use num_complex::Complex64;

use crate::padded::{Block, assert_lines};
use crate::scaling::{moderate, normaliser};

/// `I - tau v v^H`, where `v` is 1 followed by the first `order - 1` elements of `tail`.
#[derive(Clone, Copy)]
pub struct ShortReflector<T> {
    tau: T,
    tail: [T; 2],
    order: usize,
}

impl<T: Scalar> ShortReflector<T> {
    /// The reflector whose adjoint takes `x` to a multiple of the first axis, and that multiple. For order
    /// two, `x[2]` must be zero.
    #[inline(always)]
    pub fn new(x: [T; 3], order: usize) -> (Self, T) {
        let (below, size) = (x[1].size() + x[2].size(), x[0].size() + x[1].size() + x[2].size());
        if below == 0.0 {
            return (ShortReflector { tau: T::ZERO, tail: [T::ZERO; 2], order }, x[0]);
        }
        let (mut x, mut undo) = (x, 1.0);
        if !moderate::<T>(size) {
            let factor = normaliser::<T>(size);
            (x, undo) = ([x[0].times(factor), x[1].times(factor), x[2].times(factor)], 1.0 / factor);
        }
        let alpha = x[0].complex();
        let beta = -(x[0].square() + x[1].square() + x[2].square()).sqrt().copysign(alpha.re);
        let pivot = alpha - beta;
        let inverse = T::from_complex(if T::COMPLEX { pivot.inv() } else { Complex64::from(1.0 / pivot.re) });
        let tau = T::from_complex(-pivot / beta);
        (ShortReflector { tau, tail: [x[1] * inverse, x[2] * inverse], order }, T::real(beta * undo))
    }

    /// Multiplies the first `order` elements of `x` by the adjoint.
    #[inline(always)]
    pub fn reflect(&self, x: &mut [T]) {
        let sum = x[0] + self.tail[0].conj() * x[1];
        let sum = self.tau.conj() * if self.order == 3 { sum + self.tail[1].conj() * x[2] } else { sum };
        x[0] -= sum;
        x[1] -= sum * self.tail[0];
        if self.order == 3 {
            x[2] -= sum * self.tail[1];
        }
    }
}

/// A square matrix `h` under unitary similarity transformations, which accumulate in the columns of `z`.
pub struct Similarity<'a, T> {
    pub h: Block<'a, T>,
    /// It has no rows if only eigenvalues are wanted. Then only the active part of `h` is kept up to date.
    pub z: Block<'a, T>,
}

multiversion! {
    fn apply_kernel[T][T: Scalar] =
        apply_at(pair: &mut Similarity<T>, reflector: &ShortReflector<T>, k: usize, block: Range<usize>);
    fn chase_kernel[T][T: Scalar] =
        chase_at(pair: &mut Similarity<T>, active: Range<usize>, steps: Range<usize>, first: [T; 3]);
}

impl<T: Scalar> Similarity<'_, T> {
    fn check(&self, block: &Range<usize>) {
        assert_lines::<T>(self.h.span());
        assert_lines::<T>(self.z.span());
        assert!(block.end <= self.h.rows().min(self.h.cols()).min(self.z.cols()));
    }

    /// Applies `reflector` at row and column `k`, inside the diagonal `block` of a block triangular `h`.
    pub fn apply(&mut self, reflector: &ShortReflector<T>, k: usize, block: Range<usize>) {
        self.check(&block);
        assert!(block.start <= k && (2..=3).contains(&reflector.order) && k + reflector.order <= block.end);
        // SAFETY: the columns are whole lines, and the reflector lies within the block, which lies within both
        // matrices.
        unsafe { apply_kernel()(self, reflector, k, block) }
    }

    /// Moves a bulge down the `active` block. Step `k` reflects rows `k` to `k + 2`; the step at the top of
    /// the block makes the bulge, from `first`.
    pub fn chase(&mut self, active: Range<usize>, steps: Range<usize>, first: [T; 3]) {
        self.check(&active);
        assert!(active.start <= steps.start && steps.end < active.end);
        // SAFETY: the columns are whole lines, and the steps lie within the block, which lies within both matrices.
        unsafe { chase_kernel()(self, active, steps, first) }
    }
}

#[inline(always)]
unsafe fn apply_at<I: Registers, T: Scalar>(
    pair: &mut Similarity<T>,
    reflector: &ShortReflector<T>,
    k: usize,
    block: Range<usize>,
) {
    let whole = pair.z.rows() > 0;
    let (rows, cols) =
        if whole { (0..block.end, block.start..pair.h.cols()) } else { (block.clone(), block) };
    // SAFETY: `Similarity::apply` checked the bounds.
    unsafe { both_sides::<I, T>(pair, reflector, k, rows, cols) }
}

#[inline(always)]
unsafe fn chase_at<I: Registers, T: Scalar>(
    pair: &mut Similarity<T>,
    active: Range<usize>,
    steps: Range<usize>,
    first: [T; 3],
) {
    let kept = if pair.z.rows() > 0 { 0..pair.h.cols() } else { active.clone() };
    for k in steps {
        let order = (active.end - k).min(3);
        let reflector = if k == active.start {
            ShortReflector::new(first, order).0
        } else {
            let bulge = &mut pair.h.col_mut(k - 1)[k..k + order];
            let (reflector, beta) =
                ShortReflector::new([bulge[0], bulge[1], if order == 3 { bulge[2] } else { T::ZERO }], order);
            (bulge[0], bulge[1], bulge[order - 1]) = (beta, T::ZERO, T::ZERO);
            reflector
        };
        // SAFETY: `Similarity::chase` checked the bounds.
        unsafe { both_sides::<I, T>(pair, &reflector, k, kept.start..active.end.min(k + 4), k..kept.end) }
    }
}

/// Applies `reflector` from the right in `rows` and to `z`, and from the left in `cols`.
#[inline(always)]
unsafe fn both_sides<I: Registers, T: Scalar>(
    pair: &mut Similarity<T>,
    reflector: &ShortReflector<T>,
    k: usize,
    rows: Range<usize>,
    cols: Range<usize>,
) {
    let (z_rows, (h, stride), (z, z_stride)) = (pair.z.rows(), pair.h.raw(), pair.z.raw());
    // SAFETY: rows and columns `k..k + order` exist in `h`, as do those columns in `z`.
    unsafe {
        if reflector.order == 3 {
            let reflector = ShortReflector { order: 3, ..*reflector };
            from_right::<I, T>(&reflector, h.add(k * stride), stride, rows);
            from_right::<I, T>(&reflector, z.add(k * z_stride), z_stride, 0..z_rows);
            from_left(&reflector, h.add(k), stride, cols);
        } else {
            let reflector = ShortReflector { order: 2, ..*reflector };
            from_right::<I, T>(&reflector, h.add(k * stride), stride, rows);
            from_right::<I, T>(&reflector, z.add(k * z_stride), z_stride, 0..z_rows);
            from_left(&reflector, h.add(k), stride, cols);
        }
    }
}

#[inline(always)]
unsafe fn from_left<T: Scalar>(
    reflector: &ShortReflector<T>,
    first: *mut T,
    stride: usize,
    cols: Range<usize>,
) {
    for j in cols {
        // SAFETY: the caller has `order` elements from `first` in each of `cols`.
        reflector.reflect(unsafe { std::slice::from_raw_parts_mut(first.add(j * stride), reflector.order) });
    }
}

/// Whole packets take in a few more rows. Below `rows` those are zero, and above they are not needed.
#[inline(always)]
unsafe fn from_right<I: Registers, T: Scalar>(
    reflector: &ShortReflector<T>,
    first: *mut T,
    stride: usize,
    rows: Range<usize>,
) {
    let step = Packet::<T, I>::LEN;
    // SAFETY: the caller has `order` columns of whole lines from `first`, and packets start on multiples of `step`.
    unsafe {
        let (zero, [v1, v2], tau) = (Packet::<T, I>::zero(), reflector.tail, reflector.tau);
        let gather = [zero.factor(v1), zero.factor(v2)];
        let scatter = [zero.factor(tau), zero.factor(tau * v1.conj()), zero.factor(tau * v2.conj())];
        let mut i = rows.start - rows.start % step;
        while i < rows.end {
            let at = first.add(i);
            let (x0, x1) = (Packet::<T, I>::load(at), Packet::<T, I>::load(at.add(stride)));
            let mut sum = x0.plus(x1, gather[0]);
            if reflector.order == 3 {
                let x2 = Packet::<T, I>::load(at.add(2 * stride));
                sum = sum.plus(x2, gather[1]);
                x2.minus(sum, scatter[2]).store(at.add(2 * stride));
            }
            x0.minus(sum, scatter[0]).store(at);
            x1.minus(sum, scatter[1]).store(at.add(stride));
            i += step;
        }
    }
}
