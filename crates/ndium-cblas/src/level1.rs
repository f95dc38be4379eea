//! Level 1. Nothing is an error here: a size below 1 means an empty vector.

use std::ffi::c_int;

use ndium_blas::{self as blas, Givens, ModifiedGivens, Real, Scalar, Strided, StridedMut};

use crate::arguments::{In, Int, Out};
use crate::operands::vector;

#[inline(always)]
unsafe fn input<'a, T>(n: Int, x: In<T>, incx: Int) -> Strided<'a, T> {
    // SAFETY: the contract.
    unsafe { vector(x, n.value.max(0) as usize, incx.value as isize) }
}

/// For the routines that take a vector as empty unless its increment is positive.
#[inline(always)]
unsafe fn forward<'a, T>(n: Int, x: In<T>, incx: Int) -> Strided<'a, T> {
    // SAFETY: the contract.
    unsafe { vector(x, if incx.value > 0 { n.value.max(0) as usize } else { 0 }, incx.value as isize) }
}

/// The increment must not be 0, unless there is only one element.
#[inline(always)]
unsafe fn writable<T>(x: Strided<'_, T>) -> StridedMut<'_, T> {
    // SAFETY: the contract.
    unsafe { StridedMut::from_raw(x.as_ptr().cast_mut(), x.len(), x.stride()) }
}

/// Calls `routine` on the two vectors. Where the order of the reference's loop would show, because an
/// output repeats one element or is a shifted copy of `x`, it goes one element at a time.
#[inline(always)]
fn in_order<T>(
    x: Strided<'_, T>,
    writes_x: bool,
    y: Strided<'_, T>,
    routine: impl Fn(Strided<'_, T>, Strided<'_, T>),
) {
    let gap = x.as_ptr().addr().abs_diff(y.as_ptr().addr()) / size_of::<T>();
    let shifted = x.stride() == 1 && y.stride() == 1 && gap < x.len();
    if y.stride() == 0 || (writes_x && x.stride() == 0) || shifted {
        (0..x.len()).for_each(|i| routine(x.part(i..=i), y.part(i..=i)));
    } else {
        routine(x, y);
    }
}

#[inline(always)]
pub(crate) unsafe fn axpy<T: Scalar>(n: Int, alpha: T, x: In<T>, incx: Int, y: Out<T>, incy: Int) {
    // SAFETY: the contract.
    unsafe { in_order(input(n, x, incx), false, input(n, y, incy), |x, y| blas::axpy(alpha, x, writable(y))) }
}

#[inline(always)]
pub(crate) unsafe fn copy<T: Scalar>(n: Int, x: In<T>, incx: Int, y: Out<T>, incy: Int) {
    // SAFETY: the contract.
    unsafe { in_order(input(n, x, incx), false, input(n, y, incy), |x, y| blas::copy(x, writable(y))) }
}

#[inline(always)]
pub(crate) unsafe fn swap<T: Scalar>(n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int) {
    // LAPACK swaps a row with itself when no pivoting is needed.
    if (x, incx.value) != (y, incy.value) {
        // SAFETY: the contract.
        unsafe {
            in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::swap(writable(x), writable(y)))
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn rot<T: Scalar>(
    n: Int,
    x: Out<T>,
    incx: Int,
    y: Out<T>,
    incy: Int,
    c: T::Real,
    s: T::Real,
) {
    // SAFETY: the contract.
    unsafe {
        in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::rot(writable(x), writable(y), c, s))
    }
}

#[inline(always)]
pub(crate) unsafe fn scal<T: Scalar>(n: Int, alpha: T, x: Out<T>, incx: Int) {
    // SAFETY: the contract.
    unsafe { blas::scal(alpha, writable(forward(n, x, incx))) }
}

#[inline(always)]
pub(crate) unsafe fn scal_real<T: Scalar>(n: Int, alpha: T::Real, x: Out<T>, incx: Int) {
    // SAFETY: the contract.
    unsafe { blas::scal_real(alpha, writable(forward(n, x, incx))) }
}

#[inline(always)]
pub(crate) unsafe fn dot<T: Scalar>(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T {
    // SAFETY: the contract.
    unsafe { blas::dot(input(n, x, incx), input(n, y, incy)) }
}

#[inline(always)]
pub(crate) unsafe fn dotc<T: Scalar>(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T {
    // SAFETY: the contract.
    unsafe { blas::dotc(input(n, x, incx), input(n, y, incy)) }
}

pub(crate) unsafe fn dsdot(n: Int, x: In<f32>, incx: Int, y: In<f32>, incy: Int) -> f64 {
    // SAFETY: the contract.
    unsafe { blas::dsdot(input(n, x, incx), input(n, y, incy)) }
}

pub(crate) unsafe fn sdsdot(n: Int, start: f32, x: In<f32>, incx: Int, y: In<f32>, incy: Int) -> f32 {
    // SAFETY: the contract.
    unsafe { blas::sdsdot(start, input(n, x, incx), input(n, y, incy)) }
}

#[inline(always)]
pub(crate) unsafe fn nrm2<T: Scalar>(n: Int, x: In<T>, incx: Int) -> T::Real {
    // SAFETY: the contract.
    blas::nrm2(unsafe { input(n, x, incx) })
}

#[inline(always)]
pub(crate) unsafe fn asum<T: Scalar>(n: Int, x: In<T>, incx: Int) -> T::Real {
    // SAFETY: the contract.
    blas::asum(unsafe { forward(n, x, incx) })
}

pub(crate) unsafe fn cabs1<T: Scalar>(z: T) -> T::Real {
    z.abs1()
}

#[inline(always)]
pub(crate) unsafe fn iamax<T: Scalar>(n: Int, x: In<T>, incx: Int) -> Option<usize> {
    // SAFETY: the contract.
    blas::iamax(unsafe { forward(n, x, incx) })
}

#[inline(always)]
pub(crate) unsafe fn iamin<T: Scalar>(n: Int, x: In<T>, incx: Int) -> Option<usize> {
    // SAFETY: the contract.
    blas::iamin(unsafe { forward(n, x, incx) })
}

/// A place as Fortran counts it: from 1, with 0 for none.
pub(crate) fn from_one(place: Option<usize>) -> c_int {
    place.map_or(0, |place| place as c_int + 1)
}

pub(crate) unsafe fn rotg<T: Scalar>(a: Out<T>, b: Out<T>, cosine: Out<T::Real>, sine: Out<T>) {
    // SAFETY: the contract.
    unsafe {
        let Givens { c, s, r } = blas::rotg(*a, *b);
        if !T::COMPLEX && *b != T::ZERO {
            // The real routine leaves in `b` one number from which the rotation can be rebuilt.
            let inverse = if T::from_real(c) == T::ZERO { T::ONE } else { T::ONE.divide(T::from_real(c)) };
            *b = if (*a).abs1() > (*b).abs1() { s } else { inverse };
        }
        (*a, *cosine, *sine) = (r, c, s);
    }
}

/// `param` holds a flag for the form, and then the matrix by columns. Implied elements are left alone.
pub(crate) unsafe fn rotmg<R: Real>(d1: Out<R>, d2: Out<R>, x1: Out<R>, y1: R, param: Out<R>) {
    // SAFETY: the contract.
    unsafe {
        let h = blas::rotmg(&mut *d1, &mut *d2, &mut *x1, y1);
        let (flag, places): (f64, &[usize]) = match h {
            ModifiedGivens::Identity => (-2.0, &[]),
            ModifiedGivens::Full(_) => (-1.0, &[0, 1, 2, 3]),
            ModifiedGivens::UnitDiagonal { .. } => (0.0, &[1, 2]),
            ModifiedGivens::UnitOffDiagonal { .. } => (1.0, &[0, 3]),
        };
        param.write(R::of(flag));
        places.iter().for_each(|&at| param.add(1 + at).write(h.matrix()[at % 2][at / 2]));
    }
}

pub(crate) unsafe fn rotm<R: Real>(n: Int, x: Out<R>, incx: Int, y: Out<R>, incy: Int, param: In<R>) {
    // SAFETY: the contract.
    unsafe {
        let at = |i: usize| *param.add(i);
        let h = match at(0).widen() {
            -2.0 => ModifiedGivens::Identity,
            0.0 => ModifiedGivens::UnitDiagonal { h12: at(3), h21: at(2) },
            ..0.0 => ModifiedGivens::Full([[at(1), at(3)], [at(2), at(4)]]),
            _ => ModifiedGivens::UnitOffDiagonal { h11: at(1), h22: at(4) },
        };
        in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::rotm(writable(x), writable(y), h));
    }
}
