//! Memory that cannot be had is an error or a panic, and never the end of the process.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

use ndium::{Array, memory};

use super::on_new_threads;
use super::workload::{Inputs, OPERATIONS, Operation, answers, assert_agrees};
use crate::heap::{ALLOWANCE, CAP, LIVE, RATION, RATIONED_FROM};
use crate::support::isolated;

/// An input is then a rationed size.
const SIDE: usize = 200;

/// The answer, or the message of the error or the panic.
fn attempt((_, run): &Operation, inputs: &Inputs) -> Result<f64, String> {
    match panic::catch_unwind(AssertUnwindSafe(|| run(inputs))) {
        Ok(outcome) => outcome.map_err(|error| error.to_string()),
        Err(payload) => Err(*payload.downcast().unwrap()),
    }
}

#[test]
fn each_large_allocation_may_fail() {
    if !isolated("stress::shortage::each_large_allocation_may_fail") {
        return;
    }
    // Printing a backtrace takes large allocations too.
    panic::set_hook(Box::new(|panic| eprintln!("{panic}")));
    memory::set_cache_limit(0);
    let inputs = Inputs::new(SIDE);
    for (operation @ (name, _), expected) in OPERATIONS.iter().zip(answers(&inputs)) {
        eprintln!("{name}");
        // faer's ordering aborts unless it gets memory that was there a moment before. So these two meet a cap at
        // every height, and the rest a refusal at every request.
        let is_capped = ["sparse lu", "sparse qr"].contains(name);
        for step in 0.. {
            let before = LIVE.load(Relaxed);
            ALLOWANCE.store(if is_capped { before + step * RATIONED_FROM } else { 0 }, Relaxed);
            RATION.store(if is_capped { 0 } else { step }, Relaxed);
            let outcome = on_new_threads(2, || attempt(operation, &inputs));
            RATION.store(usize::MAX, Relaxed);
            assert!(LIVE.load(Relaxed) < before + RATIONED_FROM, "{name} leaked at step {step}");
            match outcome {
                Err(message) => assert!(message.contains("out of memory"), "{name}: {message}"),
                Ok(got) => {
                    assert!(step > 0, "{name} is too small to be refused anything");
                    assert_agrees(name, got, expected);
                    break;
                }
            }
        }
    }
}

#[test]
fn the_cache_gives_way_to_every_kind_of_memory() {
    if !isolated("stress::shortage::the_cache_gives_way_to_every_kind_of_memory") {
        return;
    }
    const SPARE: usize = 64 << 20;
    memory::set_cache_limit(2 * SPARE);
    let inputs = Inputs::new(SIDE);
    for (operation @ (name, _), expected) in OPERATIONS.iter().zip(answers(&inputs)) {
        // The cap is met at one allocation or another, as it leaves more room.
        for room in [1, 3, 8].map(|count| count * RATIONED_FROM) {
            memory::clear_cache();
            drop(Array::<u8>::zeros(SPARE));
            assert_eq!(memory::cached_bytes(), SPARE);
            eprintln!("{name}, with {room} bytes");
            CAP.store(LIVE.load(Relaxed) + room, Relaxed);
            let outcome = on_new_threads(1, || attempt(operation, &inputs));
            CAP.store(usize::MAX, Relaxed);
            assert_agrees(name, outcome.unwrap(), expected);
        }
    }
}
