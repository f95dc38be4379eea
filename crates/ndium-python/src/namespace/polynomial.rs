//! Polynomial series. Python passes arrays of one type, and a basis by the prefix of its functions' names.

use ndium_ops::polynomial::{self as ops, Basis};
use ndium_runtime::devices::CPU;
use ndium_runtime::transfer;
use pyo3::prelude::*;

use super::produce;
use crate::arguments::Integer;
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil::{UNKNOWN, compute, size_of, size_of_pairs};

/// The operations of one basis.
#[pyclass(name = "Basis", module = "ndium._core", frozen)]
pub struct PyBasis(Basis);

#[pymethods]
impl PyBasis {
    #[new]
    fn new(prefix: &str) -> Result<PyBasis> {
        Ok(PyBasis(match prefix {
            "poly" => Basis::Power,
            "cheb" => Basis::Chebyshev,
            "leg" => Basis::Legendre,
            "lag" => Basis::Laguerre,
            "herm" => Basis::Hermite,
            "herme" => Basis::HermiteE,
            _ => return value_error(format!("there is no basis {prefix}")),
        }))
    }

    fn evaluate(&self, py: Python<'_>, c: Array, x: Array) -> Result<Array> {
        produce(py, size_of_pairs(&c, &x), || ops::evaluate(self.0, &c, &x))
    }

    fn vandermonde(&self, py: Python<'_>, x: Array, degree: Integer) -> Result<Array> {
        let degree = degree.size("vandermonde")?;
        produce(py, size_of(&x).max(1).saturating_mul(degree), || ops::vandermonde(self.0, &x, degree))
    }

    fn multiply(&self, py: Python<'_>, a: Array, b: Array) -> Result<Array> {
        produce(py, size_of_pairs(&a, &b), || ops::multiply(self.0, &a, &b))
    }

    fn divide(&self, py: Python<'_>, a: Array, b: Array) -> Result<[Array; 2]> {
        Ok(compute(py, UNKNOWN, || ops::divide(self.0, &a, &b))?.map(Array::from))
    }

    /// The series `outer` of this basis, of the series `inner` of another.
    fn compose(&self, py: Python<'_>, outer: Array, basis: &PyBasis, inner: Array) -> Result<Array> {
        produce(py, UNKNOWN, || ops::compose((self.0, &outer), (basis.0, &inner)))
    }

    fn with_roots(&self, py: Python<'_>, roots: Array) -> Result<Array> {
        produce(py, size_of_pairs(&roots, &roots), || ops::from_roots(self.0, &roots))
    }

    fn derivative(&self, py: Python<'_>, c: Array) -> Result<Array> {
        produce(py, size_of(&c), || ops::derivative(self.0, &c))
    }

    fn integral(&self, py: Python<'_>, c: Array, start: Array) -> Result<Array> {
        produce(py, size_of(&c), || ops::integral(self.0, &c, transfer::item(&start)?))
    }

    fn companion(&self, py: Python<'_>, c: Array) -> Result<Array> {
        produce(py, size_of_pairs(&c, &c), || ops::companion(self.0, &c))
    }

    fn roots(&self, py: Python<'_>, c: Array) -> Result<Array> {
        produce(py, UNKNOWN, || ops::roots(self.0, &c))
    }

    fn gauss(&self, py: Python<'_>, count: Integer) -> Result<[Array; 2]> {
        let count = count.size("gauss")?;
        Ok(compute(py, UNKNOWN, || ops::gauss(self.0, CPU, count))?.map(Array::from))
    }
}

/// A least-squares fit to the columns of a design.
#[pyclass(module = "ndium._core", frozen)]
pub struct Fit {
    #[pyo3(get)]
    coefficients: Py<PyAny>,
    #[pyo3(get)]
    residual: Py<PyAny>,
    #[pyo3(get)]
    rank: i64,
    design: ops::Design,
}

#[pymethods]
impl Fit {
    #[new]
    fn new(py: Python<'_>, design: Array, y: Array, weights: Option<Array>, tolerance: f64) -> Result<Fit> {
        let found = compute(py, UNKNOWN, || ops::fit(&design, &y, weights.as_deref(), tolerance))?;
        let object = |x| Array::from(x).into_pyobject(py).map(Bound::unbind);
        let (coefficients, residual) = (object(found.coefficients)?, object(found.residual)?);
        Ok(Fit { coefficients, residual, rank: found.rank as i64, design: found.design })
    }

    fn singular_values(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.design.singular_values())
    }

    fn covariance(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.design.covariance())
    }
}
