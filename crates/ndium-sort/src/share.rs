//! Sharing slices among threads, and finding room to work in.

use std::mem::MaybeUninit;
use std::slice;
use std::sync::{Mutex, OnceLock};

use ndium_host::{shortage, threads};

use crate::NoMemory;

/// The fewest elements of a plain pass that are worth a task: a few microseconds.
pub const PASS_GRAIN: usize = 1 << 14;

/// About how many elements of short rows are sorted at a time. Their keys stay in the first cache.
pub const BLOCK: usize = 1 << 11;

struct Start<T>(*mut T);

// SAFETY: each thread takes a part of its own.
unsafe impl<T: Send> Sync for Start<T> {}

/// Calls `work` with pieces of `items` and where each starts, which is at a multiple of `grain`.
#[inline]
pub fn for_each_piece<T: Send>(items: &mut [T], grain: usize, work: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let first = &Start(items.as_mut_ptr());
    threads::for_each_range(items.len(), grain, &|range| {
        // SAFETY: the ranges are disjoint parts of `items`.
        work(range.start, unsafe { slice::from_raw_parts_mut(first.0.add(range.start), range.len()) })
    });
}

/// Calls `work` with a few whole rows of `len` at a time, and their part of `to`.
#[allow(clippy::type_complexity, reason = "it is one callback")]
pub fn for_each_block<T: Sync, U: Send>(
    from: &[T],
    to: &mut [U],
    len: usize,
    work: &(dyn Fn(&[T], &mut [U]) -> Result<(), NoMemory> + Sync),
) -> Result<(), NoMemory> {
    let failure = OnceLock::new();
    let block = (BLOCK / len).max(1) * len;
    let in_turn = |start: usize, to: &mut [U]| {
        let mut blocks = from[start..].chunks(block).zip(to.chunks_mut(block));
        if let Err(lack) = blocks.try_for_each(|(from, to)| work(from, to)) {
            failure.get_or_init(|| lack);
        }
    };
    // A few long rows would be shared unevenly, so all the threads work on each.
    if len >= crate::quick::SHARED_FROM && from.len() / len < 4 * threads::count() {
        in_turn(0, to);
    } else {
        for_each_piece(to, block, &in_turn);
    }
    failure.into_inner().map_or(Ok(()), Err)
}

/// The results of `work` on each item, in order. There should be only a few items for each thread.
pub fn map<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    const ONCE: &str = "each task runs once, and a panic in one does not return here";
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    threads::for_each(slots.len(), &|i| {
        let mut slot = slots[i].lock().expect(ONCE);
        slot.1 = slot.0.take().map(&work);
    });
    slots.into_iter().map(|slot| slot.into_inner().expect(ONCE).1.expect(ONCE)).collect()
}

/// The length of piece that gives each thread a few, or all of `len` if that is too little to share.
#[inline]
pub fn piece_len(len: usize) -> usize {
    if len < 2 * PASS_GRAIN {
        return len.max(1);
    }
    match threads::count() {
        1 => len,
        threads => len.div_ceil(4 * threads).max(PASS_GRAIN),
    }
}

/// An empty vector with room for `len` items.
pub fn room<T>(len: usize) -> Result<Vec<T>, NoMemory> {
    shortage::room(len).map_err(|bytes| NoMemory { bytes })
}

/// # Safety
/// Every element has been written.
#[inline(always)]
pub unsafe fn written<T>(items: &mut [MaybeUninit<T>]) -> &mut [T] {
    // SAFETY: the caller's condition.
    unsafe { slice::from_raw_parts_mut(items.as_mut_ptr().cast(), items.len()) }
}
