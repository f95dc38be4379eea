//! Views of the caller's arrays.
//!
//! # Safety
//! Each function needs its pointer to cover the elements that the other arguments describe, for `'a`. Where it makes a
//! unique view, those must be writable and overlap no other argument.

use ndium_blas::{Conj, Mat, MatMut, Stored, StoredMut, Strided, StridedMut, Triangle};

use crate::arguments::{Checked, In, Int, Layout, Op, Out};

/// With a negative increment, element 0 is the last in memory.
#[inline(always)]
pub(crate) unsafe fn vector<'a, T>(x: In<T>, len: usize, increment: isize) -> Strided<'a, T> {
    let first = x.wrapping_offset(len.saturating_sub(1) as isize * (-increment).max(0));
    // SAFETY: `x` covers `len` elements, of which `first` is the lowest or the highest.
    unsafe { Strided::from_raw(first, len, increment) }
}

/// The increment must not be 0, unless there is only one element.
#[inline(always)]
pub(crate) unsafe fn vector_mut<'a, T>(x: Out<T>, len: usize, increment: isize) -> StridedMut<'a, T> {
    // SAFETY: the elements are those of an output, and the increment keeps them distinct.
    unsafe { StridedMut::from_raw(vector(x, len, increment).as_ptr().cast_mut(), len, increment) }
}

impl Op {
    #[inline(always)]
    pub fn conj(self) -> Conj {
        (self == Op::Adjoint).into()
    }

    pub fn apply<T>(self, a: Stored<'_, T>) -> Stored<'_, T> {
        if self == Op::Plain { a } else { a.t() }
    }
}

/// A row-major array holds the column-major form of the transpose, in every storage scheme.
impl Layout {
    /// `op(A)`, which has shape `[m, n]`, but for conjugation.
    #[inline(always)]
    pub unsafe fn matrix<'a, T>(self, op: Op, a: In<T>, [m, n]: [usize; 2], lda: Int) -> Checked<Mat<'a, T>> {
        let by_columns = (self == Layout::ColMajor) == (op == Op::Plain);
        let strides = if by_columns { [1, lda.leading(m)?] } else { [lda.leading(n)?, 1] };
        // SAFETY: `a` covers the lines of this shape, `lda` apart.
        Ok(unsafe { Mat::from_raw(a, [m, n], strides) })
    }

    #[inline(always)]
    pub unsafe fn matrix_mut<'a, T>(self, a: Out<T>, shape: [usize; 2], lda: Int) -> Checked<MatMut<'a, T>> {
        // SAFETY: the elements are those of an output. The leading dimension is checked, so the lines are distinct.
        unsafe { Ok(MatMut::from_raw(a, shape, self.matrix(Op::Plain, a, shape, lda)?.strides())) }
    }

    pub unsafe fn triangle<'a, T>(
        self,
        triangle: Triangle,
        a: In<T>,
        n: usize,
        lda: Int,
    ) -> Checked<Stored<'a, T>> {
        // SAFETY: `a` covers a square of order `n`.
        Ok(Stored::triangle(unsafe { self.matrix(Op::Plain, a, [n, n], lda) }?, triangle))
    }

    pub unsafe fn band<'a, T>(
        self,
        a: In<T>,
        [m, n]: [usize; 2],
        [below, above]: [usize; 2],
        lda: Int,
    ) -> Checked<Stored<'a, T>> {
        // SAFETY: `a` covers a line of every diagonal for each column, or by rows for each row.
        let bands = |lines| unsafe { Layout::ColMajor.matrix(Op::Plain, a, [below + above + 1, lines], lda) };
        Ok(match self {
            Layout::ColMajor => Stored::band(bands(n)?, m, above),
            Layout::RowMajor => Stored::band(bands(m)?, n, below).t(),
        })
    }

    pub unsafe fn band_triangle<'a, T>(
        self,
        triangle: Triangle,
        a: In<T>,
        [n, k]: [usize; 2],
        lda: Int,
    ) -> Checked<Stored<'a, T>> {
        // SAFETY: `a` covers the main diagonal and `k` on one side of it.
        unsafe { self.band(a, [n, n], if triangle == Triangle::Lower { [k, 0] } else { [0, k] }, lda) }
    }

    pub unsafe fn packed<'a, T>(self, triangle: Triangle, a: In<T>, n: usize) -> Stored<'a, T> {
        // SAFETY: `a` covers a packed triangle of order `n`.
        let data = unsafe { vector(a, n * (n + 1) / 2, 1) };
        match self {
            Layout::ColMajor => Stored::packed(data, n, triangle),
            Layout::RowMajor => Stored::packed(data, n, triangle.t()).t(),
        }
    }

    pub unsafe fn packed_mut<'a, T>(self, triangle: Triangle, a: Out<T>, n: usize) -> StoredMut<'a, T> {
        // SAFETY: `a` is an output that covers a packed triangle of order `n`.
        let data = unsafe { vector_mut(a, n * (n + 1) / 2, 1) };
        match self {
            Layout::ColMajor => StoredMut::packed(data, n, triangle),
            Layout::RowMajor => StoredMut::packed(data, n, triangle.t()).t(),
        }
    }
}
