//! Telling a forked child from its parent, whose other threads it lacks and whose locks they may hold.

use std::sync::atomic::{AtomicUsize, Ordering};

static FORKS: AtomicUsize = AtomicUsize::new(0);

/// A number that is greater in a child than its parent ever saw.
#[inline]
pub fn generation() -> usize {
    #[cfg(unix)]
    {
        use std::sync::atomic::AtomicBool;

        static IS_WATCHING: AtomicBool = AtomicBool::new(false);
        extern "C" fn in_child() {
            FORKS.fetch_add(1, Ordering::Relaxed);
        }
        // Threads that race each add a handler, which is harmless. A `Once` could itself be left locked.
        if !IS_WATCHING.load(Ordering::Acquire) {
            // SAFETY: the handler only writes an atomic, which is allowed right after a fork.
            unsafe { libc::pthread_atfork(None, None, Some(in_child)) };
            IS_WATCHING.store(true, Ordering::Release);
        }
    }
    FORKS.load(Ordering::Relaxed)
}
