//! Powers, divisors and shifts of integers. The callers narrow the results, which wrapping arithmetic allows.

/// `base` to the power `exponent`, wrapping.
#[inline(always)]
pub fn pow(mut base: u64, mut exponent: u64) -> u64 {
    let mut product = 1u64;
    while exponent != 0 {
        if exponent & 1 != 0 {
            product = product.wrapping_mul(base);
        }
        (base, exponent) = (base.wrapping_mul(base), exponent >> 1);
    }
    product
}

/// As [`pow`]. A negative power is a division, so it truncates to 0 unless the base is 1 or -1.
#[inline(always)]
pub fn pow_signed(base: i64, exponent: i64) -> i64 {
    if exponent < 0 && base.unsigned_abs() != 1 {
        0
    } else {
        pow(base as u64, exponent.unsigned_abs()) as i64
    }
}

/// The greatest common divisor, by Stein's algorithm, which never divides.
#[inline]
pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    if a == 0 || b == 0 {
        return a | b;
    }
    let twos = (a | b).trailing_zeros();
    a >>= a.trailing_zeros();
    while b != 0 {
        b >>= b.trailing_zeros();
        (a, b) = (a.min(b), a.abs_diff(b));
    }
    a << twos
}

/// A shift count. One that is negative or beyond every width shifts all bits out.
#[inline(always)]
pub fn shift(count: u64) -> u32 {
    count.min(64) as u32
}
