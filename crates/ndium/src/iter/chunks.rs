//! Consecutive pieces along an axis.

use std::ops::Range;

use super::{Divisible, iterator};
use crate::view::Viewer;
use crate::{Element, View};

/// Views of so many positions along an axis, of which the last may have fewer. It is from [`chunks`](crate::ArrayRef::chunks).
pub struct Chunks<V> {
    pub(crate) numbers: Range<usize>,
    whole: V,
    axis: usize,
    size: usize,
    /// The extent and the stride of the axis.
    extent: usize,
    stride: isize,
}

iterator!([V: Viewer] Chunks<V>, numbers, |this, number| -> V {
    // SAFETY: it is the number of a chunk, and each comes once.
    unsafe { this.at(number) }
});

impl<V: Viewer> Chunks<V> {
    /// # Panics
    /// If `whole` lacks the axis, or `size` is zero.
    #[inline(always)]
    pub(crate) fn new(whole: V, axis: usize, size: usize) -> Self {
        // An empty array may have no memory to step through.
        let (extent, stride) =
            (whole.shape()[axis], if whole.is_empty() { 0 } else { whole.strides()[axis] });
        Chunks { numbers: 0..extent.div_ceil(size), whole, axis, size, extent, stride }
    }

    /// # Safety
    /// There is a chunk of this number, and if it can be written, no other view of it is in use.
    #[inline(always)]
    pub(crate) unsafe fn at(&self, number: usize) -> V {
        let start = number * self.size;
        let layout = self.whole.raw.layout().resized(self.axis, self.size.min(self.extent - start));
        // SAFETY: the caller's conditions.
        unsafe {
            self.whole.part(self.whole.first_address().wrapping_offset(start as isize * self.stride), layout)
        }
    }

    /// # Safety
    /// If the chunks can be written, none is taken from both.
    unsafe fn twin(&self, numbers: Range<usize>) -> Self {
        // SAFETY: the whole is used only to make the chunks.
        let whole = unsafe { self.whole.part(self.whole.first_address(), self.whole.raw.layout().clone()) };
        Chunks { numbers, whole, ..*self }
    }
}

impl<V: Viewer> Divisible for Chunks<V> {
    fn divide(self, len: usize) -> (Self, Self) {
        let Range { start, end } = self.numbers;
        let middle = end.min(start.saturating_add(len));
        // SAFETY: the ranges have no number in common.
        let rest = unsafe { self.twin(middle..end) };
        (Chunks { numbers: start..middle, ..self }, rest)
    }
}

impl<T: Element> Clone for Chunks<View<'_, T>> {
    fn clone(&self) -> Self {
        // SAFETY: the chunks cannot be written.
        unsafe { self.twin(self.numbers.clone()) }
    }
}
