//! Why a checked routine gives no result.

use ndium_host::shortage::OutOfMemory;
use ndium_host::verdict::Breakdown;

use crate::failure::Failure;

/// What went wrong with one matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The matrix is to blame.
    Breakdown(Breakdown),
    /// Working memory could not be had.
    OutOfMemory(OutOfMemory),
}

/// The first matrix of a stack that failed, and why. The outputs are then unspecified.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    /// What went wrong.
    pub fault: Fault,
    /// The matrix's index in the stack. It does not depend on the number of threads.
    pub index: usize,
}

impl From<Breakdown> for Fault {
    fn from(why: Breakdown) -> Self {
        Fault::Breakdown(why)
    }
}

impl From<OutOfMemory> for Fault {
    fn from(lack: OutOfMemory) -> Self {
        Fault::OutOfMemory(lack)
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Pivot(_) => Breakdown::Singular.into(),
            Failure::NotFinite => Breakdown::NotFinite.into(),
            Failure::NoConvergence => Breakdown::NoConvergence.into(),
            Failure::OutOfMemory(lack) => lack.into(),
        }
    }
}

/// The result for one matrix, before its index is known.
pub type Checked<T = ()> = Result<T, Fault>;
