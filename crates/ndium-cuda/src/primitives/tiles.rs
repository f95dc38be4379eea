//! Distances and convolutions, which have the shape of a matrix product but are not ones that cuBLAS can compute.

use ndium_core::primitive::{Distance, Sweep};
use ndium_core::{Call, DType, Operand, Result};

use super::loops::divisor;
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

const THREADS: usize = 256;
/// The terms of a step. It is `STEP` in `tiles.cuh`.
const STEP: usize = 8;
/// The longest sum, since a thread adds its terms in sequence.
const DEEPEST: usize = 6144;
/// Beyond this, the squares are sooner found from a matrix product.
const DEEPEST_SQUARES: usize = 256;
/// The size of a `Term` in `convolution.cu`, and how many taps its bits can tell apart.
const TERM_BYTES: usize = 8;
const MOST_TAPS: usize = 31;

/// The threads across a tile, and the rows and columns of results that each has.
#[derive(Clone, Copy)]
struct Tile([usize; 3]);

impl Tile {
    const ALL: [[usize; 3]; 7] =
        [[16, 8, 8], [32, 8, 8], [16, 8, 4], [32, 4, 8], [16, 4, 4], [32, 1, 8], [4, 4, 4]];

    fn shape(self) -> [usize; 2] {
        let Tile([across, tall, broad]) = self;
        [THREADS / across * tall, across * broad]
    }

    fn count(self, [groups, rows, columns]: [usize; 3]) -> usize {
        groups * rows.div_ceil(self.shape()[0]) * columns.div_ceil(self.shape()[1])
    }

    /// The one that leaves a multiprocessor least to do, counting a load as some multiply-adds.
    fn best(gpu: &Gpu, dtype: DType, results: [usize; 3]) -> Tile {
        let fits_registers = |Tile([_, tall, broad]): &Tile| tall * broad * dtype.size() <= 256;
        let cost = |tile: &Tile| {
            let [rows, columns] = tile.shape();
            tile.count(results).div_ceil(gpu.multiprocessors()) * (rows * columns + 24 * (rows + columns))
        };
        Tile::ALL.map(Tile).into_iter().filter(fits_registers).min_by_key(cost).expect("small tiles fit")
    }
}

/// Launches `kernel`, with `constant` among its own, over `[groups, rows, columns]` results.
unsafe fn launch(
    gpu: &Gpu,
    kernel: Kernel<'_>,
    constant: (&'static str, usize),
    results: [usize; 3],
    arguments: Arguments,
) -> Result<()> {
    let tile @ Tile([across, tall, broad]) = Tile::best(gpu, kernel.types[0].1, results);
    let constants = [("THREADS", THREADS), ("ACROSS", across), ("TALL", tall), ("BROAD", broad), constant];
    // SAFETY: the caller's conditions.
    unsafe {
        gpu.launch_blocks(
            &Kernel { constants: &constants, ..kernel },
            tile.count(results),
            THREADS,
            arguments,
        )
    }
}

fn suits(gpu: &Gpu, x: &Operand, depth: usize) -> bool {
    matches!(x.dtype, DType::F32 | DType::F64) && depth <= DEEPEST && gpu.block_of(THREADS) == THREADS
}

pub fn accepts_distances(gpu: &Gpu, distance: Distance, x: &Operand) -> bool {
    let depth = x.matrix().shape[1];
    suits(gpu, x, depth) && (distance == Distance::Manhattan || depth <= DEEPEST_SQUARES)
}

pub unsafe fn distances(gpu: &Gpu, distance: Distance, call: &Call<'_>) -> Result<()> {
    let [a, b] = [0, 1].map(|i| call.inputs[i].matrix());
    let points =
        [a, b].map(|x| [x.address.0.addr(), x.shape[0], x.strides[0] as usize, x.strides[1] as usize]);
    let arguments = points.into_iter().fold(Arguments::default(), Arguments::sizes);
    let arguments = arguments.size(a.shape[1]).address(call.outputs[0].address);
    let file = concat!(include_str!("../kernels/tiles.cuh"), include_str!("../kernels/distances.cu"));
    let kernel =
        Kernel { name: "distances", file, types: &[("T", call.inputs[0].dtype)], ..Kernel::default() };
    // SAFETY: the caller's conditions, and the kernel keeps within the matrices.
    unsafe { launch(gpu, kernel, ("DISTANCE", distance as usize), [1, a.shape[0], b.shape[0]], arguments) }
}

pub fn accepts_convolution(gpu: &Gpu, sweeps: &[Sweep], x: &Operand, filters: &Operand) -> bool {
    let Some((&[batch, channels, ..], &[_, _, depth])) = Some((x.shape(), filters.shape())) else {
        return false;
    };
    let (steps, fits) = (x.layout.strides(), |count: usize| count < i32::MAX as usize / 2);
    let reaches = sweeps.iter().map(Sweep::span).chain([channels]).zip(steps[2..].iter().chain(&steps[1..]));
    suits(gpu, x, depth)
        && sweeps.iter().map(|sweep| sweep.size).sum::<usize>() <= MOST_TAPS
        && fits(sweeps.iter().map(|sweep| sweep.count).fold(batch, usize::saturating_mul))
        && fits(reaches.map(|(len, step)| len.saturating_mul(step.unsigned_abs())).fold(0, usize::saturating_add))
        && fits(filters.layout.len() / depth.max(1))
        // The tiles take the rest.
        && depth * TERM_BYTES + (40 << 10) <= gpu.shared_bytes()
}

pub unsafe fn convolve(gpu: &Gpu, sweeps: &[Sweep], call: &Call<'_>) -> Result<()> {
    let (x, filters, bias) = (call.inputs[0], call.inputs[1], call.inputs.get(2));
    let [groups, count, depth] = *filters.shape().first_chunk().expect("it was checked");
    let (positions, steps) = (sweeps.iter().map(|sweep| sweep.count).product::<usize>(), x.layout.strides());
    let columns = x.shape()[0] * positions;
    let sweep = |(sweep, (extent, step)): (&Sweep, (usize, isize))| {
        let window = [extent, sweep.stride, sweep.dilation, sweep.margins[0], step as usize];
        [sweep.count, sweep.size].into_iter().flat_map(divisor).chain(window.map(|word| word as u64))
    };
    let whole =
        [x.address.0.addr(), steps[0] as usize, steps[1] as usize, columns, depth, x.shape()[1] / groups];
    let axes = sweeps.iter().rev().zip(x.layout.axes().rev()).flat_map(sweep);
    let arguments = Arguments::default()
        .structure(whole.map(|word| word as u64).into_iter().chain(divisor(positions)).chain(axes))
        .address(filters.address)
        .size(groups)
        .size(count)
        .size(bias.map_or(0, |bias| bias.address.0.addr()))
        .address(call.outputs[0].address)
        .shared(depth.next_multiple_of(STEP) * TERM_BYTES);
    let file = concat!(include_str!("../kernels/tiles.cuh"), include_str!("../kernels/convolution.cu"));
    let kernel = Kernel { name: "convolve", file, types: &[("T", x.dtype)], ..Kernel::default() };
    // SAFETY: the caller's conditions, and the kernel checks each tap against the images' extents.
    unsafe { launch(gpu, kernel, ("RANK", sweeps.len()), [groups, count, columns], arguments) }
}
