//! Large memory that is kept for reuse: the buffers of arrays, and kernels' tables and workspace.
//!
//! Touching fresh memory costs far more than computing into it: filling a new 64 MB takes 50 ms on
//! small pages, 7 ms on huge ones, and 4 ms when reused. So it is kept when freed, up to a share of what the
//! process may have, and for a few seconds.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::Duration;

use crate::block::{self, Block};
use crate::{fork, limits, scratch, settings};

/// Bounds the time spent searching the cache.
const MOST_ITEMS: usize = 256;
const MOST_BYTES: usize = 1 << 30;
/// The cache takes at most one part in so many of the memory that the process may have.
const SHARE: usize = 8;
/// The limit on the address space is read again each time that so many bytes have come in.
const BETWEEN_CHECKS: usize = 16 << 20;
/// Less than this is not worth a thread to give it back.
const WATCHED_FROM: usize = 4 << 20;
/// What has lain unused for [`IDLE_TICKS`] of these is given back. Faulting in a full cache again costs a few percent
/// of that.
const TICK: Duration = Duration::from_secs(1);
const IDLE_TICKS: u64 = 3;

enum Content {
    Block(Block),
    Value([usize; 2], Box<dyn Any + Send>),
}

struct Item {
    content: Content,
    bytes: usize,
    /// The tick at which it came in.
    since: u64,
}

struct Cache {
    /// Oldest first.
    items: VecDeque<Item>,
    bytes: usize,
    /// The limit that the user set, if any, once the environment has been read.
    chosen: Option<Option<usize>>,
    /// What the process may have of memory, and of address space, as last read.
    memory: Option<usize>,
    address_space: usize,
    /// The bytes that have come in since the address space was read.
    unchecked: usize,
    tick: u64,
    /// The generation of the process whose thread counts the ticks.
    watcher: Option<usize>,
}

