//! The next floating-point value in a direction.

use num_traits::{WrappingAdd, WrappingSub};

use super::Real;

/// A format that is held in a wider one while it is computed on.
#[derive(Clone, Copy)]
pub struct Narrow {
    /// The spacing of values just above 1.
    epsilon: f64,
    least: f64,
    greatest: f64,
}

pub const F16: Narrow = Narrow { epsilon: 1.0 / 1024.0, least: 5.960_464_477_539_063e-8, greatest: 65504.0 };
pub const BF16: Narrow =
    Narrow { epsilon: 1.0 / 128.0, least: 9.183_549_615_799_121e-41, greatest: 3.389_531_389_251_535_5e38 };

/// The neighbour of `from` towards `to`, given the sizes of its neighbours away from zero and towards it.
#[inline(always)]
fn choose<T: Real>(from: T, to: T, outer: T, inner: T) -> T {
    let side = if from == T::zero() { to } else { from };
    let moved = if (to > from) == (side > T::zero()) { outer } else { inner }.copysign(side);
    let moved = if from == to { to } else { moved };
    if from.is_nan() | to.is_nan() { T::nan() } else { moved }
}

#[inline(always)]
pub fn next<T: Real>(from: T, to: T) -> T {
    let (size, one) = (from.abs().bits(), 1.into());
    choose(from, to, T::with_bits(size.wrapping_add(&one)), T::with_bits(size.wrapping_sub(&one)))
}

/// A value that rounds to the next one of a narrower format, of which `from` is a value.
#[inline(always)]
pub fn nudge<T: Real>(from: T, to: T, format: Narrow) -> T {
    // Between 5/8 and 5/4 of the spacing, on either side.
    let size = from.abs();
    let step = (size * T::of(0.625 * format.epsilon)).at_least(T::of(format.least));
    choose(from, to, size + step, if size.is_infinite() { T::of(format.greatest) } else { size - step })
}

/// The `n` for which `|x| / 2^n` is at least a half and below 1. It is 0 for zero, an infinity or NaN.
#[inline]
pub fn exponent(x: f64) -> i32 {
    if x.is_finite() { libm::frexp(x).1 } else { 0 }
}
