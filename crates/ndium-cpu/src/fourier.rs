//! Fourier transforms, handed to `ndium-fft`.

use ndium_core::primitive::Transform;
use ndium_core::{DType, Operand, Result};

use crate::memory::lacking;

/// # Safety
/// The operands are those of a valid call, and may be one.
pub unsafe fn run(
    Transform { direction, len, scale }: Transform,
    from: &Operand,
    to: &Operand,
) -> Result<()> {
    let (([outer, _, inner], strides), written) =
        (from.layout.as_fixed().expect("there are three axes"), to.shape()[1]);
    let output = (to.address.0, [written * inner, inner, 1].map(|stride| stride as isize));
    let transform = ndium_fft::Transform {
        direction,
        len,
        counts: [outer, inner],
        input: (from.address.0, strides),
        output,
        scale,
    };
    // SAFETY: the lines are those of the operands, and the output is in C order.
    unsafe { transform.run(from.dtype.real() != DType::F32) }.map_err(lacking)
}
