//! Level 3: matrix products and triangular solves.
//!
//! [`gemm`] picks a route by shape. Most lead to [`blocked`], which cuts the product to fit the
//! caches and calls a [`tile`] kernel for each register-sized piece of the result.

pub(crate) mod batch;
mod blocked;
pub(crate) mod gemm;
pub(crate) mod integer;
mod interleaved;
pub(crate) mod narrow;
pub(crate) mod points;
pub(crate) mod symmetric;
mod tile;
pub(crate) mod triangular;

use std::ops::RangeBounds;

use ndium_host::options::Band;

use crate::Mat;

/// Up to this inner dimension, a single row or column of a small product is summed in the same order as
/// any other. LAPACK expects the same bits from a transformation however many columns it is applied to.
const SHORT: usize = 32;

/// Everything in `C = alpha A B + beta C` but `C`, of which only the elements in `keep` are touched.
#[derive(Clone, Copy)]
pub(crate) struct Product<'a, T> {
    pub alpha: T,
    pub a: Mat<'a, T>,
    pub b: Mat<'a, T>,
    /// Whether `a` and `b` stand for their conjugates.
    pub conj: [bool; 2],
    pub beta: T,
    pub keep: Band,
}

impl<'a, T: Copy> Product<'a, T> {
    #[inline(always)]
    pub fn new(alpha: T, a: Mat<'a, T>, b: Mat<'a, T>, conj: [bool; 2], beta: T) -> Self {
        Product { alpha, a, b, conj, beta, keep: Band::ALL }
    }

    /// The rows, the columns and the inner dimension.
    #[inline(always)]
    fn sizes(&self) -> [usize; 3] {
        [self.a.shape()[0], self.b.shape()[1], self.a.shape()[1]]
    }

    /// Whether the factors can be multiplied, into a matrix of this shape.
    #[inline(always)]
    fn gives(&self, [m, n]: [usize; 2]) -> bool {
        let ([rows, depth], [inner, cols]) = (self.a.shape(), self.b.shape());
        rows == m && cols == n && depth == inner
    }

    /// The number of multiplications.
    #[inline(always)]
    fn volume(&self) -> usize {
        let [m, n, k] = self.sizes();
        m.saturating_mul(n).saturating_mul(k)
    }

    /// The product for the transpose of `C`.
    #[inline(always)]
    fn t(self) -> Self {
        Product {
            a: self.b.t(),
            b: self.a.t(),
            conj: [self.conj[1], self.conj[0]],
            keep: self.keep.t(),
            ..self
        }
    }

    /// The product for a block of `C`.
    #[inline(always)]
    fn block(self, rows: std::ops::Range<usize>, cols: std::ops::Range<usize>) -> Self {
        let keep = self.keep.seen_from(rows.start, cols.start);
        Product { a: self.a.block(rows, ..), b: self.b.block(.., cols), keep, ..self }
    }

    /// The terms from one range of the inner dimension, with another `beta`.
    #[inline(always)]
    fn terms(self, inner: impl RangeBounds<usize> + Clone, beta: T) -> Self {
        Product { a: self.a.block(.., inner.clone()), b: self.b.block(inner, ..), beta, ..self }
    }
}

/// Panics unless a product of matrices with shapes `a` and `b` has shape `c`.
#[inline(always)]
fn check(routine: &str, a: [usize; 2], b: [usize; 2], c: [usize; 2]) {
    #[cold]
    fn mismatch(routine: &str, [m, k, l, n, p, q]: [usize; 6]) -> ! {
        panic!("{routine}: a {m}x{k} matrix times a {l}x{n} matrix does not give a {p}x{q} matrix")
    }
    if a[1] != b[0] || a[0] != c[0] || b[1] != c[1] {
        mismatch(routine, [a[0], a[1], b[0], b[1], c[0], c[1]]);
    }
}
