//! Views, and arrays that join, repeat or choose the elements of others.

use ndium_core::layout::{self, AxisSet, PerAxis};
use ndium_core::{Order, Reduction};
use ndium_ops::pad::Pad;
use ndium_ops::{create, flat_index, manipulate, subscripts};
use ndium_runtime::{DynRef, DynView, elementwise, transfer};
use pyo3::prelude::*;
use pyo3::types::PyList;

use super::{produce, whole_numbers};
use crate::arguments::{self, Integer, Integers};
use crate::array::{Array, AsArray};
use crate::dtype::Type;
use crate::errors::{Result, value_error};
use crate::gil::{self, UNKNOWN};
use crate::lists::{List, listed};

#[pyfunction]
pub fn reshape(py: Python<'_>, x: Array, shape: Integers, copy: Option<bool>) -> Result<AsArray> {
    let shape = x.layout().infer_shape("reshape", &shape.inferred()?)?;
    match (copy, x.layout().reshape(&shape)) {
        (None | Some(false), Some(_)) => Ok(x.reshape(&shape)?),
        (Some(false), None) => value_error("reshape: a copy is needed, but copy=False"),
        _ => produce(py, gil::size_of(&x), || elementwise::to_order(&x, Order::C)?.reshape(&shape)),
    }
    .map(AsArray)
}

#[pyfunction]
pub fn permute(x: Array, order: Integers) -> Result<AsArray> {
    Ok(AsArray(x.permute(&order.0).map_err(|error| error.during("permute_dims"))?))
}

#[pyfunction]
pub fn move_axes(x: Array, sources: Integers, destinations: Integers) -> Result<AsArray> {
    Ok(AsArray(x.move_axes(&sources.0, &destinations.0)?))
}

#[pyfunction]
pub fn expand_dims(x: Array, axes: Integers) -> Result<AsArray> {
    const OP: &str = "expand_dims";
    let mut expanded = PerAxis::from(x.shape());
    expanded.extend(axes.0.iter().map(|_| 1));
    layout::Layout::dense(OP, &expanded, Order::C)?;
    let new = AxisSet::resolve(OP, axes.0.iter().copied(), &expanded)?;
    let mut added = (0..expanded.len()).filter(|&axis| new.contains(axis));
    Ok(AsArray(added.try_fold(x, |x, axis| x.expand_dims(axis as i128))?))
}

#[pyfunction]
pub fn squeeze(x: Array, axes: Integers) -> Result<AsArray> {
    let axes = AxisSet::resolve("squeeze", axes.0, x.shape())?;
    Ok(AsArray(x.squeeze(axes)?))
}

#[pyfunction]
pub fn flip(x: Array, axes: Option<Integers>) -> Result<AsArray> {
    let axes = arguments::axes("flip", &axes, x.shape())?;
    Ok(AsArray(x.flip(axes)?))
}

#[pyfunction]
pub fn diagonal(x: Array, offset: Integer) -> Result<Array> {
    Ok(Array::read_only(x.shared().diagonal_at(offset.0)?))
}

#[pyfunction]
pub fn broadcast_to(x: Array, shape: Integers) -> Result<AsArray> {
    Ok(AsArray(Array::read_only(x.shared().broadcast_to(&shape.sizes("broadcast_to")?)?)))
}

#[pyfunction]
pub fn broadcast_shapes(shapes: List<Integers>) -> Result<Vec<usize>> {
    const OP: &str = "broadcast_shapes";
    let List(shapes) = List::collect(shapes.0.iter().map(|shape| shape.sizes(OP)))?;
    Ok(layout::broadcast_shapes(OP, &List::collect(shapes.iter().map(|shape| Ok(&shape[..])))?.0)?.into_vec())
}

fn views(arrays: List<Array>) -> Result<Vec<DynView<'static>>> {
    Ok(List::collect(arrays.0.iter().map(|x| Ok(x.shared())))?.0)
}

