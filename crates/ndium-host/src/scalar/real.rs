//! `f32` and `f64`: their arithmetic, their bits and their registers.

use std::ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr};

use num_traits::{Float, NumAssign, WrappingAdd, WrappingSub};

use super::Scalar;
use crate::simd::Isa;
use crate::vector::{Registers, Vector};

/// An IEEE binary floating-point type.
pub trait Real: Scalar<Real = Self> + Float + NumAssign {
    /// Its register at level `I`.
    type Vector<I: Registers>: Vector<Lane = Self>;
    /// The unsigned integer of the same size.
    type Bits: Copy
        + From<u8>
        + Ord
        + WrappingAdd
        + WrappingSub
        + BitAnd<Output = Self::Bits>
        + BitOr<Output = Self::Bits>
        + BitXor<Output = Self::Bits>
        + Not<Output = Self::Bits>
        + Shl<u32, Output = Self::Bits>
        + Shr<u32, Output = Self::Bits>;

    /// The distance from 1 to the next number.
    const EPSILON: Self;
    /// The smallest normal number.
    const MIN_POSITIVE: Self;
    /// The largest finite number.
    const MAX: Self;
    /// The number of stored fraction bits.
    const FRACTION_BITS: u32;
    /// What is added to an exponent to store it.
    const BIAS: f64;
    /// Whether this is `f64`.
    const DOUBLE: bool = Self::FRACTION_BITS == 52;
    /// The least power of two from which only whole numbers can be held.
    const WHOLE: f64 = (1u64 << Self::FRACTION_BITS) as f64;
    /// Adding this rounds a small number to a whole one, and leaves that in the low bits of the sum.
    const ROUNDER: f64 = 1.5 * Self::WHOLE;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;
    /// The same value as an `f64`.
    fn widen(self) -> f64;
    /// The stored form.
    fn bits(self) -> Self::Bits;
    /// The value with this stored form.
    fn with_bits(bits: Self::Bits) -> Self;

    /// Whichever of two constants is meant for this type.
    #[inline(always)]
    fn either(single: f64, double: f64) -> Self {
        Self::of(if Self::DOUBLE { double } else { single })
    }

    /// The power of two whose biased exponent is in the low bits of `word`.
    #[inline(always)]
    fn power_of_two(word: Self::Bits) -> Self {
        Self::with_bits(word << Self::FRACTION_BITS)
    }

    /// The lesser of the two. Unlike `min`, this keeps NaN, and is one instruction.
    #[inline(always)]
    fn at_most(self, limit: Self) -> Self {
        if self > limit { limit } else { self }
    }

    /// The greater of the two, or NaN if `self` is.
    #[inline(always)]
    fn at_least(self, limit: Self) -> Self {
        if self < limit { limit } else { self }
    }

    /// `self`, negated if the sign bit of `other` is set.
    #[inline(always)]
    fn times_sign(self, other: Self) -> Self {
        Self::with_bits(self.bits() ^ (other.bits() & Self::neg_zero().bits()))
    }

    /// `self * b + c`, fused where the processor can.
    #[inline(always)]
    fn fma<I: Isa>(self, b: Self, c: Self) -> Self {
        if I::FMA { self.mul_add(b, c) } else { self * b + c }
    }

    /// The polynomial with these coefficients, highest power first.
    ///
    /// Horner's rule takes a long one two terms at a time, which halves the chain of dependent steps. The
    /// last terms, which decide the rounding error, are still taken singly.
    #[inline(always)]
    fn polynomial<I: Isa, const N: usize>(self, coefficients: [f64; N]) -> Self {
        let mut sum = Self::of(coefficients[0]);
        let mut i = 1;
        while N > 6 && i + 2 < N {
            let pair = Self::of(coefficients[i]).fma::<I>(self, Self::of(coefficients[i + 1]));
            sum = sum.fma::<I>(self * self, pair);
            i += 2;
        }
        while i < N {
            sum = sum.fma::<I>(self, Self::of(coefficients[i]));
            i += 1;
        }
        sum
    }
}

macro_rules! real {
    ($($type:ident: $bits:ty, $register:ident);+) => {$(
        impl Real for $type {
            type Vector<I: Registers> = I::$register;
            type Bits = $bits;
            const EPSILON: Self = $type::EPSILON;
            const MIN_POSITIVE: Self = $type::MIN_POSITIVE;
            const MAX: Self = $type::MAX;
            const FRACTION_BITS: u32 = $type::MANTISSA_DIGITS - 1;
            const BIAS: f64 = ($type::MAX_EXP - 1) as f64;
            methods! {
                fn of(value: f64) -> Self = value as $type;
                fn widen(self) -> f64 = self.into();
                fn bits(self) -> $bits = self.to_bits();
                fn with_bits(bits: $bits) -> Self = $type::from_bits(bits);
            }
        }

        impl Scalar for $type {
            type Real = $type;
            const COMPLEX: bool = false;
            methods! {
                fn from_parts(re: $type, _: $type) -> Self = re;
                fn re(self) -> $type = self;
                fn im(self) -> $type = 0.0;
                fn divide(self, divisor: Self) -> Self = self / divisor;
            }
        }
    )+};
}

real!(f32: u32, F32; f64: u64, F64);
