//! What each reduction does with its elements.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::Wrapping;
use std::ops::{Add, Mul};

use ndium_core::{Complex, DType, Reduction, Scalar, with_type};

use super::apply::Lane;
use super::fold::{Folder, Reducer, WIDE, in_lanes, total, total_kernel};
use super::{extended, search};
use crate::math::order::is_nan;

/// A type in which sums and products are accumulated.
trait Ring: Lane + Add<Output = Self> + Mul<Output = Self> {
    const ZERO: Self;
    const ONE: Self;
    const EXACT: bool;

    /// Whether it is so small that it may have lost digits.
    fn is_tiny(self) -> bool;
}

macro_rules! rings {
    ($($type:ty: $zero:expr, $one:expr, exact $exact:literal, tiny $x:ident => $tiny:expr;)+) => {$(
        impl Ring for $type {
            const ZERO: Self = $zero;
            const ONE: Self = $one;
            const EXACT: bool = $exact;

            #[inline(always)]
            fn is_tiny(self) -> bool {
                let $x = self;
                $tiny
            }
        }
    )+};
}

// Wrapping arithmetic is the same with or without a sign.
impl Lane for Wrapping<u64> {}

rings! {
    Wrapping<u64>: Wrapping(0), Wrapping(1), exact true, tiny _x => false;
    f32: 0.0, 1.0, exact false, tiny x => x.abs() < f32::MIN_POSITIVE;
    f64: 0.0, 1.0, exact false, tiny x => x.abs() < f64::MIN_POSITIVE;
    Complex<f32>: Complex::ZERO, Complex::ONE, exact false, tiny z => z.re.is_tiny() & z.im.is_tiny();
    Complex<f64>: Complex::ZERO, Complex::ONE, exact false, tiny z => z.re.is_tiny() & z.im.is_tiny();
}

/// The sum, or if `PRODUCT` the product.
struct Total<T, const PRODUCT: bool>(PhantomData<T>);

impl<T: Ring, const PRODUCT: bool> Reducer for Total<T, PRODUCT> {
    type T = T;
    const START: T = if PRODUCT { T::ONE } else { T::ZERO };
    const ASSOCIATIVE: bool = T::EXACT;
    const IDEMPOTENT: bool = false;

    #[inline(always)]
    fn merge(a: T, b: T) -> T {
        // A product that has lost digits becomes zero, which lasts to the end and there calls for a rescue.
        if PRODUCT { select_unpredictable((a * b).is_tiny(), T::ZERO, a * b) } else { a + b }
    }
}

/// The compiler adds complex numbers one at a time, so a row is summed as a run of their parts.
struct ComplexSum<T>(PhantomData<T>);

impl<T: Ring> Reducer for ComplexSum<T>
where
    Complex<T>: Ring,
{
    type T = Complex<T>;
    const START: Complex<T> = Ring::ZERO;
    const ASSOCIATIVE: bool = false;
    const IDEMPOTENT: bool = false;

    #[inline(always)]
    fn merge(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        a + b
    }

    #[inline(always)]
    unsafe fn bulk(row: *const Complex<T>, len: usize) -> Option<(Complex<T>, usize)> {
        // SAFETY: the caller's conditions, and an element is its two parts.
        let ([re, im], parts) = unsafe { in_lanes::<Total<T, false>>(row.cast(), 2 * len) }?;
        Some((Complex::new(re, im), parts / 2))
    }
}

/// An ordered type.
pub(super) trait Bounded: Lane + PartialOrd {
    const LEAST: Self;
    const GREATEST: Self;
    const HAS_NAN: bool;
}

macro_rules! bounded {
    ($($($type:ty),+: $least:expr, $greatest:expr, nan $nan:literal;)+) => {$($(
        impl Bounded for $type {
            const LEAST: Self = $least;
            const GREATEST: Self = $greatest;
            const HAS_NAN: bool = $nan;
        }
    )+)+};
}

bounded! {
    bool: false, true, nan false;
    i8, i16, i32, i64, u8, u16, u32, u64: Self::MIN, Self::MAX, nan false;
    f32, f64: Self::NEG_INFINITY, Self::INFINITY, nan true;
}

/// The least element, or if `MAX` the greatest.
pub(super) struct Extreme<T, const MAX: bool>(PhantomData<T>);

