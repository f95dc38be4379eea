//! The block interpreter.
//!
//! A program is run one block of elements at a time, each step as one call of a precompiled SIMD
//! loop. Intermediate results stay in a few *registers*: buffers small enough for the first cache.
//! So a formula passes over memory once, with no compilation at run time.

pub mod direct;
mod evaluator;
pub mod join;
mod map;
mod reduce;
mod schedule;
mod scratch;
mod streaming;

pub use map::map;
pub use reduce::reduce;

/// The size of a register. Smaller ones spend more on calls, and larger ones leave the first cache.
const REGISTER_BYTES: usize = 4096;

/// The size of a tile that is read where it lies.
const TILE_BYTES: usize = 8 * REGISTER_BYTES;

/// The fewest elements worth a task of their own, when each costs `cost` additions on `size` bytes.
///
/// This is two to three microseconds of work, a few times what sharing it costs. Measured on Zen 5.
#[inline]
pub fn grain(cost: usize, size: usize) -> usize {
    ((1 << 17) / (cost * size)).next_power_of_two().max(256)
}
