//! Writing a result that the caches could not hold anyway.

use std::ops::Range;

use ndium_host::processor::Processor;
pub use ndium_host::streaming::finish;
use ndium_host::streaming::{EXISTS, LINE};
use ndium_host::tuning::engine::streamed_bytes;
use ndium_host::vector::prefetch;

use crate::kernels::STREAM;

/// Whether to stream `len` results, which must not also be an input. The sizes are per result.
#[inline]
pub fn suits(len: usize, [read, written]: [usize; 2]) -> bool {
    let [result, all] = streamed_bytes(Processor::active());
    EXISTS && len * written >= result && len * (read + written) >= all
}

/// Cuts `len` results of `size` bytes, which go to `to`, into parts, each with the flag for its kernel.
///
/// The middle part is whole lines and whole chunks, since a line that gets both kinds of store is slow.
#[inline]
pub fn parts(to: *mut u8, len: usize, size: usize) -> impl Iterator<Item = (Range<usize>, u8)> {
    let head = (to.addr().wrapping_neg() % LINE / size).min(len);
    let tail = len - (len - head) % (4 * LINE / size);
    [(0..head, 0), (head..tail, STREAM), (tail..len, 0)].into_iter().filter(|(part, _)| !part.is_empty())
}

/// Asks for `bytes` that will soon be read. Any address is allowed.
#[inline]
pub fn fetch(from: *const u8, bytes: usize) {
    (0..bytes).step_by(LINE).for_each(|at| prefetch(from.wrapping_add(at)));
}
