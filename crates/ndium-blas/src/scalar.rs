//! The element types, from the widest family to the narrowest.

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Div, Mul, MulAssign, Neg, Sub, SubAssign};

use half::{bf16, f16};
use ndium_host::vector::Lane;
use num_complex::Complex;

use crate::api::matrix::MatrixRoutines;
use crate::api::product::ProductRoutines;
use crate::api::vector::VectorRoutines;

/// A type with a matrix product: the eight integers, and every [`Float`].
pub trait Element: ProductRoutines + Copy + Debug + PartialEq + Send + Sync + 'static {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
}

/// A type with level 1 and `gemv`: `f16`, `bf16`, and every [`Scalar`].
pub trait Float: Element + VectorRoutines<Self> {
    /// The type that arithmetic is done in: `f32` for the 16-bit types, and otherwise `Self`.
    type Wide: Scalar;

    /// The same value in the type for arithmetic.
    fn widen(self) -> Self::Wide;
    /// The nearest value to `wide`.
    fn narrow(wide: Self::Wide) -> Self;
}

/// A type with the whole BLAS: `f32`, `f64` and their complex numbers.
pub trait Scalar:
    Float<Wide = Self>
    + MatrixRoutines<Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The type of each part.
    type Real: Real;
    /// Whether there is an imaginary part, which follows the real one in memory.
    const COMPLEX: bool;
    /// The number of parts: 1 or 2.
    const PARTS: usize = 1 + Self::COMPLEX as usize;

    /// The number with these parts. A real type drops `im`.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part.
    fn im(self) -> Self::Real;
    /// `self / divisor`, with no needless overflow or underflow on the way.
    fn divide(self, divisor: Self) -> Self;

    /// `re` with no imaginary part.
    #[inline(always)]
    fn from_real(re: Self::Real) -> Self {
        Self::from_parts(re, Self::Real::ZERO)
    }

    /// The complex conjugate.
    #[inline(always)]
    fn conj(self) -> Self {
        Self::from_parts(self.re(), -self.im())
    }

    /// The complex conjugate if `conj` is set.
    #[inline(always)]
    fn conj_if(self, conj: bool) -> Self {
        if conj { self.conj() } else { self }
    }

    /// Each part times `factor`.
    #[inline(always)]
    fn scale(self, factor: Self::Real) -> Self {
        Self::from_parts(self.re() * factor, self.im() * factor)
    }

    /// `|re| + |im|`, the BLAS's measure of size.
    #[inline(always)]
    fn abs1(self) -> Self::Real {
        if Self::COMPLEX { self.re().abs() + self.im().abs() } else { self.re().abs() }
    }

    /// The absolute value, with no needless overflow or underflow.
    #[inline(always)]
    fn modulus(self) -> Self::Real {
        if Self::COMPLEX { self.re().hypot(self.im()) } else { self.re().abs() }
    }
}

/// `f32` or `f64`.
pub trait Real: Scalar<Real = Self> + Lane + PartialOrd + Div<Output = Self> {
    /// The distance from 1 to the next number.
    const EPSILON: Self;
    /// The smallest normal number.
    const MIN_POSITIVE: Self;
    /// The largest finite number.
    const MAX: Self;

    /// The nearest value to `value`.
    fn from_f64(value: f64) -> Self;
    /// The same value.
    fn to_f64(self) -> f64;
    /// The value without its sign.
    fn abs(self) -> Self;
    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// `sqrt(self^2 + other^2)`, with no needless overflow or underflow.
    fn hypot(self, other: Self) -> Self;
    /// The magnitude of `self` with the sign of `sign`.
    fn copysign(self, sign: Self) -> Self;
    /// The larger of the two, ignoring a NaN.
    fn max(self, other: Self) -> Self;
    /// Whether it is NaN.
    fn is_nan(self) -> bool;
}

/// The real type that sums and norms of `T` are given in.
pub type Magnitude<T> = <<T as Float>::Wide as Scalar>::Real;