impl Cache {
    /// The cache. A forked child goes without if it stays locked, since the holder may not have been forked too.
    fn lock() -> Option<MutexGuard<'static, Cache>> {
        static CACHE: Mutex<Cache> = Mutex::new(Cache {
            items: VecDeque::new(),
            bytes: 0,
            chosen: None,
            memory: None,
            address_space: usize::MAX,
            unchecked: BETWEEN_CHECKS,
            tick: 0,
            watcher: None,
        });
        /// The last generation that had the lock, which therefore was not inherited while held.
        static HOME: AtomicUsize = AtomicUsize::new(0);
        let generation = fork::generation();
        for _ in 0..1000 {
            let cache = match CACHE.try_lock() {
                Ok(cache) => cache,
                Err(TryLockError::Poisoned(cache)) => cache.into_inner(),
                Err(TryLockError::WouldBlock) => {
                    thread::yield_now();
                    continue;
                }
            };
            if HOME.load(SeqCst) != generation {
                HOME.store(generation, SeqCst);
            }
            return Some(cache);
        }
        (HOME.load(SeqCst) == generation).then(|| CACHE.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The limit, if `arriving` bytes that the process holds now are added.
    fn limit(&mut self, arriving: usize) -> usize {
        let from_env = || settings::from_env("NDIUM_CACHE_BYTES", "a whole number", |text| text.parse().ok());
        if let Some(chosen) = *self.chosen.get_or_insert_with(from_env) {
            return chosen;
        }
        self.unchecked = self.unchecked.saturating_add(arriving);
        if self.unchecked >= BETWEEN_CHECKS {
            self.address_space = limits::address_room().saturating_add(self.bytes).saturating_add(arriving);
            self.unchecked = 0;
        }
        MOST_BYTES.min(self.address_space.min(*self.memory.get_or_insert_with(limits::memory)) / SHARE)
    }

    /// Of the items that `fit`, the one that came in last, which is the likeliest to be in the processor's cache still.
    fn take(&mut self, fits: impl Fn(&Content) -> bool) -> Option<Content> {
        let item = self.items.remove(self.items.iter().rposition(|item| fits(&item.content))?)?;
        self.bytes -= item.bytes;
        Some(item.content)
    }

    fn keep(&mut self, content: Content, bytes: usize) {
        let limit = self.limit(bytes);
        if bytes <= limit && self.items.try_reserve(1).is_ok() {
            self.bytes += bytes;
            self.items.push_back(Item { content, bytes, since: self.tick });
        }
        self.shrink_to(limit);
        if self.bytes >= WATCHED_FROM && self.watcher != Some(fork::generation()) {
            // Where no thread can be had, the cache is still capped.
            let _ = thread::Builder::new().name("ndium-cache".into()).stack_size(256 << 10).spawn(watch);
            self.watcher = Some(fork::generation());
        }
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes || self.items.len() > MOST_ITEMS {
            self.bytes -= self.items.pop_front().expect("the bytes are those of the items").bytes;
        }
    }
}

/// Gives back what lies unused, and ends when nothing is left.
fn watch() {
    let mut is_empty = false;
    while !is_empty {
        thread::sleep(TICK);
        // A container's limit can change while it runs.
        let memory = limits::memory();
        let Some(mut cache) = Cache::lock() else { return };
        (cache.tick, cache.memory, cache.unchecked) = (cache.tick + 1, Some(memory), BETWEEN_CHECKS);
        let in_use = cache.items.iter().filter(|item| cache.tick - item.since < IDLE_TICKS);
        let (before, after) = (cache.bytes, in_use.map(|item| item.bytes).sum::<usize>().min(cache.limit(0)));
        cache.shrink_to(after);
        is_empty = cache.items.is_empty();
        cache.watcher = cache.watcher.filter(|_| !is_empty);
        drop(cache);
        if is_empty || before - after >= WATCHED_FROM {
            block::return_free_pages();
        }
    }
}

/// A kept block of just `size` bytes.
pub fn take_block(size: usize) -> Option<Block> {
    match Cache::lock()?.take(|content| matches!(content, Content::Block(block) if block.size() == size))? {
        Content::Block(block) => Some(block),
        Content::Value(..) => None,
    }
}

/// Keeps `block`, if it fits.
pub fn keep_block(block: Block) {
    if let Some(mut cache) = Cache::lock() {
        let bytes = block.size();
        cache.keep(Content::Block(block), bytes);
    }
}

/// A value of this type that was kept under `key`.
pub fn take<T: Any>(key: [usize; 2]) -> Option<T> {
    let fits =
        |content: &Content| matches!(content, Content::Value(own, value) if *own == key && value.is::<T>());
    match Cache::lock()?.take(fits)? {
        Content::Value(_, value) => value.downcast().ok().map(|value| *value),
        Content::Block(_) => None,
    }
}

/// Keeps a `value` that holds so many `bytes`, if it fits. Dropping it must not use the cache.
pub fn keep<T: Any + Send>(key: [usize; 2], bytes: usize, value: T) {
    if let Some(mut cache) = Cache::lock() {
        cache.keep(Content::Value(key, Box::new(value)), bytes);
    }
}

/// The bytes of freed buffers and of large tables that are being kept for reuse.
pub fn cached_bytes() -> usize {
    Cache::lock().map_or(0, |cache| cache.bytes)
}

/// The most bytes that the cache keeps.
///
/// It starts as `NDIUM_CACHE_BYTES`. Without that, it is 1 GiB or an eighth of what the process may have: the least
/// of the machine's memory, the limits of its control groups, and what is left under a limit on its address space.
pub fn cache_limit() -> usize {
    Cache::lock().map_or(0, |mut cache| {
        cache.unchecked = BETWEEN_CHECKS;
        cache.limit(0)
    })
}

/// Sets the most bytes that the cache keeps, and frees what is over. Zero turns the cache off.
pub fn set_cache_limit(bytes: usize) {
    if let Some(mut cache) = Cache::lock() {
        cache.chosen = Some(Some(bytes));
        cache.shrink_to(bytes);
    }
}

/// Gives all that is cached back to the system, with the working memory that threads keep.
///
/// A failed allocation does this by itself.
pub fn clear_cache() {
    if let Some(mut cache) = Cache::lock() {
        cache.shrink_to(0);
    }
    scratch::empty_shelves();
    crate::small::clear();
}
