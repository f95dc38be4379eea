//! The LU factorisation, and the solutions, inverses and determinants that come from it.

use ndium_core::primitive::{Doubt, Form, Matrices, Triangle, Triangular};
use ndium_core::{Address, Buffer, DType, Result};

use super::job::{Job, NULL, Share, Work, kernels};
use super::staging::{Lines, Rule, STAGING, Scales, Source};
use super::{routines, triangular};

const LU: &str = kernels!("lu.cu");
const SINGULAR: &str = kernels!("singular.cu");

/// Up to this order, doubling at every step is not too much growth.
const SAFE_ORDER: usize = 6;

struct Factors {
    lu: Work,
    /// The exchanges of rows, counted from 1.
    pivots: Work,
    /// Likewise of columns, if any matrix may have needed them.
    exchanges: Option<Buffer>,
    /// Whether cuSOLVER works with them.
    is_large: bool,
}

/// A team for each matrix. A member updates several elements at a step.
fn by_matrix([rows, columns]: [usize; 2]) -> Share {
    Share::Teams { items: 1, width: rows * columns / 4 }
}

impl Factors {
    /// Factors with partial pivoting.
    unsafe fn new(job: &mut Job<'_>, a: Source) -> Result<Factors> {
        let shape @ [rows, columns] = a.stored.shape;
        let is_large = !job.is_small(shape);
        // SAFETY: the caller's conditions, and each step has its pivot.
        unsafe {
            let (lu, pivots) = (job.load(a)?, job.work(DType::I64, [rows.min(columns), 1])?);
            if is_large {
                routines::getrf(job, &lu, &pivots)?;
            } else {
                job.launch(LU, "factor_lu", by_matrix(shape), |arguments| {
                    arguments.stack(lu.matrices).address(pivots.at(0))
                })?;
            }
            Ok(Factors { lu, pivots, exchanges: None, is_large })
        }
    }

    /// Factors an equilibrated matrix, and again with complete pivoting if `U` outgrows it. The GPU decides that.
    unsafe fn stable(job: &mut Job<'_>, a: Source) -> Result<Factors> {
        let n = a.stored.shape[0];
        // SAFETY: the caller's conditions. Each matrix has its mark, and each step its exchange.
        unsafe {
            let factors = Factors::new(job, a)?;
            if n <= SAFE_ORDER {
                return Ok(factors);
            }
            let (lu, overgrown, exchanges) =
                (factors.lu.matrices, job.take_filled(1, 0)?, job.take(n * size_of::<i64>())?);
            job.launch(LU, "find_growth", Share::Threads(n * n), |arguments| {
                arguments.stack(lu).address(overgrown.start())
            })?;
            job.launch(LU, "undo_growth", by_matrix(lu.shape), |arguments| {
                arguments
                    .source(a)
                    .address(overgrown.start())
                    .stack(lu)
                    .address(factors.pivots.at(0))
                    .address(exchanges.start())
            })?;
            Ok(Factors { exchanges: Some(exchanges), ..factors })
        }
    }

    fn exchanges(&self) -> Address {
        self.exchanges.as_ref().map_or(NULL, Buffer::start)
    }

    /// Reports each matrix of `a` whose pivots raise this `doubt`, or a greater one.
    unsafe fn examine(&self, job: &Job<'_>, a: Source, doubt: Doubt) -> Result<()> {
        let (lu, steps) = (self.lu.matrices, self.pivots.shape()[0]);
        // The sizes of the kernels' `Ratios` and `Note`, which is largest for a complex type.
        let (ratios, notes) = (job.take(steps * 16)?, job.take(steps * 48)?);
        // SAFETY: the caller's conditions, and each step has its ratios and its note.
        unsafe {
            job.launch(
                SINGULAR,
                "survey_pivots",
                Share::Teams { items: steps, width: steps / 4 },
                |arguments| arguments.stack(lu).address(ratios.start()),
            )?;
            job.launch(SINGULAR, "examine_pivots", Share::Teams { items: 1, width: steps }, |arguments| {
                let factors = arguments.stack(lu).address(ratios.start()).source(a);
                factors
                    .address(self.pivots.at(0))
                    .address(self.exchanges())
                    .address(notes.start())
                    .size((doubt == Doubt::Pivot).into())
            })
        }
    }

    /// Overwrites the right sides `x` with the solutions of `form(a) x = b`. Only a plain form may have exchanges.
    unsafe fn solve(&self, job: &Job<'_>, form: Form, x: &Work) -> Result<()> {
        let part = |triangle, unit| Triangular { triangle, unit };
        let lu = self.lu.matrices;
        // SAFETY: the caller's conditions, and every pivot is a row.
        unsafe {
            let exchange = |pivots: Address, undo: bool| {
                job.launch(LU, "exchange_rows", Share::Threads(x.shape()[1]), |arguments| {
                    arguments.stack(x.matrices).address(pivots).size(undo.into())
                })
            };
            if self.is_large {
                routines::getrs(job, &self.lu, &self.pivots, form, x)?;
            } else if form == Form::Plain {
                exchange(self.pivots.at(0), false)?;
                triangular::substitute(job, lu, part(Triangle::Lower, true), false, x)?;
                triangular::substitute(job, lu, part(Triangle::Upper, false), false, x)?;
            } else {
                triangular::substitute(job, lu.t(), part(Triangle::Lower, false), true, x)?;
                triangular::substitute(job, lu.t(), part(Triangle::Upper, true), true, x)?;
                exchange(self.pivots.at(0), true)?;
            }
            self.exchanges.as_ref().map_or(Ok(()), |exchanges| exchange(exchanges.start(), true))
        }
    }
}

