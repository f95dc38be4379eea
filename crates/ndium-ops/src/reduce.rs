//! Sums, extremes and moments over any axes.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Over;
use ndium_core::{DType, Result, Scalar};
use ndium_runtime::short;

pub(crate) use crate::fold::is_finite;
pub use crate::fold::{Statistic, all, any};
use crate::spread::Spread;
use crate::{DynArray, DynRef, Formula, elementwise, fold, moments, transfer};

/// Whether the statistic of elements of `dtype` is the result of its primitive, with nothing to do afterwards.
#[inline(always)]
fn is_direct(statistic: Statistic, dtype: DType) -> bool {
    statistic.is_primitive() && dtype == dtype.working()
}

/// The statistic of all elements.
#[inline(always)]
pub fn whole(statistic: Statistic, x: &DynRef) -> Result<Scalar> {
    if is_direct(statistic, x.dtype()) && !x.layout().is_empty() {
        return fold::whole_array(statistic, x);
    }
    let ordinary = match statistic {
        Statistic::Mean => moments::ordinary_mean(x)?,
        _ => Spread::of(statistic).and_then(|spread| spread.of_all(x)),
    };
    ordinary.map_or_else(|| whole_formula(statistic, x.lazy()), Ok)
}

/// [`over`] for a small matrix on the host, where that is one loop. It is inlined, so that the result is built where it stays.
#[inline(always)]
pub fn over_lines(statistic: Statistic, x: &DynRef, axes: AxisSet, keep: bool) -> Option<DynArray> {
    match statistic.primitive(x.dtype()) {
        _ if statistic == Statistic::Mean => short::mean_lines(Over { axes, keep }, x),
        (reduction, dtype) if statistic.is_primitive() && dtype == x.dtype() => {
            short::reduce_lines(reduction, Over { axes, keep }, x)
        }
        _ => Spread::of(statistic)?.of_lines(x, axes, keep),
    }
}

/// The statistic of all elements of a formula.
pub fn whole_formula(statistic: Statistic, x: Formula<'_>) -> Result<Scalar> {
    if is_direct(statistic, x.dtype()) {
        fold::whole(statistic, x)
    } else {
        transfer::item(&*over(statistic, x, AxisSet::ALL, true)?)
    }
}

/// The statistic over `axes`, which are dropped, or with `keep` left with extent 1.
pub fn over(statistic: Statistic, x: Formula<'_>, axes: AxisSet, keep: bool) -> Result<DynArray> {
    if is_direct(statistic, x.dtype()) {
        fold::over(statistic, x, Over { axes, keep })
    } else {
        composed(statistic, x, axes, keep)
    }
}

#[inline(never)]
fn composed(statistic: Statistic, x: Formula<'_>, axes: AxisSet, keep: bool) -> Result<DynArray> {
    let (op, (reduction, dtype)) = (statistic.name(), statistic.primitive(x.dtype()));
    let (result, dtype) = match statistic {
        Statistic::Mean => (moments::mean(x, axes)?, dtype),
        Statistic::Var(correction) => (moments::variance(op, x, axes, correction, false)?, dtype.real()),
        Statistic::Std(correction) => (moments::variance(op, x, axes, correction, true)?, dtype.real()),
        Statistic::CountNonzero => (fold::kept(statistic, x.cast(DType::Bool)?, axes)?, dtype),
        _ => (fold::kept(statistic, x, axes)?, reduction.result(dtype)),
    };
    // Half precision has been in `f32` until here.
    finished(result, dtype, axes, keep)
}

/// The sum over `axes`, which are left with extent 1.
pub(crate) fn total(terms: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    over(Statistic::Sum, terms, axes, true)
}

/// A result that has its reduced `axes`, in its final type, and unless it is to `keep` them, without.
pub(crate) fn finished(result: DynArray, dtype: DType, axes: AxisSet, keep: bool) -> Result<DynArray> {
    let result = elementwise::into_dtype(result, dtype)?;
    if keep { Ok(result) } else { result.squeeze(axes) }
}
