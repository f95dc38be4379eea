//! Host memory for arrays: aligned, on huge pages where that helps, and reused.
//!
//! Touching fresh memory costs far more than computing into it: filling a new 64 MB takes 50 ms on
//! small pages, 7 ms on huge ones, and 4 ms when reused. So large buffers are kept when freed.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::process;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use ndium_core::{Address, Buffer, Error, Result};
use ndium_host::{settings, shortage};

use crate::CPU;

/// From this size a buffer starts on a cache line. Below it, aligning costs more than it saves.
const ALIGNED_FROM: usize = 1 << 10;
/// From this size a buffer is cached, since the system allocator may hand its pages back.
const CACHED_FROM: usize = 1 << 15;
const CACHE_LINE: usize = 64;
const HUGE_PAGE: usize = 2 << 20;
/// Bounds the time spent searching the cache.
const MOST_CACHED: usize = 256;

/// A build for a memory checker asks for exactly each buffer's bytes and keeps none, since padding would hide an
/// overrun from it, and reuse a dangling view.
const EXACT: bool = option_env!("NDIUM_EXACT_BUFFERS").is_some();

/// Uninitialised memory, aligned for every element type.
#[inline]
pub fn allocate(bytes: usize) -> Result<Buffer> {
    try_allocate(bytes).ok_or_else(|| Error::out_of_memory(bytes, CPU))
}

/// [`allocate`], without the cost of an error that is not wanted.
#[inline]
pub fn try_allocate(bytes: usize) -> Option<Buffer> {
    if bytes < ALIGNED_FROM || EXACT {
        return Buffer::on_heap(bytes, align_of::<u64>());
    }
    let (start, size) = allocate_aligned(bytes)?;
    // SAFETY: the block is new or out of the cache, and `release` will rebuild it from these two.
    Some(unsafe { Buffer::from_device(CPU, Address(start.as_ptr()), size) })
}

fn allocate_aligned(bytes: usize) -> Option<(NonNull<u8>, usize)> {
    let size = size_class(bytes)?;
    let recent = || RECENT.try_with(|recent| recent.take(size)).ok().flatten();
    let cached =
        if size >= CACHED_FROM { Cache::lock().and_then(|mut cache| cache.take(size)) } else { recent() };
    let retry = || {
        clear_cache();
        Block::new(size)
    };
    let source = if cached.is_some() { &COUNTS.reuses } else { &COUNTS.allocations };
    let block = cached.or_else(|| Block::new(size)).or_else(retry)?;
    if size >= CACHED_FROM {
        source.fetch_add(1, Relaxed);
        COUNTS.peak_bytes.fetch_max(COUNTS.used_bytes.fetch_add(size, Relaxed) + size, Relaxed);
    }
    Some((NonNull::new(ManuallyDrop::new(block).start.0)?, size))
}

/// # Safety
/// `start` and `size` are those of a buffer from [`allocate`] that is no longer used.
pub(crate) unsafe fn release(start: Address, size: usize) {
    let block = Block { start, size };
    if size < CACHED_FROM {
        // If the thread is exiting, the block is simply freed.
        let _ = RECENT.try_with(|recent| recent.keep(block));
        return;
    }
    COUNTS.used_bytes.fetch_sub(size, Relaxed);
    if let Some(mut cache) = Cache::lock() {
        cache.keep(block);
    }
}

/// Rounds up by at most a sixteenth, so that buffers of nearly one size can stand in for each other.
fn size_class(bytes: usize) -> Option<usize> {
    let spare = (1 << bytes.max(ALIGNED_FROM).ilog2()) / 16 - 1;
    Some(bytes.checked_add(spare)? & !spare)
}

/// An aligned piece of an allocation, whose distance from the allocation's start is written before it.
///
/// Aligning by hand keeps to `malloc`'s fast path, which `posix_memalign` does not have.
struct Block {
    start: Address,
    size: usize,
}

impl Block {
    fn alignment(size: usize) -> usize {
        if size >= HUGE_PAGE { HUGE_PAGE } else { CACHE_LINE }
    }

    fn layout(size: usize) -> Option<Layout> {
        Layout::from_size_align(size.checked_add(Block::alignment(size))?, align_of::<usize>()).ok()
    }

    fn new(size: usize) -> Option<Block> {
        let alignment = Block::alignment(size);
        // SAFETY: the layout's size is not zero.
        let base = unsafe { alloc::alloc(Block::layout(size)?) };
        if base.is_null() {
            return None;
        }
        let gap = alignment - base.addr() % alignment;
        let start = base.wrapping_add(gap);
        // SAFETY: `base` is aligned to a word, so the gap is from one word to `alignment` long.
        unsafe { start.cast::<usize>().sub(1).write(gap) };
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE {
            // SAFETY: the range is ours and starts on a page. This is advice, so failure is harmless.
            unsafe { libc::madvise(start.cast(), size, libc::MADV_HUGEPAGE) };
        }
        Some(Block { start: Address(start), size })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let layout = Block::layout(self.size).expect("the block was allocated with this layout");
        // SAFETY: `new` wrote the gap, which leads back to the allocation.
        unsafe { alloc::dealloc(self.start.0.sub(self.start.0.cast::<usize>().sub(1).read()), layout) };
    }
}

