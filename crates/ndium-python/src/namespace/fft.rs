//! Fourier transforms.

use ndium_ops::fft::{self, Kind, Norm};
use pyo3::prelude::*;

use super::{floating, produce};
use crate::arguments::{self, Integer, Integers};
use crate::array::Array;
use crate::device::{PyDevice, or_cpu};
use crate::dtype::Type;
use crate::errors::{Result, value_error};
use crate::gil::{self, UNKNOWN};

#[pyfunction]
pub fn transform(
    py: Python<'_>,
    name: &str,
    x: Array,
    axes: Integers,
    lengths: Option<Integers>,
    norm: Option<&str>,
) -> Result<Array> {
    let kind = match name {
        "fft" => Kind::Fft,
        "ifft" => Kind::Ifft,
        "rfft" => Kind::Rfft,
        "irfft" => Kind::Irfft,
        "hfft" => Kind::Hfft,
        "ihfft" => Kind::Ihfft,
        _ => return value_error(format!("there is no transform {name}")),
    };
    let norm = match norm {
        None | Some("backward") => Norm::Backward,
        Some("ortho") => Norm::Ortho,
        Some("forward") => Norm::Forward,
        Some(other) => {
            return value_error(format!(
                "{name}: norm must be 'backward', 'ortho' or 'forward', not '{other}'"
            ));
        }
    };
    let length = |&len: &i128| Integer(len).size(name).map(Some);
    let lengths =
        lengths.map(|lengths| lengths.0.iter().map(length).collect::<Result<Vec<_>>>()).transpose()?;
    let x = floating(py, x)?;
    let size = if lengths.is_some() { UNKNOWN } else { gil::size_of(&x).saturating_mul(8) };
    produce(py, size, || fft::transform(kind, &x, &axes.0, lengths.as_deref(), norm))
}

#[pyfunction]
pub fn frequencies(
    py: Python<'_>,
    n: Integer,
    spacing: f64,
    real: bool,
    dtype: Type,
    device: Option<PyDevice>,
) -> Result<Array> {
    let (n, device) = (n.size(if real { "rfftfreq" } else { "fftfreq" })?, or_cpu(device));
    produce(py, gil::size_on(device, n), || fft::frequencies(device, dtype.0, n, spacing, real))
}

#[pyfunction]
pub fn shift_spectrum(py: Python<'_>, x: Array, axes: Option<Integers>, inverse: bool) -> Result<Array> {
    let axes = arguments::axes(if inverse { "ifftshift" } else { "fftshift" }, &axes, x.shape())?;
    produce(py, gil::size_of(&x), || fft::shift(&x, axes, inverse))
}
