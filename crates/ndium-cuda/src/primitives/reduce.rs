//! Combining a program's results.

use ndium_core::plan::{Axis, OUTPUT, Plan};
use ndium_core::{Address, DType, Program, Reduction, Result};
use smallvec::smallvec;

use super::loops::{self, ONCE, Operands, in_steps};
use super::packs::Packs;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The packs that a thread combines. It does so in fours, so a pass adds about a dozen roundings in sequence.
const PER_THREAD: usize = 32;
const WARP: usize = 32;

pub unsafe fn reduce(gpu: &Gpu, reduction: Reduction, program: &Program, plan: &Plan) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe { pass(gpu, reduction, program.result(), Some(program), plan) }
}

/// The size of a `Total` in `totals.cuh`.
pub(super) fn total_size(reduction: Reduction, dtype: DType) -> usize {
    match reduction {
        Reduction::Sum if dtype.is_field() => 2 * dtype.size(),
        Reduction::Product if dtype.is_field() => dtype.size().next_multiple_of(8) + 8,
        _ => dtype.size(),
    }
}

/// Without a program, input 0 holds the partial results of the pass before.
unsafe fn pass(
    gpu: &Gpu,
    reduction: Reduction,
    dtype: DType,
    program: Option<&Program>,
    plan: &Plan,
) -> Result<()> {
    let operands = program.map_or_else(|| Operands(smallvec![0, OUTPUT]), Operands::of);
    let mut axes = plan.axes.clone();
    let (packs, last) = match (program, axes[plan.kept..].last_mut()) {
        (Some(program), Some(inner)) => {
            let packs = Packs::find(program, plan, inner);
            (packs, packs.last(&std::mem::replace(inner, in_steps(inner, packs.width))))
        }
        _ => (Packs::NONE, 1),
    };
    let (kept, reduced) = axes.split_at(plan.kept);
    let (outputs, elements, block) = (loops::turns(kept), loops::turns(reduced), gpu.block());

    // A warp should touch neighbouring addresses, and a thread have enough to do.
    let wanted = elements.div_ceil(PER_THREAD).next_power_of_two();
    let lanes = match plan.kept_is_fastest {
        true => wanted.min(block / outputs.next_power_of_two().min(WARP)),
        false => wanted.max((elements.next_power_of_two() / 4).min(WARP)).min(block),
    };
    let span = lanes * PER_THREAD;
    let splits = elements.div_ceil(span);
    let blocks = outputs.div_ceil(block / lanes) * splits;

    // A place goes with a value in two words.
    let size = if reduction.is_positional() { 16 } else { total_size(reduction, dtype) };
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
        ("REDUCTION", reduction as usize),
        ("MERGING", program.is_none().into()),
        ("KEPT", loops::rank(kept)),
        ("REDUCED", loops::rank(reduced)),
        ("WIDE", operands.are_wide(&plan.axes).into()),
    ];
    let file = concat!(
        include_str!("../kernels/pack.cuh"),
        include_str!("../kernels/totals.cuh"),
        include_str!("../kernels/reduce.cu")
    );
    let kernel = Kernel { name: "reduce", file, types: &[("T", dtype)], constants: &constants, program };
    let arguments = Arguments::default()
        .structure(operands.places(plan))
        .structure(operands.loops(kept))
        .structure(operands.loops(reduced))
        .structure(shares.map(|share| share as u64))
        .scalars(program.map_or(&[], Program::scalars));
    // SAFETY: the shares cover the plan's loops, and there is a partial result for each split of each output.
    unsafe {
        gpu.launch_blocks(&kernel, blocks, block, arguments)?;
        if splits == 1 {
            return Ok(());
        }
        pass(
            gpu,
            reduction,
            dtype,
            None,
            &over_partials(plan, partials.start(), per_output, (splits, per_split)),
        )
    }
}

/// The plan that reduces the partial results to the output of `plan`.
fn over_partials(
    plan: &Plan,
    start: Address,
    mut stride: usize,
    (splits, per_split): (usize, usize),
) -> Plan {
    let mut plan = plan.clone();
    plan.addresses[0] = start;
    plan.axes.truncate(plan.kept);
    for axis in plan.axes.iter_mut().rev() {
        axis.strides[0] = stride as isize;
        stride *= axis.extent;
    }
    let mut across = Axis { extent: splits, ..ONCE };
    across.strides[0] = per_split as isize;
    plan.axes.push(across);
    plan
}
