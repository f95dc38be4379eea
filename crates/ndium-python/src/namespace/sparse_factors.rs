//! The sparse factorisations, and the solvers that need no iteration.

use ndium_core::primitive::{Triangle, Triangular};
use ndium_ops::sparse::{Factorisation, Factors};
use pyo3::prelude::*;

use super::produce;
use super::sparse_matrix::Matrix;
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil::{UNKNOWN, compute};

#[pyclass(module = "ndium._core", frozen)]
pub struct SparseFactors(Factors);

#[pymethods]
impl SparseFactors {
    /// `function` is the one that was called, which decides the kind of factors.
    #[new]
    fn new(py: Python<'_>, function: &str, a: &Matrix) -> Result<SparseFactors> {
        let (op, kind) = match function {
            "cholesky" => ("cholesky", Factorisation::Cholesky),
            "splu" => ("splu", Factorisation::Lu),
            "factorized" => ("factorized", Factorisation::Fastest),
            "qr" => ("qr", Factorisation::Qr),
            _ => return value_error(format!("no factorisation is called '{function}'")),
        };
        compute(py, UNKNOWN, || a.0.factor(op, kind)).map(SparseFactors)
    }

    fn solve(&self, py: Python<'_>, b: Array, adjoint: bool) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.solve("solve", adjoint, &b))
    }
}

#[pyfunction]
pub fn spsolve(py: Python<'_>, a: &Matrix, b: Array) -> Result<Array> {
    produce(py, UNKNOWN, || a.0.solve("spsolve", &b))
}

#[pyfunction]
pub fn spsolve_triangular(py: Python<'_>, a: &Matrix, b: Array, lower: bool, unit: bool) -> Result<Array> {
    let part = Triangular { triangle: if lower { Triangle::Lower } else { Triangle::Upper }, unit };
    produce(py, a.size_with(&b), || a.0.solve_triangular("spsolve_triangular", part, &b))
}
