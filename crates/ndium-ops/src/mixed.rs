//! Element-wise functions on operands of any types, which are promoted by each function's [`TypeRule`].

use ndium_core::promotion::{self, promote};
use ndium_core::{DType, Function, Kind, Op, Result, Scalar, TypeRule};

use crate::Formula;
use crate::number::shared_range;

/// `x` as a `dtype`. Unlike a cast, it does not round half precision that already has that type.
pub fn converted(x: Formula<'_>, dtype: DType) -> Result<Formula<'_>> {
    if x.dtype() == dtype { Ok(x) } else { x.cast(dtype) }
}

/// `function(x)`.
pub fn unary(function: Function, x: Formula<'_>) -> Result<Formula<'_>> {
    let (op, dtype) = function.resolve(x.dtype());
    let is_defined = op.result(dtype).is_some();
    match function.rule {
        TypeRule::AllIdentity => Ok(x),
        TypeRule::Identity if !is_defined && !dtype.is_field() => Ok(x),
        TypeRule::Zero if !is_defined => {
            let zero = Scalar::zero(if op == Op::ImagPart { dtype } else { DType::Bool });
            converted(x, DType::Bool)?.select(zero, zero)
        }
        _ => converted(x, dtype)?.unary(op).map_err(|error| error.during(function.name)),
    }
}

/// `function(a, b)`.
pub fn binary<'a>(function: Function, a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    // A float that holds each of two integer types need not hold the type that they are promoted to.
    let own = |x: &Formula<'_>| match function.rule {
        TypeRule::ToFloat => promotion::smallest_float(x.dtype()),
        _ => x.dtype(),
    };
    let (op, dtype) = function.resolve(promote(own(&a), own(&b)));
    if dtype.kind() == Kind::Complex && is_ordering(op) {
        return lexical(op, converted(a, dtype)?, converted(b, dtype)?)
            .map_err(|error| error.during(function.name));
    }
    let apply = |a, b, dtype| {
        converted(a, dtype)?.binary(op, converted(b, dtype)?).map_err(|error| error.during(function.name))
    };
    if function.rule != TypeRule::Exact || !promotion::rounds_integers(a.dtype(), b.dtype()) {
        return apply(a, b, dtype);
    }
    // One is signed and one is `u64`. Rounding to `f64` keeps signs, and without a sign both fit `u64`.
    let signed = if a.dtype().kind() == Kind::Signed { &a } else { &b };
    let is_negative = signed.clone().with_constant(Op::Less, 0.0)?;
    is_negative.select(apply(a.clone(), b.clone(), DType::F64)?, apply(a, b, DType::U64)?)
}

fn is_ordering(op: Op) -> bool {
    matches!(op, Op::Less | Op::LessEqual | Op::Greater | Op::GreaterEqual | Op::Minimum | Op::Maximum)
}

/// A comparison or an extreme of complex numbers, which NumPy orders by their real parts and then by the others.
fn lexical<'a>(op: Op, a: Formula<'a>, b: Formula<'a>) -> Result<Formula<'a>> {
    let parts = |part: Op, op: Op| a.clone().unary(part)?.binary(op, b.clone().unary(part)?);
    let is_nan = |x: &Formula<'a>| x.clone().unary(Op::IsNan);
    if let Op::Minimum | Op::Maximum = op {
        let wins =
            lexical(if op == Op::Minimum { Op::LessEqual } else { Op::GreaterEqual }, a.clone(), b.clone())?;
        return wins.binary(Op::Or, is_nan(&a)?)?.select(a, b);
    }
    let holds = parts(Op::RealPart, Op::Equal)?.select(parts(Op::ImagPart, op)?, parts(Op::RealPart, op)?)?;
    holds.binary(Op::And, is_nan(&a)?.binary(Op::Or, is_nan(&b)?)?.unary(Op::Not)?)
}

/// `x` brought within the bounds that are given. NaN in any of the three gives NaN.
///
/// The result has the type of `x`, unless a bound is of a higher kind. An integer bound may lie outside that type.
pub fn clip<'a>(x: Formula<'a>, [low, high]: [Option<Formula<'a>>; 2]) -> Result<Formula<'a>> {
    let (dtype, mut result) = (x.dtype(), x);
    for (op, bound) in [(Op::Maximum, low), (Op::Minimum, high)] {
        if let Some(bound) = bound {
            result = binary(Function { name: "clip", ..Function::of(op) }, result, saturated(bound, dtype)?)?;
        }
    }
    if result.dtype().kind() == dtype.kind() { converted(result, dtype) } else { Ok(result) }
}

/// Integers as the nearest values of `dtype`, if that is an integer type too. Anything else stays as it is.
fn saturated(x: Formula<'_>, dtype: DType) -> Result<Formula<'_>> {
    match shared_range(x.dtype(), dtype).filter(|_| x.dtype() != dtype) {
        Some([least, greatest]) => x.binary(Op::Maximum, least)?.binary(Op::Minimum, greatest)?.cast(dtype),
        None => Ok(x),
    }
}
