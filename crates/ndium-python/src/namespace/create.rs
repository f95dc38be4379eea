//! Creation.

use ndium_core::primitive::Triangle;
use ndium_core::{DType, Kind, promotion};
use ndium_ops::{create, ranges};
use ndium_runtime::elementwise;
use pyo3::prelude::*;

use super::produce;
use crate::Object;
use crate::arguments::{Integer, Integers};
use crate::array::{Array, AsArray, order_named};
use crate::device::{PyDevice, or_cpu};
use crate::dtype::{Type, expect_castable};
use crate::errors::{Result, type_error};
use crate::gil::{self, UNKNOWN};
use crate::literal::Literal;
use crate::operand::{Operand, common};

/// A Python number, or the element of an array with no axes.
pub fn number(op: &str, object: &Object<'_>) -> Result<Literal> {
    let operand = Operand::new(op, object)?;
    match (operand.number(), operand.array()) {
        (Some(number), _) => Ok(number),
        (_, Some(array)) if array.shape().is_empty() => {
            gil::compute(object.py(), gil::size_of(array), || ndium_runtime::transfer::item(array))
                .map(Literal::of)
        }
        _ => type_error(format!("{op}: expected a single number, not an array")),
    }
}

#[pyfunction]
#[pyo3(signature = (shape, value, dtype, device, order = "C"))]
pub fn full(
    shape: Integers,
    value: &Object<'_>,
    dtype: Option<Type>,
    device: Option<PyDevice>,
    order: &str,
) -> Result<AsArray> {
    const OP: &str = "full";
    let (shape, device, order) = (shape.sizes(OP)?, or_cpu(device), order_named(order)?);
    let dtype = match dtype {
        Some(Type(dtype)) => dtype,
        None => common([&Operand::new(OP, value)?]),
    };
    let size = gil::size_on(device, shape.iter().fold(1, |len, &extent| extent.saturating_mul(len)));
    let scalar = number(OP, value)?.to_scalar(dtype)?;
    produce(value.py(), size, || create::full(OP, device, &shape, order, scalar)).map(AsArray)
}

#[pyfunction]
pub fn eye(
    py: Python<'_>,
    shape: Integers,
    offset: Integer,
    dtype: Type,
    device: Option<PyDevice>,
) -> Result<Array> {
    let shape = shape.sizes("eye")?;
    produce(py, UNKNOWN, || create::eye(or_cpu(device), dtype.0, &shape, offset.0))
}

#[pyfunction]
pub fn arange(
    py: Python<'_>,
    bounds: [Object<'_>; 3],
    dtype: Option<Type>,
    device: Option<PyDevice>,
) -> Result<Array> {
    let [start, stop, step] = bounds.each_ref().map(|bound| number("arange", bound));
    let (bounds, device) = ([start?, stop?, step?], or_cpu(device));
    let dtype = dtype.map_or(promotion::common([DType::I64], bounds.map(Literal::kind)), |dtype| dtype.0);
    if bounds.iter().any(|bound| bound.kind() == Kind::Complex) {
        return type_error("arange: the bounds must be real; use `linspace` for complex numbers");
    }
    let [start, stop, step] = bounds.map(|bound| bound.to_complex().re);
    let size = gil::size_on(device, ((stop - start) / step) as usize);
    produce(py, size, || ranges::arange(device, bounds.map(|bound| bound.parts()[0]), None, dtype))
}

#[pyfunction]
pub fn linspace(
    ends: [Object<'_>; 2],
    len: Integer,
    endpoint: bool,
    dtype: Option<Type>,
    device: Option<PyDevice>,
) -> Result<Array> {
    const OP: &str = "linspace";
    let (py, len, device) = (ends[0].py(), len.size(OP)?, or_cpu(device));
    let ends = [number(OP, &ends[0])?, number(OP, &ends[1])?];
    let natural = promotion::common([DType::F64], ends.map(Literal::kind));
    let dtype = dtype.map_or(natural, |dtype| dtype.0);
    expect_castable(natural, dtype)?;
    let ends = ends.map(Literal::parts);
    produce(py, gil::size_on(device, len), || ranges::linspace(device, dtype, ends, len, endpoint))
}

#[pyfunction]
pub fn triangle(py: Python<'_>, x: Array, upper: bool, offset: Integer) -> Result<Array> {
    let kept = if upper { Triangle::Upper } else { Triangle::Lower };
    produce(py, gil::size_of(&x), || create::triangle(&x, kept, offset.0))
}

#[pyfunction]
pub fn to_order(py: Python<'_>, x: Array, order: &str) -> Result<AsArray> {
    let order = order_named(order)?;
    produce(py, gil::size_of(&x), || elementwise::to_order(&x, order)).map(AsArray)
}
