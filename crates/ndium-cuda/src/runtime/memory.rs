//! Memory for arrays: from the driver's stream-ordered pool, or pinned on the host.
//!
//! Either kind is reused as soon as it is released, which is safe because every use is on one stream.

use std::collections::HashMap;
use std::ptr;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use cudarc::driver::sys::{self, CUmemPool_attribute as Attribute, CUresult};
use ndium_core::{Address, Buffer, Error, Result};
use ndium_host::cache::cache_limit;

use super::{Failure, Gpu, driver, lock, statistics};
use crate::Placement;

/// Pinning takes about a millisecond, so this much is kept for reuse, unless the host's cache may keep less.
const SPARE_PINNED_BYTES: usize = 1 << 28;

pub(super) struct Memory {
    pool: sys::CUmemoryPool,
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
    /// A pool of our own, so that its settings do not touch another library's.
    pub fn new(ordinal: usize) -> Result<Memory, Failure> {
        let mut pool = ptr::null_mut();
        // SAFETY: all zeros are valid properties, and mean the defaults.
        unsafe {
            let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
            properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
            properties.location = sys::CUmemLocation {
                type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                id: ordinal as i32,
            };
            driver!(cuMemPoolCreate(&raw mut pool, &raw const properties))?;
        }
        Ok(Memory { pool, pinned: Mutex::default() })
    }

    /// Left alone, a pool gives all its free memory back at each synchronisation.
    pub fn retain_up_to(&self, cap: Option<usize>) -> Result<(), Failure> {
        let mut bytes = cap.map_or(u64::MAX, |cap| cap as u64);
        // SAFETY: this attribute is a 64-bit integer.
        unsafe {
            driver!(cuMemPoolSetAttribute(
                self.pool,
                Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                (&raw mut bytes).cast()
            ))
        }
    }

    pub fn reserved(&self) -> Result<usize, Failure> {
        let mut bytes = 0u64;
        // SAFETY: this attribute is a 64-bit integer.
        unsafe {
            driver!(cuMemPoolGetAttribute(
                self.pool,
                Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                (&raw mut bytes).cast()
            ))?
        };
        Ok(bytes as usize)
    }
}

impl Gpu {
    pub(crate) fn take(&self, bytes: usize) -> Result<Buffer> {
        if bytes == 0 {
            return Ok(Buffer::EMPTY);
        }
        let (_bound, settings) = (self.bind()?, self.settings());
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

        let attempt = || match if settings.placement == Placement::Pinned {
            self.take_pinned(bytes)
        } else {
            self.take_pooled(bytes)
        } {
            Err(Failure { status: CUresult::CUDA_ERROR_OUT_OF_MEMORY, .. }) => Ok(None),
            outcome => outcome.map(Some).map_err(|failure| self.fault(failure)),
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

    fn take_pooled(&self, bytes: usize) -> Result<Address, Failure> {
        let mut start = 0;
        // SAFETY: the pool and the stream are this GPU's.
        unsafe { driver!(cuMemAllocFromPoolAsync(&raw mut start, bytes, self.memory.pool, self.stream))? };
        Ok(Address(ptr::without_provenance_mut(start as usize)))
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
        // A GPU that has failed takes nothing back, and reports that at its next use.
        let Ok(_bound) = self.bind() else { return };
        self.note_use(bytes);
        let mut pinned = lock(&self.memory.pinned);
        match pinned.live.remove(&start.0.addr()) {
            // SAFETY: the caller's conditions.
            None => drop(unsafe { driver!(cuMemFreeAsync(raw(start), self.stream)) }),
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
        // SAFETY: the pool is this GPU's.
        self.drive(|| unsafe { driver!(cuMemPoolTrimTo(self.memory.pool, 0)) })
    }

    /// A new buffer in which every byte is `value`.
    pub(crate) fn take_filled(&self, bytes: usize, value: u8) -> Result<Buffer> {
        let buffer = self.take(bytes)?;
        // SAFETY: the buffer has this many bytes.
        self.drive(|| unsafe { driver!(cuMemsetD8Async(raw(buffer.start()), value, bytes, self.stream)) })?;
        Ok(buffer)
    }
}
