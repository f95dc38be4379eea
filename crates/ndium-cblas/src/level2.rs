//! Level 2. Arguments are checked in their order, and nothing is written unless all are valid.
//!
//! For real types, the Hermitian routines are the symmetric ones.

use ndium_blas::Symmetry::Hermitian;
use ndium_blas::{self as blas, Conj, Scalar, StoredMut};
use num_complex::{Complex32 as C32, Complex64 as C64};

use crate::arguments::{In, Int, Op, Out};
use crate::export::export;
use crate::operands::{vector, vector_mut};

export! {
    matrix unsafe fn gemv(
        layout, trans: Flag, m: Int, n: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T,
        y: Out<T>, incy: Int,
    ) {
        let (op, m, n) = (trans.op()?, m.size()?, n.size()?);
        let [rows, cols] = if op == Op::Plain { [m, n] } else { [n, m] };
        let a = layout.matrix(op, a, [rows, cols], lda)?;
        let (x, y) = (vector(x, cols, incx.increment()?), vector_mut(y, rows, incy.increment()?));
        // The reference leaves `y` unscaled when the matrix is empty.
        if m > 0 && n > 0 {
            blas::gemv(alpha, a, op.conj(), x, beta, y);
        }
    }
    for [f32: sgemv_ cblas_sgemv, f64: dgemv_ cblas_dgemv, C32: cgemv_ cblas_cgemv, C64: zgemv_ cblas_zgemv];

    matrix unsafe fn gbmv(
        layout, trans: Flag, m: Int, n: Int, kl: Int, ku: Int, alpha: T, a: In<T>, lda: Int, x: In<T>,
        incx: Int, beta: T, y: Out<T>, incy: Int,
    ) {
        let (op, m, n) = (trans.op()?, m.size()?, n.size()?);
        let a = op.apply(layout.band(a, [m, n], [kl.size()?, ku.size()?], lda)?);
        let [rows, cols] = a.shape();
        let (x, y) = (vector(x, cols, incx.increment()?), vector_mut(y, rows, incy.increment()?));
        // The reference leaves `y` unscaled when the matrix is empty.
        if m > 0 && n > 0 {
            blas::gbmv(alpha, a, op.conj(), x, beta, y);
        }
    }
    for [f32: sgbmv_ cblas_sgbmv, f64: dgbmv_ cblas_dgbmv, C32: cgbmv_ cblas_cgbmv, C64: zgbmv_ cblas_zgbmv];

    matrix unsafe fn hemv(
        layout, uplo: Flag, n: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T, y: Out<T>,
        incy: Int,
    ) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let a = layout.triangle(triangle, a, n, lda)?;
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    for [f32: ssymv_ cblas_ssymv, f64: dsymv_ cblas_dsymv, C32: chemv_ cblas_chemv, C64: zhemv_ cblas_zhemv];

    matrix unsafe fn hbmv(
        layout, uplo: Flag, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, x: In<T>, incx: Int, beta: T,
        y: Out<T>, incy: Int,
    ) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let a = layout.band_triangle(triangle, a, [n, k.size()?], lda)?;
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    for [f32: ssbmv_ cblas_ssbmv, f64: dsbmv_ cblas_dsbmv, C32: chbmv_ cblas_chbmv, C64: zhbmv_ cblas_zhbmv];

    matrix unsafe fn hpmv(
        layout, uplo: Flag, n: Int, alpha: T, ap: In<T>, x: In<T>, incx: Int, beta: T, y: Out<T>, incy: Int,
    ) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let a = layout.packed(triangle, ap, n);
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    for [f32: sspmv_ cblas_sspmv, f64: dspmv_ cblas_dspmv, C32: chpmv_ cblas_chpmv, C64: zhpmv_ cblas_zhpmv];

    matrix unsafe fn full_triangle(
        layout, uplo: Flag, trans: Flag, diag: Flag, n: Int, a: In<T>, lda: Int, x: Out<T>, incx: Int,
    ) {
        let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
        let a = op.apply(layout.triangle(triangle, a, n, lda)?);
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    for [f32: strmv_ cblas_strmv, f64: dtrmv_ cblas_dtrmv, C32: ctrmv_ cblas_ctrmv, C64: ztrmv_ cblas_ztrmv]
        with { use blas::trmv as routine; }
    for [f32: strsv_ cblas_strsv, f64: dtrsv_ cblas_dtrsv, C32: ctrsv_ cblas_ctrsv, C64: ztrsv_ cblas_ztrsv]
        with { use blas::trsv as routine; };

    matrix unsafe fn band_triangle(
        layout, uplo: Flag, trans: Flag, diag: Flag, n: Int, k: Int, a: In<T>, lda: Int, x: Out<T>,
        incx: Int,
    ) {
        let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
        let a = op.apply(layout.band_triangle(triangle, a, [n, k.size()?], lda)?);
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    for [f32: stbmv_ cblas_stbmv, f64: dtbmv_ cblas_dtbmv, C32: ctbmv_ cblas_ctbmv, C64: ztbmv_ cblas_ztbmv]
        with { use blas::trmv as routine; }
    for [f32: stbsv_ cblas_stbsv, f64: dtbsv_ cblas_dtbsv, C32: ctbsv_ cblas_ctbsv, C64: ztbsv_ cblas_ztbsv]
        with { use blas::trsv as routine; };

    matrix unsafe fn packed_triangle(
        layout, uplo: Flag, trans: Flag, diag: Flag, n: Int, ap: In<T>, x: Out<T>, incx: Int,
    ) {
        let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
        let a = op.apply(layout.packed(triangle, ap, n));
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    for [f32: stpmv_ cblas_stpmv, f64: dtpmv_ cblas_dtpmv, C32: ctpmv_ cblas_ctpmv, C64: ztpmv_ cblas_ztpmv]
        with { use blas::trmv as routine; }
    for [f32: stpsv_ cblas_stpsv, f64: dtpsv_ cblas_dtpsv, C32: ctpsv_ cblas_ctpsv, C64: ztpsv_ cblas_ztpsv]
        with { use blas::trsv as routine; };

    matrix unsafe fn ger(
        layout, m: Int, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, a: Out<T>, lda: Int,
    ) {
        let (m, n) = (m.size()?, n.size()?);
        let (x, y) = (vector(x, m, incx.increment()?), vector(y, n, incy.increment()?));
        blas::ger(alpha, x, y, CONJ, layout.matrix_mut(a, [m, n], lda)?);
    }
    for [f32: sger_ cblas_sger, f64: dger_ cblas_dger, C32: cgeru_ cblas_cgeru, C64: zgeru_ cblas_zgeru]
        with { const CONJ: Conj = Conj::No; }
    for [C32: cgerc_ cblas_cgerc, C64: zgerc_ cblas_zgerc]
        with { const CONJ: Conj = Conj::Yes; };

    matrix unsafe fn her(layout, uplo: Flag, n: Int, alpha: R, x: In<T>, incx: Int, a: Out<T>, lda: Int) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let x = vector(x, n, incx.increment()?);
        let a = StoredMut::triangle(layout.matrix_mut(a, [n, n], lda)?, triangle);
        blas::syr(Hermitian, T::from_real(alpha), x, a);
    }
    for [f32: ssyr_ cblas_ssyr, f64: dsyr_ cblas_dsyr, C32: cher_ cblas_cher, C64: zher_ cblas_zher];

    matrix unsafe fn hpr(layout, uplo: Flag, n: Int, alpha: R, x: In<T>, incx: Int, ap: Out<T>) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let x = vector(x, n, incx.increment()?);
        let a = layout.packed_mut(triangle, ap, n);
        blas::syr(Hermitian, T::from_real(alpha), x, a);
    }
    for [f32: sspr_ cblas_sspr, f64: dspr_ cblas_dspr, C32: chpr_ cblas_chpr, C64: zhpr_ cblas_zhpr];

    matrix unsafe fn her2(
        layout, uplo: Flag, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, a: Out<T>, lda: Int,
    ) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let (x, y) = (vector(x, n, incx.increment()?), vector(y, n, incy.increment()?));
        let a = StoredMut::triangle(layout.matrix_mut(a, [n, n], lda)?, triangle);
        blas::syr2(Hermitian, alpha, x, y, a);
    }
    for [f32: ssyr2_ cblas_ssyr2, f64: dsyr2_ cblas_dsyr2, C32: cher2_ cblas_cher2, C64: zher2_ cblas_zher2];

    matrix unsafe fn hpr2(
        layout, uplo: Flag, n: Int, alpha: T, x: In<T>, incx: Int, y: In<T>, incy: Int, ap: Out<T>,
    ) {
        let (triangle, n) = (uplo.triangle()?, n.size()?);
        let (x, y) = (vector(x, n, incx.increment()?), vector(y, n, incy.increment()?));
        let a = layout.packed_mut(triangle, ap, n);
        blas::syr2(Hermitian, alpha, x, y, a);
    }
    for [f32: sspr2_ cblas_sspr2, f64: dspr2_ cblas_dspr2, C32: chpr2_ cblas_chpr2, C64: zhpr2_ cblas_zhpr2];
}
