//! Exact similarity transformations that make eigenvalues easier to find, after Parlett and Reinsch.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;

use crate::failure::Outcome;
use crate::padded::Block;
use crate::scaling::{exponent, moderate, power_of_two};

/// Permutes rows and columns alike so that only a middle block is not triangular, which leaves the other
/// eigenvalues exact. Returns the original index of each row, and that block.
pub fn isolate<T: Scalar>(a: &mut Block<T>) -> Outcome<(Scratch<usize>, Range<usize>)> {
    let n = a.cols();
    let mut indices = Scratch::from_fn(n, |i| i)?;
    // The nonzeros off the diagonal of the middle block, in each row and each column.
    let (mut in_row, mut in_col) = (Scratch::filled(n, 0usize)?, Scratch::filled(n, 0usize)?);
    for j in 0..n {
        for (i, (count, &x)) in in_row.iter_mut().zip(a.col(j)).enumerate() {
            let nonzero = usize::from(i != j && x != T::ZERO);
            *count += nonzero;
            in_col[j] += nonzero;
        }
    }
    let mut middle = 0..n;
    loop {
        let (from, to) = if let Some(i) = middle.clone().rfind(|&i| in_row[i] == 0) {
            middle.end -= 1;
            (i, middle.end)
        } else if let Some(j) = middle.clone().find(|&j| in_col[j] == 0) {
            middle.start += 1;
            (j, middle.start - 1)
        } else {
            return Ok((indices, middle));
        };
        a.swap_cols(from, to);
        (0..n).for_each(|j| a.col_mut(j).swap(from, to));
        [&mut indices, &mut in_row, &mut in_col].into_iter().for_each(|list| list.swap(from, to));
        for i in middle.clone() {
            in_row[i] -= usize::from(a[[i, to]] != T::ZERO);
            in_col[i] -= usize::from(a[[to, i]] != T::ZERO);
        }
    }
}

/// Replaces `A` with `D^-1 A D`, so that each row of the `middle` block is about as large as its column.
/// The diagonal of `D`, in powers of two, multiplies `scales`.
pub fn equalise<T: Scalar>(a: &mut Block<T>, middle: Range<usize>, scales: &mut [f64]) {
    /// Two or three passes are usual, and stopping early is harmless.
    const PASSES: usize = 50;
    for _ in 0..PASSES {
        let mut changed = false;
        for i in middle.clone() {
            // Counting the diagonal stops a nearly triangular matrix from being scaled without end.
            let (col, row) = middle
                .clone()
                .fold((0.0, 0.0), |(col, row), j| (col + a[[j, i]].size(), row + a[[i, j]].size()));
            let limit = exponent(1.0 / T::SMALL);
            let factor = power_of_two(((exponent(row) - exponent(col)) / 2).clamp(-limit, limit));
            if col * factor + row / factor < 0.95 * (col + row) && moderate::<T>(scales[i] * factor) {
                for j in (0..a.cols()).filter(|&j| j != i) {
                    (a[[j, i]], a[[i, j]]) = (a[[j, i]].times(factor), a[[i, j]].times(1.0 / factor));
                }
                scales[i] *= factor;
                changed = true;
            }
        }
        if !changed {
            break;
        }
    }
}
