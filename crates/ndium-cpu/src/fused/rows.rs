//! Rows that are read several times while they are in the cache.

use std::ops::Range;

use ndium_core::{Address, DType, Operand};
use ndium_host::threads;
use ndium_host::tuning::fused::ROWS_GRAIN;
use ndium_host::vector::{Vector, prefetch};
use ndium_math::Real;

/// Rows that follow each other with no gaps, and room for their results. There is at least one element.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    /// The type of the results, and of the elements unless a kernel is told to convert them.
    pub dtype: DType,
    /// The number of rows.
    pub count: usize,
    /// The elements in each.
    pub len: usize,
    /// The input.
    pub from: Address,
    /// The output, which does not overlap it.
    pub to: Address,
}

impl Rows {
    /// The rows along the last axis of `x`, which is in C order.
    pub fn of(x: &Operand, output: &Operand) -> Rows {
        let len = x.shape()[x.layout.rank() - 1];
        Rows { dtype: x.dtype, count: x.layout.len() / len, len, from: x.address, to: output.address }
    }

    /// Shares the rows among threads, some microseconds' worth at a time.
    pub(crate) fn share(&self, task: &(dyn Fn(Range<usize>) + Sync)) {
        threads::for_each_range(self.count, ROWS_GRAIN.div_ceil(self.len.max(16)), task);
    }
}

/// Calls `visit` with the start of each register's worth of `len` elements, and how many that is.
///
/// The count is a constant in the loop, so only the last call has masks.
macro_rules! for_each_register {
    ($V:ty, $len:expr, |$at:ident, $count:ident| $visit:expr) => {{
        let (len, lanes): (usize, usize) = ($len, <$V>::LANES);
        for register in 0..len / lanes {
            let ($at, $count) = (register * lanes, lanes);
            $visit;
        }
        if len % lanes > 0 {
            let ($at, $count) = (len - len % lanes, len % lanes);
            $visit;
        }
    }};
}
pub(crate) use for_each_register;

/// The sums of `x - shift` and of its square over `len` elements, cascaded into `f64`.
///
/// # Safety
/// The elements are readable, and the processor has the register's level.
#[inline(always)]
pub(crate) unsafe fn power_sums<V: Vector<Lane: Real>>(
    x: *const V::Lane,
    len: usize,
    shift: V::Lane,
) -> [f64; 2] {
    /// Sums that are kept apart, to hide the latency of an addition.
    const WAYS: usize = 4;
    /// The terms that each lane takes before it is emptied.
    const TERMS: usize = 32;

    let (mut totals, mut at) = ([0.0; 2], 0);
    // SAFETY: the caller's conditions.
    unsafe {
        let (shift, zero) = (V::splat(shift), V::zero());
        while at < len {
            let (mut sums, mut squares) = ([zero; WAYS], [zero; WAYS]);
            let end = len.min(at + TERMS * WAYS * V::LANES);
            while at + WAYS * V::LANES <= end {
                // What follows is likely to be wanted next, and the memory is idle during a second pass.
                for line in (0..WAYS * size_of::<V>()).step_by(64) {
                    prefetch(x.wrapping_add(len + at).wrapping_byte_add(line));
                }
                for way in 0..WAYS {
                    let term = V::load(x.add(at)) - shift;
                    (sums[way], squares[way]) = (sums[way] + term, term.mul_add(term, squares[way]));
                    at += V::LANES;
                }
            }
            while at < end {
                let present = V::span(0..V::LANES.min(end - at));
                let term = V::select(present, V::load_masked(x.add(at), present) - shift, zero);
                (sums[0], squares[0]) = (sums[0] + term, term.mul_add(term, squares[0]));
                at += V::LANES;
            }
            totals[0] += ((sums[0] + sums[1]) + (sums[2] + sums[3])).sum().widen();
            totals[1] += ((squares[0] + squares[1]) + (squares[2] + squares[3])).sum().widen();
        }
    }
    totals
}
