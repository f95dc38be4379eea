//! Statistics beyond the plain reductions.

use ndium_core::DType;
use ndium_ops::statistics::{self as ops, Interpolation, Quantiles, Weights, skip_nan};
use ndium_ops::{compare, groups, linalg};
use ndium_runtime::transfer;
use pyo3::prelude::*;

use super::reduce::statistic;
use super::{floating, produce, promoted};
use crate::arguments::{Integer, Integers, axes};
use crate::array::Array;
use crate::dtype::expect_castable;
use crate::errors::{Raised, Result, value_error};
use crate::gil::{UNKNOWN, compute, size_of};

#[pyfunction]
pub fn nan_to_num(py: Python<'_>, x: Array, nan: f64, high: Option<f64>, low: Option<f64>) -> Result<Array> {
    produce(py, size_of(&x), || skip_nan::nan_to_num(&x, nan, [high, low]))
}

fn interpolation(name: &str) -> Result<Interpolation> {
    Ok(match name {
        "linear" => Interpolation::Linear,
        "lower" => Interpolation::Lower,
        "higher" => Interpolation::Higher,
        "nearest" => Interpolation::Nearest,
        "midpoint" => Interpolation::Midpoint,
        "inverted_cdf" => Interpolation::InvertedCdf,
        "averaged_inverted_cdf" => Interpolation::AveragedInvertedCdf,
        "closest_observation" => Interpolation::ClosestObservation,
        "interpolated_inverted_cdf" => Interpolation::InterpolatedInvertedCdf,
        "hazen" => Interpolation::Hazen,
        "weibull" => Interpolation::Weibull,
        "median_unbiased" => Interpolation::MedianUnbiased,
        "normal_unbiased" => Interpolation::NormalUnbiased,
        _ => {
            return value_error(format!(
                "quantile: {name:?} is not one of NumPy's methods, such as \"linear\""
            ));
        }
    })
}

/// The result starts with the axes of `levels`. Integers keep their type under a method that picks an element.
#[pyfunction]
pub fn quantiles(
    py: Python<'_>,
    x: Array,
    levels: Array,
    method: &str,
    skip_nan: bool,
    named: Option<Integers>,
    keep: bool,
) -> Result<Array> {
    expect_castable(levels.dtype(), DType::F64)?;
    let (op, levels) = (if skip_nan { "nanquantile" } else { "quantile" }, levels.converted(py, DType::F64)?);
    let (method, axes) = (interpolation(method)?, axes(op, &named, x.shape())?);
    let is_exact = method.picks_element() && !x.layout().is_empty();
    produce(py, size_of(&x).saturating_mul(8), || {
        let wanted = Quantiles { op, levels: &transfer::to_vec(&levels)?, method, skip_nan };
        let found = if is_exact { wanted.elements(&x, axes, keep) } else { wanted.over(&x, axes, keep) }?;
        let shape = [levels.shape(), &found.shape()[1..]].concat();
        found.reshape(&shape)
    })
}

#[pyfunction]
pub fn weighted_quantiles(
    py: Python<'_>,
    rows: Array,
    weights: Array,
    levels: Array,
    skip_nan: bool,
) -> Result<Array> {
    let levels = transfer::to_vec(&*levels.converted(py, DType::F64)?)?;
    produce(py, size_of(&rows).saturating_mul(8), || {
        ops::weighted_quantiles(&rows, &weights, &levels, skip_nan)
    })
}

#[pyfunction]
pub fn logsumexp(py: Python<'_>, x: Array, named: Option<Integers>, keep: bool) -> Result<Array> {
    let axes = axes("logsumexp", &named, x.shape())?;
    produce(py, size_of(&x), || ops::logsumexp(&x, axes, keep))
}

#[pyfunction]
pub fn entropy(
    py: Python<'_>,
    p: Array,
    q: Option<Array>,
    named: Option<Integers>,
    keep: bool,
) -> Result<Array> {
    let (p, q) = match q {
        Some(q) => promoted(py, p, q).map(|(p, q)| (p, Some(q)))?,
        None => (p, None),
    };
    let axes = axes("entropy", &named, p.shape())?;
    produce(py, size_of(&p), || ops::entropy(&p, q.as_deref(), axes, keep))
}

#[pyfunction]
pub fn average(
    py: Python<'_>,
    x: Array,
    weights: Array,
    named: Option<Integers>,
    keep: bool,
) -> Result<Array> {
    let (axes, x) = (axes("average", &named, x.shape())?, promoted(py, x, weights.clone())?.0);
    produce(py, size_of(&x), || ops::average(&x, &weights, axes, keep))
}

