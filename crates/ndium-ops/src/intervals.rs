//! Work on the intervals between neighbouring samples: integrals, slopes at uneven points, and jumps of phase.

use ndium_core::layout::{AxisSet, Index, resolve_axis};
use ndium_core::promotion::promote;
use ndium_core::{DType, Error, Op, Reduction, Result, Scalar};

use crate::mixed::converted;
use crate::reduce::{self, Statistic};
use crate::scaling::by_real;
use crate::{DynArray, DynRef, Formula, create, elementwise, expect, scan};

/// The samples at the start of each interval along `axis` and at its end, as a `dtype`.
fn ends<'a>(op: &'static str, x: &'a DynRef, axis: i128, dtype: DType) -> Result<[Formula<'a>; 2]> {
    let len = x.shape()[resolve_axis(op, axis, x.shape())?];
    let from = |start: usize| {
        let range = Index::between(start.min(len), (start + len).saturating_sub(1));
        converted(x.view().slice_axis(op, axis, range)?.into(), dtype)
    };
    Ok([from(0)?, from(1)?])
}

/// The integral along `axis`, by the trapezoidal rule. The `widths` of the intervals broadcast.
pub fn trapezoid(y: &DynRef, widths: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "trapezoid";
    let dtype = promote(y.dtype(), widths.dtype()).mean();
    let [left, right] = ends(OP, y, axis, dtype.working())?.map(|end| end.with_constant(Op::Multiply, 0.5));
    let areas =
        left?.binary(Op::Add, right?)?.binary(Op::Multiply, converted(widths.lazy(), dtype.working())?);
    let areas = areas.map_err(|error| error.during(OP))?;
    let from_the_end = resolve_axis(OP, axis, y.shape())? as i128 - y.shape().len() as i128;
    let axes = AxisSet::resolve(OP, [from_the_end], areas.shape())?;
    elementwise::into_dtype(reduce::over(Statistic::Sum, areas, axes, false)?, dtype)
}

/// The slopes along `axis`, in the type of a mean. `points` has the coordinates, or with no axis their spacing.
///
/// Each is that of the parabola through a sample and its neighbours. At an end it is that of the line through the last
/// two, or with `second_order` of the parabola through the last three.
pub fn gradient(x: &DynRef, axis: i128, points: &DynRef, second_order: bool) -> Result<DynArray> {
    const OP: &str = "gradient";
    expect::real(OP, points.dtype())?;
    let (len, least) = (x.shape()[resolve_axis(OP, axis, x.shape())?], 2 + usize::from(second_order));
    if len < least {
        return Err(Error::shape(OP, format!("axis {axis} needs at least {least} elements"), &[x.shape()]));
    } else if !points.shape().is_empty() && points.shape() != [len] {
        let problem = format!("the coordinates must be a vector as long as axis {axis}");
        return Err(Error::shape(OP, problem, &[x.shape(), points.shape()]));
    }
    let widths = if points.shape().is_empty() {
        converted(points.view().broadcast_to(&[len - 1])?.into(), DType::F64)?.evaluate()?
    } else {
        differences(OP, points, DType::F64)?.evaluate()?
    };
    let lines = x.view().move_axes(&[axis], &[-1])?;
    let chords =
        by_real(differences(OP, &lines, promote(x.dtype(), DType::F64))?, Op::Divide, widths.lazy())?;
    let (chords, dtype) = (chords.evaluate()?, x.dtype().mean());

    // The parabola's slope is the first chord's in the middle of that, and changes steadily to the second's.
    let part = |all: &'_ DynArray, start, count| -> Result<DynArray> {
        elementwise::copy(&*all.view().slice_axis(OP, -1, Index::between(start, start + count))?)
    };
    let slope = |near: usize, far: usize, count: usize, outwards: bool| {
        let [own, other] = [near, far].map(|start| part(&widths, start, count).map(Formula::from));
        let (own, chord) = (own?, Formula::from(part(&chords, near, count)?));
        let share = own.clone().binary(Op::Divide, own.binary(Op::Add, other?)?)?;
        let change = Formula::from(part(&chords, far, count)?).binary(Op::Subtract, chord.clone())?;
        chord.binary(if outwards { Op::Subtract } else { Op::Add }, by_real(change, Op::Multiply, share)?)
    };
    let end = |near, far| {
        if second_order { slope(near, far, 1, true) } else { part(&chords, near, 1).map(Into::into) }
    };
    let mut slopes = create::zeros(OP, x.device(), x.shape(), dtype)?;
    let stretches =
        [(0, end(0, 1)?), (1, slope(0, 1, len - 2, false)?), (len - 1, end(len - 2, len.max(3) - 3)?)];
    for (start, values) in stretches {
        let range = Index::between(start, start + values.shape().last().map_or(0, |&count| count));
        let mut place = slopes.view_mut().move_axes(&[axis], &[-1])?.slice_axis(OP, -1, range)?;
        converted(values, dtype)?.store(OP, place.target())?;
    }
    Ok(slopes)
}

