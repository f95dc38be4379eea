//! Sums of exponentials and of logarithms.

use ndium_core::layout::AxisSet;
use ndium_core::{Error, Op, Result, Scalar};

use super::real;
use crate::reduce::{self, Statistic, finished, total};
use crate::{DynArray, DynRef, Formula};

/// `log(sum(exp(x)))` over `axes`, which neither overflows nor loses the terms that are far below the greatest.
pub fn logsumexp(x: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
    let values = real("logsumexp", x)?;
    let result = if x.layout().is_empty() {
        Formula::from(total(values, axes)?).unary(Op::Log)?
    } else {
        let peak = Formula::from(reduce::over(Statistic::Max, values.clone(), axes, true)?);
        let is_peak = values.clone().binary(Op::Equal, peak.clone())?;
        log_of_sum(values.binary(Op::Subtract, peak.clone())?, is_peak, axes)?.binary(Op::Add, peak)?
    };
    finished(result.evaluate()?, x.dtype().mean(), axes, keep)
}

/// `log(sum(exp(shifted)))` over `axes`, which are kept, where the greatest element has been shifted to 0.
pub(crate) fn log_of_sum<'a>(
    shifted: Formula<'a>,
    is_peak: Formula<'a>,
    axes: AxisSet,
) -> Result<Formula<'static>> {
    let dtype = shifted.dtype();
    let lesser = is_peak.clone().select(Scalar::zero(dtype), shifted.unary(Op::Exp)?)?;
    // The peak's own term of 1 is kept out of the sum, for `log1p`. Both sums are taken in one pass.
    let sums = Formula::from(total(lesser.binary(Op::Compose, is_peak.cast(dtype)?)?, axes)?);
    let ties = sums.clone().unary(Op::ImagPart)?.with_constant(Op::Subtract, 1.0)?;
    sums.unary(Op::RealPart)?.binary(Op::Add, ties)?.unary(Op::Log1p)
}

/// The entropy in nats of the distributions `p` over `axes`, or with `q` their divergence from those.
///
/// Both are first scaled to sum to 1. A negative element makes the result infinite, as in SciPy.
pub fn entropy(p: &DynRef, q: Option<&DynRef>, axes: AxisSet, keep: bool) -> Result<DynArray> {
    const OP: &str = "entropy";
    if let Some(q) = q {
        p.expect_alike(OP, q)?;
        if p.shape() != q.shape() {
            return Err(Error::shape(OP, "the distributions differ in shape", &[p.shape(), q.shape()]));
        }
    }
    let shares = |x| real(OP, x)?.binary(Op::Divide, total(real(OP, x)?, axes)?);
    let (own, zero) = (shares(p)?, Scalar::zero(p.dtype().mean().working()));
    let (mut ratio, mut is_negative) = (own.clone(), own.clone().with_constant(Op::Less, 0.0)?);
    let mut nothing = Formula::from(zero);
    if let Some(theirs) = q.map(shares).transpose()? {
        is_negative = is_negative.binary(Op::Or, theirs.clone().with_constant(Op::Less, 0.0)?)?;
        nothing = theirs.clone().with_constant(Op::Multiply, 0.0)?;
        ratio = ratio.binary(Op::Divide, theirs)?;
    }
    let terms = own
        .clone()
        .with_constant(Op::Equal, 0.0)?
        .select(nothing, ratio.unary(Op::Log)?.binary(Op::Multiply, own)?)?;
    let sum = total(is_negative.select(Scalar::from_f64(zero.dtype(), f64::INFINITY), terms)?, axes)?;
    let result = if q.is_some() { sum } else { Formula::from(zero).binary(Op::Subtract, sum)?.evaluate()? };
    finished(result, p.dtype().mean(), axes, keep)
}
