//! Sizes, and the powers of two that bring them into range without rounding.

use ndium_blas::{Real, Scalar};

/// Whether `size` is within [`Scalar::SMALL`] of 1. Zero and NaN are not.
#[inline(always)]
pub fn moderate<T: Scalar>(size: f64) -> bool {
    (T::SMALL..=1.0 / T::SMALL).contains(&size)
}

/// The power of two that brings `size` into `[1, 2)`, or as near as a normal number of `T` can. It is 1 for 0.
#[inline(always)]
pub fn normaliser<T: Scalar>(size: f64) -> f64 {
    let limit = T::Real::BIAS as i64 - 1;
    if size == 0.0 { 1.0 } else { power_of_two((-exponent(size)).clamp(-limit, limit)) }
}

/// The floor of the binary logarithm of a normal number, and -1023 for a smaller one.
#[inline(always)]
pub fn exponent(x: f64) -> i64 {
    (x.to_bits() >> 52 & 0x7ff) as i64 - 1023
}

/// `2^exponent`, for an exponent from -1022 to 1023.
#[inline(always)]
pub fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
