//! The sparse matrix behind the classes of `ndium.sparse`, which convert their operands to one type first.

use std::ops::Bound as End;

use ndium_core::Op;
use ndium_core::layout::Index;
use ndium_ops::sparse::{Format, SparseMatrix};
use ndium_runtime::{Arg, DynRef, elementwise};
use pyo3::prelude::*;

use super::blas::{Output, coefficient};
use super::floating;
use super::linalg::norm_named;
use crate::arguments::Integer;
use crate::array::Array;
use crate::device::PyDevice;
use crate::dtype::{Type, expect_castable};
use crate::errors::{Result, value_error};
use crate::gil::{self, UNKNOWN, compute};

#[pyclass(module = "ndium._core", name = "SparseMatrix", frozen)]
pub struct Matrix(pub SparseMatrix);

fn format_named(name: &str) -> Result<Format> {
    match [Format::Coo, Format::Csr, Format::Csc].into_iter().find(|format| format.to_string() == name) {
        Some(format) => Ok(format),
        None => value_error(format!("the format must be 'coo', 'csr' or 'csc', not '{name}'")),
    }
}

fn extents([rows, columns]: [Integer; 2]) -> Result<[usize; 2]> {
    Ok([rows.size("sparse")?, columns.size("sparse")?])
}

fn build(py: Python<'_>, work: impl FnOnce() -> ndium_core::Result<SparseMatrix> + Send) -> Result<Matrix> {
    compute(py, UNKNOWN, work).map(Matrix)
}

impl Matrix {
    /// The size of a product with `dense`.
    pub fn size_with(&self, dense: &DynRef) -> usize {
        let own = self.0.shape().into_iter().fold(self.0.nnz(), usize::saturating_add);
        gil::size_on(self.0.device(), own)
            .saturating_mul(dense.shape().iter().skip(1).max().copied().unwrap_or(1).max(1))
    }
}

#[pymethods]
impl Matrix {
    #[staticmethod]
    fn from_triplets(
        py: Python<'_>,
        format: &str,
        shape: [Integer; 2],
        rows: Array,
        columns: Array,
        values: Array,
    ) -> Result<Matrix> {
        let (format, shape, values) = (format_named(format)?, extents(shape)?, floating(py, values)?);
        build(py, || SparseMatrix::from_triplets(format, shape, [&rows, &columns], &values))
    }

    #[staticmethod]
    fn from_compressed(
        py: Python<'_>,
        format: &str,
        shape: [Integer; 2],
        starts: Array,
        indices: Array,
        values: Array,
    ) -> Result<Matrix> {
        let (major, shape, values) =
            (usize::from(format_named(format)? == Format::Csc), extents(shape)?, floating(py, values)?);
        build(py, || SparseMatrix::from_compressed(major, shape, &starts, &indices, &values))
    }

    #[staticmethod]
    fn from_dense(py: Python<'_>, format: &str, dense: Array) -> Result<Matrix> {
        let (format, dense) = (format_named(format)?, floating(py, dense)?);
        build(py, || SparseMatrix::from_dense(format, &dense))
    }

    #[staticmethod]
    fn from_diagonals(
        py: Python<'_>,
        format: &str,
        shape: [Integer; 2],
        diagonals: Vec<(Integer, Array)>,
    ) -> Result<Matrix> {
        let (format, shape) = (format_named(format)?, extents(shape)?);
        build(py, || {
            SparseMatrix::from_diagonals(
                format,
                shape,
                &diagonals.iter().map(|(offset, values)| (offset.0, &**values)).collect::<Vec<_>>(),
            )
        })
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.shape().into()
    }

    #[getter]
    fn dtype(&self) -> Type {
        Type(self.0.dtype())
    }

    #[getter]
    fn device(&self) -> PyDevice {
        PyDevice(self.0.device())
    }

    #[getter]
    fn format(&self) -> String {
        self.0.format().to_string()
    }

    fn values(&self) -> Array {
        Array::read_only(self.0.values())
    }

    /// A copy. Some libraries write through DLPack whatever it says, and kernels trust the structure.
    fn coordinates(&self, py: Python<'_>, columns: bool) -> Result<Array> {
        compute(py, UNKNOWN, || {
            Ok(Array::read_only(elementwise::copy(&*self.0.coordinates(columns.into())?)?.into_view()))
        })
    }

    /// A copy, as for the coordinates.
    fn starts(&self, py: Python<'_>) -> Result<Option<Array>> {
        let copy =
            compute(py, UNKNOWN, || self.0.starts().map(|starts| elementwise::copy(&starts)).transpose())?;
        Ok(copy.map(|starts| Array::read_only(starts.into_view())))
    }

