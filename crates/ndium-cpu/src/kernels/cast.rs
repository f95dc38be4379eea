//! Conversions between element types.
//!
//! Integers wrap into narrower ones. Floats saturate into integers, with NaN as 0. Whatever becomes a
//! float is rounded once, to nearest. A complex number gives its real part, and non-zero is `true`.

use std::marker::PhantomData;

use ndium_core::{Complex, DType, Native, Scalar, bf16, f16, with_type};
use ndium_host::simd::Isa;
use num_traits::{AsPrimitive, Bounded, Zero};

use super::apply::{Function, Kernel, Lane, kernel};
use super::half_precision;
use super::table::{copy, unsigned};
use crate::math::Real;

/// What can be converted. Half precision is not here: programs take it to `f32` first.
trait Source: Lane {
    fn to_bool(self) -> bool;
    fn to_integer<T: Integer>(self) -> T;
    fn to_complex<T: Real + FromPrimitive>(self) -> Complex<T>;
    /// An `f32` that rounds to half precision as `self` would. See [`Scalar::round_to_odd`].
    fn to_odd_f32(self) -> f32;
}

/// What can be converted to.
trait Target: Lane {
    fn convert<S: Source>(value: S) -> Self;
}

/// Rust's `as` from the widest types, to which every source widens exactly.
trait FromPrimitive: Copy {
    fn from_i64(value: i64) -> Self;
    fn from_u64(value: u64) -> Self;
}

trait Integer: FromPrimitive + Bounded + Zero + AsPrimitive<f64> {
    /// # Safety
    /// `value`, truncated, is in range.
    unsafe fn truncate<T: Real>(value: T) -> Self;
}

macro_rules! from_primitive {
    ($($type:ty),+) => {$(
        impl FromPrimitive for $type {
            #[inline(always)]
            fn from_i64(value: i64) -> Self {
                value as $type
            }
            #[inline(always)]
            fn from_u64(value: u64) -> Self {
                value as $type
            }
        }
    )+};
}

from_primitive!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

macro_rules! integers {
    ($from:ident: $($type:ty),+) => {$(
        impl Integer for $type {
            #[inline(always)]
            unsafe fn truncate<T: Real>(value: T) -> Self {
                let value = value.widen();
                // SAFETY: the caller's condition. The way back to `f32` is exact, and optimised out.
                unsafe { if T::DOUBLE { value.to_int_unchecked() } else { (value as f32).to_int_unchecked() } }
            }
        }

        impl Source for $type {
            #[inline(always)]
            fn to_bool(self) -> bool {
                self != 0
            }
            #[inline(always)]
            fn to_integer<T: Integer>(self) -> T {
                T::$from(self.into())
            }
            #[inline(always)]
            fn to_complex<T: Real + FromPrimitive>(self) -> Complex<T> {
                Complex::new(T::$from(self.into()), T::zero())
            }
            #[inline(always)]
            fn to_odd_f32(self) -> f32 {
                if size_of::<$type>() <= 2 {
                    return self as f32;
                }
                // Beyond 53 bits even `f64` rounds, so the low bits are first folded into one.
                let low = (self as u64) & 0x7ff;
                let folded = (self as u64 ^ low) | u64::from(low != 0) << 11;
                Scalar::round_to_odd(if (self as f64).abs() < f64::WHOLE * 2.0 { self } else { folded as $type } as f64)
            }
        }

        impl Target for $type {
            #[inline(always)]
            fn convert<S: Source>(value: S) -> Self {
                value.to_integer()
            }
        }
    )+};
}

integers!(from_i64: i8, i16, i32, i64);
integers!(from_u64: u8, u16, u32, u64);

/// What `as` does, written so that it vectorises.
#[inline(always)]
fn saturate<S: Real, T: Integer>(value: S) -> T {
    // Both bounds are powers of two, or zero, and so exact.
    let (least, beyond) = (S::of(T::min_value().as_()), S::of(T::max_value().as_() + 1.0));
    let inside = if (value >= least) & (value < beyond) { value } else { S::zero() };
    // SAFETY: `inside` is in range, and NaN has become zero.
    let truncated = unsafe { T::truncate(inside) };
    let truncated = if value < least { T::min_value() } else { truncated };
    if value >= beyond { T::max_value() } else { truncated }
}

