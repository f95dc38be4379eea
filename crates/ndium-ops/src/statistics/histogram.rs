//! Counting the values between edges.

use ndium_core::layout::Index;
use ndium_core::{DType, Error, Op, Order, Reduction, Result, Scalar, with_type};

use super::real;
use crate::diagnostics::untrapped;
use crate::mixed::converted;
use crate::number::range_of;
use crate::reduce::{self, Statistic, is_finite};
use crate::{DynArray, DynRef, Formula, Real, create, devices, elementwise, groups, ranges, transfer};

const OP: &str = "histogram";

/// The edges of `bins` equal bins over `range`, or else from the least element to the greatest.
///
/// They are `f64`, rounded to the precision of `x` if that keeps them apart. For integers that are too large for
/// `f64`, they are the least integer of each bin.
pub fn even_edges(x: &DynRef, bins: usize, range: Option<[Real; 2]>) -> Result<DynArray> {
    real(OP, x)?;
    let extreme = |statistic| reduce::whole(statistic, x).map(Real::from);
    let ends = match range {
        Some(range) => range,
        None if x.layout().is_empty() => [0, 1].map(Real::Whole),
        None => [extreme(Statistic::Min)?, extreme(Statistic::Max)?],
    };
    let (low, high) = (ends[0].to_f64(false), ends[1].to_f64(true));
    if bins == 0 {
        return Err(Error::argument(OP, "there must be at least one bin"));
    } else if !(ends[1].less(ends[0]) >= 0.0 && low.is_finite() && high.is_finite()) {
        return Err(Error::argument(
            OP,
            format!("{} to {} is not a finite range; give one that is", ends[0], ends[1]),
        ));
    }
    let may_widen = range.is_none() || ends[0] == ends[1];
    let too_narrow =
        || Error::argument(OP, format!("{} to {} is too narrow for {bins} bins", ends[0], ends[1]));
    if let (Some(values), [Some(start), Some(stop)]) = (range_of(x.dtype()), ends.map(Real::whole))
        && low.abs().max(high.abs()) > 2f64.powi(53)
        && [start, stop].iter().all(|end| values.contains(end))
    {
        let lack = (bins as i128 - (stop - start)).max(0);
        let (span, stop) = (stop - start + lack, (stop + lack / 2).min(*values.end()));
        let stop = stop.max(values.start() + span);
        return if lack == 0 || may_widen { whole_edges(x, stop, span, bins) } else { Err(too_narrow()) };
    }
    // The second margin leaves `f64` a value for each edge.
    let spacing = f64::EPSILON * low.abs().max(high.abs()).max(f64::MIN_POSITIVE);
    let margins = [if low == high { 0.5 } else { 0.0 }, spacing * bins as f64];
    for margin in margins.into_iter().take(if may_widen { 2 } else { 1 }) {
        let ends = [(low - margin).max(f64::MIN), (high + margin).min(f64::MAX)]
            .map(|end| [end, 0.0].map(Real::Float));
        let exact = ranges::linspace(x.device(), DType::F64, ends, bins.saturating_add(1), true)?;
        // An `f32` of 0.7 is below the `f64`, and belongs in the bin that starts at 0.7 all the same.
        let rounded = untrapped(|| exact.lazy().cast(x.dtype().mean())?.cast(DType::F64)?.evaluate())?;
        for edges in [rounded, exact] {
            if crate::compare::is_monotonic(&edges, Op::Less)? && is_finite(&edges)? {
                return Ok(edges);
            }
        }
    }
    Err(too_narrow())
}

/// The edges of equal bins over the `span` up to `stop`, rounded up, in the 64-bit type of `x`.
fn whole_edges(x: &DynRef, stop: i128, span: i128, bins: usize) -> Result<DynArray> {
    let ends = [span, 0].map(|end| [end, 0].map(Real::Whole));
    let below = ranges::linspace(x.device(), DType::U64, ends, bins.saturating_add(1), true)?;
    Formula::from(Scalar::new(stop as u64)).binary(Op::Subtract, below)?.cast(x.dtype())?.evaluate()
}

