//! Keys in AVX-512 registers.

use std::arch::x86_64::*;

use ndium_host::intrinsics;

use super::vector::{PARTING_OF_8, Vector};

intrinsics! {
    // The mask of the first `count` lanes.
    unsafe fn first(count: usize) -> u32 = _bzhi_u32(!0, count as u32);
    // The mask of the lanes whose index has `bit`.
    fn having(bit: usize) -> u32 = [0xaaaa, 0xcccc, 0xf0f0, 0xff00][bit.ilog2() as usize];
}

/// The methods that differ between the two widths only in the names of their intrinsics.
macro_rules! shared {
    ($key:ty: $splat:ident, $load:ident, $store:ident, $min:ident, $max:ident, $blend:ident, $greater:ident,
        $permute:ident, $permute_two:ident) => {
        type Key = $key;
        const LANES: usize = 64 / size_of::<$key>();

        intrinsics! {
            unsafe fn splat(key: $key) -> Self = Self($splat(key));
            unsafe fn load(from: *const $key) -> Self = Self(_mm512_loadu_si512(from.cast()));
            unsafe fn store(self, to: *mut $key) = _mm512_storeu_si512(to.cast(), self.0);
            unsafe fn load_first(from: *const $key, count: usize) -> Self =
                Self($load($splat(<$key>::MAX), first(count) as _, from));
            unsafe fn store_first(self, to: *mut $key, count: usize) = $store(to, first(count) as _, self.0);
            unsafe fn ordered(self, other: Self) -> (Self, Self) =
                (Self($min(self.0, other.0)), Self($max(self.0, other.0)));
            unsafe fn ordered_by(self, other: Self, bit: usize) -> (Self, Self) = {
                let ((low, high), mask) = (self.ordered(other), having(bit) as _);
                (Self($blend(mask, low.0, high.0)), Self($blend(mask, high.0, low.0)))
            };
            unsafe fn exchanged(self, distance: usize) -> Self = {
                let mut lanes = [0; Self::LANES];
                for i in 0..Self::LANES {
                    lanes[i] = (i ^ distance) as $key;
                }
                Self($permute(Self::load(lanes.as_ptr()).0, self.0))
            };
            unsafe fn interleaved(self, other: Self) -> (Self, Self) = {
                let mut lanes = [0; 2 * Self::LANES];
                for i in 0..2 * Self::LANES {
                    lanes[i] = (i / 2 + i % 2 * Self::LANES) as $key;
                }
                let (front, back) = (Self::load(lanes.as_ptr()), Self::load(lanes.as_ptr().add(Self::LANES)));
                (Self($permute_two(self.0, front.0, other.0)), Self($permute_two(self.0, back.0, other.0)))
            };
            unsafe fn exceeds(self, other: Self) -> u32 = $greater(self.0, other.0).into();
        }
    };
}

#[derive(Clone, Copy)]
pub struct I64x8(__m512i);

impl Vector for I64x8 {
    shared!(i64: _mm512_set1_epi64, _mm512_mask_loadu_epi64, _mm512_mask_storeu_epi64, _mm512_min_epi64,
        _mm512_max_epi64, _mm512_mask_blend_epi64, _mm512_cmpgt_epi64_mask, _mm512_permutexvar_epi64,
        _mm512_permutex2var_epi64);

    intrinsics! {
        unsafe fn compressed(self, mask: u32) -> Self = {
            let lanes = _mm_loadl_epi64(PARTING_OF_8[usize::from(mask as u8)].as_ptr().cast());
            Self(_mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(lanes), self.0))
        };
    }
}

#[derive(Clone, Copy)]
pub struct I32x16(__m512i);

impl Vector for I32x16 {
    shared!(i32: _mm512_set1_epi32, _mm512_mask_loadu_epi32, _mm512_mask_storeu_epi32, _mm512_min_epi32,
        _mm512_max_epi32, _mm512_mask_blend_epi32, _mm512_cmpgt_epi32_mask, _mm512_permutexvar_epi32,
        _mm512_permutex2var_epi32);

    intrinsics! {
        // A table would be too large. The compress goes through a register, since Zen 4 takes over a hundred
        // cycles for the form that stores.
        unsafe fn compressed(self, mask: u32) -> Self =
            Self(_mm512_mask_compress_epi32(self.0, mask as u16, self.0));
        unsafe fn store_apart(self, mask: u32, front: *mut i32, back: *mut i32) = {
            let count = Self::LANES - mask.count_ones() as usize;
            self.compressed(mask).store(front);
            self.compressed(!mask).store_first(back.sub(count), count);
        };
    }
}
