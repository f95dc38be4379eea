//! The hyperbolic functions and their inverses.

use ndium_host::simd::Isa;
use num_traits::WrappingSub;

use crate::Real;
use crate::exponential::{Reduced, reduce, split};
use crate::extended::{Extended, residual};
use crate::logarithm::log_corrected;

/// Both by the addition formulas on `|x| = k ln 2 + r`, which take no division.
#[inline(always)]
pub fn sinh_cosh<I: Isa, T: Real>(x: T) -> (T, T) {
    // Working on half the results keeps the greatest `2^k` in range.
    let size = x.abs().at_most(T::either(89.6, 710.6));
    let Reduced { word, high, low } = reduce::<I, T>(size, T::BIAS - 2.0);
    let up = T::power_of_two(word);
    let down = T::with_bits(T::of(0.25).bits().wrapping_sub(&up.bits().wrapping_sub(&T::of(0.25).bits())));
    let down = if size < T::of(40.0) { down } else { T::zero() };
    let (sinh_k, cosh_k) = (up - down, up + down);

    // (sinh r - r) / r^3 and (cosh r - 1) / r^2.
    let r = high + low;
    let z = r * r;
    let (odd, even) = if T::DOUBLE {
        (
            z.polynomial::<I, _>([
                2.5100472505694996e-8,
                2.7557268276905696e-6,
                1.9841269863171557e-4,
                8.333333333330039e-3,
                0.16666666666666669,
            ]),
            z.polynomial::<I, _>([
                2.091821231913398e-9,
                2.755726307730941e-7,
                2.480158733663095e-5,
                1.3888888888879004e-3,
                0.04166666666666668,
                0.5,
            ]),
        )
    } else {
        (
            z.polynomial::<I, _>([1.989108e-4, 8.3333105e-3, 0.16666667]),
            z.polynomial::<I, _>([1.3933731e-3, 0.041666463, 0.5]),
        )
    };
    let (odd, even) = ((r * z).fma::<I>(odd, low), z * even);
    let sinh = cosh_k.fma::<I>(high, sinh_k) + sinh_k.fma::<I>(even, cosh_k * odd);
    let cosh = up + sinh_k.fma::<I>(high, cosh_k.fma::<I>(even, sinh_k.fma::<I>(odd, down)));
    (if size < T::of(1e-20) { x } else { (sinh + sinh).copysign(x) }, cosh + cosh)
}

#[inline(always)]
pub fn sinh<I: Isa, T: Real>(x: T) -> T {
    sinh_cosh::<I, T>(x).0
}

#[inline(always)]
pub fn cosh<I: Isa, T: Real>(x: T) -> T {
    sinh_cosh::<I, T>(x).1
}

/// `t = e^2|x| - 1`, from which `tanh |x| = t / (t + 2)` cancels nowhere.
#[inline(always)]
pub fn tanh_start<I: Isa, T: Real>(x: T) -> T {
    // From here on the result rounds to 1.
    let size = x.abs().at_most(T::either(10.0, 20.0));
    let (q, biased) = split::<I, T>(size + size, T::BIAS);
    let scale = T::power_of_two(biased);
    q.fma::<I>(scale, scale - T::one())
}

/// `tanh x`, from [`tanh_start`].
#[inline(always)]
pub fn tanh_finish<T: Real>(t: T, x: T) -> T {
    (t / (t + T::of(2.0))).copysign(x)
}

/// `log(x + sqrt(x^2 + shift))`, with the rounding errors of the square, the root and the sum put back.
#[inline(always)]
fn area<I: Isa, T: Real>(x: T, shift: T) -> T {
    let square = Extended::product::<I>(x, x).plus(shift.into());
    let root = square.high.sqrt();
    let sum = Extended::sum(x, root);
    let twice = root + root;
    let error =
        sum.low.fma::<I>(twice, residual::<I, T>(square.high, root, root) + square.low) / (twice * sum.high);
    // Far out, the root is `x` itself, and the square might overflow.
    let (x, error, twos) =
        if x > T::of(1e9) { (x, T::zero(), T::one()) } else { (sum.high, error, T::zero()) };
    log_corrected::<I, T>(x, error, twos)
}

#[inline(always)]
pub fn asinh<I: Isa, T: Real>(x: T) -> T {
    let y = area::<I, T>(x.abs(), T::one()).copysign(x);
    if x.abs() < T::either(1e-4, 1e-8) { x } else { y }
}

#[inline(always)]
pub fn acosh<I: Isa, T: Real>(x: T) -> T {
    let y = area::<I, T>(x, -T::one());
    let edge = if x == T::one() { T::zero() } else { T::nan() };
    if x > T::one() { y } else { edge }
}

/// Half the logarithm of `(1 + x) / (1 - x)`, with the rounding errors of that put back.
#[inline(always)]
pub fn atanh<I: Isa, T: Real>(x: T) -> T {
    let size = x.abs();
    let (above, below) = (Extended::ordered_sum(T::one(), size), Extended::ordered_sum(T::one(), -size));
    let ratio = above.high / below.high;
    let left = (-ratio).fma::<I>(below.low, residual::<I, T>(above.high, ratio, below.high) + above.low);
    let y = (T::of(0.5) * log_corrected::<I, T>(ratio, left / above.high, T::zero())).copysign(x);
    if size < T::either(1e-4, 1e-8) { x } else { y }
}
