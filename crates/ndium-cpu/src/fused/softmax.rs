//! Softmax and its logarithm.
//!
//! The exponentials are `ndium-math`'s loop, which wants long runs. So short rows are taken many at a time.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;

use ndium_core::DType;
use ndium_host::multiversion;
use ndium_host::tuning::fused::SOFTMAX_RUN;
use ndium_host::vector::{Registers, Simd, Vector};
use ndium_math::{Kernel, Loops, Real};

use super::rows::{Rows, for_each_register, power_sums};

/// The most rows in a run.
const TOGETHER: usize = 128;

/// Writes the softmax of each row, or its `logarithm`.
///
/// # Safety
/// The input is readable, and nothing else uses the output.
pub unsafe fn softmax(rows: &Rows, logarithm: bool) {
    let (kernel, exp) = match rows.dtype {
        DType::F32 => (kernel::<f32>(), Loops::<f32>::exp()),
        _ => (kernel::<f64>(), Loops::<f64>::exp()),
    };
    // SAFETY: the caller's conditions, and each task has rows of its own.
    rows.share(&|part| unsafe { kernel(rows, part, exp, logarithm) });
}

multiversion! {
    fn kernel[T][T: Real] = some_rows(rows: &Rows, part: Range<usize>, exp: Kernel, logarithm: bool);
}

#[inline(always)]
unsafe fn some_rows<I: Registers, T: Real>(rows: &Rows, part: Range<usize>, exp: Kernel, logarithm: bool) {
    let (len, together) = (rows.len, (SOFTMAX_RUN / rows.len).clamp(1, TOGETHER));
    let (mut shifted, mut peaks) = ([MaybeUninit::<T>::uninit(); SOFTMAX_RUN], [T::of(0.0); TOGETHER]);
    let shifted = shifted.as_mut_ptr().cast::<T>();
    for first in part.clone().step_by(together) {
        let (from, to) = (rows.from.at::<T>(first * len), rows.to.at::<T>(first * len));
        let peaks = &mut peaks[..together.min(part.end - first)];
        // SAFETY: a run is whole rows or a piece of one, and fits in `shifted`.
        unsafe {
            for (row, peak) in peaks.iter_mut().enumerate() {
                *peak = greatest::<Simd<T, I>>(from.add(row * len), len);
            }
            for start in (0..len).step_by(SOFTMAX_RUN) {
                let piece = SOFTMAX_RUN.min(len - start);
                for (row, &peak) in peaks.iter().enumerate() {
                    let (from, to) = (from.add(row * len + start), shifted.add(row * piece));
                    subtract::<Simd<T, I>>(from, [peak, T::of(0.0)], to, piece);
                }
                exp(to.add(start).cast(), shifted.cast(), ptr::null(), ptr::null(), peaks.len() * piece, 0);
            }
            for (row, &peak) in peaks.iter().enumerate() {
                let (from, to) = (from.add(row * len), to.add(row * len));
                let [total, _] = power_sums::<Simd<T, I>>(to, len, T::of(0.0));
                if logarithm {
                    subtract::<Simd<T, I>>(
                        from,
                        [peak, T::of(log_of_sum::<Simd<T, I>>(total, to, len))],
                        to,
                        len,
                    );
                } else {
                    let factor = Simd::<T, I>::splat(T::of(total.recip()));
                    for_each_register!(Simd<T, I>, len, |at, count| {
                        (Simd::<T, I>::load_partial(to.add(at), count) * factor).store_partial(to.add(at), count)
                    });
                }
            }
        }
    }
}

/// The logarithm of the `total` of `len` terms, of which the greatest is 1. It may overwrite them.
///
/// A total near 1 has lost the digits of the other terms, so those are added up again without it.
#[inline(always)]
unsafe fn log_of_sum<V: Vector<Lane: Real>>(total: f64, terms: *mut V::Lane, len: usize) -> f64 {
    if total >= 1.5 || total.is_nan() {
        return total.ln();
    }
    // SAFETY: the caller has `len` terms.
    unsafe {
        let one = V::splat(V::Lane::of(1.0));
        for_each_register!(V, len, |at, count| {
            let term = V::load_partial(terms.add(at), count);
            V::select(term.lt(one), term, V::zero()).store_partial(terms.add(at), count)
        });
        power_sums::<V>(terms, len, V::Lane::of(0.0))[0].ln_1p()
    }
}

/// The greatest element. It may pass over a NaN, which reaches the sum in any case.
#[inline(always)]
unsafe fn greatest<V: Vector<Lane: Real>>(x: *const V::Lane, len: usize) -> V::Lane {
    // SAFETY: the caller has `len` elements, and at least one.
    unsafe {
        let (mut peaks, mut at) = ([V::splat(*x); 4], 0);
        while at + 4 * V::LANES <= len {
            for peak in &mut peaks {
                *peak = peak.max(V::load(x.add(at)));
                at += V::LANES;
            }
        }
        while at < len {
            let present = V::span(0..V::LANES.min(len - at));
            peaks[0] = V::select(present, peaks[0].max(V::load_masked(x.add(at), present)), peaks[0]);
            at += V::LANES;
        }
        peaks[0].max(peaks[1]).max(peaks[2].max(peaks[3])).largest()
    }
}

/// Takes one amount off and then the other, since their sum could lose the smaller.
#[inline(always)]
unsafe fn subtract<V: Vector>(from: *const V::Lane, amounts: [V::Lane; 2], to: *mut V::Lane, len: usize) {
    // SAFETY: the caller has `len` elements at both addresses.
    unsafe {
        let (first, second) = (V::splat(amounts[0]), V::splat(amounts[1]));
        for_each_register!(V, len, |at, count| {
            (V::load_partial(from.add(at), count) - first - second).store_partial(to.add(at), count)
        });
    }
}
