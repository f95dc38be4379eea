//! Finding devices, and the one that constructors use.

use std::cell::Cell;

use ndium_core::{Device, Error, Result};
pub use ndium_cpu::CPU;

thread_local! {
    static CURRENT: Cell<Option<Device>> = const { Cell::new(None) };
}

/// The device on which this thread's constructors and loaders put their arrays.
#[inline]
pub fn current() -> Device {
    CURRENT.get().unwrap_or(CPU)
}

/// Runs `work` with `device` as [`current`].
pub fn with<R>(device: Device, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Device>);

    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }

    let _restore = Restore(CURRENT.replace(Some(device)));
    work()
}

/// The GPUs that can be used, each opened when it is reached.
fn gpus() -> impl Iterator<Item = Device> {
    #[cfg(feature = "cuda")]
    let count = crate::cuda::Gpu::count();
    #[cfg(not(feature = "cuda"))]
    let count = 0;
    (0..count).filter_map(|ordinal| cuda(ordinal).ok())
}

/// Every usable device, the CPU first.
pub fn all() -> Vec<Device> {
    [CPU].into_iter().chain(gpus()).collect()
}

/// The first accelerator, or the CPU if there is none.
pub fn best() -> Device {
    gpus().next().unwrap_or(CPU)
}

/// The CUDA device with this number.
pub fn cuda(ordinal: usize) -> Result<Device> {
    #[cfg(feature = "cuda")]
    return crate::cuda::Gpu::open(ordinal).map(|gpu| gpu.device());
    #[cfg(not(feature = "cuda"))]
    Err(Error::no_device(&format!("cuda:{ordinal}"), "ndium was built without its `cuda` feature"))
}

/// The device called `name`: `cpu`, `cuda`, `cuda:N` or `best`, in any letter case.
pub fn named(name: &str) -> Result<Device> {
    let unknown = || Error::no_device(name, "expected `cpu`, `cuda`, `cuda:N` or `best`");
    match name.trim().to_ascii_lowercase().as_str() {
        "cpu" => Ok(CPU),
        "best" => Ok(best()),
        "cuda" => cuda(0),
        other => {
            cuda(other.strip_prefix("cuda:").and_then(|ordinal| ordinal.parse().ok()).ok_or_else(unknown)?)
        }
    }
}

/// The device that `NDIUM_DEVICE` names, or the CPU if that is unset or empty.
pub fn from_env() -> Result<Device> {
    let name = std::env::var_os("NDIUM_DEVICE").unwrap_or_default();
    if name.is_empty() {
        return Ok(CPU);
    }
    named(&name.to_string_lossy()).map_err(|error| match error {
        Error::NoDevice { name, reason, .. } => {
            Error::no_device(&name, format!("{reason} (from NDIUM_DEVICE)"))
        }
        other => other,
    })
}

/// Checks that the host can reach the memory of `device`.
#[inline]
pub fn expect_host(op: &'static str, device: Device) -> Result<()> {
    if device == CPU {
        Ok(())
    } else {
        Err(Error::unsupported(op, device, "copy the array to the CPU with `to_device`"))
    }
}
