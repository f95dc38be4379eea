//! Weighted sums of shifted copies of a signal, which is what a direct convolution is in any number of axes.

use std::ops::Range;

use ndium_host::vector::{Registers, Simd, Vector};
use ndium_host::{multiversion, threads};

use crate::Pointer;
use crate::rows::{Float, Precision};

/// The registers of results that share the load of a weight. They are enough to hide the latency of a sum.
const WIDE: usize = 8;
/// The terms that are summed in registers before the sum joins the total.
const DEPTH: usize = 256;
/// The results in a task: a whole number of tiles at every level.
const PIECE: usize = 1024;

/// Result `i` of row `r` is the sum of `weights[t] * signal[starts[r] + offsets[t] + i]`. No size is zero.
#[derive(Clone, Copy, Debug)]
pub struct Taps<'a> {
    /// The type of the signal, the weights and the results.
    pub precision: Precision,
    /// The elements that are summed.
    pub signal: Pointer,
    /// Where each row starts in the signal.
    pub starts: &'a [usize],
    /// How far on from there each weight applies.
    pub offsets: &'a [usize],
    /// A weight for each offset.
    pub weights: Pointer,
    /// The results in a row.
    pub len: usize,
    /// The output: the rows, with no gaps.
    pub to: Pointer,
}

/// Writes every result.
///
/// # Safety
/// All the terms are readable, and nothing else uses the output.
pub unsafe fn sum_taps(taps: &Taps<'_>) {
    let kernel = match taps.precision {
        Precision::Single => kernel::<f32>(),
        Precision::Double => kernel::<f64>(),
    };
    let pieces = taps.len.div_ceil(PIECE);
    let grain = (1usize << 17).div_ceil(taps.offsets.len() * taps.len.min(PIECE));
    threads::for_each_range(taps.starts.len() * pieces, grain, &|tasks| {
        for task in tasks {
            // With many taps, one piece is more than a grain.
            if grain == 1 {
                ndium_host::interrupt::checkpoint();
            }
            let start = task % pieces * PIECE;
            // SAFETY: the caller's conditions, and each task has a piece of the output to itself.
            unsafe { kernel(taps, task / pieces, start..taps.len.min(start + PIECE)) };
        }
    });
}

multiversion! {
    fn kernel[T][T: Float] = piece(taps: &Taps<'_>, row: usize, places: Range<usize>);
}

#[inline(always)]
unsafe fn piece<I: Registers, T: Float>(taps: &Taps<'_>, row: usize, places: Range<usize>) {
    let (from, to) = (taps.signal.at::<T>(taps.starts[row]), taps.to.at::<T>(row * taps.len));
    let (lanes, mut at) = (Simd::<T, I>::LANES, places.start);
    // SAFETY: the caller's conditions. No tile passes the end of the piece.
    unsafe {
        while at + WIDE * lanes <= places.end {
            tile::<Simd<T, I>, WIDE>(taps, from.add(at), to.add(at), lanes);
            at += WIDE * lanes;
        }
        while at < places.end {
            tile::<Simd<T, I>, 1>(taps, from.add(at), to.add(at), lanes.min(places.end - at));
            at += lanes;
        }
    }
}

/// `N` consecutive registers of results, with `count` in each.
#[inline(always)]
unsafe fn tile<V: Vector, const N: usize>(
    taps: &Taps<'_>,
    from: *const V::Lane,
    to: *mut V::Lane,
    count: usize,
) {
    // SAFETY: the caller has these results, and all their terms.
    unsafe {
        let mut totals = [V::zero(); N];
        for (part, offsets) in taps.offsets.chunks(DEPTH).enumerate() {
            let (weights, mut sums) = (taps.weights.at::<V::Lane>(part * DEPTH), [V::zero(); N]);
            for (tap, &offset) in offsets.iter().enumerate() {
                let weight = V::splat(*weights.add(tap));
                for (j, sum) in sums.iter_mut().enumerate() {
                    *sum = V::load_partial(from.add(offset + j * V::LANES), count).mul_add(weight, *sum);
                }
            }
            for (total, sum) in totals.iter_mut().zip(sums) {
                *total = *total + sum;
            }
        }
        for (j, total) in totals.into_iter().enumerate() {
            total.store_partial(to.add(j * V::LANES), count);
        }
    }
}
