//! Eigenvalues and singular values.

use ndium_core::primitive::{Breakdown, Matrices, Triangle};
use ndium_core::{Address, DType, Result};

use super::job::{Job, Work};
use super::staging::{Fill, Lines, Rule, STAGING, Scales, Source};
use super::teams::Share;
use super::verdict::Finding;
use super::{Effort, jacobi, routines};

/// Whether a quick method has done its part, which is in doubt after any failure but that of the input.
fn has_converged(job: &Job<'_>) -> Result<bool> {
    Ok(!matches!(job.verdict.outcome(job.op)?, Err((_, Breakdown::NoConvergence | Breakdown::Overflow))))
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

/// By Jacobi's method where that suits, and otherwise by reduction to a tridiagonal. Tells whether the verdict stands.
pub unsafe fn eigh(
    job: &mut Job<'_>,
    effort: Effort,
    a: Matrices,
    triangle: Triangle,
    to: Address,
    vectors: Option<Address>,
) -> Result<bool> {
    let is_jacobi = effort == Effort::Quick && jacobi::suits_eigh(job, a.shape, vectors.is_some());
    let fills = match triangle {
        Triangle::Lower => [Fill::Copy, Fill::Real, Fill::Mirror],
        Triangle::Upper => [Fill::Mirror, Fill::Real, Fill::Copy],
    };
    // SAFETY: the caller's conditions.
    unsafe {
        let (a, scales) =
            job.load_scaled(Source { fills, ..Source::of(a) }, Lines::Whole, Rule::Normalise)?;
        let values = job.work(job.dtype.real(), [a.shape()[0], 1])?;
        match is_jacobi {
            true => jacobi::eigh(job, &a, &values, vectors.is_some())?,
            false => routines::heevd(job, &a, &values, vectors.is_some())?,
        }
        store_values(job, &values, &scales, to)?;
        vectors.map_or(Ok(()), |vectors| store_vectors(job, Source::of(a.matrices), vectors))?;
    }
    Ok(!is_jacobi || has_converged(job)?)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Jacobi,
    /// By way of the polar decomposition, which saves most of what a reduction spends on the vectors.
    Polar,
    /// To a bidiagonal matrix.
    Reduction,
}

/// Tells whether the verdict stands.
pub unsafe fn svd(
    job: &mut Job<'_>,
    effort: Effort,
    a: Matrices,
    full: bool,
    to: Address,
    vectors: Option<[Address; 2]>,
) -> Result<bool> {
    // `gesvd` takes no wide matrix. If A^T = U S V^H, then A = (V^H)^T S U^T.
    let is_wide = a.shape[0] < a.shape[1];
    let tall = if is_wide { a.t() } else { a };
    let [m, n] = tall.shape;
    let width = vectors.map(|_| if full { m } else { n });
    let method = match effort {
        Effort::Quick if jacobi::suits_svd(job, tall.shape, width.is_some()) => Method::Jacobi,
        Effort::Quick if width.is_some() => Method::Polar,
        _ => Method::Reduction,
    };
    // SAFETY: the caller's conditions.
    unsafe {
        let (a, scales) = job.load_scaled(Source::of(tall), Lines::Whole, Rule::Normalise)?;
        let values = job.work(job.dtype.real(), [n, 1])?;
        let factors = match (method, width) {
            (Method::Jacobi, _) => jacobi::svd(job, a, &values, width)?,
            (_, None) => routines::gesvd(job, &a, &values, None).map(|()| None)?,
            (_, Some(width)) => {
                let factors = [job.work(job.dtype, [m, width])?, job.work(job.dtype, [n, n])?];
                let epsilon = if values.dtype == DType::F32 { f32::EPSILON.into() } else { f64::EPSILON };
                if method == Method::Reduction {
                    routines::gesvd(job, &a, &values, Some(&factors))?;
                } else if !(0.0..=epsilon).contains(&routines::gesvdp(job, &a, &values, &factors)?) {
                    // The norm of each matrix is at least 1, so a change within that is one of its roundings.
                    return Ok(false);
                }
                Some(factors)
            }
        };
        store_values(job, &values, &scales, to)?;
        if let (Some([to_u, to_vh]), Some([u, v])) = (vectors, &factors) {
            let vh = match method {
                Method::Reduction => Source::of(v.matrices),
                _ => Source { conjugated: true, ..Source::of(v.matrices.t()) },
            };
            let [u, vh] = match is_wide {
                true => {
                    [vh, Source::of(u.matrices)].map(|factor| Source { stored: factor.stored.t(), ..factor })
                }
                false => [Source::of(u.matrices), vh],
            };
            store_vectors(job, u, to_u)?;
            store_vectors(job, vh, to_vh)?;
        }
    }
    Ok(method == Method::Reduction || has_converged(job)?)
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
