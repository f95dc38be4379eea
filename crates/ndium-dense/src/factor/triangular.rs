//! Triangular solves on working matrices.

use ndium_blas::Scalar;

use super::{PANEL, grain, half};
use crate::Triangle;
use crate::kernels::substitute;
use crate::padded::Block;
use crate::products::subtract_product;

/// One triangle of a square of `matrix`. With `unit`, its diagonal is taken to be ones.
pub struct Triangular<'a, T> {
    pub matrix: &'a Block<'a, T>,
    pub triangle: Triangle,
    pub unit: bool,
}

impl<T: Scalar> Triangular<'_, T> {
    /// Overwrites `b` with the solution, on several threads.
    pub fn solve(&self, b: &mut Block<T>) {
        b.share_columns(grain(b.cols(), b.rows() * b.rows() / 2), &|_, b| self.solve_from(0, b))
    }

    /// Solves with the square that starts at `[at, at]` and has as many rows as `b`.
    pub fn solve_from(&self, at: usize, mut b: Block<T>) {
        let n = b.rows();
        if n <= PANEL || b.cols() <= 2 {
            substitute(self.matrix, at, self.triangle, self.unit, b);
            return;
        }
        let (mut top, mut bottom) = b.split_rows(half(n));
        let (first, second) = (at..at + half(n), at + half(n)..at + n);
        if self.triangle == Triangle::Lower {
            self.solve_from(at, top.reborrow());
            subtract_product(self.matrix.view(second.clone(), first), top.mat(), bottom.reborrow());
            self.solve_from(second.start, bottom);
        } else {
            self.solve_from(second.start, bottom.reborrow());
            subtract_product(self.matrix.view(first, second), bottom.mat(), top.reborrow());
            self.solve_from(at, top);
        }
    }
}
