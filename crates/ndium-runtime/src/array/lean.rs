//! A view that the compiler can keep in registers.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;

use super::DynView;

/// A [`DynView`] whose destructor is one test and one call.
///
/// That of a `DynView` has two of each, for its layout and its owner. The compiler does not inline so much on the path
/// that a panic takes, and a view whose address is passed to a call there must be in memory on every other path too.
pub struct LeanView<'a>(Guard, PhantomData<DynView<'a>>);

/// It has no lifetime, or the borrow checker would count dropping a view as a use of what that borrows.
struct Guard(ManuallyDrop<DynView<'static>>);

impl<'a> LeanView<'a> {
    /// The same view.
    #[inline(always)]
    pub fn new(view: DynView<'a>) -> Self {
        // SAFETY: only the lifetime changes, and this type gives it back.
        let view = unsafe { std::mem::transmute::<DynView<'a>, DynView<'static>>(view) };
        LeanView(Guard(ManuallyDrop::new(view)), PhantomData)
    }

    /// The same view.
    #[inline(always)]
    pub fn into_inner(self) -> DynView<'a> {
        // SAFETY: the original is not dropped.
        unsafe { ptr::read(&**ManuallyDrop::new(self)) }
    }
}

impl<'a> Deref for LeanView<'a> {
    type Target = DynView<'a>;

    #[inline(always)]
    fn deref(&self) -> &DynView<'a> {
        &self.0.0
    }
}

impl Drop for Guard {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        unsafe extern "C" fn release(copy: *mut DynView<'static>) {
            // SAFETY: the copy stands for the original, which is not dropped.
            unsafe { copy.drop_in_place() }
        }
        if !self.0.layout().is_inline() | !self.0.is_borrowed() {
            // SAFETY: the view is not used again.
            unsafe { release(&raw mut *ManuallyDrop::new(ptr::read(&*self.0))) }
        }
    }
}
