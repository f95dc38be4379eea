//! The block interpreter.
//!
//! A program is run one block of elements at a time, each step as one call of a precompiled SIMD
//! loop. Intermediate results stay in a few *registers*: buffers small enough for the first cache.
//! So a formula passes over memory once, with no compilation at run time.

mod calls;
pub mod direct;
mod evaluator;
mod map;
mod reduce;
mod schedule;
pub mod scratch;
pub mod streaming;
mod tiles;

use ndium_core::plan::Plan;
use ndium_core::{Kernel, Program};
pub use ndium_host::tuning::engine::{GRAIN_BYTES, REGISTER_BYTES, TILE_BYTES};

pub fn prepare(program: &Program, plan: Plan) -> Box<dyn Kernel> {
    let reduces = program.outputs().iter().any(|output| output.reduction.is_some());
    if reduces { reduce::prepare(program, plan) } else { map::prepare(program, plan) }
}

/// The fewest elements worth a task of their own, when each costs `cost` additions on `size` bytes.
#[inline]
pub fn grain(cost: usize, size: usize) -> usize {
    (GRAIN_BYTES / (cost * size)).next_power_of_two().max(256)
}
