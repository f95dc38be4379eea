//! Registers of real or complex numbers. A complex number takes two neighbouring lanes.

use std::marker::PhantomData;

use super::{Registers, Simd, Vector};
use crate::scalar::{Element, Scalar};

/// The register that holds the parts of elements `T` at level `I`.
pub type Register<T, I> = Simd<<T as Scalar>::Real, I>;

/// A number, laid out to multiply a register of them.
///
/// With `x = a + bi`, the product `x (c + di)` is `(a, b) (c, c) + (b, a) (-d, d)` lane by lane, and
/// `conj(x) (c + di)` is `(a, b) (c, -c) + (b, a) (d, d)`.
#[derive(Clone, Copy)]
pub struct Factor<T, V> {
    straight: V,
    crossed: V,
    element: PhantomData<T>,
}

impl<T: Scalar, V: Vector<Lane = T::Real>> Factor<T, V> {
    /// The factor for `x -> value * x`, or `value * conj(x)`. Any register does for `level`.
    #[inline(always)]
    pub fn new(level: V, value: T, conj: bool) -> Self {
        let (re, im) = (level.filled(value.re()), level.filled(value.im()));
        let (straight, crossed) =
            if T::COMPLEX && conj { (re.alternate(-re), im) } else { (re, (-im).alternate(im)) };
        Factor { straight, crossed, element: PhantomData }
    }

    /// `x * self`.
    #[inline(always)]
    pub fn apply(self, x: V) -> V {
        let product = x * self.straight;
        if T::COMPLEX { x.swap_pairs().mul_add(self.crossed, product) } else { product }
    }

    /// `addend + x * self`.
    #[inline(always)]
    pub fn mul_add(self, x: V, addend: V) -> V {
        let sum = x.mul_add(self.straight, addend);
        if T::COMPLEX { x.swap_pairs().mul_add(self.crossed, sum) } else { sum }
    }
}

/// A running sum of products `x y`, lane by lane.
#[derive(Clone, Copy)]
pub struct Dot<T, V> {
    /// `(x.re y.re, x.im y.im)`.
    straight: V,
    /// `(x.re y.im, x.im y.re)`, for complex numbers.
    crossed: V,
    element: PhantomData<T>,
}

impl<T: Scalar, V: Vector<Lane = T::Real>> Dot<T, V> {
    /// The empty sum.
    #[inline(always)]
    pub fn new(zero: V) -> Self {
        Dot { straight: zero, crossed: zero, element: PhantomData }
    }

    /// Takes in the products of two registers.
    #[inline(always)]
    pub fn add(&mut self, x: V, y: V) {
        self.straight = x.mul_add(y, self.straight);
        if T::COMPLEX {
            self.crossed = x.mul_add(y.swap_pairs(), self.crossed);
        }
    }

    /// The sum of both sums.
    #[inline(always)]
    pub fn join(self, other: Self) -> Self {
        Dot { straight: self.straight + other.straight, crossed: self.crossed + other.crossed, ..self }
    }

    /// The sum of `x y`, or of `conj(x) y`.
    #[inline(always)]
    pub fn total(self, conj: bool) -> T {
        if !T::COMPLEX {
            return T::from_real(self.straight.sum());
        }
        let one = self.straight.filled(T::Real::ONE);
        let signs = one.alternate(if conj { -one } else { one });
        T::from_parts((self.straight * (signs * one.alternate(-one))).sum(), (self.crossed * signs).sum())
    }
}

/// A register that knows its element type, for kernels that count in elements and not in lanes.
#[derive(Clone, Copy)]
pub struct Packet<T: Scalar, I: Registers>(pub Register<T, I>);

impl<T: Scalar, I: Registers> Packet<T, I> {
    /// The number of elements.
    pub const LEN: usize = <Register<T, I>>::LANES / T::PARTS;