#[pyfunction]
pub fn meshgrid(vectors: List<Array>) -> Result<Vec<Array>> {
    Ok(manipulate::meshgrid(&views(vectors)?)?.into_iter().map(Array::read_only).collect())
}

/// Concatenates, or with `stacked` stacks.
#[pyfunction]
pub fn join(py: Python<'_>, parts: List<Array>, axis: Integer, dtype: Type, stacked: bool) -> Result<Array> {
    let parts = views(parts)?;
    let size = parts.iter().map(|part| gil::size_of(part).max(1)).fold(0, usize::saturating_add);
    produce(py, size, || match stacked {
        true => manipulate::stack(&parts, axis.0, dtype.0),
        false => manipulate::concat("concat", &parts, axis.0, dtype.0),
    })
}

#[pyfunction]
pub fn tile(py: Python<'_>, x: Array, counts: Integers) -> Result<AsArray> {
    let counts = counts.sizes("tile")?;
    produce(py, counts.iter().copied().fold(gil::size_of(&x), usize::saturating_mul), || {
        manipulate::tile(&x, &counts)
    })
    .map(AsArray)
}

#[pyfunction]
pub fn repeat(x: Array, counts: &Bound<'_, PyAny>, axis: Integer) -> Result<Array> {
    let py = counts.py();
    if counts.is_instance_of::<pyo3::types::PyInt>() {
        let count = counts.extract::<Integer>()?.size("repeat")?;
        return produce(py, gil::size_of(&x).saturating_mul(count), || manipulate::repeat(&x, count, axis.0));
    }
    let counts = counts.extract::<Array>()?;
    produce(py, UNKNOWN, || manipulate::repeat_by(&x, &counts, axis.0))
}

#[pyfunction]
pub fn roll(py: Python<'_>, x: Array, shifts: Integers, axes: Integers) -> Result<Array> {
    let len = match (shifts.0.len(), axes.0.len()) {
        (1, len) | (len, 1) => len,
        (given, len) if given == len => len,
        (given, len) => return value_error(format!("roll: there are {given} shifts for {len} axes")),
    };
    let pairs: PerAxis<_> =
        axes.0.iter().copied().cycle().zip(shifts.0.iter().copied().cycle()).take(len).collect();
    produce(py, gil::size_of(&x), || manipulate::roll(&x, &pairs))
}

#[pyfunction]
pub fn diff(py: Python<'_>, x: Array, order: Integer, axis: Integer) -> Result<Array> {
    let order = order.size("diff")?;
    produce(py, gil::size_of(&x).saturating_mul(order.max(1)), || manipulate::diff(&x, order, axis.0))
}

#[pyfunction]
pub fn take(py: Python<'_>, x: Array, indices: Array, axis: Integer) -> Result<Array> {
    let indices = whole_numbers(py, indices)?;
    produce(py, gil::size_of_pairs(&x, &indices), || ndium_ops::take(&x, &indices, axis.0))
}

#[pyfunction]
pub fn take_along_axis(py: Python<'_>, x: Array, indices: Array, axis: Integer) -> Result<Array> {
    let size = gil::size_of_pairs(&x, &indices);
    produce(py, size, || ndium_ops::take_along_axis(&x, &indices, axis.0))
}

#[pyfunction]
pub fn put_along_axis(py: Python<'_>, x: Array, indices: Array, values: Array, axis: Integer) -> Result<()> {
    // SAFETY: the inputs are the indices and the values, which are set apart from `x` here.
    let (target, indices, values) =
        (unsafe { x.target("put_along_axis") }?, indices.apart(py, &x)?, values.apart(py, &x)?);
    let size = gil::size_of_pairs(&x, &indices);
    gil::overwrite(py, size, || ndium_ops::put_along_axis(target, &indices, &values, axis.0))
}

#[pyfunction]
pub fn may_share_memory(a: Array, b: Array) -> bool {
    a.may_overlap(&b)
}

