//! What this machine can do at best, on all its cores, in loops that do nothing else.
//!
//! `limits` prints a table. With arguments it prints one figure, for the race:
//!
//! - `limits fma`: `f32` operations a second. Those on `f64` are half as many.
//! - `limits pass INPUTS BYTES none|new|first`: the seconds taken to add `INPUTS` arrays of `BYTES` each, and to
//!   store the sums nowhere, in another array, or over the first.

#![allow(unsafe_code)]

use std::hint::black_box;
use std::process::ExitCode;
use std::sync::Barrier;
use std::time::{Duration, Instant};
use std::{slice, thread};

use ndium_host::vector::{Registers, Simd, Vector};
use ndium_host::{multiversion, streaming};

#[derive(Clone, Copy, PartialEq)]
enum Output {
    None,
    New,
    /// Like `New`, past the caches.
    Streamed,
    First,
}

/// The `f32` in a cache line.
const LINE: usize = 16;
const HUGE_PAGE: usize = 2 << 20;

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => print_table(),
        ["fma"] => println!("{:e}", peak()),
        ["pass", inputs, bytes, output] => {
            let outputs = [("none", Output::None), ("new", Output::New), ("first", Output::First)];
            let output = outputs.iter().find(|known| known.0 == output);
            let (Ok(inputs @ 1..=4), Ok(bytes), Some(output)) = (inputs.parse(), bytes.parse(), output)
            else {
                return usage();
            };
            println!("{:e}", best_pass(inputs, bytes, output.1));
        }
        _ => return usage(),
    }
    ExitCode::SUCCESS
}

fn usage() -> ExitCode {
    eprintln!("usage: limits [fma | pass INPUTS BYTES none|new|first], with 1 to 4 inputs");
    ExitCode::FAILURE
}

fn print_table() {
    println!("Multiply-adds peak at {:.0} GFLOP/s in `f32`, and at half that in `f64`.\n", peak() / 1e9);
    println!("| GB/s, over a total of | reading | copying | in place |\n|---|---|---|---|");
    for (name, bytes) in [("32 KiB", 1 << 15), ("512 KiB", 1 << 19), ("8 MiB", 1 << 23), ("512 MiB", 1 << 29)]
    {
        let rate = |moved: usize, size, output| moved as f64 / best_pass(1, size, output) / 1e9;
        let (read, copy) = (rate(bytes, bytes, Output::None), rate(bytes, bytes / 2, Output::New));
        println!("| {name} | {read:.0} | {copy:.0} | {:.0} |", rate(2 * bytes, bytes, Output::First));
    }
}

fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from)
}

/// The seconds for one call of what `prepare` gives, while every core makes such calls: the best of several rounds.
fn on_every_core<Work: FnMut()>(prepare: impl Fn() -> Work + Sync) -> f64 {
    const ROUNDS: usize = 5;
    let barrier = Barrier::new(cores());
    let time = || {
        let mut work = prepare();
        [(); ROUNDS].map(|()| {
            barrier.wait();
            let (start, mut calls) = (Instant::now(), 0);
            while start.elapsed() < Duration::from_millis(20) {
                work();
                calls += 1;
            }
            start.elapsed().as_secs_f64() / f64::from(calls)
        })
    };
    let times: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..cores()).map(|_| scope.spawn(time)).collect();
        threads.into_iter().map(|thread| thread.join().expect("timing does not panic")).collect()
    });
    let mean = |round: usize| cores() as f64 / times.iter().map(|times| 1.0 / times[round]).sum::<f64>();
    (0..ROUNDS).map(mean).fold(f64::INFINITY, f64::min)
}

fn peak() -> f64 {
    // SAFETY: the kernel needs only its level.
    let multiply = || unsafe { multiply_kernel()() };
    (multiply() * cores()) as f64 / on_every_core(|| || _ = multiply())
}

/// Runs independent chains of multiply-adds, and returns how many operations that was.
#[inline(always)]
unsafe fn multiply<I: Registers>() -> usize {
    const CHAINS: usize = 12;
    const TURNS: usize = 100_000;
    // SAFETY: the level is the caller's condition.
    let half = black_box(unsafe { Simd::<f32, I>::splat(0.5) });
    let mut chains = black_box([half; CHAINS]);
    for _ in 0..TURNS {
        for chain in &mut chains {
            *chain = half.mul_add(half, *chain);
        }
    }
    black_box(chains);
    2 * TURNS * CHAINS * Simd::<f32, I>::LANES
}

