//! cuSOLVER's routines on working storage, under the names of their complex forms.
//!
//! Each first screens the job. The extents of working storage fit 32 bits.

use std::cell::Cell;

use cudarc::cusolver::sys::{self, cublasFillMode_t, cublasOperation_t, cublasSideMode_t, cusolverEigMode_t};
use ndium_core::primitive::Form;
use ndium_core::{DType, Error, Kind, Result};

use super::cusolver::{CUSOLVER, Call, Session, data_type, has};
use super::job::{Job, Work};
use super::verdict::Finding;
use crate::runtime::libraries::vendor;

/// The most matrices in one call of `XsyevBatched`, which refuses some 2^15, and the most elements, which bounds its
/// workspace and is within its own limit of 2^31.
const BATCH_MATRICES: usize = 1 << 12;
const BATCH_ELEMENTS: usize = 1 << 27;

const LOWER: cublasFillMode_t = cublasFillMode_t::CUBLAS_FILL_MODE_LOWER;

/// Calls a generic routine or its `_bufferSize`, which share the arguments given here unless each has its own. Any
/// that follow come after the workspaces and `info`.
macro_rules! generic {
    ($call:ident, $query:ident, $routine:ident $arguments:tt) => {
        generic!($call, $query $arguments [], $routine $arguments [])
    };
    ($call:ident, $query:ident($($asked:expr),*) [$($last_asked:expr)?], $routine:ident($($argument:expr),*) [$($last:expr)?]) => {{
        let Call { session, needs, .. } = $call;
        if $call.is_query {
            vendor!(CUSOLVER, sys::$query(session.handle, session.options, $($asked,)* &raw mut needs.device, &raw mut needs.host $(, $last_asked)?))
        } else {
            vendor!(CUSOLVER, sys::$routine(session.handle, session.options, $($argument,)* $call.device, needs.device, $call.host, needs.host, $call.info $(, $last)?))
        }
    }};
    ($call:ident, $query:ident $last_asked:tt, $routine:ident $arguments:tt $last:tt) => {
        generic!($call, $query $arguments $last_asked, $routine $arguments $last)
    };
}

/// Calls the one of four typed functions that suits `dtype`.
macro_rules! by_type {
    ($dtype:expr, [$s:ident, $d:ident, $c:ident, $z:ident]$arguments:tt) => {
        match $dtype {
            DType::F32 => vendor!(CUSOLVER, sys::$s $arguments),
            DType::F64 => vendor!(CUSOLVER, sys::$d $arguments),
            DType::ComplexF32 => vendor!(CUSOLVER, sys::$c $arguments),
            _ => vendor!(CUSOLVER, sys::$z $arguments),
        }
    };
}

/// Calls a typed routine or its `_bufferSize`, which share the arguments before the workspace.
macro_rules! typed {
    ($call:ident, $dtype:expr, $queries:tt, $routines:tt, [$($before:expr),*]) => {{
        let Call { session: Session { handle, .. }, device, info, .. } = *$call;
        if $call.is_query {
            by_type!($dtype, $queries(handle, $($before,)* &raw mut $call.needs.elements))
        } else {
            by_type!($dtype, $routines(handle, $($before,)* device.cast(), $call.needs.elements, info))
        }
    }};
}

impl Call {
    /// Where the call's first matrix is.
    fn of<T>(&self, work: &Work) -> *mut T {
        work.at(self.matrix).0.cast()
    }

    fn of_some<T>(&self, work: Option<&Work>) -> *mut T {
        work.map_or(std::ptr::null_mut(), |work| self.of(work))
    }
}

fn wide(work: &Work) -> [i64; 2] {
    work.shape().map(|extent| extent as i64)
}

fn narrow(work: &Work) -> [i32; 2] {
    work.shape().map(|extent| extent as i32)
}

fn mode(with_vectors: bool) -> cusolverEigMode_t {
    if with_vectors {
        cusolverEigMode_t::CUSOLVER_EIG_MODE_VECTOR
    } else {
        cusolverEigMode_t::CUSOLVER_EIG_MODE_NOVECTOR
    }
}

