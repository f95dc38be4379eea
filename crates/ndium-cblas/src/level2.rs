//! Level 2. Arguments are checked in their order, and nothing is written unless all are valid.
//!
//! For real types, the Hermitian routines are the symmetric ones.

use ndium_blas::Symmetry::Hermitian;
use ndium_blas::{self as blas, Conj, Diagonal, Scalar, Stored, StoredMut, StridedMut};

use crate::arguments::{Checked, Flag, In, Int, Layout, Op, Out};
use crate::operands::{vector, vector_mut};

/// `trmv` or `trsv`.
type Triangular<T> = fn(Stored<'_, T>, Conj, Diagonal, StridedMut<'_, T>);

#[inline(always)]
pub(crate) unsafe fn gemv<T: Scalar>(
    layout: Layout,
    trans: Flag,
    m: Int,
    n: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    x: In<T>,
    incx: Int,
    beta: T,
    y: Out<T>,
    incy: Int,
) -> Checked {
    let (op, m, n) = (trans.op()?, m.size()?, n.size()?);
    let [rows, cols] = if op == Op::Plain { [m, n] } else { [n, m] };
    // SAFETY: the contract.
    unsafe {
        let a = layout.matrix(op, a, [rows, cols], lda)?;
        let (x, y) = (vector(x, cols, incx.increment()?), vector_mut(y, rows, incy.increment()?));
        // The reference leaves `y` unscaled when the matrix is empty.
        if m > 0 && n > 0 {
            blas::gemv(alpha, a, op.conj(), x, beta, y);
        }
    }
    Ok(())
}

pub(crate) unsafe fn gbmv<T: Scalar>(
    layout: Layout,
    trans: Flag,
    m: Int,
    n: Int,
    kl: Int,
    ku: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    x: In<T>,
    incx: Int,
    beta: T,
    y: Out<T>,
    incy: Int,
) -> Checked {
    let (op, m, n) = (trans.op()?, m.size()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = op.apply(layout.band(a, [m, n], [kl.size()?, ku.size()?], lda)?);
        let [rows, cols] = a.shape();
        let (x, y) = (vector(x, cols, incx.increment()?), vector_mut(y, rows, incy.increment()?));
        // The reference leaves `y` unscaled when the matrix is empty.
        if m > 0 && n > 0 {
            blas::gbmv(alpha, a, op.conj(), x, beta, y);
        }
    }
    Ok(())
}

pub(crate) unsafe fn hemv<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    x: In<T>,
    incx: Int,
    beta: T,
    y: Out<T>,
    incy: Int,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = layout.triangle(triangle, a, n, lda)?;
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    Ok(())
}

pub(crate) unsafe fn hbmv<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    k: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    x: In<T>,
    incx: Int,
    beta: T,
    y: Out<T>,
    incy: Int,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = layout.band_triangle(triangle, a, [n, k.size()?], lda)?;
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    Ok(())
}

pub(crate) unsafe fn hpmv<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T,
    ap: In<T>,
    x: In<T>,
    incx: Int,
    beta: T,
    y: Out<T>,
    incy: Int,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = layout.packed(triangle, ap, n);
        let (x, y) = (vector(x, n, incx.increment()?), vector_mut(y, n, incy.increment()?));
        blas::symv(Hermitian, alpha, a, Conj::No, x, beta, y);
    }
    Ok(())
}

pub(crate) unsafe fn full_triangle<T: Scalar>(
    routine: Triangular<T>,
    layout: Layout,
    uplo: Flag,
    trans: Flag,
    diag: Flag,
    n: Int,
    a: In<T>,
    lda: Int,
    x: Out<T>,
    incx: Int,
) -> Checked {
    let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = op.apply(layout.triangle(triangle, a, n, lda)?);
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    Ok(())
}

pub(crate) unsafe fn band_triangle<T: Scalar>(
    routine: Triangular<T>,
    layout: Layout,
    uplo: Flag,
    trans: Flag,
    diag: Flag,
    n: Int,
    k: Int,
    a: In<T>,
    lda: Int,
    x: Out<T>,
    incx: Int,
) -> Checked {
    let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = op.apply(layout.band_triangle(triangle, a, [n, k.size()?], lda)?);
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    Ok(())
}

pub(crate) unsafe fn packed_triangle<T: Scalar>(
    routine: Triangular<T>,
    layout: Layout,
    uplo: Flag,
    trans: Flag,
    diag: Flag,
    n: Int,
    ap: In<T>,
    x: Out<T>,
    incx: Int,
) -> Checked {
    let (triangle, op, diag, n) = (uplo.triangle()?, trans.op()?, diag.diag()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let a = op.apply(layout.packed(triangle, ap, n));
        routine(a, op.conj(), diag, vector_mut(x, n, incx.increment()?));
    }
    Ok(())
}

pub(crate) unsafe fn ger<T: Scalar>(
    conj: Conj,
    layout: Layout,
    m: Int,
    n: Int,
    alpha: T,
    x: In<T>,
    incx: Int,
    y: In<T>,
    incy: Int,
    a: Out<T>,
    lda: Int,
) -> Checked {
    let (m, n) = (m.size()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let (x, y) = (vector(x, m, incx.increment()?), vector(y, n, incy.increment()?));
        blas::ger(alpha, x, y, conj, layout.matrix_mut(a, [m, n], lda)?);
    }
    Ok(())
}

pub(crate) unsafe fn her<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T::Real,
    x: In<T>,
    incx: Int,
    a: Out<T>,
    lda: Int,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let x = vector(x, n, incx.increment()?);
        let a = StoredMut::triangle(layout.matrix_mut(a, [n, n], lda)?, triangle);
        blas::syr(Hermitian, T::from_real(alpha), x, a);
    }
    Ok(())
}

pub(crate) unsafe fn her2<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T,
    x: In<T>,
    incx: Int,
    y: In<T>,
    incy: Int,
    a: Out<T>,
    lda: Int,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let (x, y) = (vector(x, n, incx.increment()?), vector(y, n, incy.increment()?));
        let a = StoredMut::triangle(layout.matrix_mut(a, [n, n], lda)?, triangle);
        blas::syr2(Hermitian, alpha, x, y, a);
    }
    Ok(())
}

pub(crate) unsafe fn hpr<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T::Real,
    x: In<T>,
    incx: Int,
    ap: Out<T>,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let x = vector(x, n, incx.increment()?);
        let a = layout.packed_mut(triangle, ap, n);
        blas::syr(Hermitian, T::from_real(alpha), x, a);
    }
    Ok(())
}

pub(crate) unsafe fn hpr2<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    n: Int,
    alpha: T,
    x: In<T>,
    incx: Int,
    y: In<T>,
    incy: Int,
    ap: Out<T>,
) -> Checked {
    let (triangle, n) = (uplo.triangle()?, n.size()?);
    // SAFETY: the contract.
    unsafe {
        let (x, y) = (vector(x, n, incx.increment()?), vector(y, n, incy.increment()?));
        let a = layout.packed_mut(triangle, ap, n);
        blas::syr2(Hermitian, alpha, x, y, a);
    }
    Ok(())
}
