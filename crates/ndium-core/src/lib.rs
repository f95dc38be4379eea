//! The contract between ndium's operations and its back ends.
//!
//! Work is described by a [`Primitive`], which checks its [`Operand`]s and infers its results, and a [`Backend`] runs
//! it. Nothing in this crate touches an element.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod backend;
mod device;
mod dtype;
mod error;
mod function;
pub mod layout;
mod op;
mod operand;
pub mod plan;
pub mod primitive;
mod program;
pub mod promotion;
mod reduction;
#[allow(unsafe_code)]
mod scalar;
#[allow(unsafe_code)]
mod storage;

pub use backend::{Backend, Call, HostRoutine, Kernel, Report};
pub use device::{Device, DeviceId};
pub use dtype::{DType, Kind};
pub use error::{Error, Place, Result};
pub use function::Function;
pub use layout::{Layout, Order};
pub use op::{Op, TypeRule, Yields};
pub use operand::{Matrices, Operand};
pub use primitive::Primitive;
pub use program::{Action, MAX_INPUTS, MAX_OUTPUTS, MAX_STEPS, Output, Program, Step, Value};
pub use reduction::Reduction;
pub use scalar::{Native, Scalar};
pub use storage::{Address, Buffer};

pub use half::{bf16, f16};
pub use num_complex::Complex;
