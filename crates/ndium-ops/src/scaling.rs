//! Exact scaling by powers of two, which keeps composed operations in range.

use ndium_core::{DType, Kind, Op, Result, Scalar};

use crate::{DynArray, DynRef, Formula};

/// The distance from 1 to the next number, in the type that `dtype` is computed in.
pub(crate) fn epsilon(dtype: DType) -> f64 {
    if dtype.real() == DType::F64 { f64::EPSILON } else { f32::EPSILON.into() }
}

/// The greatest `e` for which both `2^e` and `2^-e` are normal numbers.
pub(crate) fn exponent_limit(dtype: DType) -> f64 {
    if dtype.real() == DType::F64 { 1022.0 } else { 126.0 }
}

pub(crate) fn log2(x: DynArray) -> Result<Formula<'static>> {
    Formula::from(x).unary(Op::Log)?.with_constant(Op::Multiply, std::f64::consts::LOG2_E)
}

/// The binary exponents of `sizes`, to within one, clamped to [`exponent_limit`].
pub(crate) fn exponents(sizes: DynArray) -> Result<DynArray> {
    let limit = exponent_limit(sizes.dtype());
    log2(sizes)?
        .unary(Op::Floor)?
        .with_constant(Op::Maximum, -limit)?
        .with_constant(Op::Minimum, limit)?
        .evaluate()
}

/// `2^exponents`, in an array so that it is not computed again for each element that it is broadcast to.
fn powers(exponents: Formula<'_>) -> Result<DynArray> {
    Formula::from(Scalar::from_f64(exponents.dtype(), 2.0)).binary(Op::Pow, exponents)?.evaluate()
}

/// `op(x, factor)` for a real `factor`, on each part of a complex `x`.
pub(crate) fn by_real<'a>(x: Formula<'a>, op: Op, factor: Formula<'a>) -> Result<Formula<'a>> {
    if x.dtype().kind() != Kind::Complex {
        return x.binary(op, factor);
    }
    let real = x.clone().unary(Op::RealPart)?.binary(op, factor.clone())?;
    real.binary(Op::Compose, x.unary(Op::ImagPart)?.binary(op, factor)?)
}

/// `x 2^exponents`, in two steps, since the power alone may be out of range.
pub(crate) fn shifted<'a>(x: Formula<'a>, exponents: Formula<'_>) -> Result<Formula<'a>> {
    let half = exponents.clone().with_constant(Op::Multiply, 0.5)?.unary(Op::Floor)?;
    let rest = powers(exponents.binary(Op::Subtract, half.clone())?)?;
    by_real(by_real(x, Op::Multiply, powers(half)?.into())?, Op::Multiply, rest.into())
}

/// `x 2^-exponents`, for results of [`exponents`].
pub(crate) fn reduced<'a>(x: Formula<'a>, exponents: &DynRef) -> Result<Formula<'a>> {
    by_real(x, Op::Multiply, powers(exponents.lazy().unary(Op::Negative)?)?.into())
}
