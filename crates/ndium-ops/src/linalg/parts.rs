//! Triangles, adjoints and rearranged rows, from array operations alone.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Triangle;
use ndium_core::{DType, Device, Kind, Op, Order, Result, Scalar};

use super::stack::{joined, split};
pub(super) use crate::blas::product as matmul;
use crate::fold::greatest;
use crate::scaling::{exponents, reduced};
use crate::{Arg, DynArray, DynRef, DynView, Formula, create, elementwise, transfer};

/// An array of `shape` that holds the number of each element, in C order.
pub(super) fn numbers(device: Device, shape: &[usize]) -> Result<DynArray> {
    create::numbers("arange", device, shape)
}

/// Numbers from 0 to 2 with no pattern, which are the same at every call.
pub(super) fn irregular(device: Device, shape: &[usize], dtype: DType) -> Result<DynArray> {
    let counts = Formula::from(numbers(device, shape)?).cast(DType::F64)?;
    counts.unary(Op::Square)?.unary(Op::Cos)?.with_constant(Op::Add, 1.0)?.cast(dtype)?.evaluate()
}

/// The permutation that moves nothing, along the last axis of `shape`.
pub(super) fn unmoved(device: Device, shape: &[usize]) -> Result<DynArray> {
    let mut order = create::zeros("permutation", device, shape, DType::I64)?;
    if !order.layout().is_empty() {
        let one = numbers(device, &shape[shape.len() - 1..])?;
        elementwise::assign(order.view_mut().target(), Arg::Array(&one))?;
    }
    Ok(order)
}

/// Whether `op(row, column)` holds, for each element of the matrices of `x`.
pub(super) fn compare_indices(x: &DynRef, op: Op) -> Result<Formula<'static>> {
    // One side of an empty array may be too long to count.
    if x.layout().is_empty() {
        return create::zeros(op.name(), x.device(), x.shape(), DType::Bool).map(Formula::from);
    }
    let [rows, columns] = split(x).1;
    Formula::from(numbers(x.device(), &[rows, 1])?).binary(op, numbers(x.device(), &[columns])?)
}

/// `x` where `kept` holds, and zero elsewhere.
pub(super) fn masked<'a>(kept: Formula<'a>, x: Formula<'a>) -> Result<Formula<'a>> {
    let zero = Scalar::zero(x.dtype());
    kept.select(x, zero)
}

/// One triangle of `x`, with zeros in the other.
pub(super) fn triangle(x: &DynRef, triangle: Triangle) -> Result<Formula<'_>> {
    masked(
        compare_indices(x, if triangle == Triangle::Lower { Op::GreaterEqual } else { Op::LessEqual })?,
        x.lazy(),
    )
}

/// The Hermitian matrices of which `x` holds one triangle.
pub(super) fn hermitian(x: &DynRef, triangle: Triangle) -> Result<DynArray> {
    let mirrored = Formula::from(x.view().transposed()).unary(Op::Conj)?;
    let stored = compare_indices(x, if triangle == Triangle::Lower { Op::Greater } else { Op::Less })?;
    let diagonal = x.lazy().unary(Op::RealPart)?.cast(x.dtype())?;
    compare_indices(x, Op::Equal)?.select(diagonal, stored.select(x.view(), mirrored)?)?.evaluate()
}

/// The conjugate transposes, which are a copy only if they are complex.
pub(super) fn adjoint(x: &DynRef) -> Result<DynView<'_>> {
    let is_complex = x.dtype().kind() == Kind::Complex;
    Ok(if is_complex { elementwise::unary(Op::Conj, x)?.into_view() } else { x.view() }.transposed())
}

/// One identity matrix of order `n`, to go with `model`.
pub(super) fn identity(model: &DynRef, n: usize) -> Result<DynArray> {
    create::eye(model.device(), model.dtype(), &[n, n], 0)
}

/// `value` in the shape `each`, for each matrix of `model`.
pub(super) fn filled(model: &DynRef, each: &[usize], value: Scalar) -> Result<DynArray> {
    create::full("full", model.device(), &joined(split(model).0, each), Order::C, value)
}

/// Row `i` of each result is row `order[.., i]` of that matrix of `x`. The batch axes broadcast.
pub(super) fn take_rows(x: &DynRef, order: &DynRef) -> Result<DynArray> {
    let (own, [rows, columns]) = split(x);
    let firsts = Formula::from(numbers(x.device(), &joined(own, &[1]))?);
    let indices = firsts.binary(Op::Multiply, Scalar::new(rows as i64))?.binary(Op::Add, order.view())?;
    let all_rows = x.view().reshape(&[own.iter().product::<usize>() * rows, columns])?;
    crate::take(&all_rows, &*indices.evaluate()?, 0)
}

/// The order that sorts small integers along their last axis. They make a trip to the host.
pub(super) fn sorting_order(keys: &DynRef) -> Result<DynArray> {
    let len = keys.shape()[keys.layout().rank() - 1].max(1);
    let mut order = transfer::to_vec::<i64>(&*elementwise::cast(keys, DType::I64)?)?;
    for row in order.chunks_mut(len) {
        row.iter_mut().zip(0..).for_each(|(key, place)| *key = *key * len as i64 + place);
        row.sort_unstable();
        row.iter_mut().for_each(|key| *key = key.rem_euclid(len as i64));
    }
    transfer::into_device(DynArray::from_vec(order, keys.shape())?, keys.device())
}

/// The real or complex type of double precision that goes with `dtype`.
pub(super) fn double(dtype: DType) -> DType {
    if dtype.kind() == Kind::Complex { DType::ComplexF64 } else { DType::F64 }
}

/// The given axes of `x`, counted from the end.
pub(super) fn axes_of(x: &DynRef, axes: &[i128]) -> Result<AxisSet> {
    AxisSet::resolve("reduce", axes.iter().copied(), x.shape())
}

/// `x` with its largest element over `axes` brought near 1, and the exponents that undo that.
pub(super) fn normalised<'a>(x: &'a DynRef, axes: &[i128]) -> Result<(Formula<'a>, DynArray)> {
    let exponents = exponents(greatest(x.lazy().unary(Op::Abs)?, axes_of(x, axes)?)?)?;
    Ok((reduced(x.lazy(), &exponents)?, exponents))
}
