//! Working memory: fallible, aligned to a cache line, and kept for the next call.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use ndium_host::{cache, shortage};
use num_complex::Complex;

use crate::error::{Fault, Outcome};

/// The bytes in a cache line, and in the widest vector.
pub const LINE: usize = 64;
/// The largest allocation that is kept, in a power of two. Faulting in fresh pages would double the time of an LU at
/// n = 1024.
const LARGEST_KEPT: usize = 32 << 20;
/// From this size, one goes to the host's cache, which heeds the limits on memory and gives it up when it lies unused.
const SHARED_FROM: usize = 256 << 10;
/// The most that a thread keeps of smaller ones.
const KEPT_BYTES: usize = 4 << 20;
const CLASSES: usize = SHARED_FROM.ilog2() as usize;

/// A number that can live in recycled memory.
///
/// # Safety
/// Every bit pattern must be a value, and there must be no padding.
pub unsafe trait Plain: Copy + Send + Sync + 'static {}
// SAFETY: integers and floats have no invalid values.
unsafe impl Plain for usize {}
// SAFETY: as above.
unsafe impl Plain for i64 {}
// SAFETY: as above.
unsafe impl Plain for f32 {}
// SAFETY: as above.
unsafe impl Plain for f64 {}
// SAFETY: `Complex` is `repr(C)` with two fields of one type.
unsafe impl<T: Plain> Plain for Complex<T> {}

/// Initialised bytes, of which `capacity` follow the first aligned address.
struct Allocation {
    start: NonNull<u8>,
    capacity: usize,
}

// SAFETY: an allocation owns its bytes, and the allocator frees them from any thread.
unsafe impl Send for Allocation {}

impl Allocation {
    /// Aligning by hand lets the allocator return untouched zero pages.
    fn layout(capacity: usize) -> Option<Layout> {
        Layout::array::<u8>(capacity.checked_add(LINE)?).ok()
    }

    fn new(capacity: usize) -> Option<Self> {
        // SAFETY: the layout has at least `LINE` bytes.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(Self::layout(capacity)?) })?;
        ask_for_huge_pages(start, capacity);
        Some(Allocation { start, capacity })
    }

    fn aligned(&self) -> *mut u8 {
        self.start.as_ptr().map_addr(|address| address.next_multiple_of(LINE))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(layout) = Self::layout(self.capacity) {
            // SAFETY: `new` allocated `start` with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}

/// A row of a large matrix lies on more small pages than the processor can remember.
fn ask_for_huge_pages(start: NonNull<u8>, bytes: usize) {
    const HUGE_PAGE: usize = 2 << 20;
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    #[cfg(target_os = "linux")]
    if whole > 0 {
        // SAFETY: the range is inside the allocation, and the advice does not change its contents.
        unsafe { libc::madvise(start.as_ptr().add(skipped).cast(), whole, libc::MADV_HUGEPAGE) };
    }
    let _ = whole;
}

struct Pool {
    free: [Vec<Allocation>; CLASSES],
    bytes: usize,
}

thread_local! {
    static POOL: RefCell<Pool> = const { RefCell::new(Pool { free: [const { Vec::new() }; CLASSES], bytes: 0 }) };
}

fn take(bytes: usize) -> Outcome<Allocation> {
    let capacity = if bytes <= LARGEST_KEPT { bytes.max(LINE).next_power_of_two() } else { bytes };
    let own = |pool: &RefCell<Pool>| {
        let mut pool = pool.borrow_mut();
        let allocation = pool.free[capacity.ilog2() as usize].pop()?;
        pool.bytes -= capacity;
        Some(allocation)
    };
    let kept =
        if capacity < SHARED_FROM { POOL.try_with(own).ok().flatten() } else { cache::take([capacity, 0]) };
    let fresh = || Allocation::new(capacity).ok_or(Fault::OutOfMemory { bytes });
    kept.map_or_else(|| shortage::retrying(fresh), Ok)
}

fn give_back(allocation: Allocation) {
    let capacity = allocation.capacity;
    if capacity < SHARED_FROM {
        // While the thread is ending there is no pool, and the allocation is just freed.
        let _ = POOL.try_with(|pool| {
            let mut pool = pool.borrow_mut();
            if pool.bytes + capacity <= KEPT_BYTES {
                pool.bytes += capacity;
                pool.free[capacity.ilog2() as usize].push(allocation);
            }
        });
    } else if capacity <= LARGEST_KEPT {
        cache::keep([capacity, 0], capacity, allocation);
    }
}

/// An owned slice that starts on a cache line.
pub struct Buffer<T> {
    first: *mut T,
    len: usize,
    allocation: Option<Allocation>,
}

// SAFETY: a buffer owns its elements, like a `Vec`.
unsafe impl<T: Plain> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Plain> Sync for Buffer<T> {}

impl<T: Plain> Buffer<T> {
    /// A buffer of arbitrary values, left from earlier work.
    pub fn stale(len: usize) -> Outcome<Self> {
        let allocation = take(len.saturating_mul(size_of::<T>()))?;
        Ok(Buffer { first: allocation.aligned().cast(), len, allocation: Some(allocation) })
    }

    pub fn filled(len: usize, value: T) -> Outcome<Self> {
        let mut buffer = Self::stale(len)?;
        buffer.fill(value);
        Ok(buffer)
    }

    pub fn from_fn(len: usize, value: impl Fn(usize) -> T) -> Outcome<Self> {
        let mut buffer = Self::stale(len)?;
        buffer.iter_mut().enumerate().for_each(|(i, x)| *x = value(i));
        Ok(buffer)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        if let Some(allocation) = self.allocation.take() {
            give_back(allocation);
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the allocation holds `len` aligned elements, and any bytes are a `Plain` value.
        unsafe { std::slice::from_raw_parts(self.first, self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and the buffer is borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.first, self.len) }
    }
}
