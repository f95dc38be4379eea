//! Matrices.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, RangeBounds};

use super::{StackView, VectorView, origin, origin_of_distinct, step, within};

/// A matrix under the borrow `B`. Element `(i, j)` lies `i * strides[0] + j * strides[1]` elements from the first.
#[derive(Debug)]
pub struct MatrixView<T, B> {
    pub(super) first: *const T,
    pub(super) shape: [usize; 2],
    pub(super) strides: [isize; 2],
    pub(super) borrow: PhantomData<B>,
}

views!(MatrixView: Mat, MatMut { first, shape, strides });

impl<'a, T> Mat<'a, T> {
    /// The matrix whose lowest address is the start of `data`. Panics if it does not fit.
    #[track_caller]
    pub fn new(data: &'a [T], shape: [usize; 2], strides: [isize; 2]) -> Self {
        Self::at(data.as_ptr().wrapping_add(origin(data.len(), shape, strides)), shape, strides)
    }

    /// The matrix whose rows follow each other in `data`. Panics if it does not fit.
    #[track_caller]
    pub fn row_major(data: &'a [T], shape: [usize; 2]) -> Self {
        Self::new(data, shape, [shape[1] as isize, 1])
    }

    /// The matrix whose columns follow each other in `data`. Panics if it does not fit.
    #[track_caller]
    pub fn col_major(data: &'a [T], shape: [usize; 2]) -> Self {
        Self::new(data, shape, [1, shape[0] as isize])
    }
}

impl<'a, T> MatMut<'a, T> {
    /// The matrix whose lowest address is the start of `data`. Panics if it does not fit, or overlaps itself.
    #[track_caller]
    pub fn new(data: &'a mut [T], shape: [usize; 2], strides: [isize; 2]) -> Self {
        Self::at(
            data.as_mut_ptr().wrapping_add(origin_of_distinct(data.len(), shape, strides)),
            shape,
            strides,
        )
    }

    /// The matrix whose rows follow each other in `data`. Panics if it does not fit.
    #[track_caller]
    pub fn row_major(data: &'a mut [T], shape: [usize; 2]) -> Self {
        Self::col_major(data, [shape[1], shape[0]]).t()
    }

    /// The matrix whose columns follow each other in `data`. Panics if it does not fit.
    #[track_caller]
    pub fn col_major(data: &'a mut [T], shape: [usize; 2]) -> Self {
        let strides = [1, shape[0] as isize];
        Self::at(data.as_mut_ptr().wrapping_add(origin(data.len(), shape, strides)), shape, strides)
    }

    /// Sets an element that may be uninitialised.
    #[inline(always)]
    #[track_caller]
    pub fn write(&mut self, index: [usize; 2], value: T) {
        // SAFETY: the index is checked against the shape, and the view is unique.
        unsafe { self.checked_ptr(index).cast_mut().write(value) }
    }
}

impl<T, B> MatrixView<T, B> {
    /// Borrows the matrix whose element `(0, 0)` is at `first`.
    ///
    /// # Safety
    /// The elements must meet the [invariants of a view](super) for as long as the borrow lasts.
    #[inline(always)]
    pub unsafe fn from_raw(first: *const T, shape: [usize; 2], strides: [isize; 2]) -> Self {
        Self::at(first, shape, strides)
    }

    #[inline(always)]
    pub(super) fn at(first: *const T, shape: [usize; 2], strides: [isize; 2]) -> Self {
        MatrixView { first, shape, strides, borrow: PhantomData }
    }

    /// The address of element `(i, j)`, which need not exist.
    #[inline(always)]
    pub fn ptr_at(&self, i: usize, j: usize) -> *const T {
        step(step(self.first, i, self.strides[0]), j, self.strides[1])
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.shape
    }

    /// The distances between rows and between columns, in elements.
    pub fn strides(&self) -> [isize; 2] {
        self.strides
    }

    /// Whether walking down a column is the shorter step in memory.
    #[inline(always)]
    pub fn runs_down(&self) -> bool {
        let ([m, n], [down, right]) = (self.shape, self.strides);
        n == 1 || (m > 1 && down.unsigned_abs() <= right.unsigned_abs())
    }

