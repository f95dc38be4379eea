//! The settings and statistics of NVIDIA GPUs.
//!
//! Arrays need none of this: [`Device::cuda`] is enough.
//!
//! ```no_run
//! use ndium::cuda::{Execution, Gpu};
//! use ndium::{Array, with_device};
//!
//! let gpu = Gpu::open(0)?;
//! gpu.configure(gpu.settings().execution(Execution::Sequential).pool_cap(Some(1 << 30)))?;
//! let x = with_device(gpu.device(), || Array::<f32>::ones(1000));
//! assert_eq!((x.sum(), gpu.statistics()?.used_bytes), (1000.0, 4000));
//! # Ok::<(), ndium::Error>(())
//! ```

use std::fmt;

pub use ndium_runtime::cuda::{Execution, Placement, Settings, Statistics};

use crate::{Device, Result};

/// A [`Device`] that is an NVIDIA GPU.
#[derive(Clone, Copy)]
pub struct Gpu(&'static ndium_runtime::cuda::Gpu);

impl Gpu {
    /// The GPU with this number, or an error that says why it cannot be used.
    pub fn open(ordinal: usize) -> Result<Gpu> {
        ndium_runtime::cuda::Gpu::open(ordinal).map(Gpu)
    }

    /// The GPU that `device` is, if it is one.
    pub fn of(device: Device) -> Option<Gpu> {
        ndium_runtime::cuda::Gpu::of(device.into()).map(Gpu)
    }

    /// The device to put arrays on.
    pub fn device(self) -> Device {
        self.0.device().into()
    }

    /// The product's name, as the driver gives it.
    pub fn model(self) -> &'static str {
        self.0.model()
    }

    /// The settings in force. They start as the environment says.
    pub fn settings(self) -> Settings {
        self.0.settings()
    }

    /// Changes the settings, for all threads, or says which is out of range. Arrays that exist stay where they are.
    pub fn configure(self, settings: Settings) -> Result<()> {
        self.0.configure(settings)
    }

    /// What the GPU has done since it was opened, and the memory that it holds.
    pub fn statistics(self) -> Result<Statistics> {
        self.0.statistics()
    }

    /// Gives the driver back all memory that no array holds, for other libraries and processes to use.
    pub fn trim(self) -> Result<()> {
        self.0.trim()
    }
}

impl fmt::Debug for Gpu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.device(), self.model())
    }
}
