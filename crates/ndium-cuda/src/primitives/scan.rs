//! Running reductions.

use ndium_core::primitive::Scan;
use ndium_core::{Complex, Reduction, Result, Scalar};

use super::reduce::total_size;
use crate::Gpu;
use crate::kernels::{Kernel, WARP};
use crate::runtime::Arguments;

/// The bytes of consecutive elements that a thread takes.
const CHUNK_BYTES: usize = 64;
/// The bits of a tile's number that each level of groups covers. It is `RADIX_BITS` in `scan.cu`.
const RADIX_BITS: u32 = 3;
/// A line of up to so many floats is multiplied one element at a time, and so rounds as it does on the CPU.
const LONGEST_IN_TURN: usize = 1024;

pub unsafe fn scan(gpu: &Gpu, job: &Scan) -> Result<()> {
    let Scan { reduction, dtype, shape: [outer, len, inner], from, to } = *job;
    let is_in_turn = reduction == Reduction::Product && dtype.is_field() && len <= LONGEST_IN_TURN;
    let (threads, chunk) = (gpu.block(), (CHUNK_BYTES / dtype.size()).min(len.next_power_of_two().max(2)));
    let wanted = len.div_ceil(chunk).next_power_of_two();
    let columns = inner.next_power_of_two().min((threads / wanted).max(WARP));
    let lanes = wanted.min(threads / columns);
    let (spans, bands) = (if is_in_turn { 1 } else { len.div_ceil(lanes * chunk) }, inner.div_ceil(columns));
    let tiles = outer.div_ceil(threads / (lanes * columns)) * spans * bands;
    let levels = spans.next_power_of_two().ilog2().div_ceil(RADIX_BITS) as usize;

    let (counter, messages) = (size_of::<u64>(), tiles * columns * 2 * total_size(reduction, dtype));
    let chain = if spans > 1 { gpu.take_filled(counter + messages, 0)? } else { gpu.take(0)? };
    let [source, output, started] = [from.address, to.address, chain.start()].map(|at| at.0.addr());
    let arrays = [outer, len, inner, source, from.stride, output, to.stride];
    let tiling = [spans, bands, tiles, levels, started, started + counter];
    let arguments = Arguments::default().sizes(arrays.into_iter().chain(tiling));

    let [columns, lanes, chunk] = if is_in_turn { [1, 1, 2] } else { [columns, lanes, chunk] };
    let constants = [
        ("REDUCTION", reduction as usize),
        ("THREADS", threads),
        ("COLUMNS", columns),
        ("LANES", lanes),
        ("CHUNK", chunk),
        ("CHAINED", (spans > 1).into()),
    ];
    let file = concat!(include_str!("../kernels/totals.cuh"), include_str!("../kernels/scan.cu"));
    let types = [("T", dtype)];
    let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };
    let neutral = match reduction {
        Reduction::Sum => Scalar::from_complex(dtype, Complex::new(-0.0, -0.0)),
        Reduction::Product => Scalar::one(dtype),
        Reduction::Min => Scalar::from_f64(dtype, f64::INFINITY),
        _ => Scalar::from_f64(dtype, f64::NEG_INFINITY),
    };
    // SAFETY: the caller's conditions, and each tile has its messages. A block reads its elements before it writes
    // them, so the input may be the output.
    unsafe {
        match is_in_turn {
            true => gpu.launch(&kernel("multiply_in_turn"), outer * inner, arguments),
            false => gpu.launch_blocks(&kernel("scan"), tiles, threads, arguments.scalars(&[neutral])),
        }
    }
}
