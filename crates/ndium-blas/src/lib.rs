//! BLAS kernels on strided host memory.
//!
//! Routines are safe functions on views ([`Strided`], [`Mat`], [`Stack`], [`Stored`]) with any signed
//! strides. A view is transposed or reversed for free, so only conjugation is an argument.
//!
//! - A routine panics, with its name and the shapes, if the shapes do not match.
//! - With `beta = 0` the output is not read, and may be uninitialised. With `alpha = 0`, or an empty
//!   inner dimension, the factors are not read and the output is only scaled by `beta`.
//! - Workspace is a few megabytes for each thread (for `symv`, some vectors of its order). If it
//!   cannot be had, the routine panics.
//!
//! This crate is internal to ndium and has no stable interface.

mod api;
#[allow(unsafe_code)]
mod epilogue;
pub mod few;
#[allow(unsafe_code)]
mod level1;
#[allow(unsafe_code)]
mod level2;
#[allow(unsafe_code)]
mod level3;
mod partial_sums;
#[allow(unsafe_code)]
mod transfer;

pub use api::matrix::{
    copy_matrix, gbmv, gemmt, ger, symm, symv, syr, syr2, syr2k, syrk, trmm, trmv, trsm, trsv,
};
pub use api::product::{gemm, gemm_batched, product};
pub use api::vector::{
    asum, axpy, copy, dot, dotc, gemv, iamax, iamin, nrm2, rot, rotm, scal, scal_real, swap,
};
pub use level1::rotation::{Givens, ModifiedGivens, rotg, rotmg};
pub use level1::sum::{dsdot, sdsdot};
pub use ndium_host::options::{Conj, Diagonal, Side, Symmetry, Triangle};
pub use ndium_host::scalar::{Element, Float, Magnitude, Real, Scalar};
pub use ndium_host::view::{Mat, MatMut, Stack, StackMut, Stored, StoredMut, Strided, StridedMut};
