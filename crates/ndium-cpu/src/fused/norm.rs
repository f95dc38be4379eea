//! Layer and RMS normalisation.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use ndium_core::{Address, DType};
use ndium_host::multiversion;
use ndium_host::vector::{Registers, Simd, Vector};
use ndium_math::Real;

use super::rows::{Rows, for_each_register, power_sums};
use super::variance::{Moments, of_block};

/// `d / sqrt(mean(d^2) + epsilon) * weight + bias`, where `d` is a row or its deviation from its mean.
#[derive(Clone, Copy, Debug)]
pub struct Norm {
    /// Whether the mean is taken off.
    pub centred: bool,
    /// What keeps the divisor from zero.
    pub epsilon: f64,
    /// One row of factors, if there are any.
    pub weight: Option<Address>,
    /// One row of terms, if there are any.
    pub bias: Option<Address>,
}

/// Normalises each row, and tells whether all their squares were in range. If not, the output is of no use.
///
/// # Safety
/// The input, the weight and the bias are readable, and nothing else uses the output.
pub unsafe fn normalise(rows: &Rows, norm: &Norm) -> bool {
    let kernel = if rows.dtype == DType::F32 { kernel::<f32>() } else { kernel::<f64>() };
    let in_range = AtomicBool::new(true);
    rows.share(&|part| {
        // SAFETY: the caller's conditions, and each task has rows of its own.
        if !unsafe { kernel(rows, part, norm) } {
            in_range.store(false, Ordering::Relaxed);
        }
    });
    in_range.into_inner()
}

multiversion! {
    fn kernel[T][T: Real] = some_rows(rows: &Rows, part: Range<usize>, norm: &Norm) -> bool;
}

#[inline(always)]
unsafe fn some_rows<I: Registers, T: Real>(rows: &Rows, part: Range<usize>, norm: &Norm) -> bool {
    let (len, share, Norm { centred, epsilon, weight, bias }) = (rows.len, (rows.len as f64).recip(), *norm);
    // Below this, squares that underflowed could matter.
    let least = (T::min_positive_value() / T::epsilon()).widen();
    for row in part {
        let (from, to) = (rows.from.at::<T>(row * len), rows.to.at::<T>(row * len));
        // SAFETY: each address has a row.
        unsafe {
            let (mean, drift, squares) = if centred {
                let Moments { centre, drift, squares, .. } = of_block::<I, T>(from, len);
                (centre, drift, squares)
            } else {
                (0.0, 0.0, power_sums::<Simd<T, I>>(from, len, T::of(0.0))[1])
            };
            let divisor = squares * share + epsilon;
            if !(divisor >= least && divisor <= T::max_value().widen()) {
                return false;
            }
            let (mean, drift) = (Simd::<T, I>::splat(T::of(mean)), Simd::<T, I>::splat(T::of(drift)));
            let scale = Simd::<T, I>::splat(T::of(divisor.sqrt().recip()));
            for_each_register!(Simd<T, I>, len, |at, count| {
                let mut y = (Simd::<T, I>::load_partial(from.add(at), count) - mean - drift) * scale;
                if let Some(weight) = weight {
                    y = y * Vector::load_partial(weight.at::<T>(at), count);
                }
                if let Some(bias) = bias {
                    y = y + Vector::load_partial(bias.at::<T>(at), count);
                }
                y.store_partial(to.add(at), count)
            });
        }
    }
    true
}
