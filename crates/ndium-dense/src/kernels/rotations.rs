//! Applies the rotations of one QR step to a matrix of vectors.

use ndium_host::multiversion;
use ndium_host::vector::{Registers, Vector};

use crate::padded::{Block, assert_lines};

multiversion! {
    fn chain_kernel[][] = chain_at(vectors: Block<f64>, rotations: &[[f64; 2]]);
}

/// For each `i` in turn, replaces columns `x = i` and `y = i + 1` with `c x + s y` and `c y - s x`, where
/// `[c, s]` is `rotations[i]`.
#[inline]
pub fn rotate_chain(vectors: Block<f64>, rotations: &[[f64; 2]]) {
    assert_lines::<f64>(vectors.span());
    let rotations = &rotations[..vectors.cols() - 1];
    if vectors.rows() > 0 {
        // SAFETY: the columns are whole lines, and there is one more of them than rotations.
        unsafe { chain_kernel()(vectors, rotations) }
    }
}

#[inline(always)]
unsafe fn chain_at<I: Registers>(mut vectors: Block<f64>, rotations: &[[f64; 2]]) {
    let (first, stride) = vectors.raw();
    for row in (0..vectors.rows()).step_by(I::F64::LANES) {
        // SAFETY: each register lies within the span of a column.
        unsafe {
            let mut at = first.add(row);
            let mut x = I::F64::load(at);
            for &[c, s] in rotations {
                let (y, c, s) = (I::F64::load(at.add(stride)), x.filled(c), x.filled(s));
                c.mul_add(x, s * y).store(at);
                (x, at) = (s.neg_mul_add(x, c * y), at.add(stride));
            }
            x.store(at);
        }
    }
}
