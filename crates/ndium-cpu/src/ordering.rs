//! Handing sorts, searches and selections to `ndium-sort`.

use ndium_core::primitive::{Answer, Sort};
use ndium_core::{Address, DType, Operand, Report, Result};
use ndium_sort::{Bitmask, Element, Elements};

use crate::memory::{self, lacking};

fn elements(x: &Operand) -> Elements {
    let element = match x.dtype {
        DType::Bool => Element::Bool,
        DType::I8 => Element::I8,
        DType::I16 => Element::I16,
        DType::I32 => Element::I32,
        DType::I64 => Element::I64,
        DType::U8 => Element::U8,
        DType::U16 => Element::U16,
        DType::U32 => Element::U32,
        DType::U64 => Element::U64,
        DType::F16 => Element::F16,
        DType::BF16 => Element::Bf16,
        DType::F32 => Element::F32,
        DType::F64 => Element::F64,
        DType::ComplexF32 => Element::ComplexF32,
        DType::ComplexF64 => Element::ComplexF64,
        _ => unreachable!("every dtype is listed"),
    };
    Elements { element, start: x.address.0, len: x.layout.len() }
}

/// # Safety
/// The operands are those of a valid call.
pub unsafe fn sort(Sort { descending, indices, ranks }: Sort<'_>, x: &Operand, to: Address) -> Result<()> {
    let len = x.shape()[x.layout.rank() - 1];
    // SAFETY: the input is whole rows of that length. The output is a new buffer, which starts on a multiple of 8 bytes.
    unsafe {
        match indices {
            true => ndium_sort::argsort(elements(x), len, descending, ranks, to.0.cast()),
            false => ndium_sort::sort(elements(x), len, descending, ranks, to.0),
        }
    }
    .map_err(lacking)
}

/// # Safety
/// The operands are those of a valid call.
pub unsafe fn search(answer: Answer, sorted: &Operand, values: &Operand, to: Address) {
    let (sorted, count, values) = (elements(sorted), values.layout.len(), values.address.0);
    // SAFETY: both inputs are contiguous and of one type, and the output has room for an answer to each value.
    unsafe {
        match answer {
            Answer::Present => ndium_sort::contains(sorted, values, count, to.0.cast()),
            side => ndium_sort::search(sorted, values, count, side == Answer::Right, to.0.cast()),
        }
    }
}

/// # Safety
/// The operands are those of a valid call.
pub unsafe fn compress(mask: &Operand, source: Option<&Operand>) -> Result<Report> {
    // SAFETY: the mask is that many consecutive bytes.
    let marks = Bitmask::new(unsafe { std::slice::from_raw_parts(mask.address.0, mask.layout.len()) })
        .map_err(lacking)?;
    let dtype = source.map_or(DType::I64, |source| source.dtype);
    let buffer = memory::allocate(marks.count() * dtype.size())?;
    // SAFETY: the source is as long as the mask, and the buffer has room for what is marked.
    unsafe {
        match source {
            Some(source) => marks.select(source.address.0, dtype.size(), buffer.start().0),
            None => marks.indices(buffer.start().0.cast()),
        }
    }
    Ok(Report::Made(vec![(buffer, dtype, marks.count())]))
}
