//! AVX2 and AVX-512 registers.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Range, Sub};

use super::table::register;
use super::{Mask, Registers, Vector};
use crate::intrinsics;
use crate::simd::{Avx2, Avx512};

impl Registers for Avx2 {
    const COUNT: usize = 16;
    type F32 = F32x8;
    type F64 = F64x4;
}

impl Registers for Avx512 {
    const COUNT: usize = 32;
    type F32 = F32x16;
    type F64 = F64x8;
}

register! {
    F32x8(__m256): _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps, _mm256_div_ps;
    Mask32x8(__m256): _mm256_and_ps, _mm256_or_ps;
    neg(x) = _mm256_xor_ps(x, _mm256_set1_ps(-0.0));
    not(x) = _mm256_xor_ps(x, _mm256_castsi256_ps(_mm256_set1_epi32(-1)));
    bits(x) = _mm256_movemask_ps(x) as u32;
}

impl Vector for F32x8 {
    type Lane = f32;
    type Mask = Mask32x8;
    const LANES: usize = 8;

    intrinsics! {
        unsafe fn splat(value: f32) -> Self = Self(_mm256_set1_ps(value));
        unsafe fn load(from: *const f32) -> Self = Self(_mm256_loadu_ps(from));
        unsafe fn store(self, to: *mut f32) = _mm256_storeu_ps(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask32x8 = {
            let index = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
            let before_start = _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes.start as i32), index);
            let before_end = _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes.end as i32), index);
            Mask32x8(_mm256_castsi256_ps(_mm256_andnot_si256(before_start, before_end)))
        };
        unsafe fn load_masked(from: *const f32, mask: Mask32x8) -> Self =
            Self(_mm256_maskload_ps(from, _mm256_castps_si256(mask.0)));
        unsafe fn store_masked(self, to: *mut f32, mask: Mask32x8) =
            _mm256_maskstore_ps(to, _mm256_castps_si256(mask.0), self.0);
        // On a Zen 3, a masked store takes as long as a dozen others.
        unsafe fn store_partial(self, to: *mut f32, count: usize) = if count >= 8 { self.store(to) } else {
            let (mut rest, mut to) = (_mm256_castps256_ps128(self.0), to);
            if count & 4 != 0 {
                _mm_storeu_ps(to, rest);
                (rest, to) = (_mm256_extractf128_ps::<1>(self.0), to.add(4));
            }
            if count & 2 != 0 {
                _mm_storeu_si64(to.cast(), _mm_castps_si128(rest));
                (rest, to) = (_mm_movehl_ps(rest, rest), to.add(2));
            }
            if count & 1 != 0 {
                to.write_unaligned(_mm_cvtss_f32(rest));
            }
        };
        fn mul_add(self, y: Self, z: Self) -> Self = Self(_mm256_fmadd_ps(self.0, y.0, z.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(_mm256_fnmadd_ps(self.0, y.0, z.0));
        fn sqrt(self) -> Self = Self(_mm256_sqrt_ps(self.0));
        fn abs(self) -> Self = Self(_mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm256_min_ps(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm256_max_ps(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm256_or_ps(self.abs().0, _mm256_and_ps(y.0, _mm256_set1_ps(-0.0))));
        fn eq(self, y: Self) -> Mask32x8 = Mask32x8(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, y.0));
        fn lt(self, y: Self) -> Mask32x8 = Mask32x8(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, y.0));
        fn le(self, y: Self) -> Mask32x8 = Mask32x8(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, y.0));
        fn select(mask: Mask32x8, yes: Self, no: Self) -> Self =
            Self(_mm256_blendv_ps(no.0, yes.0, mask.0));
        fn sum(self) -> f32 = {
            let four = _mm_add_ps(_mm256_castps256_ps128(self.0), _mm256_extractf128_ps::<1>(self.0));
            let two = _mm_add_ps(four, _mm_movehl_ps(four, four));
            _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)))
        };
        fn first(self) -> f32 = _mm256_cvtss_f32(self.0);
        fn swap_pairs(self) -> Self = Self(_mm256_permute_ps::<0b1011_0001>(self.0));
        fn alternate(self, odd: Self) -> Self = Self(_mm256_blend_ps::<0xaa>(self.0, odd.0));
        fn zip(self, y: Self) -> [Self; 2] = {
            let (low, high) = (_mm256_unpacklo_ps(self.0, y.0), _mm256_unpackhi_ps(self.0, y.0));
            [Self(_mm256_permute2f128_ps::<0x20>(low, high)), Self(_mm256_permute2f128_ps::<0x31>(low, high))]
        };
    }
}

register! {
    F64x4(__m256d): _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_div_pd;
    Mask64x4(__m256d): _mm256_and_pd, _mm256_or_pd;
    neg(x) = _mm256_xor_pd(x, _mm256_set1_pd(-0.0));
    not(x) = _mm256_xor_pd(x, _mm256_castsi256_pd(_mm256_set1_epi32(-1)));
    bits(x) = _mm256_movemask_pd(x) as u32;
}

