//! Cutting a range of indices into blocks.

use std::ops::Range;

/// `range` in consecutive parts of `size`, of which the last may be shorter.
#[inline(always)]
pub fn chunks(mut range: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    // Unlike `step_by`, this needs no division to start.
    std::iter::from_fn(move || {
        let chunk = range.start..range.end.min(range.start + size);
        range.start = chunk.end;
        (!chunk.is_empty()).then_some(chunk)
    })
}

/// The size that cuts `len` into `count` nearly equal parts, as a multiple of `unit`.
#[inline]
pub fn chunk_size(len: usize, count: usize, unit: usize) -> usize {
    len.div_ceil(count).next_multiple_of(unit)
}
