//! The fast path: host operands that need no plan go straight to their kernel.
//!
//! They need none if they are contiguous alike, or are small vectors, or small matrices whose rows are contiguous.
//! There is a function for each place that results can go, and it gives `None` for what must take the general path.
//!
//! In each, the operands are valid host arrays. A loop is found only for inputs that are laid out as its output is.

use std::mem::MaybeUninit;

use ndium_core::layout::AxisSet;
use ndium_core::primitive::{Map, Over};
use ndium_core::{Address, Layout, Operand, Order, Primitive, Reduction, Scalar, with_type};
use ndium_cpu::direct::{self, Direct, Lanes, Lines, Rows};
use ndium_cpu::{CPU, memory};
use ndium_host::tuning::short::FEW_ELEMENTS;

use super::Request;
use crate::{DynArray, short};

/// Whether the operands are on the host.
#[inline(always)]
pub(super) fn suits(Request { inputs, targets, .. }: Request<'_>) -> bool {
    inputs.iter().all(|x| x.device == CPU) && targets.iter().all(|x| x.device == CPU)
}

/// Maps into a new array.
#[inline(always)]
pub(super) fn map(request: Request<'_>) -> Option<DynArray> {
    let Primitive::Map(map) = request.primitive else { return None };
    map_flat(map, request.inputs)
}

/// [`map`] of valid host operands that are contiguous alike.
#[inline(always)]
pub(crate) fn map_flat(map: Map<'_>, inputs: &[&Operand]) -> Option<DynArray> {
    let model = inputs.first()?;
    let (found, len) = (Direct::find(map, inputs, model)?, model.layout.len());
    let buffer = memory::try_allocate(found.bytes(len))?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        found.run(buffer.start(), len);
        Some(DynArray::from_buffer(buffer, CPU, found.dtype(), short::copy_of(&model.layout)))
    }
}

/// [`map`] of valid host operands that are some rows.
#[inline(always)]
pub(crate) fn map_rows(map: Map<'_>, inputs: &[&Operand]) -> Option<DynArray> {
    let Some(found) = Rows::find(map, inputs, None) else {
        return map_lanes(map, inputs).or_else(|| map_packed(map, inputs));
    };
    let (layout, dtype) = (found.layout(), found.dtype());
    let buffer = memory::try_allocate(layout.len() * dtype.size())?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        found.run(buffer.start(), pitch(&layout));
        Some(DynArray::from_buffer(buffer, CPU, dtype, layout))
    }
}

/// [`map`] of valid host vectors.
#[inline(never)]
fn map_lanes(map: Map<'_>, inputs: &[&Operand]) -> Option<DynArray> {
    let found = Lanes::find(map, inputs, None)?;
    let (dtype, len) = found.results();
    let buffer = memory::try_allocate(len * dtype.size())?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        found.run(buffer.start(), 1);
        Some(DynArray::from_buffer(buffer, CPU, dtype, Layout::fixed([len], [1])))
    }
}

/// Memory for a copy of a tiny matrix.
type Room = [MaybeUninit<u64>; FEW_ELEMENTS];

/// A copy of a valid host array in C order, if it is a tiny matrix of real numbers. It lasts as long as `room` does.
fn packed(x: &Operand, room: &mut Room) -> Option<Operand> {
    let ([rows, columns], [down, across]) =
        x.layout.as_fixed().filter(|_| (1..=FEW_ELEMENTS).contains(&x.layout.len()))?;
    let address = Address(room.as_mut_ptr().cast());
    with_type!(real, x.dtype, T => for i in 0..rows {
        for j in 0..columns {
            // SAFETY: the element is the matrix's, and the room holds them all.
            unsafe { address.at::<T>(i * columns + j).write(x.address.at::<T>(0).offset(i as isize * down + j as isize * across).read()) };
        }
    })?;
    Some(Operand { address, layout: Layout::fixed([rows, columns], [columns as isize, 1]), ..*x })
}

/// [`map`] of two matrices of one shape through [`packed`] copies, if the result is to be in C order.
#[inline(never)]
fn map_packed(map: Map<'_>, inputs: &[&Operand]) -> Option<DynArray> {
    let [a, b] = *inputs else { return None };
    let (_, [down, across]) = a.layout.as_fixed().filter(|_| a.layout.has_shape_of(&b.layout))?;
    if down.unsigned_abs() < across.unsigned_abs() && !b.layout.is_contiguous(Order::C) {
        return None;
    }
    let [first, second] = &mut [[MaybeUninit::uninit(); _]; 2];
    map_flat(map, &[&packed(a, first)?, &packed(b, second)?])
}

