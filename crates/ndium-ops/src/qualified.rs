//! Reductions with NumPy's qualifications: a type to compute in, a first value, and elements to leave out.

use ndium_core::layout::{AxisSet, expect_broadcast};
use ndium_core::primitive::Over;
use ndium_core::{DType, Error, Function, Kind, Op, Order, Result, Scalar};

use crate::mixed::{self, converted};
use crate::reduce::{self, Statistic, finished, total};
use crate::statistics::skip_nan::{self, Present};
use crate::{DynArray, DynView, Formula, composite, elementwise, moments};

/// The default is a plain reduction.
#[derive(Clone, Default)]
pub struct Qualifiers<'a> {
    /// The type of the result, which the elements are converted to first unless that would drop an imaginary part.
    pub dtype: Option<DType>,
    /// One more element for each result.
    pub initial: Option<Scalar>,
    /// Where the elements count. It broadcasts to them.
    pub mask: Option<DynView<'a>>,
    /// The mean that a variance is taken about, with the reduced axes kept.
    pub centre: Option<DynView<'a>>,
    /// Whether NaN is left out.
    pub skips_nan: bool,
}

impl<'a> Qualifiers<'a> {
    /// The statistic of `x` over `axes`, which are dropped, or with `keep` left with extent 1.
    pub fn reduce(self, statistic: Statistic, x: Formula<'a>, axes: AxisSet, keep: bool) -> Result<DynArray> {
        let op = if self.skips_nan { skip_nan::name(statistic) } else { statistic.name() };
        let Qualifiers { dtype, initial, mask, centre, skips_nan } = self;
        let skips_nan = skips_nan && x.dtype().is_field();
        let mask = mask.map(|mask| stretched(op, mask, x.shape())).transpose()?;
        let result = match statistic {
            Statistic::Mean | Statistic::Var(_) | Statistic::Std(_) => {
                moment(statistic, x, dtype, mask, skips_nan, centre, Over { axes, keep })
            }
            Statistic::Min | Statistic::Max | Statistic::ArgMin | Statistic::ArgMax => {
                let x = converted(x.clone(), dtype.unwrap_or(x.dtype()))?;
                extreme(statistic, x, mask, skips_nan, initial, Over { axes, keep })
            }
            _ => {
                let is_product = matches!(statistic, Statistic::Product | Statistic::All);
                let identity = Scalar::from_f64(x.dtype(), f64::from(u8::from(is_product)));
                let x = if skips_nan { composite::replace_nan(x, identity.into())? } else { x };
                let x = mask.map_or(Ok(x.clone()), |mask| mask.select(x, identity))?;
                let result =
                    reduce::over(statistic, converted(x.clone(), dtype.unwrap_or(x.dtype()))?, axes, keep)?;
                let step = Function::of(if is_product { Op::Multiply } else { Op::Add });
                joined(result, initial, |a, b| mixed::binary(step, a, b))
            }
        }
        .map_err(|error| error.during(op))?;
        let dtype = dtype.unwrap_or(result.dtype());
        elementwise::into_dtype(result, dtype)
    }
}

/// A mask, repeated to fill `shape`.
pub(crate) fn stretched<'a>(op: &'static str, mask: DynView<'a>, shape: &[usize]) -> Result<Formula<'a>> {
    mask.operand().expect_type(op, DType::Bool)?;
    expect_broadcast(op, mask.shape(), shape)?;
    Ok(mask.broadcast_to(shape)?.into())
}

/// `step` of the `initial` value and the result.
fn joined<'a>(
    result: DynArray,
    initial: Option<Scalar>,
    step: impl FnOnce(Formula<'a>, Formula<'a>) -> Result<Formula<'a>>,
) -> Result<DynArray> {
    let Some(initial) = initial else { return Ok(result) };
    step(Formula::from(initial).cast(result.dtype())?, result.into())?.evaluate()
}

fn extreme<'a>(
    statistic: Statistic,
    mut x: Formula<'a>,
    mask: Option<Formula<'a>>,
    skips_nan: bool,
    initial: Option<Scalar>,
    over @ Over { axes, keep }: Over,
) -> Result<DynArray> {
    let dtype = x.dtype();
    match (initial, mask) {
        (Some(initial), _) if x.shape().contains(&0) => {
            let filled = elementwise::full("full", x.device(), &over.shape(x.shape()), Order::C, initial)?;
            return elementwise::into_dtype(filled, dtype);
        }
        (Some(initial), Some(mask)) => x = mask.select(x, Formula::from(initial).cast(dtype)?)?,
        (None, Some(_)) => {
            return Err(Error::argument("extreme", "with `where`, there must be an `initial` value"));
        }
        (_, None) => {}
    }
    let result = match (dtype.kind(), skips_nan) {
        (Kind::Complex, _) => {
            let result = lexical(statistic, x, skips_nan, axes)?;
            if keep { result } else { result.squeeze(axes)? }
        }
        (_, true) => skip_nan::of_formula(statistic, x, axes, keep)?,
        (_, false) => reduce::over(statistic, x, axes, keep)?,
    };
    joined(result, initial, |a, b| match (statistic == Statistic::Min, skips_nan) {
        (true, true) => composite::fmin(a, b),
        (false, true) => composite::fmax(a, b),
        (is_least, false) => {
            mixed::binary(Function::of(if is_least { Op::Minimum } else { Op::Maximum }), a, b)
        }
    })
}

