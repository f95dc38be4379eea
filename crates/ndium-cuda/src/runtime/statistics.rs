//! What a GPU has done, and holds.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndium_core::Result;

use super::Gpu;

macro_rules! statistics {
    ($($(#[$doc:meta])+ $name:ident,)+) => {
        /// What a GPU has done since it was opened, and the memory that it holds now.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Statistics {
            $($(#[$doc])+ pub $name: usize,)+
            /// The bytes of the GPU's memory that the pool has taken from the driver, used or not.
            pub reserved_bytes: usize,
        }

        #[derive(Default)]
        pub(super) struct Counters {
            $(pub $name: AtomicUsize,)+
        }

        impl Statistics {
            /// Each figure with its name.
            #[doc(hidden)]
 pub fn named(&self) -> Vec<(&'static str, usize)> {
                vec![$((stringify!($name), self.$name),)+ ("reserved_bytes", self.reserved_bytes)]
            }
        }

        impl Gpu {
            /// What the GPU has done, and holds.
            pub fn statistics(&self) -> Result<Statistics> {
                let reserved_bytes = self.drive(|| self.memory.pool.reserved())?;
                Ok(Statistics { $($name: self.counters.$name.load(Ordering::Relaxed),)+ reserved_bytes })
            }
        }
    };
}

statistics! {
    /// Copies from the host.
    uploads,
    /// Copies to the host, single values included.
    downloads,
    /// Copies from another GPU.
    peer_copies,
    /// The bytes of all those copies.
    transferred_bytes,
    /// Launches of ndium's kernels, and calls of NVIDIA's libraries.
    launches,
    /// The times that the host has waited for all the GPU's work, apart from downloads.
    waits,
    /// Kernels compiled by NVRTC.
    compilations,
    /// Kernels read from the cache on disk instead.
    cache_hits,
    /// The bytes that arrays and workspaces hold, pinned ones included.
    used_bytes,
    /// The most that `used_bytes` has been.
    peak_bytes,
    /// The bytes of pinned host memory that arrays hold, or that are kept for them.
    pinned_bytes,
}

pub(super) fn add(counter: &AtomicUsize, amount: usize) {
    counter.fetch_add(amount, Ordering::Relaxed);
}
