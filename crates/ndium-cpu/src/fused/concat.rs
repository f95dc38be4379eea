//! Setting dense matrices with short rows side by side.
//!
//! Copying one after another would fetch and write back every line of the result once for each. Here a band of rows
//! is finished while it is in the first cache.

use std::ops::Range;

use ndium_core::{Operand, Order};
use ndium_host::streaming::LINE;
use ndium_host::threads;
use smallvec::SmallVec;

use crate::engine::scratch::with_scratch;
use crate::engine::{self, TILE_BYTES, streaming};
use crate::kernels;
use crate::kernels::strided::{self, Side};

/// The most bytes in a row of the result. A band has a multiple of [`LINE`] rows, so that it is whole lines.
const LONGEST_ROW: usize = TILE_BYTES / LINE;

/// Whether the parts are dense, and side by side make several short rows.
pub fn accepts(axis: usize, parts: &[&Operand]) -> bool {
    let Some(first) = parts.first().filter(|first| axis < first.layout.rank() && parts.len() <= LONGEST_ROW)
    else {
        return false;
    };
    let (rows, len) = (
        first.shape()[..axis].iter().product::<usize>(),
        parts.iter().fold(0usize, |len, part| len.saturating_add(part.layout.len())),
    );
    rows >= 2
        && (1..=LONGEST_ROW / first.dtype.size()).contains(&(len / rows))
        && parts.iter().all(|part| part.layout.is_contiguous(Order::C))
}

/// Fills each row of the output with a row of each part in turn.
///
/// # Safety
/// The operands are those of a valid call that was accepted.
pub unsafe fn run(axis: usize, parts: &[&Operand], output: &Operand) {
    let (dtype, out, rows) = (output.dtype, output.address, output.shape()[..axis].iter().product::<usize>());
    let parts: &[_] =
        &parts.iter().map(|part| (part.address, part.layout.len() / rows)).collect::<SmallVec<[_; 8]>>();
    let (size, width) = (dtype.size(), parts.iter().map(|part| part.1).sum::<usize>());
    let band = (LINE / (width * size)).max(1) * LINE;
    let is_streamed = streaming::suits(rows * width, [size, size]);
    let compose = |rows: Range<usize>, mut to: *mut u8| {
        for &(start, len) in parts.iter().filter(|part| part.1 > 0) {
            let down = Side { extent: rows.len(), to: (width * size) as isize, from: (len * size) as isize };
            let across = Side { extent: len, to: size as isize, from: size as isize };
            // SAFETY: these are rows of the part, and `to` has room for as many of the result.
            unsafe {
                strided::copy(size, to, start.offset(rows.start as isize * down.from).0, &[down, across])
            };
            to = to.wrapping_add(len * size);
        }
    };
    threads::for_each_range(rows, engine::grain(1, size).div_ceil(width * band) * band, &|task| {
        with_scratch(band * width * size, |scratch| {
            for first in task.clone().step_by(band) {
                let (rows, to) =
                    (first..task.end.min(first + band), out.offset((first * width * size) as isize).0);
                compose(rows.clone(), if is_streamed { scratch } else { to });
                if !is_streamed {
                    continue;
                }
                // The next band comes in while this one goes out.
                for &(start, len) in parts {
                    streaming::fetch(start.0.wrapping_add(rows.end * len * size), band * len * size);
                }
                for (part, flag) in streaming::parts(to, rows.len() * width, size) {
                    // SAFETY: the band was just composed, and the task finishes its stores below.
                    unsafe {
                        let (to, from) = (to.add(part.start * size), scratch.add(part.start * size));
                        kernels::copy(dtype)(to, from, from, from, part.len(), flag);
                    }
                }
            }
        });
        if is_streamed {
            streaming::finish();
        }
    });
}
