//! Reading and writing by vectors of positions.

use std::mem::MaybeUninit;

use ndium_core::primitive::Rule;
use ndium_core::{DType, Layout, with_type};
use ndium_cpu::{CPU, memory};
use ndium_host::tuning::engine::GRAIN_BYTES;
use ndium_host::tuning::short::COMPARED;

use super::{build, first, is_allowed};
use crate::{DynArray, DynRef, Target};

/// The elements of a vector, or the contiguous rows of a matrix, at a vector of 64-bit `indices` that are all in range.
#[inline]
pub fn take(x: &DynRef, indices: &DynRef) -> Option<DynArray> {
    let ([len], _) = indices.layout().as_fixed().filter(|_| is_allowed(x) && indices.device() == CPU)?;
    let (extent, stride, layout) = match (x.layout().as_fixed(), x.layout().as_fixed()) {
        (Some(([extent], [stride])), _) => (extent, stride, Layout::fixed([len], [1])),
        (_, Some(([extent, columns], [stride, 1]))) => (extent, stride, Layout::matrix(len, columns)?),
        _ => return None,
    };
    let (size, wraps) = (x.dtype().size(), indices.dtype() == DType::I64);
    if !(wraps || indices.dtype() == DType::U64) || !(1..GRAIN_BYTES).contains(&(layout.len() * size)) {
        return None;
    }
    let rule = Rule { extent, stride: stride.wrapping_mul(size as isize), wraps, is_unordered: true };
    let buffer = memory::try_allocate(layout.len() * size)?;
    // SAFETY: each position along the first axis starts an item of that size, and the buffer gets one for each index.
    unsafe {
        ndium_cpu::gather_items(
            rule,
            x.address(),
            indices.operand(),
            layout.len() / len * size,
            buffer.start(),
        )
        .then(|| DynArray::from_buffer(buffer, CPU, x.dtype(), layout))
    }
}

/// Room for the offsets of some elements. Each position is read once, since another thread may change it.
type Room = [MaybeUninit<isize>; COMPARED];

/// The offsets of a few elements, if a vector of `i64` for each axis of `x` chooses them and all are in range.
fn offsets<'a>(x: &DynRef, indices: &[&DynRef], room: &'a mut Room) -> Option<&'a [isize]> {
    let is_plain = is_allowed(x) && x.dtype() != DType::Bool && indices.len() == x.layout().rank();
    let ([len], _) = indices.first()?.layout().as_fixed().filter(|_| is_plain)?;
    let room = room.get_mut(..len).filter(|_| len > 0)?;
    room.fill(MaybeUninit::new(0));
    // SAFETY: they have just been written.
    let offsets = unsafe { std::slice::from_raw_parts_mut(room.as_mut_ptr().cast::<isize>(), len) };
    for (along, (extent, stride)) in indices.iter().zip(x.layout().axes()) {
        let (shape, [step]) = along.layout().as_fixed()?;
        if (shape, along.dtype(), along.device()) != ([len], DType::I64, CPU) {
            return None;
        }
        for (i, offset) in offsets.iter_mut().enumerate() {
            // SAFETY: the vector has this element.
            let index = unsafe { first::<i64>(along).offset(i as isize * step).read() };
            let position = if index < 0 { index + extent as i64 } else { index };
            *offset += ((position as u64) < extent as u64).then_some(position as isize)? * stride;
        }
    }
    Some(offsets)
}

/// A few elements of `x`, at a vector of positions along each axis.
pub fn take_pairs(x: &DynRef, indices: &[&DynRef]) -> Option<DynArray> {
    let mut room = [MaybeUninit::uninit(); _];
    let offsets = offsets(x, indices, &mut room)?;
    // SAFETY: each offset is that of an element, and the new array gets one for each.
    with_type!(x.dtype(), T => unsafe {
        build(offsets.len(), || Layout::fixed([offsets.len()], [1]), |out: *mut T| {
            offsets.iter().enumerate().for_each(|(i, &offset)| out.add(i).write(first::<T>(x).offset(offset).read()));
        })
    })
}

/// Overwrites those elements in order, with a vector of `values` or with one for all.
pub fn put(target: Target<'_>, indices: &[&DynRef], values: &DynRef) -> Option<()> {
    let mut room = [MaybeUninit::uninit(); _];
    let offsets = offsets(&target, indices, &mut room)
        .filter(|_| (values.device(), values.dtype()) == (CPU, target.dtype()))?;
    let step = match values.layout().as_fixed() {
        Some(([len], [step])) => (len == offsets.len()).then_some(step)?,
        None => values.shape().is_empty().then_some(0)?,
    };
    with_type!(target.dtype(), T => for (i, &offset) in offsets.iter().enumerate() {
        // SAFETY: each offset is that of an element, there is a value for each, and nothing else reaches the target.
        unsafe { first::<T>(&target).offset(offset).write(first::<T>(values).offset(i as isize * step).read()) };
    });
    Some(())
}
