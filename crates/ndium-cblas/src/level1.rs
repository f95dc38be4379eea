//! Level 1. Nothing is an error here: a size below 1 means an empty vector.

use std::ffi::c_int;

use ndium_blas::{self as blas, Element, Givens, ModifiedGivens, Real, Scalar, Strided, StridedMut};
use num_complex::{Complex32 as C32, Complex64 as C64};

use crate::arguments::{In, Int, Out};
use crate::export::export;
use crate::operands::vector;

/// # Safety
/// `x` covers `n` elements, `incx` apart.
#[inline(always)]
unsafe fn input<'a, T>(n: Int, x: In<T>, incx: Int) -> Strided<'a, T> {
    // SAFETY: the caller vouches for `n` elements, and a size below 1 gives none.
    unsafe { vector(x, n.value.max(0) as usize, incx.value as isize) }
}

/// For the routines that take a vector as empty unless its increment is positive.
///
/// # Safety
/// `x` covers `n` elements, `incx` apart.
#[inline(always)]
unsafe fn forward<'a, T>(n: Int, x: In<T>, incx: Int) -> Strided<'a, T> {
    // SAFETY: the caller vouches for `n` elements, and this takes those or none.
    unsafe { vector(x, if incx.value > 0 { n.value.max(0) as usize } else { 0 }, incx.value as isize) }
}

