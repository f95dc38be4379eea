//! 128-bit registers as plain arrays, for processors that have no table of their own.

use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

use super::{Mask, Vector, lane_or_zero, store_lanes};
use crate::intrinsics;
use crate::simd::{Baseline, Isa};

macro_rules! operators {
    ($name:ident: $($operator:ident $method:ident),*) => {$(
        impl $operator for $name {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|i| self.0[i].$method(other.0[i])))
            }
        }
    )*};
}

macro_rules! lanewise {
    ($($method:ident($($argument:ident),*) -> $output:ident = |$x:ident| $value:expr;)*) => {$(
        #[inline(always)]
        fn $method(self, $($argument: Self),*) -> $output {
            $output(from_fn(|i| {
                let $x = self.0[i];
                $(let $argument = $argument.0[i];)*
                $value
            }))
        }
    )*};
}

macro_rules! register {
    ($name:ident, $mask:ident, $lane:ty, $truth:ty, $lanes:literal) => {
        #[derive(Clone, Copy, Debug)]
        #[repr(align(16))]
        pub struct $name([$lane; $lanes]);

        /// All ones for true, as the instructions have it.
        #[derive(Clone, Copy, Debug)]
        pub struct $mask([$truth; $lanes]);

        operators!($name: Add add, Sub sub, Mul mul, Div div);
        operators!($mask: BitAnd bitand, BitOr bitor);

        impl Neg for $name {
            type Output = Self;
            lanewise! { neg() -> Self = |x| -x; }
        }

        impl Not for $mask {
            type Output = Self;
            lanewise! { not() -> Self = |x| !x; }
        }

        impl Mask for $mask {
            #[inline(always)]
            fn bits(self) -> u32 {
                (0..$lanes).fold(0, |bits, i| bits | u32::from(self.0[i] < 0) << i)
            }
        }

        impl Vector for $name {
            type Lane = $lane;
            type Mask = $mask;
            const LANES: usize = $lanes;

            lanewise! {
                mul_add(y, z) -> Self = |x| if Baseline::FMA { x.mul_add(y, z) } else { x * y + z };
                neg_mul_add(y, z) -> Self = |x| if Baseline::FMA { (-x).mul_add(y, z) } else { z - x * y };
                sqrt() -> Self = |x| x.sqrt();
                abs() -> Self = |x| x.abs();
                min(y) -> Self = |x| if x < y { x } else { y };
                max(y) -> Self = |x| if x > y { x } else { y };
                copysign(y) -> Self = |x| x.copysign(y);
                eq(y) -> $mask = |x| -<$truth>::from(x == y);
                lt(y) -> $mask = |x| -<$truth>::from(x < y);
                le(y) -> $mask = |x| -<$truth>::from(x <= y);
            }

            intrinsics! {
                unsafe fn splat(value: $lane) -> Self = Self([value; $lanes]);
                unsafe fn load(from: *const $lane) -> Self = Self(from.cast::<[$lane; $lanes]>().read_unaligned());
                unsafe fn store(self, to: *mut $lane) = to.cast::<[$lane; $lanes]>().write_unaligned(self.0);
                unsafe fn span(lanes: Range<usize>) -> $mask =
                    $mask(from_fn(|i| -<$truth>::from(lanes.contains(&i))));
                unsafe fn load_masked(from: *const $lane, mask: $mask) -> Self =
                    Self(from_fn(|i| lane_or_zero(from, mask.bits(), i)));
                unsafe fn store_masked(self, to: *mut $lane, mask: $mask) = store_lanes(self, to, mask.bits());
                fn select(mask: $mask, yes: Self, no: Self) -> Self =
                    Self(from_fn(|i| if mask.0[i] < 0 { yes.0[i] } else { no.0[i] }));
                fn sum(self) -> $lane = {
                    let halves: [$lane; $lanes / 2] = from_fn(|i| self.0[i] + self.0[i + $lanes / 2]);
                    halves.iter().sum()
                };
                fn first(self) -> $lane = self.0[0];
                fn swap_pairs(self) -> Self = Self(from_fn(|i| self.0[i ^ 1]));
                fn alternate(self, odd: Self) -> Self = Self(from_fn(|i| [self, odd][i % 2].0[i]));
                fn zip(self, other: Self) -> [Self; 2] =
                    from_fn(|half| Self(from_fn(|i| [self, other][i % 2].0[(half * $lanes + i) / 2])));
            }
        }
    };
}

register!(F32x4, Mask32x4, f32, i32, 4);
register!(F64x2, Mask64x2, f64, i64, 2);
