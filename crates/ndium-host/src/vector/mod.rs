//! SIMD registers of `f32` and `f64`, for kernels that are written once for every level.
//!
//! A kernel for [`multiversion!`](crate::multiversion) takes `I: Registers` and works on
//! [`Simd<T, I>`]. Making a register is unsafe, since the processor must have its level, as it does
//! inside such a kernel. Holding one proves that much, so everything done with it is safe.
//!
//! ```
//! use ndium_host::multiversion;
//! use ndium_host::scalar::Real;
//! use ndium_host::vector::{Registers, Simd, Vector};
//!
//! #[inline(always)]
//! unsafe fn squares<I: Registers, T: Real>(values: &[T]) -> T {
//!     // SAFETY: `multiversion!` checked the level, and each load stays inside its chunk.
//!     unsafe {
//!         let mut total = Simd::<T, I>::zero();
//!         for chunk in values.chunks(Simd::<T, I>::LANES) {
//!             let x = Simd::<T, I>::load_partial(chunk.as_ptr(), chunk.len());
//!             total = x.mul_add(x, total);
//!         }
//!         total.sum()
//!     }
//! }
//!
//! multiversion! {
//!     fn squares_kernel[T][T: Real] = squares(values: &[T]) -> T;
//! }
//!
//! // SAFETY: `squares` needs only its level.
//! assert_eq!(unsafe { squares_kernel::<f64>()(&[1.0, 2.0, 3.0]) }, 14.0);
//! ```

#[cfg(target_arch = "x86_64")]
mod avx;
#[cfg_attr(target_arch = "x86_64", path = "sse2.rs")]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "portable.rs")]
mod baseline;
mod packet;
#[cfg(test)]
#[allow(clippy::duplicate_mod)]
mod portable;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod table;
pub mod transpose;

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

pub use packet::{Dot, Factor, Packet, Register};

use crate::scalar::Real;
use crate::simd::{Baseline, Isa};

/// The most lanes that any register has.
pub const MOST_LANES: usize = 16;

/// The register of `T` at level `I`.
pub type Simd<T, I> = <T as Real>::Vector<I>;

/// An [`Isa`] with its register types.
pub trait Registers: Isa {
    /// How many registers there are.
    const COUNT: usize;
    /// A register of `f32`.
    type F32: Vector<Lane = f32>;
    /// A register of `f64`.
    type F64: Vector<Lane = f64>;
}

impl Registers for Baseline {
    const COUNT: usize = if cfg!(target_arch = "aarch64") { 32 } else { 16 };
    type F32 = baseline::F32x4;
    type F64 = baseline::F64x2;
}

/// One truth value for each lane.
pub trait Mask: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// Lane `i` as bit `i`.
    fn bits(self) -> u32;

    /// Whether some lane is true.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }
}

