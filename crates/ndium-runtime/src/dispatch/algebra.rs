//! The fast path of linear algebra on the host, whose kernels take strides and need no plan.

use ndium_core::{Operand, Primitive, Result, Scalar};
use ndium_cpu::CPU;

use super::Request;
use crate::DynArray;

/// The array or the value that a routine of the BLAS makes, if any.
pub(super) type Made = (Option<DynArray>, Option<Scalar>);

/// Runs a routine of the BLAS.
#[inline(always)]
pub(super) fn blas(request: Request<'_>) -> Result<Made> {
    let Request { op, primitive, inputs, targets, .. } = request;
    let Primitive::Blas(routine) = primitive else { unreachable!("the work is of the BLAS") };
    let mut new = None;
    Primitive::Blas(routine).infer(
        op,
        inputs,
        targets,
        #[inline(always)]
        |dtype, layout| {
            // SAFETY: the array is filled below, or is dropped.
            new = Some(unsafe { DynArray::uninit(CPU, dtype, layout)? });
            Ok(())
        },
    )?;
    let made: Option<[&Operand; 1]> = new.as_ref().map(|array| [array.operand()]);
    let outputs = made.as_ref().map_or(targets, |made| made);
    let value = match outputs {
        [output, ..] if output.layout.is_empty() => None,
        // SAFETY: the operands are checked and on the host, and the output is not empty.
        _ => unsafe { ndium_cpu::blas(routine, inputs, outputs)? },
    };
    Ok((new, value))
}
