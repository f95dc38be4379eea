//! The one pass over LU factors that tells whether they need a closer look.

use ndium_blas::{Mat, Scalar};

use super::growth;
use super::singular::suspicion;
use crate::kernels::size_above;
use crate::padded::Block;
use crate::scaling::moderate;

/// Rows whose sizes are within this factor of each other lose few digits to a poor choice of pivots.
const EVEN: f64 = 256.0;

#[derive(Clone, Copy)]
pub struct Survey {
    /// A column of `U` has outgrown its own column of `A`. Each is judged alone, so their units do not matter.
    pub has_grown: bool,
    /// A pivot is so large or so small that elimination may have left the range of the type.
    pub is_extreme: bool,
    /// A pivot is extreme, or far below an element of `U` in its own column or a later one. In its own column, that
    /// is the mark of cancellation. In a later one, its row may have swamped smaller rows.
    pub is_suspect: bool,
}

impl Survey {
    /// `size(i, j)` is that of an element of the matrix that was factored.
    pub fn of<T: Scalar>(lu: &Block<T>, size: impl Fn(usize, usize) -> f64) -> Survey {
        let steps = lu.rows().min(lu.cols());
        let (threshold, shrink) = (suspicion::<T>(steps), 1.0 / growth::limit(steps));
        let (mut has_grown, mut is_extreme, mut is_small, mut least) = (false, false, false, f64::INFINITY);
        for k in 0..steps {
            let (pivot, above) = (lu[[k, k]].size(), size_above(lu.col(k), k));
            least = if pivot < least { pivot } else { least };
            is_extreme |= !moderate::<T>(pivot);
            is_small |= least < threshold * above;
            // A pivot cannot be large unless something above it is. The first element tried nearly always settles it.
            has_grown |=
                k >= growth::SAFE_ORDER && !(k..lu.rows()).chain(0..k).any(|i| size(i, k) >= shrink * above);
        }
        Survey { has_grown, is_extreme, is_suspect: is_extreme || is_small }
    }
}

/// Whether the largest elements of the rows differ enough to mislead partial pivoting.
pub fn has_uneven_rows<T: Scalar>(a: Mat<T>) -> bool {
    let [rows, cols] = a.shape();
    let sizes = (0..rows).map(|i| (0..cols).fold(0.0, |largest, j| a[[i, j]].size().max(largest)));
    let (least, greatest) =
        sizes.fold((f64::INFINITY, 0.0), |(low, high), size| (size.min(low), size.max(high)));
    greatest > EVEN * least
}
