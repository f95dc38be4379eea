//! Probabilities that must add up to 1, within NumPy's tolerances. The generator itself takes any weights.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Error, Kind, Op, Result};

use crate::number::spacing;
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, Formula, manipulate};

/// Checks that the real vector `p` adds up to 1. Any other shape or type is left for the draw to refuse.
pub fn expect_total_of_one(op: &'static str, p: &DynRef) -> Result<()> {
    if p.layout().rank() != 1 || p.dtype().kind() == Kind::Complex {
        return Ok(());
    }
    let total: f64 = reduce::whole_formula(Statistic::Sum, p.lazy().cast(DType::F64)?)?.get();
    if (total - 1.0).abs() > spacing(p.dtype()).sqrt() {
        return Err(Error::argument(op, format!("p must add up to 1, not {total:?}; divide it by its sum")));
    }
    Ok(())
}

/// `pvals` as `f64`, with the last outcome along the last axis given whatever probability the others leave.
pub fn with_remainder_last(op: &'static str, pvals: &DynRef) -> Result<DynArray> {
    let Some(&outcomes @ 1..) = pvals.shape().last() else {
        return Err(Error::shape(op, "pvals must have an axis of outcomes", &[pvals.shape()]));
    };
    let is =
        |comparison, limit| pvals.lazy().with_constant(comparison, limit).map_err(|error| error.during(op));
    if !reduce::all(is(Op::GreaterEqual, 0.0)?.binary(Op::And, is(Op::LessEqual, 1.0)?)?)? {
        return Err(Error::argument(op, "pvals must be from 0 to 1"));
    }
    let others = pvals.view().slice_axis(op, -1, Index::between(0, outcomes - 1))?;
    let last = AxisSet::resolve(op, [-1], pvals.shape())?;
    let taken = Formula::from(reduce::over(Statistic::Sum, others.lazy().cast(DType::F64)?, last, true)?);
    let rest = taken.unary(Op::Negative)?.with_constant(Op::Add, 1.0)?;
    let rounding = (4.0 * spacing(pvals.dtype())).max(1e-12);
    if !reduce::all(rest.clone().with_constant(Op::GreaterEqual, -rounding)?)? {
        return Err(Error::argument(op, "the sum of pvals[:-1] must be at most 1"));
    }
    let rest = rest.with_constant(Op::Maximum, 0.0)?.evaluate()?;
    manipulate::concat(op, &[others, rest.view()], -1, DType::F64)
}
