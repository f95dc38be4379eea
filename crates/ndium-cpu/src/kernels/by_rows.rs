//! The commonest element-wise loops, with the loop over rows inside them.
//!
//! Starting a kernel takes as long as a hundred bytes do. These start once for a whole matrix whose rows are apart, or one
//! of whose operands is a repeated row or column.

use std::marker::PhantomData;

use ndium_core::{DType, Native, Op, with_type};
use ndium_host::multiversion;
use ndium_host::simd::Isa;

use super::apply::{Function, Lane, apply};
use super::inline::{self, Row};
use super::table::{Identity, unsigned};

/// The first rows of an output and three arguments, the bytes from each row to the next, and what a
/// [`Kernel`](super::Kernel) takes besides.
#[derive(Clone, Copy)]
pub struct Table {
    pub starts: [*mut u8; 4],
    pub pitches: [isize; 4],
    pub rows: usize,
    pub len: usize,
    pub repeated: u8,
}

/// A loop over a table.
pub type ByRows = unsafe fn(&Table);

impl Table {
    /// Shows `row` the starts of each row.
    #[inline(always)]
    pub fn for_each(&self, mut row: impl FnMut([*mut u8; 4])) {
        let Table { mut starts, pitches, rows, .. } = *self;
        for _ in 0..rows {
            row(starts);
            let next = |i: usize| starts[i].wrapping_offset(pitches[i]);
            starts = [next(0), next(1), next(2), next(3)];
        }
    }
}

struct Plain<T, R>(PhantomData<(T, R)>);

impl<T: Lane + Native, R: Row> Function for Plain<T, R> {
    type A = T;
    type B = T;
    type C = ();
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(a: T, b: T, (): ()) -> T {
        R::apply(a, b).expect("the row takes the type")
    }
}

#[inline(always)]
unsafe fn run<I: Isa, F: Function>(table: &Table) {
    let (len, repeated) = (table.len, table.repeated & 7);
    // With nothing repeated, each row is left with only its loads and stores.
    // SAFETY: each row meets the conditions of a kernel.
    unsafe {
        if repeated == 0 {
            table.for_each(
                #[inline(always)]
                |[out, a, b, c]| apply::<I, F>(out, a, b, c, len, 0),
            );
        } else {
            table.for_each(
                #[inline(always)]
                |[out, a, b, c]| apply::<I, F>(out, a, b, c, len, repeated),
            );
        }
    }
}

multiversion! {
    pub fn table_kernel[F][F: Function] = run(table: &Table);
}

/// The loop for `op` on `dtype`, or without one of a copy, if there is such a loop.
pub fn by_rows(op: Option<Op>, dtype: DType) -> Option<ByRows> {
    macro_rules! of {
        ($row:ident: $($class:ident),+) => {
            None$(.or_else(|| with_type!($class, unsigned(dtype), T => table_kernel::<Plain<T, inline::$row>>())))+
        };
    }
    let Some(op) = op else {
        let is_word = dtype != DType::Bool && dtype.real() == dtype;
        return [DType::U8, DType::U16, DType::U32, DType::U64]
            .into_iter()
            .find(|word| is_word && word.size() == dtype.size())
            .and_then(|word| with_type!(unsigned, word, T => table_kernel::<Identity<T>>()));
    };
    match op {
        Op::Add => of!(Add: real, unsigned),
        Op::Subtract => of!(Subtract: real, unsigned),
        Op::Multiply => of!(Multiply: real),
        Op::Divide => of!(Divide: real),
        _ => None,
    }
}
