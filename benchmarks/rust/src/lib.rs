//! Times ndium beside its peers in one run, and prints the ratios.
//!
//! The entrants of a case take turns, so that a noisy spell falls on all of them. Arguments filter the
//! cases: `cargo bench -- matmul` runs those whose name holds `matmul`.

use std::hint::black_box;
use std::time::{Duration, Instant};

const TURNS: usize = 5;
const SAMPLES_PER_TURN: usize = 5;
/// A sample repeats the work for at least this long.
const SAMPLE: Duration = Duration::from_millis(2);
/// A turn stops sampling after this long.
const TURN: Duration = Duration::from_millis(100);

/// One way to do a case's work.
pub struct Entrant<'a> {
    name: &'static str,
    /// Does the work this many times.
    repeat: Box<dyn FnMut(u32) + 'a>,
    rest: Duration,
}

/// An entrant whose result is dropped within the timing, as a user's would be.
pub fn entrant<'a, R>(name: &'static str, mut work: impl FnMut() -> R + 'a) -> Entrant<'a> {
    let repeat = move |times| (0..times).for_each(|_| _ = black_box(&work()));
    Entrant { name, repeat: Box::new(repeat), rest: Duration::from_millis(3) }
}

impl Entrant<'_> {
    /// Waits this long after each turn, for threads that spin before they sleep.
    pub fn resting(self, rest: Duration) -> Self {
        Entrant { rest, ..self }
    }

    fn time(&mut self, times: u32) -> Duration {
        let start = Instant::now();
        (self.repeat)(times);
        start.elapsed()
    }

    /// Warms up while finding how many repeats fill a sample, and then adds samples in seconds per call.
    fn take_turn(&mut self, samples: &mut Vec<f64>) {
        let mut times = 1;
        while self.time(times) < SAMPLE {
            times *= 2;
        }
        let start = Instant::now();
        for _ in 0..SAMPLES_PER_TURN {
            samples.push(self.time(times).as_secs_f64() / f64::from(times));
            if start.elapsed() > TURN {
                break;
            }
        }
        std::thread::sleep(self.rest);
    }
}

/// A table of cases, printed as they are run.
pub struct Race {
    filters: Vec<String>,
    missed: Vec<String>,
}

impl Race {
    /// Reads the filters from the command line, and prints the table's heading.
    pub fn from_arguments() -> Race {
        println!("Median time per call. The ratio is the fastest peer's time over ndium's.");
        println!("{:<40} {:>10} {:>7} {:>7}  peers", "case", "ndium", "ratio", "target");
        let filters = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
        Race { filters, missed: Vec::new() }
    }

    /// Whether the filters select a case. A costly set-up can ask first.
    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| name.contains(filter.as_str()))
    }

    /// Times the entrants, of which the first is ndium. `target` is the least ratio that is wanted.
    /// A case with no peer is passed over.
    pub fn case<'a>(
        &mut self,
        name: &str,
        target: Option<f64>,
        entrants: impl IntoIterator<Item = Entrant<'a>>,
    ) {
        let mut entrants: Vec<_> = entrants.into_iter().map(|entrant| (entrant, Vec::new())).collect();
        if !self.wants(name) || entrants.len() < 2 {
            return;
        }
        for _ in 0..TURNS {
            entrants.iter_mut().for_each(|(entrant, samples)| entrant.take_turn(samples));
        }
        let median = |(entrant, mut samples): (Entrant<'_>, Vec<f64>)| {
            samples.sort_by(f64::total_cmp);
            (entrant.name, samples[samples.len() / 2])
        };
        let times: Vec<_> = entrants.into_iter().map(median).collect();
        let ((_, ours), peers) = times.split_first().expect("a case has entrants");
        let ratio = peers.iter().map(|peer| peer.1).fold(f64::INFINITY, f64::min) / ours;
        let missed = target.is_some_and(|target| ratio < target);
        self.missed.extend(missed.then(|| name.to_owned()));

        let peers: Vec<_> = peers.iter().map(|&(name, time)| format!("{name} {}", spell(time))).collect();
        let target = target.map_or(String::new(), |target| format!("{target:.2}"));
        let mark = if missed { "  MISSED" } else { "" };
        println!("{name:<40} {:>10} {ratio:>7.2} {target:>7}  {}{mark}", spell(*ours), peers.join(", "));
    }

    /// Prints which cases were under their targets.
    pub fn finish(self) {
        match &self.missed[..] {
            [] => println!("No case is under its target."),
            missed => println!("Under their targets: {}.", missed.join("; ")),
        }
    }
}

fn spell(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.2} us", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}
