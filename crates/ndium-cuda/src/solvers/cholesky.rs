//! The Cholesky factorisation.

use ndium_core::primitive::{Matrices, Triangle};
use ndium_core::{Address, Result};
use ndium_host::partition::chunks;

use super::job::{Job, Work};
use super::routines;
use super::staging::{Fill, Lines, Rule, Source};
use super::teams::{Room, Route, Share, kernels};
use super::verdict::Finding;

const CHOLESKY: &str = kernels!("elimination.cuh", "cholesky.cu");

pub unsafe fn factor(job: &mut Job<'_>, a: Matrices, triangle: Triangle, to: Address) -> Result<()> {
    // An upper triangle is read as that of conj(A) = L L^H, and then U is the plain transpose of L.
    let [a, to] = [a, job.output(to, a.shape)].map(|a| if triangle == Triangle::Lower { a } else { a.t() });
    let lower = |a| Source { fills: [Fill::Copy, Fill::Real, Fill::Zero], ..Source::of(a) };
    let (n, route) = (a.shape[0], job.route(a.shape));
    // SAFETY: the caller's conditions.
    unsafe {
        if route == Route::Resident {
            let room = Room::default().and_matrix(job.dtype, a.shape).and(n, job.dtype.real().size());
            return job.launch(CHOLESKY, "cholesky_resident", job.resident(1, n * n, room), |arguments| {
                arguments.stack(a).stack(to)
            });
        }
        // The factor is never larger than the root of the diagonal, so only underflow threatens.
        let root = job.measure(lower(a), Lines::Whole, Rule::Root)?;
        let a = Source { rows: root.applied(), columns: root.applied(), ..lower(a) };
        let l = job.load(a)?;
        match route {
            Route::Panels(width) => by_panels(job, &l, width)?,
            _ => routines::potrf(job, &l)?,
        }
        job.launch(CHOLESKY, "survey_factors", Share::teams(1, n), |arguments| {
            arguments.source(a).stack(l.matrices)
        })?;
        job.copy(Source { rows: root.undone(), ..lower(l.matrices) }, to, Finding::NotDefinite)
    }
}

/// Two launches for each panel, which serve all the matrices. Looking left keeps the products off the upper triangle.
unsafe fn by_panels(job: &Job<'_>, l: &Work, width: usize) -> Result<()> {
    let n = l.shape()[0];
    for columns in chunks(0..n, width) {
        let (rows, earlier) = (columns.start..n, 0..columns.start);
        let (left, top) = (l.part(rows.clone(), earlier.clone()), l.part(columns.clone(), earlier));
        let panel = l.part(rows, columns);
        let share = job.resident(
            1,
            panel.shape[0] * panel.shape[1],
            Room::default().and_matrix(job.dtype, panel.shape),
        );
        // SAFETY: the caller's conditions, and the parts lie within the matrices.
        unsafe {
            job.subtract_products([(left, false), (top.t(), true)], panel)?;
            job.launch(CHOLESKY, "cholesky_panel", share, |arguments| arguments.stack(panel))?;
        }
    }
    Ok(())
}
