//! Square systems.

use ndium_core::layout::unravel;
use ndium_core::primitive::{Breakdown, Doubt, Form, Solver, Triangular};
use ndium_core::{Error, Result};
use ndium_runtime::small::{self, watched};

use super::checks::{expect_no_overflow, first_unsound, refusal};
use super::parts::axes_of;
use super::rescaling::Rescaled;
use super::residual::{Residual, refined, row_sizes, tolerance};
use super::stack::Stack;
use super::swamping::expect_unswamped;
use super::system::System;
use crate::diagnostics::untrapped;
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, create, elementwise, transfer};

/// Solves `a x = b`. A `b` with one axis is a vector.
pub fn solve(a: &DynRef, b: &DynRef) -> Result<DynArray> {
    if let Some(x) = watched("solve", &[a, b], || small::solve(a.dtype(), a, b)) {
        return Ok(x);
    }
    solve_stack(&Stack::square("solve", a)?, b)
}

/// [`solve`] for square matrices.
#[inline(always)]
pub(super) fn solve_stack(a: &Stack<'_>, b: &DynRef) -> Result<DynArray> {
    let system = System::new(a, b)?;
    let x = system.solve(Solver::Solve, None);
    if x.is_ok() && system.doubt.get() == Doubt::None {
        return x;
    }
    untrapped(|| settle(a, &system, x.map(|x| (x, system.doubt.get()))))
}

/// A solution in the working type, with a vector as a column, and the doubt that remains about it.
type Candidate = (DynArray, Doubt);

/// The last word on solutions whose `first` attempt failed or is in doubt.
#[cold]
fn settle(a: &Stack<'_>, system: &System<'_>, first: Result<(DynArray, Doubt)>) -> Result<DynArray> {
    let (working, b) = (Stack::new(a.op, a)?, system.sides()?);
    let first = match first {
        Ok((x, doubt)) => Ok((elementwise::copy(&*system.as_columns(&x)?)?, doubt)),
        Err(error @ (Error::Singular { .. } | Error::Overflow { .. })) => Err(error),
        Err(error) => return Err(error),
    };
    let first = match first {
        Ok((x, Doubt::Scale)) => {
            match refined([a, &b], x, &|r| Ok(eliminate(&System::new(&working, r)?)?.0))? {
                (x, true) => return checked(a, system, (x, Doubt::Scale)),
                (x, false) => Ok((x, Doubt::Scale)),
            }
        }
        first => first,
    };
    let best = match Rescaled::new(a)? {
        None => first?,
        Some(rescaled) => {
            let matrix = Stack::new(a.op, &rescaled.matrix)?;
            let solve = |b: &DynRef| rescaled.solve(b, |b| eliminate(&System::new(&matrix, b)?));
            let second =
                solve(&b).and_then(|(x, doubt)| Ok((refined([a, &b], x, &|r| Ok(solve(r)?.0))?.0, doubt)));
            better(a, system, first, second)?
        }
    };
    checked(a, system, best)
}

/// The solutions as the user expects them, unless they miss their right sides.
pub(super) fn checked(a: &Stack<'_>, system: &System<'_>, (x, doubt): Candidate) -> Result<DynArray> {
    expect_no_overflow(a.op, &x, system.batch.len())?;
    let x = system.finish(x)?;
    if doubt >= Doubt::Pivot {
        expect_solved(a, system, &x)?;
    }
    expect_unswamped(a, system, &x)?;
    Ok(x)
}

/// Chooses between the solutions in two scalings. The better one meets each equation, however small. Rounding
/// errors in place of zeros can spoil that proof, so one that raises no doubt may do without it.
fn better(
    a: &Stack<'_>,
    system: &System<'_>,
    first: Result<Candidate>,
    second: Result<Candidate>,
) -> Result<Candidate> {
    let b = system.sides()?;
    let first_unmet = |x: &DynRef| {
        let residual = Residual::new(&[a], x, &b)?;
        first_unsound(residual.is_within(tolerance(a.dtype()))?, system.batch.len(), Breakdown::Singular)
    };
    let proven = |(x, doubt): Candidate| match first_unmet(&x)? {
        Ok(()) => Ok((x, doubt)),
        Err((k, _)) => {
            Err(refusal(a.op, k, &system.batch, "is too badly scaled for its equations to be met"))
        }
    };
    match (first, second) {
        (Ok(first @ (_, Doubt::Scale)), Ok((x, Doubt::None))) if first_unmet(&x)?.is_err() => {
            Ok(proven(first).unwrap_or((x, Doubt::None)))
        }
        (_, Ok(second @ (_, Doubt::None))) => Ok(second),
        (first, second) => first.and_then(proven).or_else(|error| second.and_then(proven).or(Err(error))),
    }
}

fn eliminate(system: &System<'_>) -> Result<(DynArray, Doubt)> {
    Ok((system.solve(Solver::Solve, None)?, system.doubt.get()))
}

/// Refuses solutions `x` that miss their right sides, if their matrix has a pivot in doubt.
/// At least one matrix of `a` has.
#[cold]
fn expect_solved(a: &Stack<'_>, system: &System<'_>, x: &DynRef) -> Result<()> {
    let b = system.sides()?;
    let met = Residual::new(&[a], &*system.as_columns(x)?, &b)?.meets(&b, &*row_sizes(a)?)?;
    if a.batch().iter().all(|&extent| extent == 1) {
        return system.expect_sound(met);
    }
    // A neighbour that is only badly scaled can have a large residual and every digit right.
    let met = met.evaluate()?;
    let met = transfer::to_vec::<bool>(&*reduce::over(
        Statistic::All,
        met.lazy(),
        axes_of(&met, &[-2, -1])?,
        false,
    )?)?;
    for place in (0..met.len()).filter(|&k| !met[k]).map(|k| system.matrix_of(&unravel(k, &system.batch))) {
        if has_doubtful_pivot(&Stack::new(a.op, &*a.one(&place)?)?)? {
            return Err(Error::breakdown(a.op, Breakdown::Singular, place));
        }
    }
    Ok(())
}

fn has_doubtful_pivot(a: &Stack<'_>) -> Result<bool> {
    let nothing = create::zeros(a.op, a.device(), &a.size()[..1], a.dtype())?;
    match eliminate(&System::new(a, &nothing)?) {
        Err(Error::Singular { .. }) => Ok(true),
        outcome => Ok(outcome?.1 >= Doubt::Pivot),
    }
}

/// Solves `form(a) x = b` with a triangular part of `a`.
pub fn solve_triangular(
    op: &'static str,
    a: &DynRef,
    part: Triangular,
    form: Form,
    b: &DynRef,
) -> Result<DynArray> {
    let a = Stack::square(op, a)?;
    System::new(&a, b)?.solve(Solver::SolveTriangular(part, form), None)
}