/// A SIMD register.
///
/// # Safety
/// Each unsafe function needs a processor with the register's level. Those that take a pointer also
/// need the lanes they touch to be valid there. They need no alignment, so a `Complex<f32>` can pass for an `f64`.
#[allow(clippy::missing_safety_doc)]
pub trait Vector:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// The type of each lane.
    type Lane: Real;
    /// The result of a comparison.
    type Mask: Mask;
    /// The number of lanes: a power of two, from 2 to [`MOST_LANES`].
    const LANES: usize;

    /// `value` in every lane.
    unsafe fn splat(value: Self::Lane) -> Self;
    /// Reads every lane.
    unsafe fn load(from: *const Self::Lane) -> Self;
    /// Writes every lane.
    unsafe fn store(self, to: *mut Self::Lane);
    /// The mask that is true in `lanes`, whose ends are at most [`Self::LANES`].
    unsafe fn span(lanes: Range<usize>) -> Self::Mask;
    /// Reads the lanes where `mask` is true. The others are zero, and their memory is not touched.
    unsafe fn load_masked(from: *const Self::Lane, mask: Self::Mask) -> Self;
    /// Writes the lanes where `mask` is true.
    unsafe fn store_masked(self, to: *mut Self::Lane, mask: Self::Mask);

    /// `self * factor + addend`, rounded once where [`Isa::FMA`] holds and twice elsewhere.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `addend - self * factor`, rounded like [`Self::mul_add`].
    fn neg_mul_add(self, factor: Self, addend: Self) -> Self;
    /// The square root of each lane.
    fn sqrt(self) -> Self;
    /// Each lane without its sign.
    fn abs(self) -> Self;
    /// The smaller in each lane, and `other` where either is NaN.
    fn min(self, other: Self) -> Self;
    /// The larger in each lane, and `other` where either is NaN.
    fn max(self, other: Self) -> Self;
    /// The magnitudes of `self` with the signs of `signs`.
    fn copysign(self, signs: Self) -> Self;

    /// Where `self == other`. Like the other comparisons, it is false for NaN.
    fn eq(self, other: Self) -> Self::Mask;
    /// Where `self < other`.
    fn lt(self, other: Self) -> Self::Mask;
    /// Where `self <= other`.
    fn le(self, other: Self) -> Self::Mask;
    /// `yes` where `mask` is true, and `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// The sum of the lanes, added pairwise.
    fn sum(self) -> Self::Lane;
    /// Lane 0.
    fn first(self) -> Self::Lane;
    /// Exchanges lanes `2i` and `2i + 1`: the two parts of each complex number.
    fn swap_pairs(self) -> Self;
    /// The even lanes of `self` with the odd lanes of `odd`.
    fn alternate(self, odd: Self) -> Self;
    /// `self[0], other[0], self[1], other[1], ...`, over two registers.
    fn zip(self, other: Self) -> [Self; 2];

    /// Zero in every lane.
    #[inline(always)]
    unsafe fn zero() -> Self {
        // SAFETY: the caller vouches for the level, which is all that `splat` needs.
        unsafe { Self::splat(Self::Lane::default()) }
    }

    /// `value` in every lane of a new register. This is [`Self::splat`] for safe code.
    #[inline(always)]
    fn filled(self, value: Self::Lane) -> Self {
        // SAFETY: `self` proves the level.
        unsafe { Self::splat(value) }
    }

    /// Reads the first `count` lanes, or all if there are fewer. The others are zero.
    #[inline(always)]
    unsafe fn load_partial(from: *const Self::Lane, count: usize) -> Self {
        // SAFETY: the caller vouches for the level and for `count` lanes, and the mask covers no more.
        unsafe {
            if count >= Self::LANES {
                Self::load(from)
            } else {
                Self::load_masked(from, Self::span(0..count))
            }
        }
    }

    /// Writes the first `count` lanes, or all if there are fewer.
    #[inline(always)]
    unsafe fn store_partial(self, to: *mut Self::Lane, count: usize) {
        // SAFETY: `self` proves the level, the caller vouches for `count` lanes, and the mask covers no more.
        unsafe {
            if count >= Self::LANES { self.store(to) } else { self.store_masked(to, Self::span(0..count)) }
        }
    }

    /// Where `self > other`.
    #[inline(always)]
    fn gt(self, other: Self) -> Self::Mask {
        other.lt(self)
    }

    /// Where `self >= other`.
    #[inline(always)]
    fn ge(self, other: Self) -> Self::Mask {
        other.le(self)
    }

    /// Where a lane is NaN.
    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        !self.eq(self)
    }

    /// The largest lane, if none is NaN.
    #[inline(always)]
    fn largest(mut self) -> Self::Lane {
        for _ in 0..Self::LANES.ilog2() {
            let [low, high] = self.zip(self);
            self = low.max(high);
        }
        self.first()
    }

    /// Transposes the square that the first [`Self::LANES`] registers of `rows` form.
    #[inline(always)]
    fn transpose(rows: &mut [Self; MOST_LANES]) {
        transpose::in_registers(rows);
    }
}

/// `from[i]` if bit `i` is set, for registers without a masked load.
#[inline(always)]
unsafe fn lane_or_zero<T: Real>(from: *const T, bits: u32, i: usize) -> T {
    // SAFETY: the caller vouches for the lanes whose bits are set.
    if bits >> i & 1 == 1 { unsafe { from.wrapping_add(i).read_unaligned() } } else { T::default() }
}

/// Writes the lanes whose bits are set, for registers without a masked store.
#[inline(always)]
unsafe fn store_lanes<V: Vector>(register: V, to: *mut V::Lane, bits: u32) {
    let mut lanes = [V::Lane::default(); MOST_LANES];
    // SAFETY: `lanes` holds any register, and the caller vouches for the lanes whose bits are set.
    unsafe {
        register.store(lanes.as_mut_ptr());
        for (i, &lane) in lanes[..V::LANES].iter().enumerate() {
            if bits >> i & 1 == 1 {
                to.wrapping_add(i).write_unaligned(lane);
            }
        }
    }
}

/// Hints that the cache line at `address` will soon be read. Any address is allowed.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch never faults, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

#[cfg(test)]
mod tests;
