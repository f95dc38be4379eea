//! Sums and products whose partial results have a wider range than their elements.
//!
//! A reduction takes its elements in lanes and tiles, and one of those can overflow or underflow where the whole does
//! not: the even elements of `[10, 0.1, 10, 0.1, ..]` soon do. So a product always carries its exponent apart.
//! A sum is taken in its own type, and again here only if that did not give a finite result.

#![expect(clippy::extra_unused_type_parameters, reason = "the SIMD level only guides the vectoriser")]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Mul;
use std::slice;

use ndium_core::{Complex, DType};
use ndium_host::multiversion;
use ndium_host::simd::Isa;
use num_traits::{AsPrimitive, Float};

use super::fold::{Folder, Matrix, Rescue};

/// `f32` or `f64`.
trait Real: Float + Into<f64> + 'static {
    fn narrowed(value: f64) -> Self;
}

impl<T: Float + Into<f64> + 'static> Real for T
where
    f64: AsPrimitive<T>,
{
    #[inline(always)]
    fn narrowed(value: f64) -> T {
        value.as_()
    }
}

/// A way to combine elements by way of another type.
trait Accumulator: Copy {
    type Element: Copy;

    /// The value for no elements.
    const START: Self;

    fn of(element: Self::Element) -> Self;
    fn merge(self, other: Self) -> Self;
    fn result(self) -> Self::Element;
}

/// `2^exponent`, which must be a normal number.
#[inline(always)]
const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// A sum over `2^64`, which no array is long enough to overflow. Each of the `N` parts of an element has its own.
///
/// The terms that this flushes to zero are far below the rounding error of a sum that needs it.
#[derive(Clone, Copy)]
struct Sum<T, const N: usize>([f64; N], PhantomData<T>);

impl<T: Real, const N: usize> Accumulator for Sum<T, N> {
    type Element = [T; N];
    const START: Self = Sum([0.0; N], PhantomData);

    #[inline(always)]
    fn of(element: [T; N]) -> Self {
        Sum(element.map(|part| part.into() * power_of_two(-64)), PhantomData)
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Sum(std::array::from_fn(|i| self.0[i] + other.0[i]), PhantomData)
    }

    #[inline(always)]
    fn result(self) -> [T; N] {
        self.0.map(|part| T::narrowed(part * power_of_two(64)))
    }
}

/// A real or a complex number in double precision, and the elements of type `T` that it stands for.
trait Significand<T>: Copy + Mul<Output = Self> + Mul<f64, Output = Self> {
    type Element: Copy;
    const ONE: Self;

    fn widened(element: Self::Element) -> Self;
    fn narrowed(self) -> Self::Element;
    fn size(self) -> f64;
}

impl<T: Real> Significand<T> for f64 {
    type Element = T;
    const ONE: f64 = 1.0;

    #[inline(always)]
    fn widened(element: T) -> f64 {
        element.into()
    }

    #[inline(always)]
    fn narrowed(self) -> T {
        T::narrowed(self)
    }

    #[inline(always)]
    fn size(self) -> f64 {
        self.abs()
    }
}

impl<T: Real> Significand<T> for Complex<f64> {
    type Element = Complex<T>;
    const ONE: Self = Complex::ONE;

    #[inline(always)]
    fn widened(element: Complex<T>) -> Self {
        Complex::new(element.re.into(), element.im.into())
    }

    #[inline(always)]
    fn narrowed(self) -> Complex<T> {
        Complex::new(T::narrowed(self.re), T::narrowed(self.im))
    }

    #[inline(always)]
    fn size(self) -> f64 {
        self.re.abs().max(self.im.abs())
    }
}

/// `significand * 2^exponent`. The significand is zero, infinite, NaN, or from `2^-52` to 4 in size.
#[derive(Clone, Copy)]
struct Product<T, S> {
    significand: S,
    exponent: i64,
    element: PhantomData<T>,
}

impl<T, S: Significand<T>> Product<T, S> {
    /// It scales by a power of two, which rounds nothing and leaves zeros, infinities and NaN as they are.
    #[inline(always)]
    fn new(value: S, exponent: i64) -> Self {
        let (size, [least, most]) = (value.size(), [-1022, 1022].map(power_of_two));
        let size = if size > least { size } else { least };
        let shift = ((if size < most { size } else { most }).to_bits() >> 52) as i64 - 1023;
        let significand = value * power_of_two(-shift);
        Product { significand, exponent: exponent.wrapping_add(shift), element: PhantomData }
    }
}

impl<T: Copy, S: Significand<T>> Accumulator for Product<T, S> {
    type Element = S::Element;
    const START: Self = Product { significand: S::ONE, exponent: 0, element: PhantomData };

    #[inline(always)]
    fn of(element: S::Element) -> Self {
        Product::new(S::widened(element), 0)
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        Product::new(self.significand * other.significand, self.exponent.wrapping_add(other.exponent))
    }

    /// The first half of the exponent is applied exactly, so a subnormal result is rounded once.
    #[inline(always)]
    fn result(self) -> S::Element {
        let exponent = self.exponent.clamp(-1800, 1800);
        (self.significand * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2)).narrowed()
    }
}

/// The loops of a product, if `dtype` is a real or complex type that is computed in.
pub fn product(dtype: DType) -> Option<Folder> {
    Some(match dtype {
        DType::F32 => folder::<Product<f32, f64>>(),
        DType::F64 => folder::<Product<f64, f64>>(),
        DType::ComplexF32 => folder::<Product<f32, Complex<f64>>>(),
        DType::ComplexF64 => folder::<Product<f64, Complex<f64>>>(),
        _ => return None,
    })
}

