//! Sorting, searching and sets.

use ndium_ops::{DynRef, mask, order, promotion, search, set, transfer};
use pyo3::prelude::*;

use super::{produce, promoted};
use crate::arguments::{self, Integer, Integers};
use crate::array::Array;
use crate::errors::Result;
use crate::gil::{self, compute};

crate::export!(sort, argsort, searchsorted, unique, isin, nonzero, find, partition, top_k);

/// Roughly how many passes ordering an array is worth.
fn size_of(x: &DynRef) -> usize {
    gil::size_of(x).saturating_mul(8)
}

#[pyfunction]
fn sort(py: Python<'_>, x: Array, axis: Integer, descending: bool) -> Result<Array> {
    produce(py, size_of(&x), || order::sort(&x, axis.0, descending))
}

#[pyfunction]
fn argsort(py: Python<'_>, x: Array, axis: Integer, descending: bool) -> Result<Array> {
    produce(py, size_of(&x), || order::argsort(&x, axis.0, descending))
}

#[pyfunction]
fn searchsorted(
    py: Python<'_>,
    x: Array,
    sorter: Option<Array>,
    values: Array,
    right: bool,
) -> Result<Array> {
    let dtype = promotion::promote(x.dtype(), values.dtype());
    let values = values.converted(py, dtype)?;
    produce(py, size_of(&values), || search::places(&x, sorter.as_deref(), &values, right))
}

/// The values, and then those of the indices, the inverse and the counts that are wanted.
#[pyfunction]
fn unique(py: Python<'_>, x: Array, indices: bool, inverse: bool, counts: bool) -> Result<Vec<Array>> {
    let found = compute(py, size_of(&x), || set::unique(&x, set::Wanted { indices, inverse, counts }))?;
    let parts = [Some(found.values), found.indices, found.inverse, found.counts];
    Ok(parts.into_iter().flatten().map(Array::from).collect())
}

#[pyfunction]
fn isin(py: Python<'_>, x: Array, members: Array) -> Result<Array> {
    let (x, members) = promoted(py, x, members)?;
    produce(py, size_of(&x).max(size_of(&members)), || set::isin(&x, &members))
}

#[pyfunction]
fn nonzero(py: Python<'_>, x: Array) -> Result<Vec<Array>> {
    Ok(compute(py, gil::size_of(&x), || mask::nonzero(&x))?.into_iter().map(Array::from).collect())
}

#[pyfunction]
fn find(py: Python<'_>, x: Array, last: bool, axes: Option<Integers>, keep: bool) -> Result<Array> {
    let axes = arguments::axes(if last { "last_nonzero" } else { "first_nonzero" }, &axes, x.shape())?;
    produce(py, gil::size_of(&x), || mask::find(&x, last, axes, keep))
}

#[pyfunction]
fn partition(py: Python<'_>, x: Array, ranks: Array, axis: Integer, places: bool) -> Result<Array> {
    let ranks: Vec<_> = transfer::to_vec::<i64>(&ranks)?.into_iter().map(i128::from).collect();
    produce(py, size_of(&x), || order::partition(&x, &ranks, axis.0, places))
}

#[pyfunction]
fn top_k(py: Python<'_>, x: Array, k: Integer, axis: Integer, greatest: bool) -> Result<[Array; 2]> {
    let k = k.size("top_k")?;
    Ok(compute(py, size_of(&x), || order::top_k(&x, k, axis.0, greatest))?.map(Array::from))
}
