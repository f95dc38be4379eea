//! Means and variances.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::{Fused, Moment};
use ndium_core::{DType, Error, Kind, Op, Result, Scalar, with_type};

use crate::fold::{self, Statistic};
use crate::scaling::by_real;
use crate::{Arg, DynArray, DynRef, Formula, diagnostics, elementwise, headroom};

/// The mean over `axes`, which are kept, in the working type.
pub(crate) fn mean(x: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    let (dtype, count) = (x.dtype().mean().working(), axes.len_in(x.shape()) as f64);
    if !x.device().is_synchronous()
        && let Some(mean) = headroom::offer("mean", Moment::Mean, &x.clone().cast(dtype)?, axes, count)?
    {
        return Ok(mean);
    }
    let count = Scalar::from_f64(dtype.real(), count);
    headroom::mean(x, axes, |sums| match sums.dtype().kind() {
        // A complex division would let one part that is not finite spoil the other.
        Kind::Complex => by_real(sums.into(), Op::Divide, count.into())?.evaluate(),
        _ => elementwise::binary_reusing(Op::Divide, sums, &Arg::Scalar(count), false),
    })
}

/// The mean of all the elements, if they are real, looking at their sum is free, and that is finite.
#[inline]
pub(crate) fn ordinary_mean(x: &DynRef) -> Result<Option<Scalar>> {
    let is_real = matches!(x.dtype(), DType::F32 | DType::F64);
    if !is_real || x.layout().is_empty() || !x.device().is_synchronous() || diagnostics::is_trapping() {
        return Ok(None);
    }
    let (sum, count) = (fold::whole_array(Statistic::Mean, x)?, x.layout().len());
    let mean = with_type!(real, x.dtype(), T => Some(sum.get::<T>() / count as T).filter(|mean| mean.is_finite()).map(Scalar::new));
    Ok(mean.flatten())
}

pub(crate) fn expect_correction(op: &'static str, correction: f64) -> Result<()> {
    if correction >= 0.0 && correction.is_finite() {
        return Ok(());
    }
    Err(Error::argument(op, format!("the correction must be finite and at least 0, not {correction}")))
}

/// The degrees of freedom: the number of elements over `axes` less `correction`, or NaN if that leaves none.
pub(crate) fn divisor(op: &str, x: &Formula<'_>, axes: AxisSet, correction: f64) -> Result<f64> {
    let divisor = axes.len_in(x.shape()) as f64 - correction;
    if divisor > 0.0 { Ok(divisor) } else { diagnostics::undefined(op, x, axes) }
}

/// `x` in the type that its mean is computed in, for a statistic that a shift along `axes` does not change.
///
/// `f64` would round off the differences between large integers that lie close together, such as time stamps. Those
/// are measured from their least.
pub(crate) fn offsets(x: Formula<'_>, axes: AxisSet) -> Result<Formula<'_>> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let dtype = x.dtype().mean().working();
    if !matches!(x.dtype(), DType::I64 | DType::U64) || x.shape().contains(&0) {
        return x.cast(dtype);
    }
    let is_nowhere = |condition: &Formula<'_>| {
        Ok::<_, Error>(x.device().is_synchronous() && fold::all(condition.clone().unary(Op::Not)?)?)
    };
    let least = Formula::from(fold::kept(Statistic::Min, x.clone(), axes)?);
    let is_large = least.clone().cast(dtype)?.unary(Op::Abs)?.with_constant(Op::Greater, EXACT / 2.0)?;
    if is_nowhere(&is_large)? {
        return x.cast(dtype);
    }
    let span =
        Formula::from(fold::kept(Statistic::Max, x.clone(), axes)?).binary(Op::Subtract, least.clone())?;
    let moves = span.cast(DType::U64)?.with_constant(Op::Less, EXACT)?.binary(Op::And, is_large)?;
    if is_nowhere(&moves)? {
        return x.cast(dtype);
    }
    let origin = moves.select(least, Scalar::zero(x.dtype()))?.evaluate()?;
    x.binary(Op::Subtract, origin)?.cast(dtype)
}

/// The variance over `axes`, which are kept, or if `is_root` the standard deviation. It is in the working type.
pub(crate) fn variance(
    op: &'static str,
    x: Formula<'_>,
    axes: AxisSet,
    correction: f64,
    is_root: bool,
) -> Result<DynArray> {
    expect_correction(op, correction)?;
    let divisor = divisor(op, &x, axes, correction)?;
    let moment = if is_root { Moment::Deviation } else { Moment::Variance };
    if !x.device().is_synchronous()
        && let Some(spread) = headroom::offer(op, moment, &offsets(x.clone(), axes)?, axes, divisor)?
    {
        return Ok(spread);
    }
    headroom::dispersion(x, axes, is_root, |x| {
        let x = offsets(x, axes)?;
        let variance = if x.dtype().kind() == Kind::Complex {
            let [re, im] =
                [Op::RealPart, Op::ImagPart].map(|part| real_variance(x.clone().unary(part)?, axes, divisor));
            elementwise::binary_reusing(Op::Add, re?, &Arg::Array(&*im?), false)?
        } else {
            real_variance(x, axes, divisor)?
        };
        if is_root { elementwise::unary_reusing(Op::Sqrt, variance) } else { Ok(variance) }
    })
}

/// [`Fused::Variance`], or its decomposition.
fn real_variance(x: Formula<'_>, axes: AxisSet, divisor: f64) -> Result<DynArray> {
    if let Some(variance) = x.offer("var", |program| Fused::Variance { program, axes, divisor })? {
        return Ok(variance);
    }
    let count = Scalar::from_f64(x.dtype(), axes.len_in(x.shape()) as f64);
    let mean = elementwise::binary_reusing(
        Op::Divide,
        fold::kept(Statistic::Sum, x.clone(), axes)?,
        &Arg::Scalar(count),
        false,
    )?;
    centred_squares(x.binary(Op::Subtract, mean)?, count.into(), axes)?
        .with_constant(Op::Divide, divisor)?
        .evaluate()
}

/// The sum of squared deviations from the mean, given the `deviations` of `count` values from their computed mean.
///
/// This is the corrected two-pass algorithm. With `d = x - m` for any `m`, the sum is `sum(d^2) - sum(d)^2 / n`. With the
/// computed mean for `m` the second term is tiny, so nothing cancels, and it removes that mean's rounding error.
pub(crate) fn centred_squares<'a>(
    deviations: Formula<'_>,
    count: Formula<'a>,
    axes: AxisSet,
) -> Result<Formula<'a>> {
    let [squares, drift] =
        fold::sums("var", [deviations.clone().unary(Op::Square)?, deviations], axes)?.map(Formula::from);
    let (zero, excess) =
        (Scalar::zero(drift.dtype()), drift.clone().binary(Op::Divide, count)?.binary(Op::Multiply, drift)?);
    // Where the squares overflow the excess may too, and must not turn their infinity into NaN.
    let excess = excess.clone().unary(Op::IsFinite)?.select(excess, zero)?;
    squares.binary(Op::Subtract, excess)?.with_constant(Op::Maximum, 0.0)
}