macro_rules! floats {
    ($($type:ty),+) => {$(
        impl Source for $type {
            #[inline(always)]
            fn to_bool(self) -> bool {
                self != 0.0
            }
            #[inline(always)]
            fn to_integer<T: Integer>(self) -> T {
                saturate(self)
            }
            #[inline(always)]
            fn to_complex<T: Real + FromPrimitive>(self) -> Complex<T> {
                Complex::new(T::of(self.widen()), T::zero())
            }
            #[inline(always)]
            fn to_odd_f32(self) -> f32 {
                if <$type>::DOUBLE { Scalar::round_to_odd(self.widen()) } else { self as f32 }
            }
        }

        impl Source for Complex<$type> {
            #[inline(always)]
            fn to_bool(self) -> bool {
                (self.re != 0.0) | (self.im != 0.0)
            }
            #[inline(always)]
            fn to_integer<T: Integer>(self) -> T {
                saturate(self.re)
            }
            #[inline(always)]
            fn to_complex<T: Real + FromPrimitive>(self) -> Complex<T> {
                Complex::new(T::of(self.re.widen()), T::of(self.im.widen()))
            }
            #[inline(always)]
            fn to_odd_f32(self) -> f32 {
                self.re.to_odd_f32()
            }
        }

        impl Target for $type {
            #[inline(always)]
            fn convert<S: Source>(value: S) -> Self {
                value.to_complex().re
            }
        }

        impl Target for Complex<$type> {
            #[inline(always)]
            fn convert<S: Source>(value: S) -> Self {
                value.to_complex()
            }
        }
    )+};
}

floats!(f32, f64);

impl Source for bool {
    #[inline(always)]
    fn to_bool(self) -> bool {
        self
    }
    #[inline(always)]
    fn to_integer<T: Integer>(self) -> T {
        u8::from(self).to_integer()
    }
    #[inline(always)]
    fn to_complex<T: Real + FromPrimitive>(self) -> Complex<T> {
        u8::from(self).to_complex()
    }
    #[inline(always)]
    fn to_odd_f32(self) -> f32 {
        u8::from(self).into()
    }
}

impl Target for bool {
    #[inline(always)]
    fn convert<S: Source>(value: S) -> bool {
        value.to_bool()
    }
}

impl Target for f16 {
    #[inline(always)]
    fn convert<S: Source>(value: S) -> f16 {
        half_precision::narrow_f16(value.to_odd_f32())
    }
}

impl Target for bf16 {
    #[inline(always)]
    fn convert<S: Source>(value: S) -> bf16 {
        half_precision::narrow_bf16(value.to_odd_f32())
    }
}

struct Cast<S, T>(PhantomData<(S, T)>);

impl<S: Source, T: Target> Function for Cast<S, T> {
    type A = S;
    type B = ();
    type C = ();
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(value: S, _: (), _: ()) -> T {
        T::convert(value)
    }
}

/// The conversion whose loop serves this one. Signs matter to integers only where they are extended or rounded.
const fn shared(from: DType, to: DType) -> (DType, DType) {
    match (from.is_field() || to.is_field(), to.size() > from.size()) {
        (true, _) => (from, to),
        (false, true) => (from, unsigned(to)),
        (false, false) => (unsigned(from), unsigned(to)),
    }
}

const fn has_own_loop(from: DType, to: DType) -> bool {
    let (source, target) = shared(from, to);
    source as u8 == from as u8 && target as u8 == to as u8 && from as u8 != to as u8
}

/// The loop that converts `from` to `to`. Half precision converts only to `f32`.
pub fn cast(from: DType, to: DType) -> Option<Kernel> {
    fn from_source<S: Source + Native>(to: DType) -> Kernel {
        // Of the conversions that `shared` gives, only those from a type to itself have no loop of their own.
        with_type!(to, T => if const { has_own_loop(S::TYPE, T::TYPE) } { kernel::<Cast<S, T>>() } else { copy(to) })
    }
    let (from, to) = shared(from, to);
    if let Some(kernel) = half_precision::special(from, to) {
        return Some(kernel);
    }
    with_type!(boolean, from, S => from_source::<S>(to))
        .or_else(|| with_type!(integer, from, S => from_source::<S>(to)))
        .or_else(|| with_type!(lapack, from, S => from_source::<S>(to)))
}
