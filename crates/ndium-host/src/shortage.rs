//! What to do when the system has no memory to give.
//!
//! Whatever allocates in proportion to its operands comes through here, so that it neither aborts the process nor
//! fails while the [`cache`] holds memory.

use std::any::Any;

use crate::{cache, limits};

/// How the panic of [`OutOfMemory::raise`] begins.
const OUT_OF_MEMORY: &str = "out of memory";

/// Host memory could not be had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory {
    /// The size of the request. It is 0 where another library made it, and does not say.
    pub bytes: usize,
}

impl OutOfMemory {
    /// The failure of a request for `len` items.
    pub fn of<T>(len: usize) -> Self {
        OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }
    }

    /// Panics, for a kernel that has no way to return an error.
    #[cold]
    pub fn raise(self) -> ! {
        panic!("{OUT_OF_MEMORY}: no {} bytes for a kernel's workspace", self.bytes)
    }
}

/// Whether so little address space is left that code which aborts if an allocation fails must keep to its caller's
/// thread.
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

/// Makes room for `more` items in a list that may grow again.
#[inline]
pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<(), OutOfMemory> {
    retrying(|| list.try_reserve(more)).map_err(|_| OutOfMemory::of::<T>(list.len().saturating_add(more)))
}

/// An empty list with room for just `len` items.
#[inline]
pub fn room<T>(len: usize) -> Result<Vec<T>, OutOfMemory> {
    let mut list = Vec::new();
    retrying(|| list.try_reserve_exact(len)).map_err(|_| OutOfMemory::of::<T>(len))?;
    Ok(list)
}

/// A list of `items`.
pub fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut list = room(items.len())?;
    list.extend(items);
    Ok(list)
}

/// A list of `len` copies of `value`.
pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>, OutOfMemory> {
    collected(std::iter::repeat_n(value, len))
}

/// The message of a panic, if it is that of [`OutOfMemory::raise`].
pub fn message_of(payload: &(dyn Any + Send)) -> Option<&String> {
    payload.downcast_ref::<String>().filter(|message| message.starts_with(OUT_OF_MEMORY))
}