/// Reduces all of a valid host matrix with gaps, through a [`packed`] copy.
#[inline(never)]
fn reduce_packed(reduction: Reduction, x: &Operand) -> Option<Scalar> {
    if x.layout.is_flat() {
        return None;
    }
    let mut room = [MaybeUninit::uninit(); _];
    // SAFETY: the copy is a valid host array.
    unsafe { direct::reduce(reduction, &packed(x, &mut room)?) }
}

#[inline(always)]
pub(crate) fn pitch(layout: &Layout) -> isize {
    layout.as_fixed().map_or(0, |(_, [pitch, _])| pitch)
}

/// Reduces each row or column of a valid host matrix. `finish` gets the results and how many there are, and may refuse them.
#[inline(always)]
pub(crate) fn reduce_lines(
    reduction: Reduction,
    over: Over,
    x: &Operand,
    finish: impl FnOnce(Address, usize) -> bool,
) -> Option<DynArray> {
    let found = Lines::find(reduction, over, x)?;
    let layout = found.layout();
    let buffer = memory::try_allocate(layout.len() * x.dtype.size())?;
    // SAFETY: the buffer is new, has room for the results, and holds them afterwards.
    unsafe {
        if !(found.run(buffer.start()) && finish(buffer.start(), layout.len())) {
            return None;
        }
        Some(DynArray::from_buffer(buffer, CPU, x.dtype, layout))
    }
}

/// Maps into the one target.
#[inline(always)]
pub(super) fn map_into(request: Request<'_>) -> Option<()> {
    let (Primitive::Map(map), [target]) = (request.primitive, request.targets) else { return None };
    map_flat_into(map, request.inputs, target)
}

/// Maps into a valid host target, if that and the inputs are contiguous alike.
#[inline(always)]
pub(crate) fn map_flat_into(map: Map<'_>, inputs: &[&Operand], target: &Operand) -> Option<()> {
    let found = Direct::find(map, inputs, target).filter(|found| found.dtype() == target.dtype)?;
    // SAFETY: the target has the results' type and layout, and nothing else can reach it.
    unsafe { found.run(target.address, target.layout.len()) };
    Some(())
}

/// Maps into a valid host target, if that and the inputs are some rows.
#[inline(always)]
pub(crate) fn map_rows_into(map: Map<'_>, inputs: &[&Operand], target: &Operand) -> Option<()> {
    // SAFETY: the rows were found for this target, which nothing else can reach.
    Rows::find(map, inputs, Some(target))
        .map(|found| unsafe { found.run(target.address, pitch(&target.layout)) })
        .or_else(|| map_lanes_into(map, inputs, target))
}

/// Maps into a valid host target, if that and the inputs are vectors.
#[inline(never)]
fn map_lanes_into(map: Map<'_>, inputs: &[&Operand], target: &Operand) -> Option<()> {
    // SAFETY: the lanes were found for this target, which nothing else can reach.
    Lanes::find(map, inputs, Some(target))
        .map(|found| unsafe { found.run(target.address, target.vector().1) })
}

/// Runs a request on small vectors and matrices, and leaves any new result in `arrays`. It is too much to inline at each use
/// of `dispatch`, so the general path starts with it.
pub(super) fn small(request: &Request<'_>, arrays: &mut [Option<DynArray>]) -> Option<()> {
    let made = match (request.primitive, request.inputs, request.targets) {
        (Primitive::Map(map), inputs, [target]) => return map_rows_into(map, inputs, target),
        (Primitive::Map(map), inputs @ [_, ..], []) => map_rows(map, inputs)?,
        (Primitive::Reduce(reduction, dtype, over), [x], []) if dtype == x.dtype => {
            reduce_lines(reduction, over, x, |_, _| true)?
        }
        _ => return None,
    };
    super::fill(&mut arrays[0], made);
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
            unsafe { direct::reduce(reduction, x) }.or_else(|| reduce_packed(reduction, x))
        }
        _ => None,
    }
}