/// The best over the ways to store, and over the number of places at which each array is read at once.
fn best_pass(inputs: usize, bytes: usize, output: Output) -> f64 {
    let lines = (bytes / cores() / (4 * LINE)).next_multiple_of(4).max(4);
    // Enough passes between looks at the clock that those cost nothing.
    let passes = (1usize << 14).div_ceil(lines);
    let time = |kernel: unsafe fn(&[*mut f32; 5], usize, usize, Output), output| {
        let prepare = || {
            let mut arrays: Vec<_> = (0..=inputs).map(|_| allocate(lines * LINE)).collect();
            move || {
                let starts = std::array::from_fn(|i| start(&mut arrays[i.min(inputs)]));
                // SAFETY: each array has that many lines, and starts on one.
                (0..passes).for_each(|_| unsafe { kernel(&starts, inputs, lines, output) });
            }
        };
        on_every_core(prepare) / passes as f64
    };
    let outputs =
        if output == Output::New { &[Output::New, Output::Streamed] } else { slice::from_ref(&output) };
    let kernels = [pass_kernel::<One>(), pass_kernel::<Two>(), pass_kernel::<Four>()];
    let times = outputs.iter().flat_map(|&output| kernels.map(|kernel| time(kernel, output)));
    times.fold(f64::INFINITY, f64::min)
}

/// Room for `len` zeros from [`start`], on huge pages as large arrays are.
fn allocate(len: usize) -> Vec<f32> {
    let mut memory = Vec::<f32>::with_capacity(len + HUGE_PAGE / 4);
    #[cfg(target_os = "linux")]
    // SAFETY: the range is ours and starts on a page.
    unsafe {
        libc::madvise(start(&mut memory).cast(), 4 * len, libc::MADV_HUGEPAGE);
    }
    memory.resize(memory.capacity(), 0.0);
    memory
}

fn start(memory: &mut Vec<f32>) -> *mut f32 {
    memory.as_mut_ptr().map_addr(|address| address.next_multiple_of(HUGE_PAGE))
}

trait Places {
    const COUNT: usize;
}

macro_rules! places {
    ($($name:ident $count:literal),+) => {$(
        enum $name {}
        impl Places for $name {
            const COUNT: usize = $count;
        }
    )+};
}

places!(One 1, Two 2, Four 4);

/// The last of `arrays` is for a new output.
#[inline(always)]
unsafe fn pass<I: Registers, P: Places>(arrays: &[*mut f32; 5], inputs: usize, lines: usize, output: Output) {
    macro_rules! with_constants {
        ($($inputs:literal)+) => {
            match (inputs, output) {
                $(($inputs, Output::None) => add::<I, P>(*arrays, $inputs, lines, Output::None),
                ($inputs, Output::New) => add::<I, P>(*arrays, $inputs, lines, Output::New),
                ($inputs, Output::Streamed) => add::<I, P>(*arrays, $inputs, lines, Output::Streamed),
                ($inputs, Output::First) => add::<I, P>(*arrays, $inputs, lines, Output::First),)+
                _ => unreachable!("there are 1 to 4 inputs"),
            }
        };
    }
    // SAFETY: the caller's conditions.
    unsafe { with_constants!(1 2 3 4) }
}

#[inline(always)]
unsafe fn add<I: Registers, P: Places>(arrays: [*mut f32; 5], inputs: usize, lines: usize, output: Output) {
    // SAFETY: every place is within the lines, and aligned to a register.
    unsafe {
        let (mut totals, zero) = ([I::F32::zero(); 8], black_box(I::F32::zero()));
        let (span, registers) = (lines / P::COUNT * LINE, 4 * LINE / I::F32::LANES / P::COUNT);
        for first in (0..span).step_by(registers * I::F32::LANES) {
            for i in 0..P::COUNT * registers {
                let at = first + i / registers * span + i % registers * I::F32::LANES;
                let mut sum = I::F32::load(arrays[0].add(at));
                for array in &arrays[1..inputs] {
                    sum = sum + I::F32::load(array.add(at));
                }
                match output {
                    Output::None => totals[i % 8] = totals[i % 8] + sum,
                    Output::New => (sum + zero).store(arrays[4].add(at)),
                    Output::Streamed => streaming::store::<I, _>(arrays[4].add(at).cast(), sum),
                    Output::First => (sum + zero).store(arrays[0].add(at)),
                }
            }
        }
        streaming::finish();
        black_box(totals);
    }
}

multiversion! {
    fn multiply_kernel[][] = multiply() -> usize;
    fn pass_kernel[P][P: Places] = pass(arrays: &[*mut f32; 5], inputs: usize, lines: usize, output: Output);
}
