//! Element-wise functions that are formulas of a few ops. Each takes operands of any types, with NumPy's promotion.

use std::f64::consts::PI;

use ndium_core::promotion::{promote, smallest_float};
use ndium_core::{Function, Kind, Op, Result, Scalar};

use crate::Formula;
use crate::mixed::{self, converted};
use crate::scaling::by_real;

/// `sin(pi x) / (pi x)`, and 1 at zero.
pub fn sinc(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = x.dtype().mean();
    let x = converted(x, dtype.working())?;
    let angle = x.clone().with_constant(Op::Multiply, PI)?;
    let mut ratio = angle.clone().unary(Op::Sin)?.binary(Op::Divide, angle.clone())?;
    if dtype.kind() == Kind::Float {
        // A finite `x` whose angle overflows is a whole number, so this gives 0. An infinite one gives NaN.
        ratio = angle.clone().unary(Op::IsInfinite)?.select(x.clone().binary(Op::Subtract, x)?, ratio)?;
    }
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
    // Large values are quartered, so that neither side overflows.
    let [quarter, one] = [0.25, 1.0].map(|factor| Scalar::from_f64(dtype.real(), factor));
    let scale = b.clone().unary(Op::Abs)?.with_constant(Op::Greater, 1024.0)?.select(quarter, one)?;
    let scaled = |x: &Formula<'a>| {
        by_real(x.clone(), Op::Multiply, scale.clone()).map_err(|error| error.during("isclose"))
    };
    let distance = apply(Op::Subtract, scaled(&a)?, scaled(&b)?)?.unary(Op::Abs)?;
    let allowed = apply(Op::Multiply, scaled(&b)?.unary(Op::Abs)?, relative)?;
    let allowed = apply(Op::Add, allowed, apply(Op::Multiply, absolute, scale)?)?;
    let near = apply(Op::LessEqual, distance, allowed)?.binary(Op::And, b.clone().unary(Op::IsFinite)?)?;
    let close = near.binary(Op::Or, a.clone().binary(Op::Equal, b.clone())?)?;
    if !equal_nan {
        return Ok(close);
    }
    close.binary(Op::Or, a.unary(Op::IsNan)?.binary(Op::And, b.unary(Op::IsNan)?)?)
}
