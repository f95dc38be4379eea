//! Keys in AVX2 registers.

use std::arch::x86_64::*;

use ndium_host::intrinsics;

use super::vector::{PARTING_OF_8, Vector, parting_table};

static PARTING_OF_4: [[u8; 8]; 16] = parting_table();

intrinsics! {
    // The index of each 32-bit part.
    unsafe fn parts() -> __m256i = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    // All ones in the first `count` parts.
    unsafe fn first(count: usize) -> __m256i = _mm256_cmpgt_epi32(_mm256_set1_epi32(count as i32), parts());
    // All ones in the parts whose index has `bit`.
    unsafe fn having(bit: usize) -> __m256i = {
        let bit = _mm256_set1_epi32(bit as i32);
        _mm256_cmpeq_epi32(_mm256_and_si256(parts(), bit), bit)
    };
}

/// The methods that treat a key as its `$parts` parts of 32 bits.
macro_rules! shared {
    ($key:ty, $parts:literal, $table:ident: $splat:ident, $unpack_low:ident, $unpack_high:ident) => {
        type Key = $key;
        const LANES: usize = 8 / $parts;

        intrinsics! {
            unsafe fn splat(key: $key) -> Self = Self($splat(key));
            unsafe fn load(from: *const $key) -> Self = Self(_mm256_loadu_si256(from.cast()));
            unsafe fn store(self, to: *mut $key) = _mm256_storeu_si256(to.cast(), self.0);
            unsafe fn load_first(from: *const $key, count: usize) -> Self = {
                let mask = first(count * $parts);
                let padding = _mm256_andnot_si256(mask, $splat(<$key>::MAX));
                Self(_mm256_or_si256(_mm256_maskload_epi32(from.cast(), mask), padding))
            };
            unsafe fn store_first(self, to: *mut $key, count: usize) = {
                // A masked store takes dozens of cycles on AMD's processors, whatever its mask.
                if count == Self::LANES {
                    self.store(to)
                } else if count > 0 {
                    _mm256_maskstore_epi32(to.cast(), first(count * $parts), self.0)
                }
            };
            unsafe fn exchanged(self, distance: usize) -> Self = {
                let sources = _mm256_xor_si256(parts(), _mm256_set1_epi32(distance as i32 * $parts));
                Self(_mm256_permutevar8x32_epi32(self.0, sources))
            };
            unsafe fn interleaved(self, other: Self) -> (Self, Self) = {
                let (low, high) = ($unpack_low(self.0, other.0), $unpack_high(self.0, other.0));
                (
                    Self(_mm256_permute2x128_si256::<0x20>(low, high)),
                    Self(_mm256_permute2x128_si256::<0x31>(low, high)),
                )
            };
            unsafe fn compressed(self, mask: u32) -> Self = {
                let sources = _mm_loadl_epi64($table[mask as usize % $table.len()].as_ptr().cast());
                Self(_mm256_permutevar8x32_epi32(self.0, _mm256_cvtepu8_epi32(sources)))
            };
        }
    };
}

#[derive(Clone, Copy)]
pub struct I32x8(__m256i);

impl Vector for I32x8 {
    shared!(i32, 1, PARTING_OF_8: _mm256_set1_epi32, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32);

    intrinsics! {
        unsafe fn ordered(self, other: Self) -> (Self, Self) =
            (Self(_mm256_min_epi32(self.0, other.0)), Self(_mm256_max_epi32(self.0, other.0)));
        unsafe fn ordered_by(self, other: Self, bit: usize) -> (Self, Self) = {
            let ((low, high), mask) = (self.ordered(other), having(bit));
            (Self(_mm256_blendv_epi8(low.0, high.0, mask)), Self(_mm256_blendv_epi8(high.0, low.0, mask)))
        };
        unsafe fn exceeds(self, other: Self) -> u32 =
            _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(self.0, other.0))) as u32;
    }
}

#[derive(Clone, Copy)]
pub struct I64x4(__m256i);

impl I64x4 {
    intrinsics! {
        // AVX2 has no 64-bit minimum, so lanes are compared and then swapped where `mask` has ones.
        unsafe fn swapped(self, other: Self, mask: __m256i) -> (Self, Self) =
            (Self(_mm256_blendv_epi8(self.0, other.0, mask)), Self(_mm256_blendv_epi8(other.0, self.0, mask)));
    }
}

impl Vector for I64x4 {
    shared!(i64, 2, PARTING_OF_4: _mm256_set1_epi64x, _mm256_unpacklo_epi64, _mm256_unpackhi_epi64);

    intrinsics! {
        unsafe fn ordered(self, other: Self) -> (Self, Self) =
            self.swapped(other, _mm256_cmpgt_epi64(self.0, other.0));
        unsafe fn ordered_by(self, other: Self, bit: usize) -> (Self, Self) =
            self.swapped(other, _mm256_xor_si256(_mm256_cmpgt_epi64(self.0, other.0), having(2 * bit)));
        unsafe fn exceeds(self, other: Self) -> u32 =
            _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(self.0, other.0))) as u32;
    }
}
