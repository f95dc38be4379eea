//! The general eigenproblem.

use ndium_blas::{Mat, Scalar};
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use super::form::SchurForm;
use super::residual::Residual;
use crate::failure::{Failure, Outcome};
use crate::kernels::{largest, norm};
use crate::padded::{Block, Matrix};
use crate::products::multiply;
use crate::schur;

/// Eigenvalues, and unit eigenvectors laid out as [`schur::vectors`] lays them out.
pub struct Solution<T> {
    pub values: Scratch<Complex64>,
    pub vectors: Matrix<T>,
}

pub fn solve<T: Scalar>(a: Mat<T>, with_vectors: bool) -> Outcome<Solution<T>> {
    match attempt(a, with_vectors, true)? {
        Some(solution) => Ok(solution),
        None => attempt(a, with_vectors, false)?.ok_or(Failure::NoConvergence),
    }
}

/// Gives nothing if balancing did harm. It usually sharpens the eigenvalues, but undoing it can magnify the
/// errors of the vectors (Watkins, 2006), so their residual is checked and, if it can be, mended.
fn attempt<T: Scalar>(original: Mat<T>, with_vectors: bool, equalise: bool) -> Outcome<Option<Solution<T>>> {
    let Some(form) = SchurForm::new(original, with_vectors, equalise)? else { return Ok(None) };
    let balanced = form.is_equalised();
    let SchurForm { mut t, mut z, mut values, indices, scales, factors: [factor, room] } = form;
    let (mut a, n) = (t.block(), values.len());
    if with_vectors {
        let mut x = schur::vectors::of(&a, &values)?;
        let (x, mut z) = (x.block(), z.block());
        let width = (n / 8).max(64);
        for start in (0..n).step_by(width) {
            let (cols, depth) = (start..n.min(start + width), n.min(start + width + 1));
            multiply(z.view(0..n, 0..depth), x.view(0..depth, cols.clone()), a.columns(cols));
        }
        for j in 0..n {
            let to = z.col_mut(j);
            indices.iter().zip(a.col(j)).zip(&*scales).for_each(|((&i, x), &scale)| to[i] = x.times(scale));
        }
    }
    values.iter_mut().for_each(|value| *value = keeping_pair(*value, *value / factor / room));
    let mut solution = Solution { values, vectors: z };
    if with_vectors {
        solution.normalise();
        if largest(&solution.vectors.block()).is_none() || (balanced && !solution.mend(original)?) {
            return Ok(None);
        }
    }
    Ok(Some(solution))
}

/// A `scaled` value. A pair must stay a pair, which its imaginary parts alone show, even if they underflow.
pub fn keeping_pair(value: Complex64, scaled: Complex64) -> Complex64 {
    let tiniest = if value.im == 0.0 { 0.0 } else { f64::from_bits(1) };
    Complex64::new(scaled.re, scaled.im.abs().max(tiniest).copysign(value.im))
}

/// The columns that hold vector `j`, or none if it is the conjugate of the one before.
pub fn columns_of<T: Scalar>(j: usize, value: Complex64) -> std::ops::Range<usize> {
    j..j + if T::COMPLEX || value.im == 0.0 { 1 } else { 2 * usize::from(value.im > 0.0) }
}

impl<T: Scalar> Solution<T> {
    /// Gives each vector unit length, and makes its largest element real and positive.
    fn normalise(&mut self) {
        let mut v = self.vectors.block();
        for (j, &value) in self.values.iter().enumerate() {
            let mut parts = v.columns(columns_of::<T>(j, value));
            if parts.cols() == 0 {
                continue;
            }
            let length =
                (0..parts.cols()).map(|part| norm(parts.col(part), 0)).reduce(f64::hypot).unwrap_or(1.0);
            let inverse = 1.0 / length;
            let get = |parts: &Block<T>, i: usize| match parts.cols() {
                2 => Complex64::new(parts[[i, 0]].complex().re, parts[[i, 1]].complex().re) * inverse,
                _ => parts[[i, 0]].complex() * inverse,
            };
            let squares = (0..parts.rows()).map(|i| (get(&parts, i).norm_sqr(), i));
            let (square, peak) =
                squares.fold((0.0, 0), |best, next| if next.0 > best.0 { next } else { best });
            let phase = get(&parts, peak).conj() / square.sqrt();
            for i in 0..parts.rows() {
                let z = if i == peak { square.sqrt().into() } else { get(&parts, i) * phase };
                parts[[i, 0]] = T::from_complex(z);
                if parts.cols() == 2 {
                    parts[[i, 1]] = T::real(z.im);
                }
            }
        }
    }

    /// Whether the residual is as small as it would have been without balancing, after mending if need be.
    fn mend(&mut self, a: Mat<T>) -> Outcome<bool> {
        let mut residual = Residual::new(a, &self.values)?;
        if residual.is_small(&self.vectors.block())? {
            return Ok(true);
        }
        residual.shrink(&mut self.vectors.block())?;
        self.normalise();
        residual.is_small(&self.vectors.block())
    }
}
