//! Room for faer, which aborts if an allocation fails.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use faer::dyn_stack::{MemBuffer, StackReq};
use faer::linalg::matmul::matmul;
use faer::sparse::FaerError;
use faer::{Accum, Mat, Par};
use ndium_host::shortage::{self, OutOfMemory};

use crate::{Fault, Result};

/// Checks that `len` items can be had, unless another thread takes the memory first.
pub fn expect_room<T>(len: usize) -> Result<()> {
    // The optimiser may take an allocation that is never used to have succeeded.
    std::hint::black_box(shortage::room::<T>(len)).map(drop).map_err(Fault::OutOfMemory)
}

pub fn workspace(request: StackReq) -> Result<MemBuffer> {
    shortage::retrying(|| MemBuffer::try_new(request))
        .map_err(|_| OutOfMemory::of::<u8>(request.size_bytes()).into())
}

/// faer's other error is a size beyond `usize`, which is no different.
impl From<FaerError> for Fault {
    fn from(_: FaerError) -> Fault {
        OutOfMemory { bytes: 0 }.into()
    }
}

/// Lets faer take the workspace of its dense products now, if there is room, since it aborts if there is none.
///
/// Each thread keeps one, as large as twice the machine's third-level caches. Little of it is ever touched.
pub fn prepare_products() -> Result<()> {
    /// faer multiplies smaller matrices with no workspace.
    const ORDER: usize = 32;
    thread_local!(static IS_PREPARED: Cell<bool> = const { Cell::new(false) });

    if !IS_PREPARED.get() {
        let (factor, mut product) = (Mat::<f64>::zeros(ORDER, ORDER), Mat::zeros(ORDER, ORDER));
        expect_room::<u8>(2 * third_level_bytes() + (1 << 20))?;
        matmul(&mut product, Accum::Replace, &factor, &factor, 1.0, Par::Seq);
        IS_PREPARED.set(true);
    }
    Ok(())
}

/// The size of all the third-level caches, as Linux tells it to faer. Other systems seldom limit the address space.
fn third_level_bytes() -> usize {
    static BYTES: AtomicUsize = AtomicUsize::new(usize::MAX);
    if BYTES.load(Relaxed) == usize::MAX {
        let read = |cpu: usize, name| {
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu{cpu}/cache/index3/{name}")).ok()
        };
        let cache = |cpu| {
            Some((read(cpu, "shared_cpu_list")?, read(cpu, "size")?.trim().strip_suffix('K')?.parse().ok()?))
        };
        let caches: BTreeMap<String, usize> = (0..).map_while(cache).collect();
        BYTES.store(caches.values().sum::<usize>() << 10, Relaxed);
    }
    BYTES.load(Relaxed)
}
