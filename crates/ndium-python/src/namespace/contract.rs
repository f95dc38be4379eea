//! Products.

use ndium_core::layout::PerAxis;
use ndium_core::{Error, promotion};
use ndium_ops::{blas, contract};
use ndium_runtime::{Arg, DynRef, elementwise};
use pyo3::prelude::*;

use super::{produce, promoted};
use crate::arguments::{Integer, Integers};
use crate::array::Array;
use crate::dtype::expect_to_fit;
use crate::errors::{Result, value_error};
use crate::gil::{self, overwrite};
use crate::lists::List;

/// The size of a product, in passes over an element. A few of its steps take the time of one.
pub fn size_of(a: &DynRef, b: &DynRef) -> usize {
    match a.shape().last() {
        Some(&inner @ 1..) => (gil::size_of(a) / inner).saturating_mul(b.layout().len()) / 4,
        _ => gil::UNKNOWN,
    }
}

#[pyfunction]
pub fn matmul(py: Python<'_>, a: Array, b: Array) -> Result<Array> {
    let (a, b) = promoted(py, a, b)?;
    produce(py, size_of(&a, &b), || blas::matmul(a.dtype(), &a, &b))
}

/// `x @= other`.
pub fn matmul_in_place(x: &Array, other: &Bound<'_, PyAny>) -> Result<()> {
    const OP: &str = "matmul";
    // SAFETY: the only input of the job that writes is the product, which is a new array.
    let (py, target) = (other.py(), unsafe { x.target(OP) }?);
    let product = matmul(py, x.clone(), other.extract()?)?;
    expect_to_fit(OP, product.dtype(), x.dtype())?;
    if product.shape() != x.shape() {
        let problem = "the product must have the shape of the array that it replaces";
        return Err(Error::shape(OP, problem, &[product.shape(), x.shape()]).into());
    }
    overwrite(py, gil::size_of(x), || elementwise::assign_cast(target, Arg::Array(&product)))
}

#[pyfunction]
pub fn tensordot(py: Python<'_>, a: Array, b: Array, own: Integers, theirs: Integers) -> Result<Array> {
    if own.0.len() != theirs.0.len() {
        return value_error(format!("tensordot: axes {:?} cannot be paired with {:?}", own.0, theirs.0));
    }
    let ((a, b), pairs) = (promoted(py, a, b)?, own.0.into_iter().zip(theirs.0).collect::<PerAxis<_>>());
    produce(py, gil::size_of_pairs(&a, &b), || contract::tensordot(&a, &b, &pairs))
}

#[pyfunction]
pub fn vecdot(py: Python<'_>, a: Array, b: Array, axis: Integer) -> Result<Array> {
    let (a, b) = promoted(py, a, b)?;
    produce(py, gil::size_of_pairs(&a, &b), || contract::vecdot(&a, &b, axis.0))
}

#[pyfunction]
pub fn cross(py: Python<'_>, a: Array, b: Array, axis: Integer) -> Result<Array> {
    let (a, b) = promoted(py, a, b)?;
    produce(py, gil::size_of_pairs(&a, &b), || contract::cross(&a, &b, axis.0))
}

#[pyfunction]
pub fn outer(py: Python<'_>, a: Array, b: Array) -> Result<Array> {
    let (a, b) = promoted(py, a, b)?;
    produce(py, gil::size_of_pairs(&a, &b), || contract::outer(&a, &b))
}

#[pyfunction]
pub fn einsum(py: Python<'_>, subscripts: &str, operands: List<Array>) -> Result<Array> {
    let List(operands) = operands;
    if let [x] = &operands[..]
        && let Some(view) = x.einsum_view(subscripts)?.filter(|view| !view.shape().is_empty())
    {
        return Ok(view);
    }
    let dtype = promotion::common(operands.iter().map(|x| x.dtype()), []);
    let operands = operands.into_iter().map(|x| x.converted(py, dtype)).collect::<Result<Vec<_>>>()?;
    let operands: Vec<&DynRef> = operands.iter().map(|x| &**x).collect();
    let size = operands.iter().map(|x| gil::size_of(x).max(1)).fold(1, usize::saturating_mul);
    produce(py, size, || ndium_ops::einsum::einsum(subscripts, &operands))
}

#[pyfunction]
pub fn einsum_path(subscripts: &str, operands: List<Array>) -> Result<Vec<[usize; 2]>> {
    Ok(ndium_ops::einsum::order(subscripts, &operands.0.iter().map(|x| x.shape()).collect::<Vec<_>>())?)
}
