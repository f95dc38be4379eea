//! Level 1. An array of any rank is the vector of its elements in logical C order.

use ndium_core::layout::INFER;
use ndium_core::primitive::Blas;
use ndium_core::{Complex, DType, Error, Op, Order, Primitive, Result, Scalar};
use ndium_runtime::{dispatch, measure, small, store};

use super::expect_field;
use crate::fold::{self, Statistic};
use crate::{Arg, DynRef, Formula, Target, elementwise};

/// Whether the primitives take these as they are, as two vectors of `dtype`.
#[inline(always)]
fn are_vectors(dtype: DType, x: &DynRef, y: &DynRef) -> bool {
    x.dtype() == dtype && y.dtype() == dtype && Blas::are_vectors(x.operand(), y.operand())
}

/// Checks that two arrays have one shape and device, and are of `dtype`.
fn expect_pair(op: &'static str, dtype: DType, x: &DynRef, y: &DynRef) -> Result<()> {
    x.operand().expect_type(op, dtype)?;
    x.expect_alike(op, y)?;
    if x.shape() == y.shape() {
        Ok(())
    } else {
        Err(Error::shape(op, "the operands differ in shape", &[x.shape(), y.shape()]))
    }
}

/// A value that was computed in the working type, as a `dtype`.
#[inline(always)]
fn narrowed(value: Scalar, dtype: DType) -> Scalar {
    if dtype == dtype.working() { value } else { Scalar::from_f64(dtype, value.to_complex().re) }
}

/// `y += alpha x`, for integers too. With a zero `alpha`, `x` is not read.
#[inline(always)]
pub fn axpy(alpha: Scalar, x: &DynRef, mut y: Target<'_>) -> Result<()> {
    if small::axpy(alpha, x, y.reborrow()).is_some() { Ok(()) } else { any_axpy(alpha, x, y) }
}

#[inline(never)]
fn any_axpy(alpha: Scalar, x: &DynRef, y: Target<'_>) -> Result<()> {
    const OP: &str = "axpy";
    #[cold]
    fn composed(alpha: Scalar, x: &DynRef, y: Target<'_>) -> Result<()> {
        expect_pair(OP, alpha.dtype(), x, &y)?;
        if alpha.to_complex() == Complex::ZERO {
            return Ok(());
        }
        let sum =
            Formula::from(alpha).binary(Op::Multiply, x).and_then(|step| step.binary(Op::Add, y.formula()));
        sum.map_err(|error| error.during(OP))?.store(OP, y)
    }
    if are_vectors(alpha.dtype(), x, &y) {
        store(OP, Blas::Axpy(alpha), &[x], y).map(drop)
    } else {
        composed(alpha, x, y)
    }
}

/// `x *= alpha`, where `alpha` is of `dtype` or of its real type.
#[inline(always)]
pub fn scal(dtype: DType, alpha: Scalar, x: Target<'_>) -> Result<()> {
    const OP: &str = "scal";
    #[cold]
    fn composed(alpha: Scalar, x: Target<'_>) -> Result<()> {
        if alpha.dtype() == x.dtype() {
            return elementwise::update(Op::Multiply, x, &Arg::Scalar(alpha), false);
        }
        // As a complex number, `alpha` would turn an infinite part into NaN in the other.
        crate::scaling::by_real(x.formula(), Op::Multiply, alpha.into())?.store(OP, x)
    }
    expect_field(OP, dtype, &x)?;
    if alpha.dtype() != dtype && alpha.dtype() != dtype.real() {
        return Err(Error::wrong_type(OP, dtype, alpha.dtype()));
    }
    if are_vectors(dtype, &x, &x) {
        store(OP, Blas::Scal(alpha), &[], x).map(drop)
    } else {
        composed(alpha, x)
    }
}

/// `y = x`.
#[inline(always)]
pub fn copy(dtype: DType, x: &DynRef, y: Target<'_>) -> Result<()> {
    if are_vectors(dtype, x, &y) {
        return store("copy", Blas::Copy, &[x], y).map(drop);
    }
    expect_pair("copy", dtype, x, &y)?;
    elementwise::assign(y, Arg::Array(x))
}

/// Exchanges `x` and `y`.
#[inline(always)]
pub fn swap<'a>(dtype: DType, x: Target<'a>, y: Target<'a>) -> Result<()> {
    change_pair("swap", Blas::Swap, dtype, [x, y])
}

/// Replaces each pair `(x, y)` with `h` times it.
#[inline(always)]
pub fn rot<'a>(op: &'static str, dtype: DType, x: Target<'a>, y: Target<'a>, h: [[f64; 2]; 2]) -> Result<()> {
    change_pair(op, Blas::Rot(h), dtype, [x, y])
}

