//! The rest of levels 2 and 3, for the four types of the BLAS.

use ndium_host::compiled;
use num_complex::Complex;

use crate::level2::{Action, gemv, structured};
use crate::level3::triangular::Triangular;
use crate::level3::{Product, symmetric};
use crate::{
    Conj, Diagonal, Mat, MatMut, Scalar, Side, Stored, StoredMut, Strided, StridedMut, Symmetry, Triangle,
    transfer,
};

compiled! {
    T: Scalar in [f32, f64, Complex<f32>, Complex<f64>];

    /// `to = from`, between any two layouts. `to` may be uninitialised.
    fn copy_matrix(from: Mat<'_, T>, to: MatMut<'_, T>) = transfer::copy(from, to);

    /// `A += alpha x y^T`, where `conj` applies to `y`: `ger`, `geru` and `gerc`.
    fn ger(alpha: T, x: Strided<'_, T>, y: Strided<'_, T>, conj: Conj, a: MatMut<'_, T>) =
        gemv::ger(alpha, x, y, conj == Conj::Yes, a);

    /// `y = alpha A x + beta y`, where `A` is zero wherever it is not stored.
    fn gbmv(alpha: T, a: Stored<'_, T>, conj: Conj, x: Strided<'_, T>, beta: T, y: StridedMut<'_, T>) =
        structured::gbmv(alpha, a, conj == Conj::Yes, x, beta, y);

    /// `y = alpha A x + beta y`, given one triangle of `A`: `symv`, `sbmv`, `spmv`, `hemv`, `hbmv` and `hpmv`.
    fn symv(
        symmetry: Symmetry,
        alpha: T,
        a: Stored<'_, T>,
        conj: Conj,
        x: Strided<'_, T>,
        beta: T,
        y: StridedMut<'_, T>,
    ) = structured::symv(symmetry, alpha, a, conj == Conj::Yes, x, beta, y);

    /// `x = A x` for a triangular `A`: `trmv`, `tbmv` and `tpmv`.
    fn trmv(a: Stored<'_, T>, conj: Conj, diag: Diagonal, x: StridedMut<'_, T>) =
        structured::triangular(Action::Multiply, a, conj == Conj::Yes, diag, x);

    /// `x = A^-1 x` for a triangular `A`: `trsv`, `tbsv` and `tpsv`. A zero on the diagonal is not reported.
    fn trsv(a: Stored<'_, T>, conj: Conj, diag: Diagonal, x: StridedMut<'_, T>) =
        structured::triangular(Action::Solve, a, conj == Conj::Yes, diag, x);

    /// `A += alpha x x'`: `syr`, `spr`, `her` and `hpr`. The Hermitian form uses the real part of `alpha`.
    fn syr(symmetry: Symmetry, alpha: T, x: Strided<'_, T>, a: StoredMut<'_, T>) =
        structured::rank_update(symmetry, alpha, x, None, a);

    /// `A += alpha x y' + (alpha x y')'`: `syr2`, `spr2`, `her2` and `hpr2`.
    fn syr2(symmetry: Symmetry, alpha: T, x: Strided<'_, T>, y: Strided<'_, T>, a: StoredMut<'_, T>) =
        structured::rank_update(symmetry, alpha, x, Some(y), a);

    /// [`gemm`](crate::gemm) on one triangle of a square `C`.
    fn gemmt(
        triangle: Triangle,
        alpha: T,
        a: Mat<'_, T>,
        conj_a: Conj,
        b: Mat<'_, T>,
        conj_b: Conj,
        beta: T,
        c: MatMut<'_, T>,
    ) = {
        let product = Product::new(alpha, a, b, [conj_a == Conj::Yes, conj_b == Conj::Yes], beta);
        symmetric::on_triangle("gemmt", triangle, product, c)
    };

    /// `C = alpha A B + beta C` or `alpha B A + beta C`, given one triangle of `A`: `symm` and `hemm`.
    fn symm(
        symmetry: Symmetry,
        side: Side,
        triangle: Triangle,
        alpha: T,
        a: Mat<'_, T>,
        b: Mat<'_, T>,
        beta: T,
        c: MatMut<'_, T>,
    ) = symmetric::symm(symmetry, side, triangle, Product::new(alpha, a, b, [false; 2], beta), c);

    /// `C = alpha A A' + beta C` on one triangle: `syrk` and `herk`.
    ///
    /// The Hermitian form uses the real parts of `alpha` and `beta`. For `A^H A`, pass `a.t()` and `Conj::Yes`.
    fn syrk(symmetry: Symmetry, triangle: Triangle, alpha: T, a: Mat<'_, T>, conj: Conj, beta: T, c: MatMut<'_, T>) =
        symmetric::rank_update(symmetry, triangle, alpha, a, None, conj == Conj::Yes, beta, c);

    /// `C = alpha A B' + (alpha A B')' + beta C` on one triangle: `syr2k` and `her2k`.
    ///
    /// `conj` applies to both `A` and `B`. The Hermitian form uses the real part of `beta`.
    fn syr2k(
        symmetry: Symmetry,
        triangle: Triangle,
        alpha: T,
        a: Mat<'_, T>,
        b: Mat<'_, T>,
        conj: Conj,
        beta: T,
        c: MatMut<'_, T>,
    ) = symmetric::rank_update(symmetry, triangle, alpha, a, Some(b), conj == Conj::Yes, beta, c);

    /// `B = alpha A B` or `alpha B A`, for a triangular `A`.
    fn trmm(side: Side, triangle: Triangle, diag: Diagonal, alpha: T, a: Mat<'_, T>, conj: Conj, b: MatMut<'_, T>) =
        Triangular { action: Action::Multiply, a, triangle, conj: conj == Conj::Yes, diag }.apply(side, alpha, b);

    /// `B = alpha A^-1 B` or `alpha B A^-1`, for a triangular `A`. A zero on the diagonal is not reported.
    fn trsm(side: Side, triangle: Triangle, diag: Diagonal, alpha: T, a: Mat<'_, T>, conj: Conj, b: MatMut<'_, T>) =
        Triangular { action: Action::Solve, a, triangle, conj: conj == Conj::Yes, diag }.apply(side, alpha, b);
}