    fn transposed(&self) -> Matrix {
        Matrix(self.0.transposed())
    }

    fn to_format(&self, py: Python<'_>, format: &str) -> Result<Matrix> {
        let format = format_named(format)?;
        build(py, || self.0.to_format(format))
    }

    fn to_device(&self, py: Python<'_>, device: PyDevice) -> Result<Matrix> {
        build(py, || self.0.to_device(device.0))
    }

    fn cast(&self, py: Python<'_>, dtype: Type) -> Result<Matrix> {
        expect_castable(self.0.dtype(), dtype.0)?;
        build(py, || self.0.cast(dtype.0))
    }

    fn with_values(&self, py: Python<'_>, values: Array) -> Result<Matrix> {
        build(py, || self.0.with_values(elementwise::cast(&values, values.dtype().mean())?))
    }

    fn pruned(&self, py: Python<'_>) -> Result<Matrix> {
        build(py, || self.0.pruned())
    }

    fn to_dense(&self, py: Python<'_>) -> Result<Array> {
        super::produce(py, UNKNOWN, || self.0.to_dense())
    }

    fn diagonal(&self, py: Python<'_>, offset: Integer) -> Result<Array> {
        super::produce(py, UNKNOWN, || self.0.diagonal(offset.0))
    }

    fn sum_along(&self, py: Python<'_>, axis: Integer) -> Result<Array> {
        super::produce(py, UNKNOWN, || self.0.sum_along(axis.0))
    }

    fn jacobi(&self, py: Python<'_>) -> Result<Matrix> {
        build(py, || self.0.jacobi())
    }

    fn norm(&self, order: &Bound<'_, PyAny>) -> Result<Array> {
        let norm = norm_named(order)?;
        super::produce(order.py(), UNKNOWN, || self.0.norm(norm))
    }

    fn take(&self, py: Python<'_>, positions: Array, axis: Integer) -> Result<Matrix> {
        build(py, || self.0.take(&positions, axis.0))
    }

    /// The positions from `low` up to `high`, starting from the last if `step` is negative.
    fn slice(
        &self,
        py: Python<'_>,
        low: Integer,
        high: Integer,
        step: Integer,
        axis: Integer,
    ) -> Result<Matrix> {
        build(py, || {
            self.0.slice(Index::Range { start: low.0, end: End::Excluded(high.0), step: step.0 }, axis.0)
        })
    }

    fn matmul(&self, py: Python<'_>, dense: Array) -> Result<Array> {
        super::produce(py, self.size_with(&dense), || self.0.matmul(&dense))
    }

    fn left_matmul(&self, py: Python<'_>, dense: Array) -> Result<Array> {
        super::produce(py, UNKNOWN, || self.0.left_matmul(&dense))
    }

    fn gemm(
        &self,
        alpha: &Bound<'_, PyAny>,
        conjugated: bool,
        b: Array,
        beta: &Bound<'_, PyAny>,
        c: Output,
    ) -> Result<()> {
        const OP: &str = "gemm";
        let (py, Output(c)) = (alpha.py(), c);
        let (alpha, beta) = (coefficient(OP, alpha, self.0.dtype())?, coefficient(OP, beta, self.0.dtype())?);
        if c.may_overlap(&self.0.values()) {
            return value_error("gemm: the output shares memory with the sparse matrix; write to a copy");
        }
        // SAFETY: the matrix lends only its values, which have just been checked, and `b` is set apart from `c` here.
        let (b, target) = (b.apart(py, &c)?, unsafe { c.target(OP) }?);
        compute(py, self.size_with(&b), || self.0.gemm(alpha, conjugated, &b, beta, target))
    }

    fn scaled(&self, py: Python<'_>, dense: Array, divide: bool) -> Result<Matrix> {
        build(py, || self.0.scaled(if divide { Op::Divide } else { Op::Multiply }, Arg::Array(&dense)))
    }

    fn combine(&self, py: Python<'_>, name: &str, other: &Matrix) -> Result<Matrix> {
        let operation = match name {
            "add" => SparseMatrix::add,
            "subtract" => SparseMatrix::subtract,
            "multiply" => SparseMatrix::multiply,
            "matmul" => SparseMatrix::matmul_sparse,
            "kron" => SparseMatrix::kron,
            _ => return value_error(format!("there is no operation {name}")),
        };
        build(py, || operation(&self.0, &other.0))
    }
}
