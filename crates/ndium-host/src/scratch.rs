//! The pool of working memory.
//!
//! Faulting in fresh pages would double the time of an LU factorisation of order 1024, so blocks are kept from call
//! to call. Each thread keeps small ones on a shelf of its own, which takes no lock. Large ones go to the [`cache`],
//! which heeds the limits on memory and frees what lies unused. [`cache::clear_cache`] empties that and every shelf.

use std::ops::{Deref, DerefMut};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::{iter, slice};

use crate::block::Block;
use crate::cache;
use crate::scalar::Element;
use crate::shortage::{self, OutOfMemory};
use crate::streaming::LINE;
use crate::tuning::scratch::{CACHED_FROM, COARSE_UP_TO, KEPT_BLOCKS, KEPT_BYTES};
use crate::view::MatMut;

/// A slice on loan from the pool. It starts on a cache line, unless it is empty.
pub struct Scratch<T> {
    start: NonNull<T>,
    len: usize,
}

// SAFETY: it owns its elements, as a `Box<[T]>` does, and any thread may return a block to the pool.
unsafe impl<T: Send> Send for Scratch<T> {}
// SAFETY: a shared reference to it gives only a `&[T]`.
unsafe impl<T: Sync> Sync for Scratch<T> {}

impl<T: Element> Scratch<T> {
    /// `len` arbitrary values, left from earlier work.
    #[inline]
    pub fn stale(len: usize) -> Result<Self, OutOfMemory> {
        let start =
            if len == 0 { NonNull::dangling() } else { take(len.saturating_mul(size_of::<T>()))?.cast() };
        Ok(Scratch { start, len })
    }

    /// [`Scratch::stale`] for a kernel that has no way to return an error, and so [panics](OutOfMemory::raise).
    #[inline]
    pub fn or_panic(len: usize) -> Self {
        Self::stale(len).unwrap_or_else(|lack| lack.raise())
    }

    /// `len` copies of `value`.
    pub fn filled(len: usize, value: T) -> Result<Self, OutOfMemory> {
        Self::from_fn(len, |_| value)
    }

    /// `value(0)` to `value(len - 1)`.
    pub fn from_fn(len: usize, value: impl Fn(usize) -> T) -> Result<Self, OutOfMemory> {
        let mut scratch = Self::stale(len)?;
        scratch.iter_mut().enumerate().for_each(|(i, x)| *x = value(i));
        Ok(scratch)
    }

    /// A column-major matrix with this leading dimension.
    #[inline]
    pub fn matrix(&mut self, [m, n]: [usize; 2], leading: usize) -> MatMut<'_, T> {
        MatMut::col_major(self, [leading, n]).block(..m, ..)
    }
}

/// A leading dimension for `rows` rows. It is an odd number of cache lines, which spreads a row of the matrix over all
/// the sets of the cache.
#[inline]
pub fn leading_dimension<T>(rows: usize) -> usize {
    let per_line = LINE / size_of::<T>();
    (rows.div_ceil(per_line) | 1).saturating_mul(per_line)
}

impl<T> Deref for Scratch<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the block has room for `len` elements. It was zeroed when new, and any bits are an `Element`.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the block holds `len` valid elements, and `self`, which owns it, is borrowed uniquely.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T> Drop for Scratch<T> {
    #[inline]
    fn drop(&mut self) {
        if self.len > 0 {
            // SAFETY: `stale` took the block for this many bytes, and this is its last use.
            unsafe { give_back(self.start.cast(), self.len * size_of::<T>()) }
        }
    }
}

/// The size of the block that serves `bytes`. A very large one wastes at most a sixteenth.
fn size_class(bytes: usize) -> usize {
    if bytes <= COARSE_UP_TO {
        return bytes.max(LINE).next_power_of_two();
    }
    bytes.checked_next_multiple_of(1 << (bytes.ilog2() - 4)).unwrap_or(usize::MAX)
}

