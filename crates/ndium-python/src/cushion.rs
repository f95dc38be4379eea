//! Memory that is kept back, so that running out raises `MemoryError`.
//!
//! Rust aborts the process if a small allocation fails, and every array object takes a few. So when one does, the
//! allocator frees a part of the cushion and tries again. No new array is handed out until the cushion is whole.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use ndium_host::shortage;
use pyo3::prelude::*;

/// A part is never written, so it takes addresses but no pages. It is more than glibc asks of the system at a time.
const PART: Layout = Layout::new::<[u8; 2 << 20]>();

/// Whoever asks for more than this is prepared to be refused.
const SMALL: usize = PART.size() / 4;

static PARTS: [AtomicPtr<u8>; 4] = [const { AtomicPtr::new(ptr::null_mut()) }; 4];
static IS_WHOLE: AtomicBool = AtomicBool::new(false);

struct Cushioned;

#[global_allocator]
static ALLOCATOR: Cushioned = Cushioned;

#[inline]
fn cushioned(size: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    loop {
        let block = allocate();
        if !block.is_null() || size > SMALL || !spend_part() {
            return block;
        }
    }
}

#[cold]
fn spend_part() -> bool {
    IS_WHOLE.store(false, Relaxed);
    let part = PARTS.iter().map(|part| part.swap(ptr::null_mut(), Relaxed)).find(|part| !part.is_null());
    // SAFETY: `restore` had it from the system with this layout, and the swap has made it this thread's alone.
    part.inspect(|&part| unsafe { System.dealloc(part, PART) }).is_some()
}

// SAFETY: every block comes from the system's allocator, with the layout asked for, and no method unwinds.
unsafe impl GlobalAlloc for Cushioned {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size must not be zero, which this trait's method requires of its caller too.
        cushioned(layout.size(), || unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size must not be zero, which this trait's method requires of its caller too.
        cushioned(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the block is the system's, as all ours are, with the caller's layout. A failed attempt leaves it live.
        cushioned(size, || unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is the system's, as all ours are, and the caller gives the layout that it was made with.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline(always)]
pub fn is_whole() -> bool {
    IS_WHOLE.load(Relaxed)
}

/// Raises `MemoryError` if some of the cushion has been spent, and cannot be had again.
#[inline]
pub fn expect_whole(py: Python<'_>) -> PyResult<()> {
    if is_whole() { Ok(()) } else { restore(py) }
}

/// Only the thread that has the GIL fills a slot, so none is filled twice.
#[cold]
fn restore(_gil: Python<'_>) -> PyResult<()> {
    for slot in PARTS.iter().filter(|slot| slot.load(Relaxed).is_null()) {
        // SAFETY: the size must not be zero, and that of `PART` is not.
        let part = shortage::retrying(|| ptr::NonNull::new(unsafe { System.alloc(PART) }).ok_or(()));
        slot.store(part.map_err(|()| pyo3::exceptions::PyMemoryError::new_err(()))?.as_ptr(), Relaxed);
    }
    IS_WHOLE.store(true, Relaxed);
    Ok(())
}
