//! Softmax and the normalisations, each in one launch.

use ndium_core::plan::Axis;
use ndium_core::primitive::Fused;
use ndium_core::{Call, Operand, Result, Scalar};
use smallvec::SmallVec;

use super::loops::{self, Operands};
use super::packs::PACK_BYTES;
use crate::Gpu;
use crate::kernels::{Kernel, MOST_THREADS, WARP};
use crate::runtime::Arguments;

/// The most threads that share a row.
const MOST_LANES: usize = 1024;
/// The bytes that a thread keeps in registers, once they are in the working type: as a rule, and at most.
const HELD_BYTES: [usize; 2] = [64, 128];
/// A row has one block. So the longest is bounded, and more so if there are too few to fill the GPU.
const LONGEST: usize = 1 << 20;
const LONGEST_OF_FEW: usize = 1 << 17;
/// What the kernels take of a block's shared memory for themselves.
const RESERVED_BYTES: usize = 4 << 10;

pub fn accepts(gpu: &Gpu, fused: &Fused<'_>, x: &Operand) -> bool {
    let Some((len, stride)) = x.layout.axes().next_back().filter(|axis| axis.0 > 0) else { return false };
    // Neighbouring threads would read far apart. Only the decomposition of a norm is dearer than that.
    let lies_across =
        len > 1 && x.layout.axes().any(|(extent, own)| extent > 1 && (1..stride.abs()).contains(&own.abs()));
    len <= if x.layout.len() / len < gpu.multiprocessors() { LONGEST_OF_FEW } else { LONGEST }
        && (!lies_across || matches!(fused, Fused::Norm { .. }))
}

/// The loops over the rows of `x`.
fn leading(x: &Operand) -> Vec<Axis> {
    let mut axes = Vec::<Axis>::new();
    for (extent, stride) in x.layout.axes().take(x.layout.rank() - 1).filter(|axis| axis.0 > 1) {
        let stride = stride * x.dtype.size() as isize;
        let outer = axes.pop_if(|outer| outer.strides[0] == stride * extent as isize);
        axes.push(Axis {
            extent: outer.map_or(1, |outer| outer.extent) * extent,
            strides: [stride][..].into(),
        });
    }
    axes
}

pub unsafe fn run(gpu: &Gpu, fused: Fused<'_>, call: &Call<'_>) -> Result<()> {
    let (x, size, working) = (call.inputs[0], call.inputs[0].dtype.size(), call.inputs[0].dtype.working());
    let (len, axes) = (x.shape()[x.layout.rank() - 1], leading(x));
    let step = |x: &Operand| x.layout.strides()[x.layout.rank() - 1] * size as isize;
    let offsets = call.inputs.iter().map(|x| x.address.0.addr());
    let is_packed = call.inputs.iter().all(|x| step(x) == size as isize)
        && (offsets.chain(axes.iter().map(|axis| axis.strides[0].unsigned_abs())).chain([len * size]))
            .all(|offset| offset.is_multiple_of(PACK_BYTES));

    let (width, count) = (if is_packed { PACK_BYTES / size } else { 1 }, loops::iterations(&axes));
    let (packs, [usual, most]) = (len / width, HELD_BYTES.map(|bytes| bytes / (width * working.size())));
    // A few lanes read too little together, and a few rows would leave the GPU idle.
    let each = if count < gpu.multiprocessors() { usual / 2 } else { usual };
    let lanes = packs.div_ceil(each).max(packs.min(WARP / width.min(4)));
    let lanes = lanes.next_power_of_two().min(gpu.block_of(MOST_LANES));
    let is_long = packs > lanes * most;
    let held = if is_long { usual } else { packs.div_ceil(lanes).next_power_of_two() };
    let threads = lanes.max(gpu.block_of(MOST_THREADS / 2));
    let batch_bytes = threads * held * width * size;
    let room = if is_long { (gpu.shared_bytes() - RESERVED_BYTES) / batch_bytes } else { 0 };
    let cached = packs.div_ceil(lanes * held).min(room);

    let operands = Operands([0][..].into());
    let rest =
        [count, len, step(x) as usize, cached, call.outputs[0].address.0.addr()].map(|word| word as u64);
    let rows = [x.address.0.addr() as u64].into_iter().chain(operands.loops(&axes)).chain(rest);
    let arguments = Arguments::default().structure(rows).shared(cached * batch_bytes);
    let (name, switches, arguments) = match fused {
        Fused::Norm { centred, epsilon, has_weight, has_bias } => {
            let vector = |x: &Operand| [x.address.0.addr(), step(x) as usize];
            let vectors = [usize::from(has_weight), call.inputs.len() - 1].map(|i| vector(call.inputs[i]));
            let arguments = vectors.into_iter().fold(arguments, Arguments::sizes);
            let root = Scalar::from_f64(working, epsilon.sqrt());
            ("normalise", [false, false, centred, has_weight, has_bias], arguments.scalars(&[root]))
        }
        Fused::Softmax { logarithm } => ("softmax", [true, logarithm, false, false, false], arguments),
        _ => unreachable!("only these two work on rows"),
    };
    let switches =
        ["SOFTMAX", "LOGARITHM", "CENTRED", "WEIGHT", "BIAS"].into_iter().zip(switches.map(usize::from));
    let sizes = [
        ("PACKED", is_packed.into()),
        ("WIDTH", width),
        ("THREADS", threads),
        ("LANES", lanes),
        ("HELD", held),
        ("LONG", is_long.into()),
        ("RANK", loops::rank(&axes)),
    ];
    let constants: SmallVec<[_; 12]> = switches.chain(sizes).collect();
    let file = concat!(
        include_str!("../kernels/pack.cuh"),
        include_str!("../kernels/moments.cuh"),
        include_str!("../kernels/lanes.cuh"),
        include_str!("../kernels/rows.cu")
    );
    let kernel = Kernel { name, file, types: &[("T", x.dtype)], constants: &constants, program: None };
    // SAFETY: the caller's conditions. The kernel keeps within each row, and packs are aligned.
    unsafe { gpu.launch_blocks(&kernel, count.div_ceil(threads / lanes), threads, arguments) }
}