#[pyfunction]
pub fn rot90(x: Array, turns: Integer, from: Integer, to: Integer) -> Result<Array> {
    Ok(x.rot90(turns.0, [from.0, to.0])?)
}

#[pyfunction]
pub fn windows(x: Array, axis: Integer, size: Integer) -> Result<Array> {
    const OP: &str = "sliding_window_view";
    Ok(Array::read_only(
        x.shared().windows(axis.0, [size.size(OP)?, 1, 1]).map_err(|error| error.during(OP))?,
    ))
}

#[pyfunction]
pub fn split(py: Python<'_>, x: Array, axis: Integer, count: Integer) -> Result<Bound<'_, PyList>> {
    listed(py, x.split(axis.0, count.size("split")?)?.map(Ok))
}

#[pyfunction]
pub fn pad(py: Python<'_>, x: Array, widths: Vec<[Integer; 2]>, mode: &str, value: Array) -> Result<AsArray> {
    let widths = widths.into_iter().map(|[before, after]| Ok([before.size("pad")?, after.size("pad")?]));
    let widths = widths.collect::<Result<Vec<_>>>()?;
    let fill = match mode {
        "constant" => Pad::Constant(transfer::item(&*value.converted(py, x.dtype())?)?),
        "edge" => Pad::Edge,
        "reflect" => Pad::Reflect,
        "symmetric" => Pad::Symmetric,
        "wrap" => Pad::Wrap,
        _ => {
            return value_error(format!(
                "pad: the mode is constant, edge, reflect, symmetric or wrap, not {mode:?}"
            ));
        }
    };
    produce(py, UNKNOWN, || ndium_ops::pad::pad(&x, &widths, fill)).map(AsArray)
}

#[pyfunction]
pub fn diag(py: Python<'_>, x: Array, offset: Integer) -> Result<Array> {
    produce(py, UNKNOWN, || create::diag(&x, offset.0))
}

#[pyfunction]
pub fn one_hot(py: Python<'_>, labels: Array, classes: Option<Integer>, dtype: Type) -> Result<Array> {
    let (labels, classes) =
        (whole_numbers(py, labels)?, classes.map(|classes| classes.size("one_hot")).transpose()?);
    produce(py, UNKNOWN, || ndium_ops::groups::one_hot(&labels, classes, dtype.0))
}

#[pyfunction]
pub fn gather_nd(py: Python<'_>, x: Array, indices: Array) -> Result<Array> {
    produce(py, gil::size_of_pairs(&x, &indices), || subscripts::gather_nd(&x, &indices))
}

#[pyfunction]
pub fn scatter(
    name: &str,
    x: &Bound<'_, PyAny>,
    key: &Bound<'_, PyAny>,
    values: &Bound<'_, PyAny>,
) -> Result<()> {
    let reduction = match name {
        "add" => Reduction::Sum,
        "multiply" => Reduction::Product,
        "min" => Reduction::Min,
        "max" => Reduction::Max,
        _ => return value_error(format!("there is no scatter by {name}")),
    };
    crate::indexing::accumulate(&crate::out::written(name, x)?.0, key, values, reduction)
}

#[pyfunction]
pub fn unravel_index(py: Python<'_>, flat: Array, shape: Integers) -> Result<Vec<Array>> {
    let shape = shape.sizes("unravel_index")?;
    let indices = gil::compute(py, gil::size_of(&flat), || flat_index::unravel(&flat, &shape))?;
    Ok(indices.into_iter().map(Array::from).collect())
}

#[pyfunction]
pub fn ravel_multi_index(py: Python<'_>, indices: List<Array>, shape: Integers) -> Result<Array> {
    let List(indices): List<&DynRef> = List::collect(indices.0.iter().map(|along| Ok(&**along)))?;
    let (shape, size) = (shape.sizes("ravel_multi_index")?, indices.iter().map(|along| gil::size_of(along)));
    produce(py, size.fold(1, usize::saturating_mul), || flat_index::ravel(&indices, &shape))
}
