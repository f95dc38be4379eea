//! Quantiles of elements that have weights.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Error, Op, Reduction, Result, Scalar};

use super::real;
use crate::diagnostics::untrapped;
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, Formula, create, order, scan, take_along_axis};

const OP: &str = "quantile";

/// For each level, the least element of each row of a matrix at which the share of the weights so far reaches it.
///
/// An element of no weight is never chosen. NaN has none with `skip_nan`, and otherwise is its row's result.
pub fn weighted_quantiles(
    rows: &DynRef,
    weights: &DynRef,
    levels: &[f64],
    skip_nan: bool,
) -> Result<DynArray> {
    real(OP, rows)?;
    let &[count, len @ 1..=usize::MAX] = rows.shape() else {
        return Err(Error::shape(OP, "weights need at least one element", &[rows.shape()]));
    };
    if let Some(level) = levels.iter().find(|level| !(0.0..=1.0).contains(*level)) {
        return Err(Error::argument(OP, format!("a quantile must be from 0 to 1, not {level}")));
    }
    let indices = order::argsort(rows, 1, false)?;
    let (sorted, weights) = (take_along_axis(rows, &indices, 1)?, take_along_axis(weights, &indices, 1)?);
    let (weights, across) = (real(OP, &weights)?.cast(DType::F64)?, AxisSet::resolve(OP, [1], rows.shape())?);
    let totals = reduce::total(weights.clone(), across)?;
    let is_positive = totals.lazy().with_constant(Op::Greater, 0.0)?;
    let is_sound = weights.clone().with_constant(Op::GreaterEqual, 0.0)?.binary(Op::And, is_positive)?;
    if !reduce::all(is_sound)? || !reduce::is_finite(&totals)? {
        return Err(Error::argument(OP, "the weights must be finite and not negative, and not all zero"));
    }
    let is_nan = sorted.lazy().binary(Op::NotEqual, sorted.view())?;
    let counted = is_nan.clone().select(Scalar::new(0.0), weights)?.evaluate()?;
    let running = scan::cumulative(Reduction::Sum, &counted, 1, DType::F64, false)?;
    let total = running.view().slice_axis(OP, 1, Index::between(len - 1, len))?;
    let shares = untrapped(|| running.lazy().binary(Op::Divide, total)?.evaluate())?;
    let is_lost = reduce::over(if skip_nan { Statistic::Min } else { Statistic::Max }, is_nan, across, true)?;

    let mut found = create::zeros(OP, rows.device(), &[levels.len(), count, 1], rows.dtype())?;
    for (i, &level) in levels.iter().enumerate() {
        let is_short = shares.lazy().with_constant(Op::Less, level.max(f64::from_bits(1)))?;
        let passed = Formula::from(reduce::total(is_short.cast(DType::I64)?, across)?);
        // NaN sorts last.
        let chosen = is_lost.lazy().select(Scalar::new(len as i64 - 1), passed)?.evaluate()?;
        let mut place = found.view_mut().slice(&[Index::At(i as _)])?;
        take_along_axis(&sorted, &chosen, 1)?.lazy().store(OP, place.target())?;
    }
    found.reshape(&[levels.len(), count])
}
