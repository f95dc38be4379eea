//! The fast path: host operands that need no plan go straight to their kernel.
//!
//! They need none if they are contiguous alike, or are the vectors and matrices of the BLAS, whose kernels take strides.

use ndium_core::layout::AxisSet;
use ndium_core::{Address, Call, Primitive, Report, Result, Scalar};
use ndium_cpu::direct::{self, Direct};
use ndium_cpu::{CPU, memory};

use super::Request;
use crate::DynArray;

/// The new array if there is one, and the report. It is `None` if the request must take the general path.
#[inline(always)]
pub(super) fn run(request: Request<'_>) -> Result<Option<(Option<DynArray>, Report)>> {
    let Request { op, primitive, inputs, targets, .. } = request;
    let Primitive::Blas(blas) = primitive else { return Ok(elementwise(request)) };
    if !is_on_host(request) {
        return Ok(None);
    }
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
    let made = new.as_ref().map(|array| [array.operand()]);
    let outputs = made.as_ref().map_or(targets, |made| made);
    if outputs.first().is_some_and(|output| output.layout.is_empty()) {
        return Ok(Some((new, Report::Done)));
    }
    // SAFETY: the operands are checked and on the host, and the output is not empty.
    let report = unsafe { ndium_cpu::blas(blas, &Call { op, primitive, inputs, outputs, on_host: None })? };
    Ok(Some((new, report)))
}

#[inline(always)]
fn is_on_host(Request { inputs, targets, .. }: Request<'_>) -> bool {
    inputs.iter().all(|x| x.device == CPU) && targets.iter().all(|x| x.device == CPU)
}

/// [`run`] for all but the BLAS, whose kernels it therefore does not link.
#[inline(always)]
pub(super) fn elementwise(request: Request<'_>) -> Option<(Option<DynArray>, Report)> {
    let Request { primitive, inputs, targets, wants_value, .. } = request;
    if !is_on_host(request) {
        return None;
    }
    // SAFETY: the operands are valid host arrays. A loop is found only for inputs that are laid out as its output is,
    // and that is a target or has just been made with room for the results.
    unsafe {
        match (primitive, inputs, targets) {
            (Primitive::Map(map), _, [target]) => {
                let found =
                    Direct::find(map, inputs, target).filter(|found| found.dtype() == target.dtype)?;
                found.run(target.address, target.layout.len());
                Some((None, Report::Done))
            }
            (Primitive::Map(map), [model, ..], []) if wants_value => {
                let found = Direct::find(map, inputs, model).filter(|_| model.layout.len() == 1)?;
                let mut value = Scalar::zero(found.dtype());
                found.run(Address(value.as_mut_ptr()), 1);
                Some((None, Report::Value(value)))
            }
            (Primitive::Map(map), [model, ..], []) => {
                let (found, len) = (Direct::find(map, inputs, model)?, model.layout.len());
                let buffer = memory::try_allocate(found.bytes(len))?;
                found.run(buffer.start(), len);
                Some((
                    Some(DynArray::from_buffer(buffer, CPU, found.dtype(), model.layout.clone())),
                    Report::Done,
                ))
            }
            (Primitive::Reduce(reduction, dtype, over), [x], [])
                if wants_value && over.axes == AxisSet::ALL && dtype == x.dtype =>
            {
                Some((None, Report::Value(direct::reduce(reduction, x)?)))
            }
            _ => None,
        }
    }
}
