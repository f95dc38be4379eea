//! Errors about the matrices of a batch, for results that no solver has looked at.

use ndium_core::layout::{AxisSet, unravel};
use ndium_core::primitive::{Breakdown, Outcome};
use ndium_core::{Error, Op, Result};

use crate::reduce::{self, Statistic};
use crate::{DynRef, Formula};

/// The first matrix in which `sound` is false anywhere. The first `batch` axes count the matrices.
///
/// Success takes one read from the device.
pub(super) fn first_unsound(sound: Formula<'_>, batch: usize, why: Breakdown) -> Result<Outcome> {
    if reduce::all(sound.clone())? {
        return Ok(Ok(()));
    }
    let within = AxisSet::resolve("all", batch as i128..sound.shape().len() as i128, sound.shape())?;
    let verdicts = reduce::over(Statistic::All, sound, within, false)?;
    Ok(Err((reduce::whole(Statistic::ArgMin, &verdicts)?.get::<i64>() as usize, why)))
}

fn refuse_non_finite(op: &'static str, x: &DynRef, batch: usize, why: Breakdown) -> Result<()> {
    first_unsound(Formula::from(x.view()).unary(Op::IsFinite)?, batch, why)?
        .map_err(|(matrix, why)| Error::breakdown(op, why, unravel(matrix, &x.shape()[..batch])))
}

/// The error that a matrix, which is counted through `batch`, has a `problem`.
#[cold]
pub(super) fn refusal(op: &'static str, matrix: usize, batch: &[usize], problem: &str) -> Error {
    match batch {
        [] => Error::argument(op, format!("the matrix {problem}")),
        _ => Error::argument(op, format!("matrix {:?} of the batch {problem}", unravel(matrix, batch))),
    }
}

/// Whether a solver gave up on the values that it was given, for a cause that has no variant of its own.
pub fn is_refusal(error: &Error) -> bool {
    matches!(
        error,
        Error::Argument {
            op: "solve"
                | "spsolve"
                | "LU.solve"
                | "inv"
                | "cond"
                | "matrix_power"
                | "eigh"
                | "eigvalsh"
                | "expm"
                | "sqrtm",
            ..
        }
    )
}

/// Checks an input of matrices, or a vector.
pub(super) fn expect_finite(op: &'static str, x: &DynRef) -> Result<()> {
    refuse_non_finite(op, x, x.layout().rank().saturating_sub(2), Breakdown::NotFinite)
}

/// Checks a result that has `batch` leading axes.
pub(super) fn expect_no_overflow(op: &'static str, x: &DynRef, batch: usize) -> Result<()> {
    refuse_non_finite(op, x, batch, Breakdown::Overflow)
}
