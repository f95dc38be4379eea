//! Softmax, normalisation, convolution and pooling.

use ndium_core::{DType, promotion};
use ndium_ops::nn::{self as ops, Affine, Padding, Window};
use pyo3::prelude::*;

use super::{floating, produce};
use crate::arguments::{Integer, Integers};
use crate::array::Array;
use crate::errors::Result;
use crate::gil::{UNKNOWN, size_of};

/// `x` and its parameters in their common type, which is at least `least`.
fn alike<const N: usize>(
    py: Python<'_>,
    x: Array,
    mut others: [Option<Array>; N],
    least: DType,
) -> Result<(Array, [Option<Array>; N])> {
    let dtype = promotion::common(others.iter().flatten().chain([&x]).map(|x| x.dtype()).chain([least]), []);
    for other in &mut others {
        *other = other.take().map(|other| other.converted(py, dtype)).transpose()?;
    }
    Ok((x.converted(py, dtype)?, others))
}

#[pyfunction]
pub fn softmax(py: Python<'_>, x: Array, axis: Integer, logarithm: bool) -> Result<Array> {
    let x = floating(py, x)?;
    produce(py, size_of(&x), || ops::softmax(&x, axis.0, logarithm))
}

#[pyfunction]
pub fn row_norm(
    py: Python<'_>,
    x: Array,
    centred: bool,
    vectors: [Option<Array>; 2],
    epsilon: f64,
) -> Result<Array> {
    let least = x.dtype().mean();
    let (x, [weight, bias]) = alike(py, x, vectors, least)?;
    let affine = Affine { epsilon, weight: weight.as_deref(), bias: bias.as_deref() };
    produce(py, size_of(&x), || ops::row_norm(&x, centred, affine))
}

/// `vectors` are the mean, the variance, the weight and the bias.
#[pyfunction]
pub fn batch_norm(
    py: Python<'_>,
    x: Array,
    axis: Integer,
    vectors: [Option<Array>; 4],
    epsilon: f64,
) -> Result<Array> {
    let least = x.dtype().mean();
    let (x, [mean, variance, weight, bias]) = alike(py, x, vectors, least)?;
    let moments = mean.as_deref().zip(variance.as_deref()).map(Into::into);
    let affine = Affine { epsilon, weight: weight.as_deref(), bias: bias.as_deref() };
    produce(py, size_of(&x), || ops::batch_norm(&x, axis.0, moments, affine))
}

/// The stride, the dilation, and the padding before and after each axis, or `None` for "same".
type Moves = (Integers, Integers, Option<Vec<[Integer; 2]>>);

fn window(op: &str, (stride, dilation, widths): Moves) -> Result<Window> {
    let pair = |[before, after]: [Integer; 2]| Ok([before.size(op)?, after.size(op)?]);
    let widths = widths.map(|widths| widths.into_iter().map(pair).collect::<Result<_>>()).transpose()?;
    let padding = widths.map_or(Padding::Same, Padding::Widths);
    Ok(Window { stride: stride.sizes(op)?.into_vec(), dilation: dilation.sizes(op)?.into_vec(), padding })
}

#[pyfunction]
pub fn conv(
    py: Python<'_>,
    x: Array,
    filters: Array,
    bias: Option<Array>,
    groups: Integer,
    moves: Moves,
) -> Result<Array> {
    let (x, [bias]) = alike(py, x, [bias], filters.dtype())?;
    let (filters, groups, window) =
        (filters.converted(py, x.dtype())?, groups.size("conv")?, window("conv", moves)?);
    produce(py, UNKNOWN, || ops::conv(&x, &filters, bias.as_deref(), groups, &window))
}

#[pyfunction]
pub fn max_pool(py: Python<'_>, x: Array, size: Integers, moves: Moves) -> Result<Array> {
    let (size, window) = (size.sizes("max_pool")?, window("max_pool", moves)?);
    produce(py, size_of(&x), || ops::max_pool(&x, &size, &window))
}

#[pyfunction]
pub fn avg_pool(py: Python<'_>, x: Array, size: Integers, moves: Moves, skip_padding: bool) -> Result<Array> {
    let (x, size, window) = (floating(py, x)?, size.sizes("avg_pool")?, window("avg_pool", moves)?);
    produce(py, size_of(&x), || ops::avg_pool(&x, &size, &window, skip_padding))
}

#[pyfunction]
pub fn im2col(py: Python<'_>, x: Array, size: Integers, moves: Moves) -> Result<Array> {
    let (size, window) = (size.sizes("im2col")?, window("im2col", moves)?);
    produce(py, size_of(&x), || ops::im2col(&x, &size, &window))
}

#[pyfunction]
pub fn col2im(
    py: Python<'_>,
    columns: Array,
    extents: Integers,
    size: Integers,
    moves: Moves,
) -> Result<Array> {
    let (extents, size, window) = (extents.sizes("col2im")?, size.sizes("col2im")?, window("col2im", moves)?);
    produce(py, size_of(&columns), || ops::col2im(&columns, &extents, &size, &window))
}
