//! The handle that says where an array lives.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::{fmt, ptr};

use crate::{Backend, Error, Result};

/// A back end, compared by identity. Back ends are never destroyed.
#[derive(Clone, Copy)]
pub struct Device(&'static &'static dyn Backend);

impl Device {
    /// The device that `backend` runs. Make one such reference per device, and share it.
    ///
    /// The double reference keeps the handle, which every array holds, to one word. It also gives
    /// the handle an address of its own, which a zero-sized back end would not have.
    pub const fn new(backend: &'static &'static dyn Backend) -> Device {
        Device(backend)
    }

    /// The back end, which outlives the handle.
    #[inline]
    pub fn backend(self) -> &'static dyn Backend {
        *self.0
    }

    /// Checks that `other` is this device.
    #[inline(always)]
    pub fn expect(self, op: &'static str, other: Device) -> Result<()> {
        if self == other { Ok(()) } else { Err(Error::mixed_devices(op, self, other)) }
    }
}

impl Deref for Device {
    type Target = dyn Backend;

    #[inline]
    fn deref(&self) -> &(dyn Backend + 'static) {
        *self.0
    }
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Device) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        ptr::hash(self.0, state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A device as an [`Error`](crate::Error) names it. It prints as that `Device`, compares with one, and converts to one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DeviceId(#[doc(hidden)] pub Device);

impl fmt::Display for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

impl fmt::Debug for DeviceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
