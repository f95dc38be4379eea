//! A calling thread and the rayon tasks that help it.
//!
//! Handing a job to rayon from outside costs 14 to 60 us, since the caller sleeps and a worker must
//! wake. Here the caller posts the job on its team's board and starts on it at once. Helpers are
//! rayon tasks that watch the board, and linger after a job in case another follows.
//!
//! The job lives on the caller's stack. Two rules make that sound:
//!
//! 1. A helper reads `job` only after entering: raising the count in `state` while [`OPEN`] is set.
//! 2. The caller writes `job`, and returns, only while [`OPEN`] is clear and that count is zero.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{hint, ptr, thread};

use super::{placement, pool};
use crate::tuning::threads::{LIFETIME, LINGER};
use crate::{fork, interrupt};

/// `Team::state` holds, from the top, a job's serial number, this flag, and the helpers inside.
const OPEN: u64 = 1 << 15;
const INSIDE: u64 = OPEN - 1;
const SERIAL: u64 = OPEN << 1;

thread_local! {
    static TEAM: RefCell<Option<Arc<Team>>> = const { RefCell::new(None) };
    static INSIDE_TASK: Cell<bool> = const { Cell::new(false) };
}

#[inline]
pub(super) fn inside_task() -> bool {
    INSIDE_TASK.get()
}

/// Runs `work` as if inside a task, so that it leaves this thread's team to a job that may be under way.
pub fn alone<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            INSIDE_TASK.set(self.0);
        }
    }

    let _restore = Restore(INSIDE_TASK.replace(true));
    work()
}

/// Keeps a value that one core writes off the cache lines that others read.
#[derive(Default)]
#[repr(align(128))]
struct Padded<T>(T);

struct Team {
    generation: usize,
    state: Padded<AtomicU64>,
    job: AtomicPtr<Loop<'static>>,
    /// The core that the caller was last seen on.
    core: AtomicI32,
    /// Helpers that are spawned and have not retired.
    helpers: AtomicUsize,
    /// Those of them that are still waiting for a thread.
    queued: AtomicUsize,
    /// For each thread's share of the job, the next task that nobody has taken.
    cursors: Box<[Padded<AtomicUsize>]>,
}

/// A job: one parallel loop over `tasks` tasks.
struct Loop<'a> {
    task: &'a (dyn Fn(usize) + Sync),
    tasks: usize,
    threads: usize,
    /// None is dropped while helpers are inside, since a payload's destructor may panic in turn.
    panics: Mutex<Vec<Box<dyn Any + Send>>>,
    /// If the caller can be interrupted, whether the helpers are to stop at their next checkpoint.
    abandoned: Option<AtomicBool>,
}

impl Loop<'_> {
    fn share_start(&self, seat: usize) -> usize {
        seat * (self.tasks / self.threads) + seat.min(self.tasks % self.threads)
    }
}

pub(super) fn run(threads: usize, tasks: usize, task: &(dyn Fn(usize) + Sync)) {
    let Ok(team) = TEAM.try_with(|slot| Team::of_this_thread(&mut slot.borrow_mut(), threads)) else {
        // The thread is exiting, and this is a destructor's work.
        return (0..tasks).for_each(task);
    };
    let abandoned = interrupt::is_possible().then(AtomicBool::default);
    let job = Loop { task, tasks, threads, panics: Mutex::default(), abandoned };
    team.open(&job);
    team.recruit(threads - 1);
    team.work(&job, 0);
    team.close(&job);
    let first = job.panics.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().next();
    if let Some(payload) = first {
        panic::resume_unwind(payload);
    }
}

impl Team {
    fn of_this_thread(slot: &mut Option<Arc<Team>>, threads: usize) -> Arc<Team> {
        let generation = fork::generation();
        slot.take_if(|team| team.generation != generation || team.cursors.len() < threads);
        Arc::clone(slot.get_or_insert_with(|| {
            Arc::new(Team {
                generation,
                state: Padded::default(),
                job: AtomicPtr::default(),
                core: AtomicI32::new(-1),
                helpers: AtomicUsize::new(0),
                queued: AtomicUsize::new(0),
                cursors: (0..threads.max(pool::size())).map(|_| Padded::default()).collect(),
            })
        }))
    }

    fn recruit(self: &Arc<Team>, wanted: usize) {
        for _ in self.helpers.load(Ordering::SeqCst)..wanted {
            self.helpers.fetch_add(1, Ordering::Relaxed);
            self.queued.fetch_add(1, Ordering::Relaxed);
            let team = Arc::clone(self);
            pool::spawn(move || team.help());
        }
    }

    fn open(&self, job: &Loop<'_>) {
        for (seat, cursor) in self.cursors[..job.threads].iter().enumerate() {
            cursor.0.store(job.share_start(seat), Ordering::Relaxed);
        }
        self.core.store(placement::core(), Ordering::Relaxed);
        self.job.store(ptr::from_ref(job).cast_mut().cast(), Ordering::Relaxed);
        self.state.0.fetch_add(SERIAL | OPEN, Ordering::SeqCst);
    }

