//! Products of Householder reflectors, `Q = H_0 H_1 ...`, stored as LAPACK stores them.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::tuning::dense::{FEWEST_BLOCKED, reflector_block};

use crate::failure::Outcome;
use crate::kernels::{Sweep, Term, add_scaled};
use crate::padded::{Block, Matrix, line_start, padded};
use crate::products::{multiply, multiply_adjoint, subtract_product};

/// Reflector `k` is `I - taus[k] v v^H`, where `v` has 1 in row `k + offset`, and column `k` below that.
pub struct Reflectors<'a, T> {
    pub packed: &'a Block<'a, T>,
    pub taus: &'a [T],
    pub offset: usize,
}

/// What reflectors do to a matrix `C`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// `C = Q C`.
    Apply,
    /// `C = Q^H C`.
    ApplyAdjoint,
    /// `C = Q C`, where `C` is the identity or its first columns.
    Form,
}

/// How many reflectors to apply at once to a matrix of this shape, or 1 if matrix products do not pay.
pub fn block_width<T>(rows: usize, cols: usize) -> usize {
    reflector_block(cols, rows * cols * size_of::<T>())
}

impl<T: Scalar> Reflectors<'_, T> {
    pub fn act(&self, action: Action, mut c: Block<T>) -> Outcome {
        let (count, width) = (self.taus.len(), block_width::<T>(c.rows(), c.cols()));
        if width == 1 || count < FEWEST_BLOCKED {
            return self.one_by_one(action, c);
        }
        let blocks = count.div_ceil(width);
        for step in 0..blocks {
            let start = width * if action == Action::ApplyAdjoint { step } else { blocks - 1 - step };
            let c = c.corner(0, self.first_column(action, start).min(c.cols()));
            self.at_once(start..count.min(start + width), action == Action::ApplyAdjoint, c)?;
        }
        Ok(())
    }

    /// The first column of `C` that reflector `k` changes.
    fn first_column(&self, action: Action, k: usize) -> usize {
        if action == Action::Form { k + self.offset } else { 0 }
    }

    /// Writes reflector `k` from row `top` down.
    fn unpack(&self, k: usize, top: usize, v: &mut [T]) {
        let one = k + self.offset - top;
        v.copy_from_slice(&self.packed.col(k)[top..]);
        v[..one].fill(T::ZERO);
        v[one] = T::ONE;
    }

    fn one_by_one(&self, action: Action, mut c: Block<T>) -> Outcome {
        let (count, span, adjoint) = (self.taus.len(), c.span(), action == Action::ApplyAdjoint);
        let mut vectors = Matrix::zeros(span.max(c.cols()), 4)?;
        let [mut v, mut last_v, mut dots, mut last_dots] = vectors.vectors();
        let mut factor = T::ZERO;
        let mut last = if adjoint { 0 } else { count.saturating_sub(1) };
        // A pass subtracts the reflector before it, so there is one more pass than reflectors.
        for step in 0..count + usize::from(count > 0) {
            let k = if adjoint { step.min(count - 1) } else { count.saturating_sub(step + 1) };
            let row = line_start::<T>(k.min(last) + self.offset);
            self.unpack(k, row, &mut v[row..span]);
            let col = self.first_column(action, k).min(c.cols());
            Sweep { matrix: &mut c, row, col, v, dots }.one_sided(Term {
                factor,
                left: last_v,
                right: last_dots,
            })?;
            (v, last_v, dots, last_dots) = (last_v, v, last_dots, dots);
            (factor, last) = (self.taus[k].conj_if(adjoint), k);
        }
        Ok(())
    }

    /// Applies the reflectors `range` as `I - V T V^H`, with `T` upper triangular.
    pub fn at_once(&self, range: Range<usize>, adjoint: bool, mut c: Block<T>) -> Outcome {
        let (top, width) = (line_start::<T>(range.start + self.offset), range.len());
        let c = c.corner(top, 0);
        let mut v = Matrix::stale(c.rows(), width)?;
        let mut v = v.block();
        range.clone().for_each(|k| self.unpack(k, top, v.col_mut(k - range.start)));
        let mut t = triangular_factor(&v, &self.taus[range])?;

        let (mut dots, mut weights) = (Matrix::stale(width, c.cols())?, Matrix::stale(width, c.cols())?);
        multiply_adjoint(v.mat(), c.mat(), dots.block());
        let product = if adjoint { multiply_adjoint } else { multiply };
        product(t.block().mat(), dots.block().mat(), weights.block());
        subtract_product(v.mat(), weights.block().mat(), c);
        Ok(())
    }
}

/// Appending a reflector `(v, tau)` to `I - V T V^H` gives `T` the column `(-tau T V^H v, tau)`.
fn triangular_factor<T: Scalar>(v: &Block<T>, taus: &[T]) -> Outcome<Matrix<T>> {
    let width = taus.len();
    let (mut gram, mut factor) = (Matrix::stale(width, width)?, Matrix::zeros(width, width)?);
    let (mut gram, mut t) = (gram.block(), factor.block());
    multiply_adjoint(v.mat(), v.mat(), gram.reborrow());
    for (j, &tau) in taus.iter().enumerate() {
        for i in 0..j {
            let [column, earlier] = t.cols_mut([j, i]);
            add_scaled(&mut column[..padded::<T>(i + 1)], -tau * gram[[i, j]], earlier);
        }
        t[[j, j]] = tau;
    }
    Ok(factor)
}
