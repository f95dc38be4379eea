//! New arrays from a few numbers.

use ndium_core::backend::{Sequence, Triangle};
use ndium_core::layout::MAX_ELEMENTS;
use ndium_core::{Complex, DType, Device, Error, Kind, Layout, Op, Order, Result, Scalar, with_type};

pub use crate::launch::scalar;
use crate::{Arg, DynArray, DynRef, Formula, elementwise, groups, launch};

/// `value` everywhere.
pub fn full(
    op: &'static str,
    device: Device,
    shape: &[usize],
    order: Order,
    value: Scalar,
) -> Result<DynArray> {
    elementwise::fill(device, Layout::dense(op, shape, order)?, value)
}

/// Zeros, in C order.
pub fn zeros(op: &'static str, device: Device, shape: &[usize], dtype: DType) -> Result<DynArray> {
    full(op, device, shape, Order::C, Scalar::zero(dtype))
}

/// Ones on the diagonal of the last two axes that lies `offset` above the main one, and zeros elsewhere.
pub fn eye(device: Device, dtype: DType, shape: &[usize], offset: i128) -> Result<DynArray> {
    let mut matrix = zeros("eye", device, shape, dtype)?;
    elementwise::assign(matrix.view_mut().diagonal_at(offset)?.target(), Arg::Scalar(Scalar::one(dtype)))?;
    Ok(matrix)
}

/// Square matrices of zeros, with the last axis of `x` on the diagonal that lies `offset` above the main one.
pub fn diag(x: &DynRef, offset: i128) -> Result<DynArray> {
    const OP: &str = "diag";
    let (len, batch) = x
        .shape()
        .split_last()
        .ok_or_else(|| Error::shape(OP, "the array must have an axis", &[x.shape()]))?;
    let side = len.saturating_add(offset.unsigned_abs().try_into().unwrap_or(usize::MAX));
    let mut matrices = zeros(OP, x.device(), &[batch, &[side; 2]].concat(), x.dtype())?;
    elementwise::assign(matrices.view_mut().diagonal_at(offset)?.target(), Arg::Array(x))?;
    Ok(matrices)
}

/// Each label as a one among zeros, along a new last axis. Without a number of `classes`, the greatest label is last.
pub fn one_hot(labels: &DynRef, classes: Option<usize>, dtype: DType) -> Result<DynArray> {
    const OP: &str = "one_hot";
    let (labels, classes) = groups::checked(OP, labels, classes)?;
    let labels = labels.expand_dims(-1)?;
    if labels.layout().is_empty() {
        return zeros(
            OP,
            labels.device(),
            &[&labels.shape()[..labels.layout().rank() - 1], &[classes]].concat(),
            dtype,
        );
    }
    ramp(OP, labels.device(), classes)?.binary(Op::Equal, labels)?.cast(dtype)?.evaluate()
}

/// An `i64` array that holds the number of each element, in C order.
pub(crate) fn numbers(op: &'static str, device: Device, shape: &[usize]) -> Result<DynArray> {
    launch::generate(op, Sequence::Ramp, DType::I64, shape, device)
}

