//! The elementary functions, real and complex, and a SIMD loop over each.
//!
//! The functions are scalar code without branches or calls, so that the compiler vectorises a loop over
//! them at every SIMD level. An element's result thus never depends on its position in an array. Where a few
//! arguments would make all the others slow, a function gives NaN for them, and a `careful_` twin, which
//! may branch, is asked about each NaN.
//!
//! The gamma function and its kin, in `special`, are the exception: they branch and iterate.
//!
//! Polynomials are Chebyshev interpolants on the stated interval, highest power first.
//!
//! This crate is internal to ndium and has no stable interface.

mod activation;
mod arc;
#[allow(unsafe_code)]
mod blocks;
mod complex;
mod erf;
pub mod exponential;
mod extended;
mod hyperbolic;
pub mod logarithm;
mod power;
mod special;
mod table;
pub mod trigonometry;

pub use blocks::Kernel;
pub use ndium_host::scalar::Real;
pub use table::Loops;
