//! Values that are worked out when they are first needed.

use ndium_core::Result;
pub(crate) use once_cell::race::OnceBox;

/// The value of `cell`, which `make` gives the first time. Threads that race each make one, so there is no lock for
/// a fork to leave held.
pub(crate) fn cached<T>(cell: &OnceBox<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    cell.get_or_try_init(|| make().map(Box::new))
}
