//! Products with a symmetric or triangular factor or result.
//!
//! If the result is row-major, cuBLAS is given the transpose of the whole equation, which is then called turned.

use ndium_core::primitive::{Diagonal, Side, Triangle};
use ndium_core::{Kind, Result, Scalar};

use super::cublas::{self, Coefficient, fill, operation, typed};
use super::gemm::gemm;
use super::operand::{Meant, Operand, is_by_rows, lead};
use super::{is_one, is_zero, rescale, triangles};
use crate::Gpu;
use crate::stack::{self, Stack};

/// Up to this order, `gemmt` computes both triangles and keeps one.
const WHOLE: usize = 512;

/// cuBLAS's `syrkx` is only for products that are symmetric, so this halves the triangle around a `gemm`.
pub unsafe fn gemmt(
    gpu: &Gpu,
    triangle: Triangle,
    scalars: [Scalar; 2],
    a: Meant,
    b: Meant,
    c: Stack,
) -> Result<()> {
    let n = c.rows();
    // SAFETY: the caller's conditions. The blocks are disjoint parts of the operands, or new.
    unsafe {
        if n <= WHOLE {
            let (_buffer, both) = Stack::allocate(gpu, c.dtype, c.shape)?;
            if !is_zero(scalars[1]) {
                stack::copy(gpu, c, false, both)?;
            }
            gemm(gpu, scalars, a, b, both)?;
            return triangles::scale(gpu, triangle, false, Scalar::one(c.dtype), both, c);
        }
        let middle = (n / 2).next_multiple_of(WHOLE / 2);
        let block = |i: usize, j: usize| {
            let [rows, columns] = [i, j].map(|half| if half == 0 { 0..middle } else { middle..n });
            (a.narrow(1, rows.clone()), b.narrow(2, columns.clone()), c.narrow(1, rows).narrow(2, columns))
        };
        for (a, b, c) in [block(0, 0), block(1, 1)] {
            gemmt(gpu, triangle, scalars, a, b, c)?;
        }
        let (a, b, c) = if triangle == Triangle::Lower { block(1, 0) } else { block(0, 1) };
        gemm(gpu, scalars, a, b, c)
    }
}

/// For `a` as it is stored. The transpose of a Hermitian one has been turned into its conjugate.
pub unsafe fn symm(
    gpu: &Gpu,
    (hermitian, side, triangle): (bool, Side, Triangle),
    [alpha, beta]: [Scalar; 2],
    [a, b]: [Meant; 2],
    c: Stack,
) -> Result<()> {
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        if is_zero(alpha) {
            return rescale(gpu, beta, c);
        }
        let (dtype, turned, flipped) = (c.dtype, is_by_rows(c), is_by_rows(a.stack));
        let a = Operand::input(gpu, a.t_if(flipped).conjugate_if(hermitian && turned != flipped))?;
        let (b, side, half) =
            (Operand::input(gpu, b.t_if(turned))?, cublas::side(side, turned), fill(triangle, flipped));
        let (reads, [m, n]) = (!is_zero(beta), b.shape());
        let [alpha, beta] = [alpha, beta].map(|value| Coefficient::new(value, false));
        #[rustfmt::skip]
        let call = |c: &Operand| match hermitian {
            false => typed!(
                gpu, dtype, [cublasSsymm_v2_64, cublasDsymm_v2_64, cublasCsymm_v2_64, cublasZsymm_v2_64],
                side, half, m, n, alpha.pointer(), a.pointer(), a.lead, b.pointer(), b.lead, beta.pointer(),
                c.pointer(), c.lead,
            ),
            true => typed!(
                gpu, dtype, [cublasSsymm_v2_64, cublasDsymm_v2_64, cublasChemm_v2_64, cublasZhemm_v2_64],
                side, half, m, n, alpha.pointer(), a.pointer(), a.lead, b.pointer(), b.lead, beta.pointer(),
                c.pointer(), c.lead,
            ),
        };
        Operand::output(gpu, c.t_if(turned).into(), reads, call)
    }
}

