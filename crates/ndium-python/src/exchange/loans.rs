//! The end of a loan of a GPU's memory.
//!
//! The borrower's kernels may still be queued when the lender reuses the memory, and no protocol says on which
//! streams. So the lender's later work is ordered after all the borrower's earlier work, on the GPU. The host waits
//! only where the driver cannot do that, and then without the GIL. A failure stays with the GPU, and is reported at its
//! next use.

use ndium_core::Device;
use ndium_host::interrupt::uninterrupted;
use ndium_runtime::cuda::Gpu;
use pyo3::Python;

fn wait(wait: impl Fn() -> ndium_core::Result<()> + Sync) {
    let deaf = || drop(uninterrupted(&wait));
    Python::try_attach(|py| py.detach(deaf)).unwrap_or_else(deaf);
}

/// Goes before ndium may reuse memory that it had lent on `device`.
pub fn reclaim(device: Device) {
    if let Some(gpu) = Gpu::of(device)
        && matches!(gpu.follow_every_stream(), Ok(false))
    {
        wait(|| gpu.wait_for_every_stream());
    }
}

/// Memory of another library's is in use. This must be dropped before that is given back.
pub struct Borrowed {
    pub device: Device,
    /// Whether its owner's code on the host can reach it too, which no event would hold back.
    pub is_managed: bool,
}

impl Borrowed {
    pub fn on(device: Device) -> Borrowed {
        Borrowed { device, is_managed: false }
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let device = self.device;
        if Gpu::of(device)
            .is_some_and(|gpu| self.is_managed || matches!(gpu.precede_every_stream(), Ok(false)))
        {
            wait(|| device.synchronize());
        }
    }
}
