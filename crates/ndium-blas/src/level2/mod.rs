//! Level 2: a matrix and vectors.

pub(crate) mod gemv;
mod gemv_kernels;
pub(crate) mod structured;
mod symv;

/// Whether a triangular matrix is applied, or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Multiply,
    Solve,
}
