//! Storing a program's results for every element.

use ndium_core::plan::{Addresses, Axis, Plan};
use ndium_core::{Program, Result, Scalar};

use super::loops::{self, Operands, in_steps};
use super::packs::Packs;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The side of a tile: one element for each thread of a warp.
const TILE: usize = 32;
/// Every GPU gives a block this much shared memory, with room to spare.
const TILE_BYTES: usize = 40 << 10;
/// The elements that a thread loads at once where it cannot take a pack.
const AHEAD: usize = 4;

pub unsafe fn map(
    gpu: &Gpu,
    program: &Program,
    scalars: &[Scalar],
    plan: &Plan,
    starts: &Addresses,
) -> Result<()> {
    let operands = Operands::of(program, plan);
    let wide = ("WIDE", operands.are_wide(&plan.axes).into());
    let mut axes = plan.axes.clone();
    let inner = axes.pop().unwrap_or_else(|| loops::once(plan));
    let arguments = Arguments::default().structure(operands.pointers(starts));
    let kernel = Kernel { program: Some(program), ..Kernel::default() };

    if let Some((place, crossing)) = crossing(program, &axes, &inner) {
        let down = axes.remove(place);
        axes.extend([&down, &inner].map(|axis| in_steps(axis, TILE)));
        let constants = [("RANK", loops::rank(&axes)), wide, ("TILE", TILE), ("CROSSING", crossing)];
        let kernel = Kernel {
            name: "map_tiled",
            file: include_str!("../kernels/map_tiled.cu"),
            constants: &constants,
            ..kernel
        };
        let arguments = arguments.structure(operands.loops(&axes)).size(loops::iterations(&axes));
        let side = |arguments: Arguments, axis: &Axis| {
            arguments.structure([axis.extent as u64].into_iter().chain(operands.strides(axis)))
        };
        let arguments = [&inner, &down].into_iter().fold(arguments, side).scalars(scalars);
        // SAFETY: the tiles cover the plan's loops, and the kernel keeps within their ends.
        return unsafe { gpu.launch_blocks(&kernel, loops::iterations(&axes), gpu.block(), arguments) };
    }

    let packs =
        if plan.axes.is_empty() { Packs::NONE } else { Packs::find(program, plan, starts, axes.len()) };
    axes.push(in_steps(&inner, packs.width));
    let (iterations, block) = (loops::iterations(&axes), gpu.block());
    let fills = iterations >= AHEAD * block * gpu.multiprocessors() * 8;
    let ahead = if packs.width == 1 && fills && program.cost() <= 64 { AHEAD } else { 1 };
    let [packed, width, repeated, ragged] = packs.constants();
    let constants = [("RANK", loops::rank(&axes)), wide, packed, width, repeated, ragged, ("AHEAD", ahead)];
    let file = concat!(include_str!("../kernels/pack.cuh"), include_str!("../kernels/map.cu"));
    let kernel = Kernel { name: "map", file, constants: &constants, ..kernel };
    let arguments =
        arguments.structure(operands.loops(&axes)).size(iterations).size(packs.last).scalars(scalars);
    // SAFETY: the packs cover the plan's loops, and are aligned.
    unsafe { gpu.launch(&kernel, iterations.div_ceil(ahead), arguments) }
}

/// An `outer` loop along which some inputs move less than along the `inner` one, and a bit for each of
/// those that fits in shared memory. Short loops would leave most of a tile idle.
fn crossing(program: &Program, outer: &[Axis], inner: &Axis) -> Option<(usize, usize)> {
    let crosses = |axis: &Axis, input: usize| {
        (1..inner.strides[input].unsigned_abs()).contains(&axis.strides[input].unsigned_abs())
            && axis.extent.min(inner.extent) >= TILE / 2
    };
    let place = program.inputs().find_map(|(input, _)| {
        (0..outer.len())
            .filter(|&i| crosses(&outer[i], input))
            .min_by_key(|&i| outer[i].strides[input].unsigned_abs())
    })?;
    let (mut bits, mut bytes) = (0, 0);
    for (i, (_, dtype)) in
        program.inputs().enumerate().filter(|(_, (input, _))| crosses(&outer[place], *input))
    {
        bytes += TILE * (TILE + 1) * dtype.size();
        bits |= usize::from(bytes <= TILE_BYTES) << i;
    }
    Some((place, bits))
}
