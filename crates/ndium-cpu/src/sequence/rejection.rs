//! Rejection sampling across SIMD lanes.
//!
//! Each lane holds an element that has no value yet. After every round of attempts, the rejected elements move
//! to the front and new ones fill the rest, so the lanes stay full.

use std::ops::Range;

use ndium_core::primitive::{Parameter, Sampler, Stream};
use ndium_core::{Address, Operand};
use ndium_host::simd::Isa;
use ndium_host::{multiversion, threads};

use super::samplers::{Binomial, Gamma, Integer, Poisson, TruncatedNormal};
use super::{LANES, joined, philox};
use crate::engine;

pub type Lanes<T> = [T; LANES];

/// One attempt at a value of some sampler.
pub trait Method {
    /// Whether NaN stands for an attempt that was rejected. If not, the values are only bits.
    const REJECTS: bool = true;
    /// Whether the values are to be stored as `i64`.
    const COUNTS: bool = false;

    /// In each lane, the attempt with these parameters and the two halves of a block.
    fn attempt<I: Isa>(parameters: &[Lanes<f64>; 2], words: &[Lanes<u64>; 2], values: &mut Lanes<f64>);
}

/// # Safety
/// The arguments are those of a valid call.
pub unsafe fn sample(
    stream: Stream,
    sampler: Sampler,
    parameters: [Parameter; 2],
    inputs: &[&Operand],
    to: Address,
    len: usize,
) {
    let kernel = kernel(sampler);
    // SAFETY: the parts divide the output between them.
    threads::for_each_range(len, engine::grain(32, 8), &|part| unsafe {
        kernel(stream, parameters, inputs, to, part)
    });
}

/// Fills a range of the elements at the address. The parameters' inputs have a value for each.
type Kernel = unsafe fn(Stream, [Parameter; 2], &[&Operand], Address, Range<usize>);

pub fn kernel(sampler: Sampler) -> Kernel {
    match sampler {
        Sampler::Integer => fill_kernel::<Integer>(),
        Sampler::TruncatedNormal => fill_kernel::<TruncatedNormal>(),
        Sampler::Gamma => fill_kernel::<Gamma<false>>(),
        Sampler::LogGamma => fill_kernel::<Gamma<true>>(),
        Sampler::Poisson => fill_kernel::<Poisson>(),
        Sampler::Binomial => fill_kernel::<Binomial>(),
    }
}

#[inline(always)]
unsafe fn fill<I: Isa, M: Method>(
    stream: Stream,
    sources: [Parameter; 2],
    inputs: &[&Operand],
    to: Address,
    mut part: Range<usize>,
) {
    const EACH: u64 = Stream::BLOCKS_PER_SAMPLE;
    let mut parameters = sources.map(|source| match source {
        Parameter::Same(bits) => [f64::from_bits(bits); LANES],
        Parameter::Input(_) => [0.0; LANES],
    });
    // Each lane's block, counted from the stream's first. It tells both the element and the attempt.
    let (mut blocks, mut words, mut values) = ([0; LANES], [[0; LANES]; 2], [0.0; LANES]);
    let mut busy = 0;
    while busy > 0 || !part.is_empty() {
        let fresh = part.len().min(LANES - busy);
        for (i, block) in blocks[busy..busy + fresh].iter_mut().enumerate() {
            *block = (part.start + i) as u64 * EACH;
        }
        (busy, part.start) = (busy + fresh, part.start + fresh);
        for (source, lanes) in sources.iter().zip(&mut parameters) {
            if let Parameter::Input(index) = *source {
                let from = inputs[index].address;
                for (parameter, block) in lanes.iter_mut().zip(&blocks[..busy]) {
                    // SAFETY: there is a parameter for each element.
                    *parameter = unsafe { from.0.cast::<f64>().add((block / EACH) as usize).read() };
                }
            }
        }
        for lane in 0..LANES {
            [words[0][lane], words[1][lane]] =
                joined(philox(stream, stream.block.wrapping_add(blocks[lane])));
        }
        M::attempt::<I>(&parameters, &words, &mut values);
        for lane in 0..std::mem::take(&mut busy) {
            let (block, value) = (blocks[lane], values[lane]);
            let bits = if M::COUNTS { value as i64 as u64 } else { value.to_bits() };
            // SAFETY: the element is in this part. If it was rejected, it will be written again.
            unsafe { to.0.cast::<u64>().add((block / EACH) as usize).write(bits) };
            blocks[busy % LANES] = block + 1;
            busy += usize::from(M::REJECTS & value.is_nan() & !(block + 1).is_multiple_of(EACH));
        }
    }
}

multiversion! {
    fn fill_kernel[M][M: Method] = fill(stream: Stream, sources: [Parameter; 2], inputs: &[&Operand], to: Address, part: Range<usize>);
}
