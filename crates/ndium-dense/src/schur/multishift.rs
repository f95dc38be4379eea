//! The QR iteration for large matrices, after Braman, Byers and Mathias.
//!
//! All the work is done on small windows of the diagonal. What it does to a window is gathered in a
//! unitary matrix, which reaches the rest through matrix products.

use std::ops::Range;

use ndium_blas::Scalar;
use ndium_host::scratch::Scratch;
use ndium_host::tuning::dense::{LAST_WINDOW, MOST_BULGES, shift_count};
use num_complex::Complex64;

use super::early;
use super::francis::{self, active_start, first_column, unusual_shifts};
use crate::failure::Outcome;
use crate::kernels::Similarity;
use crate::padded::{Block, Matrix};
use crate::products::{multiply, multiply_adjoint};

/// Rounds without a deflation after which the active block is left to the simpler, more patient iteration.
const PATIENCE: usize = 20;

/// A copy of a square of the diagonal, with the transformations made to it.
pub struct Window<T> {
    pub range: Range<usize>,
    h: Matrix<T>,
    u: Matrix<T>,
}

impl<T: Scalar> Window<T> {
    pub fn open(h: &Block<T>, range: Range<usize>) -> Outcome<Self> {
        let mut copy = Matrix::stale(range.len(), range.len())?;
        copy.block().copy_from(h, [range.start; 2]);
        Ok(Window { h: copy, u: Matrix::identity(range.len(), range.len())?, range })
    }

    pub fn inner(&mut self) -> Similarity<'_, T> {
        Similarity { h: self.h.block(), z: self.u.block() }
    }

    /// Writes the window back, and transforms what lies above and beside it.
    pub fn close(mut self, schur: &mut Similarity<T>, active: Range<usize>) -> Outcome {
        let (range, u) = (self.range, self.u.block());
        let kept = if schur.z.rows() > 0 { 0..schur.h.cols() } else { active };
        schur.h.part(range.clone(), range.clone()).copy_from(&self.h.block(), [0, 0]);
        let beside = schur.h.part(range.clone(), range.end..kept.end);
        multiply_adjoint(u.mat(), duplicate(&beside)?.block().mat(), beside);
        for part in [schur.h.part(kept.start..range.start, range.clone()), schur.z.columns(range)] {
            multiply(duplicate(&part)?.block().mat(), u.mat(), part);
        }
        Ok(())
    }
}

pub fn duplicate<T: Scalar>(block: &Block<T>) -> Outcome<Matrix<T>> {
    let mut copy = Matrix::stale(block.rows(), block.cols())?;
    copy.block().copy_from(block, [0, 0]);
    Ok(copy)
}

pub fn iterate<T: Scalar>(schur: &mut Similarity<T>) -> Outcome {
    let (mut end, mut stalls) = (schur.h.cols(), 0);
    let wanted = shift_count(end);
    let (width, mut shifts) = (wanted * 3 / 2, Scratch::stale(wanted + 2)?);
    while end > 0 {
        let start = active_start(&mut schur.h, end, false);
        if end - start <= width.max(LAST_WINDOW) || stalls > PATIENCE {
            if end - start > 1 {
                let mut window = Window::open(&schur.h, start..end)?;
                francis::iterate(&mut window.inner())?;
                window.close(schur, start..end)?;
            }
            (end, stalls) = (start, 0);
            continue;
        }
        let (deflated, found) = early::deflate(schur, start..end, width, &mut shifts)?;
        end -= deflated;
        stalls = if deflated == 0 { stalls + 1 } else { 0 };
        // After a good harvest, another look is likelier to pay than a sweep.
        if 6 * deflated < width {
            let shifts = &mut shifts[..found / 2 * 2];
            if stalls % 6 == 5 {
                for (i, pair) in shifts.chunks_exact_mut(2).enumerate() {
                    pair.copy_from_slice(&unusual_shifts(&schur.h, end - 1 - 2 * i));
                }
            }
            // Conjugates stay side by side, and the real shifts pair up among themselves.
            shifts.sort_by_key(|shift| !T::COMPLEX && shift.im == 0.0);
            let pairs = shifts.as_chunks::<2>().0;
            for chain in pairs.chunks(pairs.len().div_ceil(pairs.len().div_ceil(MOST_BULGES).max(1)).max(1)) {
                sweep(schur, start..end, chain)?;
            }
        }
    }
    Ok(())
}

/// Chases one bulge for each pair of shifts through the active block, three rows apart.
fn sweep<T: Scalar>(schur: &mut Similarity<T>, active: Range<usize>, shifts: &[[Complex64; 2]]) -> Outcome {
    let length = 3 * (shifts.len() - 1);
    let advance = (length + 4).next_multiple_of(32) * 2 - length - 4;
    // The next step of bulge `b`, when that of the first is `lead`.
    let position = |lead: usize, b: usize| lead.saturating_sub(3 * b).clamp(active.start, active.end - 1);
    let mut lead = active.start;
    while position(lead, shifts.len() - 1) < active.end - 1 {
        let next = lead + advance + if lead == active.start { length } else { 0 };
        let top = position(lead, shifts.len() - 1).saturating_sub(1).max(active.start);
        let mut window = Window::open(&schur.h, top..active.end.min(next + 3))?;
        let mut inner = window.inner();
        for (b, &shifts) in shifts.iter().enumerate() {
            let steps = position(lead, b) - top..position(next, b) - top;
            if !steps.is_empty() {
                let first = if steps.start == 0 { first_column(&inner.h, 0, shifts) } else { [T::ZERO; 3] };
                inner.chase(0..inner.h.cols(), steps, first);
            }
        }
        window.close(schur, active.clone())?;
        lead = next;
    }
    Ok(())
}
