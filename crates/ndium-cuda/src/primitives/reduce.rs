//! Combining a program's results.

use ndium_core::plan::{Addresses, Plan};
use ndium_core::{Address, DType, Program, Reduction, Result, Scalar};

use super::loops::{self, Operands, in_steps};
use super::packs::Packs;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The packs that a thread combines. It does so in fours, so a pass adds about a dozen roundings in sequence.
const PER_THREAD: usize = 32;
const WARP: usize = 32;

/// The size of a `Total` in `totals.cuh`.
pub(super) fn total_size(reduction: Reduction, dtype: DType) -> usize {
    match reduction {
        Reduction::Sum if dtype.is_field() => 2 * dtype.size(),
        Reduction::Product if dtype.is_field() => dtype.size().next_multiple_of(8) + 8,
        _ => dtype.size(),
    }
}

/// The first pass has the program's `scalars`. In a later one, the one input holds the partial results of the pass before.
pub unsafe fn pass(
    gpu: &Gpu,
    program: &Program,
    scalars: Option<&[Scalar]>,
    plan: &Plan,
    starts: &Addresses,
) -> Result<()> {
    let operands = if scalars.is_some() {
        Operands::of(program, plan)
    } else {
        Operands((0..plan.sizes.len()).collect())
    };
    let mut axes = plan.axes.clone();
    let (packs, last) = match (scalars, axes[plan.kept..].last_mut()) {
        (Some(_), Some(inner)) => {
            let packs = Packs::find(program, plan, starts, inner);
            (packs, packs.last(&std::mem::replace(inner, in_steps(inner, packs.width))))
        }
        _ => (Packs::NONE, 1),
    };
    let (kept, reduced) = axes.split_at(plan.kept);
    let (outputs, elements, block) = (loops::iterations(kept), loops::iterations(reduced), gpu.block());

    // A warp should touch neighbouring addresses, and a thread have enough to do.
    let wanted = elements.div_ceil(PER_THREAD).next_power_of_two();
    let lanes = match plan.kept_is_fastest {
        true => wanted.min(block / outputs.next_power_of_two().min(WARP)),
        false => wanted.max((elements.next_power_of_two() / 4).min(WARP)).min(block),
    };
    let span = lanes * PER_THREAD;
    let splits = elements.div_ceil(span);
    let blocks = outputs.div_ceil(block / lanes) * splits;

    // The size of a `Partials` in `reduce.cu`, where an index goes with a value in two words.
    let sizes = program.outputs().iter().filter_map(|output| Some((output.reduction?, output.dtype)));
    let size = |(reduction, dtype): (Reduction, _)| {
        if reduction.is_positional() { 16 } else { total_size(reduction, dtype) }
    };
    let size: usize = sizes.map(|output| size(output).next_multiple_of(8)).sum();
    let partials = gpu.take(if splits > 1 { outputs * splits * size } else { 0 })?;
    let [per_output, per_split] =
        if plan.kept_is_fastest { [size, outputs * size] } else { [splits * size, size] };
    let shares = [
        outputs,
        elements,
        lanes.ilog2() as usize,
        plan.kept_is_fastest.into(),
        span,
        splits,
        blocks,
        last,
        partials.start().0.addr(),
        per_output,
        per_split,
    ];
    let [packed, width, repeated] = packs.constants();
    let constants = [
        packed,
        width,
        repeated,
        ("MERGING", scalars.is_none().into()),
        ("KEPT", loops::rank(kept)),
        ("REDUCED", loops::rank(reduced)),
        ("WIDE", operands.are_wide(&plan.axes).into()),
    ];
    let file = concat!(
        include_str!("../kernels/pack.cuh"),
        include_str!("../kernels/totals.cuh"),
        include_str!("../kernels/reduce.cu")
    );
    let kernel = Kernel { name: "reduce", file, types: &[], constants: &constants, program: Some(program) };
    let arguments = Arguments::default()
        .structure(operands.pointers(starts))
        .structure(operands.loops(kept))
        .structure(operands.loops(reduced))
        .structure(shares.map(|share| share as u64))
        .scalars(scalars.unwrap_or(program.scalars()));
    // SAFETY: the shares cover the plan's loops, and there is a partial result for each split of each output.
    unsafe {
        gpu.launch_blocks(&kernel, blocks, block, arguments)?;
        if splits == 1 {
            return Ok(());
        }
        let mut later = [Address::NOWHERE; _];
        later[0] = partials.start();
        later[1..=plan.outputs().len()].copy_from_slice(&starts[plan.outputs()]);
        pass(gpu, program, None, &plan.over_partials(per_output, (splits, per_split)), &later)
    }
}
