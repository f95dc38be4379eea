//! A register of real or complex elements.

use std::ops::Range;

use ndium_blas::Element;
use ndium_host::vector::{Registers, Simd, Vector};

use crate::field::Field;
use crate::work::LINE;

/// Panics unless `len` elements fill whole cache lines, and so whole registers at every level.
#[inline(always)]
pub fn assert_lines<T>(len: usize) {
    assert!((len * size_of::<T>()).is_multiple_of(LINE));
}

/// `rows` in stretches of whole lines. Each is summed by itself, and their sums are added in double precision.
///
/// Like terms all round one way, so one sum over a million rows of `f32` would keep only three digits.
#[inline(always)]
pub fn stretches(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    const ROWS: usize = 1024;
    rows.clone().step_by(ROWS).map(move |start| start..rows.end.min(start + ROWS))
}

/// Consecutive elements, with the parts of complex ones interleaved.
///
/// As with [`Vector`], the unsafe functions need the level `I`, and [`Self::LEN`] valid elements.
#[derive(Clone, Copy)]
pub struct Packet<T: Field, I: Registers>(pub Simd<T::Real, I>);

/// One number, spread out to multiply packets: `x * (a + bi) = x * a + swapped(x) * (-b, b)`.
#[derive(Clone, Copy)]
pub struct Factor<T: Field, I: Registers>([Simd<T::Real, I>; 2]);

/// A running sum of `conj(x) * y`.
#[derive(Clone, Copy)]
pub struct Dot<T: Field, I: Registers>([Simd<T::Real, I>; 2]);

impl<T: Field, I: Registers> Packet<T, I> {
    pub const LEN: usize = <Simd<T::Real, I>>::LANES / T::PARTS;

    #[inline(always)]
    pub unsafe fn zero() -> Self {
        // SAFETY: the conditions are the caller's.
        Packet(unsafe { Vector::zero() })
    }

    #[inline(always)]
    pub unsafe fn load(from: *const T) -> Self {
        // SAFETY: the conditions are the caller's.
        Packet(unsafe { Vector::load(from.cast()) })
    }

    #[inline(always)]
    pub unsafe fn store(self, to: *mut T) {
        // SAFETY: the conditions are the caller's.
        unsafe { self.0.store(to.cast()) }
    }

    /// For packets that start at row `at`: `before` in the rows above `row`, and `self` from there down.
    #[inline(always)]
    pub fn starting_at(self, row: usize, at: usize, before: Self) -> Self {
        let lane = row.saturating_sub(at).min(Self::LEN) * T::PARTS;
        // SAFETY: `self` proves the level.
        Packet(Vector::select(unsafe { <Simd<T::Real, I>>::span(0..lane) }, before.0, self.0))
    }

    /// `value` in every place.
    #[inline(always)]
    pub fn filled(self, value: T) -> Self {
        let re = self.0.filled(value.re());
        Packet(if T::COMPLEX { re.alternate(re.filled(value.im())) } else { re })
    }

    #[inline(always)]
    pub fn factor(self, value: T) -> Factor<T, I> {
        let im = self.0.filled(value.im());
        Factor([im.filled(value.re()), (-im).alternate(im)])
    }

    #[inline(always)]
    pub fn times(self, Factor([re, im]): Factor<T, I>) -> Self {
        Packet(if T::COMPLEX { self.0.swap_pairs().mul_add(im, self.0 * re) } else { self.0 * re })
    }

    /// `self + x * factor`.
    #[inline(always)]
    pub fn plus(self, x: Self, Factor([re, im]): Factor<T, I>) -> Self {
        let sum = x.0.mul_add(re, self.0);
        Packet(if T::COMPLEX { x.0.swap_pairs().mul_add(im, sum) } else { sum })
    }

    /// `self - x * factor`.
    #[inline(always)]
    pub fn minus(self, x: Self, Factor([re, im]): Factor<T, I>) -> Self {
        let sum = x.0.neg_mul_add(re, self.0);
        Packet(if T::COMPLEX { x.0.swap_pairs().neg_mul_add(im, sum) } else { sum })
    }

    /// Each complex element times `i`.
    #[inline(always)]
    pub fn turned(self) -> Self {
        let swapped = self.0.swap_pairs();
        Packet((-swapped).alternate(swapped))
    }

    /// The products of corresponding complex elements.
    #[inline(always)]
    pub fn product(self, other: Self) -> Self {
        let swapped = other.0.swap_pairs();
        Packet(self.turned().0.mul_add(swapped.alternate(other.0), self.0 * other.0.alternate(swapped)))
    }

    /// Each element over `divisor`, which must be moderate if it is complex.
    #[inline(always)]
    pub fn over(self, divisor: T) -> Self {
        if T::COMPLEX {
            // Dividing last makes an element that equals the divisor give exactly 1.
            let (re, im) = (self.0.filled(divisor.re()), self.0.filled(divisor.im()));
            Packet((self.0 * re - self.turned().0 * im) / (re * re + im * im))
        } else {
            Packet(self.0 / self.0.filled(divisor.re()))
        }
    }

    /// `|re| + |im|` of each element, in each of its lanes.
    #[inline(always)]
    pub fn sizes(self) -> Self {
        let parts = self.0.abs();
        Packet(if T::COMPLEX { parts + parts.swap_pairs() } else { parts })
    }

    #[inline(always)]
    pub fn empty_dot(self) -> Dot<T, I> {
        Dot([self.0.filled(T::Real::ZERO); 2])
    }
}

impl<T: Field, I: Registers> Dot<T, I> {
    #[inline(always)]
    pub fn add(&mut self, x: Packet<T, I>, y: Packet<T, I>) {
        self.0[0] = x.0.mul_add(y.0, self.0[0]);
        if T::COMPLEX {
            self.0[1] = x.0.mul_add(y.0.swap_pairs(), self.0[1]);
        }
    }

    #[inline(always)]
    pub fn total(self) -> T {
        let [straight, crossed] = self.0;
        T::from_parts(
            straight.sum(),
            if T::COMPLEX { crossed.alternate(-crossed).sum() } else { T::Real::ZERO },
        )
    }
}
