//! LU with partial pivoting, by recursion on the columns.

use ndium_blas::Mat;

use super::triangular::Triangular;
use super::{PANEL, grain, half};
use crate::Triangle;
use crate::error::{Fault, Outcome};
use crate::field::Field;
use crate::kernels::lu_panel;
use crate::products::subtract_product;
use crate::work::{Block, Buffer, Matrix, padded};

/// Overwrites `a` with `L` and `U`. Step `k` exchanged row `k` with the row at place `k` of the result.
pub fn factor<T: Field>(a: &mut Block<T>) -> Outcome<Buffer<usize>> {
    let mut pivots = Buffer::stale(a.rows().min(a.cols()))?;
    recurse(a.reborrow(), &mut pivots);
    Ok(pivots)
}

fn recurse<T: Field>(mut a: Block<T>, pivots: &mut [usize]) {
    let (rows, steps) = (a.rows(), pivots.len());
    // A panel passes over its columns at every step, so one that overflows the cache is cut further.
    let bytes = rows * a.cols() * size_of::<T>();
    let split = if steps > PANEL { half(steps) } else { padded::<T>(steps / 2) };
    if !(1..steps).contains(&split) || bytes <= if steps > PANEL { 8 << 10 } else { 128 << 10 } {
        lu_panel(a, pivots);
        return;
    }
    let (mut left, mut right) = a.split_cols(split);
    let (early, late) = pivots.split_at_mut(split);
    recurse(left.reborrow(), early);
    right.share_columns(grain(right.cols(), rows * split), &|_, mut right| {
        exchange_rows(&mut right, early);
        let (mut top, bottom) = right.split_rows(split);
        Triangular { matrix: &left, triangle: Triangle::Lower, unit: true }.solve_from(0, top.reborrow());
        subtract_product(left.view(split..rows, 0..split), top.mat(), bottom);
    });
    recurse(right.corner(split, 0), late);
    // An exchange costs about as much as 32 multiplications in a product.
    left.corner(split, 0)
        .share_columns(grain(split, 32 * late.len()), &|_, mut left| exchange_rows(&mut left, late));
    late.iter_mut().for_each(|row| *row += split);
}

pub fn refuse_zero_pivots<T: Field>(factor: Mat<T>) -> Outcome {
    if factor.diagonal().iter().any(|&pivot| pivot == T::ZERO) { Err(Fault::Singular) } else { Ok(()) }
}

pub fn exchange_rows<T: Field>(a: &mut Block<T>, pivots: &[usize]) {
    let whole = a.cols() / 4 * 4;
    for j in (0..whole).step_by(4) {
        let mut columns = a.cols_mut([j, j + 1, j + 2, j + 3]);
        for (k, &row) in pivots.iter().enumerate() {
            columns.iter_mut().for_each(|column| column.swap(k, row));
        }
    }
    for j in whole..a.cols() {
        let column = a.col_mut(j);
        pivots.iter().enumerate().for_each(|(k, &row)| column.swap(k, row));
    }
}

/// Overwrites `b` with the solution of `A x = b`.
pub fn solve<T: Field>(lu: &Block<T>, pivots: &[usize], b: &mut Block<T>) {
    b.share_columns(grain(b.cols(), b.rows() * b.rows()), &|_, mut b| {
        exchange_rows(&mut b, pivots);
        Triangular { matrix: lu, triangle: Triangle::Lower, unit: true }.solve_from(0, b.reborrow());
        Triangular { matrix: lu, triangle: Triangle::Upper, unit: false }.solve_from(0, b);
    })
}

/// `U^-1 L^-1 P`. Leaving the permutation until last keeps the zeros above the diagonal of `L^-1`.
pub fn inverse<T: Field>(lu: &Block<T>, pivots: &[usize]) -> Outcome<Matrix<T>> {
    let n = pivots.len();
    let mut inverse = Matrix::identity(n, n)?;
    let mut x = inverse.block();
    let width = (n / 8).next_multiple_of(PANEL).max(2 * PANEL);
    x.share_columns(width, &|first, mut x| {
        for j in (0..x.cols()).step_by(width) {
            let band = x.part(first + j..n, j..x.cols().min(j + width));
            Triangular { matrix: lu, triangle: Triangle::Lower, unit: true }.solve_from(first + j, band);
        }
    });
    Triangular { matrix: lu, triangle: Triangle::Upper, unit: false }.solve(&mut x);
    pivots.iter().enumerate().rev().for_each(|(k, &row)| x.swap_cols(k, row));
    Ok(inverse)
}
