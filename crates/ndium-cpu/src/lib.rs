//! ndium's CPU back end.
//!
//! `backend` takes each primitive to the module that runs it. Programs go to the `engine`, which feeds blocks to the SIMD
//! loops in `kernels`, which apply the functions in `math`.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod backend;
#[allow(unsafe_code)]
mod blas;
#[allow(unsafe_code)]
mod engine;
#[cfg(feature = "fft")]
#[allow(unsafe_code)]
mod fourier;
#[allow(unsafe_code)]
mod fused;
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
pub mod small;
#[cfg(feature = "linalg")]
#[allow(unsafe_code)]
mod solvers;
#[cfg(feature = "sparse")]
#[allow(unsafe_code)]
mod sparse;
#[allow(unsafe_code)]
mod staging;
#[allow(unsafe_code)]
mod structured;

pub use backend::{CPU, routine};
pub use blas::blas;
pub use engine::direct;
pub use gather::items as gather_items;
pub use kernels::inline;
pub use sequence::single;
