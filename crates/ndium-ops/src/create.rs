//! New arrays from a few numbers.

use ndium_core::backend::{Sequence, Triangle};
use ndium_core::{DType, Device, Error, Layout, Op, Order, Result, Scalar};

pub use crate::launch::scalar;
use crate::{Arg, DynArray, DynRef, Formula, elementwise, groups, launch, ranges};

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

/// The first `len` of the integers `start`, `start + step` and so on, converted to `dtype`.
pub fn progression(device: Device, dtype: DType, start: i128, step: i128, len: usize) -> Result<DynArray> {
    ranges::integers(ramp("arange", device, len)?, start, step, len)?.cast(dtype)?.evaluate()
}
