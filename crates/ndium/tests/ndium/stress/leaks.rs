//! Memory stays flat in a long loop, as threads come and go, and when a user's closure panics.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

use ndium::sparse::{Iteration, cg};
use ndium::{Array, ArrayRef, memory};

use super::on_new_threads;
use super::workload::{Inputs, answers, check};
use crate::heap::LIVE;
use crate::support::isolated;

/// The bytes that are in use after `rounds` of `work`, beyond those after the first few.
fn growth(rounds: usize, mut work: impl FnMut()) -> isize {
    let mut live_after = |rounds| {
        (0..rounds).for_each(|_| work());
        memory::clear_cache();
        LIVE.load(Relaxed) as isize
    };
    let warm = live_after(3);
    live_after(rounds) - warm
}

#[test]
fn a_long_loop_keeps_not_a_byte() {
    if !isolated("stress::leaks::a_long_loop_keeps_not_a_byte") {
        return;
    }
    on_new_threads(1, || {
        for (side, rounds) in [(6, 300), (70, 10)] {
            let inputs = Inputs::new(side);
            let expected = answers(&inputs);
            assert_eq!(growth(rounds, || check(&inputs, &expected, 0, 1)), 0, "at a side of {side}");
        }
    });
}

/// What rayon's queues may have put off freeing. Any one array or workspace here, if kept in each round, exceeds it.
const DEFERRED: isize = 256 << 10;

#[test]
fn threads_that_end_leave_nothing() {
    if !isolated("stress::leaks::threads_that_end_leave_nothing") {
        return;
    }
    let inputs = Inputs::new(70);
    let expected = answers(&inputs);
    let grown = growth(10, || on_new_threads(3, || check(&inputs, &expected, 0, 1)));
    assert!(grown < DEFERRED, "{grown} bytes");
}

#[test]
fn a_panic_in_any_closure_reaches_the_caller_and_frees_all() {
    if !isolated("stress::leaks::a_panic_in_any_closure_reaches_the_caller_and_frees_all") {
        return;
    }
    const LEN: usize = 100_000;
    fn fatal(x: f64) -> f64 {
        if x >= 60_000.0 { panic::resume_unwind(Box::new("fatal")) } else { x }
    }
    fn push(mut all: Vec<f64>, x: f64) -> Vec<f64> {
        all.push(fatal(x));
        all
    }
    let calls: [fn(Array<f64>); _] = [
        |a| _ = a.map(fatal),
        |a| _ = a.par_map(fatal),
        |a| _ = a.zip(&a, |x, _| fatal(x)),
        |a| _ = a.par_zip(&a, |x, _| fatal(x)),
        |mut a| a.map_in_place(fatal),
        |mut a| a.par_map_in_place(fatal),
        |a| a.clone().par_zip_in_place(&a, |x, _| fatal(x)),
        |a| _ = a.fold(Vec::new(), push),
        |a| _ = a.par_fold(Vec::new, push, |x, _| x),
        |a| _ = a.par_fold(|| vec![0.0; 100], |x, _| x, |x, _| push(x, f64::MAX)),
        |a| a.into_iter().for_each(|x| _ = fatal(x)),
        |_| _ = Array::from_fn(LEN, |index| fatal(index[0] as f64)),
        |mut a| a.update(|x| (x + Array::ones(LEN)) * fatal(f64::MAX)),
        |a| _ = cg(&|x: &ArrayRef<f64>| x * fatal(f64::MAX), &a, Iteration::to(1e-9)),
    ];
    for (number, call) in calls.into_iter().enumerate() {
        let work = || {
            let a = Array::arange(0.0, LEN as f64, 1.0);
            let payload = panic::catch_unwind(AssertUnwindSafe(|| call(a.clone()))).unwrap_err();
            assert_eq!(payload.downcast_ref(), Some(&"fatal"), "call {number}");
            assert_eq!(a.par_map(|x| x), a, "after call {number}");
        };
        let grown = growth(5, || on_new_threads(3, work));
        assert!(grown < DEFERRED, "call {number} kept {grown} bytes");
    }
}
