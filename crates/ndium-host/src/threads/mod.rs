//! Sharing work among threads.
//!
//! All threads are rayon's. Inside a rayon pool, work stays in that pool. Outside, it goes to the
//! global pool, or to a private one when the environment limits the threads or the process has forked.

#[allow(unsafe_code)]
mod placement;
#[allow(unsafe_code)]
mod pool;
#[allow(unsafe_code)]
mod team;

use std::ops::Range;

pub use team::alone;

use crate::interrupt;

/// How many threads an operation started here may use, this one included.
///
/// It is 1 inside a task of [`for_each`]: the outer loop already has every thread.
#[inline]
pub fn count() -> usize {
    if team::inside_task() { 1 } else { pool::size() }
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
    /// Enough pieces that a thread which starts late or runs slowly holds nobody up for long.
    const TASKS_PER_THREAD: usize = 16;

    /// The most grains between two checkpoints. Most kernels' grain is a few microseconds of work.
    const MOST_GRAINS: usize = 256;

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
