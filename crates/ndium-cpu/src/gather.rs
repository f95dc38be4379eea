//! Copying from, or to, the places that indices choose.

use std::sync::{Mutex, PoisonError};

use ndium_core::backend::Gather;
use ndium_core::plan::{OUTPUT, Tiling};
use ndium_host::threads;

use crate::engine;
use crate::kernels::with_word;

const SOURCE: usize = 0;
const INDICES: usize = 1;

/// Gathers, or with `SCATTER` scatters. Returns the least index out of range, if any is.
///
/// # Safety
/// The conditions of `Backend::gather`.
pub unsafe fn run<const SCATTER: bool>(job: &Gather<'_>) -> Option<i64> {
    let plan = job.plan;
    let size = usize::from(plan.sizes[OUTPUT]);
    let grain = engine::grain(2, size);
    let tiling = Tiling::by_rows(plan, grain);
    let row = with_word!(size, T => copy_row::<T, SCATTER>);

    let least_bad = Mutex::new(None::<i64>);
    let (count, tile_len) = (tiling.count(0..plan.axes.len()), tiling.len(0..plan.axes.len()));
    let per_task = if job.distinct { grain.div_ceil(tile_len) } else { count };
    threads::for_each_range(count, per_task, &|tiles| {
        let mut cursor = tiling.cursor(tiles.start);
        let mut bad = None;
        for _ in tiles {
            for (starts, strides, len) in cursor.rows([SOURCE, INDICES, OUTPUT]) {
                // SAFETY: the row is part of each operand.
                unsafe { row(job, starts.map(|start| start.0), strides, len, &mut bad) };
            }
            cursor.advance();
        }
        if let Some(index) = bad {
            note(&mut least_bad.lock().unwrap_or_else(PoisonError::into_inner), index);
        }
    });
    least_bad.into_inner().unwrap_or_else(PoisonError::into_inner)
}

#[cold]
fn note(least: &mut Option<i64>, index: i64) {
    *least = Some(least.map_or(index, |least| least.min(index)));
}

unsafe fn copy_row<T, const SCATTER: bool>(
    job: &Gather<'_>,
    starts: [*mut u8; 3],
    steps: [isize; 3],
    len: usize,
    bad: &mut Option<i64>,
) {
    // The fewer instructions an element takes, the more of its loads are under way at once.
    let plain = const { [0, size_of::<i64>() as isize, size_of::<T>() as isize] };
    // SAFETY: the caller's conditions.
    unsafe {
        if !SCATTER && steps == plain {
            copy_with::<T, SCATTER>(job, starts, plain, len, bad);
        } else {
            copy_with::<T, SCATTER>(job, starts, steps, len, bad);
        }
    }
}

/// Each index is checked on the load that uses it, since foreign code may be changing it.
#[inline(always)]
unsafe fn copy_with<T, const SCATTER: bool>(
    job: &Gather<'_>,
    [from, indices, to]: [*mut u8; 3],
    [from_step, index_step, to_step]: [isize; 3],
    len: usize,
    bad: &mut Option<i64>,
) {
    let (extent, stride, wrap) =
        (job.extent as u64, job.stride, if job.wraps { job.extent as i64 } else { 0 });
    let size = size_of::<T>() as isize;
    // One index for a contiguous row is one copy.
    let (turns, bytes) = if [from_step, index_step, to_step] == [size, 0, size] {
        (1, len * size_of::<T>())
    } else {
        (len, 0)
    };
    for i in 0..turns as isize {
        // SAFETY: `i` is within the row, and the indexed operand has every index below `extent`.
        unsafe {
            let mut place = indices.offset(i * index_step).cast::<i64>().read_volatile();
            if place as u64 >= extent {
                let index = place;
                place = if index < 0 { index + wrap } else { index };
                if place as u64 >= extent {
                    note(bad, index);
                    continue;
                }
            }
            let (read, written) =
                if SCATTER { (0, place as isize * stride) } else { (place as isize * stride, 0) };
            let (from, to) = (from.offset(i * from_step + read), to.offset(i * to_step + written));
            if bytes > 0 {
                to.copy_from_nonoverlapping(from, bytes);
            } else {
                to.cast::<T>().write_unaligned(from.cast::<T>().read_unaligned());
            }
        }
    }
}
