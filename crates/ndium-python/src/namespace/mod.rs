//! One function for each operation. All arguments are positional, and the Python package supplies the defaults.

#[allow(unsafe_code)]
pub mod blas;
#[allow(unsafe_code)]
pub mod contract;
pub mod create;
pub mod cuda;
pub mod diagnostics;
pub mod distance;
pub mod fft;
pub mod files;
pub mod iterative;
pub mod linalg;
#[allow(unsafe_code)]
pub mod manipulate;
pub mod nn;
pub mod order;
pub mod polynomial;
pub mod printing;
#[allow(unsafe_code)]
pub mod random;
pub mod reduce;
pub mod signal;
pub mod sparse_factors;
#[allow(unsafe_code)]
pub mod sparse_matrix;
#[allow(unsafe_code)]
pub mod sparse_vector;
pub mod statistics;
#[allow(unsafe_code)]
pub mod storage;
#[allow(unsafe_code)]
pub mod strides;
pub mod tables;

use ndium_core::{DType, promotion};
use ndium_runtime::DynArray;
use pyo3::prelude::*;

use crate::array::Array;
use crate::errors::Result;
use crate::gil::compute;

/// [`compute`], for work that gives one new array.
#[inline]
fn produce(
    py: Python<'_>,
    size: usize,
    work: impl FnOnce() -> ndium_core::Result<DynArray> + Send,
) -> Result<Array> {
    compute(py, size, work).map(Array::from)
}

/// Two arrays in their common type.
#[inline]
fn promoted(py: Python<'_>, a: Array, b: Array) -> Result<(Array, Array)> {
    let dtype = promotion::promote(a.dtype(), b.dtype());
    Ok((a.converted(py, dtype)?, b.converted(py, dtype)?))
}

/// `x`, as `f64` if it is of integers or `bool`.
fn floating(py: Python<'_>, x: Array) -> Result<Array> {
    let dtype = x.dtype().mean();
    x.converted(py, dtype)
}

/// An empty list of indices has no type of its own.
fn whole_numbers(py: Python<'_>, indices: Array) -> Result<Array> {
    if indices.layout().is_empty() { indices.converted(py, DType::I64) } else { Ok(indices) }
}
