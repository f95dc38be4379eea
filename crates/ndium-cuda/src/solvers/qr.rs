//! Householder QR, plain and with column pivoting, and its `Q`.

use std::ops::Range;

use ndium_core::primitive::{Form, Matrices};
use ndium_core::{Address, Result};
use ndium_host::partition::chunks;

use super::job::{Job, NULL, Work};
use super::routines;
use super::staging::{Fill, Lines, Rule, Source};
use super::teams::{Room, Route, Share, kernels};
use super::verdict::Finding;

const QR: &str = kernels!("reflections.cuh", "qr.cu");

/// Pivoting cuts the columns of a matrix into about this many pieces in all, and none into more than so many.
const PIECES: usize = 1024;
const PIECES_OF_ONE: usize = 64;

/// The columns that a team takes at a time, unless cuSOLVER is to have the matrices.
fn panel_width(job: &Job<'_>, shape: [usize; 2]) -> Option<usize> {
    match job.route(shape) {
        Route::Resident => Some(shape[1].max(1)),
        Route::Panels(width) => Some(width),
        Route::Library => None,
    }
}

/// Matrices that hold reflections as LAPACK packs them, and a column of taus for each.
pub struct Reflections {
    pub packed: Work,
    taus: Work,
}

impl Reflections {
    /// Factors `a`. Given a place for the `order` of the columns, it pivots.
    pub unsafe fn new(job: &mut Job<'_>, a: Work, order: Option<Address>) -> Result<Reflections> {
        let shape @ [rows, columns] = a.shape();
        let this = Reflections { packed: a, taus: job.work(job.dtype, [rows.min(columns), 1])? };
        // SAFETY: the caller's conditions, and each step has its tau.
        unsafe {
            match (order, panel_width(job, shape)) {
                (None, Some(width)) => this.by_panels(job, width)?,
                (None, None) => routines::geqrf(job, &this.packed, &this.taus)?,
                (Some(order), _) => this.pivot(job, order)?,
            }
        }
        Ok(this)
    }

    /// A copy of a caller's reflections, whose taus are a row.
    unsafe fn load(job: &Job<'_>, factors: Matrices, taus: Matrices) -> Result<Reflections> {
        let (packed, taus) = (Matrices { shape: [factors.shape[0], taus.shape[1]], ..factors }, taus.t());
        // SAFETY: the caller's conditions.
        unsafe {
            Ok(Reflections { packed: job.load(Source::of(packed))?, taus: job.load(Source::of(taus))? })
        }
    }

    /// Factors these columns from the diagonal down, in shared memory.
    unsafe fn factor_panel(&self, job: &Job<'_>, columns: Range<usize>, pivoting: [usize; 2]) -> Result<()> {
        let panel = self.packed.part(columns.start..self.packed.shape()[0], columns.clone());
        let share = job.resident(
            1,
            panel.shape[0] * panel.shape[1],
            Room::default().and_matrix(job.dtype, panel.shape),
        );
        // SAFETY: the caller's conditions.
        unsafe {
            job.launch(QR, "factor_qr", share, |arguments| {
                arguments.stack(panel).stack(self.taus.part(columns, 0..1)).sizes(pivoting)
            })
        }
    }

    /// Applies these `steps`, or their adjoint, to some `columns` of `x`.
    unsafe fn reflect(
        &self,
        job: &Job<'_>,
        steps: Range<usize>,
        form: Form,
        x: &Work,
        columns: Range<usize>,
    ) -> Result<()> {
        let rows = steps.start..self.packed.shape()[0];
        let (v, x) = (self.packed.part(rows.clone(), steps.clone()), x.part(rows, columns));
        let (strips, share) = job.strips(v.shape, x.shape);
        // SAFETY: the caller's conditions.
        unsafe {
            job.launch(QR, "reflect_strips", share, |arguments| {
                let reflections = arguments.tiles(strips).stack(v).stack(self.taus.part(steps, 0..1));
                reflections.size((form == Form::Adjoint).into()).stack(x)
            })
        }
    }

    /// Two launches for each panel, which serve all the matrices.
    unsafe fn by_panels(&self, job: &Job<'_>, width: usize) -> Result<()> {
        let [rows, columns] = self.packed.shape();
        // SAFETY: the caller's conditions.
        chunks(0..columns, width).take_while(|panel| panel.start < rows).try_for_each(|panel| unsafe {
            self.factor_panel(job, panel.clone(), [NULL.0.addr(); 2])?;
            self.reflect(
                job,
                panel.start..panel.end.min(rows),
                Form::Adjoint,
                &self.packed,
                panel.end..columns,
            )
        })
    }

