//! Sorting and searching.

use ndium_core::primitive::{Answer, Sort};
use ndium_core::{Address, Buffer, Operand, Result};

use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The elements that a thread produces in each pass of a sort. It is a power of two.
const PIECE: usize = 8;

pub unsafe fn sort(gpu: &Gpu, sort: Sort<'_>, x: &Operand, to: Address) -> Result<()> {
    let (len, elements, size) = (x.shape()[x.layout.rank() - 1], x.layout.len(), x.dtype.size());
    let file = concat!(include_str!("../kernels/order.cuh"), include_str!("../kernels/sort.cu"));
    let types = [("T", x.dtype)];
    let kernel = |name| Kernel { name, file, types: &types, constants: &[("PIECE", PIECE)], program: None };
    let pieces = len.div_ceil(PIECE);
    let (count, merges) = (elements / len * pieces, pieces.next_power_of_two().ilog2() as usize);
    let rows = || {
        Arguments::default().structure([len, pieces, count, sort.descending.into()].map(|word| word as u64))
    };

    // The passes alternate between two sets of values and indices. The output is part of the last pass's set,
    // and a part that is not needed is a null pointer.
    let spare = |size: usize, is_needed: bool| gpu.take(if is_needed { elements * size } else { 0 });
    let values = [spare(size, sort.indices && merges > 1)?, spare(size, merges > 0)?];
    let indices = spare(size_of::<i64>(), sort.indices && merges > 0)?;
    let (output, start) = (to.0.addr() as u64, |buffer: &Buffer| buffer.start().0.addr() as u64);
    let written_by = |pass: usize| match ((merges - pass) % 2, sort.indices) {
        (0, false) => [output, 0],
        (0, true) => [if pass < merges { start(&values[0]) } else { 0 }, output],
        (_, false) => [start(&values[1]), 0],
        (_, true) => [start(&values[1]), start(&indices)],
    };
    // SAFETY: the caller's conditions, and each set has room for every element.
    unsafe {
        gpu.launch(&kernel("sort_pieces"), count, rows().address(x.address).structure(written_by(0)))?;
        (0..merges).try_for_each(|pass| {
            let arguments =
                rows().size(PIECE << pass).structure(written_by(pass)).structure(written_by(pass + 1));
            gpu.launch(&kernel("merge_runs"), count, arguments)
        })
    }
}

pub unsafe fn search(gpu: &Gpu, answer: Answer, [sorted, values, to]: [&Operand; 3]) -> Result<()> {
    let file = concat!(include_str!("../kernels/order.cuh"), include_str!("../kernels/search.cu"));
    let kernel = Kernel { name: "search", file, types: &[("T", sorted.dtype)], ..Kernel::default() };
    let arguments = Arguments::default()
        .address(sorted.address)
        .size(sorted.layout.len())
        .address(values.address)
        .size(values.layout.len());
    // SAFETY: the caller's conditions.
    unsafe { gpu.launch(&kernel, values.layout.len(), arguments.size(answer as usize).address(to.address)) }
}
