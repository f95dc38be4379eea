//! Choosing the size of a program's tiles. The sizes here were measured on a Zen 3 and a Zen 5.

use ndium_core::plan::{Plan, Tiling};
use ndium_core::{Action, Program};
use ndium_host::tuning::short::LONG_ROW;

use super::{REGISTER_BYTES, TILE_BYTES};
use crate::kernels::fold::GROUPED;

/// The size of the largest type in the program.
pub fn widest(program: &Program) -> usize {
    program.steps().iter().map(|step| step.dtype().size()).max().unwrap_or(1)
}

/// Whether the program's one output is its first input as it is.
pub fn is_plain(program: &Program) -> bool {
    matches!((program.steps(), program.outputs()), ([step], [_]) if step.action() == Action::Input(0))
}

/// Whether an operand is not contiguous in a run, and must go through a packed copy.
pub fn needs_packing(plan: &Plan, tiling: &Tiling, operand: usize) -> bool {
    [plan.sizes[operand].into(), 0]
        .into_iter()
        .all(|spacing| !tiling.is_evenly_spaced(plan, operand, spacing))
}

/// The most elements in a tile: as many as a task has, within bounds.
fn capacity(program: &Program) -> usize {
    let size = widest(program);
    super::grain(program.cost(), size).clamp(REGISTER_BYTES / size, TILE_BYTES / size)
}

/// Cuts a map into the longest runs that its packed copies allow.
pub fn for_map(program: &Program, plan: &Plan) -> Tiling {
    let (size, cost) = (widest(program), program.cost());
    // A costly function loses more on the ragged end of each row than packing the rows takes.
    let long_row = if cost >= 4 * plan.inputs { 256 } else { LONG_ROW };
    if plan.iterations() * size > REGISTER_BYTES {
        let tiling = Tiling::for_map(plan, capacity(program), long_row);
        let packed = || (0..plan.sizes.len()).filter(|&operand| needs_packing(plan, &tiling, operand));
        if is_plain(program) || packed().next().is_none() {
            return tiling;
        }
        // Packed copies must stay in the first cache. That of a repeated row is made only once, so it limits the
        // tile but is not counted. On Zen 5, tiles of 8 KB take 0.8 of the time of those of 32.
        let is_constant = |operand: usize| plan.axes[0].strides[operand] == 0 && plan.axes.len() == 2;
        if packed().filter(|&operand| !is_constant(operand)).count() <= 1 {
            return Tiling::for_map(plan, capacity(program).min(2 * REGISTER_BYTES / size), long_row);
        }
    }
    Tiling::for_map(plan, REGISTER_BYTES / size, long_row)
}

/// Cuts a reduction into the largest tiles that its registers and packed copies allow.
pub fn for_reduction(program: &Program, plan: &Plan) -> Tiling {
    let size = widest(program);
    if !is_plain(program) {
        return Tiling::for_reduction(
            plan,
            capacity(program).min(TILE_BYTES / 2 / size / program.outputs().len()),
        );
    }
    // Rows that are folded in groups add fewer roundings, and each tile ends by merging its groups.
    let is_grouped = plan.kept_is_fastest
        && matches!((plan.axes[..plan.kept].last(), plan.axes.last()), (Some(row), Some(down))
            if row.extent < GROUPED / 4 && down.strides[0] == (row.extent * size) as isize);
    let bytes = if is_grouped { 4 * TILE_BYTES } else { TILE_BYTES };
    Tiling::for_reduction_in_place(plan, bytes / size).unwrap_or_else(|| {
        let tiling = Tiling::for_reduction(plan, bytes / size);
        if needs_packing(plan, &tiling, 0) {
            Tiling::for_reduction(plan, TILE_BYTES / 2 / size)
        } else {
            tiling
        }
    })
}

/// The fewest tiles worth a task of their own, if so many operands are packed.
pub fn per_task(program: &Program, tiling: &Tiling, packed: usize) -> usize {
    super::grain(program.cost() + packed, widest(program)).div_ceil(tiling.len(0..tiling.axes.len()))
}