/// 0 to `len - 1`, as `i64`.
pub(crate) fn ramp(op: &'static str, device: Device, len: usize) -> Result<Formula<'static>> {
    numbers(op, device, &[len]).map(Formula::from)
}

/// A copy with zeros outside one triangle of each matrix. The triangle reaches to the diagonal that lies
/// `offset` above the main one.
pub fn triangle(x: &DynRef, kept: Triangle, offset: i128) -> Result<DynArray> {
    let (op, compare) =
        if kept == Triangle::Lower { ("tril", Op::LessEqual) } else { ("triu", Op::GreaterEqual) };
    let [.., rows, columns] = *x.shape() else {
        return Err(Error::shape(op, "a matrix needs two axes", &[x.shape()]));
    };
    if x.layout().is_empty() {
        return elementwise::copy(x);
    }
    let offset = Scalar::new(offset.clamp(-(rows as i128), columns as i128) as i64);
    let edge = Formula::from(numbers(op, x.device(), &[rows, 1])?).binary(Op::Add, offset)?.evaluate()?;
    ramp(op, x.device(), columns)?
        .binary(compare, edge)?
        .select(x.view(), Scalar::zero(x.dtype()))?
        .evaluate()
}

/// `start`, `start + step` and so on, up to but not including `stop`. The three are real and of one type.
pub fn arange(device: Device, [start, stop, step]: [Scalar; 3]) -> Result<DynArray> {
    let dtype = start.dtype();
    if !matches!(dtype.kind(), Kind::Signed | Kind::Unsigned | Kind::Float) {
        return Err(Error::unsupported_type("arange", dtype));
    }
    let exact = |value: Scalar| with_type!(integer, dtype, T => i128::from(value.get::<T>()));
    if let [Some(start), Some(stop), Some(step)] = [start, stop, step].map(exact) {
        return progression(device, dtype, start, step, count("arange", [start, stop, step])?);
    }
    let [first, last, stride] = [start, stop, step].map(|value| value.to_complex().re);
    let len = ((last - first) / stride).ceil();
    if !(stride.is_finite() && len.is_finite() && len <= MAX_ELEMENTS as f64) {
        return Err(cannot_count("arange", [start, stop, step]));
    }
    // The last value may round to `stop`, or past it.
    let reaches_stop = |len: usize| {
        let value = Scalar::from_f64(dtype, (len - 1) as f64 * stride + first).to_complex().re;
        if stride > 0.0 { value >= last } else { value <= last }
    };
    // A step far beyond the range can make their quotient underflow.
    let len = (len as usize).max(1);
    let steps = ramp("arange", device, len - usize::from(reaches_stop(len)))?.cast(DType::F64)?;
    steps.with_constant(Op::Multiply, stride)?.with_constant(Op::Add, first)?.cast(dtype)?.evaluate()
}

fn cannot_count(op: &'static str, [start, stop, step]: [impl std::fmt::Debug; 3]) -> Error {
    Error::argument(op, format!("cannot count from {start:?} to {stop:?} by {step:?}"))
}

/// How many of `start`, `start + step` and so on come before `stop`. Each has at most 65 bits.
pub fn count(op: &'static str, [start, stop, step]: [i128; 3]) -> Result<usize> {
    let len = (stop - start + step - step.signum()).checked_div(step).map(|len| len.max(0));
    let len = len.filter(|&len| len <= MAX_ELEMENTS as i128);
    len.map(|len| len as usize).ok_or_else(|| cannot_count(op, [start, stop, step]))
}

/// The first `len` of the integers `start`, `start + step` and so on, converted to `dtype`.
pub fn progression(device: Device, dtype: DType, start: i128, step: i128, len: usize) -> Result<DynArray> {
    let ends = [start, start + (len as i128 - 1).max(0) * step];
    // Integers may wrap on the way, and still arrive at the right value.
    let (working, [start, step]) = if ends.iter().all(|&end| i64::try_from(end).is_ok()) {
        (DType::I64, [start, step].map(|value| Scalar::new(value as i64)))
    } else if ends.iter().all(|&end| end >= 0) {
        (DType::U64, [start, step].map(|value| Scalar::new(value as u64)))
    } else {
        (DType::F64, [start, step].map(|value| Scalar::new(value as f64)))
    };
    let steps = ramp("arange", device, len)?.cast(working)?.binary(Op::Multiply, step)?;
    steps.binary(Op::Add, start)?.cast(dtype)?.evaluate()
}

/// `len` evenly spaced values from exactly `start` towards `stop`. With `endpoint`, the last is exactly `stop`.
pub fn linspace(
    device: Device,
    dtype: DType,
    [start, stop]: [Complex<f64>; 2],
    len: usize,
    endpoint: bool,
) -> Result<DynArray> {
    if let Some(end) = [start, stop].into_iter().find(|end| !end.is_finite()) {
        let end = if end.im == 0.0 { end.re.to_string() } else { end.to_string() };
        return Err(Error::argument("linspace", format!("the ends must be finite, not {end}")));
    }
    let last = len.saturating_sub(endpoint.into()).max(1) as f64;
    let index = ramp("linspace", device, len)?.cast(DType::F64)?;
    let part = |start: f64, stop: f64| {
        // The distance between the ends can overflow where half of it does not.
        let scale = if (stop - start).is_finite() { 1.0 } else { 2.0 };
        let offset = index.clone().with_constant(Op::Multiply, (stop / scale - start / scale) / last)?;
        let inner = offset.with_constant(Op::Add, start / scale)?.with_constant(Op::Multiply, scale)?;
        let inner = index.clone().with_constant(Op::Equal, 0.0)?.select(Scalar::new(start), inner)?;
        index.clone().with_constant(Op::Equal, last)?.select(Scalar::new(stop), inner)
    };
    let values = match dtype.kind() {
        Kind::Complex => part(start.re, stop.re)?.binary(Op::Compose, part(start.im, stop.im)?)?,
        Kind::Signed | Kind::Unsigned => part(start.re, stop.re)?.unary(Op::Floor)?,
        _ => part(start.re, stop.re)?,
    };
    values.cast(dtype)?.evaluate()
}