    /// The transpose.
    pub fn t(self) -> Self {
        Self::at(self.first, [self.shape[1], self.shape[0]], [self.strides[1], self.strides[0]])
    }

    /// The same rows, last first.
    pub fn reverse_rows(self) -> Self {
        let first = self.ptr_at(self.shape[0].saturating_sub(1), 0);
        Self::at(first, self.shape, [self.strides[0].wrapping_neg(), self.strides[1]])
    }

    /// The same columns, last first.
    pub fn reverse_cols(self) -> Self {
        self.t().reverse_rows().t()
    }

    /// The part in `rows` and `cols`. Like every method that takes indices, it panics on one that is out of range.
    #[inline(always)]
    #[track_caller]
    pub fn block(self, rows: impl RangeBounds<usize>, cols: impl RangeBounds<usize>) -> Self {
        let (rows, cols) = (within(rows, self.shape[0]), within(cols, self.shape[1]));
        Self::at(self.ptr_at(rows.start, cols.start), [rows.len(), cols.len()], self.strides)
    }

    /// The rows before `i`, and the rest.
    #[inline]
    #[track_caller]
    pub fn split_rows(self, i: usize) -> (Self, Self) {
        (Self { ..self }.block(..i, ..), self.block(i.., ..))
    }

    /// The columns before `j`, and the rest.
    #[inline]
    #[track_caller]
    pub fn split_cols(self, j: usize) -> (Self, Self) {
        (Self { ..self }.block(.., ..j), self.block(.., j..))
    }

    /// The four blocks around `(i, j)`: top left, top right, bottom left and bottom right.
    #[inline]
    #[track_caller]
    pub fn split(self, i: usize, j: usize) -> [Self; 4] {
        let (top, bottom) = self.split_rows(i);
        let (top, bottom) = (top.split_cols(j), bottom.split_cols(j));
        [top.0, top.1, bottom.0, bottom.1]
    }

    /// Column `j`.
    #[inline(always)]
    #[track_caller]
    pub fn col(self, j: usize) -> VectorView<T, B> {
        let column = self.block(.., j..=j);
        VectorView::at(column.first, column.shape[0], column.strides[0])
    }

    /// Row `i`.
    #[inline(always)]
    #[track_caller]
    pub fn row(self, i: usize) -> VectorView<T, B> {
        self.t().col(i)
    }

    /// The elements `(i, i)`.
    pub fn diagonal(self) -> VectorView<T, B> {
        VectorView::at(
            self.first,
            self.shape[0].min(self.shape[1]),
            self.strides[0].wrapping_add(self.strides[1]),
        )
    }

    /// Each row as a matrix of one column.
    pub fn into_rows(self) -> StackView<T, B> {
        let ([count, len], [step, stride]) = (self.shape, self.strides);
        StackView::at(self.first, [count, len, 1], [step, stride, 0])
    }

    #[inline(always)]
    #[track_caller]
    fn checked_ptr(&self, [i, j]: [usize; 2]) -> *const T {
        #[cold]
        #[track_caller]
        fn outside(i: usize, j: usize, m: usize, n: usize) -> ! {
            panic!("the index ({i}, {j}) is outside a {m}x{n} matrix")
        }
        if i >= self.shape[0] || j >= self.shape[1] {
            outside(i, j, self.shape[0], self.shape[1]);
        }
        self.ptr_at(i, j)
    }
}

impl<T, B> Index<[usize; 2]> for MatrixView<T, B> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, index: [usize; 2]) -> &T {
        // SAFETY: the index is checked against the shape, within which every element is valid.
        unsafe { &*self.checked_ptr(index) }
    }
}

impl<T> IndexMut<[usize; 2]> for MatMut<'_, T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, index: [usize; 2]) -> &mut T {
        // SAFETY: the index is checked against the shape, and the view is unique.
        unsafe { &mut *self.checked_ptr(index).cast_mut() }
    }
}
