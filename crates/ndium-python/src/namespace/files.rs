//! Reading and writing files.

use std::path::PathBuf;

use ndium_io::market::{self, Content, Options, Symmetry};
use ndium_io::sparse_npz;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use super::sparse_matrix::Matrix;
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil::{UNKNOWN, compute};

#[pyfunction]
pub fn read_market(py: Python<'_>, path: PathBuf) -> Result<Bound<'_, PyAny>> {
    Ok(match compute(py, UNKNOWN, || market::read(&path, None))? {
        Content::Dense(array) => Array::from(array).into_bound_py_any(py)?,
        Content::Sparse(matrix) => Matrix(matrix).into_bound_py_any(py)?,
    })
}

#[pyfunction]
pub fn write_market(
    path: PathBuf,
    a: &Bound<'_, PyAny>,
    comment: &str,
    pattern: bool,
    symmetry: &str,
) -> Result<()> {
    let Some(&(_, symmetry)) = Symmetry::NAMED.iter().find(|named| named.0 == symmetry) else {
        return value_error(format!(
            "mmwrite: the symmetry must be one of {:?}, not {symmetry:?}",
            Symmetry::NAMED.map(|named| named.0)
        ));
    };
    let options = Options::default().comment(comment).pattern(pattern).symmetry(symmetry);
    if let Ok(matrix) = a.cast_exact::<Matrix>() {
        let Matrix(matrix) = matrix.get();
        return compute(a.py(), UNKNOWN, || market::write_sparse(&path, matrix, &options));
    }
    let array = a.extract::<Array>()?;
    compute(a.py(), UNKNOWN, || market::write_dense(&path, &array, &options))
}

#[pyfunction]
pub fn read_sparse_npz(py: Python<'_>, path: PathBuf) -> Result<Matrix> {
    compute(py, UNKNOWN, || sparse_npz::read(&path)).map(Matrix)
}

#[pyfunction]
pub fn write_sparse_npz(py: Python<'_>, path: PathBuf, a: &Matrix, compressed: bool) -> Result<()> {
    compute(py, UNKNOWN, || sparse_npz::write(&path, &a.0, compressed))
}
