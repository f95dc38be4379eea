//! ndium's CUDA back end.
//!
//! It builds with no CUDA toolkit, and loads the driver and NVIDIA's libraries when they are first needed.
//! `runtime` owns a GPU's stream, memory and compiled kernels. `primitives` turns each call into launches of
//! the CUDA C++ in `kernels`. `blas`, `solvers` and `fourier` call NVIDIA's libraries.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod backend;
#[allow(unsafe_code)]
mod blas;
#[allow(unsafe_code)]
mod fourier;
mod kernels;
#[allow(unsafe_code)]
mod primitives;
#[allow(unsafe_code)]
mod runtime;
mod settings;
#[allow(unsafe_code)]
mod solvers;
#[allow(unsafe_code)]
mod stack;

pub use blas::cublas::LIBRARY as CUBLAS;
pub use runtime::libraries::calls;
pub use runtime::{Gpu, Statistics, use_pip_packages_in};
pub use settings::{Execution, Placement, Settings};