impl Vector for F64x4 {
    type Lane = f64;
    type Mask = Mask64x4;
    const LANES: usize = 4;

    intrinsics! {
        unsafe fn splat(value: f64) -> Self = Self(_mm256_set1_pd(value));
        unsafe fn load(from: *const f64) -> Self = Self(_mm256_loadu_pd(from));
        unsafe fn store(self, to: *mut f64) = _mm256_storeu_pd(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask64x4 = {
            let index = _mm256_setr_epi32(0, 0, 1, 1, 2, 2, 3, 3);
            let before_start = _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes.start as i32), index);
            let before_end = _mm256_cmpgt_epi32(_mm256_set1_epi32(lanes.end as i32), index);
            Mask64x4(_mm256_castsi256_pd(_mm256_andnot_si256(before_start, before_end)))
        };
        unsafe fn load_masked(from: *const f64, mask: Mask64x4) -> Self =
            Self(_mm256_maskload_pd(from, _mm256_castpd_si256(mask.0)));
        unsafe fn store_masked(self, to: *mut f64, mask: Mask64x4) =
            _mm256_maskstore_pd(to, _mm256_castpd_si256(mask.0), self.0);
        unsafe fn store_partial(self, to: *mut f64, count: usize) = if count >= 4 { self.store(to) } else {
            let (mut rest, mut to) = (_mm256_castpd256_pd128(self.0), to);
            if count & 2 != 0 {
                _mm_storeu_pd(to, rest);
                (rest, to) = (_mm256_extractf128_pd::<1>(self.0), to.add(2));
            }
            if count & 1 != 0 {
                to.write_unaligned(_mm_cvtsd_f64(rest));
            }
        };
        fn mul_add(self, y: Self, z: Self) -> Self = Self(_mm256_fmadd_pd(self.0, y.0, z.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(_mm256_fnmadd_pd(self.0, y.0, z.0));
        fn sqrt(self) -> Self = Self(_mm256_sqrt_pd(self.0));
        fn abs(self) -> Self = Self(_mm256_andnot_pd(_mm256_set1_pd(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm256_min_pd(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm256_max_pd(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm256_or_pd(self.abs().0, _mm256_and_pd(y.0, _mm256_set1_pd(-0.0))));
        fn eq(self, y: Self) -> Mask64x4 = Mask64x4(_mm256_cmp_pd::<_CMP_EQ_OQ>(self.0, y.0));
        fn lt(self, y: Self) -> Mask64x4 = Mask64x4(_mm256_cmp_pd::<_CMP_LT_OQ>(self.0, y.0));
        fn le(self, y: Self) -> Mask64x4 = Mask64x4(_mm256_cmp_pd::<_CMP_LE_OQ>(self.0, y.0));
        fn select(mask: Mask64x4, yes: Self, no: Self) -> Self =
            Self(_mm256_blendv_pd(no.0, yes.0, mask.0));
        fn sum(self) -> f64 = {
            let two = _mm_add_pd(_mm256_castpd256_pd128(self.0), _mm256_extractf128_pd::<1>(self.0));
            _mm_cvtsd_f64(_mm_add_sd(two, _mm_unpackhi_pd(two, two)))
        };
        fn first(self) -> f64 = _mm256_cvtsd_f64(self.0);
        fn swap_pairs(self) -> Self = Self(_mm256_permute_pd::<0b0101>(self.0));
        fn alternate(self, odd: Self) -> Self = Self(_mm256_blend_pd::<0xa>(self.0, odd.0));
        fn zip(self, y: Self) -> [Self; 2] = {
            let (low, high) = (_mm256_unpacklo_pd(self.0, y.0), _mm256_unpackhi_pd(self.0, y.0));
            [Self(_mm256_permute2f128_pd::<0x20>(low, high)), Self(_mm256_permute2f128_pd::<0x31>(low, high))]
        };
    }
}

register! {
    F32x16(__m512): _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps, _mm512_div_ps;
    Mask32x16(__mmask16): _kand_mask16, _kor_mask16;
    neg(x) = _mm512_xor_ps(x, _mm512_set1_ps(-0.0));
    not(x) = !x;
    bits(x) = x.into();
}

impl Vector for F32x16 {
    type Lane = f32;
    type Mask = Mask32x16;
    const LANES: usize = 16;

    intrinsics! {
        unsafe fn splat(value: f32) -> Self = Self(_mm512_set1_ps(value));
        unsafe fn load(from: *const f32) -> Self = Self(_mm512_loadu_ps(from));
        unsafe fn store(self, to: *mut f32) = _mm512_storeu_ps(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask32x16 =
            Mask32x16(((u32::MAX << lanes.start) & !(u32::MAX << lanes.end)) as __mmask16);
        unsafe fn load_masked(from: *const f32, mask: Mask32x16) -> Self =
            Self(_mm512_maskz_loadu_ps(mask.0, from));
        unsafe fn store_masked(self, to: *mut f32, mask: Mask32x16) =
            _mm512_mask_storeu_ps(to, mask.0, self.0);
        fn mul_add(self, y: Self, z: Self) -> Self = Self(_mm512_fmadd_ps(self.0, y.0, z.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(_mm512_fnmadd_ps(self.0, y.0, z.0));
        fn sqrt(self) -> Self = Self(_mm512_sqrt_ps(self.0));
        fn abs(self) -> Self = Self(_mm512_andnot_ps(_mm512_set1_ps(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm512_min_ps(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm512_max_ps(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm512_or_ps(self.abs().0, _mm512_and_ps(y.0, _mm512_set1_ps(-0.0))));
        fn eq(self, y: Self) -> Mask32x16 = Mask32x16(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, y.0));
        fn lt(self, y: Self) -> Mask32x16 = Mask32x16(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, y.0));
        fn le(self, y: Self) -> Mask32x16 = Mask32x16(_mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, y.0));
        fn select(mask: Mask32x16, yes: Self, no: Self) -> Self =
            Self(_mm512_mask_blend_ps(mask.0, no.0, yes.0));
        fn sum(self) -> f32 = _mm512_reduce_add_ps(self.0);
        fn first(self) -> f32 = _mm512_cvtss_f32(self.0);
        fn swap_pairs(self) -> Self = Self(_mm512_permute_ps::<0b1011_0001>(self.0));
        fn alternate(self, odd: Self) -> Self = Self(_mm512_mask_blend_ps(0xaaaa, self.0, odd.0));
        fn zip(self, y: Self) -> [Self; 2] = {
            let low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            let high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
            [Self(_mm512_permutex2var_ps(self.0, low, y.0)), Self(_mm512_permutex2var_ps(self.0, high, y.0))]
        };
    }
}

register! {
    F64x8(__m512d): _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_div_pd;
    Mask64x8(__mmask8): _kand_mask8, _kor_mask8;
    neg(x) = _mm512_xor_pd(x, _mm512_set1_pd(-0.0));
    not(x) = !x;
    bits(x) = x.into();
}

impl Vector for F64x8 {
    type Lane = f64;
    type Mask = Mask64x8;
    const LANES: usize = 8;

    intrinsics! {
        unsafe fn splat(value: f64) -> Self = Self(_mm512_set1_pd(value));
        unsafe fn load(from: *const f64) -> Self = Self(_mm512_loadu_pd(from));
        unsafe fn store(self, to: *mut f64) = _mm512_storeu_pd(to, self.0);
        unsafe fn span(lanes: Range<usize>) -> Mask64x8 =
            Mask64x8(((u32::MAX << lanes.start) & !(u32::MAX << lanes.end)) as __mmask8);
        unsafe fn load_masked(from: *const f64, mask: Mask64x8) -> Self =
            Self(_mm512_maskz_loadu_pd(mask.0, from));
        unsafe fn store_masked(self, to: *mut f64, mask: Mask64x8) =
            _mm512_mask_storeu_pd(to, mask.0, self.0);
        fn mul_add(self, y: Self, z: Self) -> Self = Self(_mm512_fmadd_pd(self.0, y.0, z.0));
        fn neg_mul_add(self, y: Self, z: Self) -> Self = Self(_mm512_fnmadd_pd(self.0, y.0, z.0));
        fn sqrt(self) -> Self = Self(_mm512_sqrt_pd(self.0));
        fn abs(self) -> Self = Self(_mm512_andnot_pd(_mm512_set1_pd(-0.0), self.0));
        fn min(self, y: Self) -> Self = Self(_mm512_min_pd(self.0, y.0));
        fn max(self, y: Self) -> Self = Self(_mm512_max_pd(self.0, y.0));
        fn copysign(self, y: Self) -> Self =
            Self(_mm512_or_pd(self.abs().0, _mm512_and_pd(y.0, _mm512_set1_pd(-0.0))));
        fn eq(self, y: Self) -> Mask64x8 = Mask64x8(_mm512_cmp_pd_mask::<_CMP_EQ_OQ>(self.0, y.0));
        fn lt(self, y: Self) -> Mask64x8 = Mask64x8(_mm512_cmp_pd_mask::<_CMP_LT_OQ>(self.0, y.0));
        fn le(self, y: Self) -> Mask64x8 = Mask64x8(_mm512_cmp_pd_mask::<_CMP_LE_OQ>(self.0, y.0));
        fn select(mask: Mask64x8, yes: Self, no: Self) -> Self =
            Self(_mm512_mask_blend_pd(mask.0, no.0, yes.0));
        fn sum(self) -> f64 = _mm512_reduce_add_pd(self.0);
        fn first(self) -> f64 = _mm512_cvtsd_f64(self.0);
        fn swap_pairs(self) -> Self = Self(_mm512_permute_pd::<0b0101_0101>(self.0));
        fn alternate(self, odd: Self) -> Self = Self(_mm512_mask_blend_pd(0xaa, self.0, odd.0));
        fn zip(self, y: Self) -> [Self; 2] = {
            let low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
            let high = _mm512_add_epi64(low, _mm512_set1_epi64(4));
            [Self(_mm512_permutex2var_pd(self.0, low, y.0)), Self(_mm512_permutex2var_pd(self.0, high, y.0))]
        };
    }
}
