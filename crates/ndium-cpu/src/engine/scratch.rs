//! Working memory for one task.

use std::cell::Cell;
use std::mem::MaybeUninit;

use ndium_host::shortage;

#[repr(align(64))]
struct CacheLine(#[allow(dead_code, reason = "only its size is used")] [u8; 64]);

/// Enough for all but transposed tiles and wide reductions.
const STACK_LINES: usize = 512;

thread_local! {
    /// It is kept for the thread's next task. The limits on programs and tiles hold it to about 2 MB.
    static SPARE: Cell<Vec<CacheLine>> = const { Cell::new(Vec::new()) };
}

/// Runs `work` with `bytes` of uninitialised memory that starts on a cache line.
#[inline]
pub fn with_scratch(bytes: usize, work: impl FnOnce(*mut u8)) {
    let lines = bytes.div_ceil(size_of::<CacheLine>());
    let mut stack = MaybeUninit::<[CacheLine; STACK_LINES]>::uninit();
    let mut heap = Vec::new();
    if lines > STACK_LINES {
        heap = SPARE.try_with(Cell::take).unwrap_or_default();
        if heap.capacity() < lines {
            heap = shortage::workspace(lines);
        }
    }
    work(if lines > STACK_LINES { heap.as_mut_ptr().cast() } else { stack.as_mut_ptr().cast() });
    if lines > STACK_LINES {
        // If the thread is exiting, the memory is simply freed.
        let _ = SPARE.try_with(|spare| spare.set(heap));
    }
}
