//! Convolution, interpolation, slopes, integrals and windows of sampled signals.

use ndium_core::{DType, promotion};
use ndium_ops::signal::{self, Method, Mode};
use ndium_ops::tapers::{self, Taper};
use ndium_ops::{intervals, samples};
use ndium_runtime::transfer;
use pyo3::prelude::*;

use super::create::number;
use super::{produce, promoted};
use crate::arguments::Integer;
use crate::array::Array;
use crate::device::{PyDevice, or_cpu};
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

/// `points` has the coordinates, or with no axis their spacing.
#[pyfunction]
pub fn gradient(py: Python<'_>, x: Array, axis: Integer, points: Array, second_order: bool) -> Result<Array> {
    produce(py, gil::size_of(&x), || {
        if second_order || !points.shape().is_empty() || points.dtype().real() != points.dtype() {
            return intervals::gradient(&x, axis.0, &points, second_order);
        }
        samples::gradient(&x, axis.0, transfer::item(&points)?.to_complex().re)
    })
}

#[pyfunction]
pub fn trapezoid(py: Python<'_>, y: Array, widths: Array, axis: Integer) -> Result<Array> {
    produce(py, gil::size_of(&y).max(gil::size_of(&widths)), || intervals::trapezoid(&y, &widths, axis.0))
}

#[pyfunction]
pub fn unwrap(py: Python<'_>, x: Array, axis: Integer, period: f64, least: f64) -> Result<Array> {
    produce(py, gil::size_of(&x).saturating_mul(8), || intervals::unwrap(&x, axis.0, period, least))
}

#[pyfunction]
pub fn bessel_i0(py: Python<'_>, x: Array) -> Result<Array> {
    produce(py, gil::size_of(&x).saturating_mul(64), || tapers::bessel_i0(&x))
}

#[pyfunction]
pub fn taper(py: Python<'_>, name: &str, len: Integer, beta: f64, device: Option<PyDevice>) -> Result<Array> {
    let taper = match name {
        "bartlett" => Taper::Bartlett,
        "blackman" => Taper::Blackman,
        "hamming" => Taper::Hamming,
        "hanning" => Taper::Hann,
        "kaiser" => Taper::Kaiser(beta),
        _ => return value_error(format!("there is no window {name}")),
    };
    let (len, device) = (len.size(name)?, or_cpu(device));
    produce(py, gil::size_on(device, len.saturating_mul(8)), || tapers::window(device, taper, len))
}
