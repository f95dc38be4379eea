//! Many callers at once, callers inside rayon, and forks.

use std::sync::Barrier;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use ndium::{Array, memory};
use rayon::prelude::*;

use super::on_new_threads;
use super::workload::{Inputs, OPERATIONS, answers, check};
use crate::heap::{RATIONED_FROM, STALL};
use crate::support::isolated;

/// Large enough that most operations ask for helpers.
const SIDE: usize = 200;

#[test]
fn sixty_four_threads_share_their_inputs() {
    let (inputs, start) = (Inputs::new(SIDE), Barrier::new(64));
    let expected = answers(&inputs);
    let work = |number: usize| {
        start.wait();
        check(&inputs, &expected, number % OPERATIONS.len(), OPERATIONS.len());
        // What one thread allocated, another frees.
        Array::full(100 << (number % 12), number as u64)
    };
    thread::scope(|scope| {
        let threads: Vec<_> = (0..64).map(|number| scope.spawn(move || work(number))).collect();
        for (number, thread) in threads.into_iter().enumerate() {
            assert_eq!(thread.join().unwrap().sum(), (100 << (number % 12)) * number as u64);
        }
    });
}

#[test]
fn rayon_and_ndium_nest_either_way() {
    let inputs = Inputs::new(SIDE);
    let expected = answers(&inputs);
    on_new_threads(4, || {
        (0..2).into_par_iter().for_each(|half| {
            Array::arange(0, 3u32, 1).par_map(|third| {
                let first = 2 * third as usize + half;
                rayon::join(
                    || check(&inputs, &expected, first, 12),
                    || on_new_threads(2, || check(&inputs, &expected, first + 6, 12)),
                );
                third
            });
        });
    });
}

/// Runs `work` while another thread is held up in the cache of buffers.
fn while_the_cache_is_locked<R>(work: impl FnOnce() -> R) -> R {
    drop(Array::<u8>::zeros(RATIONED_FROM));
    assert!(memory::cached_bytes() > 0);
    STALL.store(true, Relaxed);
    thread::scope(|scope| {
        scope.spawn(memory::clear_cache);
        while STALL.load(Relaxed) {
            thread::yield_now();
        }
        work()
    })
}

#[test]
fn a_busy_cache_still_takes_its_limit() {
    if !isolated("stress::concurrency::a_busy_cache_still_takes_its_limit") {
        return;
    }
    while_the_cache_is_locked(|| memory::set_cache_limit(123));
    assert_eq!(memory::cache_limit(), 123);
}

/// The status of a child that does `work`, which is 0 unless that panics, crashes or hangs.
#[cfg(unix)]
fn in_child(work: impl FnOnce()) -> i32 {
    // SAFETY: the child computes and then exits, or is ended by its alarm.
    unsafe {
        let (child, mut status) = (libc::fork(), -1);
        if child == 0 {
            libc::alarm(600);
            libc::_exit(std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).is_err().into());
        }
        libc::waitpid(child, &mut status, 0);
        status
    }
}

#[test]
#[cfg(unix)]
fn children_forked_in_the_middle_of_work_compute() {
    const CHILDREN: usize = 10;
    if !isolated("stress::concurrency::children_forked_in_the_middle_of_work_compute") {
        return;
    }
    let sums = || assert_eq!(Array::<u8>::ones(RATIONED_FROM).sum(), RATIONED_FROM as u64);
    sums();
    assert_eq!(while_the_cache_is_locked(|| in_child(sums)), 0);

    let inputs = Inputs::new(SIDE);
    let expected = answers(&inputs);
    thread::scope(|scope| {
        let child = |number| in_child(|| check(&inputs, &expected, number, CHILDREN));
        let parent = scope.spawn(move || (0..CHILDREN).map(child).collect::<Vec<_>>());
        while !parent.is_finished() {
            // These hold the cache of buffers and the helpers for much of the time.
            check(&inputs, &expected[..4], 0, 1);
        }
        assert_eq!(parent.join().unwrap(), [0; CHILDREN]);
    });
}
