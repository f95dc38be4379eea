//! Giving each task its own part of the data, and collecting what the tasks return.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use super::{for_each, for_each_range};
use crate::view::{MatMut, StridedMut};

/// [`for_each_range`] for tasks that may fail. It returns the failure of the earliest range, and skips those beyond a
/// known one. So if each task stops at its first failure, the result does not depend on the number of threads.
#[inline]
pub fn try_for_each_range<E: Send>(
    len: usize,
    grain: usize,
    task: &(dyn Fn(Range<usize>) -> Result<(), E> + Sync),
) -> Result<(), E> {
    if len <= grain {
        return task(0..len);
    }
    let (earliest, outcome) = (AtomicUsize::new(usize::MAX), Mutex::new(Ok(())));
    for_each_range(len, grain, &|range @ Range { start, .. }| {
        if start < earliest.load(Relaxed)
            && let failure @ Err(_) = task(range)
        {
            let mut outcome = outcome.lock().unwrap_or_else(PoisonError::into_inner);
            if start < earliest.fetch_min(start, Relaxed) {
                *outcome = failure;
            }
        }
    });
    outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// Calls `task` with chunks of `items` and the index at which each starts, which is a multiple of `grain`.
#[inline]
pub fn for_each_chunk<T: Send + Sync>(
    items: &mut [T],
    grain: usize,
    task: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    let items = StridedMut::from(items);
    for_each_range(items.len(), grain, &|range| {
        let first = items.as_ptr().cast_mut().wrapping_add(range.start);
        // SAFETY: the ranges are disjoint parts of the slice, which is borrowed uniquely until all tasks have ended.
        task(range.start, unsafe { std::slice::from_raw_parts_mut(first, range.len()) })
    });
}

/// What is done with one block of a matrix. It gets the block's rows, its columns and its elements.
pub type BlockTask<'a, T> = dyn Fn(Range<usize>, Range<usize>, MatMut<'_, T>) + Sync + 'a;

/// Cuts `matrix` into blocks of at most `[height, width]`, and shares them among the threads.
pub fn for_each_block<T: Send + Sync>(
    matrix: MatMut<'_, T>,
    [height, width]: [usize; 2],
    task: &BlockTask<'_, T>,
) {
    let [m, n] = matrix.shape();
    let across = n.div_ceil(width);
    for_each(m.div_ceil(height) * across, &|index| {
        let (i, j) = (index / across * height, index % across * width);
        let (rows, cols) = (i..m.min(i + height), j..n.min(j + width));
        // SAFETY: the blocks are disjoint, and each is made once.
        task(rows.clone(), cols.clone(), unsafe { matrix.alias() }.block(rows, cols));
    });
}

/// The results of `task` on each item, in order. There should be only a few items for each thread.
pub fn map<T: Send, R: Send>(items: Vec<T>, task: &(dyn Fn(T) -> R + Sync)) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each(slots.len(), &|i| {
        let (item, result) = &mut *slots[i].lock().unwrap_or_else(PoisonError::into_inner);
        *result = item.take().map(task);
    });
    slots
        .into_iter()
        .map(|slot| slot.into_inner().ok().and_then(|slot| slot.1).expect("every task has run"))
        .collect()
}
