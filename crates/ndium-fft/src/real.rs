//! Between the spectrum `X` of `n` real numbers and that, `Z`, of the `m = n / 2` complex numbers which they
//! form in pairs.
//!
//! With `s` and `d` the sum and difference of `Z[k]` and `conj Z[m - k]`, `2 X[k] = s - i w^k d` and
//! `2 conj X[m - k] = s + i w^k d`. The way back is the same with the conjugate factor.

use ndium_host::scalar::Real;
use ndium_host::simd::Isa;
use ndium_host::tuning::fft::PASS_GRAIN;
use ndium_host::view::StridedMut;
use ndium_host::{multiversion, threads};
use num_complex::Complex;
use rustfft::{FftDirection, FftNum};

use crate::Result;
use crate::plan::{root, table};

pub struct Halving<T> {
    /// `m`.
    half: usize,
    direction: FftDirection,
    /// The factor of `d`, for each `k` from 1 that is less than `m - k`.
    twiddles: Vec<Complex<T>>,
}

impl<T: Real + FftNum> Halving<T> {
    pub fn new(len: usize, direction: FftDirection) -> Result<Self> {
        // A quarter turn further is a product with `-i`, or on the way back with `i`.
        let twiddles = table((len / 2 - 1) / 2, |i| root((4 * (i + 1) + len) as u128, 4 * len, direction))?;
        Ok(Halving { half: len / 2, direction, twiddles })
    }

    /// How many numbers its table holds.
    pub fn numbers(&self) -> usize {
        self.twiddles.len()
    }

    /// Turns `Z` into `X` for a forward transform, and `X` into `2 Z` for an inverse one.
    ///
    /// `line` has `m + 1` consecutive numbers or more. A forward transform does not read the last.
    pub fn convert(&self, line: StridedMut<'_, Complex<T>>) {
        assert!(line.stride() == 1 && line.len() > self.half);
        let (m, forward) = (self.half, self.direction == FftDirection::Forward);
        let weight = T::of(if forward { 0.5 } else { 1.0 });
        let (row, kernel) = (line.as_ptr().cast_mut(), mixer::<T>());
        // SAFETY: no index exceeds `m`, and `line` is unique. The parts, and the two ends of each, do not meet.
        unsafe {
            let Complex { re, im } = *row;
            if forward {
                row.write((re + im).into());
                row.add(m).write((re - im).into());
            } else {
                // The imaginary parts at both ends are zero in the spectrum of a real line, and are ignored.
                let last = (*row.add(m)).re;
                row.write(Complex::new(re + last, re - last));
            }
            if m.is_multiple_of(2) {
                *row.add(m / 2) = (*row.add(m / 2)).conj().scale(weight + weight);
            }
            threads::for_each_range(self.twiddles.len(), PASS_GRAIN, &|part| {
                let [front, back] = [1 + part.start, m - part.end].map(|start| {
                    std::slice::from_raw_parts_mut(line.as_ptr().cast_mut().add(start), part.len())
                });
                kernel(front, back, &self.twiddles[part], weight);
            });
        }
    }
}

#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "`multiversion!` passes the level")]
fn mix<I: Isa, T: Real + FftNum>(
    front: &mut [Complex<T>],
    back: &mut [Complex<T>],
    twiddles: &[Complex<T>],
    weight: T,
) {
    for ((a, b), &twiddle) in front.iter_mut().zip(back.iter_mut().rev()).zip(twiddles) {
        let (x, y) = (a.scale(weight), b.conj().scale(weight));
        let (sum, turned) = (x + y, (x - y) * twiddle);
        (*a, *b) = (sum + turned, (sum - turned).conj());
    }
}

multiversion! {
    fn mixer[T][T: Real + FftNum] =
        mix(front: &mut [Complex<T>], back: &mut [Complex<T>], twiddles: &[Complex<T>], weight: T);
}

/// Completes the spectrum of an odd number of real numbers from its first half.
pub fn mirror<T: Real + FftNum>(row: &mut [Complex<T>]) {
    let (front, back) = row.split_at_mut(row.len().div_ceil(2));
    front[0].im = T::ZERO;
    for (image, number) in back.iter_mut().rev().zip(&front[1..]) {
        *image = number.conj();
    }
}
