//! The growth that spoils partial pivoting, and the pivoting that avoids it.
//!
//! The errors of elimination are in proportion to the elements of `U`, which partial pivoting lets double
//! at every step. That is rare, but boundary value problems and integral equations can cause it,
//! and the solution of a well-conditioned system then has no correct digit.

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;

use crate::checked::error::Checked;
use crate::padded::Block;

/// The most by which an element of `U` may exceed the largest in its column of `A`. Hadamard matrices reach `n`
/// with any pivoting, and random ones stay far below that.
#[inline(always)]
pub fn limit(n: usize) -> f64 {
    8.0 * n as f64
}

/// Up to this order, doubling at every step stays within the [`limit`].
pub const SAFE_ORDER: usize = 6;

/// Overwrites a square `a` with `L` and `U`, where each pivot is the largest in its row as well as in its
/// column (rook pivoting). It writes the exchanges of `rows`, and returns those of columns. It is not blocked, so it
/// is slow.
#[cold]
pub fn factor_with_rook<T: Scalar>(a: &mut Block<T>, rows: &mut [usize]) -> Checked<Scratch<usize>> {
    let n = a.cols();
    let mut cols = Scratch::stale(n)?;
    for k in 0..n {
        [rows[k], cols[k]] = rook(a, k);
        a.swap_cols(k, cols[k]);
        (0..n).for_each(|j| a.col_mut(j).swap(k, rows[k]));
        let pivot = a[[k, k]];
        if pivot == T::ZERO {
            continue;
        }
        a.col_mut(k)[k + 1..n].iter_mut().for_each(|x| *x = x.divide(pivot));
        for j in k + 1..n {
            let [multipliers, column] = a.cols_mut([k, j]);
            let top = column[k];
            column[k + 1..n].iter_mut().zip(&multipliers[k + 1..]).for_each(|(x, &l)| *x -= l * top);
        }
    }
    Ok(cols)
}

/// Climbs from `[k, k]`, by columns and rows in turn, to an element that is the largest in both.
fn rook<T: Scalar>(a: &Block<T>, k: usize) -> [usize; 2] {
    let larger =
        |best: [usize; 2], next: [usize; 2]| if a[next].size() > a[best].size() { next } else { best };
    let mut index = [k, k];
    loop {
        let in_column = (k..a.cols()).map(|i| [i, index[1]]).fold(index, larger);
        index = (k..a.cols()).map(|j| [in_column[0], j]).fold(in_column, larger);
        if index == in_column {
            return index;
        }
    }
}
