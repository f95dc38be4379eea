//! Selection by a mask, which is a running count.

use ndium_core::primitive::{Blocks, Scan};
use ndium_core::{Address, DType, Operand, Reduction, Report, Result};

use crate::Gpu;
use crate::kernels::{self, Kernel, WARP};
use crate::runtime::Arguments;

/// The elements that a warp takes: 16 for each thread.
const SPAN: usize = 16 * WARP;

pub unsafe fn compress(gpu: &Gpu, mask: &Operand, source: Option<&Operand>) -> Result<Report> {
    let (from, dtype) = source.map_or((Address::NOWHERE, DType::I64), |x| (x.address, x.dtype));
    let (types, constants) = (
        [("T", source.map_or(dtype, |_| kernels::plain(dtype.size())))],
        [("SPAN", SPAN), ("INDICES", source.is_none().into())],
    );
    let file = include_str!("../kernels/compress.cu");
    let kernel = |name| Kernel { name, file, types: &types, constants: &constants, program: None };

    let (spans, word) = (mask.layout.len().div_ceil(SPAN), size_of::<u64>());
    let (flags, ends) = (gpu.take(spans * SPAN / 8)?, gpu.take(spans * word)?);
    let tables = |arguments: Arguments| arguments.address(flags.start()).address(ends.start());
    let counts = Blocks { address: ends.start(), stride: spans };
    let running =
        Scan { reduction: Reduction::Sum, dtype: DType::U64, shape: [1, spans, 1], from: counts, to: counts };
    // SAFETY: the caller's conditions. Each span has its flags and its count, and there is room for as many elements as
    // the last says.
    unsafe {
        let arguments = tables(Arguments::default().address(mask.address).size(mask.layout.len()));
        gpu.launch(&kernel("count_chosen"), spans * WARP, arguments)?;
        super::scan(gpu, &running)?;
        let count = gpu.read::<u64>(ends.start().offset(((spans - 1) * word) as isize))? as usize;
        let chosen = gpu.take(count * dtype.size())?;
        let arguments = tables(Arguments::default().size(spans)).address(from).address(chosen.start());
        gpu.launch(&kernel("compress"), spans * WARP, arguments)?;
        Ok(Report::Made(vec![(chosen, dtype, count)]))
    }
}
