//! Running reductions along an axis.
//!
//! A line is cut into segments, which threads scan alone. Then, level by level, each piece takes on the
//! total of the pieces before it in its group. The cuts depend only on the line's length, so a float sum has
//! the same bits for any layout and any number of threads.
//!
//! A piece can overflow where the sum from the start does not. Elements that are large enough for that send
//! the whole scan to the plain loop.

use std::sync::atomic::{AtomicBool, Ordering};

use ndium_core::Address;
use ndium_core::primitive::{Blocks, Scan};
use ndium_host::threads;
use ndium_host::tuning::engine::{SCAN_GRAIN, SCAN_GROUP};

use crate::kernels::running::{Grouping, LEAF, Runner, SEGMENT, Tile, WIDEST, guard, runner};

/// # Safety
/// The scan is that of a valid call.
pub unsafe fn run(job: &Scan) {
    let [outer, len, inner] = job.shape;
    let runner = runner(job.reduction, job.dtype).expect("the scan is defined for this type");
    let Some(guard) = guard(job.dtype.real()).filter(|_| runner.grouping == Grouping::Nested && len > LEAF)
    else {
        // SAFETY: the caller's conditions.
        return unsafe { scan(job, &runner, &|_, _, _| {}) };
    };
    // To the guard, the parts of complex elements are columns of their own.
    let parts = job.dtype.size() / job.dtype.real().size();
    let is_near_limit = AtomicBool::new(false);
    let inspect = |from: *const u8, tile: Tile, count: usize| {
        let tile = Tile { width: parts * tile.width, stride: parts * tile.stride, ..tile };
        let block = |i: usize| from.wrapping_add(i * job.from.stride * job.dtype.size());
        // SAFETY: the tiles are in the input.
        if (0..count).any(|i| unsafe { (guard.is_near_limit)(block(i), tile, len) }) {
            is_near_limit.store(true, Ordering::Relaxed);
        }
    };
    // SAFETY: the caller's conditions. A scan in place has no second try, so its input is inspected beforehand.
    unsafe {
        if job.from.address == job.to.address {
            for_each_tile(job, runner.grouping, &|[from, _], tile, count| inspect(from, tile, count));
            if !is_near_limit.load(Ordering::Relaxed) {
                scan(job, &runner, &|_, _, _| {});
            }
        } else {
            scan(job, &runner, &inspect);
        }
        if is_near_limit.load(Ordering::Relaxed) {
            let [from, to] =
                [job.from, job.to].map(|blocks| Blocks { stride: parts * blocks.stride, ..blocks });
            let real = Scan { dtype: job.dtype.real(), shape: [outer, len, parts * inner], from, to, ..*job };
            scan(&real, &guard.plain, &|_, _, _| {});
        }
    }
}

/// Runs the job, and shows `inspect` the input's tiles just before they are scanned.
unsafe fn scan(job: &Scan, runner: &Runner, inspect: &(dyn Fn(*const u8, Tile, usize) + Sync)) {
    let mut piece = for_each_tile(job, runner.grouping, &|[from, to], tile, count| {
        inspect(from, tile, count);
        // SAFETY: the tiles are in both operands, and no other task has them.
        unsafe { (runner.scan)(from, to, tile, count, [job.from.stride, job.to.stride]) };
    });
    while piece < job.shape[1] {
        // SAFETY: the caller's conditions, and pieces of this length are scanned.
        unsafe { join(job, runner, piece) };
        piece = piece.saturating_mul(SCAN_GROUP);
    }
}

/// What is done with a tile's place in the input and the output, in each of a number of consecutive blocks.
type Visit<'a> = dyn Fn([*mut u8; 2], Tile, usize) + Sync + 'a;

/// Shares out the tiles, and returns the length of the segments that the lines were cut into.
fn for_each_tile(job: &Scan, grouping: Grouping, visit: &Visit<'_>) -> usize {
    let [outer, len, inner] = job.shape;
    let threads = if outer * len * inner < 2 * SCAN_GRAIN { 1 } else { threads::count() };
    // Columns are shared out by whole cache lines, if there are too few blocks to share.
    let width = inner.div_ceil(threads.div_ceil(outer)).next_multiple_of(16).min(WIDEST);
    let tiles = inner.div_ceil(width);
    let segment = match grouping {
        Grouping::Nested => SEGMENT,
        Grouping::Free if outer * tiles < threads => SEGMENT,
        Grouping::Free | Grouping::Sequential => len,
    };

    // Blocks vary fastest, so that a task's short ones are one call.
    let tasks = len.div_ceil(segment) * tiles * outer;
    threads::for_each_range(tasks, SCAN_GRAIN.div_ceil(len.min(segment) * inner.min(width)), &|mut tasks| {
        while !tasks.is_empty() {
            let (block, place) = (tasks.start % outer, tasks.start / outer);
            let (row, column) = (place / tiles * segment, place % tiles * width);
            let tile = Tile { len: segment.min(len - row), width: width.min(inner - column), stride: inner };
            let count = tasks.len().min(outer - block);
            visit([job.from, job.to].map(|blocks| address(job, blocks, [block, row, column]).0), tile, count);
            tasks.start += count;
        }
    });
    segment
}

fn address(job: &Scan, blocks: Blocks, [block, row, column]: [usize; 3]) -> Address {
    let offset = block * blocks.stride + row * job.shape[2] + column;
    blocks.address.offset((offset * job.dtype.size()) as isize)
}

/// Makes each group of scanned pieces of `piece` rows into one.
unsafe fn join(job: &Scan, runner: &Runner, piece: usize) {
    let [outer, len, inner] = job.shape;
    let last_of = |number: usize| len.min((number + 1) * piece) - 1;
    let carry = |block: usize, number: usize, start: usize, end: usize| {
        if !number.is_multiple_of(SCAN_GROUP) {
            let [earlier, to] =
                [number * piece - 1, start].map(|row| address(job, job.to, [block, row, 0]).0);
            // SAFETY: the rows are in the output, and nothing is writing the last of the previous piece.
            unsafe { (runner.carry)(earlier, to, Tile { len: end - start, width: inner, stride: inner }) }
        }
    };
    // The last rows come first, in turn, since each is what the next piece starts from.
    for block in 0..outer {
        (0..len.div_ceil(piece))
            .for_each(|number| carry(block, number, last_of(number), last_of(number) + 1));
    }
    let segments = len.div_ceil(SEGMENT);
    threads::for_each(outer * segments, &|task| {
        let start = task % segments * SEGMENT;
        carry(task / segments, start / piece, start, last_of(start / piece).min(start + SEGMENT));
    });
}
