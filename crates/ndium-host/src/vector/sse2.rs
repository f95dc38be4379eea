//! SSE2 registers, the baseline of x86-64. They have no masked loads or stores.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

use super::table::register;
use super::{Mask, Vector, lane_or_zero, store_lanes};
use crate::intrinsics;
use crate::simd::{Baseline, Isa};

register! {
    F32x4(__m128): _mm_add_ps, _mm_sub_ps, _mm_mul_ps, _mm_div_ps;
    Mask32x4(__m128): _mm_and_ps, _mm_or_ps;
    neg(x) = _mm_xor_ps(x, _mm_set1_ps(-0.0));
    not(x) = _mm_xor_ps(x, _mm_castsi128_ps(_mm_set1_epi32(-1)));
    bits(x) = _mm_movemask_ps(x) as u32;
}

impl Vector for F32x4 {
    type Lane = f32;
    type Mask = Mask32x4;
    const LANES: usize = 4;

    intrinsics! {
        unsafe fn splat(value: f32) -> Self = Self(_mm_set1_ps(value));
        unsafe fn load(from: *const f32) -> Self = Self(_mm_loadu_ps(from));
        unsafe fn store(self, to: *mut f32) = _mm_storeu_ps(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask32x4 = {
            let index = _mm_setr_epi32(0, 1, 2, 3);
            let before_start = _mm_cmpgt_epi32(_mm_set1_epi32(lanes.start as i32), index);
            let before_end = _mm_cmpgt_epi32(_mm_set1_epi32(lanes.end as i32), index);
            Mask32x4(_mm_castsi128_ps(_mm_andnot_si128(before_start, before_end)))
        };
        unsafe fn load_masked(from: *const f32, mask: Mask32x4) -> Self = {
            let bits = mask.bits();
            let lane = |i| lane_or_zero(from, bits, i);
            Self(_mm_setr_ps(lane(0), lane(1), lane(2), lane(3)))
        };
        unsafe fn store_masked(self, to: *mut f32, mask: Mask32x4) = store_lanes(self, to, mask.bits());
        // Going through a mask would take several times the instructions, in every tail of every kernel.
        unsafe fn load_partial(from: *const f32, count: usize) -> Self = if count >= 4 { Self::load(from) } else {
            let last = if count & 1 == 0 { _mm_setzero_ps() } else { _mm_set_ss(from.add(count - 1).read_unaligned()) };
            Self(if count & 2 == 0 { last } else { _mm_movelh_ps(_mm_castsi128_ps(_mm_loadu_si64(from.cast())), last) })
        };
        unsafe fn store_partial(self, to: *mut f32, count: usize) = if count >= 4 { self.store(to) } else {
            let (mut rest, mut to) = (self.0, to);
            if count & 2 != 0 {
                _mm_storeu_si64(to.cast(), _mm_castps_si128(rest));
                (rest, to) = (_mm_movehl_ps(rest, rest), to.add(2));
            }
            if count & 1 != 0 {
                to.write_unaligned(_mm_cvtss_f32(rest));
            }
        };
        fn mul_add(self, y: Self, z: Self) -> Self =
            if Baseline::FMA { Self(_mm_fmadd_ps(self.0, y.0, z.0)) } else { self * y + z };
        fn neg_mul_add(self, y: Self, z: Self) -> Self =
            if Baseline::FMA { Self(_mm_fnmadd_ps(self.0, y.0, z.0)) } else { z - self * y };
        fn sqrt(self) -> Self = Self(_mm_sqrt_ps(self.0));
        fn abs(self) -> Self = Self(_mm_andnot_ps(_mm_set1_ps(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm_min_ps(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm_max_ps(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm_or_ps(self.abs().0, _mm_and_ps(y.0, _mm_set1_ps(-0.0))));
        fn eq(self, y: Self) -> Mask32x4 = Mask32x4(_mm_cmpeq_ps(self.0, y.0));
        fn lt(self, y: Self) -> Mask32x4 = Mask32x4(_mm_cmplt_ps(self.0, y.0));
        fn le(self, y: Self) -> Mask32x4 = Mask32x4(_mm_cmple_ps(self.0, y.0));
        fn select(mask: Mask32x4, yes: Self, no: Self) -> Self =
            Self(_mm_or_ps(_mm_and_ps(mask.0, yes.0), _mm_andnot_ps(mask.0, no.0)));
        fn sum(self) -> f32 = {
            let two = self + Self(_mm_movehl_ps(self.0, self.0));
            (two + two.swap_pairs()).first()
        };
        fn first(self) -> f32 = _mm_cvtss_f32(self.0);
        fn swap_pairs(self) -> Self = Self(_mm_shuffle_ps::<0b1011_0001>(self.0, self.0));
        fn alternate(self, odd: Self) -> Self =
            Self::select(Mask32x4(_mm_castsi128_ps(_mm_setr_epi32(0, -1, 0, -1))), odd, self);
        fn zip(self, y: Self) -> [Self; 2] =
            [Self(_mm_unpacklo_ps(self.0, y.0)), Self(_mm_unpackhi_ps(self.0, y.0))];
    }
}

register! {
    F64x2(__m128d): _mm_add_pd, _mm_sub_pd, _mm_mul_pd, _mm_div_pd;
    Mask64x2(__m128d): _mm_and_pd, _mm_or_pd;
    neg(x) = _mm_xor_pd(x, _mm_set1_pd(-0.0));
    not(x) = _mm_xor_pd(x, _mm_castsi128_pd(_mm_set1_epi32(-1)));
    bits(x) = _mm_movemask_pd(x) as u32;
}

impl Vector for F64x2 {
    type Lane = f64;
    type Mask = Mask64x2;
    const LANES: usize = 2;

    intrinsics! {
        unsafe fn splat(value: f64) -> Self = Self(_mm_set1_pd(value));
        unsafe fn load(from: *const f64) -> Self = Self(_mm_loadu_pd(from));
        unsafe fn store(self, to: *mut f64) = _mm_storeu_pd(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask64x2 = {
            let index = _mm_setr_epi32(0, 0, 1, 1);
            let before_start = _mm_cmpgt_epi32(_mm_set1_epi32(lanes.start as i32), index);
            let before_end = _mm_cmpgt_epi32(_mm_set1_epi32(lanes.end as i32), index);
            Mask64x2(_mm_castsi128_pd(_mm_andnot_si128(before_start, before_end)))
        };
        unsafe fn load_masked(from: *const f64, mask: Mask64x2) -> Self = {
            let bits = mask.bits();
            let lane = |i| lane_or_zero(from, bits, i);
            Self(_mm_setr_pd(lane(0), lane(1)))
        };
        unsafe fn store_masked(self, to: *mut f64, mask: Mask64x2) = store_lanes(self, to, mask.bits());
        unsafe fn load_partial(from: *const f64, count: usize) -> Self =
            if count >= 2 { Self::load(from) } else { Self(_mm_set_sd(lane_or_zero(from, count as u32, 0))) };
        unsafe fn store_partial(self, to: *mut f64, count: usize) =
            if count >= 2 { self.store(to) } else if count == 1 { to.write_unaligned(self.first()) };
        fn mul_add(self, y: Self, z: Self) -> Self =
            if Baseline::FMA { Self(_mm_fmadd_pd(self.0, y.0, z.0)) } else { self * y + z };
        fn neg_mul_add(self, y: Self, z: Self) -> Self =
            if Baseline::FMA { Self(_mm_fnmadd_pd(self.0, y.0, z.0)) } else { z - self * y };
        fn sqrt(self) -> Self = Self(_mm_sqrt_pd(self.0));
        fn abs(self) -> Self = Self(_mm_andnot_pd(_mm_set1_pd(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm_min_pd(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm_max_pd(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm_or_pd(self.abs().0, _mm_and_pd(y.0, _mm_set1_pd(-0.0))));
        fn eq(self, y: Self) -> Mask64x2 = Mask64x2(_mm_cmpeq_pd(self.0, y.0));
        fn lt(self, y: Self) -> Mask64x2 = Mask64x2(_mm_cmplt_pd(self.0, y.0));
        fn le(self, y: Self) -> Mask64x2 = Mask64x2(_mm_cmple_pd(self.0, y.0));
        fn select(mask: Mask64x2, yes: Self, no: Self) -> Self =
            Self(_mm_or_pd(_mm_and_pd(mask.0, yes.0), _mm_andnot_pd(mask.0, no.0)));
        fn sum(self) -> f64 = (self + self.swap_pairs()).first();
        fn first(self) -> f64 = _mm_cvtsd_f64(self.0);
        fn swap_pairs(self) -> Self = Self(_mm_shuffle_pd::<0b01>(self.0, self.0));
        fn alternate(self, odd: Self) -> Self = Self(_mm_move_sd(odd.0, self.0));
        fn zip(self, y: Self) -> [Self; 2] =
            [Self(_mm_unpacklo_pd(self.0, y.0)), Self(_mm_unpackhi_pd(self.0, y.0))];
    }
}