/// The real routines refuse to conjugate.
fn operation(dtype: DType, form: Form) -> cublasOperation_t {
    match form {
        Form::Plain => cublasOperation_t::CUBLAS_OP_N,
        Form::Adjoint if dtype.kind() == Kind::Complex => cublasOperation_t::CUBLAS_OP_C,
        Form::Adjoint => cublasOperation_t::CUBLAS_OP_T,
    }
}

/// A zero pivot is left for the caller to find.
pub unsafe fn getrf(job: &mut Job<'_>, a: &Work, pivots: &Work) -> Result<()> {
    let ([m, n], t) = (wide(a), data_type(a.dtype));
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("getrf", 1, Finding::Harmless, |call| {
            let (a, pivots) = (call.of(a), call.of(pivots));
            generic!(
                call,
                cusolverDnXgetrf_bufferSize(m, n, t, a, m, t)[],
                cusolverDnXgetrf(m, n, t, a, m, pivots, t)[]
            )
        })
    }
}

/// It reads the lower triangle, and may spoil the upper one.
pub unsafe fn potrf(job: &mut Job<'_>, a: &Work) -> Result<()> {
    let ([n, _], t) = (wide(a), data_type(a.dtype));
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("potrf", 1, Finding::NotDefinite, |call| {
            let a = call.of(a);
            generic!(call, cusolverDnXpotrf_bufferSize, cusolverDnXpotrf(LOWER, n, t, a, n, t))
        })
    }
}

pub unsafe fn geqrf(job: &mut Job<'_>, a: &Work, taus: &Work) -> Result<()> {
    let ([m, n], t) = (wide(a), data_type(a.dtype));
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("geqrf", 1, Finding::Rejected, |call| {
            let (a, taus) = (call.of(a), call.of(taus));
            generic!(call, cusolverDnXgeqrf_bufferSize, cusolverDnXgeqrf(m, n, t, a, m, t, taus, t))
        })
    }
}

/// Overwrites the reflections in `q` with the first columns of their product.
pub unsafe fn ungqr(job: &mut Job<'_>, q: &Work, taus: &Work) -> Result<()> {
    let ([m, n], [k, _]) = (narrow(q), narrow(taus));
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("ungqr", 1, Finding::Rejected, |call| {
            typed!(
                call,
                q.dtype,
                [
                    cusolverDnSorgqr_bufferSize,
                    cusolverDnDorgqr_bufferSize,
                    cusolverDnCungqr_bufferSize,
                    cusolverDnZungqr_bufferSize
                ],
                [cusolverDnSorgqr, cusolverDnDorgqr, cusolverDnCungqr, cusolverDnZungqr],
                [m, n, k, call.of(q), m, call.of(taus)]
            )
        })
    }
}

pub unsafe fn unmqr(job: &mut Job<'_>, packed: &Work, taus: &Work, form: Form, x: &Work) -> Result<()> {
    let ([m, n], [k, _]) = (narrow(x), narrow(taus));
    let (side, form) = (cublasSideMode_t::CUBLAS_SIDE_LEFT, operation(x.dtype, form));
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("unmqr", 1, Finding::Rejected, |call| {
            typed!(
                call,
                x.dtype,
                [
                    cusolverDnSormqr_bufferSize,
                    cusolverDnDormqr_bufferSize,
                    cusolverDnCunmqr_bufferSize,
                    cusolverDnZunmqr_bufferSize
                ],
                [cusolverDnSormqr, cusolverDnDormqr, cusolverDnCunmqr, cusolverDnZunmqr],
                [side, form, m, n, k, call.of(packed), m, call.of(taus), call.of(x), m]
            )
        })
    }
}

/// The eigenvectors take the place of `a`. A batch takes a call for each matrix only before CUDA 12.6.2.
pub unsafe fn heevd(job: &mut Job<'_>, a: &Work, values: &Work, with_vectors: bool) -> Result<()> {
    let ([n, _], t, real) = (wide(a), data_type(a.dtype), data_type(values.dtype));
    let batch = (BATCH_ELEMENTS / (n * n) as usize).min(BATCH_MATRICES);
    job.screen()?;
    // SAFETY: the caller's conditions, and the library has the routine that is called.
    unsafe {
        if batch.min(job.count) > 1 && has(job.gpu, "cusolverDnXsyevBatched")? {
            return job.cusolver("heevBatched", batch, Finding::NoConvergence, |call| {
                let (a, values, count) = (call.of(a), call.of(values), i64::from(call.count));
                // cuSOLVER 11.7.1 reads its workspace before writing it, and then gives wrong vectors.
                call.needs.zeros = true;
                generic!(
                    call,
                    cusolverDnXsyevBatched_bufferSize[count],
                    cusolverDnXsyevBatched(mode(with_vectors), LOWER, n, t, a, n, real, values, t)[count]
                )
            });
        }
        job.cusolver("heevd", 1, Finding::NoConvergence, |call| {
            let (a, values) = (call.of(a), call.of(values));
            generic!(
                call,
                cusolverDnXsyevd_bufferSize,
                cusolverDnXsyevd(mode(with_vectors), LOWER, n, t, a, n, real, values, t)
            )
        })
    }
}

