//! Which rayon pool does the work.

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::{fork, settings};

/// More threads than any machine has cores: a larger `NDIUM_NUM_THREADS` is a mistake.
const MOST_THREADS: usize = 4096;

/// ndium's own pool, once built. It is leaked.
static PRIVATE: AtomicPtr<Private> = AtomicPtr::new(ptr::null_mut());

/// What [`set_limit`] was last given.
static CHOSEN: AtomicUsize = AtomicUsize::new(0);

struct Private {
    /// A forked child inherits every pool but none of their threads, so it must build its own.
    generation: usize,
    /// The number of threads that were asked for.
    size: usize,
    /// `None` if the system refused them.
    threads: Option<ThreadPool>,
}

/// Sets the most threads that one operation uses. Zero goes back to what the environment says.
///
/// It is an error to ask for more than any machine has.
pub fn set_limit(threads: usize) -> Result<(), String> {
    if threads > MOST_THREADS {
        return Err(format!("there can be at most {MOST_THREADS} threads, not {threads}"));
    }
    CHOSEN.store(threads, Ordering::Relaxed);
    Ok(())
}

/// The number that `find` gives, once. A fork could leave a `OnceLock` locked, and racing readers agree.
#[inline]
fn remembered(slot: &AtomicUsize, find: impl FnOnce() -> usize) -> usize {
    if slot.load(Ordering::Relaxed) == 0 {
        slot.store(find() + 1, Ordering::Relaxed);
    }
    slot.load(Ordering::Relaxed) - 1
}

/// The limit that the program has set, or else `NDIUM_NUM_THREADS`, or else `OMP_NUM_THREADS`.
fn limit() -> Option<usize> {
    static FROM_ENV: AtomicUsize = AtomicUsize::new(0);
    let from_env = || {
        let expected = format!("a whole number from 1 to {MOST_THREADS}");
        settings::from_env("NDIUM_NUM_THREADS", &expected, count).or_else(openmp_limit).unwrap_or(0)
    };
    match CHOSEN.load(Ordering::Relaxed) {
        0 => Some(remembered(&FROM_ENV, from_env)).filter(|&limit| limit > 0),
        chosen => Some(chosen),
    }
}

/// The size that rayon gives a pool by default.
fn cores() -> usize {
    static CORES: AtomicUsize = AtomicUsize::new(0);
    remembered(&CORES, || {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| count(&text));
        asked.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from))
    })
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

/// ndium's own pool, with at least `size` threads. One that is too small is left idle, since a job may still be in it.
fn private(size: usize) -> Option<&'static ThreadPool> {
    loop {
        let known = PRIVATE.load(Ordering::Acquire);
        // SAFETY: a published pool is never freed.
        let current = unsafe { known.as_ref() }.filter(|pool| pool.generation == fork::generation());
        if let Some(pool) = current.filter(|pool| pool.size >= size) {
            return pool.threads.as_ref();
        }
        // No lock here: a fork could leave it held for ever. Of two racing threads, one drops its pool.
        let builder = ThreadPoolBuilder::new().num_threads(size).thread_name(|i| format!("ndium-{i}"));
        let built = Private { generation: fork::generation(), size, threads: builder.build().ok() };
        let built = Box::into_raw(Box::new(built));
        if PRIVATE.compare_exchange(known, built, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: `built` came from a box above and was never shared.
            drop(unsafe { Box::from_raw(built) });
        }
    }
}

enum Pool {
    /// The pool that this thread belongs to.
    Enclosing,
    Private(&'static ThreadPool),
    Absent,
}

/// Where work goes, and how many threads it may have there.
///
/// It never goes to rayon's global pool from outside. The first use of that pool fixes its settings, which are the
/// program's to choose, and rayon cannot be asked whether that has happened.
fn choose() -> (Pool, usize) {
    let limit = limit();
    if fork::generation() == 0 && rayon_core::current_thread_index().is_some() {
        return (Pool::Enclosing, rayon_core::current_num_threads().min(limit.unwrap_or(usize::MAX)));
    }
    let size = limit.unwrap_or_else(cores);
    let pool = if size > 1 { private(size) } else { None };
    pool.map_or((Pool::Absent, 1), |pool| (Pool::Private(pool), size))
}

pub(super) fn size() -> usize {
    choose().1
}

/// Starts `helper` on some thread of the pool, if there is one.
pub(super) fn spawn(helper: impl FnOnce() + Send + 'static) {
    match choose().0 {
        Pool::Enclosing => rayon_core::spawn(helper),
        Pool::Private(pool) => pool.spawn(helper),
        Pool::Absent => {}
    }
}