    /// One launch if the matrices are resident, and otherwise three for each step. Choosing the pivots on the `R` of a
    /// plain factorisation would be quicker, but would lose the digits of small rows.
    unsafe fn pivot(&self, job: &Job<'_>, order: Address) -> Result<()> {
        let (a, shape @ [rows, columns]) = (self.packed.matrices, self.packed.shape());
        if job.route(shape) == Route::Resident {
            let lengths = job.take(columns * size_of::<f64>())?;
            // SAFETY: the caller's conditions, and each column has its length.
            return unsafe {
                self.factor_panel(job, 0..columns, [lengths.start(), order].map(|to| to.0.addr()))
            };
        }
        let height = rows.div_ceil(PIECES.div_ceil(columns).min(PIECES_OF_ONE)).max(job.gpu.block());
        let (count, steps) = (rows.div_ceil(height), rows.min(columns));
        // A sum of squares has 16 bytes, and a product or an element at most as many.
        let (tails, dots, heads) =
            (job.take(16 * count * columns)?, job.take(16 * count * columns)?, job.take(16 * columns)?);
        let places = [tails.start(), dots.start(), heads.start(), order].map(|place| place.0.addr());
        // SAFETY: the caller's conditions, and each piece and column has its places.
        let step = |name, share, k| unsafe {
            job.launch(QR, name, share, |arguments| {
                arguments
                    .stack(a)
                    .size(k)
                    .stack(self.taus.matrices)
                    .sizes([height, count].into_iter().chain(places))
            })
        };
        let later = |k| Share::lines((columns - k) * count, height);
        step("measure_pieces", later(0), 0)?;
        (0..steps).try_for_each(|k| {
            step("reflect_longest", Share::teams(count, height.max(columns)), k)?;
            step("project_pieces", later(k + 1), k)?;
            step("measure_pieces", later(k + 1), k + 1)
        })
    }

    /// The first `width` columns of `Q`, which are at least as many as the reflections.
    pub unsafe fn form(&self, job: &mut Job<'_>, width: usize) -> Result<Work> {
        let ([rows, _], [steps, _]) = (self.packed.shape(), self.taus.shape());
        let q = job.work(job.dtype, [rows, width])?;
        // SAFETY: the caller's conditions.
        unsafe {
            let Some(panel) = panel_width(job, [rows, steps]) else {
                job.copy(Source::of(self.packed.part(0..rows, 0..steps)), q.matrices, Finding::Harmless)?;
                return routines::ungqr(job, &q, &self.taus).map(|()| q);
            };
            job.copy(Source::identity(q.shape()), q.matrices, Finding::Harmless)?;
            // A reflection leaves the earlier columns of the identity as they are.
            for first in (0..steps).step_by(panel).rev() {
                self.reflect(job, first..steps.min(first + panel), Form::Plain, &q, first..width)?;
            }
        }
        Ok(q)
    }
}

pub unsafe fn factor(
    job: &mut Job<'_>,
    a: Matrices,
    to: Address,
    to_taus: Address,
    order: Option<Address>,
) -> Result<()> {
    // Scaling a column changes no reflection, but it would change the choice of pivots.
    let (lines, rule) =
        if order.is_some() { (Lines::Whole, Rule::Headroom) } else { (Lines::Columns, Rule::Normalise) };
    // SAFETY: the caller's conditions.
    unsafe {
        let (a, scales) = job.load_scaled(Source::of(a), lines, rule)?;
        let Reflections { packed, taus } = Reflections::new(job, a, order)?;
        let fills = [Fill::Unscaled, Fill::Copy, Fill::Copy];
        job.store(Source { fills, columns: scales.undone(), ..Source::of(packed.matrices) }, to)?;
        job.store(Source::of(taus.matrices), to_taus)
    }
}

pub unsafe fn form(
    job: &mut Job<'_>,
    factors: Matrices,
    taus: Matrices,
    width: usize,
    to: Address,
) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let q = Reflections::load(job, factors, taus)?.form(job, width)?;
        job.store(Source::of(q.matrices), to)
    }
}

pub unsafe fn apply(
    job: &mut Job<'_>,
    factors: Matrices,
    taus: Matrices,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    let steps = taus.shape[1];
    // SAFETY: the caller's conditions.
    unsafe {
        let q = Reflections::load(job, factors, taus)?;
        let (x, scales) = job.load_scaled(Source::of(b), Lines::Columns, Rule::Headroom)?;
        match panel_width(job, q.packed.shape()) {
            None => routines::unmqr(job, &q.packed, &q.taus, form, &x)?,
            Some(width) => {
                let mut panels = Vec::from_iter(chunks(0..steps, width));
                if form == Form::Plain {
                    panels.reverse();
                }
                panels.into_iter().try_for_each(|panel| q.reflect(job, panel, form, &x, 0..b.shape[1]))?;
            }
        }
        job.store(Source { columns: scales.undone(), ..Source::of(x.matrices) }, to)
    }
}
