//! Where arrays live.

use std::fmt;
use std::str::FromStr;

use ndium_runtime::devices;

use crate::{DeviceId, Error, Result};

/// A processor with its memory.
///
/// An operation runs where its operands are, and gives its result there. Data never moves by itself:
/// operands on different devices are a mistake, and [`to_device`](crate::ArrayRef::to_device) is the
/// remedy. Only `==`, `all_close`, printing, saving, `to_vec` and `item` read from any device.
///
/// ```
/// use ndium::Device;
///
/// assert_eq!("cpu".parse::<Device>()?, Device::cpu());
/// assert_eq!(ndium::array![1, 2].device().to_string(), "cpu");
/// # Ok::<(), ndium::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Device(ndium_core::Device);

impl Device {
    /// The host.
    pub const fn cpu() -> Device {
        Device(devices::CPU)
    }

    /// The NVIDIA GPU with this number, or an error that says why it cannot be used.
    pub fn cuda(ordinal: usize) -> Result<Device> {
        devices::cuda(ordinal).map(Device)
    }

    /// The first accelerator, or the CPU if there is none.
    pub fn best() -> Device {
        Device(devices::best())
    }

    /// Every usable device, the CPU first.
    pub fn all() -> Vec<Device> {
        devices::all().into_iter().map(Device).collect()
    }

    /// The device that `NDIUM_DEVICE` names, or the CPU if that is not set. The library itself never
    /// reads that variable.
    pub fn from_env() -> Result<Device> {
        devices::from_env().map(Device)
    }

    /// Waits until all work given to the device has finished. Reading a result waits by itself.
    pub fn synchronize(self) -> Result<()> {
        self.0.synchronize()
    }
}

/// Runs `work` with constructors and loaders putting their arrays on `device`.
///
/// It holds for this thread alone, until `work` returns or panics. Borrowed memory stays on the CPU.
///
/// ```
/// use ndium::{Array, Device, with_device};
///
/// let device = Device::best();
/// assert_eq!(with_device(device, || Array::<f32>::zeros(3)).device(), device);
/// ```
pub fn with_device<R>(device: Device, work: impl FnOnce() -> R) -> R {
    devices::with(device.0, work)
}

/// Reads `cpu`, `cuda`, `cuda:N` or `best`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Device> {
        devices::named(name).map(Device)
    }
}

impl From<DeviceId> for Device {
    fn from(id: DeviceId) -> Device {
        Device(id.0)
    }
}

impl PartialEq<Device> for DeviceId {
    fn eq(&self, device: &Device) -> bool {
        self.0 == device.0
    }
}

#[doc(hidden)]
impl From<ndium_core::Device> for Device {
    #[inline]
    fn from(handle: ndium_core::Device) -> Device {
        Device(handle)
    }
}

#[doc(hidden)]
impl From<Device> for ndium_core::Device {
    #[inline]
    fn from(device: Device) -> ndium_core::Device {
        device.0
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
