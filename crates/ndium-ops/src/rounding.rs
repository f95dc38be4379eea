//! Rounding to a number of decimal places.

use ndium_core::{DType, Error, Kind, Op, Result, Scalar};

use crate::number::range_of;
use crate::reduce::{self, Statistic};
use crate::{Formula, Real};

const OP: &str = "round";

/// The nearest multiple of `10^-decimals`, and of two the even one. Complex numbers are rounded part by part.
///
/// An integer whose nearest multiple is out of range is an error.
pub fn to_decimals(x: Formula<'_>, decimals: i128) -> Result<Formula<'_>> {
    match x.dtype().kind() {
        Kind::Float | Kind::Complex if decimals == 0 => x.unary(Op::Round),
        Kind::Float => floats(x, decimals),
        Kind::Complex => {
            let [re, im] = [Op::RealPart, Op::ImagPart].map(|part| floats(x.clone().unary(part)?, decimals));
            re?.binary(Op::Compose, im?)
        }
        _ if decimals >= 0 => Ok(x),
        _ => integers(x, decimals.unsigned_abs()),
    }
}

/// It scales, rounds and scales back, as NumPy does, in a type in which the scale is exact if there is one.
fn floats<'a>(x: Formula<'a>, decimals: i128) -> Result<Formula<'a>> {
    // No `f64` has a digit beyond these places.
    let (dtype, places) = (x.dtype(), decimals.clamp(-309, 340).unsigned_abs());
    let (working, digits) = match dtype.working() {
        DType::F32 if places <= 10 => (DType::F32, f32::MANTISSA_DIGITS),
        _ => (DType::F64, f64::MANTISSA_DIGITS),
    };
    // `powi` would round at each step. The scale is in two factors where one would overflow.
    let power = |places: u128| format!("1e{places}").parse::<f64>().expect("it is a number");
    let factors = [places.min(308), places.saturating_sub(308)].map(power);
    let scale = |x: Formula<'a>, op| {
        factors.iter().filter(|&&factor| factor != 1.0).try_fold(x, |x, &factor| x.with_constant(op, factor))
    };
    let (there, back) = if decimals > 0 { (Op::Multiply, Op::Divide) } else { (Op::Divide, Op::Multiply) };
    let x = x.cast(working)?;
    let scaled = scale(x.clone(), there)?;
    // Beyond this the multiples lie closer together than the type's values, and scaling could only do harm.
    let has_digits = scaled.clone().unary(Op::Abs)?.with_constant(Op::Less, 2f64.powi(digits as i32))?;
    has_digits.select(scale(scaled.unary(Op::Round)?, back)?, x)?.cast(dtype)
}

fn integers(x: Formula<'_>, places: u128) -> Result<Formula<'_>> {
    let dtype = x.dtype();
    let Some(unit) = u32::try_from(places).ok().and_then(|places| 10u64.checked_pow(places)) else {
        return x.cast(DType::Bool)?.select(Scalar::zero(dtype), Scalar::zero(dtype));
    };
    let mut largest = 0;
    for end in [Statistic::Min, Statistic::Max].into_iter().filter(|_| !x.shape().contains(&0)) {
        let value = Real::from(reduce::whole_formula(end, x.clone().cast(dtype.sum())?)?).to_integer(true);
        let (size, unit) = (value.abs(), i128::from(unit));
        let multiple =
            value.signum() * (size / unit + i128::from(size % unit + size / unit % 2 > unit / 2)) * unit;
        if range_of(dtype).is_some_and(|range| !range.contains(&multiple)) {
            return Err(Error::out_of_range(OP, multiple, dtype));
        }
        largest = largest.max(size);
    }
    // Such quotients are rounded too finely to become false ties, and floats divide several times as fast.
    if largest < 1 << 51 {
        return floats(x.cast(DType::F64)?, -(places as i128))?.cast(dtype);
    }
    // The magnitude of the least `i64` wraps to itself, which as a `u64` is right.
    let (size, step) = (x.clone().unary(Op::Abs)?.cast(DType::U64)?, Scalar::new(unit));
    let below = size.clone().binary(Op::Divide, step)?;
    let rest = size.binary(Op::Subtract, below.clone().binary(Op::Multiply, step)?)?;
    let is_odd = below.clone().with_constant(Op::And, 1.0)?;
    let goes_up = rest.binary(Op::Add, is_odd)?.binary(Op::Greater, Scalar::new(unit / 2))?;
    let size = below.binary(Op::Add, goes_up.cast(DType::U64)?)?.binary(Op::Multiply, step)?;
    let is_negative = x.with_constant(Op::Less, 0.0)?;
    is_negative.select(size.clone().unary(Op::Negative)?, size)?.cast(dtype)
}