/// An extreme of complex numbers, or its position. They are ordered by their real parts, and then by the others.
fn lexical(statistic: Statistic, x: Formula<'_>, skips_nan: bool, axes: AxisSet) -> Result<DynArray> {
    let is_least = matches!(statistic, Statistic::Min | Statistic::ArgMin);
    let (which, losing) =
        if is_least { (Statistic::Min, f64::INFINITY) } else { (Statistic::Max, f64::NEG_INFINITY) };
    let [nan, losing] = [f64::NAN, losing].map(|value| Scalar::from_f64(x.dtype().real(), value));
    let best = |part: Formula<'_>| {
        let reduce = if skips_nan { skip_nan::of_formula } else { reduce::over };
        reduce(which, part, axes, true).map(|best| Formula::from(best.into_view()))
    };
    let is_nan = x.clone().unary(Op::IsNan)?;
    let real = is_nan.clone().select(nan, x.clone().unary(Op::RealPart)?)?;
    let best_real = best(real.clone())?;
    let others = is_nan.clone().select(nan, losing)?;
    let imaginary =
        real.binary(Op::Equal, best_real.clone())?.select(x.clone().unary(Op::ImagPart)?, others)?;
    let best = best_real.binary(Op::Compose, best(imaginary)?)?.evaluate()?;
    if which == statistic {
        return Ok(best);
    }
    if skips_nan && reduce::any(best.lazy().unary(Op::IsNan)?)? {
        return Err(Error::argument("extreme", "there is nothing but NaN to choose from"));
    }
    let found = x.binary(Op::Equal, best)?;
    reduce::over(Statistic::ArgMax, if skips_nan { found } else { found.binary(Op::Or, is_nan)? }, axes, true)
}

fn moment<'a>(
    statistic: Statistic,
    x: Formula<'a>,
    dtype: Option<DType>,
    mask: Option<Formula<'a>>,
    skips_nan: bool,
    centre: Option<DynView<'a>>,
    Over { axes, keep }: Over,
) -> Result<DynArray> {
    let is_mean = statistic == Statistic::Mean;
    let x = match dtype {
        Some(dtype) if x.dtype().kind() == Kind::Complex && !is_mean => converted(x, dtype.complex())?,
        Some(dtype) if dtype.is_field() || is_mean && !skips_nan => converted(x, dtype)?,
        _ => x,
    };
    if mask.is_none() && centre.is_none() && !skips_nan {
        return reduce::over(statistic, x, axes, keep);
    }
    let own = x.dtype().mean();
    let x = if is_mean || centre.is_some() { x.cast(own.working())? } else { moments::offsets(x, axes)? };
    let is_nan = x.clone().unary(Op::IsNan)?;
    let is_nan = if skips_nan { is_nan } else { is_nan.binary(Op::And, Scalar::new(false))? };
    let missing = mask.map_or(Ok(is_nan.clone()), |mask| mask.unary(Op::Not)?.binary(Op::Or, is_nan))?;
    let result = match (statistic, centre) {
        (Statistic::Var(correction) | Statistic::Std(correction), Some(centre)) => {
            expect_broadcast("var", centre.shape(), x.shape())?;
            let deviations = mixed::binary(Function::of(Op::Subtract), x, centre.into())?;
            let squares = deviations.unary(Op::Abs)?.unary(Op::Square)?;
            let (real, count) = (squares.dtype(), total(missing.clone().unary(Op::Not)?, axes)?);
            let divisor = Formula::from(count).cast(real)?.with_constant(Op::Subtract, correction)?;
            let sum = Formula::from(total(missing.select(Scalar::zero(real), squares)?, axes)?);
            let variance = sum.binary(Op::Divide, divisor.with_constant(Op::Maximum, 0.0)?)?;
            if matches!(statistic, Statistic::Std(_)) { variance.unary(Op::Sqrt)? } else { variance }
                .evaluate()?
        }
        _ => {
            let nan = Scalar::from_f64(x.dtype(), f64::NAN);
            // What is left out must not decide how the rest is scaled.
            let x = missing.clone().select(nan, x)?;
            Present { missing, axes }.reduce(statistic, x)?
        }
    };
    finished(result, if is_mean { own } else { own.real() }, axes, keep)
}
