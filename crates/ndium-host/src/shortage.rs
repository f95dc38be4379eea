//! What to do when the system has no memory to give.
//!
//! Whatever allocates in proportion to its operands comes through here, so that it neither aborts the process nor
//! fails while the [`cache`] holds memory.

use std::any::Any;

use crate::{cache, limits};

/// How the panic of [`workspace`] begins.
const OUT_OF_MEMORY: &str = "out of memory";

/// Whether so little address space is left that code which aborts if an allocation fails must keep to its caller's thread.
///
/// glibc reserves 64 MiB for another thread's heap. A thread that cannot have that takes a page for each allocation,
/// and each time tries again for the 64 MiB, which can take them from another for a moment.
pub fn is_cramped() -> bool {
    limits::address_room() < 1 << 30
}

/// The result of `allocate`, which has a second chance once what is kept for reuse has been freed.
#[inline]
pub fn retrying<T, E>(mut allocate: impl FnMut() -> Result<T, E>) -> Result<T, E> {
    allocate().or_else(|_| {
        cache::clear_cache();
        allocate()
    })
}

/// Makes room for `more` items in a list that may grow again, or gives the bytes that all would have taken.
#[inline]
pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), usize> {
    retrying(|| list.try_reserve(more))
        .map_err(|_| list.len().saturating_add(more).saturating_mul(size_of::<T>()))
}

/// An empty list with room for just `len` items, or the bytes that they would have taken.
#[inline]
pub fn room<T>(len: usize) -> Result<Vec<T>, usize> {
    let mut list = Vec::new();
    retrying(|| list.try_reserve_exact(len)).map_err(|_| len.saturating_mul(size_of::<T>()))?;
    Ok(list)
}

/// [`room`] for a kernel's workspace, which has no way to return an error.
///
/// # Panics
/// If the memory cannot be had.
#[cold]
pub fn workspace<T>(len: usize) -> Vec<T> {
    room(len).unwrap_or_else(|bytes| panic!("{OUT_OF_MEMORY}: no {bytes} bytes for a kernel's workspace"))
}

/// The message of a panic, if it is that of [`workspace`].
pub fn message_of(payload: &(dyn Any + Send)) -> Option<&String> {
    payload.downcast_ref::<String>().filter(|message| message.starts_with(OUT_OF_MEMORY))
}
