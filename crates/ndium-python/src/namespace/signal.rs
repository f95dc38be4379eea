//! Convolution, interpolation and slopes of sampled signals.

use ndium_core::{DType, promotion};
use ndium_ops::samples;
use ndium_ops::signal::{self, Method, Mode};
use pyo3::prelude::*;

use super::create::number;
use super::{produce, promoted};
use crate::arguments::Integer;
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil;

#[pyfunction]
pub fn convolve(
    py: Python<'_>,
    a: Array,
    b: Array,
    mode: &str,
    method: &str,
    correlate: bool,
) -> Result<Array> {
    let mode = match mode {
        "full" => Mode::Full,
        "same" => Mode::Same,
        "valid" => Mode::Valid,
        _ => return value_error(format!("the mode is full, same or valid, not {mode:?}")),
    };
    let method = match method {
        "auto" => Method::Auto,
        "direct" => Method::Direct,
        "fft" => Method::Fft,
        _ => return value_error(format!("the method is auto, direct or fft, not {method:?}")),
    };
    let ((a, b), work) = (promoted(py, a, b)?, if correlate { signal::correlate } else { signal::convolve });
    produce(py, gil::size_of_pairs(&a, &b), || work(&a, &b, mode, method))
}

#[pyfunction]
pub fn interp(
    py: Python<'_>,
    x: Array,
    knots: Array,
    values: Array,
    outside: [Option<Bound<'_, PyAny>>; 2],
) -> Result<Array> {
    let scalar = |end: Bound<'_, PyAny>| {
        let end = number("interp", &end)?;
        end.to_scalar(promotion::promote_literal(DType::F64, end.kind()))
    };
    let [before, after] = outside.map(|end| end.map(scalar).transpose());
    let outside = [before?, after?];
    produce(py, gil::size_of(&x).saturating_mul(8), || samples::interpolate(&x, &knots, &values, outside))
}

#[pyfunction]
pub fn gradient(py: Python<'_>, x: Array, axis: Integer, spacing: f64) -> Result<Array> {
    produce(py, gil::size_of(&x), || samples::gradient(&x, axis.0, spacing))
}
