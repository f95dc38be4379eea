//! Giving the driver back a GPU's spare memory once the GPU has lain unused, for other programs to have.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use cudarc::driver::sys::CUstreamCaptureMode;

use super::{Gpu, driver};

/// For so long, nothing must have been allocated or freed.
const PATIENCE: Duration = Duration::from_secs(3);
/// Freeing less than this is not worth a thread.
const WATCHED_FROM: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Idleness {
    /// Whether memory has been allocated or freed since the watching thread last looked.
    was_used: AtomicBool,
    is_watched: AtomicBool,
}

impl Gpu {
    /// Notes an allocation, or that so many bytes were `freed`.
    pub(super) fn note_use(&self, freed: usize) {
        let Idleness { was_used, is_watched } = &self.idleness;
        was_used.store(true, Relaxed);
        if freed >= WATCHED_FROM && !is_watched.load(Relaxed) && !is_watched.swap(true, Relaxed) {
            let gpu = self.leaked();
            // Where no thread can be had, a failed allocation still trims the pool.
            let _ = thread::Builder::new().name("ndium-gpu-pool".into()).spawn(|| gpu.trim_when_idle());
        }
    }

    fn trim_when_idle(&self) {
        // Otherwise these calls would spoil a graph that another library is capturing on any thread.
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the call reads and writes only `mode`.
        let is_relaxed = self.drive(|| unsafe { driver!(cuThreadExchangeStreamCaptureMode(&raw mut mode)) });
        while self.idleness.was_used.swap(false, Relaxed) {
            thread::sleep(PATIENCE);
        }
        self.idleness.is_watched.store(false, Relaxed);
        // A GPU that has failed reports that at its next use.
        let _ = is_relaxed.and_then(|()| self.give_up_spare());
    }
}
