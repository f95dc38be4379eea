//! The self-test: one body of checks that runs on every device, and then timings.
//!
//! A check computes on the device, in many layouts, and compares with the CPU's result for plain ones.

mod checks;
mod compare;
#[allow(unsafe_code)]
mod timings;
mod trial;

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;
use std::{env, thread};

use ndium_core::Device;
use ndium_runtime::cuda::Gpu;
use ndium_runtime::devices;

use crate::checks::{Check, Needs};
use crate::trial::Trial;

const USAGE: &str = "\
Usage: ndium-selftest [--device NAME]... [--full] [--no-timings] [--small] [WORD]...

Checks the named devices, or every GPU, against the CPU. Then it times each GPU.
  --full        every combination of operation, type and layout, and not a covering sample
  --no-timings  only the checks
  --small       timings at tiny sizes, to show that they run
  WORD          only the checks whose names hold one of these";

#[derive(Default)]
struct Options {
    devices: Vec<Device>,
    full: bool,
    no_timings: bool,
    small: bool,
    words: Vec<String>,
}

fn options() -> Result<Options, String> {
    let (mut options, mut arguments) = (Options::default(), env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--device" => options
                .devices
                .push(devices::named(&arguments.next().ok_or(USAGE)?).map_err(|error| error.to_string())?),
            "--full" => options.full = true,
            "--no-timings" => options.no_timings = true,
            "--small" => options.small = true,
            other if other.starts_with('-') => return Err(USAGE.into()),
            _ => options.words.push(argument),
        }
    }
    if options.devices.is_empty() {
        let every = (0..Gpu::count().max(1)).map(devices::cuda);
        options.devices = every.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    }
    Ok(options)
}

/// Runs one check, prints its line, and tells whether it passed. A panic has printed its own message.
fn passes(check: &Check, device: Device, full: bool) -> bool {
    let start = Instant::now();
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        (check.run)(&mut Trial::new(device, full)).and_then(|()| device.synchronize())
    }));
    let verdict = match &outcome {
        Ok(Ok(())) => "ok".into(),
        Ok(Err(error)) => format!("FAILED: {error}"),
        Err(_) => "FAILED".into(),
    };
    println!("{device:7} {:48} {:6.1} s  {verdict}", check.name, start.elapsed().as_secs_f64());
    matches!(outcome, Ok(Ok(())))
}

/// The numbers of checks that ran and that failed.
fn check_device(device: Device, options: &Options) -> (usize, usize) {
    let is_wanted = |check: &Check| {
        (check.needs != Needs::Gpu || Gpu::of(device).is_some())
            && (options.words.is_empty() || options.words.iter().any(|word| check.name.contains(word)))
    };
    let (shared, alone): (Vec<_>, Vec<_>) =
        checks::all().filter(is_wanted).partition(|check| check.needs == Needs::Nothing);
    let (next, failed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let run = |check: &Check| failed.fetch_add(usize::from(!passes(check, device, options.full)), Relaxed);
    // Compiling takes most of the time. Sharing the device also tests its use from several threads.
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(2, NonZero::get) {
            scope.spawn(|| {
                while let Some(check) = shared.get(next.fetch_add(1, Relaxed)) {
                    run(check);
                }
            });
        }
    });
    alone.iter().for_each(|check| _ = run(check));
    (shared.len() + alone.len(), failed.into_inner())
}

fn main() -> ExitCode {
    let options = match options() {
        Ok(options) => options,
        Err(problem) => {
            eprintln!("{problem}");
            return ExitCode::from(2);
        }
    };
    let (mut ran, mut failed) = (0, 0);
    for &device in &options.devices {
        println!("{device}: {}", Gpu::of(device).map_or("the host", Gpu::model));
        let counts = check_device(device, &options);
        (ran, failed) = (ran + counts.0, failed + counts.1);
    }
    println!("{} passed, {failed} failed", ran - failed);
    for gpu in options.devices.iter().filter_map(|&device| Gpu::of(device)).filter(|_| !options.no_timings) {
        if let Err(error) = timings::print(gpu, options.small) {
            println!("{}: the timings FAILED: {error}", gpu.device());
            failed += 1;
        }
    }
    if failed == 0 && ran > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
