//! One function for each operation. All arguments are positional, and the Python package supplies the defaults.

#[allow(unsafe_code)]
mod blas;
#[allow(unsafe_code)]
pub mod contract;
mod create;
mod cuda;
mod diagnostics;
mod distance;
mod fft;
mod files;
mod iterative;
mod linalg;
#[allow(unsafe_code)]
mod manipulate;
mod nn;
mod order;
#[allow(unsafe_code)]
pub mod random;
mod reduce;
mod signal;
mod sparse_factors;
#[allow(unsafe_code)]
pub mod sparse_matrix;
#[allow(unsafe_code)]
mod sparse_vector;
mod statistics;
#[allow(unsafe_code)]
mod storage;
mod tables;

use ndium_core::promotion;
use ndium_runtime::DynArray;
use pyo3::prelude::*;

use crate::array::Array;
use crate::errors::Result;
use crate::gil::compute;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<linalg::Lu>()?;
    module.add_class::<linalg::Cholesky>()?;
    module.add_class::<linalg::Qr>()?;
    module.add_class::<sparse_factors::SparseFactors>()?;
    module.add_class::<random::Stream>()?;
    module.add_class::<sparse_vector::SparseVec>()?;
    module.add_class::<sparse_matrix::Matrix>()?;
    let parts = [
        blas::register,
        contract::register,
        create::register,
        cuda::register,
        diagnostics::register,
        distance::register,
        fft::register,
        files::register,
        iterative::register,
        linalg::register,
        manipulate::register,
        nn::register,
        order::register,
        reduce::register,
        sparse_factors::register,
        signal::register,
        statistics::register,
        storage::register,
        tables::register,
    ];
    parts.into_iter().try_for_each(|register| register(module))
}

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
