//! Products that sum over chosen axes, or over none.

use ndium_core::layout::{AxisSet, INFER, Index, PerAxis, resolve_axis};
use ndium_core::{Error, Op, Result};
use ndium_runtime::small::{self, watched};

use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, DynView, Formula, blas, elementwise, expect, manipulate};

/// The sum of products over pairs of axes, one of `a` and one of `b`. The result has the other axes of
/// `a`, and then those of `b`.
pub fn tensordot(a: &DynRef, b: &DynRef, pairs: &[(i128, i128)]) -> Result<DynArray> {
    const OP: &str = "tensordot";
    a.expect_alike(OP, b)?;
    let (own, theirs): (PerAxis<_>, PerAxis<_>) = pairs.iter().copied().unzip();
    let (left, right) = (summed_last(a, &own)?, summed_last(b, &theirs)?);
    let [(rows, inner), (columns, other_inner)] =
        [&left, &right].map(|x| x.shape().split_at(x.layout().rank() - pairs.len()));
    if inner != other_inner {
        let problem = format!("axes {own:?} of the first differ in extent from {theirs:?} of the second");
        return Err(Error::shape(OP, problem, &[a.shape(), b.shape()]));
    }
    let shape = [rows, columns].concat();
    let [rows, inner, columns] = [rows, inner, columns].map(|axes| axes.iter().product());
    let (left, right) = (left.reshape(&[rows, inner])?, right.reshape(&[columns, inner])?.transposed());
    blas::product(&left, &right).and_then(|c| c.reshape(&shape)).map_err(|error| error.during(OP))
}

fn summed_last<'a>(x: &'a DynRef, summed: &[i128]) -> Result<DynView<'a>> {
    let last: PerAxis<_> = (-(summed.len() as i128)..0).collect();
    x.view().move_axes(summed, &last).map_err(|error| error.during("tensordot"))
}

/// Both operands with their `axis` last, where it must have one extent.
fn vectors<'a>(op: &'static str, a: &'a DynRef, b: &'a DynRef, axis: i128) -> Result<[DynView<'a>; 2]> {
    a.expect_alike(op, b)?;
    expect::number(op, a.dtype())?;
    let extent = |x: &DynRef| resolve_axis(op, axis, x.shape()).map(|axis| x.shape()[axis]);
    if extent(a)? != extent(b)? {
        return Err(Error::shape(
            op,
            format!("the operands differ along axis {axis}"),
            &[a.shape(), b.shape()],
        ));
    }
    Ok([a.view().move_axes(&[axis], &[-1])?, b.view().move_axes(&[axis], &[-1])?])
}

/// The sum of `conj(a) * b` along `axis`. The other axes broadcast.
pub fn vecdot(a: &DynRef, b: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "vecdot";
    if let Some(sum) = watched(OP, &[a, b], || small::vecdot(a.dtype(), a, b, axis)) {
        return Ok(sum);
    }
    let [a, b] = vectors(OP, a, b, axis)?;
    let dtype = a.dtype();
    let a = if dtype == dtype.real() { a.into() } else { Formula::from(a).unary(Op::Conj)? };
    let products = a.binary(Op::Multiply, b).map_err(|error| error.during(OP))?;
    let last = AxisSet::resolve(OP, [-1], products.shape())?;
    elementwise::into_dtype(reduce::over(Statistic::Sum, products, last, false)?, dtype)
}

/// The cross products of the vectors of three elements along `axis`. The other axes broadcast.
pub fn cross(a: &DynRef, b: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "cross";
    if let Some(product) = watched(OP, &[a, b], || small::cross(a.dtype(), a, b, axis)) {
        return Ok(product);
    }
    let [u, v] = vectors(OP, a, b, axis)?;
    if u.shape().last() != Some(&3) {
        return Err(Error::shape(OP, format!("axis {axis} must have extent 3"), &[a.shape(), b.shape()]));
    }
    let product = |i: i128, j: i128| {
        let [left, right] = [(&u, i), (&v, j)].map(|(x, i)| x.clone().slice_axis(OP, -1, Index::At(i % 3)));
        Formula::from(left?).binary(Op::Multiply, right?).map_err(|error| error.during(OP))
    };
    let part = |i: i128| {
        Ok(product(i + 1, i + 2)?.binary(Op::Subtract, product(i + 2, i + 1)?)?.evaluate()?.into_view())
    };
    manipulate::stack(&(0..3).map(part).collect::<Result<Vec<_>>>()?, axis, a.dtype())
}

/// The product of each element of the vector `a` with each of the vector `b`.
pub fn outer(a: &DynRef, b: &DynRef) -> Result<DynArray> {
    const OP: &str = "outer";
    if [a, b].map(|x| x.layout().rank()) != [1, 1] {
        return Err(Error::shape(OP, "the operands must be vectors", &[a.shape(), b.shape()]));
    }
    let column = a.view().reshape(&[INFER, 1])?;
    elementwise::of_arrays(Op::Multiply, &column, b).map_err(|error| error.during(OP))
}