#[inline(always)]
fn change_pair(op: &'static str, routine: Blas, dtype: DType, pair: [Target<'_>; 2]) -> Result<()> {
    #[cold]
    fn through_copies(
        op: &'static str,
        routine: Primitive<'_>,
        dtype: DType,
        [x, y]: [Target<'_>; 2],
    ) -> Result<()> {
        expect_field(op, dtype, &x).and_then(|()| expect_pair(op, dtype, &x, &y))?;
        if x.layout().is_empty() {
            return Ok(());
        }
        let (mut first, mut second) =
            (elementwise::to_order(&x, Order::C)?, elementwise::to_order(&y, Order::C)?);
        dispatch(op, routine, &[], [first.target(), second.target()])?;
        elementwise::assign(x, Arg::Array(&first)).and_then(|()| elementwise::assign(y, Arg::Array(&second)))
    }
    if !are_vectors(dtype, &pair[0], &pair[1]) {
        return through_copies(op, Primitive::Blas(routine), dtype, pair);
    }
    dispatch(op, routine, &[], pair).map(drop)
}

/// The sum of `x y`, with `x` conjugated if asked.
#[inline(always)]
pub fn dot(op: &'static str, dtype: DType, x: &DynRef, conjugate: bool, y: &DynRef) -> Result<Scalar> {
    match small::dot(dtype, x, conjugate, y) {
        Some(sum) => Ok(sum),
        None => any_dot(op, dtype, x, conjugate, y),
    }
}

#[inline(never)]
fn any_dot(op: &'static str, dtype: DType, x: &DynRef, conjugate: bool, y: &DynRef) -> Result<Scalar> {
    #[cold]
    fn composed(op: &'static str, dtype: DType, x: &DynRef, conjugate: bool, y: &DynRef) -> Result<Scalar> {
        expect_pair(op, dtype, x, y).and_then(|()| expect_field(op, dtype, x))?;
        let first = if conjugate { x.lazy().unary(Op::Conj)? } else { x.lazy() };
        fold::whole(Statistic::Sum, first.binary(Op::Multiply, y)?).map_err(|error| error.during(op))
    }
    let sum = match are_vectors(dtype, x, y) {
        true => measure(op, Blas::Dot(conjugate), &[x, y])?,
        false => composed(op, dtype, x, conjugate, y)?,
    };
    Ok(narrowed(sum, dtype))
}

/// The sum of `x y` for `f32` arrays, computed in `f64`.
pub fn wide_dot(op: &'static str, x: &DynRef, y: &DynRef) -> Result<f64> {
    expect_pair(op, DType::F32, x, y)?;
    let [x, y] = [x, y].map(|operand| operand.lazy().cast(DType::F64));
    Ok(fold::whole(Statistic::Sum, x?.binary(Op::Multiply, y?)?)?.get())
}

/// What `routine` reports of the elements, unless there are none.
#[inline(always)]
fn measured(op: &'static str, routine: Blas, dtype: DType, x: &DynRef) -> Result<Option<Scalar>> {
    #[cold]
    fn flattened(op: &'static str, routine: Primitive<'_>, x: &DynRef) -> Result<Option<Scalar>> {
        (!x.layout().is_empty()).then(|| measure(op, routine, &[&*x.view().reshape(&[INFER])?])).transpose()
    }
    expect_field(op, dtype, x)?;
    let is_in_order = x.layout().rank() == 1 || x.layout().is_contiguous(Order::C);
    Ok(if is_in_order && are_vectors(dtype, x, x) {
        Some(measure(op, routine, &[x])?)
    } else {
        flattened(op, Primitive::Blas(routine), x)?
    })
}

/// The sum of `|re| + |im|`.
#[inline(always)]
pub fn asum(dtype: DType, x: &DynRef) -> Result<Scalar> {
    Ok(measured("asum", Blas::Asum, dtype, x)?
        .map_or(Scalar::zero(dtype.real()), |sum| narrowed(sum, dtype.real())))
}

/// The Euclidean norm.
#[inline(always)]
pub fn nrm2(dtype: DType, x: &DynRef) -> Result<Scalar> {
    Ok(measured("nrm2", Blas::Nrm2, dtype, x)?
        .map_or(Scalar::zero(dtype.real()), |norm| narrowed(norm, dtype.real())))
}

/// The first index of a NaN, or else of the largest or the smallest `|re| + |im|`.
#[inline(always)]
pub fn extreme(dtype: DType, x: &DynRef, largest: bool) -> Result<Option<usize>> {
    let routine = Blas::Extreme(largest);
    Ok(measured(routine.name(), routine, dtype, x)?.map(|index| index.get::<i64>() as usize))
}