pub unsafe fn syrk(
    gpu: &Gpu,
    (hermitian, triangle): (bool, Triangle),
    [alpha, beta]: [Scalar; 2],
    (a, b): (Meant, Option<Meant>),
    c: Stack,
) -> Result<()> {
    let (dtype, turned, n, k) = (c.dtype, is_by_rows(c), c.rows() as i64, a.stack.columns() as i64);
    let hermitian = hermitian && dtype.kind() == Kind::Complex;
    let real_if = |real: bool, x: Scalar| if real { Scalar::from_f64(dtype, x.to_complex().re) } else { x };
    let (alpha, beta) = (real_if(hermitian && b.is_none(), alpha), real_if(hermitian, beta));
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        if k == 0 || is_zero(alpha) {
            return if is_one(beta) {
                Ok(())
            } else {
                triangles::scale(gpu, triangle, hermitian, beta, c, c)
            };
        }
        // The transpose of a Hermitian matrix is its conjugate. cuBLAS's Hermitian routines conjugate the factors
        // that they transpose, and its symmetric ones do not.
        let mirrored = hermitian && turned;
        let transposed = lead(a.stack.t()).is_some() && (a.conjugated ^ mirrored) == hermitian;
        let factor = |x: Meant| {
            Operand::input(gpu, x.t_if(transposed).conjugate_if(mirrored ^ (hermitian && transposed)))
        };
        let (a, b, half, op) = (
            factor(a)?,
            b.map(factor).transpose()?,
            fill(triangle, turned),
            operation(transposed, hermitian),
        );
        let [alpha, beta] = [alpha, beta].map(|value| Coefficient::new(value, mirrored));
        #[rustfmt::skip]
        let call = |c: &Operand| match (hermitian, b) {
            (false, None) => typed!(
                gpu, dtype, [cublasSsyrk_v2_64, cublasDsyrk_v2_64, cublasCsyrk_v2_64, cublasZsyrk_v2_64],
                half, op, n, k, alpha.pointer(), a.pointer(), a.lead, beta.pointer(), c.pointer(), c.lead,
            ),
            (true, None) => typed!(
                gpu, dtype, [cublasSsyrk_v2_64, cublasDsyrk_v2_64, cublasCherk_v2_64, cublasZherk_v2_64],
                half, op, n, k, alpha.pointer(), a.pointer(), a.lead, beta.pointer(), c.pointer(), c.lead,
            ),
            (false, Some(b)) => typed!(
                gpu, dtype, [cublasSsyr2k_v2_64, cublasDsyr2k_v2_64, cublasCsyr2k_v2_64, cublasZsyr2k_v2_64],
                half, op, n, k, alpha.pointer(), a.pointer(), a.lead, b.pointer(), b.lead, beta.pointer(),
                c.pointer(), c.lead,
            ),
            (true, Some(b)) => typed!(
                gpu, dtype, [cublasSsyr2k_v2_64, cublasDsyr2k_v2_64, cublasCher2k_v2_64, cublasZher2k_v2_64],
                half, op, n, k, alpha.pointer(), a.pointer(), a.lead, b.pointer(), b.lead, beta.pointer(),
                c.pointer(), c.lead,
            ),
        };
        // A copy must bring back the other triangle, so it is read whatever `beta` is.
        Operand::output(gpu, c.t_if(turned).into(), true, call)
    }
}

/// For `a` as it is stored.
pub unsafe fn trmm(
    gpu: &Gpu,
    (solve, side, triangle, diagonal): (bool, Side, Triangle, Diagonal),
    alpha: Scalar,
    (a, transposed): (Meant, bool),
    c: Stack,
) -> Result<()> {
    // SAFETY: the caller's conditions, and the operands suit cuBLAS, whose `trmm` may write over its second factor.
    unsafe {
        if is_zero(alpha) {
            return rescale(gpu, alpha, c);
        }
        let (dtype, turned, flipped) = (c.dtype, is_by_rows(c), is_by_rows(a.stack));
        let transposed = transposed ^ turned ^ flipped;
        let (side, half, diagonal) =
            (cublas::side(side, turned), fill(triangle, flipped), cublas::diagonal(diagonal));
        let (op, alpha, c) =
            (operation(transposed, a.conjugated), Coefficient::new(alpha, false), c.t_if(turned));
        let a = Operand::input(gpu, a.t_if(flipped).conjugate_if(transposed && a.conjugated))?;
        let (m, n) = (c.rows() as i64, c.columns() as i64);
        #[rustfmt::skip]
        let call = |c: &Operand| match solve {
            false => typed!(
                gpu, dtype, [cublasStrmm_v2_64, cublasDtrmm_v2_64, cublasCtrmm_v2_64, cublasZtrmm_v2_64],
                side, half, op, diagonal, m, n, alpha.pointer(), a.pointer(), a.lead, c.pointer(), c.lead,
                c.pointer(), c.lead,
            ),
            true => typed!(
                gpu, dtype, [cublasStrsm_v2_64, cublasDtrsm_v2_64, cublasCtrsm_v2_64, cublasZtrsm_v2_64],
                side, half, op, diagonal, m, n, alpha.pointer(), a.pointer(), a.lead, c.pointer(), c.lead,
            ),
        };
        Operand::output(gpu, c.into(), true, call)
    }
}
