//! Memory for arrays: from the GPU's [`Pool`], or pinned on the host.
//!
//! Either kind is reused as soon as it is released, which is safe because every use is on one stream.

use std::collections::HashMap;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use cudarc::driver::sys::{self, CUresult};
use ndium_core::{Address, Buffer, Error, Result};
use ndium_host::cache::cache_limit;

use super::pool::Pool;
use super::{Failure, Gpu, driver, lock, statistics};
use crate::Placement;

/// Pinning takes about a millisecond, so this much is kept for reuse, unless the host's cache may keep less.
const SPARE_PINNED_BYTES: usize = 1 << 28;

pub(super) struct Memory {
    pub pool: Pool,
    pinned: Mutex<Pinned>,
}

#[derive(Default)]
struct Pinned {
    /// The size of each block that an array holds, by its address.
    live: HashMap<usize, usize>,
    spare: Vec<(Address, usize)>,
}

/// An address as the driver takes it.
pub(crate) fn raw(address: Address) -> sys::CUdeviceptr {
    address.0.addr() as sys::CUdeviceptr
}

/// New pinned memory. Kernels reach it at the same address, as on every 64-bit system.
pub(super) fn pin(bytes: usize) -> Result<Address, Failure> {
    let mut start = ptr::null_mut();
    // SAFETY: the call writes only `start`.
    unsafe {
        driver!(cuMemHostAlloc(
            &raw mut start,
            bytes,
            sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP
        ))?
    };
    Ok(Address(start.cast()))
}

impl Memory {
    pub fn new(pool: Pool) -> Memory {
        Memory { pool, pinned: Mutex::default() }
    }
}

impl Gpu {
    /// The number of the GPU that has the memory at `address`, which some other library allocated.
    pub fn ordinal_at(address: usize) -> Result<usize> {
        Gpu::slots().map_err(|reason| Error::no_device("cuda", reason))?;
        let (mut ordinal, which) = (0i32, sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
        // SAFETY: the driver has started, and this attribute is an `int`.
        unsafe { driver!(cuPointerGetAttribute((&raw mut ordinal).cast(), which, address as u64)) }
            .map(|()| ordinal as usize)
            .map_err(|failure| {
                Error::argument("asarray", format!("no GPU has memory at {address:#x}: {failure}"))
            })
    }

    pub(crate) fn take(&self, bytes: usize) -> Result<Buffer> {
        if bytes == 0 {
            return Ok(Buffer::EMPTY);
        }
        let settings = self.settings();
        self.note_use(0);
        let out_of_memory = || Error::out_of_memory(bytes, self.device());
        let within_cap = |used: usize| {
            used.checked_add(bytes).filter(|&used| settings.pool_cap.is_none_or(|cap| used <= cap))
        };
        let before = self
            .counters
            .used_bytes
            .fetch_update(Relaxed, Relaxed, within_cap)
            .map_err(|_| out_of_memory())?;

        let attempt = || {
            let is_pinned = settings.placement == Placement::Pinned;
            if !is_pinned && let Some(start) = self.memory.pool.recycle(bytes) {
                return Ok(Some(start));
            }
            self.drive(|| {
                match if is_pinned { self.take_pinned(bytes) } else { self.memory.pool.allocate(bytes) } {
                    Err(Failure { status: CUresult::CUDA_ERROR_OUT_OF_MEMORY, .. }) => Ok(None),
                    outcome => outcome.map(Some),
                }
            })
        };
        let found = attempt()
            .and_then(|found| if found.is_some() { Ok(found) } else { self.trim().and_then(|()| attempt()) });
        match found.and_then(|found| found.ok_or_else(out_of_memory)) {
            Ok(start) => {
                self.counters.peak_bytes.fetch_max(before + bytes, Relaxed);
                // SAFETY: the memory is new to its holder, and `give_back` frees it.
                Ok(unsafe { Buffer::from_device(self.device(), start, bytes) })
            }
            Err(error) => {
                self.counters.used_bytes.fetch_sub(bytes, Relaxed);
                Err(error)
            }
        }
    }

    fn take_pinned(&self, bytes: usize) -> Result<Address, Failure> {
        let mut pinned = lock(&self.memory.pinned);
        let (start, size) = match pinned
            .spare
            .iter()
            .rposition(|&(_, size)| (bytes..=bytes.saturating_add(bytes / 8)).contains(&size))
        {
            Some(place) => pinned.spare.swap_remove(place),
            None => (pin(bytes).inspect(|_| statistics::add(&self.counters.pinned_bytes, bytes))?, bytes),
        };
        pinned.live.insert(start.0.addr(), size);
        Ok(start)
    }

    /// # Safety
    /// These are the address and size of a buffer from [`Gpu::take`], for which no more work will be queued.
    pub(crate) unsafe fn give_back(&self, start: Address, bytes: usize) {
        self.counters.used_bytes.fetch_sub(bytes, Relaxed);
        self.note_use(bytes);
        let mut pinned = lock(&self.memory.pinned);
        match pinned.live.remove(&start.0.addr()) {
            None => {
                drop(pinned);
                // SAFETY: the caller's conditions, and the block is not a pinned one.
                if unsafe { self.memory.pool.shelve(start, bytes) } {
                    // A GPU that has failed takes nothing back, and reports that at its next use.
                    let _ = self.drive(|| self.memory.pool.tidy());
                }
            }
            Some(size) => {
                pinned.spare.push((start, size));
                let is_too_much = pinned.spare.len() > 256
                    || pinned.spare.iter().map(|block| block.1).sum::<usize>()
                        > SPARE_PINNED_BYTES.min(cache_limit());
                drop(pinned);
                if is_too_much {
                    statistics::add(&self.counters.waits, 1);
                    let _ = self.free_spare_pinned();
                }
            }
        }
    }

    /// Waits for all earlier work too, since that may still be using the blocks.
    fn free_spare_pinned(&self) -> Result<()> {
        let spare = std::mem::take(&mut lock(&self.memory.pinned).spare);
        // SAFETY: the stream is this context's.
        self.drive(|| unsafe { driver!(cuStreamSynchronize(self.stream)) })?;
        spare.into_iter().try_for_each(|(start, size)| {
            self.counters.pinned_bytes.fetch_sub(size, Relaxed);
            // SAFETY: no array holds the block, and no work is left that uses it.
            self.drive(|| unsafe { driver!(cuMemFreeHost(start.0.cast())) })
        })
    }

    /// Gives the driver back all memory that no array holds. A failed allocation does this by itself, and so do a few
    /// seconds in which nothing is allocated or freed.
    pub fn trim(&self) -> Result<()> {
        statistics::add(&self.counters.waits, 1);
        self.give_up_spare()
    }

    pub(super) fn give_up_spare(&self) -> Result<()> {
        self.free_spare_pinned()?;
        self.drive(|| self.memory.pool.empty())
    }

    /// A new buffer in which every byte is `value`.
    pub(crate) fn take_filled(&self, bytes: usize, value: u8) -> Result<Buffer> {
        let buffer = self.take(bytes)?;
        // SAFETY: the buffer has this many bytes.
        unsafe { self.fill(buffer.start(), bytes, value)? };
        Ok(buffer)
    }

    /// Sets some bytes to `value`.
    ///
    /// # Safety
    /// They are live memory of this GPU.
    pub(crate) unsafe fn fill(&self, start: Address, bytes: usize, value: u8) -> Result<()> {
        // SAFETY: the caller's conditions.
        self.drive(|| unsafe { driver!(cuMemsetD8Async(raw(start), value, bytes, self.stream)) })
    }
}