/// Those along the last axis, as a `dtype`. Integers are subtracted before they are rounded.
fn differences<'a>(op: &'static str, x: &'a DynRef, dtype: DType) -> Result<Formula<'a>> {
    if !x.dtype().is_integer() {
        let [left, right] = ends(op, x, -1, dtype)?;
        return right.binary(Op::Subtract, left);
    }
    let [left, right] = ends(op, x, -1, x.dtype())?;
    let [low, high] =
        [Op::Minimum, Op::Maximum].map(|op| left.clone().binary(op, right.clone())?.cast(DType::U64));
    let size = high?.binary(Op::Subtract, low?)?.cast(dtype)?;
    right.binary(Op::Less, left)?.select(size.clone().unary(Op::Negative)?, size)
}

/// `x` plus the multiples of `period` that leave neighbours along `axis` at most half of it apart.
///
/// A jump that is less than `least` stays. Integers need a whole period.
pub fn unwrap(x: &DynRef, axis: i128, period: f64, least: f64) -> Result<DynArray> {
    const OP: &str = "unwrap";
    expect::real(OP, x.dtype())?;
    if period.is_nan() || period <= 0.0 {
        return Err(Error::argument(OP, format!("the period must be positive, not {period}")));
    } else if x.shape()[resolve_axis(OP, axis, x.shape())?] == 0 {
        return elementwise::copy(x);
    }
    let is_whole = !x.dtype().is_field();
    let (working, half) =
        if is_whole { (DType::I64, (period / 2.0).floor()) } else { (DType::F64, period / 2.0) };
    let [left, right] = ends(OP, x, axis, working)?;
    let jump = right.binary(Op::Subtract, left)?;
    let mut wrapped = jump
        .clone()
        .with_constant(Op::Add, half)?
        .with_constant(Op::Remainder, period)?
        .with_constant(Op::Subtract, half)?;
    if half * 2.0 == period {
        // A jump of half a period keeps its direction.
        let is_turned = wrapped.clone().with_constant(Op::Equal, -half)?;
        let is_turned = is_turned.binary(Op::And, jump.clone().with_constant(Op::Greater, 0.0)?)?;
        wrapped = is_turned.select(Scalar::from_f64(working, half), wrapped)?;
    }
    let size = converted(jump.clone(), DType::F64)?.unary(Op::Abs)?;
    let is_small = size.with_constant(Op::Less, least.max(period / 2.0))?;
    let corrections =
        is_small.select(Scalar::zero(working), wrapped.binary(Op::Subtract, jump)?)?.evaluate()?;
    let offsets = scan::cumulative(Reduction::Sum, &corrections, axis, working, true)?;
    converted(converted(x.lazy(), working)?.binary(Op::Add, offsets)?, x.dtype())?.evaluate()
}
