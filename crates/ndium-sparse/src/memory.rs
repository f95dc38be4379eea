//! Allocations whose failure is an error.

use faer::dyn_stack::{MemBuffer, StackReq};
use faer::sparse::FaerError;
use ndium_host::shortage;

use crate::{Fault, Result};

pub fn reserve<T>(list: &mut Vec<T>, more: usize) -> Result<()> {
    shortage::reserve(list, more).map_err(Fault::OutOfMemory)
}

pub fn filled<T: Clone>(len: usize, value: T) -> Result<Vec<T>> {
    collected(std::iter::repeat_n(value, len))
}

pub fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut list = Vec::new();
    reserve(&mut list, items.len())?;
    list.extend(items);
    Ok(list)
}

/// Checks that `len` items can be had, unless another thread takes the memory first.
pub fn expect_room<T>(len: usize) -> Result<()> {
    // The optimiser may take an allocation that is never used to have succeeded.
    std::hint::black_box(shortage::room::<T>(len)).map(drop).map_err(Fault::OutOfMemory)
}

pub fn workspace(request: StackReq) -> Result<MemBuffer> {
    shortage::retrying(|| MemBuffer::try_new(request)).map_err(|_| Fault::OutOfMemory(request.size_bytes()))
}

/// faer's other error is a size beyond `usize`, which is no different.
impl From<FaerError> for Fault {
    fn from(_: FaerError) -> Fault {
        Fault::OutOfMemory(0)
    }
}
