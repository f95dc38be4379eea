//! Products of a matrix and a vector, and updates of rank one and two.
//!
//! cuBLAS cannot conjugate a matrix without transposing it. Conjugating both sides of the equation moves that to
//! the vectors and scalars, which are far cheaper to copy. Such a problem is called mirrored here.

use ndium_core::primitive::{Diagonal, Storage, Triangle};
use ndium_core::{Kind, Result, Scalar};

use super::cublas::{self, Coefficient, fill, operation, typed};
use super::operand::{Meant, Operand, is_by_rows};
use super::{is_zero, rescale, triangles};
use crate::Gpu;
use crate::stack::Stack;

/// A column as an operand.
fn vector(x: Stack, mirrored: bool) -> Meant {
    Meant::from(x.t()).conjugate_if(mirrored)
}

/// Whether a matrix is better given as its transpose. Only one in full storage can be.
fn is_turned(storage: Storage, a: Stack) -> bool {
    storage == Storage::Full && is_by_rows(a)
}

/// `y = alpha a x + beta y`, by a `call` that is given the scalars and the vectors.
unsafe fn accumulate(
    gpu: &Gpu,
    mirrored: bool,
    [alpha, beta]: [Scalar; 2],
    [x, y]: [Stack; 2],
    call: impl FnOnce(&[Coefficient; 2], &Operand, &Operand) -> Result<()>,
) -> Result<()> {
    let scalars = [alpha, beta].map(|value| Coefficient::new(value, mirrored));
    // SAFETY: the caller's conditions.
    unsafe {
        let x = Operand::input(gpu, vector(x, mirrored))?;
        Operand::output(gpu, vector(y, mirrored), !is_zero(beta), |y| call(&scalars, &x, y))
    }
}

/// For a general matrix as it is stored, or with `above` for a band.
pub unsafe fn gemv(
    gpu: &Gpu,
    above: Option<usize>,
    scalars: [Scalar; 2],
    (a, transposed): (Meant, bool),
    [x, y]: [Stack; 2],
) -> Result<()> {
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        if x.rows() == 0 || is_zero(scalars[0]) {
            return rescale(gpu, scalars[1], y);
        }
        let (dtype, turned) = (y.dtype, above.is_none() && is_by_rows(a.stack));
        let (matrix, transposed) = (Operand::input(gpu, a.stack.t_if(turned).into())?, transposed ^ turned);
        let (op, [m, n]) = (operation(transposed, a.conjugated), [y, x].map(|vector| vector.rows() as i64));
        let (m, n) = if transposed { (n, m) } else { (m, n) };
        let below = |above: usize| (a.stack.rows() - 1 - above) as i64;
        #[rustfmt::skip]
        let call = |[alpha, beta]: &[Coefficient; 2], x: &Operand, y: &Operand| match above {
            None => typed!(
                gpu, dtype, [cublasSgemv_v2_64, cublasDgemv_v2_64, cublasCgemv_v2_64, cublasZgemv_v2_64],
                op, m, n, alpha.pointer(), matrix.pointer(), matrix.lead,
                x.pointer(), x.lead, beta.pointer(), y.pointer(), y.lead,
            ),
            Some(above) => typed!(
                gpu, dtype, [cublasSgbmv_v2_64, cublasDgbmv_v2_64, cublasCgbmv_v2_64, cublasZgbmv_v2_64],
                op, m, n, below(above), above as i64, alpha.pointer(), matrix.pointer(), matrix.lead,
                x.pointer(), x.lead, beta.pointer(), y.pointer(), y.lead,
            ),
        };
        accumulate(gpu, a.conjugated && !transposed, scalars, [x, y], call)
    }
}

