//! ndium's operations, on arrays whose element type is a run-time value.
//!
//! Everything here checks its arguments, composes the back ends' primitives, and returns a `Result`.
//! The fronts add only types and syntax.
//!
//! This crate is internal to ndium and has no stable interface.

pub mod accumulate;
#[allow(unsafe_code)]
mod array;
#[allow(unsafe_code)]
pub mod blas;
pub mod compare;
pub mod composite;
pub mod contract;
pub mod create;
pub mod devices;
#[allow(unsafe_code)]
pub mod diagnostics;
#[allow(unsafe_code)]
pub mod distance;
pub mod einsum;
pub mod elementwise;
pub mod equal_nan;
#[allow(unsafe_code)]
pub mod fft;
pub mod flat_index;
mod formula;
#[allow(unsafe_code)]
pub mod groups;
mod headroom;
#[allow(unsafe_code)]
mod launch;
pub mod linalg;
pub mod lookup;
#[allow(unsafe_code)]
pub mod manipulate;
#[allow(unsafe_code)]
pub mod mask;
pub mod mixed;
pub mod nn;
pub mod number;
mod once;
#[allow(unsafe_code)]
pub mod order;
#[allow(unsafe_code)]
pub mod pad;
pub mod print;
pub mod probabilities;
pub mod random;
pub mod ranges;
pub mod reduce;
pub mod rounding;
pub mod samples;
#[allow(unsafe_code)]
pub mod scan;
pub mod search;
pub mod set;
#[allow(unsafe_code)]
pub mod signal;
pub mod sparse;
#[allow(unsafe_code)]
mod spread;
pub mod statistics;
pub mod subscripts;
#[allow(unsafe_code)]
mod take;
#[allow(unsafe_code)]
pub mod transfer;
#[allow(unsafe_code)]
pub mod walk;

pub use array::{Dyn, DynArray, DynRef, DynView, DynViewMut, Loan, Target};
pub use elementwise::Arg;
pub use formula::Formula;
pub use ndium_cpu::memory;
#[cfg(feature = "cuda")]
pub use ndium_cuda as cuda;
pub use ndium_host::{interrupt, shortage};
pub use number::Real;
pub use take::{put_along_axis, take, take_along_axis};
