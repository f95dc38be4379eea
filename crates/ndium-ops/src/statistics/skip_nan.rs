//! Reductions that leave NaN out.

use ndium_core::layout::AxisSet;
use ndium_core::{DType, Error, Kind, Op, Result, Scalar, bf16, f16};

use crate::reduce::{self, Statistic, finished, total};
use crate::scaling::by_real;
use crate::{DynArray, DynRef, Formula, elementwise, headroom, moments};

/// The name of the statistic that leaves NaN out.
pub fn name(statistic: Statistic) -> &'static str {
    match statistic {
        Statistic::Sum => "nansum",
        Statistic::Product => "nanprod",
        Statistic::Mean => "nanmean",
        Statistic::Var(_) => "nanvar",
        Statistic::Std(_) => "nanstd",
        Statistic::Min => "nanmin",
        Statistic::Max => "nanmax",
        Statistic::ArgMin => "nanargmin",
        Statistic::ArgMax => "nanargmax",
        other => other.name(),
    }
}

/// [`reduce::over`] of the elements that are not NaN.
///
/// Where there are none, a sum is 0, a product 1, a position an error, and the rest NaN.
pub fn over(statistic: Statistic, x: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
    of_formula(statistic, x.lazy(), axes, keep)
}

/// [`over`] for a formula.
pub(crate) fn of_formula(
    statistic: Statistic,
    x: Formula<'_>,
    axes: AxisSet,
    keep: bool,
) -> Result<DynArray> {
    let dtype = match statistic {
        _ if !x.dtype().is_field() => return reduce::over(statistic, x, axes, keep),
        Statistic::Var(_) | Statistic::Std(_) => x.dtype().real(),
        Statistic::ArgMin | Statistic::ArgMax => DType::I64,
        _ => x.dtype(),
    };
    let result = || {
        let x = x.clone().cast(x.dtype().working())?;
        Present { missing: x.clone().unary(Op::IsNan)?, axes }.reduce(statistic, x)
    };
    finished(result().map_err(|error| error.during(name(statistic)))?, dtype, axes, keep)
}

/// Which elements count, and the axes to reduce.
pub(crate) struct Present<'a> {
    pub missing: Formula<'a>,
    pub axes: AxisSet,
}

impl<'a> Present<'a> {
    /// The plain statistic, with `filler` for what is missing.
    fn filled(&self, statistic: Statistic, x: Formula<'a>, filler: f64) -> Result<DynArray> {
        let filled = self.missing.clone().select(Scalar::from_f64(x.dtype(), filler), x)?;
        reduce::over(statistic, filled, self.axes, true)
    }

    fn sum(&self, x: Formula<'a>) -> Result<Formula<'static>> {
        self.filled(Statistic::Sum, x, 0.0).map(Formula::from)
    }

    fn count(&self) -> Result<Formula<'static>> {
        total(self.missing.clone().unary(Op::Not)?, self.axes).map(Formula::from)
    }

    /// The statistic of `x`, which is in a working type and has the shape of `missing`. The axes are kept.
    pub fn reduce(&self, statistic: Statistic, x: Formula<'a>) -> Result<DynArray> {
        let dtype = x.dtype();
        match statistic {
            Statistic::Product => self.filled(statistic, x, 1.0),
            Statistic::Mean => {
                let (present, count) =
                    (self.missing.clone().select(Scalar::zero(dtype), x)?, self.count()?.cast(dtype.real())?);
                headroom::mean(present, self.axes, |sums| {
                    by_real(sums.into(), Op::Divide, count.clone())?.evaluate()
                })
            }
            Statistic::Var(correction) => {
                headroom::dispersion(x, self.axes, false, |x| self.variance(x, correction)?.evaluate())
            }
            Statistic::Std(correction) => headroom::dispersion(x, self.axes, true, |x| {
                self.variance(x, correction)?.unary(Op::Sqrt)?.evaluate()
            }),
            Statistic::Min | Statistic::Max => {
                let extreme = self.filled(
                    statistic,
                    x,
                    if statistic == Statistic::Min { f64::INFINITY } else { f64::NEG_INFINITY },
                )?;
                let none = reduce::over(Statistic::All, self.missing.clone(), self.axes, true)?;
                Formula::from(none).select(Scalar::from_f64(dtype, f64::NAN), extreme)?.evaluate()
            }
            // The place of the filler could win a tie with an infinite element, so the extreme is looked for.
            Statistic::ArgMin | Statistic::ArgMax => {
                let extreme = self.reduce(
                    if statistic == Statistic::ArgMin { Statistic::Min } else { Statistic::Max },
                    x.clone(),
                )?;
                if reduce::any(extreme.lazy().unary(Op::IsNan)?)? {
                    return Err(Error::argument(name(statistic), "there is nothing but NaN to choose from"));
                }
                reduce::over(Statistic::ArgMax, x.binary(Op::Equal, extreme)?, self.axes, true)
            }
            _ => self.filled(statistic, x, 0.0),
        }
    }

    fn variance(&self, x: Formula<'a>, correction: f64) -> Result<Formula<'static>> {
        moments::expect_correction("var", correction)?;
        let (real, count) = (x.dtype().real(), self.count()?);
        let squares = |part: Op| {
            let (x, count) = (x.clone().unary(part)?, count.clone().cast(real)?);
            let mean = self.sum(x.clone())?.binary(Op::Divide, count.clone())?.evaluate()?;
            let deviations =
                self.missing.clone().select(Scalar::zero(real), x.binary(Op::Subtract, mean)?)?;
            moments::centred_squares(deviations, count, self.axes)
        };
        let mut sum = squares(Op::RealPart)?;
        if x.dtype().kind() == Kind::Complex {
            sum = sum.binary(Op::Add, squares(Op::ImagPart)?)?;
        }
        let divisor = count.cast(real)?.with_constant(Op::Subtract, correction)?;
        divisor
            .clone()
            .with_constant(Op::Greater, 0.0)?
            .select(sum.binary(Op::Divide, divisor)?, Scalar::from_f64(real, f64::NAN))
    }
}

/// A copy with other values for NaN, infinity and negative infinity. Those of the last two default to the
/// greatest and the least finite value. Each part of a complex number is replaced by itself.
pub fn nan_to_num(x: &DynRef, nan: f64, infinities: [Option<f64>; 2]) -> Result<DynArray> {
    let real = x.dtype().real();
    let greatest = match real {
        DType::F16 => f16::MAX.to_f64(),
        DType::BF16 => bf16::MAX.to_f64(),
        DType::F32 => f32::MAX.into(),
        _ => f64::MAX,
    };
    let [nan, high, low] = [nan, infinities[0].unwrap_or(greatest), infinities[1].unwrap_or(-greatest)]
        .map(|value| Scalar::from_f64(real, value));
    let replaced = |part: Op| {
        let x = x.lazy().unary(part)?;
        let bounded = x
            .clone()
            .unary(Op::IsInfinite)?
            .select(x.clone().unary(Op::SignBit)?.select(low, high)?, x.clone())?;
        x.unary(Op::IsNan)?.select(nan, bounded)
    };
    match x.dtype().kind() {
        Kind::Complex => replaced(Op::RealPart)?.binary(Op::Compose, replaced(Op::ImagPart)?)?.evaluate(),
        Kind::Float => replaced(Op::RealPart)?.evaluate(),
        _ => elementwise::copy(x),
    }
}
