//! Between `f32` and half precision.
//!
//! The `half` crate's conversions branch, or test the processor on each call, and do not vectorise.
//! These give the same bits as it and as F16C: round to nearest even, and NaN made quiet.

use ndium_core::{DType, bf16, f16};
use ndium_host::simd::Isa;

use super::apply::{Function, Kernel, kernel};

/// The fraction bits that `f32` has and `f16` lacks.
const DROPPED: u32 = 13;
/// The difference of the two exponent biases, in the place of `f32`'s exponent.
const REBIAS: u32 = (127 - 15) << 23;
const INFINITY: u32 = 0x7f80_0000;

/// `bits >> shift`, rounded to nearest even. A carry out of the fraction rightly raises the exponent.
#[inline(always)]
fn round_off(bits: u32, shift: u32) -> u32 {
    bits.wrapping_add((1 << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift
}

#[inline(always)]
pub fn narrow_bf16(value: f32) -> bf16 {
    let bits = value.to_bits();
    bf16::from_bits(if value.is_nan() { bits >> 16 | 0x40 } else { round_off(bits, 16) } as u16)
}

#[inline(always)]
pub fn narrow_f16(value: f32) -> f16 {
    let (sign, size) = (value.to_bits() >> 16 & 0x8000, value.abs());
    let normal = round_off(size.to_bits().wrapping_sub(REBIAS), DROPPED).min(0x7c00);
    // The last place of 0.5 is worth 2^-24, a subnormal's unit, so this addition does the rounding.
    let subnormal = (size + 0.5).to_bits().wrapping_sub(0.5f32.to_bits());
    let finite = if size < f16::MIN_POSITIVE.to_f32_const() { subnormal } else { normal };
    let nan = 0x7e00 | (size.to_bits() >> DROPPED & 0x3ff);
    f16::from_bits((sign | if value.is_nan() { nan } else { finite }) as u16)
}

struct WidenF16;

impl Function for WidenF16 {
    type A = f16;
    type B = ();
    type C = ();
    type Out = f32;

    #[inline(always)]
    fn apply<I: Isa>(value: f16, _: (), _: ()) -> f32 {
        let bits = u32::from(value.to_bits());
        let (sign, size) = ((bits & 0x8000) << 16, bits & 0x7fff);
        let subnormal = (f32::from_bits(0.5f32.to_bits() + size) - 0.5).to_bits();
        let finite = if size < 0x400 { subnormal } else { (size << DROPPED) + REBIAS };
        let special = INFINITY | size << DROPPED | u32::from(size > 0x7c00) << 22;
        f32::from_bits(sign | if size >= 0x7c00 { special } else { finite })
    }
}

struct WidenBf16;

impl Function for WidenBf16 {
    type A = bf16;
    type B = ();
    type C = ();
    type Out = f32;

    #[inline(always)]
    fn apply<I: Isa>(value: bf16, _: (), _: ()) -> f32 {
        f32::from_bits(u32::from(value.to_bits()) << 16)
    }
}

/// The loop for a conversion that the general rule does not cover, or covers more slowly.
pub fn special(from: DType, to: DType) -> Option<Kernel> {
    #[cfg(target_arch = "x86_64")]
    if ndium_host::simd::Level::active() >= ndium_host::simd::Level::Avx2 {
        match (from, to) {
            (DType::F16, DType::F32) => return Some(f16c::widen),
            (DType::F32, DType::F16) => return Some(f16c::narrow),
            _ => {}
        }
    }
    match (from, to) {
        (DType::F16, DType::F32) => Some(kernel::<WidenF16>()),
        (DType::BF16, DType::F32) => Some(kernel::<WidenBf16>()),
        _ => None,
    }
}

#[cfg(target_arch = "x86_64")]
mod f16c {
    use std::arch::x86_64::*;

    use super::*;

    #[target_feature(enable = "avx2,f16c")]
    pub unsafe fn widen(out: *mut u8, from: *const u8, _: *const u8, _: *const u8, len: usize, repeated: u8) {
        let (out, from) = (out.cast::<f32>(), from.cast::<f16>());
        let (step, whole) = if repeated & 1 == 0 { (1, len / 8 * 8) } else { (0, 0) };
        // SAFETY: the conditions of `Kernel`.
        unsafe {
            for i in (0..whole).step_by(8) {
                _mm256_storeu_ps(out.add(i), _mm256_cvtph_ps(_mm_loadu_si128(from.add(i).cast())));
            }
            for i in whole..len {
                let bits = _mm_cvtsi32_si128(from.add(i * step).read().to_bits().into());
                _mm_store_ss(out.add(i), _mm_cvtph_ps(bits));
            }
        }
    }

    #[target_feature(enable = "avx2,f16c")]
    pub unsafe fn narrow(
        out: *mut u8,
        from: *const u8,
        _: *const u8,
        _: *const u8,
        len: usize,
        repeated: u8,
    ) {
        let (out, from) = (out.cast::<f16>(), from.cast::<f32>());
        let (step, whole) = if repeated & 1 == 0 { (1, len / 8 * 8) } else { (0, 0) };
        // SAFETY: the conditions of `Kernel`.
        unsafe {
            for i in (0..whole).step_by(8) {
                let halves = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from.add(i)));
                _mm_storeu_si128(out.add(i).cast(), halves);
            }
            for i in whole..len {
                let halves = _mm_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm_load_ss(from.add(i * step)));
                out.add(i).write(f16::from_bits(_mm_cvtsi128_si32(halves) as u16));
            }
        }
    }
}
