//! The kernels whose threads and blocks work together, at sizes on both sides of each tile.

mod groups;
mod layers;
mod order;
mod sums;

use ndium_core::Result;

use self::groups::grouped_reductions;
use self::layers::{convolutions, distances, row_layers};
use self::order::{long_sorts, selections};
use self::sums::{long_masks, long_scans, moments};
use crate::trial::Trial;

super::checks!(
    Gpu: long_sorts, selections, long_scans, long_masks, moments, grouped_reductions, row_layers, distances, convolutions
);

/// Runs `check` with the GPU's settings, and then in a few blocks of one warp, where a short row takes many tiles.
fn in_both_block_sizes(trial: &mut Trial, check: impl Fn(&mut Trial) -> Result<()>) -> Result<()> {
    check(trial)?;
    let (gpu, settings) = (trial.gpu(), trial.gpu().settings());
    gpu.configure(settings.max_block(32).max_grid(3))?;
    let outcome = check(trial);
    gpu.configure(settings).and(outcome)
}
