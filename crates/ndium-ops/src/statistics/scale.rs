//! Rescaling by a statistic.

use ndium_core::layout::AxisSet;
use ndium_core::{Error, Op, Order, Result, Scalar};

use super::floating;
use crate::diagnostics::untrapped;
use crate::norms::lengths;
use crate::reduce::{self, Statistic};
use crate::scaling::{by_real, exponent_limit};
use crate::{DynArray, DynRef, Formula, create, moments};

/// `x` less its mean over `axes`. A second mean takes off the rounding error of the first.
pub(crate) fn centred(x: Formula<'_>, axes: AxisSet) -> Result<Formula<'_>> {
    (0..2).try_fold(x, |x, _| x.clone().binary(Op::Subtract, reduce::over(Statistic::Mean, x, axes, true)?))
}

/// Elements and their norms, both times a power of two that keeps the norms from overflowing.
struct Measured<'a> {
    elements: Formula<'a>,
    norms: Formula<'static>,
    factors: Formula<'static>,
}

impl<'a> Measured<'a> {
    fn new(x: Formula<'a>, p: f64, axes: AxisSet) -> Result<Measured<'a>> {
        /// It makes room for the sum of as many elements as any memory holds.
        const SHRINK: f64 = 1.0 / (1u64 << 48) as f64;
        let norms = Formula::from(untrapped(|| lengths(x.clone(), p, axes))?);
        let [one, shrink] = [1.0, SHRINK].map(|value| Scalar::from_f64(norms.dtype(), value));
        let overflows = norms.clone().unary(Op::IsInfinite)?;
        if x.device().is_synchronous() && !reduce::any(overflows.clone())? {
            return Ok(Measured { elements: x, norms, factors: one.into() });
        }
        let factors = Formula::from(overflows.select(shrink, one)?.evaluate()?);
        let elements = by_real(x, Op::Multiply, factors.clone())?;
        Ok(Measured { norms: lengths(elements.clone(), p, axes)?.into(), elements, factors })
    }
}

/// `x` over its 2-norms along `axes`. Zeros have no direction, and give NaN.
pub(crate) fn directions(x: Formula<'_>, axes: AxisSet) -> Result<Formula<'_>> {
    let Measured { elements, norms, .. } = Measured::new(x, 2.0, axes)?;
    by_real(elements, Op::Divide, norms)
}

/// `x`, and the root of the mean of its squares over `axes`. Where that is huge, both are scaled down alike.
pub(crate) fn root_mean_square(x: Formula<'_>, axes: AxisSet) -> Result<[Formula<'_>; 2]> {
    let count = axes.len_in(x.shape()).max(1) as f64;
    let Measured { elements, norms, .. } = Measured::new(x, 2.0, axes)?;
    Ok([elements, norms.with_constant(Op::Divide, count.sqrt())?])
}

/// `x` less its mean over `axes`, and its standard deviation there. Where that is huge, both are scaled down alike.
pub(crate) fn deviations<'a>(
    op: &'static str,
    x: Formula<'a>,
    axes: AxisSet,
    correction: f64,
) -> Result<[Formula<'a>; 2]> {
    /// No element is so many standard deviations from the mean.
    const TWOS: f64 = 32.0;
    moments::expect_correction(op, correction)?;
    let real = x.dtype().real();
    if x.shape().contains(&0) {
        // Nothing will be divided by it.
        let one = create::full(op, x.device(), &[], Order::C, Scalar::one(real))?;
        return Ok([centred(x, axes)?, one.into()]);
    }
    let deviation =
        |x: &Formula<'_>| moments::variance(op, x.clone(), axes, correction, true).map(Formula::from);
    let plain = deviation(&x)?;
    let is_huge = plain.clone().with_constant(Op::Greater, (exponent_limit(real) - TWOS).exp2())?;
    if x.device().is_synchronous() && !reduce::any(is_huge.clone())? {
        return Ok([centred(x, axes)?, plain]);
    }
    let factors = is_huge.select(Scalar::from_f64(real, (-TWOS).exp2()), Scalar::one(real))?.evaluate()?;
    let x = by_real(x, Op::Multiply, factors.into())?;
    Ok([centred(x.clone(), axes)?, deviation(&x)?])
}

/// `x / sizes`, with the elements left as they are where a size is zero.
fn divided<'a>(x: Formula<'a>, sizes: Formula<'_>) -> Result<Formula<'a>> {
    let divisors = sizes.clone().with_constant(Op::Equal, 0.0)?.select(Scalar::one(sizes.dtype()), sizes)?;
    by_real(x, Op::Divide, divisors.evaluate()?.into())
}

/// `x` with a mean of 0 and a standard deviation of 1 over `axes`. What is constant becomes 0.
pub fn standardize(x: &DynRef, axes: AxisSet, correction: f64) -> Result<DynArray> {
    let [deviations, deviation] =
        deviations("standardize", moments::offsets(x.lazy(), axes)?, axes, correction)?;
    divided(deviations, deviation)?.cast(x.dtype().mean())?.evaluate()
}

/// `x` with a `p`-norm of 1 over `axes`. Zeros stay zeros.
pub fn normalize(x: &DynRef, p: f64, axes: AxisSet) -> Result<DynArray> {
    if p.is_nan() || p == 0.0 {
        return Err(Error::argument("normalize", format!("there is no norm of order {p} to scale by")));
    }
    let Measured { elements, norms, .. } = Measured::new(floating(x)?, p, axes)?;
    divided(elements, norms)?.cast(x.dtype().mean())?.evaluate()
}

/// `x`, scaled down wherever its 2-norm over `axes` is above `limit`.
pub fn clip_by_norm(x: &DynRef, limit: f64, axes: AxisSet) -> Result<DynArray> {
    if limit.is_nan() || limit < 0.0 {
        return Err(Error::argument("clip_by_norm", format!("the limit must be at least 0, not {limit}")));
    }
    let Measured { elements, norms, factors } = Measured::new(floating(x)?, 2.0, axes)?;
    let is_within = norms.clone().binary(Op::Divide, factors)?.with_constant(Op::LessEqual, limit)?;
    let limit = Scalar::from_f64(norms.dtype(), limit);
    // The quotient of the limit and the norm could underflow, so they are applied in turn.
    let clipped = by_real(by_real(elements, Op::Divide, norms)?, Op::Multiply, limit.into())?;
    is_within.select(floating(x)?, clipped)?.cast(x.dtype().mean())?.evaluate()
}
