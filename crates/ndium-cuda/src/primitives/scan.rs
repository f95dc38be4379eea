//! Running reductions, and selection by a mask, which is a running count.

use ndium_core::primitive::{Blocks, Scan};
use ndium_core::{Address, DType, Operand, Reduction, Report, Result};

use super::reduce::total_size;
use crate::Gpu;
use crate::kernels::{self, Kernel};
use crate::runtime::Arguments;

/// The consecutive elements that a thread takes.
const CHUNK: usize = 16;

pub unsafe fn scan(gpu: &Gpu, job: &Scan) -> Result<()> {
    // SAFETY: the caller's conditions.
    unsafe { level(gpu, job, false) }
}

/// Finds the total of each chunk, scans the totals in the same way, and then scans each chunk from there.
///
/// With `merging`, the job's elements are such totals.
unsafe fn level(gpu: &Gpu, job: &Scan, merging: bool) -> Result<()> {
    let [outer, len, inner] = job.shape;
    // A chunk's own product can overflow where the running one does not, so floats multiply in sequence.
    let is_plain = job.reduction == Reduction::Product && job.dtype.is_field();
    let chunk = if is_plain { len } else { CHUNK };
    let chunks = len.div_ceil(chunk);
    let count = outer * chunks * inner;

    let types = [("T", job.dtype)];
    // Only the totals of floats differ from their elements.
    let merging = merging && job.dtype.is_field();
    let constants =
        [("REDUCTION", job.reduction as usize), ("MERGING", merging.into()), ("PLAIN", is_plain.into())];
    let file = concat!(include_str!("../kernels/totals.cuh"), include_str!("../kernels/scan.cu"));
    let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };
    let totals = gpu.take(if chunks > 1 { count * total_size(job.reduction, job.dtype) } else { 0 })?;
    let arguments = || {
        let lines = [len, inner, chunk, chunks, count].map(|word| word as u64);
        Arguments::default()
            .structure(lines)
            .address(job.from.address)
            .size(job.from.stride)
            .address(totals.start())
    };
    // SAFETY: the caller's conditions, and there is a total for each chunk. A thread reads an element before
    // it writes it, so the input may be the output.
    unsafe {
        if chunks > 1 {
            gpu.launch(&kernel("chunk_totals"), count, arguments())?;
            let totals = Blocks { address: totals.start(), stride: chunks * inner };
            level(gpu, &Scan { shape: [outer, chunks, inner], from: totals, to: totals, ..*job }, true)?;
        }
        gpu.launch(&kernel("scan"), count, arguments().address(job.to.address).size(job.to.stride))
    }
}

pub unsafe fn compress(gpu: &Gpu, mask: &Operand, source: Option<&Operand>) -> Result<Report> {
    let (from, dtype) = source.map_or((Address::NOWHERE, DType::I64), |x| (x.address, x.dtype));
    let (types, constants) = (
        [("T", source.map_or(dtype, |_| kernels::plain(dtype.size())))],
        [("CHUNK", CHUNK), ("INDICES", source.is_none().into())],
    );
    let file = include_str!("../kernels/compress.cu");
    let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };

    let (chunks, word) = (mask.layout.len().div_ceil(CHUNK), size_of::<u64>());
    let ends = gpu.take(chunks * word)?;
    let arguments =
        || Arguments::default().address(mask.address).size(mask.layout.len()).address(ends.start());
    let counts = Blocks { address: ends.start(), stride: chunks };
    // SAFETY: the caller's conditions. There is a count for each chunk, and room for as many as the last says.
    unsafe {
        gpu.launch(&kernel("count_chosen"), chunks, arguments())?;
        scan(
            gpu,
            &Scan {
                reduction: Reduction::Sum,
                dtype: DType::U64,
                shape: [1, chunks, 1],
                from: counts,
                to: counts,
            },
        )?;
        let count = gpu.read::<u64>(ends.start().offset(((chunks - 1) * word) as isize))? as usize;
        let chosen = gpu.take(count * dtype.size())?;
        gpu.launch(&kernel("compress"), chunks, arguments().address(from).address(chosen.start()))?;
        Ok(Report::Made(vec![(chosen, dtype, count)]))
    }
}