/// For a matrix as it is stored. The transpose of a Hermitian one has been turned into its conjugate.
pub unsafe fn symv(
    gpu: &Gpu,
    (hermitian, storage, triangle): (bool, Storage, Triangle),
    scalars: [Scalar; 2],
    a: Meant,
    [x, y]: [Stack; 2],
) -> Result<()> {
    let (dtype, turned) = (y.dtype, is_turned(storage, a.stack));
    let (half, n, k) = (fill(triangle, turned), y.rows() as i64, a.stack.rows() as i64 - 1);
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        if is_zero(scalars[0]) {
            return rescale(gpu, scalars[1], y);
        } else if dtype.kind() == Kind::Complex && !hermitian && storage != Storage::Full {
            return triangles::symv(gpu, (storage, triangle), scalars, a, [x, y]);
        }
        let matrix = Operand::input(gpu, a.stack.t_if(turned).into())?;
        #[rustfmt::skip]
        let call = |[alpha, beta]: &[Coefficient; 2], x: &Operand, y: &Operand| match storage {
            Storage::Full if !hermitian => typed!(
                gpu, dtype, [cublasSsymv_v2_64, cublasDsymv_v2_64, cublasCsymv_v2_64, cublasZsymv_v2_64],
                half, n, alpha.pointer(), matrix.pointer(), matrix.lead, x.pointer(), x.lead, beta.pointer(),
                y.pointer(), y.lead,
            ),
            Storage::Full => typed!(
                gpu, dtype, [cublasSsymv_v2_64, cublasDsymv_v2_64, cublasChemv_v2_64, cublasZhemv_v2_64],
                half, n, alpha.pointer(), matrix.pointer(), matrix.lead, x.pointer(), x.lead, beta.pointer(),
                y.pointer(), y.lead,
            ),
            Storage::Band => typed!(
                gpu, dtype, [cublasSsbmv_v2_64, cublasDsbmv_v2_64, cublasChbmv_v2_64, cublasZhbmv_v2_64],
                half, n, k, alpha.pointer(), matrix.pointer(), matrix.lead, x.pointer(), x.lead,
                beta.pointer(), y.pointer(), y.lead,
            ),
            Storage::Packed => typed!(
                gpu, dtype, [cublasSspmv_v2_64, cublasDspmv_v2_64, cublasChpmv_v2_64, cublasZhpmv_v2_64],
                half, n, alpha.pointer(), matrix.pointer(), x.pointer(), x.lead, beta.pointer(), y.pointer(),
                y.lead,
            ),
        };
        accumulate(gpu, a.conjugate_if(hermitian && turned).conjugated, scalars, [x, y], call)
    }
}

/// For a matrix as it is stored.
pub unsafe fn trmv(
    gpu: &Gpu,
    (solve, storage, triangle, diagonal): (bool, Storage, Triangle, Diagonal),
    (a, transposed): (Meant, bool),
    x: Stack,
) -> Result<()> {
    let (dtype, turned, conjugated) = (x.dtype, is_turned(storage, a.stack), a.conjugated);
    let (transposed, n, k) = (transposed ^ turned, x.rows() as i64, a.stack.rows() as i64 - 1);
    let (half, op, diagonal) =
        (fill(triangle, turned), operation(transposed, conjugated), cublas::diagonal(diagonal));
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        let a = Operand::input(gpu, a.stack.t_if(turned).into())?;
        #[rustfmt::skip]
        let call = |x: &Operand| match (storage, solve) {
            (Storage::Full, false) => typed!(
                gpu, dtype, [cublasStrmv_v2_64, cublasDtrmv_v2_64, cublasCtrmv_v2_64, cublasZtrmv_v2_64],
                half, op, diagonal, n, a.pointer(), a.lead, x.pointer(), x.lead,
            ),
            (Storage::Full, true) => typed!(
                gpu, dtype, [cublasStrsv_v2_64, cublasDtrsv_v2_64, cublasCtrsv_v2_64, cublasZtrsv_v2_64],
                half, op, diagonal, n, a.pointer(), a.lead, x.pointer(), x.lead,
            ),
            (Storage::Band, false) => typed!(
                gpu, dtype, [cublasStbmv_v2_64, cublasDtbmv_v2_64, cublasCtbmv_v2_64, cublasZtbmv_v2_64],
                half, op, diagonal, n, k, a.pointer(), a.lead, x.pointer(), x.lead,
            ),
            (Storage::Band, true) => typed!(
                gpu, dtype, [cublasStbsv_v2_64, cublasDtbsv_v2_64, cublasCtbsv_v2_64, cublasZtbsv_v2_64],
                half, op, diagonal, n, k, a.pointer(), a.lead, x.pointer(), x.lead,
            ),
            (Storage::Packed, false) => typed!(
                gpu, dtype, [cublasStpmv_v2_64, cublasDtpmv_v2_64, cublasCtpmv_v2_64, cublasZtpmv_v2_64],
                half, op, diagonal, n, a.pointer(), x.pointer(), x.lead,
            ),
            (Storage::Packed, true) => typed!(
                gpu, dtype, [cublasStpsv_v2_64, cublasDtpsv_v2_64, cublasCtpsv_v2_64, cublasZtpsv_v2_64],
                half, op, diagonal, n, a.pointer(), x.pointer(), x.lead,
            ),
        };
        Operand::output(gpu, vector(x, conjugated && !transposed), true, call)
    }
}

