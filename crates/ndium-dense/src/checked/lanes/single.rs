//! Registers of one lane, with which the kernels for stacks take a single matrix in scalar arithmetic.

use std::marker::PhantomData;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

use ndium_blas::Real;
use ndium_host::simd::{Isa, Level};
use ndium_host::vector::{Mask, Registers, Vector};

/// Level `I`, with one lane to a register. It rounds as `I` does, so a matrix has the same results alone as in a stack.
#[derive(Clone, Copy)]
pub struct Single<I>(PhantomData<I>);

impl<I: Isa> Isa for Single<I> {
    const LEVEL: Level = I::LEVEL;
    const VECTOR_BYTES: usize = size_of::<f64>();
    const FMA: bool = I::FMA;
}

impl<I: Registers> Registers for Single<I> {
    const COUNT: usize = I::COUNT;
    type F32 = Lane<f32, I>;
    type F64 = Lane<f64, I>;
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Lane<T, I>(T, PhantomData<I>);

#[derive(Clone, Copy)]
pub struct Truth(bool);

#[inline(always)]
fn lane<T, I>(value: T) -> Lane<T, I> {
    Lane(value, PhantomData)
}

/// Writes each row as an inlined method.
macro_rules! methods {
    ($($(@$unsafe:ident)? fn $name:ident($($parameters:tt)*) $(-> $output:ty)? = $body:expr;)*) => {$(
        #[inline(always)]
        $($unsafe)? fn $name($($parameters)*) $(-> $output)? {
            $body
        }
    )*};
}

macro_rules! operators {
    ($([$($generics:tt)*] $type:ty, $wrap:ident: $trait:ident::$name:ident($($other:ident)?);)*) => {$(
        impl<$($generics)*> $trait for $type {
            type Output = Self;
            methods!(fn $name(self $(, $other: Self)?) -> Self = $wrap(self.0.$name($($other.0)?)););
        }
    )*};
}

operators! {
    [T: Real, I] Lane<T, I>, lane: Add::add(other);
    [T: Real, I] Lane<T, I>, lane: Sub::sub(other);
    [T: Real, I] Lane<T, I>, lane: Mul::mul(other);
    [T: Real, I] Lane<T, I>, lane: Div::div(other);
    [T: Real, I] Lane<T, I>, lane: Neg::neg();
    [] Truth, Truth: BitAnd::bitand(other);
    [] Truth, Truth: BitOr::bitor(other);
    [] Truth, Truth: Not::not();
}

impl Mask for Truth {
    methods!(fn bits(self) -> u32 = self.0.into(););
}

#[allow(
    clippy::undocumented_unsafe_blocks,
    reason = "the trait's callers vouch for the lanes that are touched"
)]
impl<T: Real, I: Isa> Vector for Lane<T, I> {
    type Lane = T;
    type Mask = Truth;
    const LANES: usize = 1;

    methods! {
        @unsafe fn splat(value: T) -> Self = lane(value);
        @unsafe fn load(from: *const T) -> Self = lane(unsafe { from.read_unaligned() });
        @unsafe fn store(self, to: *mut T) = unsafe { to.write_unaligned(self.0) };
        @unsafe fn span(lanes: Range<usize>) -> Truth = Truth(lanes.contains(&0));
        @unsafe fn load_masked(from: *const T, mask: Truth) -> Self =
            if mask.0 { unsafe { Self::load(from) } } else { lane(T::ZERO) };
        @unsafe fn store_masked(self, to: *mut T, mask: Truth) = if mask.0 { unsafe { self.store(to) } };
        fn mul_add(self, factor: Self, addend: Self) -> Self = lane(self.0.fma::<I>(factor.0, addend.0));
        fn neg_mul_add(self, factor: Self, addend: Self) -> Self = (-self).mul_add(factor, addend);
        fn sqrt(self) -> Self = lane(self.0.sqrt());
        fn abs(self) -> Self = lane(self.0.abs());
        fn min(self, other: Self) -> Self = if self.0 < other.0 { self } else { other };
        fn max(self, other: Self) -> Self = if self.0 > other.0 { self } else { other };
        fn copysign(self, signs: Self) -> Self = lane(self.0.abs().times_sign(signs.0));
        fn eq(self, other: Self) -> Truth = Truth(self.0 == other.0);
        fn lt(self, other: Self) -> Truth = Truth(self.0 < other.0);
        fn le(self, other: Self) -> Truth = Truth(self.0 <= other.0);
        fn select(mask: Truth, yes: Self, no: Self) -> Self = if mask.0 { yes } else { no };
        fn sum(self) -> T = self.0;
        fn first(self) -> T = self.0;
        fn swap_pairs(self) -> Self = unreachable!("one lane has no pairs");
        fn alternate(self, _: Self) -> Self = self;
        fn zip(self, other: Self) -> [Self; 2] = [self, other];
    }
}
