//! Combining a program's results.

use ndium_core::layout::{AxisSet, PerAxis, broadcast_shapes};
use ndium_core::plan::{Addresses, Plan};
use ndium_core::primitive::Moment;
use ndium_core::{Address, Call, DType, Program, Reduction, Result, Scalar};

use super::loops::{self, Operands, in_steps};
use super::packs::Packs;
use crate::Gpu;
use crate::kernels::{Kernel, WARP};
use crate::runtime::Arguments;

/// The packs that a thread combines: at least those that it loads at once, and so few that a pass adds about a dozen
/// roundings in sequence.
const PER_THREAD: [usize; 2] = [4, 32];
/// The threads that keep a multiprocessor busy.
const RESIDENT: usize = 1024;

/// The size of a `Total` in `totals.cuh`.
pub(super) fn total_size(reduction: Reduction, dtype: DType) -> usize {
    match reduction {
        Reduction::Sum if dtype.is_field() => 2 * dtype.size(),
        Reduction::Product if dtype.is_field() => dtype.size().next_multiple_of(8) + 8,
        _ => dtype.size(),
    }
}

/// A program whose outputs are reduced.
pub struct Reducing<'a> {
    pub gpu: &'a Gpu,
    pub program: &'a Program,
    pub scalars: &'a [Scalar],
    /// What takes the place of its one sum, with the divisor.
    pub moment: Option<(Moment, f64)>,
}

pub unsafe fn moment(
    gpu: &Gpu,
    program: &Program,
    axes: AxisSet,
    moment: (Moment, f64),
    call: &Call<'_>,
) -> Result<()> {
    let shapes: PerAxis<_> = call.inputs.iter().map(|x| x.shape()).collect();
    let plan = Plan::reduce(call.inputs, call.outputs, &broadcast_shapes(call.op, &shapes)?, axes, false);
    let reducing = Reducing { gpu, program, scalars: program.scalars(), moment: Some(moment) };
    // SAFETY: the caller's conditions.
    unsafe { reducing.pass(false, &plan, &plan.starts(call.inputs, call.outputs)) }
}

impl Reducing<'_> {
    /// The size of a `Fold` in `reduce.cu`.
    fn fold_size(&self, reduction: Reduction, dtype: DType) -> usize {
        match self.moment {
            Some((Moment::Variance | Moment::Deviation, _)) => 5 * dtype.size(),
            _ if reduction.is_positional() => 16,
            _ => total_size(reduction, dtype),
        }
    }

    /// How many lanes each of the `outputs` has in a block, and how many of its `elements` such a block takes.
    fn share(&self, outputs: usize, elements: usize, outputs_are_near: bool) -> (usize, usize) {
        let [least, most] = PER_THREAD;
        let filling = outputs.saturating_mul(elements) / (self.gpu.multiprocessors() * RESIDENT);
        let each = 1 << filling.clamp(least, most).ilog2();
        let (wanted, block) = (elements.div_ceil(each).next_power_of_two(), self.gpu.block());
        // A warp should touch neighbouring addresses.
        let lanes = match outputs_are_near {
            true => wanted.min(block / outputs.next_power_of_two().min(WARP)),
            false => wanted.max((elements.next_power_of_two() / least).min(WARP)).min(block),
        };
        // Idle multiprocessors cost less than a second pass.
        (lanes, lanes * if elements <= lanes * most { most } else { each })
    }

    /// If it `is_merging`, the one input holds the partial results of the pass before.
    pub unsafe fn pass(&self, is_merging: bool, plan: &Plan, starts: &Addresses) -> Result<()> {
        let Reducing { gpu, program, scalars, moment } = *self;
        let operands =
            if is_merging { Operands((0..plan.sizes.len()).collect()) } else { Operands::of(program, plan) };
        let (mut axes, is_across) = (plan.axes.clone(), plan.kept_is_fastest);
        let along = if is_across { plan.kept } else { axes.len() }.checked_sub(1).filter(|_| !is_merging);
        let packs = along.map_or(Packs::NONE, |along| match is_across {
            true => Packs::across(program, plan, starts, along),
            false if along < plan.kept => Packs::NONE,
            false => Packs::find(program, plan, starts, along),
        });
        if let Some(along) = along {
            axes[along] = in_steps(&axes[along], packs.width);
        }
        let (kept, reduced) = axes.split_at(plan.kept);
        let (outputs, elements, block) = (loops::iterations(kept), loops::iterations(reduced), gpu.block());
        let (lanes, span) = self.share(outputs, elements, is_across);
        let splits = elements.div_ceil(span);
        let blocks = outputs.div_ceil(block / lanes) * splits;

        let folds = program.outputs().iter().filter_map(|output| Some((output.reduction?, output.dtype)));
        let size: usize = folds.map(|(kind, dtype)| self.fold_size(kind, dtype).next_multiple_of(8)).sum();
        let results = loops::iterations(&plan.axes[..plan.kept]);
        let partials = gpu.take(if splits > 1 { results * splits * size } else { 0 })?;
        let [per_output, per_split] = if is_across { [size, results * size] } else { [splits * size, size] };
        let shares = [
            outputs,
            elements,
            lanes.ilog2() as usize,
            is_across.into(),
            span,
            splits,
            blocks,
            packs.last,
            partials.start().0.addr(),
            per_output,
            per_split,
        ];
        let divisor = moment.map_or(1.0, |moment| moment.1);
        let [packed, width, repeated, ragged] = packs.constants();
        let constants = [
            packed,
            width,
            repeated,
            ragged,
            ("ACROSS", (is_across && packs.width > 1).into()),
            ("MERGING", is_merging.into()),
            ("MOMENT", moment.map_or(0, |moment| Reduction::ArgMax as usize + 1 + moment.0 as usize)),
            ("KEPT", loops::rank(kept)),
            ("REDUCED", loops::rank(reduced)),
            ("WIDE", operands.are_wide(&plan.axes).into()),
        ];
        let file = concat!(
            include_str!("../kernels/pack.cuh"),
            include_str!("../kernels/totals.cuh"),
            include_str!("../kernels/moments.cuh"),
            include_str!("../kernels/lanes.cuh"),
            include_str!("../kernels/reduce.cu")
        );
        let kernel =
            Kernel { name: "reduce", file, types: &[], constants: &constants, program: Some(program) };
        let arguments = Arguments::default()
            .structure(operands.pointers(starts))
            .structure(operands.loops(kept))
            .structure(operands.loops(reduced))
            .structure(shares.map(|share| share as u64).into_iter().chain([divisor.to_bits()]))
            .scalars(scalars);
        // SAFETY: the shares cover the plan's loops, and there is a partial result for each split of each output.
        unsafe {
            gpu.launch_blocks(&kernel, blocks, block, arguments)?;
            if splits == 1 {
                return Ok(());
            }
            let mut later = [Address::NOWHERE; _];
            later[0] = partials.start();
            later[1..=plan.outputs().len()].copy_from_slice(&starts[plan.outputs()]);
            self.pass(true, &plan.over_partials(per_output, (splits, per_split)), &later)
        }
    }
}
