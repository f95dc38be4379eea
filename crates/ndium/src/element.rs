//! The element types, by what can be done with them.

use std::ops::{Add, Div, Mul, Neg, Sub};

use ndium_core::Native;

use crate::{Array, ArrayRef, Complex, DType, Expr, View, ViewMut, bf16, f16};

mod sealed {
    pub trait Sealed {}
}

/// A type that arrays can hold: `bool`, the integers of up to 64 bits with `isize` and `usize`, [`f16`](struct@f16), [`bf16`], `f32`, `f64`, and
/// [`Complex`] numbers of the last two.
///
/// This trait and those built on it are sealed. One bound is enough in generic code:
///
/// ```
/// use ndium::{Array, ArrayRef, Float, array};
///
/// fn unit<T: Float>(x: &ArrayRef<T>) -> Array<T> {
///     x.square().sum().sqrt().recip() * x
/// }
///
/// assert_eq!(unit(&array![0f32, -2.0]), array![0.0, -1.0]);
/// ```
pub trait Element: Native + sealed::Sealed {
    /// This type as a run-time value. `isize` and `usize` have that of the integers of their width.
    const DTYPE: DType = Self::TYPE;

    /// The type of a sum or product: `i64` or `u64` for integers and `bool`, and otherwise this one.
    type Sum: Number;
    /// The type of a mean: `f64` for integers and `bool`, and otherwise this one.
    type Mean: Field;
}

/// A scalar that can stand to the left of an `Rhs` in `+`, `-`, `*` and `/`.
pub trait Arithmetic<Rhs, Output>:
    Add<Rhs, Output = Output> + Sub<Rhs, Output = Output> + Mul<Rhs, Output = Output> + Div<Rhs, Output = Output>
{
}

impl<T, Rhs, O> Arithmetic<Rhs, O> for T where
    T: Add<Rhs, Output = O> + Sub<Rhs, Output = O> + Mul<Rhs, Output = O> + Div<Rhs, Output = O>
{
}

/// An element with arithmetic: any but `bool`. `T::zero()` and `T::one()` come from `num-traits`.
pub trait Number:
    Element
    + num_traits::NumAssign
    + Arithmetic<Array<Self>, Array<Self>>
    + for<'a> Arithmetic<&'a Array<Self>, Array<Self>>
    + for<'a> Arithmetic<&'a ArrayRef<Self>, Array<Self>>
    + for<'a> Arithmetic<View<'a, Self>, Array<Self>>
    + for<'a, 'b> Arithmetic<&'a View<'b, Self>, Array<Self>>
    + for<'a, 'b> Arithmetic<&'a ViewMut<'b, Self>, Array<Self>>
    + for<'a> Arithmetic<Expr<'a, Self>, Expr<'a, Self>>
{
    /// The type of a magnitude: that of a complex number's parts, and otherwise this one.
    type Abs: Number + Ordered;

    /// The nearest value to a constant. An integer truncates and saturates, as with `as`.
    fn from_f64(value: f64) -> Self {
        ndium_core::Scalar::from_f64(Self::DTYPE, value).get()
    }
}

/// An element with an order: any that is not complex.
pub trait Ordered: Element + PartialOrd {}

/// An element with `&`, `|`, `^` and `!`: `bool` or an integer.
pub trait Bits: Ordered + Element<Mean = f64> + Eq + Ord {}

/// A signed or unsigned integer.
pub trait Integer: Number<Abs = Self> + Bits + num_traits::PrimInt {}

/// A real or complex floating-point number.
pub trait Field:
    Number<Abs = <Self as Field>::Real> + Element<Sum = Self, Mean = Self> + Neg<Output = Self>
{
    /// The type of a complex number's parts. A real type is its own.
    type Real: Float;
    /// The smallest complex type that holds this one.
    type Complex: Field;
}

/// A real floating-point number, with the scalar functions of `num-traits`.
///
/// Rust finds those by itself on a type parameter. On an associated type such as `T::Real`, or on `f16`,
/// their trait must be in scope:
///
/// ```
/// use ndium::num_traits::Float as _;
/// use ndium::{ArrayRef, Field};
///
/// fn length<T: Field>(x: &ArrayRef<T>) -> T::Real {
///     x.abs().square().sum().sqrt()
/// }
///
/// assert_eq!(length(&ndium::array![3f32, 4.0]), 5.0);
/// ```
pub trait Float: Field<Real = Self> + Ordered + num_traits::Float {}

macro_rules! elements {
    ($($($type:ty),+ => sum $sum:ty, mean $mean:ty;)+) => {$($(
        impl sealed::Sealed for $type {}

        impl Element for $type {
            type Sum = $sum;
            type Mean = $mean;
        }
    )+)+};
}

elements! {
    bool, i8, i16, i32, i64, isize => sum i64, mean f64;
    u8, u16, u32, u64, usize => sum u64, mean f64;
    f16, bf16, f32, f64, Complex<f32>, Complex<f64> => sum Self, mean Self;
}

impl Ordered for bool {}
impl Bits for bool {}

macro_rules! integers {
    ($($type:ty),+) => {$(
        impl Number for $type {
            type Abs = Self;
        }
        impl Ordered for $type {}
        impl Bits for $type {}
        impl Integer for $type {}
    )+};
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

macro_rules! fields {
    ($($type:ty => $real:ty, $part:ty);+) => {$(
        impl Number for $type {
            type Abs = $real;
        }
        impl Field for $type {
            type Real = $real;
            type Complex = Complex<$part>;
        }
    )+};
}

fields! {
    f16 => f16, f32;
    bf16 => bf16, f32;
    f32 => f32, f32;
    f64 => f64, f64;
    Complex<f32> => f32, f32;
    Complex<f64> => f64, f64
}

macro_rules! floats {
    ($($type:ty),+) => {$(
        impl Ordered for $type {}
        impl Float for $type {}
    )+};
}

floats!(f16, bf16, f32, f64);