/// The left edges and the last right one, in a type that holds `x` exactly. Each is moved inwards to a value of
/// that type, and a left edge that no element can reach is left out.
fn comparable(x: &DynRef, edges: &DynRef) -> Result<(DynArray, Scalar)> {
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

/// The edges `low + k step`, each rounded to `precision`.
#[derive(Clone, Copy)]
struct Even {
    low: f64,
    step: f64,
    precision: DType,
}

impl Even {
    /// The rule that gives these `edges` exactly, if there is one, and the last of them.
    fn of(edges: &DynRef, precision: DType) -> Result<Option<(Even, f64)>> {
        let bins = edges.layout().len() - 1;
        let [low, high] = [0, bins].map(|i| transfer::element(edges, &[i]).map(|edge| edge.get::<f64>()));
        let (low, high) = (low?, high?);
        if low.abs().max(high.abs()) >= 2f64.powi(53) {
            return Ok(None);
        }
        let numbers = create::ramp(OP, edges.device(), bins + 1)?.cast(DType::F64)?;
        for precision in [precision, DType::F64] {
            let even = Even { low, step: (high - low) / bins as f64, precision };
            let is_last = numbers.clone().with_constant(Op::Equal, bins as f64)?;
            let is_given =
                even.edge(numbers.clone())?.binary(Op::Equal, edges.view())?.binary(Op::Or, is_last)?;
            let is_found = even.nearest(edges.lazy())?.binary(Op::Equal, numbers.clone())?;
            if reduce::all(is_given.binary(Op::And, is_found)?)? {
                return Ok(Some((even, high)));
            }
        }
        Ok(None)
    }

    fn edge(self, k: Formula<'_>) -> Result<Formula<'_>> {
        let exact = k.with_constant(Op::Multiply, self.step)?.with_constant(Op::Add, self.low)?;
        converted(converted(exact, self.precision)?, DType::F64)
    }

    fn nearest(self, x: Formula<'_>) -> Result<Formula<'_>> {
        x.with_constant(Op::Subtract, self.low)?
            .with_constant(Op::Multiply, self.step.recip())?
            .unary(Op::Round)
    }

    /// `nearest` never falls, and is `k` at edge `k`. So in bin `k` it is `k` or `k + 1`, and that edge tells which.
    fn numbers(self, x: &DynRef, bins: usize, high: f64) -> Result<DynArray> {
        let x = converted(x.lazy(), DType::F64)?;
        let nearest = self.nearest(x.clone())?;
        let is_before = x.clone().binary(Op::Less, self.edge(nearest.clone())?)?;
        let number = nearest.binary(Op::Subtract, is_before.cast(DType::F64)?)?;
        let is_within = x.clone().with_constant(Op::LessEqual, high)?;
        let is_within = is_within.binary(Op::And, x.with_constant(Op::GreaterEqual, self.low)?)?;
        let number = number.with_constant(Op::Minimum, (bins - 1) as f64)?;
        is_within.select(number, Scalar::new(-1.0))?.cast(DType::I64)?.evaluate()
    }
}

/// The bin of each element, as a vector of `i64`, or -1 if it lies in none. The `edges` ascend.
///
/// A bin has its left edge, and the last has both. Elements and edges are compared exactly, whatever their types.
pub fn bin_numbers(x: &DynRef, edges: &DynRef) -> Result<DynArray> {
    real(OP, x)?;
    real(OP, edges)?;
    x.device().expect(OP, edges.device())?;
    let &[count @ 2..=usize::MAX] = edges.shape() else {
        return Err(Error::shape(OP, "the edges must be a vector of at least two", &[edges.shape()]));
    };
    if !crate::compare::is_monotonic(edges, Op::LessEqual)? {
        return Err(Error::argument(OP, "the edges must ascend"));
    }
    let values = x.view().reshape(&[x.layout().len()])?;
    if edges.dtype() == DType::F64
        && values.layout().len() > count
        && let Some((even, high)) = untrapped(|| Even::of(edges, x.dtype().mean()))?
    {
        return untrapped(|| even.numbers(&values, count - 1, high));
    }
    let (lefts, right) = comparable(x, edges)?;
    let values = values.into_dtype(lefts.dtype())?;
    let passed = crate::search::searchsorted(&lefts, &values, true).map_err(|error| error.during(OP))?;
    let is_within = values.lazy().binary(Op::LessEqual, right)?;
    is_within.cast(DType::I64)?.binary(Op::Multiply, passed)?.with_constant(Op::Subtract, 1.0)?.evaluate()
}

/// How many elements lie in each bin of [`bin_numbers`], or the sum of their `weights`.
pub fn histogram(x: &DynRef, edges: &DynRef, weights: Option<&DynRef>) -> Result<DynArray> {
    let numbers = bin_numbers(x, edges)?;
    let (bins, len) = (edges.layout().len() - 1, x.layout().len());
    let Some(weights) = weights else { return groups::sizes(OP, &numbers, bins) };
    x.device().expect(OP, weights.device())?;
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
