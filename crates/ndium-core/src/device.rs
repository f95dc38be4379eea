//! The handle that says where an array lives.

use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, ptr};

use crate::Backend;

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

    /// The back end itself, even while it is [watched](Watch).
    #[inline]
    pub fn unwatched(self) -> &'static dyn Backend {
        *self.0
    }
}

/// Gives a back end that stands in for a device's own, and passes each job on to that.
pub type StandIn = fn(&Device) -> &(dyn Backend + 'static);

static WATCHES: AtomicUsize = AtomicUsize::new(0);
static STAND_IN: OnceLock<StandIn> = OnceLock::new();

/// While one of these exists, every device dereferences to a stand-in. So diagnostics see the jobs of all
/// operations, and cost one load while they are off.
pub struct Watch(());

impl Watch {
    /// Starts watching. A process has one stand-in: the first that it gives.
    pub fn start(stand_in: StandIn) -> Watch {
        STAND_IN.get_or_init(|| stand_in);
        WATCHES.fetch_add(1, Ordering::Relaxed);
        Watch(())
    }

    /// Whether any thread is watching. If so, a shortcut to a back end must not be taken.
    #[inline(always)]
    pub fn is_on() -> bool {
        WATCHES.load(Ordering::Relaxed) != 0
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        WATCHES.fetch_sub(1, Ordering::Relaxed);
    }
}

impl Deref for Device {
    type Target = dyn Backend;

    #[inline]
    fn deref(&self) -> &(dyn Backend + 'static) {
        #[cold]
        fn watched(device: &Device) -> &(dyn Backend + 'static) {
            STAND_IN.get().map_or(*device.0, |stand_in| stand_in(device))
        }
        if Watch::is_on() { watched(self) } else { *self.0 }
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
