//! Copying from, or to, the elements that indices choose.

use std::sync::{Mutex, PoisonError};

use ndium_core::plan::{Cursor, Plan, Tiling};
use ndium_core::primitive::Rule;
use ndium_core::{Address, Call, Operand, Report};
use ndium_host::threads;

use crate::engine;
use crate::kernels::with_word;

/// Gathers, or with `SCATTER` scatters.
///
/// # Safety
/// The call is valid.
pub unsafe fn run<const SCATTER: bool>(rule: Rule, call: &Call<'_>) -> Report {
    let plan = &Plan::map(call.inputs, call.outputs);
    let (size, starts) = (call.outputs[0].dtype.size(), plan.starts(call.inputs, call.outputs));
    let grain = engine::grain(2, size);
    let tiling = Tiling::by_rows(plan, grain);
    let row = with_word!(size, T => copy_row::<T, SCATTER>);

    let least_bad = Mutex::new(None::<i64>);
    let (count, tile_len) = (tiling.count(0..plan.axes.len()), tiling.len(0..plan.axes.len()));
    let per_task = if rule.is_unordered { grain.div_ceil(tile_len) } else { count };
    threads::for_each_range(count, per_task, &|tiles| {
        let mut cursor = Cursor::new(plan, &tiling, &starts, tiles.start);
        let mut bad = None;
        for _ in tiles {
            for (starts, strides, len) in cursor.rows() {
                // SAFETY: the row is part of each operand.
                unsafe { row(rule, starts.map(|start| start.0), strides, len, &mut bad) };
            }
            cursor.advance();
        }
        if let Some(index) = bad {
            note(&mut least_bad.lock().unwrap_or_else(PoisonError::into_inner), index);
        }
    });
    least_bad.into_inner().unwrap_or_else(PoisonError::into_inner).map_or(Report::Done, Report::OutOfRange)
}

/// Copies the items of `bytes` each that a vector of 64-bit `indices` chooses, and tells whether all were in range.
///
/// # Safety
/// Each valid index leads from `from` to such an item, and `to` has room for one for each index.
#[inline]
pub unsafe fn items(rule: Rule, from: Address, indices: &Operand, bytes: usize, to: Address) -> bool {
    let ((len, stride), mut bad) = (indices.vector(), None);
    let step = stride * size_of::<i64>() as isize;
    // SAFETY: the caller's conditions. An item that is no word is copied as a row of bytes that have one index.
    unsafe {
        if bytes.is_power_of_two() && bytes <= 16 {
            let (starts, steps) = ([from.0, indices.address.0, to.0], [0, step, bytes as isize]);
            with_word!(bytes, T => copy_row::<T, false>(rule, starts, steps, len, &mut bad));
        } else {
            for i in 0..len as isize {
                let starts = [from, indices.address.offset(i * step), to.offset(i * bytes as isize)];
                copy_with::<u8, false>(rule, starts.map(|start| start.0), [1, 0, 1], bytes, &mut bad);
            }
        }
    }
    bad.is_none()
}

#[cold]
fn note(least: &mut Option<i64>, index: i64) {
    *least = Some(least.map_or(index, |least| least.min(index)));
}

unsafe fn copy_row<T, const SCATTER: bool>(
    rule: Rule,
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
            copy_with::<T, SCATTER>(rule, starts, plain, len, bad);
        } else {
            copy_with::<T, SCATTER>(rule, starts, steps, len, bad);
        }
    }
}

/// Each index is checked on the load that uses it, since foreign code may be changing it.
#[inline(always)]
unsafe fn copy_with<T, const SCATTER: bool>(
    rule: Rule,
    [from, indices, to]: [*mut u8; 3],
    [from_step, index_step, to_step]: [isize; 3],
    len: usize,
    bad: &mut Option<i64>,
) {
    let (extent, stride, wrap) =
        (rule.extent as u64, rule.stride, if rule.wraps { rule.extent as i64 } else { 0 });
    let size = size_of::<T>() as isize;
    // One index for a contiguous row is one copy.
    let (copies, bytes) = if [from_step, index_step, to_step] == [size, 0, size] {
        (1, len * size_of::<T>())
    } else {
        (len, 0)
    };
    for i in 0..copies as isize {
        // SAFETY: `i` is within the row, and the indexed operand has every index below `extent`.
        unsafe {
            let mut position = indices.offset(i * index_step).cast::<i64>().read_volatile();
            if position as u64 >= extent {
                let index = position;
                position = if index < 0 { index + wrap } else { index };
                if position as u64 >= extent {
                    note(bad, index);
                    continue;
                }
            }
            let (read, written) =
                if SCATTER { (0, position as isize * stride) } else { (position as isize * stride, 0) };
            let (from, to) = (from.offset(i * from_step + read), to.offset(i * to_step + written));
            if bytes > 0 {
                to.copy_from_nonoverlapping(from, bytes);
            } else {
                to.cast::<T>().write_unaligned(from.cast::<T>().read_unaligned());
            }
        }
    }
}
