//! New arrays from a few numbers.

use ndium_core::primitive::{Sequence, Triangle};
use ndium_core::{DType, Device, Error, Layout, Op, Order, Primitive, Result, Scalar};

pub use crate::elementwise::{full, scalar};
use crate::{Arg, DynArray, DynRef, Formula, elementwise};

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

/// A new array in C order, filled with a sequence that is defined for `dtype`.
pub(crate) fn generate(
    op: &'static str,
    sequence: Sequence,
    parameters: &[&DynRef],
    dtype: DType,
    shape: &[usize],
    device: Device,
) -> Result<DynArray> {
    DynArray::build(device, dtype, Layout::dense(op, shape, Order::C)?, |all| {
        all.dispatch(op, Primitive::Generate(sequence), parameters).map(drop)
    })
}

/// An `i64` array that holds the number of each element, in C order.
pub(crate) fn numbers(op: &'static str, device: Device, shape: &[usize]) -> Result<DynArray> {
    generate(op, Sequence::Ramp, &[], DType::I64, shape, device)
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
