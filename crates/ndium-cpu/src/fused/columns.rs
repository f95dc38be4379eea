//! The variance of each column, in one pass over memory.
//!
//! As with a row, a block is read twice while it is in the cache, and blocks are merged pairwise.

use std::sync::atomic::{AtomicBool, Ordering};

use ndium_core::Address;
use ndium_host::tuning::fused::FEWEST_ROWS;
use ndium_host::vector::{Registers, Simd, Vector};
use ndium_host::{multiversion, shortage, threads};
use ndium_math::Real;

use super::rows::{Rows, for_each_register};
use super::variance::Moments;

/// The most rows and columns in a block.
const HEIGHT: usize = 128;
const WIDTH: usize = 256;

/// Writes the variance of each column, and tells whether all are finite and there was memory to find them.
///
/// # Safety
/// The input is readable, and nothing else uses the output.
pub unsafe fn of_columns<T: Real>(rows: &Rows, divisor: f64) -> bool {
    // Short rows are taken a group at a time, as one long one.
    let group = (WIDTH / rows.len).min(rows.count / FEWEST_ROWS).max(1);
    let (height, width) = (rows.count / group, rows.len * group);
    let (bands, strips) = (height.div_ceil(HEIGHT), width.div_ceil(WIDTH));
    let Ok(mut moments) = shortage::room::<Moments>(bands * width) else { return false };
    let (kernel, moments) = (kernel::<T>(), Address(moments.as_mut_ptr().cast()));
    threads::for_each_range(bands * strips, 1, &|blocks| {
        for (band, left) in blocks.map(|block| (block / strips, block % strips * WIDTH)) {
            let shape = [HEIGHT.min(height - band * HEIGHT), WIDTH.min(width - left)];
            // SAFETY: the blocks lie within the input, and each has places of its own for its columns.
            unsafe {
                kernel(
                    rows.from.at(band * HEIGHT * width + left),
                    shape,
                    width,
                    moments.at(band * width + left),
                )
            };
        }
    });
    // The pieces of a column are its blocks, and then its elements in the rows that make no group.
    let (blocks, all_finite) = (bands * group, AtomicBool::new(true));
    threads::for_each_range(rows.len, (1usize << 10).div_ceil(blocks), &|columns| {
        for column in columns {
            // SAFETY: every block is done, and each column has a place of its own in the output.
            unsafe {
                let piece = |i: usize| match i.checked_sub(blocks) {
                    None => *moments.at::<Moments>(i * rows.len + column),
                    Some(i) => {
                        let value = *rows.from.at::<T>((height * group + i) * rows.len + column);
                        Moments::new(1.0, value.widen(), [0.0; 2])
                    }
                };
                match Moments::of_all(0, blocks + rows.count % group, &piece).variance(divisor) {
                    Some(variance) => rows.to.at::<T>(column).write(variance),
                    None => all_finite.store(false, Ordering::Relaxed),
                }
            }
        }
    });
    all_finite.into_inner()
}

multiversion! {
    fn kernel[T][T: Real] = of_block(x: *const T, shape: [usize; 2], pitch: usize, to: *mut Moments);
}

#[inline(always)]
unsafe fn of_block<I: Registers, T: Real>(x: *const T, shape: [usize; 2], pitch: usize, to: *mut Moments) {
    let count = shape[0] as f64;
    // SAFETY: the block is readable, and there is room for each of its columns.
    unsafe {
        let [sums, _] = power_sums::<Simd<T, I>>(x, shape, pitch, &[T::of(0.0); WIDTH]);
        let centres = sums.map(|sum| sum / T::of(count));
        let [sums, squares] = power_sums::<Simd<T, I>>(x, shape, pitch, &centres);
        for j in 0..shape[1] {
            to.add(j).write(Moments::new(count, centres[j].widen(), [sums[j].widen(), squares[j].widen()]));
        }
    }
}

/// For each column, the sums of `x - shift` and of its square.
#[inline(always)]
unsafe fn power_sums<V: Vector<Lane: Real>>(
    x: *const V::Lane,
    [height, width]: [usize; 2],
    pitch: usize,
    shifts: &[V::Lane; WIDTH],
) -> [[V::Lane; WIDTH]; 2] {
    /// The rows that are added in registers. They are far apart, so that each is part of a long run of memory.
    const TOGETHER: usize = 8;

    let mut totals = [[V::Lane::of(0.0); WIDTH]; 2];
    let apart = height.div_ceil(TOGETHER);
    for top in 0..apart {
        // SAFETY: only the block's own lanes are read from it, and the other arrays are whole registers.
        for_each_register!(V, width, |at, count| unsafe {
            let (shift, mut sum, mut squares) = (V::load(shifts.as_ptr().add(at)), V::zero(), V::zero());
            for row in (0..TOGETHER).map(|i| top + i * apart).take_while(|&row| row < height) {
                let term = V::load_partial(x.add(row * pitch + at), count) - shift;
                (sum, squares) = (sum + term, term.mul_add(term, squares));
            }
            for (totals, more) in totals.iter_mut().zip([sum, squares]) {
                (V::load(totals.as_ptr().add(at)) + more).store(totals.as_mut_ptr().add(at));
            }
        });
    }
    totals
}
