//! Counting and random sequences.
//!
//! The generator is Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as
//! easy as 1, 2, 3" (2011). A block is a function of its counter alone, so any thread can make any.

mod rejection;
mod samplers;
pub mod single;

use std::f64::consts::FRAC_PI_2;

use ndium_core::primitive::{Sequence, Stream};
use ndium_core::{Call, DType};
use ndium_host::simd::Isa;
use ndium_host::{multiversion, threads};
use ndium_math::{Real, logarithm, trigonometry};

use crate::engine;

/// The blocks made side by side, enough to fill the vector units.
const LANES: usize = 32;

/// # Safety
/// The call is valid.
pub unsafe fn generate(sequence: Sequence, call: &Call<'_>) {
    let (dtype, to, len) = (call.outputs[0].dtype, call.outputs[0].address, call.outputs[0].layout.len());
    let size = dtype.size();
    let (kernel, stream) = match (sequence, dtype) {
        (Sequence::Ramp, _) => {
            return threads::for_each_range(len, engine::grain(1, size), &|part| {
                // SAFETY: the parts divide the output between them.
                part.for_each(|i| unsafe { to.offset((i * size) as isize).0.cast::<i64>().write(i as i64) });
            });
        }
        (Sequence::Sampled(stream, sampler, parameters), _) => {
            // SAFETY: the caller's conditions.
            return unsafe { rejection::sample(stream, sampler, parameters, call.inputs, to, len) };
        }
        (Sequence::Bits(stream), _) => (fill_kernel::<Bits>(), stream),
        (Sequence::Uniform(stream), DType::F32) => (fill_kernel::<Uniform32>(), stream),
        (Sequence::Uniform(stream), _) => (fill_kernel::<Uniform64>(), stream),
        (Sequence::Normal(stream), DType::F32) => (fill_kernel::<Normal32>(), stream),
        (Sequence::Normal(stream), _) => (fill_kernel::<Normal64>(), stream),
    };
    // The grain is a power of two, so every part starts on a block.
    threads::for_each_range(len, engine::grain(16, size), &|part| {
        let (skipped, bytes) = (part.start * size, part.len() * size);
        let block = stream.block.wrapping_add((skipped / Stream::BLOCK_BYTES) as u64);
        // SAFETY: the parts divide the output between them.
        unsafe { kernel(Stream { block, ..stream }, to.offset(skipped as isize).0, bytes) };
    });
}

/// One block, with each 32-bit word in a 64-bit lane, where the widening multiplication wants it.
#[inline(always)]
fn philox(stream: Stream, block: u64) -> [u64; 4] {
    const MULTIPLIERS: [u64; 2] = [0xd251_1f53, 0xcd9e_8d57];
    const KEY_STEPS: [u64; 2] = [0x9e37_79b9, 0xbb67_ae85];
    const LOW: u64 = 0xffff_ffff;

    // What gathers in the upper halves is never used, and is cleared at the end.
    let mut words = [block, block >> 32, stream.id, stream.id >> 32];
    let mut key = [stream.key & LOW, stream.key >> 32];
    for _ in 0..10 {
        let (first, second) = (MULTIPLIERS[0] * (words[0] & LOW), MULTIPLIERS[1] * (words[2] & LOW));
        words = [(second >> 32) ^ words[1] ^ key[0], second, (first >> 32) ^ words[3] ^ key[1], first];
        key = [key[0] + KEY_STEPS[0], key[1] + KEY_STEPS[1]];
    }
    [words[0] & LOW, words[1] & LOW, words[2] & LOW, words[3] & LOW]
}

/// What a block of random bits is turned into.
trait Draw {
    /// The elements, which together have a block's size.
    type Block: Copy + Default;
    fn draw<I: Isa>(words: [u64; 4]) -> Self::Block;
}

#[inline(always)]
fn joined([a, b, c, d]: [u64; 4]) -> [u64; 2] {
    [a | b << 32, c | d << 32]
}

