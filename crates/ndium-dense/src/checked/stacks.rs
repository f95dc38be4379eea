//! Runs a routine over a stack, on several threads, and keeps the first failure.

use ndium_blas::{MatMut, Stack, StackMut};
use ndium_host::threads;
use ndium_host::tuning::dense::{STACK_GRAIN, STACK_OVERHEAD, STACK_SERIAL_FROM};

use crate::checked::Error;
use crate::checked::error::Checked;

/// Panics unless the operand called `name` has `count` matrices of this shape.
#[track_caller]
pub fn expect<T>(name: &str, stack: Stack<T>, count: usize, shape: [usize; 2]) {
    let found = (stack.count(), stack.shape());
    assert!(
        found == (count, shape),
        "`{name}` must have count and shape {:?}, but has {found:?}",
        (count, shape)
    );
}

/// The outputs of a routine, which threads divide among themselves.
pub trait Outputs: Sync {
    /// The outputs of one matrix.
    type One;

    /// # Safety
    /// Nothing else may use the outputs of matrix `i` while the result lives.
    unsafe fn one(&self, i: usize) -> Self::One;
}

impl<'a, T: Send + Sync> Outputs for StackMut<'a, T> {
    type One = MatMut<'a, T>;

    unsafe fn one(&self, i: usize) -> MatMut<'a, T> {
        // SAFETY: matrix `i` is borrowed uniquely for `'a`, and the caller is its only user.
        unsafe { MatMut::from_raw(self.as_ref().get(i).as_ptr(), self.shape(), self.strides()) }
    }
}

impl<A: Outputs> Outputs for Option<A> {
    type One = Option<A::One>;

    unsafe fn one(&self, i: usize) -> Self::One {
        // SAFETY: the caller is the only user of matrix `i`, if there is one.
        self.as_ref().map(|outputs| unsafe { outputs.one(i) })
    }
}

impl<A: Outputs, B: Outputs> Outputs for (A, B) {
    type One = (A::One, B::One);

    unsafe fn one(&self, i: usize) -> Self::One {
        // SAFETY: the caller is the only user of matrix `i` in both outputs.
        unsafe { (self.0.one(i), self.1.one(i)) }
    }
}

/// Calls `routine` for each of `count` matrices, whose cost is about that of factoring one of `shape`.
pub fn each<O: Outputs>(
    count: usize,
    [rows, cols]: [usize; 2],
    outputs: O,
    routine: impl Fn(usize, O::One) -> Checked + Sync,
) -> Result<(), Error> {
    // SAFETY: each index comes once, and nothing else has `outputs`.
    each_index(count, [rows, cols], &|index| routine(index, unsafe { outputs.one(index) }))
}

fn each_index(
    count: usize,
    [rows, cols]: [usize; 2],
    routine: &(dyn Fn(usize) -> Checked + Sync),
) -> Result<(), Error> {
    let cost = rows.saturating_mul(cols).saturating_mul(rows.min(cols)).saturating_add(STACK_OVERHEAD);
    let grain =
        if cost > STACK_SERIAL_FROM && count < threads::count() { count } else { STACK_GRAIN.div_ceil(cost) };
    threads::try_for_each_range(count, grain, &|mut range| {
        range.try_for_each(|index| routine(index).map_err(|fault| Error { fault, index }))
    })
}
