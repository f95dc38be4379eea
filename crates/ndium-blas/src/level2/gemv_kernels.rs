//! `y = alpha A x + beta y`, for contiguous columns and for contiguous rows.

use ndium_host::multiversion;
use ndium_host::vector::{Dot, Register, Registers, Vector};
use ndium_host::view::step;

use crate::Scalar;
use crate::epilogue::{Blend, Signs, blend_one};

/// A product with an `m x n` matrix, neither of them zero.
///
/// The lines of the matrix are contiguous and `a_step` apart. The vector that runs along them is
/// contiguous too, and the other has `stride`.
pub(super) struct Gemv<T> {
    pub m: usize,
    pub n: usize,
    pub alpha: T,
    pub a: *const T,
    pub a_step: isize,
    pub conj: bool,
    pub x: *const T,
    pub beta: T,
    pub y: *mut T,
    pub stride: isize,
}

multiversion! {
    pub(super) fn columns_kernel[T][T: Scalar] = by_columns(gemv: &Gemv<T>);
    pub(super) fn rows_kernel[T][T: Scalar] = by_rows(gemv: &Gemv<T>);
}

#[inline(always)]
unsafe fn by_columns<I: Registers, T: Scalar>(gemv: &Gemv<T>) {
    let (mut j, mut beta) = (0, gemv.beta);
    while j < gemv.n {
        // SAFETY: each arm takes no more columns than are left.
        j += unsafe {
            match gemv.n - j {
                8.. if I::COUNT > 16 || !T::COMPLEX => add_columns::<I, T, 8>(gemv, j, beta),
                4.. => add_columns::<I, T, 4>(gemv, j, beta),
                3 => add_columns::<I, T, 3>(gemv, j, beta),
                2 => add_columns::<I, T, 2>(gemv, j, beta),
                _ => add_columns::<I, T, 1>(gemv, j, beta),
            }
        };
        beta = T::ONE;
    }
}

/// One pass over `y`, for the `N` columns from `j`. Returns `N`.
#[inline(always)]
unsafe fn add_columns<I: Registers, T: Scalar, const N: usize>(gemv: &Gemv<T>, j: usize, beta: T) -> usize {
    /// For complex `x`, the sums of `a x.re` and of `a x.im` are kept apart, and joined by `signs`.
    #[inline(always)]
    unsafe fn sum<T: Scalar, V: Vector, const N: usize>(
        columns: &[(*const V::Lane, V, V); N],
        signs: Signs<V>,
        at: usize,
        count: usize,
    ) -> V {
        // SAFETY: the caller keeps these lanes within the columns.
        unsafe {
            let first = V::load_partial(columns[0].0.add(at), count);
            let (mut re, mut im) = (first * columns[0].1, first * columns[0].2);
            for &(column, x_re, x_im) in &columns[1..] {
                let a = V::load_partial(column.add(at), count);
                (re, im) = (a.mul_add(x_re, re), a.mul_add(x_im, im));
            }
            if T::COMPLEX { signs.join(re, im) } else { re }
        }
    }
    let (lanes, len, y) = (Register::<T, I>::LANES, gemv.m * T::PARTS, gemv.y.cast::<T::Real>());
    // SAFETY: the operands have the lengths that `gemv` states, and each access stays below `len`.
    unsafe {
        let zero = Register::<T, I>::zero();
        let (blend, signs) = (Blend::new(zero, gemv.alpha, beta), Signs::new::<T>(zero, [gemv.conj, false]));
        let mut columns = [(std::ptr::null(), zero, zero); N];
        for (c, column) in columns.iter_mut().enumerate() {
            let x = *step(gemv.x, j + c, gemv.stride);
            *column = (step(gemv.a, j + c, gemv.a_step).cast(), zero.filled(x.re()), zero.filled(x.im()));
        }
        // Each row is summed in its own lane, so starting at an aligned address changes no bits.
        let mut at = 0;
        let head = gemv.a.addr().wrapping_neg() % I::VECTOR_BYTES / size_of::<T>() * T::PARTS;
        if len >= 8 * lanes && head > 0 {
            blend.store(sum::<T, _, N>(&columns, signs, 0, head), y, head);
            at = head;
        }
        while at + lanes <= len {
            blend.store(sum::<T, _, N>(&columns, signs, at, lanes), y.add(at), lanes);
            at += lanes;
        }
        if at < len {
            blend.store(sum::<T, _, N>(&columns, signs, at, len - at), y.add(at), len - at);
        }
    }
    N
}

#[inline(always)]
unsafe fn by_rows<I: Registers, T: Scalar>(gemv: &Gemv<T>) {
    let mut i = 0;
    while i < gemv.m {
        // SAFETY: each arm takes no more rows than are left.
        i += unsafe {
            match gemv.m - i {
                8.. if I::COUNT > 16 || !T::COMPLEX => dot_rows::<I, T, 8>(gemv, i),
                4.. => dot_rows::<I, T, 4>(gemv, i),
                3 => dot_rows::<I, T, 3>(gemv, i),
                2 => dot_rows::<I, T, 2>(gemv, i),
                _ => dot_rows::<I, T, 1>(gemv, i),
            }
        };
    }
}

/// One pass over `x`, for the `N` rows from `i`. Returns `N`.
#[inline(always)]
unsafe fn dot_rows<I: Registers, T: Scalar, const N: usize>(gemv: &Gemv<T>, i: usize) -> usize {
    #[inline(always)]
    unsafe fn add<T: Scalar, V: Vector<Lane = T::Real>>(
        rows: &mut [(*const V::Lane, Dot<T, V>)],
        x: *const V::Lane,
        at: usize,
        count: usize,
    ) {
        // SAFETY: the caller keeps these lanes within the rows and `x`.
        unsafe {
            let x = V::load_partial(x.add(at), count);
            for (row, sum) in rows {
                sum.add(V::load_partial(row.add(at), count), x);
            }
        }
    }
    let (lanes, len, x) = (Register::<T, I>::LANES, gemv.n * T::PARTS, gemv.x.cast::<T::Real>());
    let Gemv { alpha, beta, conj, y, stride, .. } = *gemv;
    // SAFETY: the operands have the lengths that `gemv` states, and each access stays below `len`.
    unsafe {
        let mut rows = [(std::ptr::null(), Dot::new(Register::<T, I>::zero())); N];
        for (r, row) in rows.iter_mut().enumerate() {
            row.0 = step(gemv.a, i + r, gemv.a_step).cast();
        }
        let mut at = 0;
        while at + lanes <= len {
            add::<T, _>(&mut rows, x, at, lanes);
            at += lanes;
        }
        if at < len {
            add::<T, _>(&mut rows, x, at, len - at);
        }
        for (r, (_, sum)) in rows.into_iter().enumerate() {
            let y = step(y, i + r, stride).cast_mut();
            y.write(blend_one(alpha * sum.total(conj), beta, || y.read()));
        }
    }
    N
}
