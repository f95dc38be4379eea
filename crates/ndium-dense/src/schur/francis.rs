//! The QR iteration with one bulge at a time.

use std::ops::Range;

use ndium_blas::Scalar;
use num_complex::Complex64;

use super::pair::{self, Pair};
use crate::failure::{Failure, Outcome};
use crate::kernels::Similarity;
use crate::padded::Block;
use crate::scaling::normaliser;

/// Steps without a deflation after which any element that is small beside the whole matrix is dropped.
const PATIENCE: usize = 40;
/// Steps without a deflation after which the iteration has failed. Two or three are usual.
const LIMIT: usize = 400;

pub fn iterate<T: Scalar>(schur: &mut Similarity<T>) -> Outcome {
    let (mut end, mut steps) = (schur.h.cols(), 0);
    while end > 0 {
        let start = active_start(&mut schur.h, end, steps > PATIENCE);
        if end - start <= 2 {
            if end - start == 2 {
                pair::split(schur, start);
            }
            (end, steps) = (start, 0);
            continue;
        }
        steps += 1;
        if steps > LIMIT {
            return Err(Failure::NoConvergence);
        }
        let shifts = if steps % 10 == 0 {
            unusual_shifts(&schur.h, if steps % 20 == 0 { start + 2 } else { end - 1 })
        } else {
            match Pair::at(&schur.h, end - 2).values {
                [_, nearer] if !T::COMPLEX && nearer.im == 0.0 => [nearer; 2],
                values => values,
            }
        };
        let first = first_column(&schur.h, start, shifts);
        schur.chase(start..end, start..end - 1, first);
    }
    Ok(())
}

/// The start of the unreduced block that ends at `end`. The negligible element above it is set to zero.
pub fn active_start<T: Scalar>(h: &mut Block<T>, end: usize, lenient: bool) -> usize {
    let floor = if lenient { T::ULP } else { T::SMALL * T::SMALL };
    let start = (1..end).rfind(|&k| h[[k, k - 1]].size() <= floor || negligible(h, k, 0..end)).unwrap_or(0);
    if start > 0 {
        h[[start, start - 1]] = T::ZERO;
    }
    start
}

/// Ahues and Tisseur's test: `h[k, k - 1]` is small beside the diagonal, and so is its effect on the
/// eigenvalue there.
#[inline(always)]
fn negligible<T: Scalar>(h: &Block<T>, k: usize, rows: Range<usize>) -> bool {
    let (below, upper, lower) = (h[[k, k - 1]].size(), h[[k - 1, k - 1]], h[[k, k]]);
    let mut nearby = upper.size() + lower.size();
    if nearby == 0.0 {
        nearby = [k - 1, k + 1]
            .into_iter()
            .filter(|&i| i > rows.start && i < rows.end)
            .map(|i| h[[i, i - 1]].size())
            .sum();
    }
    below <= T::ULP * nearby
        && below * h[[k - 1, k]].size()
            <= T::ULP * lower.size() * (upper - lower).size().max(T::ULP * nearby)
                + (T::SMALL * T::SMALL) * nearby
}

/// Shifts near `h[k, k]` that break the symmetry of a matrix on which the usual ones stall.
pub fn unusual_shifts<T: Scalar>(h: &Block<T>, k: usize) -> [Complex64; 2] {
    let spread = h[[k, k - 1]].size() + h[[k - 1, k - 2]].size();
    [0.66, -0.66].map(|im| h[[k, k]].complex() + Complex64::new(0.75, im) * spread)
}

/// The direction of the first column of `(H - s0)(H - s1)`, for the block that starts at `k`.
pub fn first_column<T: Scalar>(h: &Block<T>, k: usize, [s0, s1]: [Complex64; 2]) -> [T; 3] {
    let at = |i, j| h[[k + i, k + j]].complex();
    let factor = normaliser::<f64>((at(0, 0) - s1).l1_norm() + at(1, 0).l1_norm());
    let (lead, below) = ((at(0, 0) - s1) * factor, at(1, 0) * factor);
    let x = [
        (at(0, 0) - s0) * lead + at(0, 1) * below,
        (at(0, 0) - s1 + at(1, 1) - s0) * below,
        at(2, 1) * below,
    ];
    let factor = normaliser::<f64>(x.iter().map(|x| x.l1_norm()).sum());
    x.map(|x| T::from_complex(x * factor))
}