    /// Admits no more helpers, and waits for those inside to finish their last task.
    fn close(&self, job: &Loop<'_>) {
        let mut state = self.state.0.fetch_and(!OPEN, Ordering::Acquire);
        let mut polls = 0u32;
        while state & INSIDE != 0 {
            // A short wait is the rule. A long one is a long task, or a helper that lost its core.
            match polls {
                0..1_000 => hint::spin_loop(),
                1_000..5_000 => thread::yield_now(),
                _ => {
                    self.attempt(job, interrupt::checkpoint);
                    thread::sleep(Duration::from_micros(50));
                }
            }
            polls = polls.saturating_add(1);
            state = self.state.0.load(Ordering::Acquire);
        }
    }

    /// Does the tasks of share `seat`, then what is left of the others. It never unwinds.
    fn work(&self, job: &Loop<'_>, seat: usize) {
        self.attempt(job, || {
            for share in (seat..job.threads).chain(0..seat) {
                let (cursor, end) = (&self.cursors[share].0, job.share_start(share + 1));
                let take = |next| (next < end).then(|| next + 1);
                while let Ok(index) = cursor.fetch_update(Ordering::Relaxed, Ordering::Relaxed, take) {
                    interrupt::checkpoint();
                    (job.task)(index);
                }
            }
        });
    }

    /// Runs a part of the job. If that unwinds, the rest is called off, and the caller is left the payload.
    fn attempt(&self, job: &Loop<'_>, part: impl FnOnce()) {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| alone(part))) {
            self.cursors.iter().for_each(|cursor| cursor.0.store(usize::MAX, Ordering::Relaxed));
            job.panics.lock().unwrap_or_else(PoisonError::into_inner).push(payload);
            job.abandoned.iter().for_each(|flag| flag.store(true, Ordering::Relaxed));
        }
    }

    /// A helper's life.
    fn help(&self) {
        self.queued.fetch_sub(1, Ordering::Relaxed);
        // Inside a task, this thread is only filling a wait in rayon, and must get back to it.
        let is_free = !inside_task();
        let mut last_serial = 0;
        if is_free {
            self.linger(&mut last_serial);
        }
        // A caller may have counted on this helper just now. Either it sees the helper gone and
        // recruits another, or the helper sees its job here.
        self.helpers.fetch_sub(1, Ordering::SeqCst);
        if is_free {
            self.join(&mut last_serial);
        }
    }

    /// Joins each new job, until none has come for [`LINGER`] or the pool has other work.
    fn linger(&self, last_serial: &mut u64) {
        let born = Instant::now();
        let mut idle_since = born;
        let mut has_moved = false;
        while idle_since.elapsed() < LINGER {
            // Once is enough: if it happens again, there are more threads than cores.
            has_moved = has_moved || placement::avoid(self.core.load(Ordering::Relaxed));
            for _ in 0..64 {
                if self.join(last_serial) {
                    idle_since = Instant::now();
                    if idle_since - born > LIFETIME {
                        return;
                    }
                }
                hint::spin_loop();
            }
            // A queued helper must be left for another thread, or two would count as one.
            if self.queued.load(Ordering::Relaxed) == 0
                && rayon_core::yield_now() == Some(rayon_core::Yield::Executed)
            {
                return;
            }
            // Another process may want this core.
            thread::yield_now();
        }
    }

    /// Works on the posted job, if there is one that this helper has not seen.
    fn join(&self, last_serial: &mut u64) -> bool {
        let enter = |state| (state & OPEN != 0 && state / SERIAL != *last_serial).then(|| state + 1);
        let Ok(state) = self.state.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, enter) else {
            return false;
        };
        *last_serial = state / SERIAL;
        // SAFETY: this helper has entered (rule 1), so the job stays alive until it leaves (rule 2).
        let job = unsafe { &*self.job.load(Ordering::Relaxed) };
        let seat = (state & INSIDE) as usize + 1;
        if seat < job.threads {
            match &job.abandoned {
                Some(flag) => interrupt::follow(flag, || self.work(job, seat)),
                None => self.work(job, seat),
            }
        }
        self.state.0.fetch_sub(1, Ordering::Release);
        true
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn a_payload_that_panics_when_dropped_does_not_end_the_job_early() {
        struct Explosive;
        impl Drop for Explosive {
            fn drop(&mut self) {
                panic::resume_unwind(Box::new(()));
            }
        }
        let (start, helpers, is_finished) = (Barrier::new(3), AtomicUsize::new(0), AtomicBool::new(false));
        rayon_core::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            let caller = thread::current().id();
            // One helper panics, and then the caller does, while the other helper is still at work.
            let task = |_| {
                start.wait();
                if thread::current().id() == caller {
                    thread::sleep(Duration::from_millis(100));
                    panic::resume_unwind(Box::new(Explosive));
                } else if helpers.fetch_add(1, Ordering::Relaxed) == 0 {
                    panic::resume_unwind(Box::new(()));
                }
                thread::sleep(Duration::from_millis(300));
                is_finished.store(true, Ordering::Relaxed);
            };
            std::mem::forget(panic::catch_unwind(|| run(3, 3, &task)).unwrap_err());
            assert!(is_finished.load(Ordering::Relaxed));
        });
    }
}
