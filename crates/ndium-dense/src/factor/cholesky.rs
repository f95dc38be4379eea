//! The Cholesky factorisation `L L^H`, by recursion on the columns.

use ndium_blas::Scalar;
use ndium_host::tuning::dense::CHOLESKY_LEAF_BYTES;

use super::{PANEL, grain, half};
use crate::kernels::cholesky_panel;
use crate::padded::Block;
use crate::products::subtract_outer;

/// Overwrites the lower triangle of the square at the top of `a` with `L`, spoils the rest of it, and solves for the
/// rows below it. It stops with the index of the first pivot `k` that is not above `floors[k]`.
pub fn factor<T: Scalar>(mut a: Block<T>, floors: &[f64]) -> Result<(), usize> {
    let (rows, cols) = (a.rows(), a.cols());
    if cols <= PANEL || rows * cols * size_of::<T>() <= CHOLESKY_LEAF_BYTES {
        return cholesky_panel(a, floors);
    }
    let split = half(cols);
    let (mut left, mut right) = a.split_cols(split);
    factor(left.reborrow(), floors)?;

    // Bands of columns, each from its diagonal down, skip most of the upper triangle.
    let width = (rows / 8).next_multiple_of(PANEL).max(2 * PANEL);
    let shared = grain(right.cols(), (rows - split) * split) < right.cols();
    right.share_columns(if shared { width } else { cols }, &|first, mut right| {
        for j in (0..right.cols()).step_by(width) {
            let (top, band) = (split + first + j, j..right.cols().min(j + width));
            let beside = left.view(top..top + band.len(), 0..split);
            subtract_outer(left.view(top..rows, 0..split), beside, right.part(top..rows, band));
        }
    });
    factor(right.corner(split, 0), &floors[split..]).map_err(|k| split + k)
}
