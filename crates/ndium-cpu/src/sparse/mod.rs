//! Matrices in compressed rows.

mod combine;
mod multiply;
mod triangular;

use std::ops::Range;
use std::slice;

use ndium_core::primitive::{Compressed, Doubt, Merge, Pattern, Sparse, SparseProduct};
use ndium_core::{Address, Call, DType, Native, Report, Result};
use ndium_host::scalar::Scalar;
use ndium_host::threads;

/// # Safety
/// The call is valid, and is of this primitive.
pub unsafe fn run(sparse: Sparse, a: Pattern<'_>, call: &Call<'_>) -> Result<Report> {
    let (values, x) = (call.inputs[0], call.outputs[0]);
    // SAFETY: the pattern is sound, and the other operands have the shapes and the type that were checked against it.
    unsafe {
        match sparse {
            Sparse::Product(scalars, conjugated) => {
                multiply::multiply(&SparseProduct::new(scalars, conjugated, a, call)).map(|()| Report::Done)
            }
            Sparse::Substitute(part) => {
                let outcome =
                    triangular::substitute(x.dtype, &a.with(values), part, x.address, x.matrix().shape[1]);
                Ok(Report::Solved(outcome.map(|()| Doubt::None).map_err(|why| (0, why))))
            }
        }
    }
}

/// Two matrices merged, or without that multiplied.
///
/// # Safety
/// They are those of a valid call, and their values are of `dtype`.
pub unsafe fn combine(merge: Option<Merge>, dtype: DType, a: &Compressed, b: &Compressed) -> Result<Report> {
    // SAFETY: the primitive has checked that their shapes and types suit.
    unsafe { merge.map_or_else(|| combine::product(dtype, a, b), |merge| combine::merge(dtype, a, b, merge)) }
}

trait Index: Native + Ord {
    fn get(self) -> usize;
}

impl Index for i32 {
    #[inline(always)]
    fn get(self) -> usize {
        self as u32 as usize
    }
}

impl Index for i64 {
    #[inline(always)]
    fn get(self) -> usize {
        self as usize
    }
}

/// Evaluates an expression with aliases bound to the types of the values and of the indices.
macro_rules! with_types {
    ($dtype:expr, $index:expr, $T:ident, $X:ident => $body:expr) => {
        ndium_core::with_type!(lapack, $dtype, $T => {
            ndium_core::with_type!(@among $index, $X, $body, I32 i32, I64 i64).expect("indices have 32 or 64 bits")
        })
        .expect("half precision has been widened")
    };
}
use with_types;

/// A [`Compressed`] matrix with its types. Nothing writes a sparse matrix, so these can be slices.
#[derive(Clone, Copy)]
struct Rows<'a, T, X> {
    starts: &'a [X],
    columns: &'a [X],
    values: &'a [T],
}

impl<T: Scalar, X: Index> Rows<'_, T, X> {
    /// # Safety
    /// `a` is on the host, has these types, and outlives the result.
    unsafe fn new(a: &Compressed) -> Self {
        /// # Safety
        /// `len` elements are at `start`, and nothing writes them during `'a`.
        unsafe fn list<'a, E>(start: Address, len: usize) -> &'a [E] {
            // SAFETY: the caller vouches for the elements. An empty array's address is aligned too.
            unsafe { slice::from_raw_parts(start.0.cast(), len) }
        }
        // SAFETY: a compressed matrix has a start for each row and one more, and a column and a value for each entry.
        unsafe {
            Rows {
                starts: list(a.starts, a.shape[0] + 1),
                columns: list(a.columns, a.entries),
                values: list(a.values, a.entries),
            }
        }
    }

    fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline(always)]
    fn entries(&self, row: usize) -> Range<usize> {
        self.starts[row].get()..self.starts[row + 1].get()
    }
}

/// Shares rows among threads, in ranges of about equal work. `before(row)` is the work of the earlier rows,
/// and a task is worth starting for `grain` of it.
fn for_each_share(
    rows: usize,
    before: impl Fn(usize) -> usize + Sync,
    grain: usize,
    task: &(dyn Fn(Range<usize>) + Sync),
) {
    let weight = |row: usize| before(row) + row;
    let first_from = |work: usize| {
        let (mut low, mut high) = (0, rows);
        while low < high {
            let middle = low.midpoint(high);
            if weight(middle) < work { low = middle + 1 } else { high = middle }
        }
        low
    };
    threads::for_each_range(weight(rows), grain, &|work| task(first_from(work.start)..first_from(work.end)));
}
