//! Real numbers that a caller gives, which keep every digit whatever their type, and the limits of each type.

use std::fmt;
use std::ops::RangeInclusive;

use ndium_core::{DType, Scalar, with_type};

/// The value of any real element, or of one of Python's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Real {
    /// An integer of at most 65 bits.
    Whole(i128),
    /// A float, which may be a whole number too.
    Float(f64),
}

impl Real {
    /// The nearest `f64`.
    pub fn rounded(self) -> f64 {
        match self {
            Real::Whole(value) => value as f64,
            Real::Float(value) => value,
        }
    }

    /// Whether [`Real::rounded`] is the very same number.
    pub fn fits_f64(self) -> bool {
        !matches!(self, Real::Whole(value) if value as f64 as i128 != value)
    }

    /// The value, if it is an integer of at most 65 bits.
    pub fn whole(self) -> Option<i128> {
        match self {
            Real::Whole(value) => Some(value),
            Real::Float(value) => {
                (value.fract() == 0.0 && value.abs() <= 2f64.powi(64)).then_some(value as i128)
            }
        }
    }

    /// The nearest integer that is not below it, or with `upwards` false, not above it. It saturates.
    pub(crate) fn to_integer(self, upwards: bool) -> i128 {
        match self {
            Real::Whole(value) => value,
            Real::Float(value) => (if upwards { value.ceil() } else { value.floor() }) as i128,
        }
    }

    /// The nearest value of `dtype` that is not above it, or else the least. It is `None` unless that is an integer type.
    pub fn saturated(self, dtype: DType) -> Option<Scalar> {
        let whole = self.to_integer(false);
        with_type!(integer, dtype, T => Scalar::new(whole.clamp(T::MIN.into(), T::MAX.into()) as T))
    }

    /// The nearest `f64` that is not below it, or with `upwards` false, not above it.
    pub(crate) fn to_f64(self, upwards: bool) -> f64 {
        match (self, self.rounded()) {
            (Real::Whole(value), near) if upwards && (near as i128) < value => near.next_up(),
            (Real::Whole(value), near) if !upwards && (near as i128) > value => near.next_down(),
            (_, near) => near,
        }
    }

    /// `self - other`, rounded after the whole parts have cancelled.
    pub(crate) fn less(self, other: Real) -> f64 {
        let parts = |x: Real| match x {
            Real::Whole(value) => Some((value, 0.0)),
            Real::Float(value) => Some((Real::Float(value.trunc()).whole()?, value.fract())),
        };
        match (parts(self), parts(other)) {
            (Some(a), Some(b)) if !(self.fits_f64() && other.fits_f64()) => (a.0 - b.0) as f64 + (a.1 - b.1),
            _ => self.rounded() - other.rounded(),
        }
    }
}

/// A complex value gives its real part.
impl From<Scalar> for Real {
    fn from(value: Scalar) -> Real {
        with_type!(integer, value.dtype(), T => Real::Whole(value.get::<T>().into()))
            .unwrap_or_else(|| Real::Float(value.to_complex().re))
    }
}

impl fmt::Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Real::Whole(value) => write!(f, "{value}"),
            Real::Float(value) => write!(f, "{value:?}"),
        }
    }
}

/// The values of `dtype`, if it is an integer type.
pub fn range_of(dtype: DType) -> Option<RangeInclusive<i128>> {
    with_type!(integer, dtype, T => T::MIN.into()..=T::MAX.into())
}

/// The least and greatest values of `dtype` that `other` holds too, if both are integer types.
pub(crate) fn shared_range(dtype: DType, other: DType) -> Option<[Scalar; 2]> {
    let (least, greatest) = range_of(other)?.into_inner();
    Some([Real::Whole(least).saturated(dtype)?, Real::Whole(greatest).saturated(dtype)?])
}

/// The limits of a real floating-point type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FloatLimits {
    /// The gap from 1 to the next value.
    pub epsilon: f64,
    /// The greatest finite value.
    pub max: f64,
    /// The least positive value that has all its digits.
    pub smallest_normal: f64,
}

impl FloatLimits {
    /// Those of `dtype`, or of its parts if it is complex. Integers and `bool` have none.
    pub fn of(dtype: DType) -> Option<FloatLimits> {
        let limits =
            with_type!(real, dtype.real(), T => [T::EPSILON, T::MAX, T::MIN_POSITIVE].map(Scalar::new))
                .or(with_type!(halves, dtype, T => [T::EPSILON, T::MAX, T::MIN_POSITIVE].map(Scalar::new)));
        let [epsilon, max, smallest_normal] = limits?.map(|limit| limit.to_complex().re);
        Some(FloatLimits { epsilon, max, smallest_normal })
    }
}

/// The distance from 1 to the next value of `dtype` itself, or of `f64` if it is not a floating-point type.
pub(crate) fn spacing(dtype: DType) -> f64 {
    FloatLimits::of(dtype).map_or(f64::EPSILON, |limits| limits.epsilon)
}
