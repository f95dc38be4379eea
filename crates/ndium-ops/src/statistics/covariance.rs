//! Weighted means, covariance and correlation.

use ndium_core::layout::{AxisSet, broadcasts_to, resolve_axis};
use ndium_core::{DType, Error, Kind, Op, Result, Scalar};

use super::{centred, directions, floating, real};
use crate::blas::{self, Input};
use crate::diagnostics::undefined;
use crate::reduce::{self, Statistic, finished, total};
use crate::scaling::by_real;
use crate::{DynArray, DynRef, DynView, Formula, create, elementwise};

/// The mean over `axes` in which each element counts as much as its real weight. The weights broadcast.
pub fn average(x: &DynRef, weights: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
    const OP: &str = "average";
    if !broadcasts_to(weights.shape(), x.shape()) {
        return Err(Error::shape(
            OP,
            "the weights do not broadcast to the array",
            &[x.shape(), weights.shape()],
        ));
    }
    let weights = weights.view().broadcast_to(x.shape())?;
    let weights = real(OP, &weights)?.cast(x.dtype().mean().working().real())?;
    let mean = weighted_mean(floating(x)?, weights, axes).map_err(|error| error.during(OP))?;
    finished(mean, x.dtype().mean(), axes, keep)
}

fn weighted_mean<'a>(x: Formula<'a>, weights: Formula<'a>, axes: AxisSet) -> Result<DynArray> {
    let sum = total(by_real(x, Op::Multiply, weights.clone())?, axes)?;
    by_real(sum.into(), Op::Divide, total(weights, axes)?.into())?.evaluate()
}

/// Vectors with a number for each observation.
#[derive(Clone, Copy, Default)]
pub struct Weights<'a> {
    /// How many times it was made.
    pub frequencies: Option<&'a DynRef>,
    /// How much it is to be trusted.
    pub reliabilities: Option<&'a DynRef>,
}

/// A matrix whose rows are the observations that lie along `axis`. A vector is one variable.
fn observations<'a>(op: &'static str, x: &'a DynRef, axis: i128) -> Result<(DynView<'a>, AxisSet)> {
    let rows = match (x.shape(), resolve_axis(op, axis, x.shape())?) {
        ([_], _) => x.view().expand_dims(1)?,
        ([_, _], 0) => x.view(),
        ([_, _], _) => x.view().transposed(),
        _ => return Err(Error::shape(op, "the observations must be a vector or a matrix", &[x.shape()])),
    };
    let down = AxisSet::resolve(op, [0], rows.shape())?;
    Ok((rows, down))
}

/// `a^T conj(a)`, which the BLAS finds with half the work of a product.
fn gram(op: &'static str, a: &DynRef) -> Result<DynArray> {
    let mut sums = create::zeros(op, a.device(), &[a.shape()[1]; 2], a.dtype())?;
    let (left, right) = (
        Input { transposed: true, ..a.into() },
        Input { conjugated: a.dtype().kind() == Kind::Complex, ..a.into() },
    );
    let [one, zero] = [1.0, 0.0].map(|value| Scalar::from_f64(a.dtype(), value));
    blas::gemm(one, left, right, zero, sums.target())?;
    Ok(sums)
}

/// The covariance of each pair of variables, whose observations lie along `axis`.
///
/// The divisor is their number less `correction`, or the like for `weights`. If that is not positive, all is NaN.
pub fn covariance(x: &DynRef, axis: i128, correction: f64, weights: Weights<'_>) -> Result<DynArray> {
    const OP: &str = "cov";
    crate::moments::expect_correction(OP, correction)?;
    let (rows, down) = observations(OP, x, axis)?;
    let (count, values) = (rows.shape()[0], crate::moments::offsets(rows.lazy(), down)?);
    let column = |weights: &DynRef| {
        if weights.shape() != [count] {
            return Err(Error::shape(
                OP,
                "there must be one weight for each observation",
                &[x.shape(), weights.shape()],
            ));
        }
        x.device().expect(OP, weights.device())?;
        let column = Formula::from(real(OP, weights)?.cast(DType::F64)?.evaluate()?.reshape(&[count, 1])?);
        match reduce::all(column.clone().with_constant(Op::GreaterEqual, 0.0)?)? {
            true => Ok(column),
            false => Err(Error::argument(OP, "a weight is negative or NaN")),
        }
    };
    let sum = |terms| reduce::whole_formula(Statistic::Sum, terms).map(|sum| sum.get::<f64>());
    let (frequencies, reliabilities) =
        (weights.frequencies.map(column).transpose()?, weights.reliabilities.map(column).transpose()?);
    let weights = match (frequencies, reliabilities.clone()) {
        (Some(frequencies), Some(reliabilities)) => Some(frequencies.binary(Op::Multiply, reliabilities)?),
        (one, other) => one.or(other),
    };
    let (deviations, degrees) = match weights {
        None => (centred(values, down)?, count as f64 - correction),
        Some(weights) => {
            // The weights may be of any size, and must fit the type of the values.
            let all = sum(weights.clone())?;
            let scale = (-all.log2().round().clamp(-1000.0, 1000.0)).exp2();
            let weights = weights.with_constant(Op::Multiply, scale)?;
            let own = weights.clone().cast(values.dtype().real())?;
            let lost = reliabilities
                .map_or(Ok(all * scale), |reliabilities| sum(weights.binary(Op::Multiply, reliabilities)?))?;
            let centre = |x: Formula<'_>| weighted_mean(x, own.clone(), down);
            let deviations = (0..2).try_fold(values, |x, _| x.clone().binary(Op::Subtract, centre(x)?))?;
            (
                by_real(deviations, Op::Multiply, own.unary(Op::Sqrt)?.evaluate()?.into())?,
                all * scale - correction * lost / all,
            )
        }
    };
    let sums = gram(OP, &*deviations.evaluate()?)?;
    let degrees = if degrees > 0.0 { degrees } else { undefined(OP, &sums.lazy(), AxisSet::default())? };
    let degrees = Scalar::from_f64(sums.dtype().real(), degrees);
    by_real(sums.into(), Op::Divide, degrees.into())?.cast(x.dtype().mean())?.evaluate()
}

/// Pearson's correlation of each pair of variables, whose observations lie along `axis`. A constant's is NaN.
pub fn correlation(x: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "corrcoef";
    let (rows, down) = observations(OP, x, axis)?;
    let deviations = centred(crate::moments::offsets(rows.lazy(), down)?, down)?;
    // With unit columns the product cannot overflow. Its rounding may still pass 1.
    let units = directions(deviations, down)?.evaluate()?;
    let mut cosines = gram(OP, &units)?;
    if rows.shape()[0] == 0 {
        cosines = Formula::from(cosines).with_constant(Op::Add, f64::NAN)?.evaluate()?;
    } else if cosines.dtype().kind() == Kind::Float {
        cosines = Formula::from(cosines)
            .with_constant(Op::Minimum, 1.0)?
            .with_constant(Op::Maximum, -1.0)?
            .evaluate()?;
    }
    elementwise::into_dtype(cosines, x.dtype().mean())
}
