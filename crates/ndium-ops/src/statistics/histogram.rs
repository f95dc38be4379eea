//! Counting the values between edges.

use ndium_core::layout::Index;
use ndium_core::{DType, Error, Op, Order, Reduction, Result, Scalar, with_type};

use super::real;
use crate::diagnostics::untrapped;
use crate::number::range_of;
use crate::reduce::{self, Statistic, all, is_finite};
use crate::{DynArray, DynRef, Formula, Real, devices, elementwise, groups, order, ranges, transfer};

const OP: &str = "histogram";

/// The edges of `bins` equal bins over `range`, or else from the least element to the greatest, as `f64`.
///
/// They are rounded to the precision of `x`, if that keeps them apart.
pub fn even_edges(x: &DynRef, bins: usize, range: Option<[f64; 2]>) -> Result<DynArray> {
    real(OP, x)?;
    // An integer is rounded outwards, or it could lie in no bin.
    let extreme = |statistic| {
        reduce::whole(statistic, x).map(|value| Real::from(value).to_f64(statistic == Statistic::Max))
    };
    let [low, high] = match range {
        Some(range) => range,
        None if x.layout().is_empty() => [0.0, 1.0],
        None => [extreme(Statistic::Min)?, extreme(Statistic::Max)?],
    };
    if bins == 0 {
        return Err(Error::argument(OP, "there must be at least one bin"));
    } else if !(low <= high && low.is_finite() && high.is_finite()) {
        return Err(Error::argument(OP, format!("{low} to {high} is not a finite range; give one that is")));
    }
    // The least span in which `f64` can tell the edges apart.
    let least = 4.0 * f64::EPSILON * low.abs().max(high.abs()).max(f64::MIN_POSITIVE) * bins as f64;
    let margin = match range {
        _ if low == high => least.max(1.0) / 2.0,
        None if high - low < least => least / 2.0,
        _ => 0.0,
    };
    let ends =
        [(low - margin).max(f64::MIN), (high + margin).min(f64::MAX)].map(|end| [end, 0.0].map(Real::Float));
    let exact = ranges::linspace(x.device(), DType::F64, ends, bins.saturating_add(1), true)?;
    // An `f32` of 0.7 is below the `f64`, and belongs in the bin that starts at 0.7 all the same.
    let rounded = untrapped(|| exact.lazy().cast(x.dtype().mean())?.cast(DType::F64)?.evaluate())?;
    for edges in [rounded, exact] {
        if are_in_order(&edges, Op::Less)? && is_finite(&edges)? {
            return Ok(edges);
        }
    }
    Err(Error::argument(OP, format!("{low:?} to {high:?} is too narrow for {bins} bins")))
}

fn are_in_order(edges: &DynRef, comparison: Op) -> Result<bool> {
    let from = |start| edges.view().slice(&[Index::between(start, start + edges.layout().len() - 1)]);
    all(Formula::from(from(0)?).binary(comparison, from(1)?)?)
}

/// The left edges and the last right one, in a type that holds `x` exactly. Each is moved inwards to a value of
/// that type, and a left edge that no element can reach is left out.
fn comparable(x: &DynRef, edges: &DynRef) -> Result<(DynArray, Scalar)> {
    devices::expect_same(OP, x.device(), edges.device())?;
    let wide = |dtype: DType| if dtype.is_integer() { dtype.sum() } else { DType::F64 };
    let edges = transfer::into_device(elementwise::cast(edges, wide(edges.dtype()))?, devices::CPU)?;
    let edge = |i: usize| transfer::element(&edges, &[i]).map(Real::from);
    let (bins, dtype) = (edges.layout().len() - 1, wide(x.dtype()));
    let inwards = |edge: Real, upwards: bool| match range_of(dtype) {
        None => Some(Scalar::new(edge.to_f64(upwards))),
        Some(range) => {
            let whole = edge.to_integer(upwards);
            let whole = if upwards { whole.max(*range.start()) } else { whole.min(*range.end()) };
            with_type!(integer, dtype, T => T::try_from(whole).ok().map(Scalar::new)).flatten()
        }
    };
    let (right, mut count) = (inwards(edge(bins)?, false), 0);
    let lefts = transfer::from_bytes(dtype, &[bins], Order::C, |bytes| {
        for place in bytes.chunks_exact_mut(dtype.size()) {
            let Some(left) = right.and(inwards(edge(count)?, true)) else { break };
            place.copy_from_slice(&left.words()[0].to_ne_bytes());
            count += 1;
        }
        Ok(())
    })?;
    let lefts = lefts.slice(&[Index::between(0, count)])?;
    Ok((transfer::into_device(lefts, x.device())?, right.unwrap_or(Scalar::zero(dtype))))
}

/// How many elements lie in each bin, or the sum of their `weights`. The `edges` ascend.
///
/// A bin has its left edge, and the last has both. What lies in none is left out, and so is NaN.
/// Elements and edges are compared exactly, whatever their types.
pub fn histogram(x: &DynRef, edges: &DynRef, weights: Option<&DynRef>) -> Result<DynArray> {
    real(OP, x)?;
    real(OP, edges)?;
    let &[bins @ 2..=usize::MAX] = edges.shape() else {
        return Err(Error::shape(OP, "the edges must be a vector of at least two", &[edges.shape()]));
    };
    let (bins, len) = (bins - 1, x.layout().len());
    if !are_in_order(edges, Op::LessEqual)? {
        return Err(Error::argument(OP, "the edges must ascend"));
    }
    let (lefts, right) = comparable(x, edges)?;
    let values = x.view().reshape(&[len])?.into_dtype(lefts.dtype())?;
    let passed = order::searchsorted(&lefts, &values, true).map_err(|error| error.during(OP))?;
    let is_within = values.lazy().binary(Op::LessEqual, right)?;
    let numbers = is_within
        .cast(DType::I64)?
        .binary(Op::Multiply, passed)?
        .with_constant(Op::Subtract, 1.0)?
        .evaluate()?;
    let Some(weights) = weights else { return groups::sizes(OP, &numbers, bins) };
    devices::expect_same(OP, x.device(), weights.device())?;
    if weights.shape() != x.shape() {
        return Err(Error::shape(
            OP,
            "there must be one weight for each element",
            &[x.shape(), weights.shape()],
        ));
    }
    let sums = groups::combined(OP, Reduction::Sum, &numbers, &*weights.view().reshape(&[len, 1])?, bins)?;
    let sums = Formula::from(sums).with_constant(Op::Add, 0.0)?.evaluate()?;
    elementwise::into_dtype(sums, weights.dtype().sum())?.reshape(&[bins])
}
