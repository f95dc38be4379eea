//! Sharing work among threads.
//!
//! All threads are rayon's. Inside a rayon pool, work stays in that pool. Outside, it goes to
//! a pool of ndium's own, which leaves the global one for the program to configure.

#[allow(unsafe_code)]
mod placement;
#[allow(unsafe_code)]
mod pool;
#[allow(unsafe_code)]
mod share;
#[allow(unsafe_code)]
mod team;

use std::ops::Range;

pub use pool::set_limit;
pub use share::{BlockTask, for_each_block, for_each_chunk, map, try_for_each_range};
pub use team::alone;

use crate::interrupt;
use crate::tuning::threads::{MOST_GRAINS, TASKS_PER_THREAD};

/// How many threads an operation started here may use, this one included.
///
/// It is 1 inside a task of [`for_each`]: the outer loop already has every thread.
#[inline]
pub fn count() -> usize {
    if team::inside_task() { 1 } else { pool::size() }
}

/// How many threads to use for `work`, if each is to have at least `grain` of it.
#[inline]
pub fn count_for(work: usize, grain: usize) -> usize {
    if work / 2 < grain { 1 } else { count().min(work / grain) }
}

/// Calls `task(0)` to `task(tasks - 1)`, in no fixed order, on up to [`count`] threads.
///
/// The calling thread works too, and never waits for a helper that has not started. Each thread
/// begins on its own consecutive share of the tasks, so a repeated operation finds its data in the
/// same core's cache. A call costs about a microsecond while helpers are awake, so it pays from
/// about ten microseconds of work. There is an [`interrupt::checkpoint`] before each task.
///
/// # Panics
/// If a task panics, the others are abandoned or finished, and the panic continues here.
#[inline]
pub fn for_each(tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    let threads = if tasks > 1 { count().min(tasks) } else { 1 };
    if threads > 1 {
        team::run(threads, tasks, task);
    } else {
        for index in 0..tasks {
            interrupt::checkpoint();
            task(index);
        }
    }
}

/// Cuts `0..len` into ranges of at least `grain` items (but for the last) and shares them out.
///
/// The cuts fall on multiples of `grain`, but which multiples depends on the thread count.
#[inline]
pub fn for_each_range(len: usize, grain: usize, task: &(dyn Fn(Range<usize>) + Sync)) {
    let grain = grain.max(1);
    let threads = if len / 2 >= grain { count() } else { 1 };
    if threads == 1 && len / MOST_GRAINS <= grain {
        if len >= grain {
            interrupt::checkpoint();
        }
        return task(0..len);
    }
    let step = (len / grain).div_ceil(threads * TASKS_PER_THREAD).min(MOST_GRAINS) * grain;
    for_each(len.div_ceil(step), &|i| task(i * step..len.min((i + 1) * step)));
}