/// Powers of two that bring the largest part in each row and each column into `[1, 2)`.
///
/// The CPU finds them only when it sees a need. Here, asking would cost a wait.
struct Equilibration {
    rows: Scales,
    columns: Scales,
}

impl Equilibration {
    unsafe fn of(job: &mut Job<'_>, a: Matrices) -> Result<Equilibration> {
        let (plain, n) = (Source::of(a), a.shape[0]);
        // SAFETY: the caller's conditions.
        unsafe {
            let measure = |job: &Job<'_>, from, lines| job.measure(from, lines, Rule::Normalise);
            let (rows, columns) = (measure(job, plain, Lines::Rows)?, measure(job, plain, Lines::Columns)?);
            job.doubting(Doubt::Scale, |job| {
                job.launch(SINGULAR, "survey_shifts", Share::Threads(1), |arguments| {
                    arguments.shifts(rows.applied()).shifts(columns.applied()).size(n)
                })
            })?;
            // The direction that is worse scaled goes first. Otherwise a few large columns would decide the
            // scales of the rows, and with them the pivots. If the rows go first, the last pass finds the same.
            job.launch(STAGING, "keep_worse_direction", Share::Teams { items: 1, width: n }, |arguments| {
                arguments.shifts(rows.applied()).shifts(columns.applied()).size(n)
            })?;
            let columns = measure(job, Source { rows: rows.applied(), ..plain }, Lines::Columns)?;
            let rows = measure(job, Source { columns: columns.applied(), ..plain }, Lines::Rows)?;
            Ok(Equilibration { rows, columns })
        }
    }

    fn applied_to(&self, a: Matrices) -> Source {
        Source { rows: self.rows.applied(), columns: self.columns.applied(), ..Source::of(a) }
    }
}

/// Doubts solutions `x` of equilibrated systems, if their rounding may hide the right sides `b`.
unsafe fn survey_solutions(job: &mut Job<'_>, b: Source, x: &Work) -> Result<()> {
    let [width, items] = x.shape();
    // SAFETY: the caller's conditions.
    job.doubting(Doubt::Scale, |job| unsafe {
        job.launch(SINGULAR, "survey_solutions", Share::Teams { items, width }, |arguments| {
            arguments.source(b).stack(x.matrices)
        })
    })
}

pub unsafe fn solve(job: &mut Job<'_>, a: Matrices, b: Matrices, to: Address) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let scales = Equilibration::of(job, a)?;
        let (a, b) = (scales.applied_to(a), Source { rows: scales.rows.applied(), ..Source::of(b) });
        let (x, sides) = job.load_scaled(b, Lines::Columns, Rule::Centre)?;
        let factors = Factors::stable(job, a)?;
        triangular::refuse_zero_pivots(job, &factors.lu)?;
        job.doubting(Doubt::Pivot, |job| factors.examine(job, a, Doubt::Pivot))?;
        factors.solve(job, Form::Plain, &x)?;
        survey_solutions(job, Source { columns: sides.applied(), ..b }, &x)?;
        job.store(
            Source { rows: scales.columns.applied(), columns: sides.undone(), ..Source::of(x.matrices) },
            to,
        )
    }
}

pub unsafe fn invert(job: &mut Job<'_>, a: Matrices, to: Address) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let scales = Equilibration::of(job, a)?;
        let (x, a) = (job.load(Source::identity(a.shape))?, scales.applied_to(a));
        let factors = Factors::stable(job, a)?;
        factors.examine(job, a, Doubt::Singular)?;
        factors.solve(job, Form::Plain, &x)?;
        survey_solutions(job, Source::identity(x.shape()), &x)?;
        job.store(Source { rows: a.columns, columns: a.rows, ..Source::of(x.matrices) }, to)
    }
}

pub unsafe fn determinants(
    job: &mut Job<'_>,
    a: Matrices,
    values: Address,
    logarithms: Option<Address>,
) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let scales = Equilibration::of(job, a)?;
        let factors = Factors::stable(job, scales.applied_to(a))?;
        job.launch(LU, "multiply_pivots", Share::Teams { items: 1, width: a.shape[0] }, |arguments| {
            let inputs = arguments
                .source(scales.applied_to(a))
                .stack(factors.lu.matrices)
                .address(factors.pivots.at(0));
            inputs.address(factors.exchanges()).address(values).address(logarithms.unwrap_or(NULL))
        })
    }
}

pub unsafe fn factor(job: &mut Job<'_>, a: Matrices, to: Address, pivots: Address) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let factors = Factors::new(job, Source::of(a))?;
        job.store(Source::of(factors.lu.matrices), to)?;
        job.renumber(factors.pivots.matrices.t(), -1, pivots)?;
        for doubt in [Doubt::Singular, Doubt::Pivot] {
            job.doubting(doubt, |job| factors.examine(job, Source::of(a), doubt))?;
        }
        job.doubting(Doubt::Scale, |job| {
            job.launch(SINGULAR, "survey_scales", Share::Threads(factors.pivots.shape()[0]), |arguments| {
                arguments.stack(factors.lu.matrices).source(Source::of(a))
            })
        })
    }
}

pub unsafe fn solve_again(
    job: &mut Job<'_>,
    lu: Matrices,
    rows: Matrices,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    let is_large = !job.is_small(lu.shape);
    // SAFETY: the caller's conditions.
    unsafe {
        let (lu, x, pivots) =
            (job.load(Source::of(lu))?, job.load(Source::of(b))?, job.work(DType::I64, [lu.shape[0], 1])?);
        job.renumber(rows, 1, pivots.at(0))?;
        triangular::refuse_zero_pivots(job, &lu)?;
        if is_large {
            job.screen()?;
        }
        Factors { lu, pivots, exchanges: None, is_large }.solve(job, form, &x)?;
        job.store(Source::of(x.matrices), to)
    }
}
