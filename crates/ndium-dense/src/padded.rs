//! Column-major working matrices whose columns are padded with zeros to whole cache lines.
//!
//! The padding lets a kernel work in whole aligned vectors, with no tail: it starts on the line that
//! holds its first row, and its operands are zero in the rows that it must leave alone.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

use ndium_blas::{Mat, MatMut, Scalar};
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::streaming::LINE;
use ndium_host::threads;

use crate::failure::Outcome;

/// Rounds a number of rows up to whole cache lines.
#[inline(always)]
pub fn padded<T>(rows: usize) -> usize {
    rows.next_multiple_of(LINE / size_of::<T>())
}

/// The first row of the cache line that holds `row`.
#[inline(always)]
pub fn line_start<T>(row: usize) -> usize {
    row - row % (LINE / size_of::<T>())
}

/// Panics unless `len` elements fill whole cache lines, and so whole registers at every level.
#[inline(always)]
pub fn assert_lines<T>(len: usize) {
    assert!((len * size_of::<T>()).is_multiple_of(LINE));
}

/// The order of a matrix, which must be square.
#[inline]
#[track_caller]
pub fn order([rows, cols]: [usize; 2]) -> usize {
    assert!(rows == cols, "the matrix must be square, but is {rows}x{cols}");
    rows
}

/// An owned matrix. All access goes through [`Matrix::block`].
pub struct Matrix<T> {
    elements: Scratch<T>,
    rows: usize,
    cols: usize,
    stride: usize,
}

impl<T: Scalar> Matrix<T> {
    fn unpadded(rows: usize, cols: usize) -> Outcome<Self> {
        // Short columns cannot crowd a set of the cache, so they need no gaps.
        let stride =
            if rows <= 7 * LINE / size_of::<T>() { padded::<T>(rows) } else { leading_dimension::<T>(rows) };
        Ok(Matrix { elements: Scratch::stale(stride.saturating_mul(cols))?, rows, cols, stride })
    }

    /// A matrix of arbitrary values, for a caller that writes every element.
    pub fn stale(rows: usize, cols: usize) -> Outcome<Self> {
        let mut matrix = Self::unpadded(rows, cols)?;
        let (last, span) = (line_start::<T>(rows), padded::<T>(rows));
        if span > rows {
            for column in matrix.elements.chunks_exact_mut(matrix.stride) {
                column[last..][..LINE / size_of::<T>()].fill(T::ZERO);
            }
        }
        Ok(matrix)
    }

    pub fn zeros(rows: usize, cols: usize) -> Outcome<Self> {
        let mut matrix = Self::unpadded(rows, cols)?;
        matrix.elements.fill(T::ZERO);
        Ok(matrix)
    }

    /// Ones on the diagonal, and zeros elsewhere.
    pub fn identity(rows: usize, cols: usize) -> Outcome<Self> {
        let mut matrix = Self::zeros(rows, cols)?;
        (0..rows.min(cols)).for_each(|i| matrix.elements[i * matrix.stride + i] = T::ONE);
        Ok(matrix)
    }

    #[inline(always)]
    pub fn block(&mut self) -> Block<'_, T> {
        let Matrix { rows, cols, stride, .. } = *self;
        let first = self.elements.as_mut_ptr();
        Block { first, rows, cols, span: padded::<T>(rows), stride, borrow: PhantomData }
    }

    /// The padded columns of a matrix that has just `N`, for use as vectors.
    #[inline(always)]
    pub fn vectors<const N: usize>(&mut self) -> [&mut [T]; N] {
        let (span, stride) = (padded::<T>(self.rows), self.stride);
        let mut rest = &mut self.elements[..];
        std::array::from_fn(|_| {
            let (column, after) = std::mem::take(&mut rest).split_at_mut(stride);
            rest = after;
            &mut column[..span]
        })
    }
}

