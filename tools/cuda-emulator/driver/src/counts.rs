//! What the program has asked of all the GPUs, so that its efficiency can be tested.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

thread_local! {
    /// These are kept for each thread, so that a test does not count what the program does in the background.
    pub static CALLS: Cell<u64> = const { Cell::new(0) };
    pub static WAITS: Cell<u64> = const { Cell::new(0) };
}

/// The layout is that of `cuemuCounts`. The figures from `instructions` on grow when queued work runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Counts {
    /// This thread's calls of the driver.
    pub calls: u64,
    /// Kernels, fills and copies within the GPUs.
    pub launches: u64,
    /// The pieces of work that the stand-ins of NVIDIA's libraries have queued. Their traffic is not counted.
    pub library_calls: u64,
    /// The times that this thread has waited for a stream, an event or a context.
    pub waits: u64,
    pub instructions: u64,
    pub read: u64,
    pub written: u64,
    pub accesses: u64,
    pub uncoalesced: u64,
}

pub fn counts() -> MutexGuard<'static, Counts> {
    static COUNTS: Mutex<Counts> = Mutex::new(Counts {
        calls: 0,
        launches: 0,
        library_calls: 0,
        waits: 0,
        instructions: 0,
        read: 0,
        written: 0,
        accesses: 0,
        uncoalesced: 0,
    });
    COUNTS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Counts {
    pub fn add(&mut self, work: ptx::Work) {
        self.instructions += work.instructions;
        self.read += work.read;
        self.written += work.written;
        self.accesses += work.accesses;
        self.uncoalesced += work.uncoalesced;
    }

    /// Counts a fill or a copy as a kernel with this traffic.
    pub fn add_launch(&mut self, read: usize, written: usize) {
        self.launches += 1;
        self.add(ptx::Work { read: read as u64, written: written as u64, ..Default::default() });
    }
}
