//! Combining each row of values into the total of its group.

use std::ops::Range;

use ndium_core::layout::AxisSet;
use ndium_core::primitive::{Map, Over};
use ndium_core::{Address, DType, Layout, Operand, Primitive, Reduction, Result, Scalar};
use ndium_host::tuning::fused::{GROUPS_GRAIN, MOST_GROUP_PARTS};
use ndium_host::{interrupt, threads};

use crate::staging::{self, Staged};

/// Rows of values, each with the number of its group.
#[derive(Clone, Copy, Debug)]
pub struct Groups {
    /// The type of the values: a 64-bit one, or `f32`, whose totals are `f64`.
    pub dtype: DType,
    /// The number of rows.
    pub rows: usize,
    /// The consecutive values in each.
    pub width: usize,
    /// The first row.
    pub values: Address,
    /// The distance from one row to the next, which may be 0.
    pub step: usize,
    /// An `i64` for each row. A row whose number is not that of a group is passed over.
    pub numbers: Address,
    /// The number of groups.
    pub groups: usize,
    /// How many runs the rows are cut into. Each has totals of its own, and so can have a thread.
    pub parts: usize,
    /// The totals so far, as `[parts, groups, width]`.
    pub totals: Address,
}

/// Writes the total of each group, and tells whether they can be trusted. Integers wrap, and NaN wins an extreme.
///
/// # Safety
/// The operands are those of a valid call.
pub unsafe fn run(
    reduction: Reduction,
    empty: Scalar,
    inputs: &[&Operand],
    output: &Operand,
) -> Result<bool> {
    let (one, count, [groups, width]) = (Scalar::new(1i64), inputs[0].layout.len(), output.matrix().shape);
    let layout = Layout::SCALAR.broadcast_to(&[count, 1])?;
    let ones = Operand { address: Address(one.as_ptr().cast_mut()), layout, dtype: DType::I64, ..*output };
    let rows = inputs.get(1).copied().unwrap_or(&ones);
    let ([down, across], is_product) =
        (rows.matrix().strides, reduction == Reduction::Product && output.dtype.is_field());
    let dtype = if rows.dtype.working() == DType::F32 { DType::F32 } else { output.dtype };
    // A part must outweigh both the start of a task and the merging of its totals. One part of a product could overflow
    // or underflow where the whole does not.
    let parts = (count * width / GROUPS_GRAIN)
        .min(count / 8 / groups)
        .clamp(1, if is_product { 1 } else { MOST_GROUP_PARTS });
    // SAFETY: the inputs are live and not empty, and the totals are the output or are new.
    unsafe {
        let (numbers, rows) = (
            Staged::dense(inputs[0])?,
            Staged::unless(down >= 0 && (width == 1 || across == 1), rows, dtype)?,
        );
        let several = (parts > 1).then(|| Staged::new(output.dtype, &[parts, groups, width])).transpose()?;
        let totals = several.as_ref().map_or(output, |several| &several.operand);
        staging::run(Primitive::Map(Map::Fill(&empty)), &[], totals)?;
        let (values, step, numbers) =
            (rows.operand.address, rows.operand.matrix().strides[0] as usize, numbers.operand.address);
        combine_groups(
            &Groups {
                dtype,
                rows: count,
                width,
                values,
                step,
                numbers,
                groups,
                parts,
                totals: totals.address,
            },
            reduction,
        );
        if parts > 1 {
            let over = Over { axes: AxisSet::resolve("groups", [0], totals.shape())?, keep: false };
            staging::run(Primitive::Reduce(reduction, output.dtype, over), &[totals], output)?;
        }
        // A product may have overflowed before it came to a zero.
        Ok(!is_product || (0..groups * width).all(|i| output.address.at::<f64>(i).read().is_finite()))
    }
}

/// Combines the rows into the totals, in order within each part.
///
/// # Safety
/// The values and the numbers are readable, and nothing else uses the totals.
unsafe fn combine_groups(all: &Groups, reduction: Reduction) {
    let each = all.rows.div_ceil(all.parts);
    let run = |part: usize, rows: Range<usize>| {
        macro_rules! by_type {
            ($($value:ident $type:ty: $sum:expr, $product:expr;)+) => {
                // SAFETY: the caller's conditions, and the part's totals are its own.
                #[allow(clippy::eq_op, reason = "it is the test for NaN, in a form that integers have")]
                unsafe {
                    match (all.dtype, reduction) {$(
                        (DType::$value, Reduction::Sum) => fold::<$type, _>(all, part, rows, $sum),
                        (DType::$value, Reduction::Product) => fold::<$type, _>(all, part, rows, $product),
                        (DType::$value, Reduction::Min) => fold::<$type, _>(all, part, rows, |a, b| if b < a || b != b { b } else { a }),
                        (DType::$value, Reduction::Max) => fold::<$type, _>(all, part, rows, |a, b| if b > a || b != b { b } else { a }),
                    )+ _ => unreachable!("the values were converted to one of these types") }
                }
            };
        }
        by_type! {
            I64 i64: i64::wrapping_add, i64::wrapping_mul;
            U64 u64: u64::wrapping_add, u64::wrapping_mul;
            F32 f32: |a, b| a + b, |a, b| a * b;
            F64 f64: |a, b| a + b, |a, b| a * b;
        }
    };
    threads::for_each(all.parts, &|part| {
        interrupt::pieces(part * each..all.rows.min((part + 1) * each)).for_each(|rows| run(part, rows));
    });
}

/// A value, and the type of its total.
trait Term: Copy + Into<Self::Total> {
    type Total: Copy;
}

macro_rules! terms {
    ($($type:ty => $total:ty),+) => {$(impl Term for $type { type Total = $total; })+};
}

terms!(i64 => i64, u64 => u64, f32 => f64, f64 => f64);

#[inline(never)]
unsafe fn fold<T: Term, F>(all: &Groups, part: usize, rows: Range<usize>, combine: F)
where
    F: Fn(T::Total, T::Total) -> T::Total,
{
    let Groups { width, values, step, numbers, groups, .. } = *all;
    let totals = all.totals.at::<T::Total>(part * groups * width);
    for row in rows {
        // SAFETY: the number is checked on the load that uses it, since foreign code may be changing it.
        unsafe {
            let group = numbers.at::<u64>(row).read_volatile();
            if group >= groups as u64 {
                continue;
            }
            let (from, to) = (values.at::<T>(row * step), totals.add(group as usize * width));
            if width == 1 {
                *to = combine(*to, (*from).into());
            } else {
                (0..width).for_each(|i| *to.add(i) = combine(*to.add(i), (*from.add(i)).into()));
            }
        }
    }
}