/// # Safety
/// `x` is a view of an output. Its increment is not 0, unless there is only one element.
#[inline(always)]
unsafe fn writable<T>(x: Strided<'_, T>) -> StridedMut<'_, T> {
    // SAFETY: an output is writable and overlaps nothing, and with such an increment its elements are distinct.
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

export! {
    action unsafe fn axpy(n: Int, alpha: T, x: In<T>, incx: Int, y: Out<T>, incy: Int) {
        in_order(input(n, x, incx), false, input(n, y, incy), |x, y| blas::axpy(alpha, x, writable(y)))
    }
    for [f32: saxpy_ cblas_saxpy, f64: daxpy_ cblas_daxpy, C32: caxpy_ cblas_caxpy, C64: zaxpy_ cblas_zaxpy];

    action unsafe fn copy(n: Int, x: In<T>, incx: Int, y: Out<T>, incy: Int) {
        in_order(input(n, x, incx), false, input(n, y, incy), |x, y| blas::copy(x, writable(y)))
    }
    for [f32: scopy_ cblas_scopy, f64: dcopy_ cblas_dcopy, C32: ccopy_ cblas_ccopy, C64: zcopy_ cblas_zcopy];

    action unsafe fn swap(n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int) {
        // LAPACK swaps a row with itself when no pivoting is needed.
        if (x, incx.value) != (y, incy.value) {
            in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::swap(writable(x), writable(y)))
        }
    }
    for [f32: sswap_ cblas_sswap, f64: dswap_ cblas_dswap, C32: cswap_ cblas_cswap, C64: zswap_ cblas_zswap];

    action unsafe fn scal(n: Int, alpha: T, x: Out<T>, incx: Int) {
        blas::scal(alpha, writable(forward(n, x, incx)))
    }
    for [f32: sscal_ cblas_sscal, f64: dscal_ cblas_dscal, C32: cscal_ cblas_cscal, C64: zscal_ cblas_zscal];

    action unsafe fn scal_real(n: Int, alpha: R, x: Out<T>, incx: Int) {
        blas::scal_real(alpha, writable(forward(n, x, incx)))
    }
    for [C32: csscal_ cblas_csscal, C64: zdscal_ cblas_zdscal];

    action unsafe fn rot(n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int, c: R, s: R) {
        in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::rot(writable(x), writable(y), c, s))
    }
    for [f32: srot_ cblas_srot, f64: drot_ cblas_drot, C32: csrot_ cblas_csrot, C64: zdrot_ cblas_zdrot];

    action unsafe fn rotg(a: Out<T>, b: Out<T>, cosine: Out<R>, sine: Out<T>) {
        let Givens { c, s, r } = blas::rotg(*a, *b);
        if !T::COMPLEX && *b != T::ZERO {
            // The real routine leaves in `b` one number from which the rotation can be rebuilt.
            let inverse = if T::from_real(c) == T::ZERO { T::ONE } else { T::ONE.divide(T::from_real(c)) };
            *b = if (*a).abs1() > (*b).abs1() { s } else { inverse };
        }
        (*a, *cosine, *sine) = (r, c, s);
    }
    for [f32: srotg_ cblas_srotg, f64: drotg_ cblas_drotg, C32: crotg_ cblas_crotg, C64: zrotg_ cblas_zrotg];

    action unsafe fn rotm(n: Int, x: Out<T>, incx: Int, y: Out<T>, incy: Int, param: In<T>) {
        let at = |i: usize| *param.add(i);
        let h = match at(0).widen() {
            -2.0 => ModifiedGivens::Identity,
            0.0 => ModifiedGivens::UnitDiagonal { h12: at(3), h21: at(2) },
            ..0.0 => ModifiedGivens::Full([[at(1), at(3)], [at(2), at(4)]]),
            _ => ModifiedGivens::UnitOffDiagonal { h11: at(1), h22: at(4) },
        };
        in_order(input(n, x, incx), true, input(n, y, incy), |x, y| blas::rotm(writable(x), writable(y), h));
    }
    for [f32: srotm_ cblas_srotm, f64: drotm_ cblas_drotm];

    // `param` holds a flag for the form, and then the matrix by columns. Implied elements are left alone.
    action unsafe fn rotmg(d1: Out<T>, d2: Out<T>, x1: Out<T>, y1: T, param: Out<T>) {
        let h = blas::rotmg(&mut *d1, &mut *d2, &mut *x1, y1);
        let (flag, stored): (f64, &[usize]) = match h {
            ModifiedGivens::Identity => (-2.0, &[]),
            ModifiedGivens::Full(_) => (-1.0, &[0, 1, 2, 3]),
            ModifiedGivens::UnitDiagonal { .. } => (0.0, &[1, 2]),
            ModifiedGivens::UnitOffDiagonal { .. } => (1.0, &[0, 3]),
        };
        param.write(T::of(flag));
        stored.iter().for_each(|&at| param.add(1 + at).write(h.matrix()[at % 2][at / 2]));
    }
    for [f32: srotmg_ cblas_srotmg, f64: drotmg_ cblas_drotmg];

    value unsafe fn dot(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T {
        blas::dot(input(n, x, incx), input(n, y, incy))
    }
    for [f32: sdot_ cblas_sdot, f64: ddot_ cblas_ddot];

    value unsafe fn dsdot(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) -> f64 {
        blas::dsdot(input(n, x, incx), input(n, y, incy))
    }
    for [f32: dsdot_ cblas_dsdot];

    value unsafe fn sdsdot(n: Int, start: T, x: In<T>, incx: Int, y: In<T>, incy: Int) -> T {
        blas::sdsdot(start, input(n, x, incx), input(n, y, incy))
    }
    for [f32: sdsdot_ cblas_sdsdot];

    value unsafe fn nrm2(n: Int, x: In<T>, incx: Int) -> R {
        blas::nrm2(input(n, x, incx))
    }
    for [
        f32: snrm2_ cblas_snrm2, f64: dnrm2_ cblas_dnrm2, C32: scnrm2_ cblas_scnrm2,
        C64: dznrm2_ cblas_dznrm2,
    ];

    value unsafe fn asum(n: Int, x: In<T>, incx: Int) -> R {
        blas::asum(forward(n, x, incx))
    }
    for [
        f32: sasum_ cblas_sasum, f64: dasum_ cblas_dasum, C32: scasum_ cblas_scasum,
        C64: dzasum_ cblas_dzasum,
    ];

    value unsafe fn cabs1(z: T) -> R {
        z.abs1()
    }
    for [C32: scabs1_ cblas_scabs1, C64: dcabs1_ cblas_dcabs1];

    complex unsafe fn dot(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) {
        blas::dot(input(n, x, incx), input(n, y, incy))
    }
    for [C32: cdotu_ cblas_cdotu_sub, C64: zdotu_ cblas_zdotu_sub];

    complex unsafe fn dotc(n: Int, x: In<T>, incx: Int, y: In<T>, incy: Int) {
        blas::dotc(input(n, x, incx), input(n, y, incy))
    }
    for [C32: cdotc_ cblas_cdotc_sub, C64: zdotc_ cblas_zdotc_sub];

    index unsafe fn iamax(n: Int, x: In<T>, incx: Int) {
        blas::iamax(forward(n, x, incx))
    }
    for [
        f32: isamax_ cblas_isamax, f64: idamax_ cblas_idamax, C32: icamax_ cblas_icamax,
        C64: izamax_ cblas_izamax,
    ];

    index unsafe fn iamin(n: Int, x: In<T>, incx: Int) {
        blas::iamin(forward(n, x, incx))
    }
    for [
        f32: isamin_ cblas_isamin, f64: idamin_ cblas_idamin, C32: icamin_ cblas_icamin,
        C64: izamin_ cblas_izamin,
    ];
}
