//! Stacks of matrices with one shape and one pair of strides.

use std::marker::PhantomData;
use std::ops::RangeBounds;

use super::{Mat, MatrixView, origin, origin_of_distinct, step, within};

/// Matrices under the borrow `B`. Matrix `i` starts `i * step` elements from the first.
#[derive(Debug)]
pub struct StackView<T, B> {
    first: *const T,
    count: usize,
    step: isize,
    shape: [usize; 2],
    strides: [isize; 2],
    borrow: PhantomData<B>,
}

views!(StackView: Stack, StackMut { first, count, step, shape, strides });

impl<'a, T> Stack<'a, T> {
    /// The stack whose lowest address is the start of `data`. The first of the three axes counts the
    /// matrices. Panics if it does not fit.
    #[track_caller]
    pub fn new(data: &'a [T], shape: [usize; 3], strides: [isize; 3]) -> Self {
        Self::at(data.as_ptr().wrapping_add(origin(data.len(), shape, strides)), shape, strides)
    }

    /// `matrix`, `count` times over.
    pub fn repeat(matrix: Mat<'a, T>, count: usize) -> Self {
        StackView { count, ..matrix.into() }
    }
}

impl<'a, T> StackMut<'a, T> {
    /// Like [`Stack::new`], and also panics if the stack overlaps itself.
    #[track_caller]
    pub fn new(data: &'a mut [T], shape: [usize; 3], strides: [isize; 3]) -> Self {
        Self::at(
            data.as_mut_ptr().wrapping_add(origin_of_distinct(data.len(), shape, strides)),
            shape,
            strides,
        )
    }
}

impl<T, B> StackView<T, B> {
    /// Borrows `count` matrices laid out like `first`, each `step` elements after the one before.
    ///
    /// # Safety
    /// The elements of all of them together must meet the [invariants of a view](super) while the borrow lasts.
    pub unsafe fn from_raw(first: MatrixView<T, B>, count: usize, step: isize) -> Self {
        StackView { count, step, ..first.into() }
    }

    pub(super) fn at(
        first: *const T,
        [count, shape @ ..]: [usize; 3],
        [step, strides @ ..]: [isize; 3],
    ) -> Self {
        StackView { first, count, step, shape, strides, borrow: PhantomData }
    }

    /// The number of matrices.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The distance between matrices, in elements.
    pub fn step(&self) -> isize {
        self.step
    }

    /// The shape of each matrix.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The strides of each matrix.
    pub fn strides(&self) -> [isize; 2] {
        self.strides
    }

    /// The transpose of each matrix.
    pub fn t(self) -> Self {
        StackView {
            shape: [self.shape[1], self.shape[0]],
            strides: [self.strides[1], self.strides[0]],
            ..self
        }
    }

    /// The matrices in `range`. Panics if it reaches outside.
    #[inline(always)]
    #[track_caller]
    pub fn part(self, range: impl RangeBounds<usize>) -> Self {
        let range = within(range, self.count);
        StackView { first: step(self.first, range.start, self.step), count: range.len(), ..self }
    }

    /// Matrix `i`. Panics if there is none.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, i: usize) -> MatrixView<T, B> {
        let one = self.part(i..=i);
        MatrixView::at(one.first, one.shape, one.strides)
    }
}

impl<T, B> From<MatrixView<T, B>> for StackView<T, B> {
    fn from(MatrixView { first, shape, strides, borrow }: MatrixView<T, B>) -> Self {
        StackView { first, count: 1, step: 0, shape, strides, borrow }
    }
}
