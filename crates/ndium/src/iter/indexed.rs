//! Elements with their indices.

use std::ptr;

use ndium_core::Layout;
use ndium_core::layout::PerAxis;

use super::walk::Walk;
use super::{Divisible, Iter, IterMut};
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, Error, IndexType, OrPanic, ViewMut};

/// Indices as the offsets of a layout, in which each axis has some bits of its own.
///
/// So the loops that move through elements move through indices too, in any order, and reading one back needs no division.
pub(crate) struct Packing<I> {
    pub layout: Layout,
    /// The number of bits of each axis.
    widths: I,
}

impl<I: IndexType> Packing<I> {
    /// The address that stands for the first index.
    pub const ORIGIN: *mut u8 = ptr::without_provenance_mut(1);

    #[track_caller]
    pub fn new(op: &'static str, shape: &[usize]) -> Self {
        let width = |axis: usize| shape[axis].next_power_of_two().ilog2() as usize;
        let widths = I::for_shape(op, shape, width);
        let stride =
            |axis: usize| 1isize.checked_shl((axis + 1..shape.len()).map(width).sum::<usize>() as u32);
        let strides = (0..shape.len()).map(stride).collect::<Option<PerAxis<_>>>();
        let strides =
            strides.ok_or_else(|| Error::shape(op, "there are too many elements to index", &[shape]));
        Packing { layout: Layout::strided(op, shape, &strides.or_panic()).or_panic(), widths }
    }

    #[inline(always)]
    pub fn unpack(&self, at: *mut u8) -> I {
        let offset = at.addr() - Self::ORIGIN.addr();
        let widths = self.widths.extents();
        I::from_fn(widths.len(), |axis| {
            let shifted = offset >> widths[axis + 1..].iter().sum::<usize>();
            if axis == 0 { shifted } else { shifted & ((1 << widths[axis]) - 1) }
        })
    }
}

/// The items of an iterator over elements, each after its index. It is from [`ArrayRef::indexed_iter`].
pub struct Indexed<I, E> {
    offsets: Walk<u8>,
    packing: Packing<I>,
    elements: E,
}

impl<I: IndexType, E> Indexed<I, E> {
    #[inline(always)]
    fn new(packing: Packing<I>, elements: E) -> Self {
        Indexed { offsets: Walk::new(Packing::<I>::ORIGIN, &packing.layout), packing, elements }
    }
}

impl<I: IndexType, E: Divisible> Iterator for Indexed<I, E> {
    type Item = (I, E::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.packing.unpack(self.offsets.next()?), self.elements.next()?))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        let (offset, element) = (self.offsets.nth(n), self.elements.nth(n));
        Some((self.packing.unpack(offset?), element?))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.elements.size_hint()
    }
}

impl<I: IndexType, E: Divisible> DoubleEndedIterator for Indexed<I, E> {
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        self.nth_back(0)
    }

    #[inline]
    fn nth_back(&mut self, n: usize) -> Option<Self::Item> {
        let (offset, element) = (self.offsets.nth_back(n), self.elements.nth_back(n));
        Some((self.packing.unpack(offset?), element?))
    }
}

impl<I: IndexType, E: Divisible> ExactSizeIterator for Indexed<I, E> {}
impl<I: IndexType, E: Divisible> std::iter::FusedIterator for Indexed<I, E> {}

impl<I, E: std::fmt::Debug> std::fmt::Debug for Indexed<I, E> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Indexed").field(&self.elements).finish()
    }
}

impl<I: IndexType, E: Divisible> Divisible for Indexed<I, E> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        let (offsets, (elements, later)) = (self.offsets.split_off(len), self.elements.divide(len));
        let packing = Packing { layout: self.packing.layout.clone(), widths: self.packing.widths.clone() };
        (Indexed { elements, ..self }, Indexed { offsets, packing, elements: later })
    }
}

impl<T: Element> ArrayRef<T> {
    /// [`iter`](Self::iter), with each element after its index. The pattern that takes the index gives its [type](IndexType).
    ///
    /// ```
    /// let a = ndium::array![[0, 7], [8, 0]];
    /// let nonzero: Vec<_> = a.indexed_iter().filter(|(_, x)| **x != 0).map(|((i, j), _)| (i, j)).collect();
    /// assert_eq!(nonzero, [(0, 1), (1, 0)]);
    /// assert_eq!(a.row(1).indexed_iter::<usize>().last(), Some((1, &0)));
    /// ```
    ///
    /// # Panics
    /// If that type does not have one position for each axis, or the array is not on the CPU.
    #[doc(alias = "ndenumerate")]
    #[inline(always)]
    #[track_caller]
    pub fn indexed_iter<I: IndexType>(&self) -> Indexed<I, Iter<'_, T>> {
        Indexed::new(Packing::new("indexed_iter", self.shape()), self.iter_for("indexed_iter"))
    }
}

impl_writable! {
    /// [`indexed_iter`](ArrayRef::indexed_iter), to write.
    #[inline(always)]
    #[track_caller]
    pub fn indexed_iter_mut<I: IndexType>(&mut self) -> Indexed<I, IterMut<'_, T>> {
        Indexed::new(Packing::new("indexed_iter_mut", self.shape()), self.iter_mut())
    }
}
