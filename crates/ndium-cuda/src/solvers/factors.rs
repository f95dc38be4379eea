//! LU factors in working storage.

use ndium_core::primitive::{Form, Triangle, Triangular};
use ndium_core::{Buffer, DType, Result};
use ndium_host::partition::chunks;

use super::job::{Job, Work};
use super::teams::{Room, Route, Share, Tiles, kernels};
use super::triangular::substitute;
use super::{Effort, routines};

const LU: &str = kernels!("elimination.cuh", "lu.cu");

pub struct Factors {
    pub lu: Work,
    /// The exchanges of rows, counted from 1.
    pub pivots: Work,
    /// Likewise of columns, if the pivoting was complete.
    pub exchanges: Option<Work>,
}

impl Factors {
    /// With a sure effort the matrices are square, and the pivoting is complete.
    pub unsafe fn new(job: &mut Job<'_>, lu: Work, effort: Effort) -> Result<Factors> {
        let shape @ [rows, columns] = lu.shape();
        let indices = || job.work(DType::I64, [rows.min(columns), 1]);
        let (pivots, exchanges) = (indices()?, (effort == Effort::Sure).then(indices).transpose()?);
        // SAFETY: the caller's conditions, and each step has its pivot and its exchange.
        unsafe {
            match (&exchanges, job.route_in_parts(shape)) {
                (Some(exchanges), _) => pivot_completely(job, &lu, &pivots, exchanges)?,
                (None, Route::Panels(width)) => by_panels(job, &lu, &pivots, width)?,
                (None, _) => routines::getrf(job, &lu, &pivots)?,
            }
        }
        Ok(Factors { lu, pivots, exchanges })
    }

    /// For each row of the factors, the row of the matrix that it came from.
    pub unsafe fn rows(&self, job: &Job<'_>) -> Result<Buffer> {
        // SAFETY: the caller's conditions.
        unsafe { trace(job, &self.pivots, self.lu.shape()[0], false) }
    }

    /// Likewise for the columns, if they were exchanged.
    pub unsafe fn columns(&self, job: &Job<'_>) -> Result<Option<Buffer>> {
        // SAFETY: the caller's conditions.
        self.exchanges
            .as_ref()
            .map(|exchanges| unsafe { trace(job, exchanges, self.lu.shape()[1], false) })
            .transpose()
    }

    /// The solutions of `form(a) x = b`. A plain form keeps `b` as it is, and only that may have exchanges of columns.
    pub unsafe fn solve(&self, job: &Job<'_>, form: Form, b: &Work) -> Result<Work> {
        let (lu, n, part) = (self.lu.matrices, b.shape()[0], |triangle, unit| Triangular { triangle, unit });
        // SAFETY: the caller's conditions, and every pivot is a row.
        unsafe {
            let exchanged = |x: &Work, pivots: &Work, undo: bool| {
                let (order, to) = (trace(job, pivots, n, undo)?, job.work(job.dtype, x.shape())?);
                job.take_rows(x.matrices, order.start(), to.matrices).map(|()| to)
            };
            if form == Form::Adjoint {
                substitute(job, (lu.t(), true), part(Triangle::Lower, false), b)?;
                substitute(job, (lu.t(), true), part(Triangle::Upper, true), b)?;
                return exchanged(b, &self.pivots, true);
            }
            let x = exchanged(b, &self.pivots, false)?;
            substitute(job, (lu, false), part(Triangle::Lower, true), &x)?;
            substitute(job, (lu, false), part(Triangle::Upper, false), &x)?;
            match &self.exchanges {
                Some(exchanges) => exchanged(&x, exchanges, true),
                None => Ok(x),
            }
        }
    }
}

/// The order in which to take so many `lines` to make all the exchanges at once, or to `undo` them.
unsafe fn trace(job: &Job<'_>, pivots: &Work, lines: usize, undo: bool) -> Result<Buffer> {
    let order = job.take(lines * size_of::<i64>())?;
    // SAFETY: the caller's conditions, and each line has its place in the order.
    unsafe {
        job.launch(LU, "trace_lines", Share::threads(lines), |arguments| {
            arguments
                .address(pivots.at(0))
                .size(pivots.shape()[0])
                .size(lines)
                .size(undo.into())
                .address(order.start())
        })?;
    }
    Ok(order)
}

/// Three launches for each panel, which serve all the matrices.
unsafe fn by_panels(job: &Job<'_>, lu: &Work, pivots: &Work, width: usize) -> Result<()> {
    let shape @ [rows, columns] = lu.shape();
    let (orders, strips) = (job.take(rows * size_of::<u32>())?, Tiles::new(shape, [rows, width]));
    let following = (0..3).fold(Room::default(), |room, _| room.and_matrix(job.dtype, [width; 2]));
    for panel in chunks(0..columns, width).take_while(|panel| panel.start < rows) {
        let (first, height) = (panel.start, rows - panel.start);
        let room = Room::default().and_matrix(job.dtype, [height, panel.len()]).and(height, size_of::<u32>());
        let (below, right) = (panel.end.min(rows)..rows, panel.end..columns);
        // SAFETY: the caller's conditions. The parts lie within the matrices, and each row has its place in the order.
        unsafe {
            job.launch(LU, "eliminate_panel", job.resident(1, height * panel.len(), room), |arguments| {
                arguments
                    .stack(lu.matrices)
                    .size(first)
                    .size(panel.len())
                    .address(pivots.at(0))
                    .address(orders.start())
            })?;
            job.launch(
                LU,
                "follow_panel",
                job.resident(strips.count(), 2 * width * width, following),
                |arguments| {
                    arguments
                        .tiles(strips)
                        .stack(lu.matrices)
                        .size(first)
                        .address(pivots.at(0))
                        .address(orders.start())
                },
            )?;
            let (l, u) = (lu.part(below.clone(), panel.clone()), lu.part(panel, right.clone()));
            job.subtract_products([(l, false), (u, false)], lu.part(below, right))?;
        }
    }
    Ok(())
}

/// Two launches for each step, since each searches all that is left of the matrices.
unsafe fn pivot_completely(job: &Job<'_>, lu: &Work, pivots: &Work, exchanges: &Work) -> Result<()> {
    let n = lu.shape()[0];
    let candidates = job.take(n * size_of::<(f64, u32)>())?;
    // SAFETY: the caller's conditions, and each column has its candidate.
    (0..n).try_for_each(|k| unsafe {
        job.launch(LU, "search_columns", Share::lines(n - k, n - k), |arguments| {
            arguments.stack(lu.matrices).size(k).address(candidates.start())
        })?;
        job.launch(LU, "move_pivot", Share::teams(1, n), |arguments| {
            arguments
                .stack(lu.matrices)
                .size(k)
                .address(candidates.start())
                .address(pivots.at(0))
                .address(exchanges.at(0))
        })
    })
}
