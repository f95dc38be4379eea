//! Fourier transforms of strided host memory, on rustfft.
//!
//! rustfft transforms `short` lines, a panel at a time, in a buffer that stays in the cache. A long line is
//! `split` into two rounds of short ones, or if its length has no such factors, done as a convolution with
//! a `chirp`. So threads share one long transform, and rustfft, whose allocations abort when they fail,
//! only ever makes small ones. A `real` line is a complex one of half the length.
//!
//! This crate is internal to ndium and has no stable interface.

mod cache;
mod chirp;
#[allow(unsafe_code)]
mod lines;
mod plan;
#[allow(unsafe_code)]
mod real;
#[allow(unsafe_code)]
mod short;
#[allow(unsafe_code)]
mod split;
#[allow(unsafe_code)]
mod transform;

pub use ndium_host::options::Direction;
pub use transform::Transform;

type Result<T = ()> = std::result::Result<T, ndium_host::shortage::OutOfMemory>;
