//! Stopping long work part of the way through, as for Ctrl-C.
//!
//! Kernels call [`checkpoint`] every few milliseconds of work, and the sharing of tasks does so for most of them.
//! Inside [`listen`], a checkpoint now and then asks whether to stop. If so it unwinds, on every thread of the job.
//! Whatever is kept from one operation to the next must therefore be in order at each checkpoint.

use std::cell::Cell;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::partition::chunks;
use crate::tuning::threads::CHECKPOINT_STEPS;

/// The time between questions. Each may wait 5 ms for Python's lock.
const PATIENCE: Duration = Duration::from_millis(200);

/// The work was stopped. Its outputs may be partly written.
#[derive(Debug, PartialEq, Eq)]
pub struct Interrupted;

/// How a thread learns that it is to stop.
#[derive(Clone, Copy)]
enum Role {
    Deaf,
    /// It asks, once the time is due.
    Listener {
        should_stop: fn() -> bool,
        due: Instant,
    },
    /// It works for another thread. The flag is that of a call of [`follow`] further up the stack.
    Follower(*const AtomicBool),
}

thread_local! {
    static ROLE: Cell<Role> = const { Cell::new(Role::Deaf) };
}

#[inline]
fn in_role<R>(role: Role, work: impl FnOnce() -> R) -> R {
    struct Restore(Role);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            ROLE.set(self.0);
        }
    }

    let _restore = Restore(ROLE.replace(role));
    work()
}

/// Runs `work`, and calls `should_stop` on this thread a few times a second until that ends.
///
/// `should_stop` may itself use ndium, and then computes on this thread alone.
#[inline]
pub fn listen<R>(should_stop: fn() -> bool, work: impl FnOnce() -> R) -> Result<R, Interrupted> {
    let listening = || in_role(Role::Listener { should_stop, due: Instant::now() + PATIENCE }, work);
    panic::catch_unwind(AssertUnwindSafe(listening)).map_err(|payload| match payload.downcast() {
        Ok(interrupted) => *interrupted,
        Err(other) => panic::resume_unwind(other),
    })
}

/// Runs `work` to its end, because stopping it would lose data.
#[inline]
pub fn uninterrupted<R>(work: impl FnOnce() -> R) -> R {
    in_role(Role::Deaf, work)
}

/// Runs `work` for another thread, which stops it by raising `flag`.
pub(crate) fn follow<R>(flag: &AtomicBool, work: impl FnOnce() -> R) -> R {
    in_role(Role::Follower(flag), work)
}

/// Whether a checkpoint on this thread could stop it.
#[inline]
pub fn is_possible() -> bool {
    !matches!(ROLE.get(), Role::Deaf)
}

/// Unwinds if the work is to stop. It costs about 20 ns inside [`listen`], and 1 ns elsewhere.
#[inline]
pub fn checkpoint() {
    if is_possible() {
        stop_if_asked();
    }
}

/// `range` in pieces, with a [`checkpoint`] between them. It is for a loop of at most some 100 ns a step.
#[inline]
pub fn pieces(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let start = range.start;
    chunks(range, CHECKPOINT_STEPS).inspect(move |piece| {
        if piece.start > start {
            checkpoint();
        }
    })
}

fn stop_if_asked() {
    let is_asked = match ROLE.get() {
        Role::Deaf => false,
        // SAFETY: `follow` borrows the flag for as long as the thread has this role.
        Role::Follower(flag) => unsafe { &*flag }.load(Ordering::Relaxed),
        Role::Listener { due, .. } if Instant::now() < due => false,
        Role::Listener { should_stop, .. } => {
            let is_asked = uninterrupted(|| crate::threads::alone(should_stop));
            ROLE.set(Role::Listener { should_stop, due: Instant::now() + PATIENCE });
            is_asked
        }
    };
    if is_asked && !thread::panicking() {
        ROLE.set(Role::Deaf);
        panic::resume_unwind(Box::new(Interrupted));
    }
}

/// Runs `work`, which calls another crate's code for long stretches with no checkpoint.
///
/// Where it could be interrupted it gets a thread of its own. This one can then stop waiting at any time, and
/// leave that one to reach its next checkpoint and free its memory.
pub fn aside<R: Send + 'static, F: FnOnce() -> R + Send + 'static>(work: F) -> R {
    /// As much as a main thread usually has.
    const STACK_BYTES: usize = 8 << 20;

    struct Abandon(Arc<AtomicBool>);

    impl Drop for Abandon {
        fn drop(&mut self) {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    if !is_possible() {
        return work();
    }
    let ((give, given), (finish, finished)) = (mpsc::channel::<F>(), mpsc::channel());
    let abandon = Abandon(Arc::default());
    let flag = Arc::clone(&abandon.0);
    let worker = move || {
        for work in given.iter().take(1) {
            _ = finish.send(panic::catch_unwind(AssertUnwindSafe(|| follow(&flag, work))));
        }
    };
    // The work is handed over afterwards, so that it is still here if the system refuses the thread.
    _ = thread::Builder::new().stack_size(STACK_BYTES).spawn(worker);
    if let Err(mpsc::SendError(work)) = give.send(work) {
        return work();
    }
    loop {
        checkpoint();
        match finished.recv_timeout(PATIENCE / 4) {
            Ok(outcome) => return outcome.unwrap_or_else(|payload| panic::resume_unwind(payload)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => unreachable!("the worker sends even a panic"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;
    use crate::threads;

    fn for_ever() {
        loop {
            checkpoint();
            thread::yield_now();
        }
    }

    #[test]
    fn every_thread_of_a_job_stops_and_the_next_job_runs() {
        rayon_core::ThreadPoolBuilder::new().num_threads(3).build().unwrap().install(|| {
            assert_eq!(listen(|| true, || threads::for_each(3, &|_| for_ever())), Err(Interrupted));
            let done = AtomicUsize::new(0);
            let count = || threads::for_each(100, &|_| _ = done.fetch_add(1, Ordering::Relaxed));
            assert_eq!((listen(|| false, count), done.into_inner()), (Ok(()), 100));
        });
    }

    #[test]
    fn a_caller_that_only_waits_for_a_helper_still_listens() {
        rayon_core::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
            let (caller, both) = (thread::current().id(), std::sync::Barrier::new(2));
            let task = |_| {
                both.wait();
                if thread::current().id() != caller {
                    for_ever();
                }
            };
            assert_eq!(listen(|| true, || threads::for_each(2, &task)), Err(Interrupted));
        });
    }

    #[test]
    fn work_that_is_set_aside_is_left_behind_and_then_stops() {
        let ((release, held), (alive, ended)) = (mpsc::channel::<()>(), mpsc::channel::<()>());
        let work = move || {
            let _alive = alive;
            _ = held.recv();
            for_ever();
        };
        assert_eq!(listen(|| true, || aside(work)), Err(Interrupted));
        drop(release);
        assert!(ended.recv().is_err());
        assert_eq!(listen(|| false, || aside(|| 7)), Ok(7));
    }

    #[test]
    fn uninterrupted_work_ends_and_other_panics_pass() {
        let slow = || (0..3).for_each(|_| (checkpoint(), thread::sleep(PATIENCE)).0);
        assert_eq!(listen(|| true, || uninterrupted(slow)), Ok(()));
        assert_eq!(listen(|| true, slow), Err(Interrupted));
        assert!(panic::catch_unwind(|| listen(|| true, || panic::resume_unwind(Box::new(1)))).is_err());
    }
}
