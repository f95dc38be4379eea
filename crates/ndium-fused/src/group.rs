//! Combining each row of values into the total of its group.

use std::ops::Range;

use ndium_host::{interrupt, threads};

use crate::Pointer;

/// The type of the values. Their totals have the same one, except that those of `f32` are `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are what their names say")]
pub enum Value {
    I64,
    U64,
    F32,
    F64,
}

/// How a value joins a total. Integers wrap, and NaN wins an extreme.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are what their names say")]
pub enum Combine {
    Sum,
    Product,
    Min,
    Max,
}

/// Rows of values, each with the number of its group.
#[derive(Clone, Copy, Debug)]
pub struct Groups {
    /// The type of the values.
    pub value: Value,
    /// The number of rows.
    pub rows: usize,
    /// The consecutive values in each.
    pub width: usize,
    /// The first row.
    pub values: Pointer,
    /// The distance from one row to the next, which may be 0.
    pub step: usize,
    /// An `i64` for each row. A row whose number is not that of a group is passed over.
    pub numbers: Pointer,
    /// The number of groups.
    pub groups: usize,
    /// How many runs the rows are cut into. Each has totals of its own, and so can have a thread.
    pub parts: usize,
    /// The totals so far, as `[parts, groups, width]`.
    pub totals: Pointer,
}

/// Combines the rows into the totals, in order within each part.
///
/// # Safety
/// The values and the numbers are readable, and nothing else uses the totals.
pub unsafe fn combine_groups(job: &Groups, combine: Combine) {
    let each = job.rows.div_ceil(job.parts);
    let run = |part: usize, rows: Range<usize>| {
        macro_rules! by_type {
            ($($value:ident $type:ty: $sum:expr, $product:expr;)+) => {
                // SAFETY: the caller's conditions, and the part's totals are its own.
                #[allow(clippy::eq_op, reason = "it is the test for NaN, in a form that integers have")]
                unsafe {
                    match (job.value, combine) {$(
                        (Value::$value, Combine::Sum) => fold::<$type, _>(job, part, rows, $sum),
                        (Value::$value, Combine::Product) => fold::<$type, _>(job, part, rows, $product),
                        (Value::$value, Combine::Min) => fold::<$type, _>(job, part, rows, |a, b| if b < a || b != b { b } else { a }),
                        (Value::$value, Combine::Max) => fold::<$type, _>(job, part, rows, |a, b| if b > a || b != b { b } else { a }),
                    )+}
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
    threads::for_each(job.parts, &|part| {
        interrupt::pieces(part * each..job.rows.min((part + 1) * each)).for_each(|rows| run(part, rows));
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
unsafe fn fold<T: Term, F>(job: &Groups, part: usize, rows: Range<usize>, combine: F)
where
    F: Fn(T::Total, T::Total) -> T::Total,
{
    let Groups { width, values, step, numbers, groups, .. } = *job;
    let totals = job.totals.at::<T::Total>(part * groups * width);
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
