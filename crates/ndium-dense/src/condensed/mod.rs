//! Eigenvalues of real tridiagonal matrices and singular values of real bidiagonal ones.
//!
//! Every element type reduces to these, and they work in `f64` alone. Small problems take implicit QR
//! steps. Larger ones are halved, and the halves joined through a secular equation (Cuppen's divide and
//! conquer, with Gu and Eisenstat's vectors). Values come back in no order.

pub mod bidiagonal;
mod merge;
mod secular;
pub mod tridiagonal;

use ndium_host::tuning::dense::QR_STEPS_UP_TO as LEAF;

use crate::failure::Outcome;
use crate::padded::{Block, Matrix};

/// QR steps allowed for each value. Two or three are usual.
const STEPS_PER_VALUE: usize = 40;
/// An off-diagonal element this far below the largest element is dropped, whatever its neighbours.
const FLOOR: f64 = 1e-60;

/// Which rows of a matrix of vectors are computed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rows {
    All,
    /// Only the first and the last, which are all that joining two halves needs.
    Ends,
}

impl Rows {
    /// These rows of the identity of order `n`.
    fn identity(self, n: usize) -> Outcome<Matrix<f64>> {
        if self == Rows::All {
            return Matrix::identity(n, n);
        }
        let mut ends = Matrix::zeros(2, n)?;
        (ends.block()[[0, 0]], ends.block()[[1, n - 1]]) = (1.0, 1.0);
        Ok(ends)
    }

    /// The vectors of the two halves, of which the first has `split` columns.
    fn halves<'a>(self, vectors: &'a mut Block<f64>, split: usize, second: bool) -> Block<'a, f64> {
        let cols = if second { split..vectors.cols() } else { 0..split };
        vectors.part(if self == Rows::All { cols.clone() } else { 0..2 }, cols)
    }

    /// Reads the last row of the first half and the first row of the second into `z`, and returns the
    /// number of rows that belong to the first half.
    fn take_seam(self, vectors: &mut Block<f64>, split: usize, weights: [f64; 2], z: &mut [f64]) -> usize {
        let top = if self == Rows::All { split } else { 1 };
        for (j, z) in z.iter_mut().enumerate() {
            let weight = weights[usize::from(j >= split)];
            *z = weight
                * match self {
                    Rows::All => vectors[[split - usize::from(j < split), j]],
                    Rows::Ends => std::mem::take(&mut vectors[[usize::from(j < split), j]]),
                };
        }
        top
    }
}

/// The rotation `[c, s]` that takes `(f, g)` to `(r, 0)`, and `r`. Neither may be near overflow.
#[inline(always)]
fn givens(f: f64, g: f64) -> ([f64; 2], f64) {
    if g == 0.0 {
        return ([1.0, 0.0], f);
    }
    let square = f * f + g * g;
    if square > 1e-280 {
        // The root and the division run side by side.
        let (r, inverse) = (square.sqrt(), 1.0 / square);
        return ([f * inverse * r, g * inverse * r], r);
    }
    let largest = f.abs().max(g.abs());
    let (f, g) = (f / largest, g / largest);
    let r = (f * f + g * g).sqrt();
    ([f / r, g / r], r * largest)
}

/// Replaces columns `x` and `y` with `c x + s y` and `c y - s x`.
fn rotate(vectors: &mut Block<f64>, columns: [usize; 2], [c, s]: [f64; 2]) {
    let rows = vectors.rows();
    let [x, y] = vectors.cols_mut(columns);
    for (x, y) in x[..rows].iter_mut().zip(y) {
        (*x, *y) = (c * *x + s * *y, c * *y - s * *x);
    }
}

fn reverse_columns(vectors: &mut Block<f64>) {
    let n = vectors.cols();
    (0..n / 2).for_each(|j| vectors.swap_cols(j, n - 1 - j));
}

/// Brings the largest element of a problem near 1, and returns the factor that undoes this.
fn normalise(d: &mut [f64], e: &mut [f64]) -> f64 {
    let largest = d.iter().chain(&*e).fold(0.0, |largest, x| x.abs().max(largest));
    let factor = crate::scaling::normaliser::<f64>(largest);
    d.iter_mut().chain(e).for_each(|x| *x *= factor);
    1.0 / factor
}
