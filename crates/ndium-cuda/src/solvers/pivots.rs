//! What factors in working storage say of their matrices: the determinants, and the reasons for doubt.

use ndium_core::primitive::{Triangle, Triangular};
use ndium_core::{Address, Buffer, DType, Kind, Matrices, Result};

use super::factors::Factors;
use super::job::{Job, NULL, Work};
use super::staging::{Shifts, Source};
use super::teams::{Share, kernels};
use super::triangular::substitute;
use crate::stack::{self, Stack};

const PIVOTS: &str = kernels!("pivots.cuh", "pivots.cu");

/// The pivots of a matrix that may be examined.
const TURNS: usize = 3;

/// What the factors are for, which decides what becomes of a weak pivot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Solve,
    Invert,
    Determinant,
    Factor,
}

/// The type in which a pivot is examined.
pub fn wide(dtype: DType) -> DType {
    if dtype.kind() == Kind::Complex { DType::ComplexF64 } else { DType::F64 }
}

/// A first look at each pivot, which raises the flags for growth and for suspects.
pub struct Survey {
    purpose: Purpose,
    ratios: Buffer,
}

impl Survey {
    /// Factors that are themselves the result need the shifts that would normalise the `columns` of their matrices.
    pub unsafe fn new(job: &Job<'_>, purpose: Purpose, factors: &Factors, columns: Shifts) -> Result<Survey> {
        let steps = factors.pivots.shape()[0];
        let ratios = job.take(steps * size_of::<[f64; 2]>())?;
        // SAFETY: the caller's conditions, and each step has its ratios.
        unsafe {
            job.launch(PIVOTS, "survey_pivots", Share::lines(steps, steps / 2), |arguments| {
                arguments
                    .size(purpose as usize)
                    .stack(factors.lu.matrices)
                    .shifts(columns)
                    .address(ratios.start())
            })?;
        }
        Ok(Survey { purpose, ratios })
    }

    /// Compares each suspect with its own rounding error. The matrices `a` are as they were factored.
    pub unsafe fn examine(&self, job: &Job<'_>, factors: &Factors, a: Source) -> Result<()> {
        if job.count == 0 {
            return Ok(());
        }
        let (lu, steps, exact) =
            (factors.lu.matrices, factors.pivots.shape()[0], Job { dtype: wide(job.dtype), ..*job });
        let each = |dtype| job.work(dtype, [steps, TURNS]);
        let (suspects, x, y) = (job.work(DType::U32, [TURNS, 1])?, each(exact.dtype)?, each(exact.dtype)?);
        let (variances, products) = (each(DType::F64)?, each(exact.dtype)?);
        let inquiry = [&suspects, &x, &y, &variances, &products].map(|work| work.at(0).0.addr());
        // SAFETY: the caller's conditions, and the inquiry has room for every turn.
        unsafe {
            job.launch(PIVOTS, "choose_suspects", Share::teams(TURNS, steps), |arguments| {
                arguments.stack(lu).address(self.ratios.start()).sizes(inquiry)
            })?;
            let square = exact.work(exact.dtype, [steps; 2])?;
            let given = Matrices { count: job.count, ..factors.lu.part(0..steps, 0..steps) };
            stack::copy(
                job.gpu,
                Stack::of(job.dtype, given),
                false,
                Stack::of(exact.dtype, square.matrices),
            )?;
            let upper = |unit| Triangular { triangle: Triangle::Upper, unit };
            substitute(&exact, (square.matrices, false), upper(false), &x)?;
            substitute(&exact, (square.matrices.t(), false), upper(true), &y)?;

            let (rows, columns) = (factors.rows(job)?, factors.columns(job)?);
            job.launch(PIVOTS, "weigh_suspects", Share::lines(TURNS * steps, steps / 2), |arguments| {
                let columns = columns.as_ref().map_or(NULL, Buffer::start);
                arguments.stack(lu).source(a).address(rows.start()).address(columns).sizes(inquiry)
            })?;
            job.launch(PIVOTS, "judge_suspects", Share::teams(TURNS, steps), |arguments| {
                arguments.size(self.purpose as usize).stack(lu).sizes(inquiry)
            })
        }
    }
}

/// Doubts solutions `x` of equilibrated systems, if their rounding may hide the right sides `b`.
pub unsafe fn survey_solutions(job: &Job<'_>, b: &Work, x: &Work) -> Result<()> {
    let [rows, columns] = x.shape();
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(PIVOTS, "survey_solutions", Share::lines(columns, rows), |arguments| {
            arguments.stack(b.matrices).stack(x.matrices)
        })
    }
}

/// Writes the determinants of the matrices that were factored as `a`, or their signs and logarithms.
pub unsafe fn multiply(job: &Job<'_>, factors: &Factors, a: Source, to: [Address; 2]) -> Result<()> {
    let exchanges = factors.exchanges.as_ref().map_or(NULL, |exchanges| exchanges.at(0));
    // SAFETY: the caller's conditions.
    unsafe {
        job.launch(PIVOTS, "multiply_pivots", Share::teams(1, a.stored.shape[0]), |arguments| {
            let scaled = arguments.stack(factors.lu.matrices).shifts(a.rows).shifts(a.columns);
            scaled.address(factors.pivots.at(0)).address(exchanges).sizes(to.map(|to| to.0.addr()))
        })
    }
}
