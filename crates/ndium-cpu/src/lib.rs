//! ndium's CPU back end.
//!
//! `backend` takes each job to the module that runs it. Element-wise work and reductions go to the
//! `engine`, which feeds blocks to the SIMD loops in `kernels`, which apply the functions in `math`.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod backend;
#[allow(unsafe_code)]
mod blas;
#[allow(unsafe_code)]
mod engine;
#[allow(unsafe_code)]
mod fourier;
#[allow(unsafe_code)]
mod gather;
#[allow(unsafe_code)]
mod kernels;
mod math;
#[allow(unsafe_code)]
mod matrices;
#[allow(unsafe_code)]
pub mod memory;
#[allow(unsafe_code)]
mod ordering;
#[allow(unsafe_code)]
mod scan;
#[allow(unsafe_code)]
mod sequence;
#[allow(unsafe_code)]
mod solvers;
#[allow(unsafe_code)]
pub mod sparse;
#[allow(unsafe_code)]
mod structured;

pub use backend::{CPU, Cpu};
pub use engine::{direct, join};
pub use kernels::{cast as cast_kernel, op as op_kernel};
pub use ndium_blas::{rotg, rotmg};
pub use solvers::sqrtm;
