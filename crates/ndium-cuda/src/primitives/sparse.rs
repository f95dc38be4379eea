//! A sparse matrix times a dense one.

use ndium_core::Result;
use ndium_core::primitive::SparseProduct;

use crate::Gpu;
use crate::kernels::{Kernel, WARP};
use crate::runtime::Arguments;

/// The entries that the first pass sums at a time.
const PIECE: usize = 1024;

pub unsafe fn sparse_product(gpu: &Gpu, job: &SparseProduct) -> Result<()> {
    let SparseProduct { alpha, a, conjugated, b, beta, c } = *job;
    let ([rows, width], block) = (c.shape, gpu.block());
    let types = [("T", alpha.dtype()), ("X", a.index)];
    let file = concat!(include_str!("../kernels/order.cuh"), include_str!("../kernels/sparse.cu"));
    let kernel = |name| Kernel { name, file, types: &types, constants: &[("PIECE", PIECE)], program: None };

    let pieces = a.entries / PIECE * width;
    let sums = gpu.take(pieces * alpha.dtype().size())?;
    let [starts, columns, values, dense, sums_at] =
        [a.starts, a.columns, a.values, b.address, sums.start()].map(|at| at.0.addr());
    let product = [
        rows,
        a.entries,
        width,
        starts,
        columns,
        values,
        conjugated.into(),
        dense,
        b.strides[0] as usize,
        sums_at,
    ];
    // Neighbouring threads take neighbouring columns if there are enough, and otherwise neighbouring entries.
    let launch = |name, items: usize, entries: usize, more: &dyn Fn(Arguments) -> Arguments| {
        let lanes = (entries / 2).next_power_of_two().min(WARP / width.next_power_of_two().min(WARP));
        let arguments = more(Arguments::default().structure(product.map(|word| word as u64)).size(lanes));
        // SAFETY: the caller's conditions, and there is a sum for each whole piece and column.
        unsafe { gpu.launch_blocks(&kernel(name), items.div_ceil(block / lanes), block, arguments) }
    };
    launch("sum_pieces", pieces, PIECE, &|arguments| arguments)?;
    launch("sparse_product", rows * width, a.entries / rows, &|arguments| {
        arguments
            .address(c.address)
            .size(c.strides[0] as usize)
            .size(c.strides[1] as usize)
            .scalars(&[alpha])
            .scalars(&[beta])
    })
}