thread_local! {
    static RECENT: Recent = const { Recent([const { Cell::new(None) }; _]) };
}

/// The last block of each power of two that this thread freed, among those too small for the cache.
///
/// `malloc` has a fast path only up to 1 KB, and takes as long for a few KB as filling them does.
struct Recent([Cell<Option<Block>>; (CACHED_FROM / ALIGNED_FROM).ilog2() as usize]);

impl Recent {
    fn slot(&self, size: usize) -> &Cell<Option<Block>> {
        &self.0[(size / ALIGNED_FROM).ilog2() as usize]
    }

    fn take(&self, size: usize) -> Option<Block> {
        self.slot(size).take().filter(|block| block.size == size)
    }

    fn keep(&self, block: Block) {
        self.slot(block.size).set(Some(block));
    }
}

/// Freed blocks, oldest first.
struct Cache {
    blocks: VecDeque<Block>,
    bytes: usize,
    limit: Option<usize>,
}

impl Cache {
    /// The cache. A forked child goes without if it stays locked, since the holder may not have been forked too.
    fn lock() -> Option<MutexGuard<'static, Cache>> {
        static CACHE: Mutex<Cache> = Mutex::new(Cache { blocks: VecDeque::new(), bytes: 0, limit: None });
        /// The process that first came here.
        static HOME: AtomicU32 = AtomicU32::new(0);
        if HOME.load(SeqCst) == 0 {
            HOME.store(process::id(), SeqCst);
        }
        for _ in 0..1000 {
            match CACHE.try_lock() {
                Ok(cache) => return Some(cache),
                Err(TryLockError::Poisoned(cache)) => return Some(cache.into_inner()),
                Err(TryLockError::WouldBlock) => std::thread::yield_now(),
            }
        }
        (HOME.load(SeqCst) == process::id()).then(|| CACHE.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn limit(&mut self) -> usize {
        *self.limit.get_or_insert_with(|| {
            let chosen = settings::from_env("NDIUM_CACHE_BYTES", "a whole number", |text| text.parse().ok());
            chosen.unwrap_or_else(|| physical_memory().map_or(usize::MAX, |bytes| bytes / 8).min(1 << 30))
        })
    }

    /// The block freed last, which is the likeliest to be in the processor's cache still.
    fn take(&mut self, size: usize) -> Option<Block> {
        let index = self.blocks.iter().rposition(|block| block.size == size)?;
        self.bytes -= size;
        self.blocks.remove(index)
    }

    fn keep(&mut self, block: Block) {
        let limit = self.limit();
        if block.size <= limit {
            shortage::relieve_by(clear_cache);
            self.bytes += block.size;
            self.blocks.push_back(block);
            self.shrink_to(limit);
        }
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes || self.blocks.len() > MOST_CACHED {
            self.bytes -= self.blocks.pop_front().expect("the bytes are those of the blocks").size;
        }
    }
}

fn physical_memory() -> Option<usize> {
    #[cfg(target_os = "linux")]
    {
        // SAFETY: `sysconf` has no conditions.
        let [pages, size] =
            [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|key| unsafe { libc::sysconf(key) });
        usize::try_from(pages).ok()?.checked_mul(usize::try_from(size).ok()?)
    }
    #[cfg(not(target_os = "linux"))]
    None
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
    /// The bytes of freed buffers that are being kept for reuse.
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

/// The bytes of freed buffers that are being kept for reuse.
pub fn cached_bytes() -> usize {
    Cache::lock().map_or(0, |cache| cache.bytes)
}

/// The most bytes that the cache keeps.
///
/// It starts as `NDIUM_CACHE_BYTES`, or else as the lesser of 1 GiB and an eighth of the machine's memory.
pub fn cache_limit() -> usize {
    Cache::lock().map_or(0, |mut cache| cache.limit())
}

/// Sets the most bytes that the cache keeps, and frees what is over. Zero turns the cache off.
pub fn set_cache_limit(bytes: usize) {
    if let Some(mut cache) = Cache::lock() {
        cache.limit = Some(bytes);
        cache.shrink_to(bytes);
    }
}

/// Gives every cached buffer back to the system. A failed allocation does this by itself.
pub fn clear_cache() {
    if let Some(mut cache) = Cache::lock() {
        cache.shrink_to(0);
    }
}
