//! A box whose memory is from the thread's free lists.

use std::alloc::{Layout, handle_alloc_error};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use ndium_host::small::{self, Class};

/// An array or a view, as one word.
pub struct Boxed<T>(NonNull<T>);

impl<T> Boxed<T> {
    #[inline(always)]
    fn class() -> Class {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        Class::holding(size_of::<T>()).expect("what is boxed is small")
    }

    #[inline(always)]
    pub fn new(value: T) -> Self {
        let block =
            small::take(Self::class()).unwrap_or_else(|| handle_alloc_error(Layout::new::<T>())).cast();
        // SAFETY: the block is large enough, and aligned.
        unsafe { block.write(value) };
        Boxed(block)
    }

    #[inline(always)]
    pub fn into_inner(self) -> T {
        let block = ManuallyDrop::new(self).0;
        // SAFETY: the value is read once, and then the block is free.
        unsafe {
            let value = block.read();
            if !small::keep(block.as_ptr().cast(), Self::class()) {
                small::give_back(block.as_ptr().cast(), Self::class());
            }
            value
        }
    }
}

impl<T> Drop for Boxed<T> {
    fn drop(&mut self) {
        Boxed(self.0).into_inner();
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
