//! Reductions over groups of rows that are given by number.
//!
//! Floats are combined in double precision, and no order depends on timing or on the number of threads.

mod sorted;

use ndium_core::layout::PerAxis;
use ndium_core::primitive::Fused;
use ndium_core::{DType, Error, Kind, Op, Order, Primitive, Reduction, Result, Scalar};
use ndium_runtime::offer;

use self::sorted::{by_sorting, runs};
use crate::reduce::{self, Statistic};
use crate::take::{out_of_range, widened};
use crate::{DynArray, DynRef, DynView, Formula, create, elementwise, headroom, order};

/// The statistic of the positions along the first axis that each segment has. `numbers` gives each one's segment.
///
/// Without a `count`, the segments end with the last that is used. An empty one has the statistic's identity.
pub fn segment(statistic: Statistic, x: &DynRef, numbers: &DynRef, count: Option<usize>) -> Result<DynArray> {
    let (op, reduction, dtype) = match statistic {
        Statistic::Sum => ("segment_sum", Reduction::Sum, x.dtype().sum()),
        Statistic::Product => ("segment_product", Reduction::Product, x.dtype().sum()),
        Statistic::Mean => ("segment_mean", Reduction::Sum, x.dtype().mean()),
        Statistic::Min => ("segment_min", Reduction::Min, x.dtype()),
        Statistic::Max => ("segment_max", Reduction::Max, x.dtype()),
        _ => return Err(Error::argument(statistic.name(), "it has no form for segments")),
    };
    if numbers.layout().rank() != 1 || x.shape().first() != numbers.shape().first() {
        return Err(Error::shape(
            op,
            "there must be one number for each position along axis 0",
            &[x.shape(), numbers.shape()],
        ));
    }
    x.device().expect(op, numbers.device())?;
    let (numbers, count) = checked(op, numbers, count)?;
    let mut rows = x.view().reshape(&[x.shape()[0], x.shape()[1..].iter().product()])?;
    if statistic == Statistic::Mean && !x.dtype().is_field() {
        rows = elementwise::cast(&rows, DType::F64)?.into_view();
    }
    let mut totals = Formula::from(combined(op, reduction, &numbers, &rows, count)?);
    if reduction == Reduction::Sum {
        totals = totals.with_constant(Op::Add, 0.0)?;
    }
    if statistic == Statistic::Mean {
        let sizes = Formula::from(sizes(op, &numbers, count)?.reshape(&[count, 1])?).cast(totals.dtype())?;
        totals = totals.binary(Op::Divide, sizes)?;
    }
    let shape: PerAxis<_> = [count].iter().chain(&x.shape()[1..]).copied().collect();
    totals.cast(dtype)?.evaluate()?.reshape(&shape)
}

/// How often each number occurs in a vector, or the sum of its `weights`, for at least `least` numbers.
pub fn bincount(numbers: &DynRef, weights: Option<&DynRef>, least: usize) -> Result<DynArray> {
    const OP: &str = "bincount";
    if numbers.layout().rank() != 1 {
        return Err(Error::shape(OP, "the numbers must be a vector", &[numbers.shape()]));
    }
    let (numbers, count) = checked(OP, numbers, None)?;
    match weights {
        Some(weights) if weights.shape() != numbers.shape() => Err(Error::shape(
            OP,
            "there must be one weight for each number",
            &[numbers.shape(), weights.shape()],
        )),
        Some(weights) => segment(Statistic::Sum, weights, &numbers, Some(count.max(least)))
            .map_err(|error| error.during(OP)),
        None => sizes(OP, &numbers, count.max(least)),
    }
}

/// Each label as a one among zeros, along a new last axis. Without a number of `classes`, the greatest label is last.
pub fn one_hot(labels: &DynRef, classes: Option<usize>, dtype: DType) -> Result<DynArray> {
    const OP: &str = "one_hot";
    let (labels, classes) = checked(OP, labels, classes)?;
    let labels = labels.expand_dims(-1)?;
    if labels.layout().is_empty() {
        return create::zeros(
            OP,
            labels.device(),
            &[&labels.shape()[..labels.layout().rank() - 1], &[classes]].concat(),
            dtype,
        );
    }
    create::ramp(OP, labels.device(), classes)?.binary(Op::Equal, labels)?.cast(dtype)?.evaluate()
}

