//! A matrix in compressed columns.

use std::ops::Range;

use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use ndium_host::shortage::{collected, filled, reserve};
use num_complex::Complex;

use crate::{Fault, Result};

/// The scalars that faer is instantiated for: `f64`, or a complex number of it.
pub trait Value: ndium_host::scalar::Scalar<Real = f64> + faer::traits::ComplexField {
    /// The product with `2^exponent`, which need not be in range itself.
    #[inline]
    fn shifted(self, exponent: i32) -> Self {
        let im = if Self::COMPLEX { libm::scalbn(self.im(), exponent) } else { 0.0 };
        Self::from_parts(libm::scalbn(self.re(), exponent), im)
    }
}

impl Value for f64 {}
impl Value for Complex<f64> {}

/// A matrix in compressed columns. Arrays that disagree are a bug in the caller, and cause a panic.
pub struct Matrix<T> {
    /// The numbers of rows and columns.
    pub shape: [usize; 2],
    /// The first entry of each column, and then the number of entries.
    pub starts: Vec<usize>,
    /// The row of each entry, ascending within each column.
    pub rows: Vec<usize>,
    /// The value of each entry.
    pub values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    fn span(&self, column: usize) -> Range<usize> {
        self.starts[column]..self.starts[column + 1]
    }

    /// The rows and values of a column's entries.
    pub(crate) fn column(&self, column: usize) -> impl ExactSizeIterator<Item = (usize, T)> {
        self.rows[self.span(column)].iter().copied().zip(self.values[self.span(column)].iter().copied())
    }

    pub(crate) fn get(&self, row: usize, column: usize) -> Option<T> {
        let found = self.rows[self.span(column)].binary_search(&row).ok()?;
        Some(self.values[self.starts[column] + found])
    }

    /// The matrix of what `change(row, column, value)` gives for each entry, without those where it gives nothing.
    pub(crate) fn rebuilt<U>(
        &self,
        mut change: impl FnMut(usize, usize, T) -> Option<U>,
    ) -> Result<Matrix<U>> {
        let (mut starts, mut rows, mut values) = (filled(self.starts.len(), 0)?, Vec::new(), Vec::new());
        reserve(&mut rows, self.rows.len())?;
        reserve(&mut values, self.rows.len())?;
        for j in 0..self.shape[1] {
            for (i, value) in self.column(j) {
                if let Some(value) = change(i, j, value) {
                    rows.push(i);
                    values.push(value);
                }
            }
            starts[j + 1] = rows.len();
        }
        Ok(Matrix { shape: self.shape, starts, rows, values })
    }

    /// The number of entries in each row.
    pub(crate) fn row_lengths(&self) -> Result<Vec<usize>> {
        let mut lengths = filled(self.shape[0], 0)?;
        self.rows.iter().for_each(|&i| lengths[i] += 1);
        Ok(lengths)
    }

    pub(crate) fn transposed(&self) -> Result<Matrix<T>> {
        // Each row is filled from its end, which leaves its start behind.
        let mut starts = filled(self.shape[0] + 1, 0)?;
        self.rows.iter().for_each(|&i| starts[i] += 1);
        (0..self.shape[0]).for_each(|i| starts[i + 1] += starts[i]);
        let (mut rows, mut values) = (filled(self.rows.len(), 0)?, collected(self.values.iter().copied())?);
        for j in (0..self.shape[1]).rev() {
            for (i, value) in self.column(j) {
                starts[i] -= 1;
                (rows[starts[i]], values[starts[i]]) = (j, value);
            }
        }
        Ok(Matrix { shape: [self.shape[1], self.shape[0]], starts, rows, values })
    }

    pub(crate) fn pattern(&self) -> SymbolicSparseColMatRef<'_, usize> {
        SymbolicSparseColMatRef::new_checked(self.shape[0], self.shape[1], &self.starts, None, &self.rows)
    }

    pub(crate) fn for_faer(&self) -> SparseColMatRef<'_, usize, T> {
        SparseColMatRef::new(self.pattern(), &self.values)
    }
}

/// Takes `a x`, or `a^H x`, from `residual`, and adds the sizes of the terms to `sizes`.
pub fn subtract_product<T: Value>(
    a: &Matrix<T>,
    adjoint: bool,
    x: &[T],
    residual: &mut [T],
    sizes: &mut [f64],
) {
    for j in 0..a.shape[1] {
        for (i, value) in a.column(j) {
            let (to, term) = if adjoint { (j, value.conj() * x[i]) } else { (i, value * x[j]) };
            residual[to] -= term;
            sizes[to] += term.abs1();
        }
    }
}

/// `(a + a^H) / 2`, for a matrix that is Hermitian within `tolerance`, relative to its diagonal.
pub fn hermitian_part<T: Value>(a: &Matrix<T>, tolerance: f64) -> Result<Matrix<T>> {
    let roots = collected((0..a.shape[1]).map(|j| a.get(j, j).map_or(0.0, |x| x.largest_part().sqrt())))?;
    let mut lopsided = None;
    let part = a.rebuilt(|i, j, value| {
        let mirrored = a.get(j, i).map(T::conj);
        let excess = value - mirrored.unwrap_or(T::ZERO);
        if excess.largest_part() > tolerance * roots[i] * roots[j] {
            lopsided.get_or_insert([i, j]);
        }
        mirrored.map(|_| value - excess.scale(0.5))
    })?;
    lopsided.map_or(Ok(part), |index| Err(Fault::NotHermitian(index)))
}
