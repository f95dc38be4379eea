//! Weighted sums of shifted copies of a signal, which is what a direct convolution is in any number of axes.

use std::ops::Range;

use ndium_core::{Address, DType, Kind, Operand, Result};
use ndium_host::tuning::fused::{SHORTEST_TAPS_ROW, TAPS_DEPTH, TAPS_GRAIN, TAPS_PIECE};
use ndium_host::vector::{Registers, Simd, Vector};
use ndium_host::{multiversion, shortage, threads};
use ndium_math::Real;

use crate::memory::lacking;
use crate::staging::Staged;

/// The registers of results that share the load of a weight. They are enough to hide the latency of a sum.
const WIDE: usize = 8;

/// Result `i` of row `r` is the sum of `weights[t] * signal[starts[r] + offsets[t] + i]`. No size is zero.
#[derive(Clone, Copy, Debug)]
pub struct Taps<'a> {
    /// The type of the signal, the weights and the results.
    pub dtype: DType,
    /// The elements that are summed.
    pub signal: Address,
    /// Where each row starts in the signal.
    pub starts: &'a [usize],
    /// How far on from there each weight applies.
    pub offsets: &'a [usize],
    /// A weight for each offset.
    pub weights: Address,
    /// The results in a row.
    pub len: usize,
    /// The output: the rows, with no gaps.
    pub to: Address,
}

/// Whether results of this `shape` are long enough along the last axis, where the registers lie.
pub fn accepts(signal: &Operand, shape: &[usize]) -> bool {
    signal.dtype.kind() == Kind::Float && shape.last() >= Some(&SHORTEST_TAPS_ROW)
}

/// Writes the sum of the `weights` times each window of the `signal`.
///
/// # Safety
/// The operands are those of a valid call.
pub unsafe fn run(signal: &Operand, weights: &Operand, output: &Operand) -> Result<()> {
    // SAFETY: the inputs are live and not empty.
    let (signal, weights) = unsafe { (Staged::dense(signal)?, Staged::dense(weights)?) };
    // Where the positions of a grid are in the signal, in C order.
    let offsets = |grid: &[usize]| {
        grid.iter().zip(signal.operand.layout.strides()).try_fold(vec![0], |outer, (&extent, &stride)| {
            shortage::collected(
                (0..outer.len() * extent).map(|i| outer[i / extent] + i % extent * stride as usize),
            )
            .map_err(lacking)
        })
    };
    let (&len, rows) = output.shape().split_last().expect("there is a last axis");
    let (starts, offsets) = (&offsets(rows)?, &offsets(weights.operand.shape())?);
    let (signal, weights, to) = (signal.operand.address, weights.operand.address, output.address);
    // SAFETY: the primitive has checked that every window lies within the signal.
    unsafe { sum_taps(&Taps { dtype: output.dtype, signal, starts, offsets, weights, len, to }) };
    Ok(())
}

/// # Safety
/// All the terms are readable, and nothing else uses the output.
unsafe fn sum_taps(taps: &Taps<'_>) {
    let kernel = match taps.dtype {
        DType::F32 => kernel::<f32>(),
        _ => kernel::<f64>(),
    };
    let pieces = taps.len.div_ceil(TAPS_PIECE);
    let grain = TAPS_GRAIN.div_ceil(taps.offsets.len() * taps.len.min(TAPS_PIECE));
    threads::for_each_range(taps.starts.len() * pieces, grain, &|tasks| {
        for task in tasks {
            // With many taps, one piece is more than a grain.
            if grain == 1 {
                ndium_host::interrupt::checkpoint();
            }
            let start = task % pieces * TAPS_PIECE;
            // SAFETY: the caller's conditions, and each task has a piece of the output to itself.
            unsafe { kernel(taps, task / pieces, start..taps.len.min(start + TAPS_PIECE)) };
        }
    });
}

multiversion! {
    fn kernel[T][T: Real] = piece(taps: &Taps<'_>, row: usize, positions: Range<usize>);
}

#[inline(always)]
unsafe fn piece<I: Registers, T: Real>(taps: &Taps<'_>, row: usize, positions: Range<usize>) {
    let (from, to) = (taps.signal.at::<T>(taps.starts[row]), taps.to.at::<T>(row * taps.len));
    let (lanes, mut at) = (Simd::<T, I>::LANES, positions.start);
    // SAFETY: the caller's conditions. No tile passes the end of the piece.
    unsafe {
        while at + WIDE * lanes <= positions.end {
            tile::<Simd<T, I>, WIDE>(taps, from.add(at), to.add(at), lanes);
            at += WIDE * lanes;
        }
        while at < positions.end {
            tile::<Simd<T, I>, 1>(taps, from.add(at), to.add(at), lanes.min(positions.end - at));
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
        for (part, offsets) in taps.offsets.chunks(TAPS_DEPTH).enumerate() {
            let (weights, mut sums) = (taps.weights.at::<V::Lane>(part * TAPS_DEPTH), [V::zero(); N]);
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