/// The second attempt at a sum of `dtype`, if that can overflow.
#[inline]
pub fn rescue(dtype: DType) -> Option<&'static Rescue> {
    const fn of<T: Real, const N: usize>() -> Rescue {
        Rescue { is_needed: is_needed::<T, N>, folder: folder::<Sum<T, N>>, keep_finite: keep_finite::<T, N> }
    }
    Some(match dtype {
        DType::F32 => &const { of::<f32, 1>() },
        DType::F64 => &const { of::<f64, 1>() },
        DType::ComplexF32 => &const { of::<f32, 2>() },
        DType::ComplexF64 => &const { of::<f64, 2>() },
        _ => return None,
    })
}

fn folder<A: Accumulator>() -> Folder {
    Folder {
        size: size_of::<A>(),
        transposed: Some(2..LANES),
        along: along_kernel::<A>(),
        across: across_kernel::<A>(),
        merge: merge::<A>,
        finish: Some(finish_kernel::<A>()),
        rescue: None,
    }
}

/// Independent accumulators for a row, enough to hide the latency of a merge.
const LANES: usize = 32;

#[inline(always)]
unsafe fn along<I: Isa, A: Accumulator>(partials: *mut u8, matrix: &Matrix, _position: usize, fresh: bool) {
    for row in 0..matrix.rows {
        // SAFETY: by the conditions of `Fold`, the row is readable, and has a partial that is set unless it is fresh.
        unsafe {
            let (elements, partial) = (matrix.row::<A::Element>(row), partials.cast::<A>().add(row));
            let (mut total, whole) = (if fresh { A::START } else { *partial }, matrix.len / LANES * LANES);
            if whole > 0 {
                let mut lanes = [A::START; LANES];
                for first in (0..whole).step_by(LANES) {
                    take(std::hint::black_box(&mut lanes), elements.add(first));
                }
                total = lanes.into_iter().fold(total, A::merge);
            }
            partial.write((whole..matrix.len).fold(total, |total, i| total.merge(A::of(*elements.add(i)))));
        }
    }
}

#[inline(always)]
unsafe fn across<I: Isa, A: Accumulator>(partials: *mut u8, matrix: &Matrix, _position: usize, fresh: bool) {
    // SAFETY: by the conditions of `Fold`, each column has a partial that is set unless it is fresh.
    unsafe {
        if fresh {
            slice::from_raw_parts_mut(partials.cast(), matrix.len).fill(MaybeUninit::new(A::START));
        }
        let partials = slice::from_raw_parts_mut(partials.cast::<A>(), matrix.len);
        (0..matrix.rows).for_each(|row| take(partials, matrix.row(row)));
    }
}

/// Merges an element into each lane.
#[inline(always)]
unsafe fn take<A: Accumulator>(lanes: &mut [A], from: *const A::Element) {
    for (i, lane) in lanes.iter_mut().enumerate() {
        // SAFETY: the caller has as many elements as lanes.
        *lane = lane.merge(A::of(unsafe { *from.add(i) }));
    }
}

unsafe fn merge<A: Accumulator>(partials: *mut u8, later: *const u8, len: usize) {
    let (partials, later) = (partials.cast::<A>(), later.cast::<A>());
    // SAFETY: both are `len` partials.
    (0..len).for_each(|i| unsafe { *partials.add(i) = (*partials.add(i)).merge(*later.add(i)) });
}

#[inline(always)]
unsafe fn finish<I: Isa, A: Accumulator>(partials: *mut u8, len: usize) {
    let (partials, results) = (partials.cast::<A>(), partials.cast::<A::Element>());
    // SAFETY: there are `len` partials. A result is no larger, so it overwrites only what has been read.
    (0..len).for_each(|i| unsafe { results.add(i).write((*partials.add(i)).result()) });
}

unsafe fn is_needed<T: Real, const N: usize>(sums: *const u8, len: usize) -> bool {
    // SAFETY: the caller has `len` sums of `N` parts.
    unsafe {
        match len {
            1 => !(*sums.cast::<[T; N]>()).iter().all(|part| part.is_finite()),
            _ => !are_finite_kernel::<T>()(sums.cast(), N * len),
        }
    }
}

#[inline(always)]
unsafe fn are_finite<I: Isa, T: Real>(values: *const T, len: usize) -> bool {
    // SAFETY: the caller has `len` values.
    (0..len).fold(true, |all, i| all & (unsafe { *values.add(i) }.abs() < T::infinity()))
}

unsafe fn keep_finite<T: Real, const N: usize>(sums: *mut u8, earlier: *const u8, len: usize) {
    let (sums, earlier) = (sums.cast::<T>(), earlier.cast::<T>());
    // SAFETY: both are `len` sums of `N` parts.
    unsafe {
        (0..N * len).filter(|&i| (*earlier.add(i)).is_finite()).for_each(|i| *sums.add(i) = *earlier.add(i))
    };
}

multiversion! {
    fn along_kernel[A][A: Accumulator] = along(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn across_kernel[A][A: Accumulator] = across(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn finish_kernel[A][A: Accumulator] = finish(partials: *mut u8, len: usize);
    fn are_finite_kernel[T][T: Real] = are_finite(values: *const T, len: usize) -> bool;
}
