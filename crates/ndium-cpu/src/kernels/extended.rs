//! Sums and products whose partial results have a wider range than their elements.
//!
//! A reduction takes its elements in lanes and tiles, and one of those can overflow or underflow where the whole does
//! not: the even elements of `[10, 0.1, 10, 0.1, ..]` soon do. Each is first taken in its own type, and again here
//! if that gave a result which is not finite, or a product of zero.

#![expect(clippy::extra_unused_type_parameters, reason = "the SIMD level only guides the vectoriser")]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Mul;
use std::slice;

use ndium_core::{Complex, DType, Reduction};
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

    /// Whether a result that was found in the elements' own type can be trusted.
    fn is_sound(result: Self::Element) -> bool;
    /// `earlier` as far as it is sound, and otherwise `later`.
    fn mended(earlier: Self::Element, later: Self::Element) -> Self::Element;

    /// A total for each of [`LANES`] consecutive elements, over so many `steps` that are `pitch` bytes apart.
    ///
    /// # Safety
    /// All those elements are readable.
    #[inline(always)]
    unsafe fn in_lanes(first: *const Self::Element, steps: usize, pitch: isize) -> [Self; LANES] {
        let mut lanes = [Self::START; LANES];
        // SAFETY: the caller's conditions.
        (0..steps).for_each(|step| unsafe { take(&mut lanes, first.byte_offset(step as isize * pitch)) });
        lanes
    }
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

    #[inline(always)]
    fn is_sound(sum: [T; N]) -> bool {
        sum.iter().fold(true, |all, part| all & (part.abs() < T::infinity()))
    }

    #[inline(always)]
    fn mended(earlier: [T; N], later: [T; N]) -> [T; N] {
        std::array::from_fn(|i| if earlier[i].is_finite() { earlier[i] } else { later[i] })
    }
}

/// A real or a complex number in double precision, and the elements of type `T` that it stands for.
trait Significand<T>: Copy + Mul<Output = Self> + Mul<f64, Output = Self> {
    type Element: Copy;
    const ONE: Self;

    fn widened(element: Self::Element) -> Self;
    fn narrowed(self) -> Self::Element;
    /// The size of the larger part.
    fn size(self) -> f64;
    fn is_finite(self) -> bool;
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

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() < f64::INFINITY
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
        if self.re.abs() > self.im.abs() { self.re.abs() } else { self.im.abs() }
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        (self.re.abs() < f64::INFINITY) & (self.im.abs() < f64::INFINITY)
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

    #[inline(always)]
    fn is_sound(product: S::Element) -> bool {
        S::widened(product).is_finite() & (S::widened(product).size() > 0.0)
    }

    #[inline(always)]
    fn mended(earlier: S::Element, later: S::Element) -> S::Element {
        if Self::is_sound(earlier) { earlier } else { later }
    }

    /// The significands and the exponents are kept in arrays of their own, which vectorise.
    #[inline(always)]
    unsafe fn in_lanes(first: *const S::Element, steps: usize, pitch: isize) -> [Self; LANES] {
        /// So many significands can be multiplied before their product must be scaled again.
        const STRETCH: usize = 16;

        let (mut significands, mut exponents) = ([S::ONE; LANES], [0i64; LANES]);
        for start in (0..steps).step_by(STRETCH) {
            for step in start..steps.min(start + STRETCH) {
                for i in 0..LANES {
                    // SAFETY: the caller's conditions.
                    let factor = Self::of(unsafe { *first.byte_offset(step as isize * pitch).add(i) });
                    significands[i] = significands[i] * factor.significand;
                    exponents[i] = exponents[i].wrapping_add(factor.exponent);
                }
                std::hint::black_box((&mut significands, &mut exponents));
            }
            for i in 0..LANES {
                Product { significand: significands[i], exponent: exponents[i], .. } =
                    Self::new(significands[i], exponents[i]);
            }
        }
        std::array::from_fn(|i| Product {
            significand: significands[i],
            exponent: exponents[i],
            element: PhantomData,
        })
    }
}

/// The second attempt at a sum or a product of `dtype`, if the first can leave the range.
#[inline]
pub fn rescue(reduction: Reduction, dtype: DType) -> Option<&'static Rescue> {
    const fn of<A: Accumulator>() -> Rescue {
        Rescue { is_needed: is_needed::<A>, folder: folder::<A>, mend: mend::<A> }
    }
    Some(match (reduction, dtype) {
        (Reduction::Sum, DType::F32) => &const { of::<Sum<f32, 1>>() },
        (Reduction::Sum, DType::F64) => &const { of::<Sum<f64, 1>>() },
        (Reduction::Sum, DType::ComplexF32) => &const { of::<Sum<f32, 2>>() },
        (Reduction::Sum, DType::ComplexF64) => &const { of::<Sum<f64, 2>>() },
        (Reduction::Product, DType::F32) => &const { of::<Product<f32, f64>>() },
        (Reduction::Product, DType::F64) => &const { of::<Product<f64, f64>>() },
        (Reduction::Product, DType::ComplexF32) => &const { of::<Product<f32, Complex<f64>>>() },
        (Reduction::Product, DType::ComplexF64) => &const { of::<Product<f64, Complex<f64>>>() },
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
                let lanes = A::in_lanes(elements, whole / LANES, size_of::<[A::Element; LANES]>() as isize);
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
        let (groups, rest) =
            slice::from_raw_parts_mut(partials.cast::<A>(), matrix.len).as_chunks_mut::<LANES>();
        for (group, partials) in groups.iter_mut().enumerate() {
            let lanes =
                A::in_lanes(matrix.row::<A::Element>(0).add(group * LANES), matrix.rows, matrix.pitch);
            *partials = std::array::from_fn(|i| partials[i].merge(lanes[i]));
        }
        (0..matrix.rows).for_each(|row| take(rest, matrix.row::<A::Element>(row).add(groups.len() * LANES)));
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

unsafe fn is_needed<A: Accumulator>(results: *const u8, len: usize) -> bool {
    // SAFETY: the caller has `len` results.
    unsafe { if len == 1 { !A::is_sound(*results.cast()) } else { !are_sound_kernel::<A>()(results, len) } }
}

#[inline(always)]
unsafe fn are_sound<I: Isa, A: Accumulator>(results: *const u8, len: usize) -> bool {
    // SAFETY: the caller has `len` results.
    (0..len).fold(true, |all, i| all & A::is_sound(unsafe { *results.cast::<A::Element>().add(i) }))
}

unsafe fn mend<A: Accumulator>(results: *mut u8, earlier: *const u8, len: usize) {
    let (results, earlier) = (results.cast::<A::Element>(), earlier.cast::<A::Element>());
    // SAFETY: both are `len` results.
    (0..len).for_each(|i| unsafe { *results.add(i) = A::mended(*earlier.add(i), *results.add(i)) });
}

multiversion! {
    fn along_kernel[A][A: Accumulator] = along(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn across_kernel[A][A: Accumulator] = across(partials: *mut u8, matrix: &Matrix, position: usize, fresh: bool);
    fn finish_kernel[A][A: Accumulator] = finish(partials: *mut u8, len: usize);
    fn are_sound_kernel[A][A: Accumulator] = are_sound(results: *const u8, len: usize) -> bool;
}
