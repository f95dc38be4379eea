//! Arrays whose element type is a run-time value, their devices, and the [`dispatch`] that runs primitives on them.
//!
//! Everything that it exports is safe to compose, apart from the constructors of views over foreign memory.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod array;
#[allow(unsafe_code)]
mod blank;
#[allow(unsafe_code)]
mod boxed;
pub mod devices;
pub mod diagnostics;
#[allow(unsafe_code)]
mod dispatch;
#[allow(unsafe_code)]
pub mod elementwise;
#[allow(unsafe_code)]
mod formula;
#[allow(unsafe_code)]
pub mod indexing;
pub mod print;
#[allow(unsafe_code)]
pub mod short;
#[allow(unsafe_code)]
mod sparse;
#[allow(unsafe_code)]
pub mod transfer;
#[allow(unsafe_code)]
pub mod walk;

pub use array::{Dyn, DynArray, DynRef, DynView, DynViewMut, LeanView, Loan, Target};
pub use blank::Blank;
pub use dispatch::{Several, dispatch, evaluate, measure, offer, opaque, small, store};
pub use elementwise::Arg;
pub use formula::{Draft, Formula};
pub use ndium_cpu::memory;
#[cfg(feature = "cuda")]
pub use ndium_cuda as cuda;
pub use sparse::SparsePattern;
