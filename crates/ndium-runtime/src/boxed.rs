//! A box whose memory is from the thread's free lists.

use std::alloc::{Layout, handle_alloc_error};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use ndium_host::small::{self, Class};

/// A small value on the heap, at a fraction of the cost of a `Box`.
pub struct Boxed<T>(NonNull<T>);

// SAFETY: it owns its value, as a `Box` does, and any thread can free the block.
unsafe impl<T: Send> Send for Boxed<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Boxed<T> {}

impl<T> Boxed<T> {
    #[inline(always)]
    fn class() -> Class {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        Class::holding(size_of::<T>()).expect("what is boxed is small")
    }

    #[inline(always)]
    pub fn new(value: T) -> Self {
        // A value that might have to be dropped here would be built on the stack, and then copied.
        let value = ManuallyDrop::new(value);
        let block =
            small::take(Self::class()).unwrap_or_else(|| handle_alloc_error(Layout::new::<T>())).cast();
        // SAFETY: the block is large enough, and aligned.
        unsafe { block.write(ManuallyDrop::into_inner(value)) };
        Boxed(block)
    }

    #[inline(always)]
    pub fn into_inner(self) -> T {
        /// Frees the block after the value has been returned, so that the value is copied only once.
        struct Emptied<T>(NonNull<T>);

        impl<T> Drop for Emptied<T> {
            #[inline(always)]
            fn drop(&mut self) {
                // SAFETY: the value has been moved out.
                unsafe { Boxed::free(self.0) }
            }
        }
        let block = Emptied(ManuallyDrop::new(self).0);
        // SAFETY: the value is read once.
        unsafe { block.0.read() }
    }

    /// # Safety
    /// The block is a box's, and is not used again.
    #[inline(always)]
    unsafe fn free(block: NonNull<T>) {
        #[cold]
        unsafe extern "C" fn give_back<T>(block: NonNull<T>) {
            // SAFETY: as below.
            unsafe { small::give_back(block.as_ptr().cast(), Boxed::<T>::class()) }
        }
        // SAFETY: the caller's condition.
        unsafe {
            if !small::keep(block.as_ptr().cast(), Self::class()) {
                give_back(block);
            }
        }
    }
}

impl<T> Drop for Boxed<T> {
    #[inline(always)]
    fn drop(&mut self) {
        /// It takes the pointer and cannot unwind, so whatever holds the box can stay in registers.
        #[inline(never)]
        unsafe extern "C" fn destroy<T>(block: NonNull<T>) {
            // SAFETY: the value is dropped once, and then the block is free.
            unsafe {
                block.drop_in_place();
                Boxed::free(block);
            }
        }
        // SAFETY: the box is not used again.
        unsafe { destroy(self.0) }
    }
}

impl<T> Deref for Boxed<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: the box owns the value.
        unsafe { self.0.as_ref() }
    }
}

impl<T> DerefMut for Boxed<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the box owns the value.
        unsafe { self.0.as_mut() }
    }
}
