//! Checks eigenvectors against the matrix as it was before balancing, and mends them.
//!
//! Undoing the balancing can magnify the errors of the vectors, while the values stay far more accurate than
//! they would be without it. So the values are kept, and each vector `v` takes conjugate gradient steps that
//! shrink `(A - value) v`. Those move it as little as they can. Inverse iteration would not: it would draw
//! the vectors of close values together.

use ndium_blas::{Mat, Scalar};
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use super::eig::{columns_of, keeping_pair};
use crate::failure::Outcome;
use crate::kernels::{add_scaled, combine, norm, scale};
use crate::load;
use crate::padded::{Block, Matrix};
use crate::products::{multiply, multiply_adjoint};
use crate::scaling::normaliser;

/// One step mends most companion matrices. In trials on those and on matrices with elements from 1e-10 to
/// 1e10, few that were still wrong after this many were mended by more.
const STEPS: usize = 12;

/// A matrix and its eigenvalues, scaled so that its largest element is near 1.
pub struct Residual<T> {
    a: Matrix<T>,
    values: Scratch<Complex64>,
    /// The Frobenius norm of the residual that vectors would have had without balancing.
    tolerance: f64,
}

/// The sum of the squares in some columns.
fn squares<T: Scalar>(a: &Block<T>, cols: std::ops::Range<usize>) -> f64 {
    cols.map(|j| norm(a.col(j), 0).powi(2)).sum()
}

impl<T: Scalar> Residual<T> {
    pub fn new(a: Mat<T>, values: &[Complex64]) -> Outcome<Self> {
        let (mut a, size) = load::general(a)?;
        let (n, factor) = (values.len(), normaliser::<T>(size));
        scale(&mut a.block(), factor, false);
        let tolerance = (4.0 + 2.0 * (n as f64).sqrt()) * T::ULP * squares(&a.block(), 0..n).sqrt();
        let values = Scratch::from_fn(n, |j| keeping_pair(values[j], values[j] * factor))?;
        Ok(Residual { a, values, tolerance })
    }

    /// `A X - X diag(values)`, or the same with `A^H` and the conjugate values.
    fn apply(&mut self, adjoint: bool, x: &Block<T>) -> Outcome<Matrix<T>> {
        let mut result = Matrix::stale(x.rows(), x.cols())?;
        let (mut to, product) = (result.block(), if adjoint { multiply_adjoint } else { multiply });
        product(self.a.block().mat(), x.mat(), to.reborrow());
        for (j, &value) in self.values.iter().enumerate() {
            let shift = if adjoint { value.conj() } else { value };
            add_scaled(to.col_mut(j), -T::from_complex(shift), x.col(j));
            if !T::COMPLEX && value.im != 0.0 {
                add_scaled(
                    to.col_mut(j),
                    T::real(shift.im),
                    x.col(if value.im > 0.0 { j + 1 } else { j - 1 }),
                );
            }
        }
        Ok(result)
    }

    /// Whether the unit vectors `v` are within the tolerance.
    pub fn is_small(&mut self, v: &Block<T>) -> Outcome<bool> {
        Ok(squares(&self.apply(false, v)?.block(), 0..v.cols()).sqrt() <= self.tolerance)
    }

    /// Moves the vectors that exceed their share of the tolerance. They lose their unit length.
    pub fn shrink(&mut self, v: &mut Block<T>) -> Outcome {
        let n = v.cols();
        let share = self.tolerance.powi(2) / (2 * n) as f64;
        let (mut directions, mut slopes) = (Matrix::zeros(n, n)?, Scratch::filled(n, f64::INFINITY)?);
        let (mut directions, mut residuals) = (directions.block(), self.apply(false, v)?);
        let mut residuals = residuals.block();
        for _ in 0..STEPS {
            let left = Scratch::from_fn(n, |j| squares(&residuals, columns_of::<T>(j, self.values[j])))?;
            let pending = (0..n).filter(|&j| left[j] > share);
            if pending.clone().next().is_none() {
                break;
            }
            let mut gradients = self.apply(true, &residuals)?;
            let gradients = gradients.block();
            for j in pending.clone() {
                let parts = columns_of::<T>(j, self.values[j]);
                let slope = squares(&gradients, parts.clone());
                let kept = T::real(slope / std::mem::replace(&mut slopes[j], slope));
                parts.for_each(|part| combine(kept, directions.col_mut(part), T::ONE, gradients.col(part)));
            }
            let mut images = self.apply(false, &directions)?;
            let images = images.block();
            for j in pending {
                let parts = columns_of::<T>(j, self.values[j]);
                let step = T::real(-slopes[j] / squares(&images, parts.clone()));
                for part in parts {
                    add_scaled(v.col_mut(part), step, directions.col(part));
                    add_scaled(residuals.col_mut(part), step, images.col(part));
                }
            }
        }
        Ok(())
    }
}
