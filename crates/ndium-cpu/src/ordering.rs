//! Handing sorts, searches and selections to `ndium-sort`.

use ndium_core::backend::{Answer, Compress, Search, Sort};
use ndium_core::{Address, Buffer, DType, Error, Result};
use ndium_host::shortage::OutOfMemory;
use ndium_sort::{Bitmask, Element, Elements};

use crate::{CPU, memory};

fn elements(dtype: DType, start: Address, len: usize) -> Elements {
    let element = match dtype {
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
    Elements { element, start: start.0, len }
}

fn lacking(lack: OutOfMemory) -> Error {
    Error::out_of_memory(lack.bytes, CPU)
}

/// # Safety
/// The conditions of `Backend::sort`.
pub unsafe fn sort(job: &Sort<'_>) -> Result<()> {
    let x = elements(job.dtype, job.from, job.rows * job.len);
    // SAFETY: the caller's conditions. A buffer starts on a multiple of 8 bytes.
    let sorted = unsafe {
        if job.places {
            ndium_sort::argsort(x, job.len, job.descending, job.ranks, job.to.0.cast())
        } else {
            ndium_sort::sort(x, job.len, job.descending, job.ranks, job.to.0)
        }
    };
    sorted.map_err(lacking)
}

/// # Safety
/// The conditions of `Backend::search`.
pub unsafe fn search(job: &Search) {
    let (sorted, values, to) = (elements(job.dtype, job.sorted, job.len), job.values.0, job.to.0);
    // SAFETY: the caller's conditions.
    unsafe {
        match job.answer {
            Answer::Present => ndium_sort::contains(sorted, values, job.count, to.cast()),
            side => ndium_sort::search(sorted, values, job.count, side == Answer::Right, to.cast()),
        }
    }
}

/// # Safety
/// The conditions of `Backend::compress`.
pub unsafe fn compress(job: &Compress) -> Result<(Buffer, usize)> {
    // SAFETY: the mask is that many bytes.
    let mask = unsafe { std::slice::from_raw_parts(job.mask.0, job.len) };
    let marks = Bitmask::new(mask).map_err(lacking)?;
    let size = job.source.map_or(DType::I64, |(_, dtype)| dtype).size();
    let buffer = memory::allocate(marks.count() * size)?;
    // SAFETY: the source is as long as the mask, and the buffer has room for what is marked.
    unsafe {
        match job.source {
            Some((from, _)) => marks.select(from.0, size, buffer.start().0),
            None => marks.indices(buffer.start().0.cast()),
        }
    }
    Ok((buffer, marks.count()))
}
