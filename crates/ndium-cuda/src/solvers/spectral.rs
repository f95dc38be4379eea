//! Eigenvalues and singular values.

use ndium_core::primitive::{Matrices, Triangle};
use ndium_core::{Address, Result};

use super::job::{Job, Work};
use super::routines;
use super::staging::{Fill, Lines, Rule, STAGING, Scales, Source};
use super::teams::Share;
use super::verdict::Finding;

/// Which of cuSOLVER's algorithms is used.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    /// Rotations, on many small matrices in one call.
    Jacobi,
    /// Reduction to a tridiagonal or bidiagonal matrix, with a call for each.
    Reduction,
}

/// Copies to the caller the values of matrices that had been scaled.
unsafe fn store_values(job: &Job<'_>, values: &Work, scales: &Scales, to: Address) -> Result<()> {
    let from = Source { columns: scales.undone(), ..Source::of(values.matrices) };
    // SAFETY: the caller's conditions.
    unsafe {
        Job { dtype: values.dtype, ..*job }.copy(from, job.output(to, values.shape()), Finding::TooLarge)
    }
}

/// Copies vectors to the caller. They have unit length, so one that is not finite is the iteration's fault.
unsafe fn store_vectors(job: &Job<'_>, from: Source, to: Address) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe { job.copy(from, job.output(to, from.stored.shape), Finding::NoConvergence) }
}

pub unsafe fn eigh(
    job: &mut Job<'_>,
    method: Method,
    a: Matrices,
    triangle: Triangle,
    to: Address,
    vectors: Option<Address>,
) -> Result<()> {
    let fills = match triangle {
        Triangle::Lower => [Fill::Copy, Fill::Real, Fill::Mirror],
        Triangle::Upper => [Fill::Mirror, Fill::Real, Fill::Copy],
    };
    // SAFETY: the caller's conditions.
    unsafe {
        let (a, scales) =
            job.load_scaled(Source { fills, ..Source::of(a) }, Lines::Whole, Rule::Normalise)?;
        let values = job.work(job.dtype.real(), [a.shape()[0], 1])?;
        match method {
            Method::Jacobi => routines::heevj(job, &a, &values, vectors.is_some())?,
            Method::Reduction => routines::heevd(job, &a, &values, vectors.is_some())?,
        }
        store_values(job, &values, &scales, to)?;
        vectors.map_or(Ok(()), |vectors| store_vectors(job, Source::of(a.matrices), vectors))
    }
}

pub unsafe fn svd(
    job: &mut Job<'_>,
    method: Method,
    a: Matrices,
    full: bool,
    to: Address,
    vectors: Option<[Address; 2]>,
) -> Result<()> {
    // `gesvd` takes no wide matrix. If A^T = U S V^H, then A = (V^H)^T S U^T.
    let is_wide = a.shape[0] < a.shape[1];
    let tall = if is_wide { a.t() } else { a };
    let [m, n] = tall.shape;
    let (width, is_jacobi) = (if full { m } else { n }, method == Method::Jacobi);
    // SAFETY: the caller's conditions.
    unsafe {
        let (a, scales) = job.load_scaled(Source::of(tall), Lines::Whole, Rule::Normalise)?;
        let values = job.work(job.dtype.real(), [n, 1])?;
        // Jacobi's method always has a square U, and needs room for the vectors even if they are not wanted.
        let factors = match vectors.is_some() || is_jacobi {
            true => Some([
                job.work(job.dtype, [m, if is_jacobi { m } else { width }])?,
                job.work(job.dtype, [n, n])?,
            ]),
            false => None,
        };
        match &factors {
            Some(factors) if is_jacobi => routines::gesvdj(job, &a, &values, factors, vectors.is_some())?,
            _ => routines::gesvd(job, &a, &values, factors.as_ref())?,
        }
        store_values(job, &values, &scales, to)?;

        let (Some([to_u, to_vh]), Some([u, v])) = (vectors, &factors) else { return Ok(()) };
        let u = Source::of(Matrices { shape: [m, width], ..u.matrices });
        // Jacobi's method gives V itself.
        let vh = Source {
            conjugated: is_jacobi,
            ..Source::of(if is_jacobi { v.matrices.t() } else { v.matrices })
        };
        let [u, vh] = match is_wide {
            true => [vh, u].map(|factor| Source { stored: factor.stored.t(), ..factor }),
            false => [u, vh],
        };
        store_vectors(job, u, to_u)?;
        store_vectors(job, vh, to_vh)
    }
}

pub unsafe fn eig(job: &mut Job<'_>, a: Matrices, to: Address, to_vectors: Option<Address>) -> Result<()> {
    let n = a.shape[0];
    // SAFETY: the caller's conditions.
    unsafe {
        // Normalising could flush elements that balancing would bring back to the size of the rest.
        let (a, scales) = job.load_scaled(Source::of(a), Lines::Whole, Rule::Headroom)?;
        let values = job.work(job.dtype.complex(), [n, 1])?;
        let vectors = to_vectors.map(|_| job.work(job.dtype, [n, n])).transpose()?;
        routines::geev(job, &a, &values, vectors.as_ref())?;
        store_values(job, &values, &scales, to)?;

        let (Some(to), Some(vectors)) = (to_vectors, vectors) else { return Ok(()) };
        if job.dtype == values.dtype {
            return store_vectors(job, Source::of(vectors.matrices), to);
        }
        job.launch(STAGING, "unpack_eigenvectors", Share::threads(n * n), |arguments| {
            arguments.stack(vectors.matrices).address(values.at(0)).address(to)
        })
    }
}
