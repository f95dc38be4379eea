//! Division that rounds towards minus infinity, so that the remainder has the divisor's sign.

use super::Real;

/// The quotient and remainder. Both are 0 for a zero divisor, and the one overflow wraps.
#[inline(always)]
pub fn floor_signed(a: i64, b: i64) -> (i64, i64) {
    if b == 0 {
        return (0, 0);
    }
    lowered(a.wrapping_div(b), a.wrapping_rem(b), b)
}

/// The results of a division by `b` that rounded towards zero, once it rounds down.
#[inline(always)]
fn lowered(quotient: i64, remainder: i64, b: i64) -> (i64, i64) {
    let is_high = (remainder != 0) & ((remainder < 0) != (b < 0));
    (quotient - i64::from(is_high), remainder + if is_high { b } else { 0 })
}

/// Whether [`floor_short`] cannot divide these.
#[inline(always)]
pub fn is_long(a: i64, b: i64) -> bool {
    (b == 0) | ((a.unsigned_abs() | b.unsigned_abs()) >> f64::MANTISSA_DIGITS != 0)
}

/// [`floor_signed`] by a division of floats, which processors do in vectors.
///
/// A quotient that is not whole is at least `1 / b` from the next that is. Rounding moves it by less, so it truncates alike.
#[inline(always)]
#[allow(unsafe_code)]
pub fn floor_short(a: i64, b: i64) -> (i64, i64) {
    let (a, b) = if is_long(a, b) { (0, 1) } else { (a, b) };
    // SAFETY: the quotient is finite, and no larger than `a`.
    let quotient: i64 = unsafe { (a as f64 / b as f64).to_int_unchecked() };
    lowered(quotient, a - quotient * b, b)
}

/// The quotient and remainder.
///
/// `floor(a / b)` would be wrong where the division rounds up to a whole number, as in `1 / 0.1`. The
/// truncated remainder is exact, so the quotient is derived from it.
#[inline(always)]
pub fn floor_real<T: Real>(a: T, b: T) -> (T, T) {
    let zero = T::zero();
    let truncated = a % b;
    let wrong_side = truncated != zero && (truncated < zero) != (b < zero);
    let remainder = if wrong_side { truncated + b } else { truncated.copysign(b) };

    let ratio = a / b;
    if !ratio.is_finite() || b.is_infinite() {
        return (ratio, remainder);
    }
    let whole = ((a - truncated) / b).round();
    (if wrong_side { whole - T::one() } else { whole.copysign(ratio) }, remainder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_divide_short_integers_exactly() {
        let near = |at: i64| (-3..=3).flat_map(move |step| [at + step, -at - step]);
        let values: Vec<i64> = (0..=53).flat_map(|bit| near(1 << bit).chain(near((1 << bit) / 3))).collect();
        for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
            assert!(is_long(a, b) || floor_short(a, b) == floor_signed(a, b), "{a} by {b}");
        }
    }
}
