//! The fused primitives that a GPU has kernels for.

use ndium_core::primitive::Fused;
use ndium_core::{Call, Operand, Reduction, Result};

use super::{correlation, groups, reduce, rows, sort, tiles};
use crate::Gpu;

pub fn accepts(gpu: &Gpu, fused: &Fused<'_>, inputs: &[&Operand]) -> bool {
    match (*fused, inputs) {
        (Fused::Softmax { .. } | Fused::Norm { .. }, [x, ..]) => rows::accepts(gpu, fused, x),
        (Fused::Moment { .. } | Fused::Top { .. }, _) => true,
        (Fused::Groups { reduction, .. }, _) => inputs.len() > 1 || reduction == Reduction::Sum,
        (Fused::Distances(distance), [x, _]) => tiles::accepts_distances(gpu, distance, x),
        (Fused::Convolution(sweeps), [x, filters, ..]) => tiles::accepts_convolution(gpu, sweeps, x, filters),
        (Fused::Correlation(_), [signal, weights]) => correlation::accepts(signal, weights),
        _ => false,
    }
}

pub unsafe fn run(gpu: &Gpu, fused: Fused<'_>, call: &Call<'_>) -> Result<()> {
    // SAFETY: the caller's conditions, and the primitive was accepted.
    unsafe {
        match fused {
            Fused::Softmax { .. } | Fused::Norm { .. } => rows::run(gpu, fused, call),
            Fused::Moment { program, axes, moment, divisor } => {
                reduce::moment(gpu, program, axes, (moment, divisor), call)
            }
            Fused::Top { descending, .. } => {
                sort::top(gpu, descending, call.inputs[0], [call.outputs[0], call.outputs[1]])
            }
            Fused::Groups { reduction, empty, .. } => groups::run(gpu, reduction, empty, call),
            Fused::Distances(distance) => tiles::distances(gpu, distance, call),
            Fused::Convolution(sweeps) => tiles::convolve(gpu, sweeps, call),
            Fused::Correlation(_) => correlation::run(gpu, call),
            _ => Err(gpu.lacks(call.op)),
        }
    }
}
