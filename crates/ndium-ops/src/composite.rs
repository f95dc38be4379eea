//! Element-wise functions that are formulas of a few ops. Each takes operands of any types, with NumPy's promotion.

use std::f64::consts::PI;

use ndium_core::promotion::{promote, smallest_float};
use ndium_core::{Function, Op, Result, Scalar};

use crate::Formula;
use crate::mixed::{self, converted};

/// `sin(pi x) / (pi x)`, and 1 at zero.
pub fn sinc(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = x.dtype().mean();
    let angle = converted(x, dtype.working())?.with_constant(Op::Multiply, PI)?;
    let ratio = angle.clone().unary(Op::Sin)?.binary(Op::Divide, angle.clone())?;
    converted(angle.with_constant(Op::Equal, 0.0)?.select(Scalar::one(dtype.working()), ratio)?, dtype)
}

/// The argument of a complex number, from `-pi` to `pi`.
pub fn angle(z: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = smallest_float(z.dtype());
    let z = converted(z, dtype)?;
    z.clone().unary(Op::ImagPart)?.binary(Op::Atan2, z.unary(Op::RealPart)?)
}

/// Radians as degrees.
pub fn to_degrees(x: Formula<'_>) -> Result<Formula<'_>> {
    scaled(x, 180.0 / PI)
}

/// Degrees as radians.
pub fn to_radians(x: Formula<'_>) -> Result<Formula<'_>> {
    scaled(x, PI / 180.0)
}

/// The product is taken in the working type, so that the factor is not rounded to half precision.
fn scaled(x: Formula<'_>, factor: f64) -> Result<Formula<'_>> {
    let dtype = smallest_float(x.dtype());
    converted(converted(x, dtype.working())?.with_constant(Op::Multiply, factor)?, dtype)
}

/// 2 to the power `x`.
pub fn exp2(x: Formula<'_>) -> Result<Formula<'_>> {
    let two = Scalar::from_f64(smallest_float(x.dtype()), 2.0);
    mixed::binary(Function { name: "exp2", ..Function::of(Op::Pow) }, two.into(), x)
}

/// The lesser of each pair. It is NaN only if both are.
pub fn fmin<'a>(a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    skipping_nan(Function { name: "fmin", ..Function::of(Op::Minimum) }, a, b)
}

/// The greater of each pair. It is NaN only if both are.
pub fn fmax<'a>(a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    skipping_nan(Function { name: "fmax", ..Function::of(Op::Maximum) }, a, b)
}

fn skipping_nan<'a>(extreme: Function, a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    let dtype = promote(a.dtype(), b.dtype());
    let (a, b) = (converted(a, dtype)?, converted(b, dtype)?);
    let result = mixed::binary(extreme, a.clone(), b.clone())?;
    if !dtype.is_field() {
        return Ok(result);
    }
    a.clone().unary(Op::IsNan)?.select(b.clone(), b.unary(Op::IsNan)?.select(a, result)?)
}

/// `x`, with `value` wherever it or either of its parts is NaN.
pub fn replace_nan<'a>(x: Formula<'a>, value: Formula<'a>) -> Result<Formula<'a>> {
    let (dtype, is_nan) =
        (promote(x.dtype(), value.dtype()), mixed::unary(Function::of(Op::IsNan), x.clone())?);
    is_nan.select(converted(value, dtype)?, converted(x, dtype)?).map_err(|error| error.during("replace_nan"))
}

/// Where `|a - b| <= absolute + relative * |b|` and `b` is finite, or the two are equal.
pub fn is_close<'a>(
    [a, b]: [Formula<'a>; 2],
    relative: Formula<'a>,
    absolute: Formula<'a>,
    equal_nan: bool,
) -> Result<Formula<'a>> {
    let apply = |op, a, b| mixed::binary(Function { name: "isclose", ..Function::of(op) }, a, b);
    let dtype = promote(a.dtype(), b.dtype()).mean();
    let (a, b) = (converted(a, dtype)?, converted(b, dtype)?);
    let distance = apply(Op::Subtract, a.clone(), b.clone())?.unary(Op::Abs)?;
    let allowed = apply(Op::Add, apply(Op::Multiply, b.clone().unary(Op::Abs)?, relative)?, absolute)?;
    let near = apply(Op::LessEqual, distance, allowed)?.binary(Op::And, b.clone().unary(Op::IsFinite)?)?;
    let close = near.binary(Op::Or, a.clone().binary(Op::Equal, b.clone())?)?;
    if !equal_nan {
        return Ok(close);
    }
    close.binary(Op::Or, a.unary(Op::IsNan)?.binary(Op::And, b.unary(Op::IsNan)?)?)
}
