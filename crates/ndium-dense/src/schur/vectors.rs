//! Right eigenvectors of a Schur form, by back substitution.
//!
//! For a conjugate pair of a real matrix, two columns hold the real and imaginary parts of the first one's
//! vector. A divisor is never allowed below the rounding of its eigenvalue, and a vector that grows is
//! scaled down, so a defective matrix gets finite vectors with small residuals.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::tuning::dense::EIGENVECTOR_ROWS;
use num_complex::Complex64;

use super::pair::Pair;
use super::{block_above, block_below};
use crate::failure::Outcome;
use crate::padded::{Block, Matrix};
use crate::products::subtract_product;
use crate::scaling::normaliser;

/// The eigenvectors of `t`, not normalised. They are zero below the subdiagonal.
pub fn of<T: Scalar>(t: &Block<T>, values: &[Complex64]) -> Outcome<Matrix<T>> {
    let n = t.cols();
    let mut vectors = Matrix::zeros(n, n)?;
    let mut x = vectors.block();
    let mut end = n;
    while end > 0 {
        let start = end.saturating_sub(EIGENVECTOR_ROWS);
        let start = start + 1 - block_above(t, start + 1);
        let mut j = start;
        while j < n {
            let width = block_below(t, j);
            let mut vector = Vector { parts: x.columns(j..j + width), t, top: start };
            if j < end {
                vector.settle(
                    j..j + width,
                    if width == 1 { [Complex64::ONE; 2] } else { Pair::at(t, j).vector },
                    true,
                );
            }
            vector.substitute(j.min(end), values[j]);
            j += width;
        }
        let mut started = x.corner(0, start);
        let (above, band) = started.split_rows(start);
        subtract_product(t.view(0..start, start..end), band.view(0..end - start, 0..n - start), above);
        end = start;
    }
    Ok(vectors)
}

/// One eigenvector, in one column or two, while the band of rows from `top` is solved.
struct Vector<'a, T> {
    parts: Block<'a, T>,
    t: &'a Block<'a, T>,
    top: usize,
}

impl<T: Scalar> Vector<'_, T> {
    #[inline(always)]
    fn get(&self, i: usize) -> Complex64 {
        let first = self.parts[[i, 0]].complex();
        if self.parts.cols() == 2 { Complex64::new(first.re, self.parts[[i, 1]].complex().re) } else { first }
    }

    /// Stores the unknowns `rows`, and takes their share from the rows of the band above them. If they are
    /// large, or the `first`, the whole vector is scaled to bring them near 1.
    #[inline(always)]
    fn settle(&mut self, rows: Range<usize>, mut unknowns: [Complex64; 2], first: bool) {
        let size = unknowns[0].l1_norm() + unknowns[1].l1_norm();
        if first || size > 1.0 / T::SMALL {
            let factor = normaliser::<f64>(size);
            unknowns = unknowns.map(|x| x * factor);
            for part in 0..if first { 0 } else { self.parts.cols() } {
                self.parts.col_mut(part).iter_mut().for_each(|x| *x = x.times(factor));
            }
        }
        for part in 0..self.parts.cols() {
            let x = self.parts.col_mut(part);
            for (i, unknown) in rows.clone().zip(unknowns) {
                let unknown = if part == 0 { T::from_complex(unknown) } else { T::real(unknown.im) };
                x[i] = unknown;
                x[self.top..rows.start]
                    .iter_mut()
                    .zip(&self.t.col(i)[self.top..])
                    .for_each(|(x, &t)| *x -= t * unknown);
            }
        }
    }

    /// Solves the rows of the band above `end`.
    fn substitute(&mut self, mut end: usize, value: Complex64) {
        let floor = (T::ULP * value.l1_norm()).max(T::SMALL);
        let inverse =
            |pivot: Complex64| if pivot.l1_norm() < floor { (1.0 / floor).into() } else { pivot.inv() };
        while end > self.top {
            let i = end - block_above(self.t, end);
            let at = |r: usize, c: usize| {
                self.t[[i + r, i + c]].complex() - if r == c { value } else { Complex64::ZERO }
            };
            let mut unknowns = [Complex64::ZERO; 2];
            if i + 1 == end {
                unknowns[0] = self.get(i) * inverse(at(0, 0));
            } else {
                let sizes = [at(0, 0), at(0, 1), at(1, 0), at(1, 1)].map(|x| x.l1_norm());
                let largest =
                    (1..4).fold(0, |best, index| if sizes[index] > sizes[best] { index } else { best });
                let (r, c) = (largest / 2, largest % 2);
                let (first, right) = (inverse(at(r, c)), self.get(i + r));
                let multiplier = at(1 - r, c) * first;
                let second = inverse(at(1 - r, 1 - c) - multiplier * at(r, 1 - c));
                unknowns[1 - c] = (self.get(i + 1 - r) - multiplier * right) * second;
                unknowns[c] = (right - at(r, 1 - c) * unknowns[1 - c]) * first;
            }
            self.settle(i..end, unknowns, false);
            end = i;
        }
    }
}
