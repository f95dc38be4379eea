//! Where a GPU's own memory comes from.
//!
//! That is a stream-ordered pool of the driver's, or plain allocations on a device that has no pools, such as a
//! fractional vGPU or one under Windows' TCC driver. In front of either is a shelf of the blocks released last, from
//! which a request of the same size is served with no call of the driver.

use std::collections::VecDeque;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use cudarc::driver::sys::{self, CUdevice_attribute, CUmemPool_attribute as Attribute};
use ndium_core::Address;
use ndium_host::settings::from_env;

use super::memory::raw;
use super::{Failure, attribute, driver, lock};

/// Few enough that a search of them all costs less than a call of the driver.
const SHELF_BLOCKS: usize = 128;
/// A pool cannot cut a shelved block into other sizes, so the shelf is small beside a GPU's memory.
const SHELF_BYTES: usize = 256 << 20;

/// Reuse hides from a memory checker the reading of what was never written, and the use of what was released.
static IS_RECYCLING: LazyLock<bool> = LazyLock::new(|| {
    let parse = |text: &str| ["0", "1"].contains(&text).then(|| text == "1");
    from_env("NDIUM_CUDA_RECYCLE", "`0` or `1`", parse).unwrap_or(true)
});

pub(super) struct Pool {
    source: Source,
    stream: sys::CUstream,
    shelf: Mutex<Shelf>,
}

enum Source {
    Ordered(sys::CUmemoryPool),
    Plain { reserved: AtomicUsize, total: usize },
}

#[derive(Default)]
struct Shelf {
    /// With their sizes, the oldest first.
    blocks: VecDeque<(Address, usize)>,
    bytes: usize,
    most_bytes: usize,
}

