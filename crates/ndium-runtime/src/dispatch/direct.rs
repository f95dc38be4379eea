//! The fast path: host operands that need no plan go straight to their kernel.
//!
//! They need none if they are contiguous alike, or are small vectors and matrices whose rows are.
//! There is a function for each place that results can go, and it gives `None` for what must take the general path.
//!
//! In each, the operands are valid host arrays. A loop is found only for inputs that are laid out as its output is.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::{Map, Over};
use ndium_core::{Address, Layout, Operand, Primitive, Reduction, Scalar};
use ndium_cpu::direct::{self, Direct, Lines, Rows};
use ndium_cpu::{CPU, memory};

use super::Request;
use crate::DynArray;

/// Whether the operands are on the host.
#[inline(always)]
pub(super) fn suits(Request { inputs, targets, .. }: Request<'_>) -> bool {
    inputs.iter().all(|x| x.device == CPU) && targets.iter().all(|x| x.device == CPU)
}

/// Maps or reduces into a new array.
#[inline(always)]
pub(super) fn new(request: Request<'_>) -> Option<DynArray> {
    match (request.primitive, request.inputs) {
        (Primitive::Map(map), [model, ..]) => {
            let Some(found) = Direct::find(map, request.inputs, model) else {
                return by_rows(map, request.inputs);
            };
            let len = model.layout.len();
            let buffer = memory::try_allocate(found.bytes(len))?;
            // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
            unsafe {
                found.run(buffer.start(), len);
                Some(DynArray::from_buffer(buffer, CPU, found.dtype(), model.layout.clone()))
            }
        }
        (Primitive::Reduce(reduction, dtype, over), [x]) if dtype == x.dtype => by_lines(reduction, over, x),
        _ => None,
    }
}

#[inline(never)]
fn by_rows(map: Map<'_>, inputs: &[&Operand]) -> Option<DynArray> {
    let found = Rows::find(map, inputs, None)?;
    let (layout, dtype) = (found.layout(), found.dtype());
    let buffer = memory::try_allocate(layout.len() * dtype.size())?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        found.run(buffer.start(), pitch(&layout));
        Some(DynArray::from_buffer(buffer, CPU, dtype, layout))
    }
}

#[inline(always)]
fn pitch(layout: &Layout) -> isize {
    layout.as_fixed().map_or(0, |(_, [pitch, _])| pitch)
}

#[inline(never)]
fn by_lines(reduction: Reduction, over: Over, x: &Operand) -> Option<DynArray> {
    let found = Lines::find(reduction, over, x)?;
    let layout = found.layout();
    let buffer = memory::try_allocate(layout.len() * x.dtype.size())?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe { found.run(buffer.start()).then(|| DynArray::from_buffer(buffer, CPU, x.dtype, layout)) }
}

/// Maps into the one target.
#[inline(always)]
pub(super) fn map_into(request: Request<'_>) -> Option<()> {
    #[inline(never)]
    fn by_rows(map: Map<'_>, inputs: &[&Operand], target: &Operand) -> Option<()> {
        // SAFETY: the rows were found for this target, which nothing else can reach.
        Rows::find(map, inputs, Some(target))
            .map(|found| unsafe { found.run(target.address, pitch(&target.layout)) })
    }
    let (Primitive::Map(map), [target]) = (request.primitive, request.targets) else { return None };
    let Some(found) = Direct::find(map, request.inputs, target).filter(|found| found.dtype() == target.dtype)
    else {
        return by_rows(map, request.inputs, target);
    };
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
