//! Each thread's free lists of the blocks that are too small for the [cache].
//!
//! `malloc` and `free` together take about as long as adding a hundred numbers, and several times that beyond 1 KB.
//! Taking a block from a list and putting it back is a few instructions. A block may go back on another thread than it
//! came from, since every block is the global allocator's.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::{self, NonNull};

use crate::cache;
use crate::tuning::memory::{ALIGNED_FROM, CACHED_FROM, KEPT_BLOCKS};

/// The logarithm of the smallest block's size.
const FINEST: u32 = 5;
const CLASSES: usize = 8 * (CACHED_FROM.ilog2() - FINEST - 2) as usize;

/// A size of block. They are 32 bytes apart up to 512, and then eight to each doubling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(u8);

impl Class {
    /// The smallest class that holds `bytes`, unless there are none or they are enough for the cache.
    #[inline(always)]
    pub fn holding(bytes: usize) -> Option<Class> {
        let last = bytes.wrapping_sub(1);
        let number = match last {
            0..512 => last >> FINEST,
            _ if last >= CACHED_FROM - 1 => return None,
            _ => {
                let shift = last.ilog2() - 3;
                (last >> shift) + 8 * (shift - FINEST) as usize
            }
        };
        Some(Class(number as u8))
    }

    /// The inverse of [`number`](Self::number).
    #[inline(always)]
    pub fn numbered(number: u8) -> Option<Class> {
        (usize::from(number) < CLASSES).then_some(Class(number))
    }

    /// Its place among the classes, which is below 128.
    #[inline(always)]
    pub fn number(self) -> u8 {
        self.0
    }

    /// The size of its blocks.
    #[inline(always)]
    pub fn bytes(self) -> usize {
        match usize::from(self.0) {
            number @ 0..16 => (number + 1) << FINEST,
            number => (number % 8 + 9) << (number / 8 - 1) << FINEST,
        }
    }

    /// Their alignment.
    pub fn align(self) -> usize {
        if self.bytes() < ALIGNED_FROM { align_of::<u64>() } else { 64 }
    }

    fn layout(self) -> Layout {
        Layout::from_size_align(self.bytes(), self.align()).expect("a class is small")
    }
}

/// Free blocks, each of which starts with the address of the next.
struct List {
    first: Cell<*mut u8>,
    /// How many more it may take. There is no room until [`CLOSER`] is sure to free them, nor after it has.
    room: Cell<usize>,
}

struct Closer(Cell<bool>);

thread_local! {
    /// Having no destructor, these need no test of whether they are alive.
    static LISTS: [List; CLASSES] = const { [const { List { first: Cell::new(ptr::null_mut()), room: Cell::new(0) } }; _] };
    /// It holds whether the lists have been opened, and empties them when the thread ends.
    static CLOSER: Closer = const { Closer(Cell::new(false)) };
}

#[inline(always)]
fn with_list<R>(class: Class, work: impl FnOnce(&List) -> R) -> R {
    let lists = LISTS.with(|lists| lists.as_ptr());
    // SAFETY: the lists last as long as the thread does, and there is one for each class.
    work(unsafe { &*lists.add(class.0.into()) })
}

impl List {
    #[inline(always)]
    fn pop(&self) -> Option<NonNull<u8>> {
        let block = NonNull::new(self.first.get())?;
        // SAFETY: `keep` wrote the address there.
        self.first.set(unsafe { block.cast().read() });
        self.room.set(self.room.get() + 1);
        Some(block)
    }
}

/// An uninitialised block, unless memory has run out.
#[inline(always)]
pub fn take(class: Class) -> Option<NonNull<u8>> {
    #[cold]
    #[inline(never)]
    fn fresh(class: Class) -> Option<NonNull<u8>> {
        // SAFETY: no class is of size zero.
        let attempt = || NonNull::new(unsafe { alloc::alloc(class.layout()) });
        attempt().or_else(|| {
            cache::clear_cache();
            attempt()
        })
    }
    with_list(class, List::pop).or_else(|| fresh(class))
}

/// Puts a block on its list, if that has room.
///
/// # Safety
/// The block is from [`take`] of this class, and if it is kept, is not used again.
#[inline(always)]
pub unsafe fn keep(block: *mut u8, class: Class) -> bool {
    with_list(class, |list| {
        let Some(room) = list.room.get().checked_sub(1) else { return false };
        // SAFETY: the block is free, and is aligned and large enough for an address.
        unsafe { block.cast::<*mut u8>().write(list.first.replace(block)) };
        list.room.set(room);
        true
    })
}

/// Keeps or frees a block.
///
/// # Safety
/// The block is from [`take`] of this class, and is not used again.
pub unsafe fn give_back(block: *mut u8, class: Class) {
    if CLOSER.try_with(|closer| closer.0.replace(true)) == Ok(false) {
        for class in classes() {
            with_list(class, |list| list.room.set(KEPT_BLOCKS[usize::from(class.bytes() >= ALIGNED_FROM)]));
        }
    }
    // SAFETY: the caller's conditions.
    unsafe {
        if !keep(block, class) {
            alloc::dealloc(block, class.layout());
        }
    }
}

fn classes() -> impl Iterator<Item = Class> {
    (0..CLASSES as u8).map(Class)
}

/// Frees this thread's blocks.
pub(crate) fn clear() {
    for class in classes() {
        while let Some(block) = with_list(class, List::pop) {
            // SAFETY: the block was allocated for its class, and was free.
            unsafe { alloc::dealloc(block.as_ptr(), class.layout()) };
        }
    }
}

impl Drop for Closer {
    fn drop(&mut self) {
        clear();
        classes().for_each(|class| with_list(class, |list| list.room.set(0)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_the_smallest_class_that_holds_it() {
        for bytes in 1..CACHED_FROM {
            assert_eq!(Class::holding(bytes), classes().find(|class| class.bytes() >= bytes), "{bytes}");
        }
        assert_eq!([0, CACHED_FROM, usize::MAX].map(Class::holding), [None; 3]);
    }

    #[test]
    fn a_list_keeps_only_so_many_and_gives_the_latest_first() {
        let class = Class::holding(24).unwrap();
        let blocks: Vec<_> = (0..2 * KEPT_BLOCKS[0]).map(|_| take(class).unwrap()).collect();
        // SAFETY: each was taken just above.
        blocks.iter().for_each(|block| unsafe { give_back(block.as_ptr(), class) });
        let latest = blocks[..KEPT_BLOCKS[0]].last().copied();
        assert_eq!(NonNull::new(with_list(class, |list| list.first.get())), latest);
        clear();
        assert!(with_list(class, List::pop).is_none());
    }
}
