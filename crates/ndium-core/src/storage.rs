//! Memory on a device.

use std::alloc;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use ndium_host::small::{self, Class};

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
///
/// It is three words, which makes an array 128 bytes: the most that the compiler moves without calling `memcpy`.
#[derive(Debug)]
pub struct Buffer {
    start: Address,
    size: Size,
    /// The device that takes the buffer back. Without one, the host does, and needs no back end for it.
    device: Option<Device>,
}

/// A number of bytes, above one byte that holds the logarithm of their alignment, or [`Size::SMALL`] plus their class.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
struct Size(u64);

impl Size {
    const SMALL: u8 = 128;

    /// No address space has room for an allocation that would not fit.
    #[inline(always)]
    const fn new(bytes: usize, tag: u8) -> Size {
        Size((bytes as u64) << u8::BITS | tag as u64)
    }

    #[inline(always)]
    fn class(self) -> Option<Class> {
        Class::numbered((self.0 as u8).wrapping_sub(Size::SMALL))
    }

    #[inline(always)]
    fn bytes(self) -> usize {
        (self.0 >> u8::BITS) as usize
    }

    /// The alignment that the global allocator was asked for.
    fn align(self) -> usize {
        self.class().map_or_else(|| 1 << self.0 as u8, Class::align)
    }
}

impl Buffer {
    /// A buffer of no bytes, which suits any device.
    pub const EMPTY: Buffer = Buffer { start: Address::NOWHERE, size: Size::new(0, 0), device: None };

    /// Takes charge of memory that goes back through [`Backend::release`](crate::Backend::release).
    ///
    /// # Safety
    /// `device` allocated `bytes` bytes at `start`, and nothing else owns them.
    #[inline]
    pub unsafe fn from_device(device: Device, start: Address, bytes: usize) -> Buffer {
        Buffer { start, size: Size::new(bytes, 0), device: Some(device) }
    }

    /// Uninitialised host memory from this thread's free lists, or else from the global allocator if it has any.
    #[inline(always)]
    pub fn small(class: Class) -> Option<Buffer> {
        let size = Size::new(class.bytes(), Size::SMALL + class.number());
        Some(Buffer { start: Address(small::take(class)?.as_ptr()), size, device: None })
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
        Some(Buffer {
            start: Address(start.as_ptr()),
            size: Size::new(bytes, align.ilog2() as u8),
            device: None,
        })
    }

    /// Takes over a vector's memory, without a copy.
    #[inline]
    pub fn from_vec<T: Native>(values: Vec<T>) -> Buffer {
        let mut values = ManuallyDrop::new(values);
        let size = Size::new(values.capacity() * size_of::<T>(), align_of::<T>().ilog2() as u8);
        Buffer { start: Address(values.as_mut_ptr().cast()), size, device: None }
    }

    /// Gives the memory to a vector of `len` elements, if the global allocator can take it back so.
    ///
    /// # Safety
    /// The buffer must start with `len` values of `T`.
    pub unsafe fn into_vec<T: Native>(self, len: usize) -> Result<Vec<T>, Buffer> {
        let bytes = self.bytes();
        let fits = bytes > 0 && bytes.is_multiple_of(size_of::<T>());
        if !fits || self.device.is_some() || self.size.align() != align_of::<T>() {
            return Err(self);
        }
        // SAFETY: the size and alignment are those of the allocation, and the caller vouches for `len`.
        Ok(unsafe {
            Vec::from_raw_parts(ManuallyDrop::new(self).start.0.cast(), len, bytes / size_of::<T>())
        })
    }

    /// The size of the allocation, which may be more than was asked for.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        self.size.bytes()
    }

    /// The first byte.
    #[inline]
    pub fn start(&self) -> Address {
        self.start
    }
}

impl Drop for Buffer {
    #[inline(always)]
    fn drop(&mut self) {
        /// It takes the fields and cannot unwind, so an array that is dropped need never be in memory.
        #[inline(never)]
        #[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
        unsafe extern "C" fn free(start: Address, size: Size, device: Option<Device>) {
            // SAFETY: each constructor records where its memory goes back to, and with what size and alignment.
            unsafe {
                match (size.class(), device) {
                    (Some(class), _) => small::give_back(start.0, class),
                    (_, Some(device)) => device.release(start, size.bytes()),
                    _ if size.bytes() == 0 => {}
                    _ => alloc::dealloc(
                        start.0,
                        alloc::Layout::from_size_align_unchecked(size.bytes(), size.align()),
                    ),
                }
            }
        }
        // SAFETY: the memory is this buffer's, and is freed once.
        unsafe {
            if !self.size.class().is_some_and(|class| small::keep(self.start.0, class)) {
                free(self.start, self.size, self.device);
            }
        }
    }
}
