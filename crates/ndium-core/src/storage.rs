//! Memory on a device.

use std::alloc;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use crate::{Device, Native};

/// A place in some device's memory. Only that device's back end may read or write through it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Address(pub *mut u8);

// SAFETY: an address is only a number. Whoever dereferences it answers for that.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

impl Address {
    /// Stands for an operand that is absent or has no elements. It is aligned for every type.
    pub const NOWHERE: Address = Address(ptr::without_provenance_mut(64));

    /// The `T` that lies `index` of them further on.
    #[inline(always)]
    pub fn at<T>(self, index: usize) -> *mut T {
        self.0.cast::<T>().wrapping_add(index)
    }

    /// The address `bytes` further on.
    #[inline(always)]
    pub fn offset(self, bytes: isize) -> Address {
        Address(self.0.wrapping_offset(bytes))
    }
}

/// An allocation, freed on drop.
#[derive(Debug)]
pub struct Buffer {
    start: Address,
    bytes: usize,
    /// The device that takes the buffer back. Without one, Rust's global allocator does, so that small
    /// host arrays and adopted vectors need no back end to be freed.
    device: Option<Device>,
    /// The alignment that the global allocator was asked for.
    align: usize,
}

impl Buffer {
    /// A buffer of no bytes, which suits any device.
    pub const EMPTY: Buffer = Buffer { start: Address::NOWHERE, bytes: 0, device: None, align: 1 };

    /// Takes charge of memory that goes back through [`Backend::release`](crate::Backend::release).
    ///
    /// # Safety
    /// `device` allocated `bytes` bytes at `start`, and nothing else owns them.
    #[inline]
    pub unsafe fn from_device(device: Device, start: Address, bytes: usize) -> Buffer {
        Buffer { start, bytes, device: Some(device), align: 1 }
    }

    /// Uninitialised host memory from the global allocator, if it has any.
    #[inline(always)]
    pub fn on_heap(bytes: usize, align: usize) -> Option<Buffer> {
        if bytes == 0 {
            return Some(Buffer::EMPTY);
        }
        let layout = alloc::Layout::from_size_align(bytes, align).ok()?;
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc(layout) })?;
        Some(Buffer { start: Address(start.as_ptr()), bytes, device: None, align })
    }

    /// Takes over a vector's memory, without a copy.
    pub fn from_vec<T: Native>(values: Vec<T>) -> Buffer {
        let mut values = ManuallyDrop::new(values);
        let (start, bytes) = (Address(values.as_mut_ptr().cast()), values.capacity() * size_of::<T>());
        Buffer { start, bytes, device: None, align: align_of::<T>() }
    }

    /// Gives the memory to a vector of `len` elements, if the global allocator can take it back so.
    ///
    /// # Safety
    /// The buffer must start with `len` values of `T`.
    pub unsafe fn into_vec<T: Native>(self, len: usize) -> Result<Vec<T>, Buffer> {
        let fits = self.bytes > 0 && self.bytes.is_multiple_of(size_of::<T>());
        if !fits || self.device.is_some() || self.align != align_of::<T>() {
            return Err(self);
        }
        let this = ManuallyDrop::new(self);
        // SAFETY: the size and alignment are those of the allocation, and the caller vouches for `len`.
        Ok(unsafe { Vec::from_raw_parts(this.start.0.cast(), len, this.bytes / size_of::<T>()) })
    }

    /// The same buffer, moved a field at a time. The compiler would use wider loads, which stall on fields just stored.
    #[inline(always)]
    pub fn moved(self) -> Buffer {
        let Buffer { start, bytes, device, align } = &*ManuallyDrop::new(self);
        // SAFETY: each is read through a reference, and the original is never dropped.
        unsafe {
            Buffer {
                start: *start,
                bytes: ptr::read_volatile(bytes),
                device: ptr::read_volatile(device),
                align: ptr::read_volatile(align),
            }
        }
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> Address {
        self.start
    }
}

impl Drop for Buffer {
    #[inline]
    fn drop(&mut self) {
        match self.device {
            None if self.bytes == 0 => {}
            // SAFETY: this is the layout that the memory was allocated with.
            None => unsafe {
                alloc::dealloc(
                    self.start.0,
                    alloc::Layout::from_size_align_unchecked(self.bytes, self.align),
                );
            },
            // SAFETY: `from_device` was promised this allocation, and it is released once.
            Some(device) => unsafe { device.release(self.start, self.bytes) },
        }
    }
}
