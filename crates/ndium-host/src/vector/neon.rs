//! NEON registers, the baseline of aarch64. They have no masked loads or stores.

use std::arch::aarch64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

use super::table::register;
use super::{Mask, Vector, lane_or_zero, store_lanes};
use crate::intrinsics;

register! {
    F32x4(float32x4_t): vaddq_f32, vsubq_f32, vmulq_f32, vdivq_f32;
    Mask32x4(uint32x4_t): vandq_u32, vorrq_u32;
    neg(x) = vnegq_f32(x);
    not(x) = vceqzq_u32(x);
    bits(x) = vaddvq_u32(vandq_u32(x, vld1q_u32([1, 2, 4, 8].as_ptr())));
}

impl Vector for F32x4 {
    type Lane = f32;
    type Mask = Mask32x4;
    const LANES: usize = 4;

    intrinsics! {
        unsafe fn splat(value: f32) -> Self = Self(vdupq_n_f32(value));
        unsafe fn load(from: *const f32) -> Self = Self(vld1q_f32(from));
        unsafe fn store(self, to: *mut f32) = vst1q_f32(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask32x4 = {
            let index = vld1q_u32([0, 1, 2, 3].as_ptr());
            let (start, end) = (vdupq_n_u32(lanes.start as u32), vdupq_n_u32(lanes.end as u32));
            Mask32x4(vandq_u32(vcgeq_u32(index, start), vcltq_u32(index, end)))
        };
        unsafe fn load_masked(from: *const f32, mask: Mask32x4) -> Self = {
            let bits = mask.bits();
            let lane = |i| lane_or_zero(from, bits, i);
            Self::load([lane(0), lane(1), lane(2), lane(3)].as_ptr())
        };
        unsafe fn store_masked(self, to: *mut f32, mask: Mask32x4) = store_lanes(self, to, mask.bits());
        fn mul_add(self, y: Self, z: Self) -> Self = Self(vfmaq_f32(z.0, self.0, y.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(vfmsq_f32(z.0, self.0, y.0));
        fn sqrt(self) -> Self = Self(vsqrtq_f32(self.0));
        fn abs(self) -> Self = Self(vabsq_f32(self.0));
        fn min(self, y: Self) -> Self = Self::select(self.lt(y), self, y);
        fn max(self, y: Self) -> Self = Self::select(y.lt(self), self, y);
        fn copysign(self, y: Self) -> Self = {
            let sign = vandq_u32(vreinterpretq_u32_f32(y.0), vdupq_n_u32(1 << 31));
            Self(vreinterpretq_f32_u32(vorrq_u32(vreinterpretq_u32_f32(self.abs().0), sign)))
        };
        fn eq(self, y: Self) -> Mask32x4 = Mask32x4(vceqq_f32(self.0, y.0));
        fn lt(self, y: Self) -> Mask32x4 = Mask32x4(vcltq_f32(self.0, y.0));
        fn le(self, y: Self) -> Mask32x4 = Mask32x4(vcleq_f32(self.0, y.0));
        fn select(mask: Mask32x4, yes: Self, no: Self) -> Self = Self(vbslq_f32(mask.0, yes.0, no.0));
        fn sum(self) -> f32 = vaddvq_f32(self.0);
        fn first(self) -> f32 = vgetq_lane_f32::<0>(self.0);
        fn swap_pairs(self) -> Self = Self(vrev64q_f32(self.0));
        fn alternate(self, odd: Self) -> Self = Self(vtrn1q_f32(self.0, odd.swap_pairs().0));
        fn zip(self, y: Self) -> [Self; 2] =
            [Self(vzip1q_f32(self.0, y.0)), Self(vzip2q_f32(self.0, y.0))];
    }
}

register! {
    F64x2(float64x2_t): vaddq_f64, vsubq_f64, vmulq_f64, vdivq_f64;
    Mask64x2(uint64x2_t): vandq_u64, vorrq_u64;
    neg(x) = vnegq_f64(x);
    not(x) = vceqzq_u64(x);
    bits(x) = vaddvq_u64(vandq_u64(x, vld1q_u64([1, 2].as_ptr()))) as u32;
}

impl Vector for F64x2 {
    type Lane = f64;
    type Mask = Mask64x2;
    const LANES: usize = 2;

    intrinsics! {
        unsafe fn splat(value: f64) -> Self = Self(vdupq_n_f64(value));
        unsafe fn load(from: *const f64) -> Self = Self(vld1q_f64(from));
        unsafe fn store(self, to: *mut f64) = vst1q_f64(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask64x2 = {
            let index = vld1q_u64([0, 1].as_ptr());
            let (start, end) = (vdupq_n_u64(lanes.start as u64), vdupq_n_u64(lanes.end as u64));
            Mask64x2(vandq_u64(vcgeq_u64(index, start), vcltq_u64(index, end)))
        };
        unsafe fn load_masked(from: *const f64, mask: Mask64x2) -> Self = {
            let bits = mask.bits();
            let lane = |i| lane_or_zero(from, bits, i);
            Self::load([lane(0), lane(1)].as_ptr())
        };
        unsafe fn store_masked(self, to: *mut f64, mask: Mask64x2) = store_lanes(self, to, mask.bits());
        fn mul_add(self, y: Self, z: Self) -> Self = Self(vfmaq_f64(z.0, self.0, y.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(vfmsq_f64(z.0, self.0, y.0));
        fn sqrt(self) -> Self = Self(vsqrtq_f64(self.0));
        fn abs(self) -> Self = Self(vabsq_f64(self.0));
        fn min(self, y: Self) -> Self = Self::select(self.lt(y), self, y);
        fn max(self, y: Self) -> Self = Self::select(y.lt(self), self, y);
        fn copysign(self, y: Self) -> Self = {
            let sign = vandq_u64(vreinterpretq_u64_f64(y.0), vdupq_n_u64(1 << 63));
            Self(vreinterpretq_f64_u64(vorrq_u64(vreinterpretq_u64_f64(self.abs().0), sign)))
        };
        fn eq(self, y: Self) -> Mask64x2 = Mask64x2(vceqq_f64(self.0, y.0));
        fn lt(self, y: Self) -> Mask64x2 = Mask64x2(vcltq_f64(self.0, y.0));
        fn le(self, y: Self) -> Mask64x2 = Mask64x2(vcleq_f64(self.0, y.0));
        fn select(mask: Mask64x2, yes: Self, no: Self) -> Self = Self(vbslq_f64(mask.0, yes.0, no.0));
        fn sum(self) -> f64 = vaddvq_f64(self.0);
        fn first(self) -> f64 = vgetq_lane_f64::<0>(self.0);
        fn swap_pairs(self) -> Self = Self(vextq_f64::<1>(self.0, self.0));
        fn alternate(self, odd: Self) -> Self = Self(vtrn1q_f64(self.0, odd.swap_pairs().0));
        fn zip(self, y: Self) -> [Self; 2] =
            [Self(vzip1q_f64(self.0, y.0)), Self(vzip2q_f64(self.0, y.0))];
    }
}
