//! Which threads do the work, and what happens to them in trouble.

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use ndium::Array;
use rayon::prelude::*;

use crate::support::{isolated, with_threads};

/// The threads that a parallel map runs on. Its first call waits for `expected` of them to come.
pub fn threads_used(expected: usize) -> HashSet<ThreadId> {
    let (seen, arrival) = (Mutex::new(HashSet::new()), Condvar::new());
    Array::<u8>::zeros(2000).par_map(|x| {
        let mut seen = seen.lock().unwrap();
        if seen.insert(thread::current().id()) {
            arrival.notify_all();
            drop(arrival.wait_timeout_while(seen, Duration::from_secs(20), |seen| seen.len() < expected));
        }
        x
    });
    seen.into_inner().unwrap()
}

#[test]
fn work_stays_in_the_callers_pool() {
    for threads in [1, 3] {
        let (used, pool) =
            with_threads(threads, || (threads_used(threads), rayon::broadcast(|_| thread::current().id())));
        assert_eq!(used, pool.into_iter().collect());
    }
}

#[test]
fn a_panic_in_a_closure_reaches_the_caller_and_harms_nothing() {
    with_threads(3, || {
        let a = Array::arange(0, 100_000, 1);
        for fatal in [0, 50_000, 99_999] {
            let map = || a.par_map(|x| if x == fatal { std::panic::resume_unwind(Box::new(x)) } else { x });
            assert_eq!(std::panic::catch_unwind(map).unwrap_err().downcast_ref(), Some(&fatal));
            assert_eq!(a.par_map(|x| x), a);
        }
    });
}

#[test]
fn many_callers_and_nested_rayon() {
    let a = Array::arange(0, 300_000i64, 1);
    let work = |k: i64| assert_eq!((&a + k).sum(), 300_000 * 299_999 / 2 + 300_000 * k);
    thread::scope(|scope| (0..16).for_each(|k| _ = scope.spawn(move || (0..10).for_each(|_| work(k)))));
    (0..64).into_par_iter().for_each(work);
    let sums =
        Array::arange(0, 16, 1).par_map(|k| (0..4).into_par_iter().map(|_| (&a * k).max()).sum::<i64>());
    assert_eq!(sums, Array::arange(0, 16, 1) * (4 * 299_999));
}

#[test]
#[cfg(unix)]
fn a_forked_child_still_computes_on_threads() {
    if !isolated("threads::a_forked_child_still_computes_on_threads") {
        return;
    }
    let a = Array::<f64>::ones([600, 600]);
    let cores = thread::available_parallelism().unwrap().get().min(2);
    let works = || a.matmul(&a).sum() == 600f64.powi(3) && threads_used(cores).len() >= cores;
    assert!(works());
    // SAFETY: the child computes and then exits, or is ended by its alarm.
    unsafe {
        let child = libc::fork();
        if child == 0 {
            libc::alarm(60);
            libc::_exit(i32::from(!works()));
        }
        let mut status = -1;
        assert_eq!((libc::waitpid(child, &mut status, 0), status), (child, 0));
    }
}

#[test]
fn the_global_pool_is_left_to_the_program() {
    if !isolated("threads::the_global_pool_is_left_to_the_program") {
        return;
    }
    let default = ndium::num_threads();
    let a = Array::<f64>::ones([600, 600]);
    assert_eq!(a.matmul(&a).par_map(|x| x / 600.0), a);
    for threads in [1, 5, 3] {
        ndium::set_num_threads(threads);
        assert_eq!((ndium::num_threads(), threads_used(threads).len()), (threads, threads));
    }
    assert_eq!([2, 7].map(|pool| with_threads(pool, ndium::num_threads)), [2, 3]);
    ndium::set_num_threads(0);
    assert_eq!(ndium::num_threads(), default);
    rayon::ThreadPoolBuilder::new().num_threads(3).build_global().unwrap();
}
