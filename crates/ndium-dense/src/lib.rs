//! Dense decompositions in host memory, in two layers.
//!
//! [`raw`] has LAPACK's routines, in place on one matrix. Their algorithms are in `factor`, `spectral`, `condensed` and
//! `schur`, which work on `padded` matrices, with inner loops in `kernels` and in ndium-blas.
//!
//! The functions at the top level are the `checked` layer, for stacks of matrices. It runs the same algorithms, but
//! refuses what is not finite, rescales what would leave the range, and says when a result is in [`Doubt`]. Its inputs
//! have any strides. Its outputs may be uninitialised, and are unspecified after an [`Error`]. An output with one
//! vector for each matrix is a matrix with one row for each. Shapes that disagree are a bug in the caller, and panic.
//!
//! [`small`] has quick attempts on one small real matrix, which leave whatever is not ordinary to those.
//!
//! This crate is internal to ndium and has no stable interface.

mod checked;
mod condensed;
mod factor;
mod failure;
#[allow(unsafe_code)]
mod kernels;
mod load;
#[allow(unsafe_code)]
mod padded;
mod products;
pub mod raw;
mod scaling;
mod schur;
#[allow(unsafe_code)]
pub mod small;
mod spectral;

pub use checked::*;
pub use ndium_host::options::{Diagonal, Triangle};
pub use ndium_host::verdict::{Breakdown, Doubt};

/// What is done to a factored matrix before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Nothing.
    Plain,
    /// It is transposed.
    Transpose,
    /// It is transposed and conjugated.
    Adjoint,
}