/// A unique borrow of a rectangle of a [`Matrix`], with the padding below it if it reaches the last row.
///
/// Invariant: for each `j < cols`, the `span` elements from `first + j * stride` belong to this block
/// alone, and `rows <= span <= stride`.
pub struct Block<'a, T> {
    first: *mut T,
    rows: usize,
    cols: usize,
    span: usize,
    stride: usize,
    borrow: PhantomData<&'a mut T>,
}

// SAFETY: a block is a unique borrow, like `&mut [T]`.
unsafe impl<T: Send> Send for Block<'_, T> {}
// SAFETY: a shared reference to a block gives only shared references to its elements.
unsafe impl<T: Sync> Sync for Block<'_, T> {}

impl<'a, T: Scalar> Block<'a, T> {
    /// # Safety
    /// Each column is padded with zeros to whole lines within its `stride`, and nothing else uses it during `'a`.
    #[inline(always)]
    pub unsafe fn from_raw(first: *mut T, [rows, cols]: [usize; 2], stride: usize) -> Self {
        Block { first, rows, cols, span: padded::<T>(rows), stride, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows
    }

    #[inline(always)]
    pub fn cols(&self) -> usize {
        self.cols
    }

    /// The number of rows, padding included.
    #[inline(always)]
    pub fn span(&self) -> usize {
        self.span
    }

    /// The address of the first element, and the distance between columns.
    #[inline(always)]
    pub fn raw(&mut self) -> (*mut T, usize) {
        (self.first, self.stride)
    }

    /// A second block over some of the same elements.
    ///
    /// # Safety
    /// While the result is in use, nothing else may write its elements, nor read them if it writes.
    #[inline(always)]
    unsafe fn alias(&self, rows: Range<usize>, cols: Range<usize>) -> Block<'a, T> {
        assert!(
            rows.start <= rows.end
                && rows.end <= self.rows
                && cols.start <= cols.end
                && cols.end <= self.cols
        );
        let bottom = if rows.end == self.rows { self.span } else { rows.end };
        Block {
            first: self.first.wrapping_add(rows.start + cols.start * self.stride),
            rows: rows.end - rows.start,
            cols: cols.end - cols.start,
            span: bottom - rows.start,
            ..*self
        }
    }

