//! Householder QR, plain and with column pivoting.

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::FEWEST_BLOCKED;

use super::PANEL;
use super::householder::{Reflectors, block_width};
use crate::failure::Outcome;
use crate::kernels::{Sweep, Term, add_scaled, make_reflector, norm};
use crate::padded::{Block, Matrix, line_start};

/// Overwrites `a` with `R` and the reflectors, of which there are as many as `taus`.
pub fn factor<T: Scalar>(mut a: Block<T>, taus: &mut [T]) -> Outcome {
    let width = block_width::<T>(a.rows(), a.cols());
    if width == 1 || a.cols() <= PANEL || taus.len() < FEWEST_BLOCKED {
        return unblocked(a, taus, None);
    }
    let mut start = 0;
    while start < taus.len() {
        let (mut rest, taus) = (a.corner(start, start), &mut taus[start..]);
        if block_width::<T>(rest.rows(), rest.cols()) == 1 {
            return unblocked(rest, taus, None);
        }
        let width = width.min(taus.len());
        let (mut panel, right) = rest.split_cols(width);
        factor(panel.reborrow(), &mut taus[..width])?;
        if right.cols() > 0 {
            Reflectors { packed: &panel, taus, offset: 0 }.at_once(0..width, true, right)?;
        }
        start += width;
    }
    Ok(())
}

/// Like [`factor`], taking at each step the column with the most left in it. Returns their original indices.
pub fn factor_pivoted<T: Scalar>(a: Block<T>, taus: &mut [T]) -> Outcome<Scratch<usize>> {
    let mut pivoting = Pivoting {
        indices: Scratch::from_fn(a.cols(), |j| j)?,
        measured: Scratch::from_fn(a.cols(), |j| norm(a.col(j), 0))?,
        left: Scratch::filled(a.cols(), 1.0)?,
        top: Scratch::stale(a.cols())?,
    };
    unblocked(a, taus, Some(&mut pivoting))?;
    Ok(pivoting.indices)
}

/// The square of the norm of what remains of column `j` is `measured[j]^2 * left[j]`.
struct Pivoting<T> {
    indices: Scratch<usize>,
    measured: Scratch<f64>,
    left: Scratch<f64>,
    /// The row of the step before, as the last pass left it.
    top: Scratch<T>,
}

impl<T: Scalar> Pivoting<T> {
    /// Brings the largest column to index `k`. The matrix still owes the step before, `factor * v * dots^H`.
    fn choose(&mut self, a: &mut Block<T>, k: usize, factor: T, v: &[T], dots: &mut [T]) {
        let (mut best, mut best_norm, mut inverse) = (k, 0.0, f64::INFINITY);
        let (measured, left, trusted) = (&mut self.measured[..], &mut self.left[..], T::ULP.sqrt());
        for j in k..a.cols() {
            if k > 0 && measured[j] > 0.0 {
                let owed = factor * dots[j].conj();
                let share = (self.top[j] - owed).complex() * (1.0 / measured[j]);
                left[j] -= if T::COMPLEX { share.norm_sqr() } else { share.re * share.re };
                if left[j] <= trusted || left[j].is_nan() {
                    // Too many digits have cancelled, so the column is paid up and measured again.
                    let top = line_start::<T>(k - 1);
                    add_scaled(&mut a.col_mut(j)[top..], -owed, &v[top..]);
                    (dots[j], measured[j], left[j]) = (T::ZERO, norm(a.col(j), k), 1.0);
                }
            }
            let ratio = measured[j] * inverse;
            if ratio * ratio * left[j] > 1.0 && measured[j] * left[j].sqrt() > best_norm {
                (best, best_norm) = (j, measured[j] * left[j].sqrt());
                inverse = 1.0 / best_norm;
            }
        }
        a.swap_cols(k, best);
        dots.swap(k, best);
        measured.swap(k, best);
        left.swap(k, best);
        self.indices.swap(k, best);
    }
}

fn unblocked<T: Scalar>(mut a: Block<T>, taus: &mut [T], mut pivoting: Option<&mut Pivoting<T>>) -> Outcome {
    let mut vectors = Matrix::zeros(a.rows().max(a.cols()), 4)?;
    let [mut v, mut last_v, mut dots, mut last_dots] = vectors.vectors();
    let (steps, mut factor) = (taus.len(), T::ZERO);
    for k in 0..(steps + 1).min(a.cols()) {
        let row = line_start::<T>(k.saturating_sub(1));
        if k < steps {
            if let Some(pivoting) = &mut pivoting {
                pivoting.choose(&mut a, k, factor, last_v, last_dots);
            }
            add_scaled(&mut a.col_mut(k)[row..], -factor * last_dots[k].conj(), &last_v[row..]);
            taus[k] = make_reflector(a.col_mut(k), k, v);
        }
        // A wide matrix takes one more pass, only to pay for the last step.
        let owed = Term { factor, left: last_v, right: last_dots };
        let sweep = Sweep { matrix: &mut a, row, col: steps.min(k + 1), v, dots };
        match &mut pivoting {
            Some(pivoting) if k < steps => sweep.one_sided_with_top(owed, &mut pivoting.top)?,
            _ => sweep.one_sided(owed)?,
        }
        factor = taus.get(k).map_or(T::ZERO, |tau| tau.conj());
        (v, last_v, dots, last_dots) = (last_v, v, last_dots, dots);
    }
    Ok(())
}
