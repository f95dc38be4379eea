//! Sparse vectors, and level 1 of the sparse BLAS.

use ndium_ops::blas;
use ndium_ops::sparse::SparseVector;
use ndium_runtime::elementwise;
use pyo3::prelude::*;

use super::blas::{Output, coefficient};
use super::{floating, produce, whole_numbers};
use crate::arguments::Integer;
use crate::array::Array;
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::Result;
use crate::gil::{self, UNKNOWN, compute};
use crate::literal::Literal;
use crate::type_names::name_of;

/// A vector of `size` elements that stores only those at `indices`, which must be distinct.
///
/// It copies its arguments. Only the stored indices take part in a routine. While one thread changes it,
/// using it from another raises RuntimeError.
#[pyclass(module = "ndium.sparse")]
pub struct SparseVec(SparseVector);

impl SparseVec {
    fn run<R>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&SparseVector) -> ndium_core::Result<R> + Send,
    ) -> Result<R> {
        gil::overwrite(py, gil::size_of(self.0.values()), || work(&self.0))
    }

    fn change(
        &mut self,
        py: Python<'_>,
        work: impl FnOnce(&mut SparseVector) -> ndium_core::Result<()> + Send,
    ) -> Result<()> {
        gil::overwrite(py, gil::size_of(self.0.values()), || work(&mut self.0))
    }

    /// A read-only copy of the indices or the values, so that writing to it cannot seem to work.
    fn part(&self, py: Python<'_>, part: fn(&SparseVector) -> &ndium_runtime::DynRef) -> Result<Array> {
        Ok(Array::read_only(self.run(py, |x| elementwise::copy(part(x)))?.into_view()))
    }
}

#[pymethods]
impl SparseVec {
    #[new]
    fn new(py: Python<'_>, size: Integer, indices: Array, values: Array) -> Result<SparseVec> {
        let (size, values) = (size.size("SparseVec")?, floating(py, values)?);
        let indices = whole_numbers(py, indices)?;
        compute(py, gil::size_of(&values), || SparseVector::new(size, &indices, elementwise::copy(&values)?))
            .map(SparseVec)
    }

    /// The elements of a dense vector that are not zero.
    #[staticmethod]
    fn from_dense(py: Python<'_>, dense: Array) -> Result<SparseVec> {
        let dense = floating(py, dense)?;
        compute(py, gil::size_of(&dense), || SparseVector::from_dense(&dense)).map(SparseVec)
    }

    /// The vector as a dense array.
    fn toarray(&self, py: Python<'_>) -> Result<Array> {
        produce(py, UNKNOWN, || self.0.to_dense())
    }

    /// A copy on `device`.
    fn to_device(&self, py: Python<'_>, device: PyDevice) -> Result<SparseVec> {
        compute(py, UNKNOWN, || self.0.to_device(device.0)).map(SparseVec)
    }

    /// The number of elements, stored or not.
    #[getter]
    fn size(&self) -> usize {
        self.0.extent()
    }

    /// The number of stored elements.
    #[getter]
    fn nnz(&self) -> usize {
        self.0.values().layout().len()
    }

    /// The type of the values.
    #[getter]
    fn dtype(&self) -> Type {
        Type(self.0.values().dtype())
    }

    /// Where the vector is.
    #[getter]
    fn device(&self) -> PyDevice {
        PyDevice(self.0.values().device())
    }

    /// A read-only copy of the stored indices, in ascending order.
    #[getter]
    fn indices(&self, py: Python<'_>) -> Result<Array> {
        self.part(py, SparseVector::indices)
    }

    /// A read-only copy of the stored values.
    #[getter]
    fn values(&self, py: Python<'_>) -> Result<Array> {
        self.part(py, SparseVector::values)
    }

    /// The sum of the products with a dense vector.
    fn dot(&self, py: Python<'_>, dense: Array) -> Result<Literal> {
        self.run(py, |x| x.dot("dot", false, &dense)).map(Literal::of)
    }

    /// `dot`, with this vector conjugated.
    fn dotc(&self, py: Python<'_>, dense: Array) -> Result<Literal> {
        self.run(py, |x| x.dot("dotc", true, &dense)).map(Literal::of)
    }

    /// `dense += alpha * self`.
    fn axpy(&self, alpha: &Bound<'_, PyAny>, dense: Output) -> Result<()> {
        // SAFETY: the only input is this vector, which copies what it takes and gives, and so overlaps no array.
        let (factor, target) =
            (coefficient("axpy", alpha, self.dtype().0)?, unsafe { dense.0.target("axpy") }?);
        self.run(alpha.py(), |x| x.axpy(factor, target))
    }

    /// Replaces each stored `x` and the `y` of `dense` at its index with `c*x + s*y` and `c*y - s*x`.
    fn rot(&mut self, py: Python<'_>, dense: Output, c: f64, s: f64) -> Result<()> {
        // SAFETY: the only input is this vector, which copies what it takes and gives, and so overlaps no array.
        let target = unsafe { dense.0.target("rot") }?;
        self.change(py, |x| x.rot(target, [[c, s], [-s, c]]))
    }

    /// Replaces the stored values with those of `dense` at their indices.
    fn gather(&mut self, py: Python<'_>, dense: Array) -> Result<()> {
        self.change(py, |x| x.gather(&dense))
    }

    /// `gather`, which leaves zeros in `dense` where it has read.
    fn gather_and_zero(&mut self, py: Python<'_>, dense: Output) -> Result<()> {
        // SAFETY: the only input is this vector, which copies what it takes and gives, and so overlaps no array.
        let target = unsafe { dense.0.target("gather_and_zero") }?;
        self.change(py, |x| x.gather_and_zero(target))
    }

    /// Writes the stored values to their indices in `dense`.
    fn scatter(&self, py: Python<'_>, dense: Output) -> Result<()> {
        // SAFETY: the only input is this vector, which copies what it takes and gives, and so overlaps no array.
        let target = unsafe { dense.0.target("scatter") }?;
        self.run(py, |x| x.scatter(target))
    }

    /// `self *= alpha`.
    fn scal(&mut self, alpha: &Bound<'_, PyAny>) -> Result<()> {
        let factor = coefficient("scal", alpha, self.dtype().0)?;
        self.change(alpha.py(), |x| blas::scal(factor.dtype(), factor, x.values_mut().target()))
    }

    /// The Euclidean length.
    fn nrm2(&self, py: Python<'_>) -> Result<Literal> {
        self.run(py, |x| blas::nrm2(x.values().dtype(), x.values())).map(Literal::of)
    }

    /// The sum of the absolute values of all real and imaginary parts.
    fn asum(&self, py: Python<'_>) -> Result<Literal> {
        self.run(py, |x| blas::asum(x.values().dtype(), x.values())).map(Literal::of)
    }

    /// The first index of the largest element, stored or not, or None if there are no elements.
    fn iamax(&self, py: Python<'_>) -> Result<Option<usize>> {
        self.run(py, |x| x.extreme(true))
    }

    /// The first index of the smallest element, stored or not, or None if there are no elements.
    fn iamin(&self, py: Python<'_>) -> Result<Option<usize>> {
        self.run(py, |x| x.extreme(false))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> Result<(usize, Array, Array)> {
        Ok((self.size(), self.indices(py)?, self.values(py)?))
    }

    fn __repr__(&self) -> String {
        format!("SparseVec(size={}, nnz={}, dtype={})", self.size(), self.nnz(), name_of(self.dtype().0))
    }
}
