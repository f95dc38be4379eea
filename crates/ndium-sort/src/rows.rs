//! Sharing rows, and the parts of a long one, among threads.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice;

use ndium_host::partition::chunks;
use ndium_host::shortage::OutOfMemory;
use ndium_host::threads;
use ndium_host::tuning::sort::{PASS_GRAIN, ROWS_BLOCK, SHARED_FROM};

/// Cuts `count` elements into blocks of a few whole rows of `len`, and calls `work` once with each.
pub fn for_each_block(
    count: usize,
    len: usize,
    work: &(dyn Fn(Range<usize>) -> Result<(), OutOfMemory> + Sync),
) -> Result<(), OutOfMemory> {
    let block = (ROWS_BLOCK / len).max(1) * len;
    let in_order = |part| chunks(part, block).try_for_each(work);
    // A few long rows would be shared unevenly, so all the threads work on each.
    if len >= SHARED_FROM && count / len < 4 * threads::count() {
        return in_order(0..count);
    }
    threads::try_for_each_range(count, block, &in_order)
}

/// The length of part that gives each thread a few, or all of `len` if that is too little to share.
#[inline]
pub fn share_len(len: usize) -> usize {
    match threads::count_for(len, PASS_GRAIN) {
        1 => len.max(1),
        _ => len.div_ceil(4 * threads::count()).max(PASS_GRAIN),
    }
}

/// The results of `work` on `0..len` in parts of `step`, in order. It takes ranges and not typed slices, so that it is
/// compiled only once for each type of result.
#[inline(never)]
pub fn map_parts<R: Send>(len: usize, step: usize, work: &(dyn Fn(Range<usize>) -> R + Sync)) -> Vec<R> {
    threads::map(chunks(0..len, step).collect(), work)
}

/// # Safety
/// Every element has been written.
#[inline(always)]
pub unsafe fn written<T>(items: &mut [MaybeUninit<T>]) -> &mut [T] {
    // SAFETY: the caller has written every element, and `MaybeUninit<T>` has the layout of `T`.
    unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), items.len()) }
}
