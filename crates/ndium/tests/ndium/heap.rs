//! The allocator of these tests, which counts requests and can be made to refuse them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

struct Counting;

thread_local! {
    pub static COUNT: Cell<usize> = const { Cell::new(0) };
}
/// Over all threads: the bytes ever asked for, those in use, and the most that may be.
pub static TOTAL: AtomicUsize = AtomicUsize::new(0);
pub static LIVE: AtomicUsize = AtomicUsize::new(0);
pub static CAP: AtomicUsize = AtomicUsize::new(usize::MAX);
/// The cap spares smaller requests. They abort if refused, and other threads' timing decides if one would be.
const CAPPED_FROM: usize = 4 << 10;
/// How many requests were for 32 KiB or more.
pub static LARGE: AtomicUsize = AtomicUsize::new(0);
/// How many more requests for [`RATIONED_FROM`] bytes or more will be granted.
pub static RATION: AtomicUsize = AtomicUsize::new(usize::MAX);
pub const RATIONED_FROM: usize = 256 << 10;
/// Such requests are outside the ration if they leave no more than this in use.
pub static ALLOWANCE: AtomicUsize = AtomicUsize::new(0);
/// Whether the next release of that size is to take a long time. It is cleared as that begins.
pub static STALL: AtomicBool = AtomicBool::new(false);

// SAFETY: it is the system's allocator, which may refuse.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        COUNT.set(COUNT.get() + 1);
        let wanted = LIVE.load(Ordering::Relaxed).saturating_add(layout.size());
        if layout.size() >= CAPPED_FROM && wanted > CAP.load(Ordering::Relaxed) {
            return std::ptr::null_mut();
        }
        let draw = || RATION.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1));
        if layout.size() >= RATIONED_FROM && wanted > ALLOWANCE.load(Ordering::Relaxed) && draw().is_err() {
            return std::ptr::null_mut();
        }
        // SAFETY: the caller's conditions.
        let start = unsafe { System.alloc(layout) };
        if !start.is_null() {
            LARGE.fetch_add((layout.size() >= 32 << 10).into(), Ordering::Relaxed);
            TOTAL.fetch_add(layout.size(), Ordering::Relaxed);
            LIVE.fetch_add(layout.size(), Ordering::Relaxed);
        }
        start
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        if layout.size() >= RATIONED_FROM && STALL.swap(false, Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(500));
        }
        LIVE.fetch_sub(layout.size(), Ordering::Relaxed);
        // SAFETY: the caller's conditions.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;
