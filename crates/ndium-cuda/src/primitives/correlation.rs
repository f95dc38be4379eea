//! The direct correlation of a signal with a few weights.

use ndium_core::plan::Axis;
use ndium_core::{Call, DType, Operand, Result};

use super::loops::{self, Operands};
use crate::Gpu;
use crate::kernels::Kernel;
use crate::runtime::Arguments;

/// The windows that a thread sums at once.
const AHEAD: usize = 4;
/// The most weights, since a thread adds its terms in sequence.
const MOST_WEIGHTS: usize = 4096;

pub fn accepts(signal: &Operand, weights: &Operand) -> bool {
    let has_rows =
        |x: &Operand| x.layout.axes().next_back().is_some_and(|(len, stride)| len == 1 || stride == 1);
    matches!(signal.dtype, DType::F32 | DType::F64)
        && weights.layout.len() <= MOST_WEIGHTS
        && has_rows(signal)
        && has_rows(weights)
}

pub unsafe fn run(gpu: &Gpu, call: &Call<'_>) -> Result<()> {
    let ([signal, weights], output) = ([0, 1].map(|i| call.inputs[i]), call.outputs[0]);
    let (last, size) = (signal.layout.rank() - 1, signal.dtype.size() as isize);
    let loops_over = |shape: &[usize], weights_move: bool| -> Vec<Axis> {
        let strides =
            |i: usize| [signal.layout.strides()[i], weights.layout.strides()[i] * isize::from(weights_move)];
        (0..=last)
            .map(|i| Axis { extent: shape[i], strides: strides(i).map(|step| step * size)[..].into() })
            .collect()
    };
    let (windows, mut rows) = (loops_over(output.shape(), false), loops_over(weights.shape(), true));
    let (len, operands) = (std::mem::replace(&mut rows[last].extent, 1), Operands([0, 1][..].into()));
    let is_wide = operands.are_wide(&windows) || operands.are_wide(&rows);
    let kernel = Kernel {
        name: "correlate",
        file: include_str!("../kernels/correlation.cu"),
        types: &[("T", signal.dtype)],
        constants: &[("AHEAD", AHEAD), ("RANK", loops::rank(&windows)), ("WIDE", is_wide.into())],
        program: None,
    };
    let arguments = Arguments::default()
        .sizes([signal, weights].map(|x| x.address.0.addr()))
        .structure(operands.loops(&windows))
        .size(output.layout.len())
        .structure(operands.loops(&rows))
        .size(loops::iterations(&rows))
        .size(len)
        .address(output.address);
    // SAFETY: the caller's conditions, by which each window lies within the signal.
    unsafe { gpu.launch(&kernel, output.layout.len().div_ceil(AHEAD), arguments) }
}
