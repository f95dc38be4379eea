//! Windows that taper a signal towards its ends, and the Bessel function that Kaiser's is made of.

use std::f64::consts::PI;

use ndium_core::{DType, Device, Op, Order, Result, Scalar};

use crate::diagnostics::untrapped;
use crate::{DynArray, DynRef, Formula, create, expect};

/// The shape of a window, as a function of `t`, which runs from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Taper {
    /// `1 - |t|`.
    Bartlett,
    /// `0.42 + 0.5 cos(pi t) + 0.08 cos(2 pi t)`.
    Blackman,
    /// `0.54 + 0.46 cos(pi t)`.
    Hamming,
    /// `0.5 + 0.5 cos(pi t)`.
    Hann,
    /// `I0(beta sqrt(1 - t^2)) / I0(beta)`, for this `beta`.
    Kaiser(f64),
}

/// A symmetric window of `len` points, as `f64`. That of one point is 1.
pub fn window(device: Device, taper: Taper, len: usize) -> Result<DynArray> {
    const OP: &str = "taper";
    let gaps = len.saturating_sub(1) as f64;
    let doubled = create::ramp(OP, device, len)?.cast(DType::F64)?.with_constant(Op::Multiply, 2.0)?;
    let t = doubled.with_constant(Op::Subtract, gaps)?.with_constant(Op::Divide, gaps.max(1.0))?;
    let cosine = |weight: f64, turns: f64| {
        t.clone().with_constant(Op::Multiply, turns * PI)?.unary(Op::Cos)?.with_constant(Op::Multiply, weight)
    };
    let one_less = |x| Formula::from(Scalar::new(1.0)).binary(Op::Subtract, x);
    match taper {
        _ if len == 1 => one_less(t),
        Taper::Bartlett => one_less(t.unary(Op::Abs)?),
        Taper::Blackman => {
            cosine(0.5, 1.0)?.with_constant(Op::Add, 0.42)?.binary(Op::Add, cosine(0.08, 2.0)?)
        }
        Taper::Hamming => cosine(0.46, 1.0)?.with_constant(Op::Add, 0.54),
        Taper::Hann => cosine(0.5, 1.0)?.with_constant(Op::Add, 0.5),
        Taper::Kaiser(beta) => {
            let (beta, height) = (beta.abs(), one_less(t.unary(Op::Square)?)?.unary(Op::Sqrt)?);
            let at = height.with_constant(Op::Multiply, beta)?.evaluate()?;
            let peak = scaled_i0(&*create::full(OP, device, &[], Order::C, Scalar::new(beta))?)?;
            let decay = at.lazy().with_constant(Op::Subtract, beta)?.unary(Op::Exp)?;
            return decay.binary(Op::Multiply, scaled_i0(&at)?)?.binary(Op::Divide, peak)?.evaluate();
        }
    }?
    .evaluate()
}

/// The modified Bessel function of the first kind and order 0, in the type of a mean.
pub fn bessel_i0(x: &DynRef) -> Result<DynArray> {
    expect::real("i0", x.dtype())?;
    let size = x.lazy().cast(DType::F64)?.unary(Op::Abs)?.with_constant(Op::Minimum, f64::MAX)?.evaluate()?;
    // The exponential alone would overflow a little before the result does.
    let root = size.lazy().with_constant(Op::Multiply, 0.5)?.unary(Op::Exp)?;
    let value = root.clone().binary(Op::Multiply, scaled_i0(&size)?)?.binary(Op::Multiply, root)?;
    value.cast(x.dtype().mean())?.evaluate()
}

/// `I0(x) / exp(x)`, for an `x` of `f64` that is not negative.
///
/// Below `JOINT` it is from the power series, whose terms are in the ratio `(x / 2k)^2`. Above, it is the asymptotic
/// series over `sqrt(2 pi x)`, whose terms are in the ratio `(2k - 1)^2 / 8kx`. Both have only positive terms, and are
/// cut where those at the joint fall below the rounding error.
fn scaled_i0(x: &DynRef) -> Result<DynArray> {
    const JOINT: f64 = 20.0;
    let [low, high] = [Op::Minimum, Op::Maximum].map(|op| x.lazy().with_constant(op, JOINT));
    let (low, high) = (low?, high?);
    let near = series(low.clone().unary(Op::Square)?, 36, |k| 0.25 / (k * k))?;
    let near = low.unary(Op::Negative)?.unary(Op::Exp)?.binary(Op::Multiply, near)?;
    let far = series(high.clone().unary(Op::Reciprocal)?, 28, |k| (2.0 * k - 1.0).powi(2) / (8.0 * k))?;
    let root = high.unary(Op::Sqrt)?.with_constant(Op::Multiply, (2.0 * PI).sqrt())?;
    x.lazy()
        .with_constant(Op::Less, JOINT)?
        .select(near, Formula::from(far).binary(Op::Divide, root)?)?
        .evaluate()
}

/// The sum that starts with 1, and whose term `k` is the one before times `ratio(k) z`, by Horner's rule.
fn series(z: Formula<'_>, terms: u32, ratio: impl Fn(f64) -> f64) -> Result<DynArray> {
    let mut sum = Formula::from(Scalar::new(1.0));
    for k in (1..=terms).rev() {
        let rest = z.clone().binary(Op::Multiply, sum)?.with_constant(Op::Multiply, ratio(k.into()))?;
        sum = rest.with_constant(Op::Add, 1.0)?;
    }
    untrapped(|| sum.evaluate())
}
