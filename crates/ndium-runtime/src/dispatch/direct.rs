//! The fast path: host operands that need no plan go straight to their kernel.
//!
//! They need none if they are contiguous alike, or are the vectors and matrices of the BLAS, whose kernels take strides.
//! There is a function for each place that results can go, and it gives `None` for what must take the general path.
//!
//! In each, the operands are valid host arrays. A loop is found only for inputs that are laid out as its output is.

use ndium_core::layout::AxisSet;
use ndium_core::{Address, Call, Operand, Primitive, Result, Scalar};
use ndium_cpu::direct::{self, Direct};
use ndium_cpu::{CPU, memory};

use super::Request;
use crate::DynArray;

/// Whether the operands are on the host.
#[inline(always)]
pub(super) fn suits(Request { inputs, targets, .. }: Request<'_>) -> bool {
    inputs.iter().all(|x| x.device == CPU) && targets.iter().all(|x| x.device == CPU)
}

/// Maps into a new array.
#[inline(always)]
pub(super) fn map(request: Request<'_>) -> Option<DynArray> {
    let (Primitive::Map(map), [model, ..]) = (request.primitive, request.inputs) else { return None };
    let (found, len) = (Direct::find(map, request.inputs, model)?, model.layout.len());
    let buffer = memory::try_allocate(found.bytes(len))?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        found.run(buffer.start(), len);
        Some(DynArray::from_buffer(buffer.moved(), CPU, found.dtype(), model.layout.clone()))
    }
}

/// Maps into the one target.
#[inline(always)]
pub(super) fn map_into(request: Request<'_>) -> Option<()> {
    let (Primitive::Map(map), [target]) = (request.primitive, request.targets) else { return None };
    let found = Direct::find(map, request.inputs, target).filter(|found| found.dtype() == target.dtype)?;
    // SAFETY: the target has the results' type and layout, and nothing else can reach it.
    unsafe { found.run(target.address, target.layout.len()) };
    Some(())
}

/// Maps single elements, or reduces a whole array.
#[inline(always)]
pub(super) fn value(request: Request<'_>) -> Option<Scalar> {
    match (request.primitive, request.inputs) {
        (Primitive::Map(map), [model, ..]) => {
            let found = Direct::find(map, request.inputs, model).filter(|_| model.layout.len() == 1)?;
            let mut value = Scalar::zero(found.dtype());
            // SAFETY: the value has room for the one result.
            unsafe { found.run(Address(value.as_mut_ptr()), 1) };
            Some(value)
        }
        (Primitive::Reduce(reduction, dtype, over), [x]) if over.axes == AxisSet::ALL && dtype == x.dtype => {
            // SAFETY: the input is a valid host array.
            unsafe { direct::reduce(reduction, x) }
        }
        _ => None,
    }
}

/// The array or the value that a routine of the BLAS makes, if any.
pub(super) type Made = (Option<DynArray>, Option<Scalar>);

/// Runs a routine of the BLAS.
#[inline(always)]
pub(super) fn blas(request: Request<'_>) -> Result<Option<Made>> {
    let Request { op, ref primitive, inputs, targets, .. } = request;
    let Primitive::Blas(routine) = *primitive else { return Ok(None) };
    let mut new = None;
    primitive.infer(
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
        _ => unsafe { ndium_cpu::blas(routine, &Call { op, primitive, inputs, outputs, on_host: None })? },
    };
    Ok(Some((new, value)))
}
