//! Sharing a long inner dimension among threads.

use std::ops::Range;

use ndium_host::options::Band;
use ndium_host::partition::chunk_size;
use ndium_host::scratch::{Scratch, leading_dimension};
use ndium_host::threads;
use ndium_host::tuning::level3::PARTIAL_BYTES;

use crate::level1::update::add;
use crate::transfer::merge_matrix;
use crate::{Float, MatMut};

/// What writes the sum over one range of the inner dimension into a column-major matrix.
pub(crate) type PartialTask<'a, T> = dyn Fn(Range<usize>, MatMut<'_, T>) + Sync + 'a;

/// `c = sum + beta * c` on `keep`, for a small `c` and a sum over a long `0..depth`.
///
/// The cuts depend on the shapes alone, so the result is the same at any thread count.
pub(crate) fn sum_in_parts<T: Float>(
    depth: usize,
    least: usize,
    beta: T::Wide,
    c: MatMut<'_, T>,
    keep: Band,
    task: &PartialTask<'_, T::Wide>,
) {
    let [m, n] = c.shape();
    let step = leading_dimension::<T::Wide>(m);
    let most = (PARTIAL_BYTES / (step * n * size_of::<T::Wide>())).clamp(2, 64);
    let size = chunk_size(depth, 1 << (depth / least).clamp(1, most).ilog2(), 64);
    let count = depth.div_ceil(size);
    let mut scratch = Scratch::or_panic(step * n * count);
    let mut partials = scratch.matrix([m, n * count], step);
    threads::for_each_block(partials.as_mut(), [m, n], &|_, cols, partial| {
        let start = cols.start / n * size;
        task(start..depth.min(start + size), partial);
    });
    // Folding the second half onto the first adds them pairwise.
    let mut left = count;
    while left > 1 {
        let (mut kept, folded) = partials.as_mut().block(.., ..left * n).split_cols(left.div_ceil(2) * n);
        for j in 0..folded.shape()[1] {
            let rows = keep.rows(j % n..j % n + 1, m);
            let term = folded.as_ref().col(j).part(rows.clone());
            add(term, kept.as_mut().col(j).part(rows));
        }
        left = left.div_ceil(2);
    }
    merge_matrix(partials.as_ref().block(.., ..n), beta, c, keep);
}
