//! The element types, from the widest family to the narrowest.

/// Writes each row as an inlined method.
macro_rules! methods {
    ($($(#[$doc:meta])* fn $name:ident($($parameters:tt)*) -> $output:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name($($parameters)*) -> $output {
            $body
        }
    )*};
}

mod real;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use half::{bf16, f16};
use num_complex::{Complex, Complex64};
use num_traits::Float as _;
pub use real::Real;

/// A number: an integer, or a [`Float`].
///
/// # Safety
/// Every bit pattern is a value, and there is no padding, so it can live in recycled memory.
pub unsafe trait Element: Copy + Debug + Default + PartialEq + Send + Sync + 'static {
    /// Zero.
    const ZERO: Self;
    /// One.
    const ONE: Self;
    /// What tells it from the other types, in a constant expression.
    const ID: u8;
}

/// A floating-point number: `f16`, `bf16`, or a [`Scalar`].
pub trait Float: Element {
    /// The type that arithmetic is done in: `f32` for the 16-bit types, and otherwise `Self`.
    type Wide: Scalar;

    /// The same value in the type for arithmetic.
    fn to_wide(self) -> Self::Wide;
    /// The nearest value to `wide`.
    fn from_wide(wide: Self::Wide) -> Self;
}

/// A number that arithmetic is done in: `f32`, `f64`, or a complex number of either.
pub trait Scalar:
    Float<Wide = Self>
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
    /// The distance from 1 to the next number. Algorithms take their scalar decisions in `f64`, whatever the type.
    const ULP: f64 = if Self::Real::DOUBLE { f64::EPSILON } else { f32::EPSILON as f64 };
    /// The largest finite part.
    const LARGEST: f64 = if Self::Real::DOUBLE { f64::MAX } else { f32::MAX as f64 };
    /// A product of three sizes from `SMALL` to `1 / SMALL` is still a normal number.
    const SMALL: f64 = if Self::Real::DOUBLE { 1e-100 } else { 1e-12 };

    /// The number with these parts. A real type drops `im`.
    fn from_parts(re: Self::Real, im: Self::Real) -> Self;
    /// The real part.
    fn re(self) -> Self::Real;
    /// The imaginary part.
    fn im(self) -> Self::Real;
    /// `self / divisor`, with no needless overflow or underflow on the way.
    fn divide(self, divisor: Self) -> Self;

    methods! {
        /// `re` with no imaginary part.
        fn from_real(re: Self::Real) -> Self = Self::from_parts(re, Self::Real::ZERO);
        /// The nearest number to `value`.
        fn real(value: f64) -> Self = Self::from_real(Real::of(value));
        /// The nearest number to `value`. A real type drops the imaginary part.
        fn from_complex(value: Complex64) -> Self = Self::from_parts(Real::of(value.re), Real::of(value.im));
        /// The same value in the widest type.
        fn complex(self) -> Complex64 = Complex64::new(self.re().widen(), self.im().widen());
        /// The complex conjugate.
        fn conj(self) -> Self = Self::from_parts(self.re(), -self.im());
        /// The complex conjugate if `conj` is set.
        fn conj_if(self, conj: bool) -> Self = if conj { self.conj() } else { self };
        /// Each part times `factor`.
        fn scale(self, factor: Self::Real) -> Self = Self::from_parts(self.re() * factor, self.im() * factor);
        /// [`scale`](Self::scale) by `factor` once it is rounded to the type.
        fn times(self, factor: f64) -> Self = self.scale(Real::of(factor));
        /// `|re| + |im|`, the BLAS's measure of size.
        fn abs1(self) -> Self::Real = if Self::COMPLEX { self.re().abs() + self.im().abs() } else { self.re().abs() };
        /// [`abs1`](Self::abs1) as an `f64`.
        fn size(self) -> f64 = self.abs1().widen();
        /// The larger of `|re|` and `|im|`. Unlike the other measures, it cannot overflow.
        fn largest_part(self) -> Self::Real = self.re().abs().max(self.im().abs());
        /// The absolute value, with no needless overflow or underflow.
        fn modulus(self) -> Self::Real = if Self::COMPLEX { self.re().hypot(self.im()) } else { self.re().abs() };
        /// The square of the absolute value.
        fn square(self) -> f64 =
            if Self::COMPLEX { self.complex().norm_sqr() } else { self.re().widen() * self.re().widen() };
        /// Whether either part is NaN.
        fn has_nan(self) -> bool = self.re().is_nan() | self.im().is_nan();
        /// Whether neither part is NaN or infinite.
        fn has_finite_parts(self) -> bool = self.re().is_finite() && self.im().is_finite();
    }
}

/// The real type that sums and norms of `T` are given in.
pub type Magnitude<T> = <<T as Float>::Wide as Scalar>::Real;

macro_rules! elements {
    ($($($type:ty: $id:literal),+ = $zero:expr, $one:expr;)*) => {$($(
        // SAFETY: integers and floats have no invalid values, and no padding.
        unsafe impl Element for $type {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const ID: u8 = $id;
        }
    )+)*};
}

elements! {
    i8: 0, i16: 1, i32: 2, i64: 3, u8: 4, u16: 5, u32: 6, u64: 7, usize: 8 = 0, 1;
    f16: 9, bf16: 10 = Self::ZERO, Self::ONE;
    f32: 11, f64: 12 = 0.0, 1.0;
}

// SAFETY: `Complex` is `repr(C)`, with two fields of one `Element` type.
unsafe impl<R: Real> Element for Complex<R> {
    const ZERO: Self = Complex::new(R::ZERO, R::ZERO);
    const ONE: Self = Complex::new(R::ONE, R::ZERO);
    const ID: u8 = R::ID + 2;
}

macro_rules! floats {
    ($([$($generics:tt)*] $type:ty => $wide:ty, $narrow:path;)*) => {$(
        impl<$($generics)*> Float for $type {
            type Wide = $wide;
            methods! {
                fn to_wide(self) -> $wide = self.into();
                fn from_wide(wide: $wide) -> Self = $narrow(wide);
            }
        }
    )*};
}

floats! {
    [] f16 => f32, f16::from_f32;
    [] bf16 => f32, bf16::from_f32;
    [] f32 => f32, Self::from;
    [] f64 => f64, Self::from;
    [R: Real] Complex<R> => Self, Self::from;
}

impl<R: Real> Scalar for Complex<R> {
    type Real = R;
    const COMPLEX: bool = true;
    methods! {
        fn from_parts(re: R, im: R) -> Self = Complex::new(re, im);
        fn re(self) -> R = self.re;
        fn im(self) -> R = self.im;
        fn divide(self, divisor: Self) -> Self = smith_divide(self, divisor);
    }
}

/// Smith's division: dividing through by the divisor's larger part avoids squaring it.
fn smith_divide<T: Scalar>(mut x: T, mut y: T) -> T {
    // Each sum below is at most twice its larger term, so halving is enough to keep it finite.
    let half = T::Real::of(0.5);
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
