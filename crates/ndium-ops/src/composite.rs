//! Element-wise functions that are formulas of a few ops. Each takes operands of any types, with NumPy's promotion.

use std::f64::consts::{LOG2_E, PI};

use ndium_core::promotion::{promote, smallest_float};
use ndium_core::{DType, Error, Function, Kind, Op, Result, Scalar};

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

/// `log2(2^a + 2^b)`, without overflow or underflow on the way.
pub fn logaddexp2<'a>(a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    let dtype = real_float("logaddexp2", promote(smallest_float(a.dtype()), smallest_float(b.dtype())))?;
    let (a, b) = (converted(a, dtype.working())?, converted(b, dtype.working())?);
    let gap = a.clone().binary(Op::Subtract, b.clone())?.unary(Op::Abs)?.unary(Op::Negative)?;
    let excess = exp2(gap)?.unary(Op::Log1p)?.with_constant(Op::Multiply, LOG2_E)?;
    // Two equal infinities have no gap.
    let excess = a.clone().binary(Op::Equal, b.clone())?.select(Scalar::one(dtype.working()), excess)?;
    converted(a.binary(Op::Maximum, b)?.binary(Op::Add, excess)?, dtype)
}

/// The smallest float that holds `dtype`, which must not be complex.
fn real_float(op: &'static str, dtype: DType) -> Result<DType> {
    if dtype.kind() == Kind::Complex {
        Err(Error::unsupported_type(op, dtype))
    } else {
        Ok(smallest_float(dtype))
    }
}

/// `x 2^n`, for integers `n`.
pub fn ldexp<'a>(x: Formula<'a>, n: Formula<'a>) -> Result<Formula<'a>> {
    const OP: &str = "ldexp";
    if n.dtype().is_field() {
        return Err(Error::wrong_type(OP, DType::I64, n.dtype()));
    }
    let dtype = real_float(OP, x.dtype())?;
    converted(converted(x, dtype.working())?.binary(Op::Ldexp, n.cast(dtype.working())?)?, dtype)
}

/// The `n` for which `|x| / 2^n` is at least a half and below 1, as an `i32`. It is 0 for zero, an infinity or NaN.
pub fn exponent(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = real_float("frexp", x.dtype())?;
    converted(x, dtype.working())?.unary(Op::Exponent)?.cast(DType::I32)
}

/// `x / 2^n`, where `n` is its [`exponent`].
pub fn mantissa(x: Formula<'_>) -> Result<Formula<'_>> {
    ldexp(x.clone(), exponent(x)?.unary(Op::Negative)?)
}

/// What truncating `x` drops, with the sign of `x`. It is zero for an infinity.
pub fn fraction(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = real_float("modf", x.dtype())?;
    let x = converted(x, dtype)?;
    let rest = x.clone().binary(Op::Subtract, x.clone().unary(Op::Trunc)?)?;
    x.clone().unary(Op::IsInfinite)?.select(Scalar::zero(dtype), rest)?.binary(Op::CopySign, x)
}

/// The step from `x` to the next value of its type away from zero. It is NaN for an infinity.
pub fn spacing(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = real_float("spacing", x.dtype())?;
    let [down, up] = [f64::NEG_INFINITY, f64::INFINITY].map(|end| Scalar::from_f64(dtype, end));
    let x = x.cast(dtype)?;
    let outwards = x.clone().with_constant(Op::Less, 0.0)?.select(down, up)?;
    x.clone().binary(Op::NextAfter, outwards)?.cast(dtype)?.binary(Op::Subtract, x)
}

/// The least common multiple of the magnitudes of integers, wrapping.
pub fn lcm<'a>(a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    let dtype = promote(a.dtype(), b.dtype());
    let divisor = mixed::binary(Function { name: "lcm", ..Function::of(Op::Gcd) }, a.clone(), b.clone())?;
    let size = |x| converted(x, dtype)?.unary(Op::Abs);
    size(a)?.binary(Op::Divide, divisor)?.binary(Op::Multiply, size(b)?)
}

/// The number of ones in the binary magnitude of an integer, as a `u8`.
pub fn bitwise_count(x: Formula<'_>) -> Result<Formula<'_>> {
    mixed::unary(Function { name: "bitwise_count", ..Function::of(Op::CountOnes) }, x)?.cast(DType::U8)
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
