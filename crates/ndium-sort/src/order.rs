//! The order of each element type, as integers that compare as the elements do.

use half::{bf16, f16};
use num_complex::Complex;

use crate::kernels::Key;

/// An element of any type.
pub trait Ranked: Copy + Send + Sync + 'static {
    /// How many words of the rank matter.
    const WORDS: usize;
    /// Each word lies in `-2^BITS..2^BITS`.
    const BITS: u32;

    /// The first word decides, and the second breaks its ties.
    fn rank(self) -> [i64; 2];
    fn is_nan(self) -> bool;
}

/// An element that is not complex, and so can be rebuilt from one integer.
pub trait Keyed: Copy + Send + Sync + 'static {
    type Key: Key;
    /// The key of every NaN, if the type has them. It is then a float, and its zeros have the key 0.
    const NAN: Option<Self::Key> = None;

    fn key(self) -> Self::Key;
    fn from_key(key: Self::Key) -> Self;

    /// Whether the key gives back other bits, as for `-0.0` and for all NaNs but one.
    #[inline(always)]
    fn is_lost(self) -> bool {
        false
    }
}

impl<T: Keyed> Ranked for T {
    const WORDS: usize = 1;
    const BITS: u32 = 8 * size_of::<T>() as u32;

    #[inline(always)]
    fn rank(self) -> [i64; 2] {
        [self.key().into(), 0]
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        Some(self.key()) == T::NAN
    }
}

/// What to `^` a key with: all ones turn the order around, and no key overflows.
#[inline(always)]
pub fn flip<K: Key>(descending: bool) -> K {
    K::wrap(-i64::from(descending))
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bool(u8);

impl Keyed for Bool {
    type Key = i32;

    #[inline(always)]
    fn key(self) -> i32 {
        i32::from(self.0 != 0)
    }

    #[inline(always)]
    fn from_key(key: i32) -> Bool {
        Bool(key as u8)
    }
}

macro_rules! integers {
    ($($($type:ty),+ => $key:ty, bias $bias:expr;)+) => {$($(
        impl Keyed for $type {
            type Key = $key;

            #[inline(always)]
            fn key(self) -> $key {
                self as $key ^ $bias
            }

            #[inline(always)]
            fn from_key(key: $key) -> $type {
                (key ^ $bias) as $type
            }
        }
    )+)+};
}

integers! {
    i8, i16, i32, u8, u16 => i32, bias 0;
    u32 => i32, bias i32::MIN;
    i64 => i64, bias 0;
    u64 => i64, bias i64::MIN;
}

/// A float's magnitude is ordered as its bits are, so its key is those bits with its sign.
macro_rules! floats {
    ($($type:ty: $signed:ty => $key:ty, infinity $infinity:literal, nan $nan:literal;)+) => {$(
        impl Keyed for $type {
            type Key = $key;
            const NAN: Option<$key> = Some($nan);

            #[inline(always)]
            fn key(self) -> $key {
                let bits = self.to_bits() as $signed;
                let size = <$key>::from(bits & <$signed>::MAX);
                let signed = if bits < 0 { -size } else { size };
                if size > $infinity { $nan } else { signed }
            }

            #[inline(always)]
            fn from_key(key: $key) -> $type {
                let bits = key as $signed;
                <$type>::from_bits(if bits < 0 { <$signed>::MIN.wrapping_sub(bits) } else { bits } as _)
            }

            #[inline(always)]
            fn is_lost(self) -> bool {
                <$type>::from_key(self.key()).to_bits() != self.to_bits()
            }
        }
    )+};
}

floats! {
    f16: i16 => i32, infinity 0x7c00, nan 0x7e00;
    bf16: i16 => i32, infinity 0x7f80, nan 0x7fc0;
    f32: i32 => i32, infinity 0x7f80_0000, nan 0x7fc0_0000;
    f64: i64 => i64, infinity 0x7ff0_0000_0000_0000, nan 0x7ff8_0000_0000_0000;
}

impl<T: Keyed> Ranked for Complex<T> {
    const WORDS: usize = 2;
    const BITS: u32 = T::BITS;

    /// NumPy's order: numbers, then `x + NaN i` by `x`, then `NaN + y i` by `y`. No key lies between
    /// infinity's and NaN's, which leaves room for the second group.
    #[inline(always)]
    fn rank(self) -> [i64; 2] {
        let (re, im) = (self.re.key().into(), self.im.key().into());
        if self.im.is_nan() & !self.re.is_nan() { [im - 1, re] } else { [re, im] }
    }

    #[inline(always)]
    fn is_nan(self) -> bool {
        self.re.is_nan() | self.im.is_nan()
    }
}
