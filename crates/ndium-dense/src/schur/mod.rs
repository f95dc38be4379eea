//! The Schur form of a Hessenberg matrix whose largest element is near 1, and its eigenvectors.
//!
//! Real and complex matrices share one algorithm, Francis's QR with two shifts to a bulge. They differ only
//! at the end, where a real matrix keeps a 2x2 block for each pair of complex eigenvalues.

mod early;
mod francis;
mod multishift;
mod pair;
pub mod vectors;

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::ONE_BULGE_UP_TO;
use num_complex::Complex64;

use crate::failure::Outcome;
use crate::kernels::Similarity;
use crate::padded::Block;

/// Drives `h` to Schur form, and returns its eigenvalues.
pub fn decompose<T: Scalar>(schur: &mut Similarity<T>) -> Outcome<Scratch<Complex64>> {
    let n = schur.h.cols();
    if n <= ONE_BULGE_UP_TO[usize::from(T::COMPLEX)] {
        francis::iterate(schur)
    } else {
        multishift::iterate(schur)
    }?;
    let mut values = Scratch::stale(n)?;
    let mut k = 0;
    while k < n {
        if block_below(&schur.h, k) == 2 {
            pair::split(schur, k);
        }
        let size = block_below(&schur.h, k);
        eigenvalues(&schur.h, k..k + size, &mut values[k..]);
        k += size;
    }
    Ok(values)
}

/// Makes a complex matrix triangular that was copied from a real Schur form.
pub fn split_pairs(schur: &mut Similarity<Complex64>) {
    for k in 0..schur.h.cols() {
        if block_below(&schur.h, k) == 2 {
            pair::split(schur, k);
        }
    }
}

/// The order of the diagonal block that starts at `k`.
fn block_below<T: Scalar>(h: &Block<T>, k: usize) -> usize {
    1 + usize::from(k + 1 < h.cols() && h[[k + 1, k]] != T::ZERO)
}

/// The order of the diagonal block that ends just before `end`.
fn block_above<T: Scalar>(h: &Block<T>, end: usize) -> usize {
    1 + usize::from(end > 1 && h[[end - 1, end - 2]] != T::ZERO)
}

/// Writes the eigenvalues of a diagonal block of order one or two.
fn eigenvalues<T: Scalar>(h: &Block<T>, block: Range<usize>, values: &mut [Complex64]) {
    if block.len() == 1 {
        values[0] = h[[block.start, block.start]].complex();
    } else {
        values[..2].copy_from_slice(&pair::Pair::at(h, block.start).values);
    }
}
