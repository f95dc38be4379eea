//! Reductions over groups of rows that are given by number.
//!
//! Floats are combined in double precision, and no order depends on timing or on the number of threads.

mod sorted;

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_core::{DType, Error, Kind, Op, Order, Reduction, Result, Scalar};
use ndium_cpu::CPU;
use ndium_fused::{Combine, Groups, Pointer, Value};

use self::sorted::{by_sorting, runs};
use crate::diagnostics::observe_arrays;
use crate::reduce::{self, Statistic};
use crate::take::{out_of_range, widened};
use crate::transfer::contiguous;
use crate::{DynArray, DynRef, DynView, Formula, create, devices, elementwise, headroom, order};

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
    devices::expect_same(op, x.device(), numbers.device())?;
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

/// The numbers as `i64`, and how many groups there are: `count`, or else as many as they use.
pub(crate) fn checked<'a>(
    op: &'static str,
    numbers: &'a DynRef,
    count: Option<usize>,
) -> Result<(DynView<'a>, usize)> {
    let numbers = widened(op, numbers)?;
    if let Some(number) = out_of_range(&numbers, 0, count.unwrap_or(i64::MAX as usize))? {
        let range = count.map_or_else(|| "from 0 up".into(), |count| format!("in 0..{count}"));
        return Err(Error::argument(
            op,
            format!("the number {number} is out of range: they must be {range}"),
        ));
    }
    let numbers = numbers.into_dtype(DType::I64)?;
    let count = match count {
        None if !numbers.layout().is_empty() => {
            reduce::whole(Statistic::Max, &numbers)?.get::<i64>() as usize + 1
        }
        _ => count.unwrap_or(0),
    };
    Ok((numbers, count))
}

/// How many of the `numbers` each group has. One that is out of range counts for none.
pub(crate) fn sizes(op: &'static str, numbers: &DynRef, groups: usize) -> Result<DynArray> {
    if numbers.device() != CPU {
        let [starts, ends] = runs(op, &*order::sort(numbers, 0, false)?, groups)?;
        return Formula::from(ends).binary(Op::Subtract, starts)?.evaluate();
    }
    let ones = create::full(op, CPU, &[], Order::C, Scalar::new(1i64))?;
    combined(op, Reduction::Sum, numbers, &*ones.view().broadcast_to(&[numbers.shape()[0], 1])?, groups)?
        .reshape(&[groups])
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
    let totals = in_parts(op, reduction, numbers, rows, groups)?;
    if reduction == Reduction::Product
        && rows.device() == CPU
        && rows.dtype().kind() == Kind::Float
        && !reduce::is_finite(&totals)?
    {
        // The loop may have overflowed before it came to a zero.
        return by_sorting(op, Op::Multiply, numbers, rows, groups, Scalar::new(1.0));
    }
    if reduction != Reduction::Sum || rows.dtype().real() != DType::F64 || reduce::is_finite(&totals)? {
        return Ok(totals);
    }
    // One part of a sum may have overflowed where the whole does not.
    let again = in_parts(op, reduction, numbers, &*headroom::shrunk(rows.lazy())?.evaluate()?, groups)?;
    headroom::mended(totals.into(), again.into())
}

fn in_parts(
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
    let (combine, neutral) = match reduction {
        Reduction::Sum => (Combine::Sum, -0.0),
        Reduction::Product => (Combine::Product, 1.0),
        Reduction::Min => (Combine::Min, f64::INFINITY),
        _ => (Combine::Max, if dtype == DType::Bool { 0.0 } else { f64::NEG_INFINITY }),
    };
    // By way of the values' own type, so that it is within their range.
    let neutral = Scalar::from_f64(wide, Scalar::from_f64(dtype, neutral).to_complex().re);
    let [count, width] = [rows.shape()[0], rows.shape()[1]];
    if rows.layout().is_empty() || groups == 0 {
        return create::full(op, rows.device(), &[groups, width], Order::C, neutral);
    }
    let (value, dtype) = match (dtype.working(), wide) {
        _ if rows.device() != CPU => return by_sorting(op, step(reduction), numbers, rows, groups, neutral),
        (DType::F32, _) => (Value::F32, DType::F32),
        (_, DType::F64) => (Value::F64, wide),
        (_, DType::I64) => (Value::I64, wide),
        (_, DType::U64) => (Value::U64, wide),
        _ => return by_sorting(op, step(reduction), numbers, rows, groups, neutral),
    };
    let (rows, numbers) = (rows.view().into_dtype(dtype)?, contiguous(numbers)?);
    let is_walkable = rows.layout().strides()[0] >= 0 && (width == 1 || rows.layout().strides()[1] == 1);
    let rows = if is_walkable { rows.view() } else { contiguous(&rows)? };
    // A part must outweigh both the start of a task and the merging of its totals.
    // One part of a product could overflow or underflow where the whole does not.
    let most = if reduction == Reduction::Product && dtype.is_field() { 1 } else { 16 };
    let parts = (count * width / (1 << 16)).min(count / 8 / groups).clamp(1, most);
    let totals = create::full(op, CPU, &[parts, groups, width], Order::C, neutral)?;
    let job = Groups {
        value,
        rows: count,
        width,
        values: Pointer(rows.address().0),
        step: rows.layout().strides()[0] as usize,
        numbers: Pointer(numbers.address().0),
        groups,
        parts,
        totals: Pointer(totals.address().0),
    };
    // SAFETY: the job describes these host arrays, and the totals are new.
    unsafe {
        observe_arrays(op, &[Some(&rows), Some(&numbers)], &totals, || {
            ndium_fused::combine_groups(&job, combine);
            // An extreme is one of the values, or the infinity that an empty group was given.
            Ok(matches!(combine, Combine::Sum | Combine::Product))
        })?
    };
    let totals = if parts == 1 {
        totals
    } else {
        totals.lazy().reduce(op, reduction, wide, AxisSet::resolve(op, [0], totals.shape())?)?
    };
    totals.reshape(&[groups, width])
}