/// The numbers as `i64`, and how many groups there are: `count`, or else as many as they use.
pub(crate) fn checked<'a>(
    op: &'static str,
    numbers: &'a DynRef,
    count: Option<usize>,
) -> Result<(DynView<'a>, usize)> {
    let numbers = widened(op, numbers)?;
    // Without a sign, a negative number is above all the others. So one pass both checks and counts.
    if !numbers.layout().is_empty() {
        let greatest: u64 = reduce::whole_formula(Statistic::Max, numbers.lazy().cast(DType::U64)?)?.get();
        if greatest < count.unwrap_or(i64::MAX as usize) as u64 {
            return Ok((numbers.into_dtype(DType::I64)?, count.unwrap_or(greatest as usize + 1)));
        }
    }
    if let Some(number) = out_of_range(&numbers, 0, count.unwrap_or(i64::MAX as usize))? {
        let range = count.map_or_else(|| "from 0 up".into(), |count| format!("in 0..{count}"));
        return Err(Error::argument(
            op,
            format!("the number {number} is out of range: they must be {range}"),
        ));
    }
    Ok((numbers.into_dtype(DType::I64)?, count.unwrap_or(0)))
}

/// How many of the `numbers` each group has. One that is out of range counts for none.
pub(crate) fn sizes(op: &'static str, numbers: &DynRef, groups: usize) -> Result<DynArray> {
    let counting = Fused::Groups { reduction: Reduction::Sum, groups, empty: Scalar::new(0i64) };
    if numbers.layout().is_empty() {
        return create::zeros(op, numbers.device(), &[groups], DType::I64);
    } else if let Some(counts) = offer(op, Primitive::Fused(counting), &[numbers])? {
        return counts.reshape(&[groups]);
    }
    let [starts, ends] = runs(op, &*order::sort(numbers, 0, false)?, groups)?;
    Formula::from(ends).binary(Op::Subtract, starts)?.evaluate()
}

/// The operation that joins two partial results.
pub(crate) fn step(reduction: Reduction) -> Op {
    match reduction {
        Reduction::Sum => Op::Add,
        Reduction::Product => Op::Multiply,
        Reduction::Min | Reduction::ArgMin => Op::Minimum,
        Reduction::Max | Reduction::ArgMax => Op::Maximum,
    }
}

/// The reduction of each group's `rows`, as `[groups, width]` of a 64-bit type or a complex one of those.
///
/// `numbers` is a vector of `i64`. An empty group has the value that changes nothing, which for a sum is `-0.0`.
pub(crate) fn combined(
    op: &'static str,
    reduction: Reduction,
    numbers: &DynRef,
    rows: &DynRef,
    groups: usize,
) -> Result<DynArray> {
    let totals = reduced(op, reduction, numbers, rows, groups)?;
    if reduction != Reduction::Sum || rows.dtype().real() != DType::F64 || reduce::is_finite(&totals)? {
        return Ok(totals);
    }
    // One part of a sum may have overflowed where the whole does not.
    let again = reduced(op, reduction, numbers, &*headroom::shrunk(rows.lazy())?.evaluate()?, groups)?;
    headroom::mended(totals.into(), again.into())
}

/// [`Fused::Groups`], or its decomposition.
fn reduced(
    op: &'static str,
    reduction: Reduction,
    numbers: &DynRef,
    rows: &DynRef,
    groups: usize,
) -> Result<DynArray> {
    let dtype = rows.dtype();
    let wide = match dtype.kind() {
        Kind::Complex if step(reduction).result(dtype).is_none() => {
            return Err(Error::unsupported_type(op, dtype));
        }
        Kind::Complex => DType::ComplexF64,
        Kind::Float => DType::F64,
        _ => dtype.sum(),
    };
    let neutral = match reduction {
        Reduction::Sum => -0.0,
        Reduction::Product => 1.0,
        Reduction::Min => f64::INFINITY,
        _ if dtype == DType::Bool => 0.0,
        _ => f64::NEG_INFINITY,
    };
    // By way of the values' own type, so that it is within their range.
    let neutral = Scalar::from_f64(wide, Scalar::from_f64(dtype, neutral).to_complex().re);
    if rows.layout().is_empty() || groups == 0 {
        return create::full(op, rows.device(), &[groups, rows.shape()[1]], Order::C, neutral);
    }
    let fused = Primitive::Fused(Fused::Groups { reduction, groups, empty: neutral });
    match offer(op, fused, &[numbers, rows])? {
        Some(totals) => Ok(totals),
        None => by_sorting(op, step(reduction), numbers, rows, groups, neutral),
    }
}
