//! Triangular systems.

use ndium_core::primitive::{Diagonal, Factor, Form, Matrices, Routine, Side, Storage, Triangle, Triangular};
use ndium_core::{Address, Result, Scalar};
use ndium_host::partition::chunks;

use super::job::{Job, Work, part};
use super::staging::{Fill, Source};
use super::teams::{Route, Share, kernels};
use crate::stack::Stack;

const TRIANGULAR: &str = kernels!("elimination.cuh", "triangular.cu");

pub unsafe fn refuse_zero_pivots(job: &Job<'_>, a: &Work) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(TRIANGULAR, "refuse_zero_pivots", Share::threads(a.shape()[0]), |arguments| {
            arguments.stack(a.matrices)
        })
    }
}

/// That part of some matrices, conjugated if asked.
fn source((a, conjugated): (Matrices, bool), Triangular { triangle, unit }: Triangular) -> Source {
    let diagonal = if unit { Fill::One } else { Fill::Copy };
    let fills = match triangle {
        Triangle::Lower => [Fill::Copy, diagonal, Fill::Zero],
        Triangle::Upper => [Fill::Zero, diagonal, Fill::Copy],
    };
    Source { fills, conjugated, ..Source::of(a) }
}

/// Solves with triangles that fit in shared memory. It checks them and the results if it `is_whole` solver.
unsafe fn in_shared_memory(
    job: &Job<'_>,
    a: Source,
    b: Matrices,
    to: Matrices,
    is_whole: bool,
) -> Result<()> {
    // Without a right side, the triangles are still checked.
    let (strips, share) = job.strips(a.stored.shape, [b.shape[0], b.shape[1].max(1)]);
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(TRIANGULAR, "substitute_strips", share, |arguments| {
            arguments.tiles(strips).source(a).stack(b).stack(to).size(is_whole.into())
        })
    }
}

/// Overwrites the right sides `x` with the solutions. The matrices are in working storage.
pub unsafe fn substitute(
    job: &Job<'_>,
    (a, conjugated): (Matrices, bool),
    which: Triangular,
    x: &Work,
) -> Result<()> {
    let [n, sides] = x.shape();
    let height = match job.route(a.shape) {
        _ if sides == 0 => return Ok(()),
        Route::Resident => n,
        Route::Panels(width) if job.holds([2 * width; 2]) => 2 * width,
        Route::Panels(width) => width,
        // SAFETY: the caller's conditions.
        Route::Library => return unsafe { on_cublas(job, (a, conjugated), which, x) },
    };
    let is_lower = which.triangle == Triangle::Lower;
    for done in chunks(0..n, height) {
        let (own, rest) = if is_lower {
            (done.clone(), done.end..n)
        } else {
            (n - done.end..n - done.start, 0..n - done.end)
        };
        let [diagonal, beside] = [&own, &rest].map(|rows| part(job.dtype, a, rows.clone(), own.clone()));
        let found = x.part(own, 0..sides);
        // SAFETY: the caller's conditions, and the parts lie within the matrices.
        unsafe {
            in_shared_memory(job, source((diagonal, conjugated), which), found, found, false)?;
            job.subtract_products([(beside, conjugated), (found, false)], x.part(rest, 0..sides))?;
        }
    }
    Ok(())
}

unsafe fn on_cublas(
    job: &Job<'_>,
    (a, conjugated): (Matrices, bool),
    which: Triangular,
    x: &Work,
) -> Result<()> {
    let (triangle, diagonal) = (which.triangle, if which.unit { Diagonal::Unit } else { Diagonal::Stored });
    let routine = match x.shape()[1] {
        1 => Routine::Trmv { solve: true, storage: Storage::Full, triangle, diagonal },
        _ => Routine::Trmm { solve: true, side: Side::Left, triangle, diagonal },
    };
    let scalars = [1.0, 0.0].map(|value| Scalar::from_f64(job.dtype, value));
    (0..job.count).try_for_each(|matrix| {
        let [a, x] = [a, x.matrices].map(|all| Matrices {
            address: all.address.offset(all.step * (matrix * job.dtype.size()) as isize),
            count: 1,
            ..all
        });
        let a = Factor { stored: a, transposed: false, conjugated };
        // SAFETY: the caller's conditions.
        unsafe { crate::blas::structured(job.gpu, routine, scalars, (a, None), Stack::of(job.dtype, x)) }
    })
}

pub unsafe fn solve(
    job: &Job<'_>,
    a: Matrices,
    which: Triangular,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    let conjugated = form == Form::Adjoint;
    let triangle =
        if (which.triangle == Triangle::Lower) != conjugated { Triangle::Lower } else { Triangle::Upper };
    let which = Triangular { triangle, ..which };
    let a = source((if conjugated { a.t() } else { a }, conjugated), which);
    job.elements(b.shape)?;
    // SAFETY: the caller's conditions.
    unsafe {
        if job.route(a.stored.shape) == Route::Resident {
            return in_shared_memory(job, a, b, job.output(to, b.shape), true);
        }
        let (a, x) = (job.load(a)?, job.load(Source::of(b))?);
        refuse_zero_pivots(job, &a)?;
        substitute(job, (a.matrices, false), which, &x)?;
        job.store(Source::of(x.matrices), to)
    }
}