/// In the cache, these blocks are values under a key, which keeps them apart from arrays' uninitialised ones.
fn take(bytes: usize) -> Result<NonNull<u8>, OutOfMemory> {
    let size = size_class(bytes);
    if let Ok(Some(start)) = OWN.try_with(|own| own.0.slots(size).iter().find_map(take_from)) {
        return Ok(start);
    }
    let cached = if size >= CACHED_FROM { cache::take::<Block>([size, 0]) } else { None };
    let fresh = || shortage::retrying(|| Block::zeroed(size).ok_or(OutOfMemory { bytes }));
    cached.map_or_else(fresh, Ok).map(Block::into_raw)
}

/// # Safety
/// `start` is from `take(bytes)`, and is not used again.
unsafe fn give_back(start: NonNull<u8>, bytes: usize) {
    let size = size_class(bytes);
    // A thread that is exiting has no shelf.
    let vacant = OWN.try_with(|own| own.0.slots(size).iter().find(|slot| slot.load(Relaxed).is_null()));
    if let Ok(Some(slot)) = vacant {
        return slot.store(start.as_ptr(), Release);
    }
    // SAFETY: `take` gave the start of a block of this size, which the caller gives up.
    let block = unsafe { Block::from_raw(start.as_ptr(), size) };
    if size >= CACHED_FROM {
        cache::keep([size, 0], size, block);
    }
}

/// One thread's spare blocks. Only that thread fills a slot, so it needs no more than a store. Any thread may empty
/// one, by a swap. With no lock to leave held, a forked child can empty the shelves of the threads that it lacks.
#[derive(Default)]
struct Shelf {
    /// Row `i` has the starts of blocks of `2^i` cache lines, or nulls.
    classes: [[AtomicPtr<u8>; KEPT_BLOCKS]; (KEPT_BYTES / LINE).ilog2() as usize + 1],
    is_vacant: AtomicBool,
    next: AtomicPtr<Shelf>,
}

/// The head of the list of shelves. They are never freed: a new thread takes over that of one which has ended.
static SHELVES: AtomicPtr<Shelf> = AtomicPtr::new(ptr::null_mut());

fn take_from(slot: &AtomicPtr<u8>) -> Option<NonNull<u8>> {
    NonNull::new(slot.load(Relaxed)).and_then(|_| NonNull::new(slot.swap(ptr::null_mut(), Acquire)))
}

impl Shelf {
    fn all() -> impl Iterator<Item = &'static Shelf> {
        // SAFETY: a link is null, or points to a shelf that was leaked before it was published.
        let follow = |link: &AtomicPtr<Shelf>| unsafe { link.load(Acquire).as_ref() };
        iter::successors(follow(&SHELVES), move |shelf| follow(&shelf.next))
    }

    /// The slots for blocks of `size` bytes. There are none if those are too large to keep.
    fn slots(&self, size: usize) -> &[AtomicPtr<u8>] {
        let class = self.classes.get((size / LINE).ilog2() as usize);
        class.map_or(&[], |slots| &slots[..KEPT_BLOCKS.min(KEPT_BYTES >> size.ilog2())])
    }

    fn empty(&self) {
        for (class, slots) in self.classes.iter().enumerate() {
            for start in slots.iter().filter_map(take_from) {
                // SAFETY: the slots of this class hold blocks of this size, and the swap gave this one to us alone.
                drop(unsafe { Block::from_raw(start.as_ptr(), LINE << class) });
            }
        }
    }
}

/// A thread's claim on its shelf.
struct Claim(&'static Shelf);

thread_local! {
    static OWN: Claim = Claim(Shelf::all().find(|shelf| shelf.is_vacant.swap(false, Acquire)).unwrap_or_else(|| {
        let shelf: &'static Shelf = Box::leak(Box::default());
        _ = SHELVES.fetch_update(AcqRel, Acquire, |head| {
            shelf.next.store(head, Relaxed);
            Some(ptr::from_ref(shelf).cast_mut())
        });
        shelf
    }));
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.empty();
        self.0.is_vacant.store(true, Release);
    }
}

/// Frees what every thread keeps, whether or not it is running.
pub(crate) fn empty_shelves() {
    Shelf::all().for_each(Shelf::empty);
}
