//! Level 3. Arguments are checked in their order, and nothing is written unless all are valid.

use ndium_blas::{self as blas, Scalar, Side, Symmetry};
use num_complex::{Complex32 as C32, Complex64 as C64};

use crate::arguments::{Checked, Flag, In, Int, Op, Out};
use crate::export::export;

/// The operation of a rank update. Only real types may use either kind of transpose.
fn update_op<T: Scalar>(symmetry: Symmetry, trans: Flag) -> Checked<Op> {
    if T::COMPLEX { trans.op_or(symmetry == Symmetry::Hermitian) } else { trans.op() }
}

export! {
    matrix unsafe fn gemm(
        layout, transa: Flag, transb: Flag, m: Int, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, b: In<T>,
        ldb: Int, beta: T, c: Out<T>, ldc: Int,
    ) {
        let (op_a, op_b, m, n, k) = (transa.op()?, transb.op()?, m.size()?, n.size()?, k.size()?);
        let (a, b) = (layout.matrix(op_a, a, [m, k], lda)?, layout.matrix(op_b, b, [k, n], ldb)?);
        blas::gemm(alpha, a, op_a.conj(), b, op_b.conj(), beta, layout.matrix_mut(c, [m, n], ldc)?);
    }
    for [f32: sgemm_ cblas_sgemm, f64: dgemm_ cblas_dgemm, C32: cgemm_ cblas_cgemm, C64: zgemm_ cblas_zgemm];

    matrix unsafe fn gemmtr(
        layout, uplo: Flag, transa: Flag, transb: Flag, n: Int, k: Int, alpha: T, a: In<T>, lda: Int,
        b: In<T>, ldb: Int, beta: T, c: Out<T>, ldc: Int,
    ) {
        let (triangle, op_a, op_b, n, k) = (uplo.triangle()?, transa.op()?, transb.op()?, n.size()?, k.size()?);
        let (a, b) = (layout.matrix(op_a, a, [n, k], lda)?, layout.matrix(op_b, b, [k, n], ldb)?);
        let c = layout.matrix_mut(c, [n, n], ldc)?;
        blas::gemmt(triangle, alpha, a, op_a.conj(), b, op_b.conj(), beta, c);
    }
    for [
        f32: sgemmtr_ cblas_sgemmtr, f64: dgemmtr_ cblas_dgemmtr, C32: cgemmtr_ cblas_cgemmtr,
        C64: zgemmtr_ cblas_zgemmtr,
    ];

    matrix unsafe fn symm(
        layout, side: Flag, uplo: Flag, m: Int, n: Int, alpha: T, a: In<T>, lda: Int, b: In<T>, ldb: Int,
        beta: T, c: Out<T>, ldc: Int,
    ) {
        let (side, triangle, m, n) = (side.side()?, uplo.triangle()?, m.size()?, n.size()?);
        let order = if side == Side::Left { m } else { n };
        let a = layout.matrix(Op::Plain, a, [order; 2], lda)?;
        let (b, c) = (layout.matrix(Op::Plain, b, [m, n], ldb)?, layout.matrix_mut(c, [m, n], ldc)?);
        blas::symm(SYMMETRY, side, triangle, alpha, a, b, beta, c);
    }
    for [f32: ssymm_ cblas_ssymm, f64: dsymm_ cblas_dsymm, C32: csymm_ cblas_csymm, C64: zsymm_ cblas_zsymm]
        with { const SYMMETRY: Symmetry = Symmetry::Symmetric; }
    for [C32: chemm_ cblas_chemm, C64: zhemm_ cblas_zhemm]
        with { const SYMMETRY: Symmetry = Symmetry::Hermitian; };

    matrix unsafe fn syrk(
        layout, uplo: Flag, trans: Flag, n: Int, k: Int, alpha: Weight, a: In<T>, lda: Int, beta: Weight,
        c: Out<T>, ldc: Int,
    ) {
        let (triangle, op, n, k) = (uplo.triangle()?, update_op::<T>(SYMMETRY, trans)?, n.size()?, k.size()?);
        let (a, c) = (layout.matrix(op, a, [n, k], lda)?, layout.matrix_mut(c, [n, n], ldc)?);
        blas::syrk(SYMMETRY, triangle, alpha.into(), a, op.conj(), beta.into(), c);
    }
    for [f32: ssyrk_ cblas_ssyrk, f64: dsyrk_ cblas_dsyrk, C32: csyrk_ cblas_csyrk, C64: zsyrk_ cblas_zsyrk]
        with { const SYMMETRY: Symmetry = Symmetry::Symmetric; type Weight = T; }
    for [C32: cherk_ cblas_cherk, C64: zherk_ cblas_zherk]
        with { const SYMMETRY: Symmetry = Symmetry::Hermitian; type Weight = R; };

    matrix unsafe fn syr2k(
        layout, uplo: Flag, trans: Flag, n: Int, k: Int, alpha: T, a: In<T>, lda: Int, b: In<T>, ldb: Int,
        beta: Weight, c: Out<T>, ldc: Int,
    ) {
        let (triangle, op, n, k) = (uplo.triangle()?, update_op::<T>(SYMMETRY, trans)?, n.size()?, k.size()?);
        let (a, b) = (layout.matrix(op, a, [n, k], lda)?, layout.matrix(op, b, [n, k], ldb)?);
        let c = layout.matrix_mut(c, [n, n], ldc)?;
        blas::syr2k(SYMMETRY, triangle, alpha, a, b, op.conj(), beta.into(), c);
    }
    for [
        f32: ssyr2k_ cblas_ssyr2k, f64: dsyr2k_ cblas_dsyr2k, C32: csyr2k_ cblas_csyr2k,
        C64: zsyr2k_ cblas_zsyr2k,
    ] with { const SYMMETRY: Symmetry = Symmetry::Symmetric; type Weight = T; }
    for [C32: cher2k_ cblas_cher2k, C64: zher2k_ cblas_zher2k]
        with { const SYMMETRY: Symmetry = Symmetry::Hermitian; type Weight = R; };

    matrix unsafe fn triangular(
        layout, side: Flag, uplo: Flag, transa: Flag, diag: Flag, m: Int, n: Int, alpha: T, a: In<T>,
        lda: Int, b: Out<T>, ldb: Int,
    ) {
        let (side, triangle, op, diag) = (side.side()?, uplo.triangle()?, transa.op()?, diag.diag()?);
        let (m, n) = (m.size()?, n.size()?);
        let order = if side == Side::Left { m } else { n };
        let triangle = if op == Op::Plain { triangle } else { triangle.t() };
        let (a, b) = (layout.matrix(op, a, [order; 2], lda)?, layout.matrix_mut(b, [m, n], ldb)?);
        routine(side, triangle, diag, alpha, a, op.conj(), b);
    }
    for [f32: strmm_ cblas_strmm, f64: dtrmm_ cblas_dtrmm, C32: ctrmm_ cblas_ctrmm, C64: ztrmm_ cblas_ztrmm]
        with { use blas::trmm as routine; }
    for [f32: strsm_ cblas_strsm, f64: dtrsm_ cblas_dtrsm, C32: ctrsm_ cblas_ctrsm, C64: ztrsm_ cblas_ztrsm]
        with { use blas::trsm as routine; };
}
