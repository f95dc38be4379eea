//! Level 3. Arguments are checked in their order, and nothing is written unless all are valid.

use ndium_blas::{self as blas, Conj, Diagonal, Mat, MatMut, Scalar, Side, Symmetry, Triangle};

use crate::arguments::{Checked, Flag, In, Int, Layout, Op, Out};

/// `trmm` or `trsm`.
type Triangular<T> = fn(Side, Triangle, Diagonal, T, Mat<'_, T>, Conj, MatMut<'_, T>);

/// The operation of a rank update. Only real types may use either kind of transpose.
fn update_op<T: Scalar>(symmetry: Symmetry, trans: Flag) -> Checked<Op> {
    if T::COMPLEX { trans.op_or(symmetry == Symmetry::Hermitian) } else { trans.op() }
}

#[inline(always)]
pub(crate) unsafe fn gemm<T: Scalar>(
    layout: Layout,
    transa: Flag,
    transb: Flag,
    m: Int,
    n: Int,
    k: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    b: In<T>,
    ldb: Int,
    beta: T,
    c: Out<T>,
    ldc: Int,
) -> Checked {
    let (op_a, op_b, m, n, k) = (transa.op()?, transb.op()?, m.size()?, n.size()?, k.size()?);
    // SAFETY: the contract.
    unsafe {
        let (a, b) = (layout.matrix(op_a, a, [m, k], lda)?, layout.matrix(op_b, b, [k, n], ldb)?);
        blas::gemm(alpha, a, op_a.conj(), b, op_b.conj(), beta, layout.matrix_mut(c, [m, n], ldc)?);
    }
    Ok(())
}

pub(crate) unsafe fn gemmtr<T: Scalar>(
    layout: Layout,
    uplo: Flag,
    transa: Flag,
    transb: Flag,
    n: Int,
    k: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    b: In<T>,
    ldb: Int,
    beta: T,
    c: Out<T>,
    ldc: Int,
) -> Checked {
    let (triangle, op_a, op_b, n, k) = (uplo.triangle()?, transa.op()?, transb.op()?, n.size()?, k.size()?);
    // SAFETY: the contract.
    unsafe {
        let (a, b) = (layout.matrix(op_a, a, [n, k], lda)?, layout.matrix(op_b, b, [k, n], ldb)?);
        let c = layout.matrix_mut(c, [n, n], ldc)?;
        blas::gemmt(triangle, alpha, a, op_a.conj(), b, op_b.conj(), beta, c);
    }
    Ok(())
}

pub(crate) unsafe fn symm<T: Scalar>(
    symmetry: Symmetry,
    layout: Layout,
    side: Flag,
    uplo: Flag,
    m: Int,
    n: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    b: In<T>,
    ldb: Int,
    beta: T,
    c: Out<T>,
    ldc: Int,
) -> Checked {
    let (side, triangle, m, n) = (side.side()?, uplo.triangle()?, m.size()?, n.size()?);
    let order = if side == Side::Left { m } else { n };
    // SAFETY: the contract.
    unsafe {
        let a = layout.matrix(Op::Plain, a, [order; 2], lda)?;
        let (b, c) = (layout.matrix(Op::Plain, b, [m, n], ldb)?, layout.matrix_mut(c, [m, n], ldc)?);
        blas::symm(symmetry, side, triangle, alpha, a, b, beta, c);
    }
    Ok(())
}

/// For `herk`, the weights are real.
pub(crate) unsafe fn syrk<T: Scalar>(
    symmetry: Symmetry,
    layout: Layout,
    uplo: Flag,
    trans: Flag,
    n: Int,
    k: Int,
    alpha: impl Into<T>,
    a: In<T>,
    lda: Int,
    beta: impl Into<T>,
    c: Out<T>,
    ldc: Int,
) -> Checked {
    let (triangle, op, n, k) = (uplo.triangle()?, update_op::<T>(symmetry, trans)?, n.size()?, k.size()?);
    // SAFETY: the contract.
    unsafe {
        let (a, c) = (layout.matrix(op, a, [n, k], lda)?, layout.matrix_mut(c, [n, n], ldc)?);
        blas::syrk(symmetry, triangle, alpha.into(), a, op.conj(), beta.into(), c);
    }
    Ok(())
}

/// For `her2k`, `beta` is real.
pub(crate) unsafe fn syr2k<T: Scalar>(
    symmetry: Symmetry,
    layout: Layout,
    uplo: Flag,
    trans: Flag,
    n: Int,
    k: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    b: In<T>,
    ldb: Int,
    beta: impl Into<T>,
    c: Out<T>,
    ldc: Int,
) -> Checked {
    let (triangle, op, n, k) = (uplo.triangle()?, update_op::<T>(symmetry, trans)?, n.size()?, k.size()?);
    // SAFETY: the contract.
    unsafe {
        let (a, b) = (layout.matrix(op, a, [n, k], lda)?, layout.matrix(op, b, [n, k], ldb)?);
        let c = layout.matrix_mut(c, [n, n], ldc)?;
        blas::syr2k(symmetry, triangle, alpha, a, b, op.conj(), beta.into(), c);
    }
    Ok(())
}

pub(crate) unsafe fn triangular<T: Scalar>(
    routine: Triangular<T>,
    layout: Layout,
    side: Flag,
    uplo: Flag,
    transa: Flag,
    diag: Flag,
    m: Int,
    n: Int,
    alpha: T,
    a: In<T>,
    lda: Int,
    b: Out<T>,
    ldb: Int,
) -> Checked {
    let (side, triangle, op, diag) = (side.side()?, uplo.triangle()?, transa.op()?, diag.diag()?);
    let (m, n) = (m.size()?, n.size()?);
    let order = if side == Side::Left { m } else { n };
    let triangle = if op == Op::Plain { triangle } else { triangle.t() };
    // SAFETY: the contract.
    unsafe {
        let (a, b) = (layout.matrix(op, a, [order; 2], lda)?, layout.matrix_mut(b, [m, n], ldb)?);
        routine(side, triangle, diag, alpha, a, op.conj(), b);
    }
    Ok(())
}
