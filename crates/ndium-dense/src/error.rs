//! Why a decomposition fails, or is in doubt.

use std::fmt;

/// What went wrong with one matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The input holds an infinity or a NaN.
    NonFinite,
    /// A pivot is zero, or no larger than its own rounding error.
    Singular,
    /// A Cholesky pivot is not positive.
    NotPositiveDefinite,
    /// An iteration ran out of steps.
    NoConvergence,
    /// The input is finite, but the result is too large for its type.
    Overflow,
    /// Working memory could not be had.
    OutOfMemory {
        /// The size of the request that failed.
        bytes: usize,
    },
}

/// A reason to check a solution against its right side. A stack has the greatest among its matrices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// There is none.
    None,
    /// The factors grew, or the scaling is so uneven that small rows or unknowns may have lost their digits.
    /// Or the solution is so large that its rounding may hide the right side.
    Scale,
    /// A pivot may have no correct digit.
    Pivot,
    /// A pivot is no larger than its own rounding error.
    Singular,
}

/// The first matrix of a stack that failed, and why. The outputs are then unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    /// What went wrong.
    pub fault: Fault,
    /// The matrix's place in the stack. It does not depend on the number of threads.
    pub index: usize,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::NonFinite => f.write_str("the input holds an infinity or a NaN"),
            Fault::Singular => f.write_str("the matrix is singular to working precision"),
            Fault::NotPositiveDefinite => f.write_str("the matrix is not positive definite"),
            Fault::NoConvergence => f.write_str("the iteration did not converge"),
            Fault::Overflow => f.write_str("the result is too large for its type"),
            Fault::OutOfMemory { bytes } => write!(f, "cannot allocate {bytes} bytes of working memory"),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (matrix {} of the stack)", self.fault, self.index)
    }
}

impl std::error::Error for Error {}

/// The outcome for one matrix, before its index is known.
pub(crate) type Outcome<T = ()> = Result<T, Fault>;
