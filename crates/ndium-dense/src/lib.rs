//! Dense decompositions of stacks of matrices in host memory.
//!
//! This crate is internal to ndium and has no stable interface.
//!
//! Inputs have any strides. Outputs may be uninitialised, and are unspecified after an [`Error`]. An
//! output with one vector for each matrix is a matrix with one row for each. Shapes that disagree are a
//! bug in the caller, and panic.
//!
//! A call goes from `api` to `routines`, which checks shapes. Small matrices then go to `lanes`, one to each
//! SIMD lane. The others are copied one at a time into padded storage (`load`, `work`) and meet the
//! algorithms in `solve`, `packed` and `spectral`. Those rest on `factor`, `condensed` and `schur`, whose
//! inner loops are in `kernels` and in ndium-blas.

mod api;
mod condensed;
mod error;
mod factor;
mod field;
#[allow(unsafe_code)]
mod kernels;
#[allow(unsafe_code)]
mod lanes;
mod load;
mod packed;
mod products;
mod routines;
mod schur;
mod solve;
mod spectral;
#[allow(unsafe_code)]
mod stacks;
mod work;

pub use api::*;
pub use error::{Doubt, Error, Fault};
pub use ndium_blas::{Diag, Triangle};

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
