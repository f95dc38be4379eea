//! Host memory for arrays. Small buffers come from the thread's free lists and large ones from the cache.

use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ndium_core::{Address, Buffer, Error, Result};
use ndium_host::block::Block;
use ndium_host::cache;
pub use ndium_host::cache::{cache_limit, cached_bytes, clear_cache, set_cache_limit};
use ndium_host::shortage::OutOfMemory;
use ndium_host::small::Class;
use ndium_host::tuning::memory::{CACHED_FROM, EXACT};

use crate::CPU;

/// The error for a lack of working memory on the host.
pub fn lacking(lack: OutOfMemory) -> Error {
    Error::out_of_memory(lack.bytes, CPU)
}

/// Uninitialised memory, aligned for every element type.
#[inline(always)]
pub fn allocate(bytes: usize) -> Result<Buffer> {
    let Some(buffer) = try_allocate(bytes) else { return Err(Error::out_of_memory(bytes, CPU)) };
    Ok(buffer)
}

/// [`allocate`], without the cost of an error that is not wanted.
#[inline(always)]
pub fn try_allocate(bytes: usize) -> Option<Buffer> {
    match Class::holding(bytes) {
        Some(class) if !EXACT => Buffer::small(class),
        None if bytes >= CACHED_FROM && !EXACT => {
            let (start, size) = allocate_large(bytes)?;
            // SAFETY: the block is new or out of the cache, and `release` will rebuild it from these two.
            Some(unsafe { Buffer::from_device(CPU, Address(start.as_ptr()), size) })
        }
        _ => Buffer::on_heap(bytes, align_of::<u64>()),
    }
}

fn allocate_large(bytes: usize) -> Option<(NonNull<u8>, usize)> {
    // Rounding up by at most a sixteenth lets buffers of nearly one size stand in for each other.
    let size = bytes.checked_next_multiple_of((1 << bytes.ilog2()) / 16)?;
    let cached = cache::take_block(size);
    let retry = || {
        clear_cache();
        Block::new(size)
    };
    let source = if cached.is_some() { &COUNTS.reuses } else { &COUNTS.allocations };
    let block = cached.or_else(|| Block::new(size)).or_else(retry)?;
    source.fetch_add(1, Relaxed);
    COUNTS.peak_bytes.fetch_max(COUNTS.used_bytes.fetch_add(size, Relaxed) + size, Relaxed);
    Some((block.into_raw(), size))
}

/// # Safety
/// `start` and `size` are those of a large buffer from [`allocate`] that is no longer used.
pub(crate) unsafe fn release(start: Address, size: usize) {
    COUNTS.used_bytes.fetch_sub(size, Relaxed);
    // SAFETY: `allocate` took the buffer from a block of this size.
    cache::keep_block(unsafe { Block::from_raw(start.0, size) });
}

/// The host's buffers of 32 KiB and more. Counting smaller ones would slow the operations that make them.
///
/// Memory that an array borrows, or has taken over from a vector, is not ndium's and is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The bytes that arrays hold now.
    pub used_bytes: usize,
    /// The most that `used_bytes` has been, since the start or [`reset_peak`].
    pub peak_bytes: usize,
    /// The bytes of freed buffers and of large tables that are being kept for reuse.
    pub cached_bytes: usize,
    /// How many buffers have been taken from the system.
    pub allocations: usize,
    /// How many have been taken from the cache instead.
    pub reuses: usize,
}

struct Counts {
    used_bytes: AtomicUsize,
    peak_bytes: AtomicUsize,
    allocations: AtomicUsize,
    reuses: AtomicUsize,
}

static COUNTS: Counts = Counts {
    used_bytes: AtomicUsize::new(0),
    peak_bytes: AtomicUsize::new(0),
    allocations: AtomicUsize::new(0),
    reuses: AtomicUsize::new(0),
};

/// What arrays hold and have held, over all threads.
pub fn statistics() -> Statistics {
    Statistics {
        used_bytes: COUNTS.used_bytes.load(Relaxed),
        peak_bytes: COUNTS.peak_bytes.load(Relaxed),
        cached_bytes: cached_bytes(),
        allocations: COUNTS.allocations.load(Relaxed),
        reuses: COUNTS.reuses.load(Relaxed),
    }
}

/// Starts the peak again from what arrays hold now.
pub fn reset_peak() {
    COUNTS.peak_bytes.store(COUNTS.used_bytes.load(Relaxed), Relaxed);
}
