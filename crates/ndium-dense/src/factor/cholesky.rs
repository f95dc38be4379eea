//! The Cholesky factorisation `L L^H`, by recursion on the columns.

use super::{PANEL, grain, half};
use crate::error::{Doubt, Outcome};
use crate::field::Field;
use crate::kernels::cholesky_panel;
use crate::products::subtract_outer;
use crate::work::{Block, Buffer};

/// A pivot below this share of a diagonal element is in doubt.
///
/// In a singular matrix, a small pivot magnifies the rounding error that stands in for a later zero. So the share
/// is generous: it takes a chain of five such pivots to hide a zero.
#[inline(always)]
pub fn suspicion<T: Field>() -> f64 {
    T::ULP.sqrt().sqrt()
}

/// Overwrites the lower triangle of `a` with `L`, and spoils the rest.
pub fn factor<T: Field>(a: &mut Block<T>) -> Outcome<Doubt> {
    // A pivot that is not above this share of its diagonal element is only rounding error.
    let share = 2.0 * T::ULP;
    let floors = Buffer::from_fn(a.cols(), |k| share * a[[k, k]].size())?;
    recurse(a.reborrow(), &floors)?;

    let (limit, mut least, mut greatest) = (suspicion::<T>() / share, f64::INFINITY, 0.0);
    for (k, &floor) in floors.iter().enumerate() {
        let pivot = a[[k, k]].square();
        if pivot < limit * floor {
            return Ok(Doubt::Pivot);
        }
        least = if pivot < least { pivot } else { least };
        greatest = if floor > greatest { floor } else { greatest };
    }
    Ok(if least < limit * greatest { Doubt::Scale } else { Doubt::None })
}

/// Factors the square at the top of `a`, and solves for the rows below it.
fn recurse<T: Field>(mut a: Block<T>, floors: &[f64]) -> Outcome {
    let (rows, cols) = (a.rows(), a.cols());
    if cols <= PANEL || rows * cols * size_of::<T>() <= 40 << 10 {
        return cholesky_panel(a, floors);
    }
    let split = half(cols);
    let (mut left, mut right) = a.split_cols(split);
    recurse(left.reborrow(), floors)?;

    // Bands of columns, each from its diagonal down, skip most of the upper triangle.
    let width = (rows / 8).next_multiple_of(PANEL).max(2 * PANEL);
    let shared = grain(right.cols(), (rows - split) * split) < right.cols();
    right.share_columns(if shared { width } else { cols }, &|first, mut right| {
        for j in (0..right.cols()).step_by(width) {
            let (top, band) = (split + first + j, j..right.cols().min(j + width));
            let beside = left.view(top..top + band.len(), 0..split);
            subtract_outer(left.view(top..rows, 0..split), beside, right.part(top..rows, band));
        }
    });
    recurse(right.corner(split, 0), &floors[split..])
}