/// Writes each row as an inlined method.
macro_rules! methods {
    ($(fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        fn $name($($parameters)*) -> $output {
            $body
        }
    )*};
}

macro_rules! elements {
    ($($($type:ty),+ = $zero:expr, $one:expr;)*) => {$($(
        impl Element for $type {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
        }
    )+)*};
}

elements! {
    i8, i16, i32, i64, u8, u16, u32, u64 = 0, 1;
    f16, bf16 = Self::from_f32_const(0.0), Self::from_f32_const(1.0);
    f32, f64 = 0.0, 1.0;
    Complex<f32>, Complex<f64> = Complex::new(0.0, 0.0), Complex::new(1.0, 0.0);
}

macro_rules! floats {
    ($($type:ty => $wide:ty, $narrow:path;)*) => {$(
        impl Float for $type {
            type Wide = $wide;
            methods! {
                fn widen(self) -> $wide = self.into();
                fn narrow(wide: $wide) -> Self = $narrow(wide);
            }
        }
    )*};
}

floats! {
    f16 => f32, f16::from_f32;
    bf16 => f32, bf16::from_f32;
    f32 => f32, Self::from;
    f64 => f64, Self::from;
    Complex<f32> => Self, Self::from;
    Complex<f64> => Self, Self::from;
}

macro_rules! scalars {
    ($($real:ident),*) => {$(
        impl Real for $real {
            const EPSILON: Self = $real::EPSILON;
            const MIN_POSITIVE: Self = $real::MIN_POSITIVE;
            const MAX: Self = $real::MAX;
            methods! {
                fn from_f64(value: f64) -> Self = value as $real;
                fn to_f64(self) -> f64 = self.into();
                fn abs(self) -> Self = $real::abs(self);
                fn sqrt(self) -> Self = $real::sqrt(self);
                fn mul_add(self, factor: Self, addend: Self) -> Self = $real::mul_add(self, factor, addend);
                fn hypot(self, other: Self) -> Self = $real::hypot(self, other);
                fn copysign(self, sign: Self) -> Self = $real::copysign(self, sign);
                fn max(self, other: Self) -> Self = $real::max(self, other);
                fn is_nan(self) -> bool = $real::is_nan(self);
            }
        }

        impl Scalar for $real {
            type Real = $real;
            const COMPLEX: bool = false;
            methods! {
                fn from_parts(re: $real, _: $real) -> Self = re;
                fn re(self) -> $real = self;
                fn im(self) -> $real = 0.0;
                fn divide(self, divisor: Self) -> Self = self / divisor;
            }
        }

        impl Scalar for Complex<$real> {
            type Real = $real;
            const COMPLEX: bool = true;
            methods! {
                fn from_parts(re: $real, im: $real) -> Self = Complex::new(re, im);
                fn re(self) -> $real = self.re;
                fn im(self) -> $real = self.im;
                fn divide(self, divisor: Self) -> Self = smith_divide(self, divisor);
            }
        }
    )*};
}

scalars!(f32, f64);

/// Smith's division: dividing through by the divisor's larger part avoids squaring it.
fn smith_divide<T: Scalar>(mut x: T, mut y: T) -> T {
    // Each sum below is at most twice its larger term, so halving is enough to keep it finite.
    let half = T::Real::from_f64(0.5);
    let mut factor = T::Real::ONE;
    if x.abs1() > T::Real::MAX * half {
        (x, factor) = (x.scale(half), factor / half);
    }
    if y.abs1() > T::Real::MAX * half {
        (y, factor) = (y.scale(half), factor * half);
    }
    let (a, b, c, d) = if y.re().abs() >= y.im().abs() {
        (x.re(), x.im(), y.re(), y.im())
    } else {
        (x.im(), -x.re(), y.im(), -y.re())
    };
    let ratio = if d == T::Real::ZERO { d } else { d / c };
    let denominator = c + d * ratio;
    T::from_parts((a + b * ratio) / denominator, (b - a * ratio) / denominator).scale(factor)
}
