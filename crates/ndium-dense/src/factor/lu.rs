//! LU with partial pivoting, by recursion on the columns.

use ndium_blas::{Mat, Scalar};
use ndium_host::tuning::dense::{EXCHANGE_COST, LU_LEAF_BYTES};

use super::triangular::Triangular;
use super::{PANEL, grain, half};
use crate::Triangle;
use crate::failure::{Failure, Outcome};
use crate::kernels::lu_panel;
use crate::padded::{Block, Matrix, padded};
use crate::products::subtract_product;

/// Overwrites `a` with `L` and `U`. Step `k` exchanges row `k` with row `pivots[k]`.
pub fn factor<T: Scalar>(a: &mut Block<T>, pivots: &mut [usize]) {
    assert_eq!(pivots.len(), a.rows().min(a.cols()));
    let (rows, steps) = (a.rows(), pivots.len());
    // A panel passes over its columns at every step, so one that overflows the cache is cut further.
    let bytes = rows * a.cols() * size_of::<T>();
    let split = if steps > PANEL { half(steps) } else { padded::<T>(steps / 2) };
    if !(1..steps).contains(&split) || bytes <= LU_LEAF_BYTES[usize::from(steps <= PANEL)] {
        lu_panel(a.reborrow(), pivots);
        return;
    }
    let (mut left, mut right) = a.split_cols(split);
    let (early, late) = pivots.split_at_mut(split);
    factor(&mut left, early);
    right.share_columns(grain(right.cols(), rows * split), &|_, mut right| {
        exchange_rows(&mut right, early);
        let (mut top, bottom) = right.split_rows(split);
        Triangular { matrix: &left, triangle: Triangle::Lower, unit: true }.solve_from(0, top.reborrow());
        subtract_product(left.view(split..rows, 0..split), top.mat(), bottom);
    });
    factor(&mut right.corner(split, 0), late);
    left.corner(split, 0).share_columns(grain(split, EXCHANGE_COST * late.len()), &|_, mut left| {
        exchange_rows(&mut left, late)
    });
    late.iter_mut().for_each(|row| *row += split);
}

pub fn refuse_zero_pivots<T: Scalar>(factor: Mat<T>) -> Outcome {
    factor.diagonal().iter().position(|&pivot| pivot == T::ZERO).map_or(Ok(()), |k| Err(Failure::Pivot(k)))
}

fn exchange_rows<T: Scalar>(a: &mut Block<T>, pivots: &[usize]) {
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
pub fn solve<T: Scalar>(lu: &Block<T>, pivots: &[usize], b: &mut Block<T>) {
    b.share_columns(grain(b.cols(), b.rows() * b.rows()), &|_, mut b| {
        exchange_rows(&mut b, pivots);
        Triangular { matrix: lu, triangle: Triangle::Lower, unit: true }.solve_from(0, b.reborrow());
        Triangular { matrix: lu, triangle: Triangle::Upper, unit: false }.solve_from(0, b);
    })
}

/// `U^-1 L^-1 P`. Leaving the permutation until last keeps the zeros above the diagonal of `L^-1`.
pub fn inverse<T: Scalar>(lu: &Block<T>, pivots: &[usize]) -> Outcome<Matrix<T>> {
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