/// The top 24 bits of a 32-bit word, as a fraction.
#[inline(always)]
fn fraction32(word: u64) -> f32 {
    (word >> 8) as i32 as f32 * (f32::EPSILON / 2.0)
}

/// The top 53 bits, as a fraction. Only AVX-512 converts 64-bit integers, so 52 are set in place.
#[inline(always)]
fn fraction64(word: u64) -> f64 {
    let last = if word & 1 << 11 != 0 { f64::EPSILON / 2.0 } else { 0.0 };
    f64::from_bits(1f64.to_bits() | word >> 12) - 1.0 + last
}

/// Two independent normal values from two fractions: a radius from `u`, at `turn` of a full circle.
#[inline(always)]
fn box_muller<I: Isa, T: Real>(u: T, turn: T) -> [T; 2] {
    let radius = (T::of(-2.0) * logarithm::log::<I, T>(T::one() - u)).sqrt();
    // Reducing in turns is exact.
    let quarters = turn.widen() * 4.0;
    let rounded = quarters + f64::ROUNDER;
    let (sine, cosine) = trigonometry::near_zero::<I>((quarters - (rounded - f64::ROUNDER)) * FRAC_PI_2, 0.0);
    let quadrant = rounded.to_bits();
    let (x, y) = if quadrant & 1 == 0 { (cosine, sine) } else { (-sine, cosine) };
    let radius = if quadrant & 2 == 0 { radius } else { -radius };
    [radius * T::of(x), radius * T::of(y)]
}

macro_rules! draws {
    ($($name:ident($words:pat) -> $block:ty $body:block)+) => {$(
        struct $name;

        impl Draw for $name {
            type Block = $block;

            #[inline(always)]
            fn draw<I: Isa>($words: [u64; 4]) -> $block $body
        }
    )+};
}

draws! {
    Bits(words) -> [u64; 2] { joined(words) }
    Uniform32([a, b, c, d]) -> [f32; 4] { [fraction32(a), fraction32(b), fraction32(c), fraction32(d)] }
    Uniform64(words) -> [f64; 2] {
        let [a, b] = joined(words);
        [fraction64(a), fraction64(b)]
    }
    Normal32(words) -> [f32; 4] {
        let [a, b, c, d] = Uniform32::draw::<I>(words);
        let ([w, x], [y, z]) = (box_muller::<I, f32>(a, b), box_muller::<I, f32>(c, d));
        [w, x, y, z]
    }
    Normal64(words) -> [f64; 2] {
        let [a, b] = Uniform64::draw::<I>(words);
        box_muller::<I, f64>(a, b)
    }
}

#[inline(always)]
unsafe fn fill<I: Isa, D: Draw>(stream: Stream, to: *mut u8, bytes: usize) {
    let mut words = [[0; LANES]; 4];
    let mut blocks = [D::Block::default(); LANES];
    for done in (0..bytes).step_by(size_of_val(&blocks)) {
        let first = stream.block.wrapping_add((done / Stream::BLOCK_BYTES) as u64);
        #[expect(clippy::needless_range_loop, reason = "the lane indexes four arrays")]
        for lane in 0..LANES {
            [words[0][lane], words[1][lane], words[2][lane], words[3][lane]] =
                philox(stream, first.wrapping_add(lane as u64));
        }
        for (lane, block) in blocks.iter_mut().enumerate() {
            *block = D::draw::<I>([words[0][lane], words[1][lane], words[2][lane], words[3][lane]]);
        }
        // SAFETY: the copy ends within both `blocks` and the caller's `bytes`.
        unsafe {
            to.add(done)
                .copy_from_nonoverlapping(blocks.as_ptr().cast(), size_of_val(&blocks).min(bytes - done))
        };
    }
}

multiversion! {
    fn fill_kernel[D][D: Draw] = fill(stream: Stream, to: *mut u8, bytes: usize);
}