impl Pool {
    /// It is ours alone, so that its settings do not touch another library's.
    ///
    /// # Safety
    /// The context of `device` is bound, as it must be for each method that can fail. `stream` gets all its work.
    pub unsafe fn new(device: sys::CUdevice, ordinal: usize, stream: sys::CUstream) -> Result<Pool, Failure> {
        let (mut pool, mut total) = (ptr::null_mut(), 0);
        // SAFETY: each call writes only the place that it is given. All zeros are valid properties: the defaults.
        let source = unsafe {
            if attribute(device, CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? == 0 {
                driver!(cuDeviceTotalMem_v2(&raw mut total, device))?;
                Source::Plain { reserved: AtomicUsize::new(0), total }
            } else {
                let mut properties: sys::CUmemPoolProps = std::mem::zeroed();
                properties.allocType = sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED;
                properties.location = sys::CUmemLocation {
                    type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                    id: ordinal as i32,
                };
                driver!(cuMemPoolCreate(&raw mut pool, &raw const properties))?;
                Source::Ordered(pool)
            }
        };
        Ok(Pool { source, stream, shelf: Mutex::default() })
    }

    /// Sets how much unused memory is kept. The driver's pool counts a shelved block as used, so a cap means no shelf.
    pub fn retain_up_to(&self, cap: Option<usize>) -> Result<(), Failure> {
        lock(&self.shelf).most_bytes = match self.source {
            _ if cap.is_some() || !*IS_RECYCLING => 0,
            Source::Ordered(_) => SHELF_BYTES,
            // Freeing a plain allocation waits for the GPU, so it is worth keeping more.
            Source::Plain { total, .. } => total / 4,
        };
        self.shed(SHELF_BLOCKS)?;
        let (Source::Ordered(pool), mut bytes) = (&self.source, cap.map_or(u64::MAX, |cap| cap as u64))
        else {
            return Ok(());
        };
        // SAFETY: this attribute is a 64-bit integer. Left at zero, it has the pool emptied at each synchronisation.
        unsafe {
            driver!(cuMemPoolSetAttribute(
                *pool,
                Attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD,
                (&raw mut bytes).cast()
            ))
        }
    }

    /// The bytes that have been taken from the driver, used or not.
    pub fn reserved(&self) -> Result<usize, Failure> {
        let mut bytes = 0u64;
        match &self.source {
            Source::Plain { reserved, .. } => Ok(reserved.load(Relaxed)),
            // SAFETY: this attribute is a 64-bit integer.
            Source::Ordered(pool) => unsafe {
                driver!(cuMemPoolGetAttribute(
                    *pool,
                    Attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
                    (&raw mut bytes).cast()
                ))
                .map(|()| bytes as usize)
            },
        }
    }

    /// The latest block of exactly this size on the shelf, which is the likeliest to be in the GPU's cache.
    pub fn recycle(&self, bytes: usize) -> Option<Address> {
        let mut shelf = lock(&self.shelf);
        let place = shelf.blocks.iter().rposition(|&(_, size)| size == bytes)?;
        shelf.bytes -= bytes;
        shelf.blocks.remove(place).map(|(start, _)| start)
    }

    pub fn allocate(&self, bytes: usize) -> Result<Address, Failure> {
        let mut start = 0;
        // SAFETY: the pool and the stream are this GPU's, and each call writes only `start`.
        unsafe {
            match &self.source {
                Source::Ordered(pool) => {
                    driver!(cuMemAllocFromPoolAsync(&raw mut start, bytes, *pool, self.stream))?
                }
                Source::Plain { reserved, .. } => {
                    driver!(cuMemAlloc_v2(&raw mut start, bytes))?;
                    reserved.fetch_add(bytes, Relaxed);
                }
            }
        }
        Ok(Address(ptr::without_provenance_mut(start as usize)))
    }

    /// Takes a block back. If the shelf is then overfull, it says so, and [`Pool::tidy`] should follow.
    ///
    /// # Safety
    /// The block is from this pool and has this size, and no more work will be queued for it.
    pub unsafe fn shelve(&self, start: Address, bytes: usize) -> bool {
        let mut shelf = lock(&self.shelf);
        // A block that would take most of the shelf goes first, and does not drive the others off.
        if bytes > shelf.most_bytes / 2 {
            shelf.blocks.push_front((start, bytes));
        } else {
            shelf.blocks.push_back((start, bytes));
        }
        shelf.bytes += bytes;
        shelf.is_over(SHELF_BLOCKS)
    }

    pub fn tidy(&self) -> Result<(), Failure> {
        self.shed(SHELF_BLOCKS)
    }

    /// Frees the oldest blocks until the shelf is within its bytes, and has at most `blocks`.
    fn shed(&self, blocks: usize) -> Result<(), Failure> {
        let oldest = || {
            let mut shelf = lock(&self.shelf);
            let block = if shelf.is_over(blocks) { shelf.blocks.pop_front() } else { None };
            block.inspect(|(_, bytes)| shelf.bytes -= bytes)
        };
        // SAFETY: no array holds a shelved block, and it is freed after all the work that may use it.
        std::iter::from_fn(oldest).try_for_each(|(start, bytes)| unsafe {
            match &self.source {
                Source::Ordered(_) => driver!(cuMemFreeAsync(raw(start), self.stream)),
                Source::Plain { reserved, .. } => {
                    reserved.fetch_sub(bytes, Relaxed);
                    driver!(cuStreamSynchronize(self.stream)).and_then(|()| driver!(cuMemFree_v2(raw(start))))
                }
            }
        })
    }

    /// Gives the driver back all that no array holds. This waits for the stream.
    pub fn empty(&self) -> Result<(), Failure> {
        self.shed(0)?;
        // SAFETY: the pool and the stream are this GPU's.
        unsafe {
            driver!(cuStreamSynchronize(self.stream))?;
            match self.source {
                Source::Ordered(pool) => driver!(cuMemPoolTrimTo(pool, 0)),
                Source::Plain { .. } => Ok(()),
            }
        }
    }
}

impl Shelf {
    fn is_over(&self, blocks: usize) -> bool {
        self.blocks.len() > blocks || self.bytes > self.most_bytes
    }
}
