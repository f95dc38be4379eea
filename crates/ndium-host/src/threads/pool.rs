//! Which rayon pool does the work.

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::{fork, settings};

/// More threads than any machine has cores: a larger `NDIUM_NUM_THREADS` is a mistake.
const MOST_THREADS: usize = 4096;

/// The private pool, once built. It is leaked.
static PRIVATE: AtomicPtr<Private> = AtomicPtr::new(ptr::null_mut());

struct Private {
    /// A forked child inherits every pool but none of their threads, so it must build its own.
    generation: usize,
    /// `None` if the system refused the threads.
    threads: Option<ThreadPool>,
}

enum Pool {
    /// The pool that this thread belongs to.
    Enclosing,
    Global,
    Private(&'static ThreadPool),
    Absent,
}

/// The value of `NDIUM_NUM_THREADS`, or else of `OMP_NUM_THREADS`.
fn limit() -> Option<usize> {
    /// One more than the limit, or 1 for none. A fork could leave a `OnceLock` locked, and racing readers agree.
    static LIMIT: AtomicUsize = AtomicUsize::new(0);
    if LIMIT.load(Ordering::Relaxed) == 0 {
        let expected = format!("a whole number from 1 to {MOST_THREADS}");
        let limit = settings::from_env("NDIUM_NUM_THREADS", &expected, count).or_else(openmp_limit);
        LIMIT.store(limit.unwrap_or(0) + 1, Ordering::Relaxed);
    }
    Some(LIMIT.load(Ordering::Relaxed) - 1).filter(|&limit| limit > 0)
}

/// Programs that run a process on each core, such as Dask and joblib, tell libraries their share in OpenMP's variable.
///
/// It may list a count for each level of nesting. It is not ours, so a bad value is not ours to report.
fn openmp_limit() -> Option<usize> {
    count(std::env::var("OMP_NUM_THREADS").ok()?.split(',').next()?.trim())
}

fn count(text: &str) -> Option<usize> {
    text.parse().ok().filter(|threads| (1..=MOST_THREADS).contains(threads))
}

fn private(threads: usize) -> Pool {
    let mut pool = PRIVATE.load(Ordering::Acquire);
    // SAFETY: a published pool is never freed.
    if unsafe { pool.as_ref() }.is_none_or(|pool| pool.generation != fork::generation()) {
        // No lock here: a fork could leave it held for ever. Of two racing threads, one drops its pool.
        let builder = ThreadPoolBuilder::new().num_threads(threads).thread_name(|i| format!("ndium-{i}"));
        let built = Box::into_raw(Box::new(Private {
            generation: fork::generation(),
            threads: builder.build().ok(),
        }));
        pool = match PRIVATE.compare_exchange(pool, built, Ordering::AcqRel, Ordering::Acquire) {
            Ok(_) => built,
            Err(winner) => {
                // SAFETY: `built` came from a box above and was never shared.
                drop(unsafe { Box::from_raw(built) });
                winner
            }
        };
    }
    // SAFETY: a published pool is never freed.
    unsafe { &*pool }.threads.as_ref().map_or(Pool::Absent, Pool::Private)
}

fn choose() -> Pool {
    match (limit(), fork::generation()) {
        (Some(1), _) => Pool::Absent,
        (_, 0) if rayon_core::current_thread_index().is_some() => Pool::Enclosing,
        (None, 0) => Pool::Global,
        // To rayon, zero threads means one per core.
        (limit, _) => private(limit.unwrap_or(0)),
    }
}

pub(super) fn size() -> usize {
    match choose() {
        Pool::Enclosing | Pool::Global => {
            rayon_core::current_num_threads().min(limit().unwrap_or(usize::MAX))
        }
        Pool::Private(pool) => pool.current_num_threads(),
        Pool::Absent => 1,
    }
}

/// Starts `helper` on some thread of the pool, if there is one.
pub(super) fn spawn(helper: impl FnOnce() + Send + 'static) {
    match choose() {
        Pool::Enclosing | Pool::Global => rayon_core::spawn(helper),
        Pool::Private(pool) => pool.spawn(helper),
        Pool::Absent => {}
    }
}
