//! Loading a .npy file of 1 GB beside a plain read of it, and how the time to read text grows from 50 to 500 MB.
//!
//! It needs 2 GB in the temporary folder. The files are in the system's cache while they are read.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use ndium::{Array, io, memory};
use ndium_bench::{Race, entrant};

/// The most memory that the process has held since the last call, where Linux tells it.
fn peak_bytes() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    fs::write("/proc/self/clear_refs", "5").ok()?;
    Some(kilobytes * 1024.0)
}

fn report_peak<R>(name: &str, array_bytes: usize, work: impl FnOnce() -> R) {
    memory::clear_cache();
    peak_bytes();
    drop(work());
    if let Some(peak) = peak_bytes() {
        println!("{name}: the process's peak memory is {:.3} times the array", peak / array_bytes as f64);
    }
}

/// Every load gets fresh memory, as a program's first does.
fn load(path: &Path) {
    drop(io::load(path).unwrap());
    memory::clear_cache();
}

fn main() {
    let (mut race, folder) = (Race::from_arguments(), tempfile::tempdir().unwrap());
    let name = "load .npy, 1 GB";
    if race.wants(name) {
        let (path, len) = (folder.path().join("a.npy"), 125_000_000);
        io::save(&path, &Array::linspace(0.0, 1.0f64, len)).unwrap();
        report_peak(name, 8 * len, || load(&path));
        race.case(
            name,
            Some(0.9),
            [entrant("ndium", || load(&path)), entrant("fs::read", || fs::read(&path).unwrap())],
        );
    }
    let name = "load text, 500 MB";
    if race.wants(name) {
        let number = |i: u32| format!("{:.9}{}", f64::from(i).sin(), if i % 10 == 9 { '\n' } else { ',' });
        let text: String = (0..4_000_000).map(number).collect();
        let [small, large] = [1, 10].map(|copies| {
            let path = folder.path().join(format!("{copies}.csv"));
            let mut file = File::create(&path).unwrap();
            (0..copies).for_each(|_| file.write_all(text.as_bytes()).unwrap());
            file.sync_all().unwrap();
            path
        });
        drop(text);
        report_peak(name, 8 * 40_000_000, || load(&large));
        let entrants = [
            entrant("500 MB", || load(&large)),
            entrant("10 x 50 MB", || (0..10).for_each(|_| load(&small))),
        ];
        race.case(name, Some(0.9), entrants);
    }
    race.finish();
}
