//! What each GPU says about itself.

use super::{Out, Status, answer, call};
use crate::error::Error;

pub const MAX_THREADS: u32 = 1024;
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];

/// The shared memory that a block may have without asking for more.
pub const DEFAULT_SHARED: usize = 48 << 10;

/// The most shared memory that a block may ask for.
pub fn max_shared(architecture: u32) -> usize {
    match architecture {
        ..80 => 64 << 10,
        80 | 87 => 163 << 10,
        90 | 100 => 227 << 10,
        _ => 99 << 10,
    }
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetCount(count: Out<i32>) -> Status {
    answer(count, |driver| Ok(driver.gpus.len() as i32))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGet(device: Out<i32>, ordinal: i32) -> Status {
    answer(device, |driver| driver.device(ordinal).map(|_| ordinal))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetName(name: *mut u8, capacity: i32, device: i32) -> Status {
    call(|driver| {
        let mut text = format!("Emulated GPU (sm_{})", driver.gpus[driver.device(device)?].architecture);
        Error::InvalidValue.unless(!name.is_null() && capacity > 0)?;
        text.truncate(capacity as usize - 1);
        text.push('\0');
        // SAFETY: the caller gives `capacity` bytes.
        unsafe { name.copy_from(text.as_ptr(), text.len()) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceTotalMem_v2(bytes: Out<usize>, device: i32) -> Status {
    answer(bytes, |driver| driver.device(device).map(|_| driver.memory_size))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceCanAccessPeer(can: Out<i32>, device: i32, peer: i32) -> Status {
    answer(can, |driver| driver.device(device).and(driver.device(peer)).map(|_| 0))
}

#[unsafe(no_mangle)]
extern "C" fn cuDeviceGetAttribute(value: Out<u32>, attribute: u32, device: i32) -> Status {
    answer(value, |driver| {
        let architecture = driver.gpus[driver.device(device)?].architecture;
        let turing = architecture < 80;
        // The comments name each `CU_DEVICE_ATTRIBUTE`.
        Ok(match attribute {
            1 => MAX_THREADS,
            2..=4 => MAX_BLOCK[attribute as usize - 2],
            5..=7 => MAX_GRID[attribute as usize - 5],
            8 => DEFAULT_SHARED as u32,
            9 | 12 | 82 => 1 << 16, // Constant memory, and registers of a block and a multiprocessor.
            10 => 32,               // Warp size.
            13 | 36 => 1_000_000,   // Clock rates.
            16 => 4,                // Multiprocessors: few, so that grids sized by them are quick to run.
            17 | 18 | 20 | 32 | 33 | 50 | 83 | 88 | 95 => 0, // No time limit, ECC, managed memory and the like.
            19 | 31 | 41 => 1, // Mapped host memory, concurrent kernels, unified addressing.
            34 => device as u32, // PCI device.
            37 => 256,         // Memory bus width.
            38 => 4 << 20,     // L2 cache.
            39 => 2048 >> u32::from(turing), // Threads of a multiprocessor.
            40 => 2,           // Copy engines.
            75 => architecture / 10,
            76 => architecture % 10,
            81 => max_shared(architecture) as u32 + if turing { 0 } else { 1024 },
            97 => max_shared(architecture) as u32,
            106 => 32 >> u32::from(turing), // Blocks of a multiprocessor.
            115 => driver.has_pools.into(),
            _ => {
                return Err(
                    Error::InvalidValue.because(format!("device attribute {attribute} is not emulated"))
                );
            }
        })
    })
}
