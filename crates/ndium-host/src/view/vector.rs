//! Vectors.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};
use std::slice;

use super::{MatrixView, origin, origin_of_distinct, step, within};

/// A vector under the borrow `B`. Element `i` lies `i * stride` elements from the first.
#[derive(Debug)]
pub struct VectorView<T, B> {
    first: *const T,
    len: usize,
    stride: isize,
    borrow: PhantomData<B>,
}

views!(VectorView: Strided, StridedMut { first, len, stride });

impl<'a, T> Strided<'a, T> {
    /// The vector whose lowest address is the start of `data`. Panics if it does not fit.
    #[track_caller]
    pub fn new(data: &'a [T], len: usize, stride: isize) -> Self {
        Self::at(data.as_ptr().wrapping_add(origin(data.len(), [len], [stride])), len, stride)
    }

    /// The elements, if they follow each other in memory.
    pub fn as_slice(self) -> Option<&'a [T]> {
        if self.len == 0 {
            return Some(&[]);
        }
        // SAFETY: the slice holds exactly the elements of `self`.
        (self.stride == 1 || self.len == 1).then(|| unsafe { slice::from_raw_parts(self.first, self.len) })
    }

    /// The elements in order.
    pub fn iter(self) -> impl DoubleEndedIterator<Item = &'a T> + ExactSizeIterator {
        // SAFETY: each index is below the length, within which every element is valid.
        (0..self.len).map(move |i| unsafe { &*step(self.first, i, self.stride) })
    }
}

impl<'a, T> StridedMut<'a, T> {
    /// The vector whose lowest address is the start of `data`. Panics if it does not fit, or overlaps itself.
    #[track_caller]
    pub fn new(data: &'a mut [T], len: usize, stride: isize) -> Self {
        Self::at(data.as_mut_ptr().wrapping_add(origin_of_distinct(data.len(), [len], [stride])), len, stride)
    }

    /// The elements in order.
    pub fn iter_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut T> + ExactSizeIterator {
        let VectorView { first, len, stride, .. } = *self;
        // SAFETY: each index is below the length and comes once, and the elements of a unique view are distinct.
        (0..len).map(move |i| unsafe { &mut *step(first, i, stride).cast_mut() })
    }

    /// Sets each element, which may be uninitialised, to `value` of its index.
    #[inline(always)]
    pub fn fill_with(&mut self, mut value: impl FnMut(usize) -> T) {
        // SAFETY: each index is below the length, and the view is unique.
        (0..self.len).for_each(|i| unsafe { step(self.first, i, self.stride).cast_mut().write(value(i)) });
    }
}

impl<T, B> VectorView<T, B> {
    /// Borrows the vector whose element 0 is at `first`.
    ///
    /// # Safety
    /// The elements must meet the [invariants of a view](super) for as long as the borrow lasts.
    #[inline(always)]
    pub unsafe fn from_raw(first: *const T, len: usize, stride: isize) -> Self {
        Self::at(first, len, stride)
    }

    #[inline(always)]
    pub(super) fn at(first: *const T, len: usize, stride: isize) -> Self {
        VectorView { first, len, stride, borrow: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The distance between neighbours, in elements.
    pub fn stride(&self) -> isize {
        self.stride
    }

    /// The elements in `range`. Panics if it reaches outside.
    #[inline(always)]
    #[track_caller]
    pub fn part(self, range: impl RangeBounds<usize>) -> Self {
        let range = within(range, self.len);
        Self::at(step(self.first, range.start, self.stride), range.len(), self.stride)
    }

    /// The elements before `i`, and the rest. Panics if `i` exceeds the length.
    #[inline]
    #[track_caller]
    pub fn split(self, i: usize) -> (Self, Self) {
        (Self { ..self }.part(..i), self.part(i..))
    }

    /// The same elements, last first.
    pub fn reversed(self) -> Self {
        Self::at(
            step(self.first, self.len.saturating_sub(1), self.stride),
            self.len,
            self.stride.wrapping_neg(),
        )
    }

    /// The vector as a matrix of one column.
    pub fn into_col(self) -> MatrixView<T, B> {
        MatrixView::at(self.first, [self.len, 1], [self.stride, 0])
    }

    /// The vector cut into the columns of a matrix. Panics unless that has as many elements.
    #[track_caller]
    pub fn into_cols(self, shape @ [m, n]: [usize; 2]) -> MatrixView<T, B> {
        assert_eq!(m.checked_mul(n), Some(self.len));
        MatrixView::at(self.first, shape, [self.stride, self.stride.wrapping_mul(m as isize)])
    }
}

impl<'a, T> From<&'a [T]> for Strided<'a, T> {
    fn from(data: &'a [T]) -> Self {
        Self::at(data.as_ptr(), data.len(), 1)
    }
}

impl<'a, T> From<&'a mut [T]> for StridedMut<'a, T> {
    fn from(data: &'a mut [T]) -> Self {
        Self::at(data.as_mut_ptr(), data.len(), 1)
    }
}

impl<T, B> Index<usize> for VectorView<T, B> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, i: usize) -> &T {
        // SAFETY: `part` checks the index against the length, within which every element is valid.
        unsafe { &*Self { ..*self }.part(i..=i).first }
    }
}

impl<T> IndexMut<usize> for StridedMut<'_, T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, i: usize) -> &mut T {
        // SAFETY: `part` checks the index against the length, and the view is unique.
        unsafe { &mut *self.as_mut().part(i..=i).as_mut_ptr() }
    }
}
