//! The pool of working memory, as the allocator sees it. It is one test, since it watches the whole process.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc;
use std::thread;

use ndium_host::scratch::Scratch;
use ndium_host::shortage::OutOfMemory;
use ndium_host::{cache, shortage};

const KIB: usize = 1 << 10;

/// The bytes in allocations of 32 KiB or more, and the most that there may be.
static LIVE: AtomicUsize = AtomicUsize::new(0);
static CAP: AtomicUsize = AtomicUsize::new(usize::MAX);

struct Capped;

fn counted(layout: Layout) -> usize {
    if layout.size() >= 32 * KIB { layout.size() } else { 0 }
}

// SAFETY: it is the system's allocator, which is allowed to refuse.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let add =
            |live: usize| Some(live + counted(layout)).filter(|&sum| sum == live || sum <= CAP.load(SeqCst));
        // SAFETY: the caller's layout is not empty.
        LIVE.fetch_update(SeqCst, SeqCst, add)
            .map_or(std::ptr::null_mut(), |_| unsafe { System.alloc(layout) })
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        LIVE.fetch_sub(counted(layout), SeqCst);
        // SAFETY: `alloc` had `start` from the system, with this layout.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Capped = Capped;

#[test]
fn kept_memory_is_reused_and_given_up_by_every_thread() {
    cache::set_cache_limit(64 << 20);
    let ((ask, asked), (answer, answered)) = (mpsc::channel(), mpsc::channel());
    let worker = thread::spawn(move || {
        for () in asked {
            // The first two are for the thread's shelf, and the last for the cache.
            let starts =
                [60, 1000, 3000].map(|size| Scratch::<u8>::filled(size * KIB, 1).unwrap().as_ptr().addr());
            answer.send(starts).unwrap();
        }
    });
    let work = || ask.send(()).map(|()| answered.recv().unwrap()).unwrap();

    let (starts, kept) = (work(), LIVE.load(SeqCst));
    assert!(kept >= 4060 * KIB && starts.iter().all(|start| start % 64 == 0));
    assert_eq!((work(), LIVE.load(SeqCst)), (starts, kept));
    cache::clear_cache();
    assert_eq!(LIVE.load(SeqCst), 0, "the idle thread kept something");

    // Each of these fits under the cap only if the idle thread gives up its megabyte.
    for allocate in
        [|| Scratch::<u8>::stale(1000 * KIB).map(drop), || shortage::room::<u8>(1000 * KIB).map(drop)]
    {
        work();
        CAP.store(1100 * KIB, SeqCst);
        assert_eq!(allocate(), Ok(()));
        assert_eq!(Scratch::<f64>::stale(200 * KIB).err(), Some(OutOfMemory { bytes: 1600 * KIB }));
        CAP.store(usize::MAX, SeqCst);
    }

    cache::set_cache_limit(0);
    work();
    drop(ask);
    worker.join().unwrap();
    assert_eq!(LIVE.load(SeqCst), 0, "the thread left something behind");
}
