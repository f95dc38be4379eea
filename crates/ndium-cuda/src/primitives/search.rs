//! Looking values up in a sorted row.

use ndium_core::primitive::Answer;
use ndium_core::{Operand, Result};

use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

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
