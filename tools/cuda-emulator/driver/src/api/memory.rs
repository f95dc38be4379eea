//! Allocating device and pinned memory.

use std::ffi::c_void;

use super::{Out, Status, answer, call, put};
use crate::driver::{Driver, FIRST_CONTEXT, FIRST_POOL, Handle};
use crate::error::{Error, Result};
use crate::memory::space;
use crate::pool::Pool;

const HOST_ALLOC_FLAGS: u32 = 7;
const ALLOCATION_PINNED: u32 = 1;
const LOCATION_DEVICE: u32 = 1;

/// `CUmemPoolProps`.
#[repr(C)]
struct PoolProperties {
    allocation_type: u32,
    handle_types: u32,
    location_type: u32,
    device: i32,
    security_attributes: usize,
    max_size: usize,
    usage: u16,
    reserved: [u8; 54],
}

// The values of `CUmemPool_attribute`, after the three reuse switches.
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED: u32 = 5;
const RESERVED_PEAK: u32 = 6;
const USED: u32 = 7;
const USED_PEAK: u32 = 8;

#[unsafe(no_mangle)]
extern "C" fn cuMemGetInfo_v2(free: Out<usize>, total: Out<usize>) -> Status {
    call(|driver| put(free, driver.free_memory(driver.current()?)).and(put(total, driver.memory_size)))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAlloc_v2(address: Out<u64>, size: usize) -> Status {
    answer(address, |driver| {
        Error::InvalidValue.unless(size > 0)?;
        driver.allocate(driver.current()?, size)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFree_v2(address: u64) -> Status {
    call(|driver| {
        driver.current()?;
        if address == 0 {
            return Ok(());
        }
        let lease = driver.end_lease(address)?;
        // For memory from a pool, it is the caller who must have waited.
        let waited = if lease.pool.is_none() { driver.synchronize(lease.gpu) } else { Ok(()) };
        space().free(address);
        waited
    })
}

fn allocate_async(driver: &mut Driver, size: usize, pool: Handle, stream: Handle) -> Result<u64> {
    Error::NotSupported.unless(driver.has_pools)?;
    let stream = driver.stream(stream)?;
    if size == 0 {
        return Ok(0);
    }
    let address = driver.allocate_from(pool, size)?;
    driver.enqueue(stream, 0, move || {
        if let Some(allocation) = space().containing(address) {
            allocation.ready = true;
        }
        Ok(())
    });
    Ok(address)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocFromPoolAsync(
    address: Out<u64>,
    size: usize,
    pool: Handle,
    stream: Handle,
) -> Status {
    answer(address, |driver| allocate_async(driver, size, pool, stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocAsync(address: Out<u64>, size: usize, stream: Handle) -> Status {
    answer(address, |driver| allocate_async(driver, size, FIRST_POOL + driver.current()?, stream))
}

#[unsafe(no_mangle)]
extern "C" fn cuMemFreeAsync(address: u64, stream: Handle) -> Status {
    call(|driver| {
        Error::NotSupported.unless(driver.has_pools)?;
        let stream = driver.stream(stream)?;
        if address != 0 {
            let lease = driver.end_lease(address)?;
            driver.enqueue(stream, lease.size, move || {
                space().free(address);
                Ok(())
            });
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32) -> Status {
    answer(pool, |driver| {
        Error::NotSupported.unless(driver.has_pools).and(Ok(FIRST_POOL + driver.device(device)?))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolCreate(pool: Out<Handle>, properties: Option<&PoolProperties>) -> Status {
    answer(pool, |driver| {
        Error::NotSupported.unless(driver.has_pools)?;
        let p = properties.ok_or(Error::InvalidValue)?;
        let zeroed = p.security_attributes == 0 && p.reserved == [0; 54];
        Error::InvalidValue
            .unless(zeroed && p.allocation_type == ALLOCATION_PINNED && p.location_type != 0)?;
        Error::NotSupported
            .unless(p.location_type == LOCATION_DEVICE && p.handle_types == 0 && p.usage == 0)?;
        let (gpu, handle) = (driver.device(p.device).or(Err(Error::InvalidValue))?, driver.new_handle());
        driver.pools.insert(handle, Pool::new(gpu, p.max_size));
        Ok(handle)
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolDestroy(pool: Handle) -> Status {
    call(|driver| {
        Error::InvalidValue.unless(pool != FIRST_POOL + driver.pool(pool)?.gpu)?;
        driver.pools.remove(&pool);
        // Allocations outlive their pool.
        driver
            .leases
            .values_mut()
            .filter(|lease| lease.pool == Some(pool))
            .for_each(|lease| lease.pool = None);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemPoolTrimTo(pool: Handle, keep: usize) -> Status {
    call(|driver| driver.pool(pool).map(|pool| pool.trim(keep)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemPoolSetAttribute(pool: Handle, attribute: u32, value: *const c_void) -> Status {
    call(|driver| {
        let pool = driver.pool(pool)?;
        Error::InvalidValue.unless(!value.is_null())?;
        // SAFETY: the caller passes a value of the attribute's type.
        unsafe {
            match attribute {
                1..RELEASE_THRESHOLD => pool.reuse[attribute as usize - 1] = value.cast::<i32>().read(),
                RELEASE_THRESHOLD => pool.release_threshold = value.cast::<u64>().read(),
                RESERVED_PEAK if value.cast::<u64>().read() == 0 => pool.reserved_peak = pool.reserved,
                USED_PEAK if value.cast::<u64>().read() == 0 => pool.used_peak = pool.used,
                _ => return Err(Error::InvalidValue),
            }
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuMemPoolGetAttribute(pool: Handle, attribute: u32, value: *mut c_void) -> Status {
    call(|driver| {
        let pool = driver.pool(pool)?;
        // SAFETY: the caller passes a place for the attribute's type.
        unsafe {
            let bytes = match attribute {
                1..RELEASE_THRESHOLD => return give(value, pool.reuse[attribute as usize - 1]),
                RELEASE_THRESHOLD => return give(value, pool.release_threshold),
                RESERVED => pool.reserved,
                RESERVED_PEAK => pool.reserved_peak,
                USED => pool.used,
                USED_PEAK => pool.used_peak,
                _ => return Err(Error::InvalidValue),
            };
            give(value, bytes as u64)
        }
    })
}

/// # Safety
///
/// `out` must be null or a place for a `T`.
unsafe fn give<T>(out: *mut c_void, value: T) -> Result {
    // SAFETY: the caller's promise.
    put(unsafe { out.cast::<std::mem::MaybeUninit<T>>().as_mut() }, value)
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostAlloc(address: Out<u64>, size: usize, flags: u32) -> Status {
    answer(address, |driver| {
        let gpu = driver.current()?;
        Error::InvalidValue.unless(flags & !HOST_ALLOC_FLAGS == 0)?;
        if size == 0 { Ok(0) } else { space().allocate_pinned(gpu, size) }
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemAllocHost_v2(address: Out<u64>, size: usize) -> Status {
    cuMemHostAlloc(address, size, 0)
}

/// NVIDIA does not promise that this waits for work that uses the memory, so here it does not.
#[unsafe(no_mangle)]
extern "C" fn cuMemFreeHost(address: u64) -> Status {
    call(|driver| {
        driver.current()?;
        let mut space = space();
        let pinned =
            space.containing(address).is_some_and(|found| found.is_pinned() && found.start == address);
        Error::InvalidValue.unless(pinned || address == 0).map(|()| space.free(address))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuMemHostGetDevicePointer_v2(on_device: Out<u64>, address: u64, flags: u32) -> Status {
    answer(on_device, |driver| {
        driver.current()?;
        let pinned = space().containing(address).is_some_and(|found| found.is_pinned());
        Error::InvalidValue.unless(pinned && flags == 0).map(|()| address)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuPointerGetAttribute(value: *mut c_void, attribute: u32, address: u64) -> Status {
    call(|driver| {
        let mut space = space();
        let found = space.containing(address).ok_or(Error::InvalidValue)?;
        let pooled = driver.leases.get(&found.start).is_some_and(|lease| lease.pool.is_some());
        // SAFETY: the caller passes a place for the attribute's type.
        unsafe {
            // The comments name each `CU_POINTER_ATTRIBUTE`.
            match attribute {
                1 => give(value, if pooled { 0 } else { FIRST_CONTEXT + found.gpu }), // Context: a pool has none.
                2 => give(value, if found.is_pinned() { 1u32 } else { 2 }),           // Memory type.
                3 => give(value, address),                                            // Device pointer.
                4 if found.is_pinned() => give(value, address),                       // Host pointer.
                8 => give(value, 0u32),                                               // Is managed.
                9 => give(value, found.gpu as i32),                                   // Device ordinal.
                11 => give(value, found.start),                                       // Range start.
                12 => give(value, found.size),                                        // Range size.
                _ => Err(Error::InvalidValue),
            }
        }
    })
}

/// Unlike the call for one attribute, it succeeds for memory that the driver does not know, whose type is then 0.
#[unsafe(no_mangle)]
unsafe extern "C" fn cuPointerGetAttributes(
    count: u32,
    attributes: *const u32,
    values: *const *mut c_void,
    address: u64,
) -> Status {
    let is_known = space().containing(address).is_some();
    // SAFETY: the caller passes that many attributes, each with a place for its type.
    let answer = |k| unsafe {
        match (*attributes.add(k), *values.add(k)) {
            (attribute, value) if is_known => cuPointerGetAttribute(value, attribute, address),
            (2, value) => call(|_| give(value, 0u32)),
            _ => 0,
        }
    };
    (0..count as usize).map(answer).find(|&status| status != 0).unwrap_or(0)
}
