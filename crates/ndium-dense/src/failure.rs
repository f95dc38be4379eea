//! Why a raw routine stops.

use ndium_host::shortage::OutOfMemory;

/// What LAPACK reports through `info`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The first pivot that is zero, or for Cholesky's factorisation not positive, counted from 0.
    Pivot(usize),
    /// An iteration cannot start, since the matrix holds an infinity or a NaN.
    NotFinite,
    /// An iteration ran out of steps.
    NoConvergence,
    /// Working memory could not be had.
    OutOfMemory(OutOfMemory),
}

impl From<OutOfMemory> for Failure {
    fn from(lack: OutOfMemory) -> Self {
        Failure::OutOfMemory(lack)
    }
}

/// The result of a raw routine.
pub type Outcome<T = ()> = Result<T, Failure>;
