//! The BLAS routines on symmetric, Hermitian, triangular, banded and packed matrices.

use ndium_blas::{self as kernels, Mat, Stored, StoredMut, Symmetry};
use ndium_core::backend::{Factor, Routine, Storage, Structured, Triangle};
use ndium_core::{Native, with_type};

use crate::matrices::{matrix, matrix_mut};

/// # Safety
/// The conditions of `Blas::structured`.
pub unsafe fn run(job: &Structured) {
    // SAFETY: the caller's conditions.
    with_type!(lapack, job.alpha.dtype(), T => unsafe { typed::<T>(job) })
        .expect("the job has one of the four types");
}

unsafe fn typed<T: Native + kernels::Scalar>(job: &Structured) {
    let (alpha, beta, conj) = (job.alpha.get::<T>(), job.beta.get::<T>(), job.a.conjugated.into());
    // SAFETY: the caller's conditions.
    let (stored, a, b, c) = unsafe {
        (
            matrix::<T>(job.a.stored),
            matrix(job.a.meant()),
            job.b.map(|b| matrix(b.meant())),
            matrix_mut::<T>(job.c),
        )
    };
    let second = || b.expect("this routine has a second factor");
    let n = c.shape()[0];
    match job.routine {
        Routine::Gbmv { above } => {
            let rows = if job.a.transposed { second().shape()[0] } else { n };
            let band = turned(Stored::band(stored, rows, above), job.a);
            kernels::gbmv(alpha, band, conj, second().col(0), beta, c.col(0));
        }
        Routine::Symv { hermitian, storage, triangle } => {
            let half = turned(half(stored, n, storage, triangle), job.a);
            kernels::symv(symmetry(hermitian), alpha, half, conj, second().col(0), beta, c.col(0));
        }
        Routine::Trmv { solve, storage, triangle, diagonal } => {
            let kernel = if solve { kernels::trsv } else { kernels::trmv };
            kernel(turned(half(stored, n, storage, triangle), job.a), conj, diagonal, c.col(0));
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
            let conj_b = job.b.is_some_and(|b| b.conjugated).into();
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
            let triangle = if job.a.transposed { triangle.t() } else { triangle };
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

fn turned<T>(stored: Stored<'_, T>, factor: Factor) -> Stored<'_, T> {
    if factor.transposed { stored.t() } else { stored }
}

fn symmetry(hermitian: bool) -> Symmetry {
    if hermitian { Symmetry::Hermitian } else { Symmetry::Symmetric }
}
