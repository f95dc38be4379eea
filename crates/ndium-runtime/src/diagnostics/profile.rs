//! Totals for each kind of call.

use std::cmp::Reverse;
use std::fmt;
use std::time::Duration;

/// The totals of the calls with one name on one device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry {
    /// An operation such as `add`, `sum` or `gemm`, or a formula with its steps: `fused(multiply, add)`.
    pub name: String,
    /// The name of the device. For a transfer, it is that of the GPU.
    pub device: String,
    /// How many such calls there were.
    pub calls: usize,
    /// From the start of each until its device had finished it.
    pub time: Duration,
    /// The size of their operands and results. A broadcast element counts once.
    pub bytes: usize,
    /// The copies to and from a GPU that they made, single values included.
    pub transfers: usize,
}

/// Where the time went. `Display` prints a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile(Vec<Entry>);

impl Profile {
    /// The totals, with the longest time first.
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub(super) fn add(&mut self, entry: &Entry) {
        match self.0.iter_mut().find(|total| total.name == entry.name && total.device == entry.device) {
            Some(total) => {
                total.calls += entry.calls;
                total.time += entry.time;
                total.bytes = total.bytes.saturating_add(entry.bytes);
                total.transfers += entry.transfers;
            }
            None => self.0.push(entry.clone()),
        }
    }

    pub(super) fn sorted(&self) -> Profile {
        let mut entries = self.0.clone();
        entries.sort_by_key(|entry| Reverse(entry.time));
        Profile(entries)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total: f64 = self.0.iter().map(|entry| entry.time.as_secs_f64()).sum();
        write!(
            f,
            "{:>10} {:>6} {:>8} {:>10} {:>9}  {:<7} operation",
            "ms", "share", "calls", "MB", "transfers", "device"
        )?;
        for Entry { name, device, calls, time, bytes, transfers } in &self.0 {
            let (seconds, megabytes) = (time.as_secs_f64(), *bytes as f64 / 1e6);
            let (ms, share) = (1e3 * seconds, 100.0 * seconds / total.max(f64::MIN_POSITIVE));
            write!(
                f,
                "\n{ms:>10.3} {share:>5.1}% {calls:>8} {megabytes:>10.3} {transfers:>9}  {device:<7} {name}"
            )?;
        }
        Ok(())
    }
}
