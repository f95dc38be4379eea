//! Aligned memory from the system, on huge pages where that helps.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::streaming::LINE;

const HUGE_PAGE: usize = 2 << 20;

/// An aligned piece of an allocation, whose distance from the allocation's start is written before it.
///
/// Aligning by hand keeps to `malloc`'s fast path, which `posix_memalign` does not have.
pub struct Block {
    start: NonNull<u8>,
    size: usize,
}

// SAFETY: a block owns its bytes, and the allocator frees them from any thread.
unsafe impl Send for Block {}

impl Block {
    #[inline]
    fn alignment(size: usize) -> usize {
        if size >= HUGE_PAGE { HUGE_PAGE } else { LINE }
    }

    #[inline]
    fn layout(size: usize) -> Option<Layout> {
        Layout::from_size_align(size.checked_add(Block::alignment(size))?, align_of::<usize>()).ok()
    }

    /// `size` uninitialised bytes that start on a cache line, if the system has them.
    #[inline]
    pub fn new(size: usize) -> Option<Block> {
        Block::from(alloc::alloc, size)
    }

    /// The same, of zeros. Large ones cost no more, since the system's fresh pages are zero.
    pub fn zeroed(size: usize) -> Option<Block> {
        Block::from(alloc::alloc_zeroed, size)
    }

    #[inline(always)]
    fn from(allocate: unsafe fn(Layout) -> *mut u8, size: usize) -> Option<Block> {
        let alignment = Block::alignment(size);
        // SAFETY: the global allocator asks only that the layout's size is not zero, and it includes the alignment.
        let base = NonNull::new(unsafe { allocate(Block::layout(size)?) })?;
        let gap = alignment - base.addr().get() % alignment;
        // SAFETY: `base` is aligned to a word, so the gap is from one word to `alignment` long.
        let start = unsafe {
            base.add(gap).cast::<usize>().sub(1).write(gap);
            base.add(gap)
        };
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE {
            // SAFETY: the range is ours and starts on a page. This is advice, so failure is harmless.
            unsafe { libc::madvise(start.as_ptr().cast(), size, libc::MADV_HUGEPAGE) };
        }
        Some(Block { start, size })
    }

    /// The number of bytes.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// The first byte. The memory is the caller's until [`Block::from_raw`].
    #[inline]
    pub fn into_raw(self) -> NonNull<u8> {
        ManuallyDrop::new(self).start
    }

    /// # Safety
    /// `start` is from [`Block::into_raw`] on a block of `size` bytes, and is not used again.
    #[inline]
    pub unsafe fn from_raw(start: *mut u8, size: usize) -> Block {
        // SAFETY: a block's start is not null.
        Block { start: unsafe { NonNull::new_unchecked(start) }, size }
    }
}

impl Drop for Block {
    #[inline]
    fn drop(&mut self) {
        let layout = Block::layout(self.size).expect("the block was allocated with this layout");
        // SAFETY: `new` wrote the gap, which leads back to the allocation.
        unsafe { alloc::dealloc(self.start.sub(self.start.cast::<usize>().sub(1).read()).as_ptr(), layout) };
    }
}

/// Has `malloc` return its free pages to the system. glibc's keeps those of blocks up to 32 MiB otherwise.
pub(crate) fn return_free_pages() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` has no conditions.
    unsafe {
        libc::malloc_trim(0)
    };
}