    /// # Safety
    /// The processor has level `I`.
    #[inline(always)]
    pub unsafe fn zero() -> Self {
        // SAFETY: the caller vouches for the level.
        Packet(unsafe { Vector::zero() })
    }

    /// # Safety
    /// The processor has level `I`, and [`Self::LEN`] elements are readable at `from`.
    #[inline(always)]
    pub unsafe fn load(from: *const T) -> Self {
        // SAFETY: the caller vouches for the level, and for elements whose parts fill the register.
        Packet(unsafe { Vector::load(from.cast()) })
    }

    /// # Safety
    /// [`Self::LEN`] elements are writable at `to`.
    #[inline(always)]
    pub unsafe fn store(self, to: *mut T) {
        // SAFETY: `self` proves the level, and the caller vouches for elements whose parts fill the register.
        unsafe { self.0.store(to.cast()) }
    }

    /// For packets that start at row `at`: `before` in the rows above `row`, and `self` from there down.
    #[inline(always)]
    pub fn starting_at(self, row: usize, at: usize, before: Self) -> Self {
        let lane = row.saturating_sub(at).min(Self::LEN) * T::PARTS;
        // SAFETY: `self` proves the level, and `lane` is at most the number of lanes.
        Packet(Vector::select(unsafe { <Register<T, I>>::span(0..lane) }, before.0, self.0))
    }

    /// `value` in every element.
    #[inline(always)]
    pub fn filled(self, value: T) -> Self {
        let re = self.0.filled(value.re());
        Packet(if T::COMPLEX { re.alternate(re.filled(value.im())) } else { re })
    }

    /// The first element.
    #[inline(always)]
    pub fn first(self) -> T {
        T::from_parts(self.0.first(), self.0.swap_pairs().first())
    }

    /// `value`, laid out to multiply packets.
    #[inline(always)]
    pub fn factor(self, value: T) -> Factor<T, Register<T, I>> {
        Factor::new(self.0, value, false)
    }

    /// `self * factor`.
    #[inline(always)]
    pub fn times(self, factor: Factor<T, Register<T, I>>) -> Self {
        Packet(factor.apply(self.0))
    }

    /// `self + x * factor`.
    #[inline(always)]
    pub fn plus(self, x: Self, factor: Factor<T, Register<T, I>>) -> Self {
        Packet(factor.mul_add(x.0, self.0))
    }

    /// `self - x * factor`.
    #[inline(always)]
    pub fn minus(self, x: Self, factor: Factor<T, Register<T, I>>) -> Self {
        let sum = x.0.neg_mul_add(factor.straight, self.0);
        Packet(if T::COMPLEX { x.0.swap_pairs().neg_mul_add(factor.crossed, sum) } else { sum })
    }

    /// Each complex element times `i`.
    #[inline(always)]
    pub fn times_i(self) -> Self {
        let swapped = self.0.swap_pairs();
        Packet((-swapped).alternate(swapped))
    }

    /// The products of corresponding complex elements.
    #[inline(always)]
    pub fn product(self, other: Self) -> Self {
        let swapped = other.0.swap_pairs();
        Packet(self.times_i().0.mul_add(swapped.alternate(other.0), self.0 * other.0.alternate(swapped)))
    }

    /// Each element over `divisor`, whose square must be in range if it is complex.
    #[inline(always)]
    pub fn over(self, divisor: T) -> Self {
        let (re, im) = (self.0.filled(divisor.re()), self.0.filled(divisor.im()));
        // Dividing last makes an element that equals the divisor give exactly 1.
        Packet(if T::COMPLEX {
            (self.0 * re - self.times_i().0 * im) / (re * re + im * im)
        } else {
            self.0 / re
        })
    }

    /// `|re| + |im|` of each element, in each of its lanes.
    #[inline(always)]
    pub fn sizes(self) -> Self {
        let parts = self.0.abs();
        Packet(if T::COMPLEX { parts + parts.swap_pairs() } else { parts })
    }
}
