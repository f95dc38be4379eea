//! The first element of a random sequence, with no array around it. Each has the bits that `generate` gives.

use ndium_core::Address;
use ndium_core::primitive::{Parameter, Sampler, Stream};
use ndium_host::multiversion;
use ndium_host::simd::Isa;
use ndium_math::logarithm::log;

use super::{Draw, Normal64, fraction64, joined, philox, rejection, samplers};

/// Uniform in `[0, 1)`.
#[inline]
pub fn uniform(stream: Stream) -> f64 {
    fraction64(joined(philox(stream, stream.block))[0])
}

/// Standard normal.
#[inline]
pub fn normal(stream: Stream) -> f64 {
    // SAFETY: the kernel has no conditions.
    unsafe { normal_kernel()(stream) }
}

/// `-log(1 - u)` for a [`uniform`] value.
#[inline]
pub fn exponential(stream: Stream) -> f64 {
    // SAFETY: the kernel has no conditions.
    unsafe { exponential_kernel()(stream) }
}

/// A whole number from 0 up to and including `last`.
#[inline]
pub fn integer(stream: Stream, last: u64) -> u64 {
    samplers::up_to(last, joined(philox(stream, stream.block)))
}

/// The bits of a value of `sampler`.
pub fn sampled(stream: Stream, sampler: Sampler, parameters: [f64; 2]) -> u64 {
    let (parameters, mut bits) = (parameters.map(|value| Parameter::Same(value.to_bits())), 0u64);
    // SAFETY: no parameter is an input, and every sampler's value has 64 bits.
    unsafe { rejection::kernel(sampler)(stream, parameters, &[], Address((&raw mut bits).cast()), 0..1) };
    bits
}

#[inline(always)]
fn first_normal<I: Isa>(stream: Stream) -> f64 {
    Normal64::draw::<I>(philox(stream, stream.block))[0]
}

#[inline(always)]
fn first_exponential<I: Isa>(stream: Stream) -> f64 {
    log::<I, f64>(1.0 - uniform(stream)).abs()
}

multiversion! {
    fn normal_kernel[][] = first_normal(stream: Stream) -> f64;
    fn exponential_kernel[][] = first_exponential(stream: Stream) -> f64;
}