    #[inline(always)]
    pub fn reborrow(&mut self) -> Block<'_, T> {
        Block { ..*self }
    }

    #[inline(always)]
    pub fn part(&mut self, rows: Range<usize>, cols: Range<usize>) -> Block<'_, T> {
        // SAFETY: the result keeps `self` borrowed.
        unsafe { self.alias(rows, cols) }
    }

    /// The first `rows` rows, with the rest of their last cache line as padding. That rest must be zero.
    pub fn top(&mut self, rows: usize) -> Block<'_, T> {
        assert!(rows <= self.rows && padded::<T>(rows) <= self.span);
        Block { rows, span: padded::<T>(rows), ..*self }
    }

    /// Everything from `row` down and from `col` on.
    #[inline(always)]
    pub fn corner(&mut self, row: usize, col: usize) -> Block<'_, T> {
        self.part(row..self.rows, col..self.cols)
    }

    #[inline(always)]
    pub fn columns(&mut self, cols: Range<usize>) -> Block<'_, T> {
        self.part(0..self.rows, cols)
    }

    #[inline(always)]
    pub fn split_cols(&mut self, at: usize) -> (Block<'_, T>, Block<'_, T>) {
        // SAFETY: the two have no column in common, and keep `self` borrowed.
        unsafe { (self.alias(0..self.rows, 0..at), self.alias(0..self.rows, at..self.cols)) }
    }

    #[inline(always)]
    pub fn split_rows(&mut self, at: usize) -> (Block<'_, T>, Block<'_, T>) {
        // SAFETY: the two have no row in common, the padding goes to the second alone, and they keep
        // `self` borrowed.
        unsafe {
            (Block { span: at, ..self.alias(0..at, 0..self.cols) }, self.alias(at..self.rows, 0..self.cols))
        }
    }

    /// Column `j`, with its padding.
    #[inline(always)]
    pub fn col(&self, j: usize) -> &[T] {
        assert!(j < self.cols);
        // SAFETY: `j` is a column, whose `span` elements are this block's alone.
        unsafe { std::slice::from_raw_parts(self.first.wrapping_add(j * self.stride), self.span) }
    }

    /// Column `j`, with its padding.
    #[inline(always)]
    pub fn col_mut(&mut self, j: usize) -> &mut [T] {
        let [column] = self.cols_mut([j]);
        column
    }

    /// Several distinct columns, with their padding.
    #[inline(always)]
    pub fn cols_mut<const N: usize>(&mut self, which: [usize; N]) -> [&mut [T]; N] {
        for i in 0..N {
            assert!(which[i] < self.cols && (0..i).all(|before| which[before] != which[i]));
        }
        // SAFETY: the columns exist and are distinct, and the `span` elements of each are this block's alone.
        which.map(|j| unsafe {
            std::slice::from_raw_parts_mut(self.first.wrapping_add(j * self.stride), self.span)
        })
    }

    pub fn swap_cols(&mut self, i: usize, j: usize) {
        if i != j {
            let [x, y] = self.cols_mut([i, j]);
            x.swap_with_slice(y);
        }
    }

    /// Copies the rectangle of `source` that starts at `[row, col]` and has this block's shape.
    pub fn copy_from(&mut self, source: &Block<T>, [row, col]: [usize; 2]) {
        let rows = self.rows;
        (0..self.cols)
            .for_each(|j| self.col_mut(j)[..rows].copy_from_slice(&source.col(col + j)[row..][..rows]));
    }

    /// A rectangle for BLAS to read.
    #[inline(always)]
    pub fn view(&self, rows: Range<usize>, cols: Range<usize>) -> Mat<'_, T> {
        // SAFETY: the elements are only read, while `self` is borrowed.
        unsafe {
            let part = self.alias(rows, cols);
            Mat::from_raw(part.first, [part.rows, part.cols], [1, part.stride as isize])
        }
    }

    #[inline(always)]
    pub fn mat(&self) -> Mat<'_, T> {
        self.view(0..self.rows, 0..self.cols)
    }

    #[inline(always)]
    pub fn mat_mut(&mut self) -> MatMut<'_, T> {
        // SAFETY: the elements are distinct and this block's alone, and the result keeps `self` borrowed.
        unsafe { MatMut::from_raw(self.first, [self.rows, self.cols], [1, self.stride as isize]) }
    }

    /// Like [`Block::share_columns`], for work that may run out of memory.
    pub fn try_share_columns(
        &mut self,
        grain: usize,
        task: &(dyn Fn(usize, Block<T>) -> Outcome + Sync),
    ) -> Outcome {
        let whole = &*self;
        threads::try_for_each_range(self.cols, grain, &|cols| {
            // SAFETY: the ranges are disjoint, and `self` stays borrowed.
            task(cols.start, unsafe { whole.alias(0..whole.rows, cols) })
        })
    }

    /// Shares the columns among threads, in ranges that are multiples of `grain`. A task gets the index
    /// of its first column.
    pub fn share_columns(&mut self, grain: usize, task: &(dyn Fn(usize, Block<T>) + Sync)) {
        let whole = &*self;
        threads::for_each_range(self.cols, grain, &|cols| {
            // SAFETY: the ranges are disjoint, and `self` stays borrowed.
            task(cols.start, unsafe { whole.alias(0..whole.rows, cols) })
        });
    }
}

impl<T: Scalar> Index<[usize; 2]> for Block<'_, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, [i, j]: [usize; 2]) -> &T {
        &self.col(j)[i]
    }
}

impl<T: Scalar> IndexMut<[usize; 2]> for Block<'_, T> {
    #[inline(always)]
    fn index_mut(&mut self, [i, j]: [usize; 2]) -> &mut T {
        &mut self.col_mut(j)[i]
    }
}