impl<T: Bounded, const MAX: bool> Extreme<T, MAX> {
    /// Whether `a` is strictly further out than `b`. NaN is the furthest.
    #[inline(always)]
    pub fn beats(a: T, b: T) -> bool {
        let trails = if MAX { a <= b } else { a >= b };
        !trails & !is_nan(b)
    }
}

impl<T: Bounded, const MAX: bool> Reducer for Extreme<T, MAX> {
    type T = T;
    const START: T = if MAX { T::LEAST } else { T::GREATEST };
    const ASSOCIATIVE: bool = !T::HAS_NAN;
    const IDEMPOTENT: bool = true;

    #[inline(always)]
    fn merge(a: T, b: T) -> T {
        select_unpredictable((if MAX { a > b } else { a < b }) | is_nan(a), a, b)
    }
}

/// The most elements with gaps for [`fold_lane`].
pub const FEW: usize = WIDE - 1;

/// The sum or an extreme of some real numbers, with the bits that a [`folder`] gives. It is `None` for other reductions
/// and types, and for a sum that calls for a rescue.
///
/// # Safety
/// There are `len` elements of `dtype` at `first`, `stride` of them apart, and `len` is not zero. Unless the stride is 1, it is at
/// most [`FEW`].
#[inline(always)]
pub unsafe fn fold_lane(
    reduction: Reduction,
    dtype: DType,
    first: *const u8,
    stride: isize,
    len: usize,
) -> Option<Scalar> {
    /// A function of its own, which is compiled here and not where it is called.
    macro_rules! folded {
        ($T:ty, $R:ty) => {{
            #[inline(never)]
            unsafe fn fold(first: *const $T, stride: isize, len: usize) -> $T {
                let mut packed = [MaybeUninit::<$T>::uninit(); FEW];
                // SAFETY: there are `len` elements, and the copy is read only as far as it is filled.
                unsafe {
                    if len > FEW {
                        return total_kernel::<$R>()(first, len);
                    } else if stride == 1 {
                        return total::<$R>(first, len);
                    }
                    for (i, slot) in packed[..len].iter_mut().enumerate() {
                        slot.write(first.offset(i as isize * stride).read());
                    }
                    total::<$R>(packed.as_ptr().cast(), len)
                }
            }
            // SAFETY: the caller's conditions.
            unsafe { fold(first.cast(), stride, len) }
        }};
    }
    with_type!(real, dtype, T => Scalar::new(match reduction {
        Reduction::Sum => Some(folded!(T, Total<T, false>)).filter(|sum| sum.is_finite())?,
        Reduction::Min => folded!(T, Extreme<T, false>),
        Reduction::Max => folded!(T, Extreme<T, true>),
        _ => return None,
    }))
}

/// The loops for `reduction` over `dtype`, if it is defined on it. Half precision has none.
pub fn folder(reduction: Reduction, dtype: DType) -> Option<Folder> {
    macro_rules! ordered {
        ($T:ident => $folder:expr) => {
            with_type!(boolean, dtype, $T => $folder)
                .or_else(|| with_type!(integer, dtype, $T => $folder))
                .or_else(|| with_type!(real, dtype, $T => $folder))
        };
    }
    let folder = match reduction {
        Reduction::Sum => match dtype {
            DType::I64 | DType::U64 => Some(Folder::of::<Total<Wrapping<u64>, false>>()),
            DType::ComplexF32 => Some(Folder::of::<ComplexSum<f32>>()),
            DType::ComplexF64 => Some(Folder::of::<ComplexSum<f64>>()),
            _ => with_type!(real, dtype, T => Folder::of::<Total<T, false>>()),
        },
        Reduction::Product => match dtype {
            DType::I64 | DType::U64 => Some(Folder::of::<Total<Wrapping<u64>, true>>()),
            _ => with_type!(lapack, dtype, T => Folder::of::<Total<T, true>>()),
        },
        Reduction::Min => ordered!(T => Folder::of::<Extreme<T, false>>()),
        Reduction::Max => ordered!(T => Folder::of::<Extreme<T, true>>()),
        Reduction::ArgMin => ordered!(T => search::folder::<T, false>()),
        Reduction::ArgMax => ordered!(T => search::folder::<T, true>()),
    };
    Some(Folder { rescue: extended::rescue(reduction, dtype), ..folder? })
}