/// `a` is not wide, and is destroyed. The factors are `U`, thin or square, and `V^H`.
pub unsafe fn gesvd(job: &mut Job<'_>, a: &Work, values: &Work, factors: Option<&[Work; 2]>) -> Result<()> {
    let ([m, n], t, real) = (wide(a), data_type(a.dtype), data_type(values.dtype));
    let which = factors.map_or(b'N', |[u, _]| if u.shape() == a.shape() { b'S' } else { b'A' }) as _;
    job.screen()?;
    // SAFETY: the caller's conditions.
    unsafe {
        job.cusolver("gesvd", 1, Finding::NoConvergence, |call| {
            let (a, values) = (call.of(a), call.of(values));
            let [u, vh] = [0, 1].map(|side| call.of_some(factors.map(|factors| &factors[side])));
            generic!(
                call,
                cusolverDnXgesvd_bufferSize,
                cusolverDnXgesvd(which, which, m, n, t, a, m, real, values, t, u, m, t, vh, n, t)
            )
        })
    }
}

/// [`gesvd`] by way of the polar decomposition, which is mostly products. The factors are `U` and `V`.
///
/// The routine perturbs a matrix that is nearly singular. This returns the greatest such change.
pub unsafe fn gesvdp(job: &mut Job<'_>, a: &Work, values: &Work, [u, v]: &[Work; 2]) -> Result<f64> {
    let ([m, n], t, real) = (wide(a), data_type(a.dtype), data_type(values.dtype));
    let is_thin = i32::from(u.shape() == a.shape());
    job.screen()?;
    let changes = vec![Cell::new(0.0); job.count];
    // SAFETY: the caller's conditions. The changes outlive the wait.
    let queued = unsafe {
        job.cusolver("gesvdp", 1, Finding::NoConvergence, |call| {
            let (a, values, u, v, change) = (call.of(a), call.of(values), call.of(u), call.of(v), changes[call.matrix].as_ptr());
            generic!(
                call,
                cusolverDnXgesvdp_bufferSize[],
                cusolverDnXgesvdp(mode(true), is_thin, m, n, t, a, m, real, values, t, u, m, t, v, n, t)[change]
            )
        })
    };
    queued.and(job.gpu.wait())?;
    Ok(changes.iter().map(|change| change.get().abs()).max_by(f64::total_cmp).unwrap_or(0.0))
}

/// The values are complex. The vectors have the type of `a`, and if that is real they are packed as by LAPACK.
pub unsafe fn geev(job: &mut Job<'_>, a: &Work, values: &Work, vectors: Option<&Work>) -> Result<()> {
    if !has(job.gpu, "cusolverDnXgeev")? {
        let remedy =
            "install the cuSOLVER of CUDA 12.6.2 or later, or copy the array to the CPU with `to_device`";
        return Err(Error::unsupported(job.op, job.gpu.device(), remedy));
    }
    let ([n, _], t, complex) = (wide(a), data_type(a.dtype), data_type(values.dtype));
    let (left, right) = (mode(false), mode(vectors.is_some()));
    job.screen()?;
    // SAFETY: the caller's conditions, and the library has the routine.
    unsafe {
        job.cusolver("geev", 1, Finding::NoConvergence, |call| {
            let (a, values, none, vectors) =
                (call.of(a), call.of(values), call.of_some(None), call.of_some(vectors));
            generic!(
                call,
                cusolverDnXgeev_bufferSize,
                cusolverDnXgeev(left, right, n, t, a, n, complex, values, t, none, n, t, vectors, n, t)
            )
        })
    }
}