pub unsafe fn syr(
    gpu: &Gpu,
    (hermitian, storage, triangle): (bool, Storage, Triangle),
    alpha: Scalar,
    (x, y): (Stack, Option<Stack>),
    a: Stack,
) -> Result<()> {
    let (dtype, turned, n) = (a.dtype, is_turned(storage, a), x.rows() as i64);
    // The transpose of a Hermitian matrix is its conjugate.
    let (half, mirrored) = (fill(triangle, turned), hermitian && turned);
    // SAFETY: the caller's conditions, and the operands suit cuBLAS.
    unsafe {
        if is_zero(alpha) || hermitian && y.is_none() && alpha.to_complex().re == 0.0 {
            return Ok(());
        } else if dtype.kind() == Kind::Complex && !hermitian && storage != Storage::Full {
            return triangles::spr(gpu, triangle, alpha, x, y, a);
        }
        let (alpha, x) = (Coefficient::new(alpha, mirrored), Operand::input(gpu, vector(x, mirrored))?);
        let y = y.map(|y| Operand::input(gpu, vector(y, mirrored))).transpose()?;
        #[rustfmt::skip]
        let call = |a: &Operand| match (storage, hermitian, y) {
            (Storage::Full, false, None) => typed!(
                gpu, dtype, [cublasSsyr_v2_64, cublasDsyr_v2_64, cublasCsyr_v2_64, cublasZsyr_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, a.pointer(), a.lead,
            ),
            (Storage::Full, true, None) => typed!(
                gpu, dtype, [cublasSsyr_v2_64, cublasDsyr_v2_64, cublasCher_v2_64, cublasZher_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, a.pointer(), a.lead,
            ),
            (Storage::Full, false, Some(y)) => typed!(
                gpu, dtype, [cublasSsyr2_v2_64, cublasDsyr2_v2_64, cublasCsyr2_v2_64, cublasZsyr2_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, y.pointer(), y.lead, a.pointer(), a.lead,
            ),
            (Storage::Full, true, Some(y)) => typed!(
                gpu, dtype, [cublasSsyr2_v2_64, cublasDsyr2_v2_64, cublasCher2_v2_64, cublasZher2_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, y.pointer(), y.lead, a.pointer(), a.lead,
            ),
            (.., None) => typed!(
                gpu, dtype, [cublasSspr_v2_64, cublasDspr_v2_64, cublasChpr_v2_64, cublasZhpr_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, a.pointer(),
            ),
            (.., Some(y)) => typed!(
                gpu, dtype, [cublasSspr2_v2_64, cublasDspr2_v2_64, cublasChpr2_v2_64, cublasZhpr2_v2_64],
                half, n, alpha.pointer(), x.pointer(), x.lead, y.pointer(), y.lead, a.pointer(),
            ),
        };
        Operand::output(gpu, a.t_if(turned).into(), true, call)
    }
}
