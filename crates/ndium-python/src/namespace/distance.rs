//! Distances.

use ndium_core::layout::broadcast_shapes;
use ndium_ops::distance::{self as ops, Metric};
use pyo3::prelude::*;

use super::{produce, promoted};
use crate::arguments::{self, Integers};
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil;

fn metric(name: &str, p: Option<f64>) -> Result<Metric> {
    Ok(match (name, p) {
        ("minkowski", _) => Metric::Minkowski(p.unwrap_or(2.0)),
        (_, Some(_)) => {
            return value_error(format!("`p` is the order of the metric \"minkowski\", not of {name:?}"));
        }
        ("euclidean", _) => Metric::Euclidean,
        ("sqeuclidean", _) => Metric::SquaredEuclidean,
        ("cityblock" | "manhattan", _) => Metric::Manhattan,
        ("chebyshev", _) => Metric::Chebyshev,
        ("cosine", _) => Metric::Cosine,
        ("correlation", _) => Metric::Correlation,
        ("hamming", _) => Metric::Hamming,
        ("jaccard", _) => Metric::Jaccard,
        ("ruzicka", _) => Metric::Ruzicka,
        _ => return value_error(format!("there is no metric {name:?}; `help(ndium.cdist)` lists them")),
    })
}

#[pyfunction]
pub fn distance(
    py: Python<'_>,
    a: Array,
    b: Array,
    name: &str,
    p: Option<f64>,
    axes: Option<Integers>,
    keep: bool,
) -> Result<Array> {
    let ((a, b), metric) = (promoted(py, a, b)?, metric(name, p)?);
    let axes = arguments::axes("distance", &axes, &broadcast_shapes("distance", &[a.shape(), b.shape()])?)?;
    produce(py, gil::size_of_pairs(&a, &b), || ops::along(metric, &a, &b, axes, keep))
}

#[pyfunction]
pub fn cdist(py: Python<'_>, a: Array, b: Array, name: &str, p: Option<f64>) -> Result<Array> {
    let ((a, b), metric) = (promoted(py, a, b)?, metric(name, p)?);
    produce(py, gil::size_of_pairs(&a, &b), || ops::all_pairs(metric, &a, &b))
}

#[pyfunction]
pub fn pdist(py: Python<'_>, x: Array, name: &str, p: Option<f64>) -> Result<Array> {
    let metric = metric(name, p)?;
    produce(py, gil::size_of(&x).saturating_pow(2), || ops::distinct_pairs(metric, &x))
}
