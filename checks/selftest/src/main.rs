//! The self-test: one body of checks that runs on every device, and then timings.
//!
//! A check computes on the device, in many layouts, and compares with the CPU's result for plain ones.

mod checks;
mod compare;
#[allow(unsafe_code)]
mod counts;
mod quiet;
#[allow(unsafe_code)]
mod timings;
mod trial;

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;
use std::{env, thread};

use ndium_core::Device;
use ndium_runtime::cuda::{self, Gpu};
use ndium_runtime::devices;

use crate::checks::{Check, Needs};
use crate::trial::Trial;

const USAGE: &str = "\
Usage: ndium-selftest [--device NAME]... [OPTION]... [WORD]...

Checks the named devices, or every GPU, against the CPU. Then it times each GPU, and ends with a verdict.
  --full        every combination of operation, type and layout, and not a covering sample
  --no-timings  only the checks
  --small       timings at tiny sizes, to show that they run
  --verbose     also the log of launches, which some checks turn on
  --list        only the names of the checks
  --exact       a WORD must be the whole name
  WORD          only the checks whose names hold one of these";

#[derive(Default)]
struct Options {
    devices: Vec<String>,
    full: bool,
    no_timings: bool,
    small: bool,
    verbose: bool,
    list: bool,
    exact: bool,
    words: Vec<String>,
}

fn options() -> Result<Options, String> {
    let (mut options, mut arguments) = (Options::default(), env::args().skip(1));
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--device" => options.devices.push(arguments.next().ok_or(USAGE)?),
            "--full" => options.full = true,
            "--no-timings" => options.no_timings = true,
            "--small" => options.small = true,
            "--verbose" => options.verbose = true,
            "--list" => options.list = true,
            "--exact" => options.exact = true,
            other if other.starts_with('-') => return Err(USAGE.into()),
            _ => options.words.push(argument),
        }
    }
    Ok(options)
}

impl Options {
    fn wants(&self, check: &Check) -> bool {
        let names_it =
            |word: &String| if self.exact { check.name == word } else { check.name.contains(word) };
        self.words.is_empty() || self.words.iter().any(names_it)
    }

    fn devices(&self) -> ndium_core::Result<Vec<Device>> {
        if self.devices.is_empty() {
            (0..Gpu::count().max(1)).map(devices::cuda).collect()
        } else {
            self.devices.iter().map(|name| devices::named(name)).collect()
        }
    }
}

/// Has NVIDIA's libraries sought where the Python module would seek them, if there is a Python.
fn use_pip_packages() {
    let python = if cfg!(windows) { "python" } else { "python3" };
    if let Ok(output) =
        Command::new(python).args(["-c", "import nvidia; print(*nvidia.__path__, sep='\\n')"]).output()
    {
        String::from_utf8_lossy(&output.stdout)
            .lines()
            .for_each(|folder| cuda::use_pip_packages_in(Path::new(folder)));
    }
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

/// How many checks ran, and the names of those that failed.
fn check_device(device: Device, options: &Options) -> (usize, Vec<String>) {
    let is_wanted =
        |check: &Check| (check.needs != Needs::Gpu || Gpu::of(device).is_some()) && options.wants(check);
    let (shared, alone): (Vec<_>, Vec<_>) =
        checks::all().filter(is_wanted).partition(|check| check.needs == Needs::Nothing);
    let (next, failed) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
    let run = |check: &Check| {
        if !passes(check, device, options.full) {
            failed.lock().expect("nothing panics under the lock").push(format!("{} on {device}", check.name));
        }
    };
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
    alone.iter().for_each(run);
    (shared.len() + alone.len(), failed.into_inner().expect("nothing panics under the lock"))
}

fn check_and_time(options: &Options) -> Result<ExitCode, String> {
    use_pip_packages();
    let devices = options.devices().map_err(|error| error.to_string())?;
    let (mut ran, mut failed) = (0, Vec::new());
    for &device in &devices {
        println!("{device}: {}", Gpu::of(device).map_or("the host", Gpu::model));
        let (count, names) = check_device(device, options);
        ran += count;
        failed.extend(names);
    }
    let passed = ran - failed.len();
    for gpu in devices.iter().filter_map(|&device| Gpu::of(device)).filter(|_| !options.no_timings) {
        if let Err(error) = timings::print(gpu, options.small) {
            failed.push(format!("the timings on {}: {error}", gpu.device()));
        }
    }
    failed.iter().for_each(|name| println!("FAILED: {name}"));
    println!("{passed} passed, {} failed", failed.len());
    Ok(if failed.is_empty() && ran > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn main() -> ExitCode {
    let outcome = options().and_then(|options| {
        if options.list {
            checks::all().filter(|check| options.wants(check)).for_each(|check| println!("{}", check.name));
            Ok(ExitCode::SUCCESS)
        } else if options.verbose {
            check_and_time(&options)
        } else {
            quiet::rerun().map_err(|error| format!("the checks could not be started: {error}"))
        }
    });
    outcome.unwrap_or_else(|problem| {
        eprintln!("{problem}");
        ExitCode::from(2)
    })
}
