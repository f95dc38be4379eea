//! What a piece of work costs a GPU.

use std::sync::LazyLock;

use ndium_core::Result;
use ndium_runtime::cuda::Gpu;

/// The emulator's `cuemuCounts`, whose layout its README gives.
type Counter = unsafe extern "C" fn(&mut [u64; 9]);

static EMULATOR: LazyLock<Option<(Counter, libloading::Library)>> = LazyLock::new(|| {
    // SAFETY: this is the driver, which has been loaded, and only the emulator's has the symbol, with that type.
    unsafe {
        let driver = libloading::Library::new("libcuda.so.1").ok()?;
        Some((*driver.get(b"cuemuCounts").ok()?, driver))
    }
});

pub fn is_emulated() -> bool {
    EMULATOR.is_some()
}

pub struct Cost {
    pub waits: u64,
    /// Only the emulator counts it.
    pub work: Option<Work>,
}

/// Traffic is what ndium's own kernels ask of global memory, as if there were no cache.
pub struct Work {
    /// Kernels, fills, and calls of NVIDIA's libraries.
    pub launches: u64,
    pub read: u64,
    pub written: u64,
    /// The share of warps' accesses that are uncoalesced.
    pub uncoalesced: f64,
}

/// The result of `work`, and its cost. Nothing else may be using the GPU.
pub fn measure<R>(gpu: &'static Gpu, work: impl FnOnce() -> R) -> Result<(R, Cost)> {
    gpu.device().synchronize()?;
    let Some((counter, _)) = &*EMULATOR else {
        let (before, result, after) = (gpu.statistics()?, work(), gpu.statistics()?);
        let waits = (after.waits + after.downloads - before.waits - before.downloads) as u64;
        return Ok((result, Cost { waits, work: None }));
    };
    let counts = || {
        let mut counts = [0; 9];
        // SAFETY: it writes only the counts.
        unsafe { counter(&mut counts) };
        counts
    };
    let (before, result, queued) = (counts(), work(), counts());
    gpu.device().synchronize()?;
    let since = |now: [u64; 9]| std::array::from_fn::<_, 9, _>(|i| now[i] - before[i]);
    let ([_, kernels, library_calls, waits, ..], [.., read, written, accesses, uncoalesced]) =
        (since(queued), since(counts()));
    let uncoalesced = uncoalesced as f64 / accesses.max(1) as f64;
    let work = Work { launches: kernels + library_calls, read, written, uncoalesced };
    Ok((result, Cost { waits, work: Some(work) }))
}
