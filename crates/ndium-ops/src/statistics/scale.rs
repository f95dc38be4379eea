//! Rescaling by a statistic.

use ndium_core::layout::AxisSet;
use ndium_core::{Error, Op, Result, Scalar};
use ndium_cpu::CPU;

use super::floating;
use crate::diagnostics::untrapped;
use crate::linalg::{by_real, lengths};
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, Formula};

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
        // Only on the host does it cost nothing to ask.
        if x.device() == CPU && !reduce::whole_formula(Statistic::Any, overflows.clone())?.get::<bool>() {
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

/// The root of the sum of squares over `axes`, once that is divided by their size less `correction`.
pub(crate) fn root_mean_square(x: Formula<'_>, axes: AxisSet, correction: f64) -> Result<Formula<'static>> {
    // With no elements, no result will be divided by it.
    let is_unused = x.shape().contains(&0);
    let freedom = if is_unused { 1.0 } else { reduce::freedom("standardize", &x, axes, correction)? };
    let Measured { norms, factors, .. } = Measured::new(x, 2.0, axes)?;
    norms.with_constant(Op::Divide, freedom.sqrt())?.binary(Op::Divide, factors)
}

/// `x / sizes`, with the elements left as they are where a size is zero.
fn divided<'a>(x: Formula<'a>, sizes: Formula<'_>) -> Result<Formula<'a>> {
    let divisors = sizes.clone().with_constant(Op::Equal, 0.0)?.select(Scalar::one(sizes.dtype()), sizes)?;
    by_real(x, Op::Divide, divisors.evaluate()?.into())
}

/// `x` with a mean of 0 and a standard deviation of 1 over `axes`. What is constant becomes 0.
pub fn standardize(x: &DynRef, axes: AxisSet, correction: f64) -> Result<DynArray> {
    reduce::expect_correction("standardize", correction)?;
    let deviations = centred(reduce::offsets(x.lazy(), axes)?, axes)?;
    divided(deviations.clone(), root_mean_square(deviations, axes, correction)?)?
        .cast(x.dtype().mean())?
        .evaluate()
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
