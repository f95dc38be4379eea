//! ndium's operations, on arrays whose element type is a run-time value.
//!
//! Everything here checks its arguments, composes primitives, and returns a `Result`. It names no back end, so it
//! serves them all.
//! The fronts add only types and syntax.
//!
//! This crate is internal to ndium and has no stable interface.

#![forbid(unsafe_code)]

pub mod accumulate;
pub mod blas;
pub mod compare;
pub mod composite;
pub mod contract;
pub mod create;
pub mod distance;
pub mod einsum;
pub mod equal_nan;
mod expect;
#[cfg(feature = "fft")]
pub mod fft;
pub mod flat_index;
mod fold;
pub mod groups;
mod headroom;
pub mod intervals;
#[cfg(feature = "linalg")]
pub mod linalg;
pub mod lookup;
pub mod manipulate;
pub mod mask;
pub mod mixed;
mod moments;
pub mod nn;
pub mod norms;
pub mod number;
#[cfg(any(feature = "linalg", feature = "sparse"))]
mod once;
pub mod order;
pub mod pad;
#[cfg(feature = "linalg")]
pub mod polynomial;
pub mod probabilities;
pub mod qualified;
pub mod random;
pub mod ranges;
pub mod reduce;
pub mod rounding;
pub mod samples;
mod scaling;
pub mod scan;
pub mod search;
pub mod set;
#[cfg(feature = "fft")]
pub mod signal;
#[cfg(feature = "sparse")]
pub mod sparse;
mod spread;
pub mod statistics;
pub mod subscripts;
mod take;
pub mod tapers;
mod term;
pub mod universal;

use ndium_runtime::{
    Arg, DynArray, DynRef, DynView, DynViewMut, Formula, Target, devices, diagnostics, elementwise, transfer,
};
pub use number::Real;
pub use take::{put_along_axis, take, take_along_axis};
