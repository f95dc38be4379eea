//! The BLAS routines on symmetric, Hermitian, triangular, banded and packed matrices.

use ndium_blas::{self as kernels, Mat, Stored, StoredMut, Symmetry};
use ndium_core::primitive::{Factor, Routine, Storage, Trans, Triangle};
use ndium_core::{Native, Operand, Scalar};

use crate::matrices::{matrix, matrix_mut};

/// # Safety
/// The operands are those of a valid call of this routine on `T`s.
#[inline(never)]
pub unsafe fn run<T: Native + kernels::Scalar>(
    routine: Routine,
    scalars: [Scalar; 2],
    trans: [Trans; 2],
    inputs: &[&Operand],
    output: &Operand,
) {
    let (first, [alpha, beta], conj) =
        (trans[0].of(inputs[0]), scalars.map(Scalar::get::<T>), trans[0].conjugated.into());
    // SAFETY: the operands are live, and the output overlaps no other.
    let (stored, a, b, c) = unsafe {
        let b = inputs.get(1).map(|b| matrix(trans[1].of(b).meant()));
        (matrix::<T>(first.stored), matrix(first.meant()), b, matrix_mut::<T>(output.matrix()))
    };
    let second = || b.expect("this routine has a second factor");
    let n = c.shape()[0];
    match routine {
        Routine::Gbmv { above } => {
            let rows = if first.transposed { second().shape()[0] } else { n };
            let band = oriented(Stored::band(stored, rows, above), first);
            kernels::gbmv(alpha, band, conj, second().col(0), beta, c.col(0));
        }
        Routine::Symv { hermitian, storage, triangle } => {
            let half = oriented(half(stored, n, storage, triangle), first);
            kernels::symv(symmetry(hermitian), alpha, half, conj, second().col(0), beta, c.col(0));
        }
        Routine::Trmv { solve, storage, triangle, diagonal } => {
            let kernel = if solve { kernels::trsv } else { kernels::trmv };
            kernel(oriented(half(stored, n, storage, triangle), first), conj, diagonal, c.col(0));
        }
        Routine::Syr { hermitian, storage, triangle } => {
            let c = match storage {
                Storage::Packed => StoredMut::packed(c.col(0), a.shape()[0], triangle),
                _ => StoredMut::triangle(c, triangle),
            };
            match b {
                None => kernels::syr(symmetry(hermitian), alpha, a.col(0), c),
                Some(b) => kernels::syr2(symmetry(hermitian), alpha, a.col(0), b.col(0), c),
            }
        }
        Routine::Gemmt { triangle } => {
            let conj_b = trans[1].conjugated.into();
            kernels::gemmt(triangle, alpha, a, conj, second(), conj_b, beta, c);
        }
        Routine::Symm { hermitian, side: on, triangle } => {
            kernels::symm(symmetry(hermitian), on, triangle, alpha, a, second(), beta, c);
        }
        Routine::Syrk { hermitian, triangle } => match b {
            None => kernels::syrk(symmetry(hermitian), triangle, alpha, a, conj, beta, c),
            Some(b) => kernels::syr2k(symmetry(hermitian), triangle, alpha, a, b, conj, beta, c),
        },
        Routine::Trmm { solve, side: on, triangle, diagonal } => {
            let triangle = if first.transposed { triangle.t() } else { triangle };
            let kernel = if solve { kernels::trsm } else { kernels::trmm };
            kernel(on, triangle, diagonal, alpha, a, conj, c);
        }
    }
}

fn half<T>(stored: Mat<'_, T>, n: usize, storage: Storage, triangle: Triangle) -> Stored<'_, T> {
    match storage {
        Storage::Full => Stored::triangle(stored, triangle),
        Storage::Band => Stored::band_triangle(stored, triangle),
        Storage::Packed => Stored::packed(stored.col(0), n, triangle),
    }
}

fn oriented<T>(stored: Stored<'_, T>, factor: Factor) -> Stored<'_, T> {
    if factor.transposed { stored.t() } else { stored }
}

fn symmetry(hermitian: bool) -> Symmetry {
    if hermitian { Symmetry::Hermitian } else { Symmetry::Symmetric }
}
