//! The contract between ndium's operations and its back ends.
//!
//! Operations check their arguments and describe the work as a [`Program`] and a [`plan`], or as one
//! of the other jobs in [`backend`]. A [`Backend`] runs it. Nothing in this crate touches an element.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
pub mod backend;
mod device;
mod dtype;
mod error;
mod function;
pub mod layout;
mod op;
pub mod plan;
mod program;
pub mod promotion;
#[allow(unsafe_code)]
mod scalar;
#[allow(unsafe_code)]
mod storage;

pub use backend::Backend;
pub use device::{Device, DeviceId, StandIn, Watch};
pub use dtype::{DType, Kind};
pub use error::{Error, Place, Result};
pub use function::Function;
pub use layout::{Layout, Order};
pub use op::{Op, Reduction, TypeRule, Yields};
pub use program::{MAX_INPUTS, MAX_STEPS, Program, Step, Value};
pub use scalar::{Native, Scalar};
pub use storage::{Address, Buffer};

pub use half::{bf16, f16};
pub use num_complex::Complex;