#[pyfunction]
pub fn cov(
    py: Python<'_>,
    x: Array,
    axis: Integer,
    correction: f64,
    frequencies: Option<Array>,
    reliabilities: Option<Array>,
) -> Result<Array> {
    let weights = Weights { frequencies: frequencies.as_deref(), reliabilities: reliabilities.as_deref() };
    produce(py, size_of(&x).saturating_mul(8), || ops::covariance(&x, axis.0, correction, weights))
}

#[pyfunction]
pub fn corrcoef(py: Python<'_>, x: Array, axis: Integer) -> Result<Array> {
    produce(py, size_of(&x).saturating_mul(8), || ops::correlation(&x, axis.0))
}

/// `parameter` is the correction, the order or the limit.
#[pyfunction]
pub fn rescale(
    py: Python<'_>,
    name: &str,
    x: Array,
    parameter: f64,
    named: Option<Integers>,
) -> Result<Array> {
    let axes = |op| axes(op, &named, x.shape());
    match name {
        "standardize" => produce(py, size_of(&x), || ops::standardize(&x, axes("standardize")?, parameter)),
        "normalize" => produce(py, size_of(&x), || ops::normalize(&x, parameter, axes("normalize")?)),
        "clip_by_norm" => {
            produce(py, size_of(&x), || ops::clip_by_norm(&x, parameter, axes("clip_by_norm")?))
        }
        _ => value_error(format!("there is no rescaling {name}")),
    }
}

#[pyfunction]
pub fn pca(py: Python<'_>, x: Array, count: Integer) -> Result<[Array; 4]> {
    let (x, count) = (floating(py, x)?, count.size("pca")?);
    let linalg::Pca { mean, components, variances, ratios } =
        compute(py, UNKNOWN, || linalg::pca(&x, count))?;
    Ok([mean, components, variances, ratios].map(Array::from))
}

#[pyfunction]
pub fn segment(
    py: Python<'_>,
    name: &str,
    x: Array,
    numbers: Array,
    count: Option<Integer>,
) -> Result<Array> {
    let (statistic, count) = (statistic(name, 0.0)?, count.map(|count| count.size("segment")).transpose()?);
    produce(py, size_of(&x), || groups::segment(statistic, &x, &numbers, count))
}

#[pyfunction]
pub fn bincount(py: Python<'_>, numbers: Array, weights: Option<Array>, least: Integer) -> Result<Array> {
    let least = least.size("bincount")?;
    produce(py, size_of(&numbers), || groups::bincount(&numbers, weights.as_deref(), least))
}

/// The edges of `count` equal bins over `range`, or else over that of `x`.
#[pyfunction]
pub fn bin_edges(
    py: Python<'_>,
    x: Array,
    count: Integer,
    range: Option<[Bound<'_, PyAny>; 2]>,
) -> Result<Array> {
    const OP: &str = "histogram";
    let end = |end: &Bound<'_, PyAny>| super::create::number(OP, end).map(|end| end.parts()[0]);
    let range = range.map(|[low, high]| Ok::<_, Raised>([end(&low)?, end(&high)?])).transpose()?;
    let count = count.size(OP)?;
    produce(py, size_of(&x).max(count), || ops::even_edges(&x, count, range))
}

#[pyfunction]
pub fn bin_numbers(py: Python<'_>, x: Array, edges: Array) -> Result<Array> {
    produce(py, size_of(&x).saturating_mul(8), || ops::bin_numbers(&x, &*ops::given_edges(&edges)?))
}

#[pyfunction]
pub fn histogram(
    py: Python<'_>,
    x: Array,
    edges: Array,
    weights: Option<Array>,
    density: bool,
) -> Result<Array> {
    let work = if density { ops::density } else { ops::histogram };
    produce(py, size_of(&x).saturating_mul(8), || work(&x, &*ops::given_edges(&edges)?, weights.as_deref()))
}

#[pyfunction]
pub fn join_variables(py: Python<'_>, a: Array, b: Array) -> Result<Array> {
    produce(py, size_of(&a).saturating_add(size_of(&b)), || ops::join_variables("cov", [&a, &b]))
}

#[pyfunction]
pub fn fits_float64(py: Python<'_>, x: Array) -> Result<bool> {
    compute(py, size_of(&x), || compare::fits_f64(&x))
}
