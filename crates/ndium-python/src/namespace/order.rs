//! Sorting, searching and sets.

use ndium_ops::{equal_nan, lookup, mask, order, set};
use ndium_runtime::{DynRef, transfer};
use pyo3::prelude::*;

use super::produce;
use crate::arguments::{self, Integer, Integers};
use crate::array::Array;
use crate::errors::Result;
use crate::gil::{self, compute};

/// Roughly how many passes ordering an array is worth.
fn size_of(x: &DynRef) -> usize {
    gil::size_of(x).saturating_mul(8)
}

#[pyfunction]
pub fn sort(py: Python<'_>, x: Array, axis: Integer, descending: bool) -> Result<Array> {
    produce(py, size_of(&x), || order::sort(&x, axis.0, descending))
}

#[pyfunction]
pub fn argsort(py: Python<'_>, x: Array, axis: Integer, descending: bool) -> Result<Array> {
    produce(py, size_of(&x), || order::argsort(&x, axis.0, descending))
}

#[pyfunction]
pub fn searchsorted(
    py: Python<'_>,
    x: Array,
    sorter: Option<Array>,
    values: Array,
    right: bool,
) -> Result<Array> {
    produce(py, size_of(&values), || lookup::searchsorted(&x, sorter.as_deref(), &values, right))
}

#[pyfunction]
pub fn digitize(py: Python<'_>, x: Array, edges: Array, right: bool) -> Result<Array> {
    produce(py, size_of(&x).max(gil::size_of(&edges)), || lookup::digitize(&x, &edges, right))
}

/// The values, and then those of the indices, the inverse and the counts that are wanted.
#[pyfunction]
#[pyo3(signature = (x, indices, inverse, counts, equal_nan = false))]
pub fn unique(
    py: Python<'_>,
    x: Array,
    indices: bool,
    inverse: bool,
    counts: bool,
    equal_nan: bool,
) -> Result<Vec<Array>> {
    let unique = if equal_nan { equal_nan::unique } else { set::unique };
    let found = compute(py, size_of(&x), || unique(&x, set::Wanted { indices, inverse, counts }))?;
    let parts = [Some(found.values), found.indices, found.inverse, found.counts];
    Ok(parts.into_iter().flatten().map(Array::from).collect())
}

#[pyfunction]
pub fn isin(py: Python<'_>, x: Array, members: Array) -> Result<Array> {
    produce(py, size_of(&x).max(size_of(&members)), || lookup::isin(&x, &members))
}

#[pyfunction]
pub fn nonzero(py: Python<'_>, x: Array) -> Result<Vec<Array>> {
    Ok(compute(py, gil::size_of(&x), || mask::nonzero(&x))?.into_iter().map(Array::from).collect())
}

#[pyfunction]
pub fn find(py: Python<'_>, x: Array, last: bool, axes: Option<Integers>, keep: bool) -> Result<Array> {
    let axes = arguments::axes(if last { "last_nonzero" } else { "first_nonzero" }, &axes, x.shape())?;
    produce(py, gil::size_of(&x), || mask::find(&x, last, axes, keep))
}

#[pyfunction]
pub fn partition(py: Python<'_>, x: Array, ranks: Array, axis: Integer, indices: bool) -> Result<Array> {
    let ranks: Vec<_> = transfer::to_vec::<i64>(&ranks)?.into_iter().map(i128::from).collect();
    produce(py, size_of(&x), || order::partition(&x, &ranks, axis.0, indices))
}

#[pyfunction]
pub fn top_k(py: Python<'_>, x: Array, k: Integer, axis: Integer, greatest: bool) -> Result<[Array; 2]> {
    let k = k.size("top_k")?;
    Ok(compute(py, size_of(&x), || order::top_k(&x, k, axis.0, greatest))?.map(Array::from))
}
