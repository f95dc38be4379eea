//! The LU factorisation, and the solutions, inverses and determinants that come from it.

use ndium_core::primitive::{Form, Matrices};
use ndium_core::{Address, DType, Result};

use super::factors::Factors;
use super::job::{Job, NULL, UNREAD};
use super::pivots::{self, Purpose, Survey, wide};
use super::staging::{Lines, Rule, Shifts, Source};
use super::teams::{Room, Route, kernels};
use super::verdict::Flag;
use super::{Effort, triangular};
use crate::kernels::WARP;

const RESIDENT: &str = kernels!("elimination.cuh", "pivots.cuh", "lu_resident.cu");

/// What is wanted of an elimination, and where it goes.
#[derive(Clone, Copy)]
pub enum Goal {
    /// Without right sides, they are the inverses.
    Solutions {
        sides: Option<Matrices>,
        to: Address,
    },
    Determinants {
        values: Address,
        logarithms: Option<Address>,
    },
    Factors {
        to: Address,
        pivots: Address,
    },
}

impl Goal {
    fn purpose(self) -> Purpose {
        match self {
            Goal::Solutions { sides: Some(_), .. } => Purpose::Solve,
            Goal::Solutions { sides: None, .. } => Purpose::Invert,
            Goal::Determinants { .. } => Purpose::Determinant,
            Goal::Factors { .. } => Purpose::Factor,
        }
    }
}

/// Tells whether the verdict stands, as it does unless partial pivoting let the factors grow.
pub unsafe fn run(job: &mut Job<'_>, goal: Goal, effort: Effort, a: Matrices) -> Result<bool> {
    // SAFETY: the caller's conditions.
    unsafe {
        if effort == Effort::Quick && in_shared_memory(job, goal, a)? {
            return Ok(!job.verdict.has(Flag::Growth)?);
        }
        in_working_storage(job, goal, effort, a)
    }
}

/// Does it all in one launch, and tells whether it could. Many right sides are better shared among several teams.
unsafe fn in_shared_memory(job: &Job<'_>, goal: Goal, a: Matrices) -> Result<bool> {
    let [m, n] = a.shape;
    let (b, results, pivots, determinants) = match goal {
        Goal::Solutions { sides, to } => {
            (sides.unwrap_or(UNREAD), job.output(to, sides.unwrap_or(a).shape), NULL, [NULL; 2])
        }
        Goal::Determinants { values, logarithms } => {
            (UNREAD, UNREAD, NULL, [values, logarithms.unwrap_or(NULL)])
        }
        Goal::Factors { to, pivots } => (UNREAD, job.output(to, a.shape), pivots, [NULL; 2]),
    };
    let sides = if let Goal::Solutions { .. } = goal { results.shape[1] } else { 0 };
    let factors = Room::default()
        .and_matrix(job.dtype, a.shape)
        .and(2 * m + n, 4)
        .and(2 * m.min(n), wide(job.dtype).size());
    let room = factors.and_matrix(job.dtype, [m, sides]).and(sides, 4).and(sides, 8);
    if job.route(a.shape) != Route::Resident || sides > n.max(WARP) || !job.fits(room) {
        return Ok(false);
    }
    let (constants, share) =
        ([("PURPOSE", goal.purpose() as usize)], job.resident(1, m * (n + sides / 2), room));
    // SAFETY: the caller's conditions, and the kernel uses only the operands of its purpose.
    unsafe {
        job.launch_with(&constants, RESIDENT, "lu_resident", share, |arguments| {
            arguments
                .stack(a)
                .stack(b)
                .stack(results)
                .address(pivots)
                .sizes(determinants.map(|to| to.0.addr()))
        })?;
    }
    Ok(true)
}

unsafe fn in_working_storage(job: &mut Job<'_>, goal: Goal, effort: Effort, a: Matrices) -> Result<bool> {
    // SAFETY: the caller's conditions.
    unsafe {
        let (scales, sizes) = match goal {
            Goal::Factors { .. } => {
                (None, Some(job.measure(Source::of(a), Lines::Columns, Rule::Normalise)?))
            }
            _ => (Some(job.equilibrate(a)?), None),
        };
        let [rows, columns] =
            [0, 1].map(|axis| scales.as_ref().map_or(Shifts::default(), |scales| scales[axis].applied()));
        let a = Source { rows, columns, ..Source::of(a) };
        let lu = job.load(a)?;
        let factors = Factors::new(job, lu, effort)?;
        let survey = Survey::new(
            job,
            goal.purpose(),
            &factors,
            sizes.as_ref().map_or(columns, |sizes| sizes.applied()),
        )?;
        match goal {
            Goal::Solutions { sides, to } => solve(job, &factors, a, sides, to)?,
            Goal::Determinants { values, logarithms } => {
                pivots::multiply(job, &factors, a, [values, logarithms.unwrap_or(NULL)])?
            }
            Goal::Factors { to, pivots } => {
                job.store(Source::of(factors.lu.matrices), to)?;
                job.renumber(factors.pivots.matrices.t(), -1, pivots)?;
            }
        }
        // Suspects are rare, so they are left until the verdict has to be read anyway.
        let stands = effort == Effort::Sure || !job.verdict.has(Flag::Growth)?;
        if stands && job.verdict.has(Flag::Suspect)? {
            survey.examine(job, &factors, a)?;
        }
        Ok(stands)
    }
}

/// Solves with the factors of `a`, which is equilibrated. Without right sides, it inverts.
unsafe fn solve(
    job: &Job<'_>,
    factors: &Factors,
    a: Source,
    sides: Option<Matrices>,
    to: Address,
) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let (b, scales) = match sides {
            Some(b) => job
                .load_scaled(Source { rows: a.rows, ..Source::of(b) }, Lines::Columns, Rule::Centre)
                .map(|(b, scales)| (b, Some(scales)))?,
            None => (job.load(Source::identity(a.stored.shape))?, None),
        };
        let x = factors.solve(job, Form::Plain, &b)?;
        pivots::survey_solutions(job, &b, &x)?;
        let columns = scales.as_ref().map_or(a.rows, |scales| scales.undone());
        job.store(Source { rows: a.columns, columns, ..Source::of(x.matrices) }, to)
    }
}

pub unsafe fn solve_again(
    job: &Job<'_>,
    lu: Matrices,
    rows: Matrices,
    form: Form,
    b: Matrices,
    to: Address,
) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe {
        let (lu, b, pivots) =
            (job.load(Source::of(lu))?, job.load(Source::of(b))?, job.work(DType::I64, [lu.shape[0], 1])?);
        job.renumber(rows, 1, pivots.at(0))?;
        triangular::refuse_zero_pivots(job, &lu)?;
        let x = Factors { lu, pivots, exchanges: None }.solve(job, form, &b)?;
        job.store(Source::of(x.matrices), to)
    }
}
