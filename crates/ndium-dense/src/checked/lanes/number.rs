//! One real or complex number in each lane, and small matrices of them.

use std::mem::MaybeUninit;
use std::ops::{Mul, Sub};

use ndium_blas::{Real, Scalar};
use ndium_host::vector::{Registers, Simd, Vector};

use super::CAPACITY;

pub type Reals<T, I> = Simd<<T as Scalar>::Real, I>;
pub type Lanes<T, I> = <Reals<T, I> as Vector>::Mask;

/// For a real `T`, `im` is never stored and its value means nothing.
#[derive(Clone, Copy)]
pub struct Number<T: Scalar, I: Registers> {
    pub re: Reals<T, I>,
    pub im: Reals<T, I>,
}

impl<T: Scalar, I: Registers> Number<T, I> {
    /// # Safety
    /// The processor must have level `I`.
    #[inline(always)]
    pub unsafe fn constant(value: f64) -> Self {
        // SAFETY: the caller vouches for the level.
        Self::real(unsafe { Vector::splat(T::Real::of(value)) })
    }

    #[inline(always)]
    pub fn real(re: Reals<T, I>) -> Self {
        Number { re, im: re.filled(Default::default()) }
    }

    #[inline(always)]
    pub fn conj_if(self, conj: bool) -> Self {
        Number { re: self.re, im: if conj { -self.im } else { self.im } }
    }

    #[inline(always)]
    pub fn times(self, factor: Reals<T, I>) -> Self {
        Number { re: self.re * factor, im: self.im * factor }
    }

    /// `|re| + |im|`.
    #[inline(always)]
    pub fn size(self) -> Reals<T, I> {
        if T::COMPLEX { self.re.abs() + self.im.abs() } else { self.re.abs() }
    }

    #[inline(always)]
    pub fn square(self) -> Reals<T, I> {
        if T::COMPLEX { self.re.mul_add(self.re, self.im * self.im) } else { self.re * self.re }
    }

    /// `self / divisor`, for a moderate divisor.
    #[inline(always)]
    pub fn over(self, divisor: Self) -> Self {
        if !T::COMPLEX {
            return Self::real(self.re / divisor.re);
        }
        let square = divisor.re * divisor.re + divisor.im * divisor.im;
        let (re, im) =
            (self.re * divisor.re + self.im * divisor.im, self.im * divisor.re - self.re * divisor.im);
        Number { re: re / square, im: im / square }
    }

    /// `self - x * y`.
    #[inline(always)]
    pub fn minus(self, x: Self, y: Self) -> Self {
        let re = x.re.neg_mul_add(y.re, self.re);
        let im = x.im.neg_mul_add(y.re, x.re.neg_mul_add(y.im, self.im));
        Number { re: if T::COMPLEX { x.im.mul_add(y.im, re) } else { re }, im }
    }

    #[inline(always)]
    pub fn select(lanes: Lanes<T, I>, yes: Self, no: Self) -> Self {
        Number { re: Vector::select(lanes, yes.re, no.re), im: Vector::select(lanes, yes.im, no.im) }
    }

    /// The lanes whose size is not between `small` and its inverse. NaN is not.
    #[inline(always)]
    pub fn outside(self, small: f64) -> Lanes<T, I> {
        let size = self.size();
        !(size.ge(size.filled(T::Real::of(small))) & size.le(size.filled(T::Real::of(1.0 / small))))
    }
}

impl<T: Scalar, I: Registers> Sub for Number<T, I> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Number { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<T: Scalar, I: Registers> Mul for Number<T, I> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let re = self.re * other.re;
        let im = self.re.mul_add(other.im, self.im * other.re);
        Number { re: if T::COMPLEX { self.im.neg_mul_add(other.im, re) } else { re }, im }
    }
}

/// Room for the registers of a [`Grid`].
pub type Room<T, I> = MaybeUninit<[Reals<T, I>; CAPACITY]>;

/// A matrix of numbers, with its registers in the order of a row-major matrix's parts.
///
/// Its unsafe functions need indices inside the shape, whose parts must fit in [`CAPACITY`], and they may read
/// only what was written.
#[derive(Clone, Copy)]
pub struct Grid<T: Scalar, I: Registers> {
    pub first: *mut Reals<T, I>,
    pub shape: [usize; 2],
}

impl<T: Scalar, I: Registers> Grid<T, I> {
    /// The grid must not outlive `room`.
    #[inline(always)]
    pub fn new(room: &mut Room<T, I>, shape: [usize; 2]) -> Self {
        Grid { first: room.as_mut_ptr().cast(), shape }
    }

    #[inline(always)]
    pub unsafe fn get(self, i: usize, j: usize) -> Number<T, I> {
        // SAFETY: the caller's index is inside the shape, which fits the room, and has been written.
        unsafe {
            let at = self.first.add((i * self.shape[1] + j) * T::PARTS);
            Number { re: *at, im: *at.add(T::PARTS - 1) }
        }
    }

    #[inline(always)]
    pub unsafe fn set(self, i: usize, j: usize, value: Number<T, I>) {
        // SAFETY: the caller's index is inside the shape, which fits the room.
        unsafe {
            let at = self.first.add((i * self.shape[1] + j) * T::PARTS);
            at.write(value.re);
            if T::COMPLEX {
                at.add(1).write(value.im);
            }
        }
    }

    #[inline(always)]
    pub unsafe fn fill_identity(self) {
        for i in 0..self.shape[0] {
            for j in 0..self.shape[1] {
                // SAFETY: the index is inside the shape, and the caller vouches for the level.
                unsafe { self.set(i, j, Number::constant(f64::from(i == j))) }
            }
        }
    }

    /// Exchanges two elements in some lanes.
    #[inline(always)]
    pub unsafe fn exchange(self, lanes: Lanes<T, I>, [i, j]: [usize; 2], [k, l]: [usize; 2]) {
        // SAFETY: the caller's indices are inside the shape, and have been written.
        unsafe {
            let (x, y) = (self.get(i, j), self.get(k, l));
            self.set(i, j, Number::select(lanes, y, x));
            self.set(k, l, Number::select(lanes, x, y));
        }
    }

    /// Element `[i, j]`, with `i >= j`, of the Hermitian matrix whose upper or lower triangle is here.
    #[inline(always)]
    pub unsafe fn hermitian(self, upper: bool, i: usize, j: usize) -> Number<T, I> {
        // SAFETY: the grid is square and full, and the caller's index is inside it.
        let (below, above) = unsafe { (self.get(i, j), self.get(j, i)) };
        match (i == j, upper) {
            (true, _) => Number::real(below.re),
            (_, true) => above.conj_if(true),
            (_, false) => below,
        }
    }
}
