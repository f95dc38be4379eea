//! Storing a program's result for every element.

use std::ops::Range;

use ndium_core::Program;
use ndium_core::plan::{OUTPUT, Plan, Tiling};
use ndium_host::threads;
use smallvec::SmallVec;

use super::evaluator::{self, Evaluator, Places};
use super::schedule::{self, Schedule};
use super::scratch::with_scratch;
use super::streaming;
use crate::kernels::strided::{self, Side};

/// # Safety
/// The conditions of `Backend::map`.
pub unsafe fn map(program: &Program, plan: &Plan) {
    let tiling = schedule::tile_map(program, plan);
    let schedule = Schedule::new(program, &tiling, true);
    let is_copy = schedule::is_plain(program) && schedule.staged != 0;
    // SAFETY: the caller's conditions. Tiles do not share output elements.
    let task =
        |tiles| unsafe { if is_copy { copy_tiles(&tiling, tiles) } else { run_tiles(&schedule, tiles) } };
    match tiling.count(0..plan.axes.len()) {
        1 => task(0..1),
        tiles => threads::for_each_range(tiles, schedule::tiles_per_task(&schedule), &task),
    }
}

unsafe fn run_tiles(schedule: &Schedule<'_>, tiles: Range<usize>) {
    let staged = schedule.staged >> OUTPUT & 1 != 0;
    let packed_bytes = if staged { evaluator::packed_bytes(schedule, OUTPUT) } else { 0 };
    let line_stride = evaluator::line_stride(schedule, OUTPUT);
    let size = usize::from(schedule.tiling.plan.sizes[OUTPUT]);
    with_scratch(packed_bytes + Evaluator::scratch_bytes(schedule), |packed| {
        let mut places = Places::UNSET;
        let mut evaluator = Evaluator::new(schedule, &mut places, packed.wrapping_add(packed_bytes));
        let mut cursor = schedule.tiling.cursor(tiles.start);
        for _ in tiles {
            let (lines, len) = cursor.lines_and_run();
            let output = cursor.address(OUTPUT).0;
            let first = if staged { packed } else { output };
            // SAFETY: the tile is part of each operand, and the scratch memory is of the size asked for.
            unsafe {
                evaluator.load(&cursor, (lines, len));
                for line in 0..lines {
                    let to = first.offset(line as isize * line_stride);
                    if schedule.is_streamed {
                        streaming::parts(to, len, size)
                            .for_each(|(part, flag)| evaluator.store(line, part, to, flag));
                    } else {
                        evaluator.store(line, 0..len, to, 0);
                    }
                }
                if staged {
                    let mut sides = evaluator::packing(schedule, &cursor, OUTPUT);
                    sides.iter_mut().for_each(|side| std::mem::swap(&mut side.to, &mut side.from));
                    strided::copy(size, output, packed, &mut sides);
                }
            }
            cursor.advance();
        }
    });
    if schedule.is_streamed {
        streaming::finish();
    }
}

/// A plain copy goes straight from the input to the output, with no packed form between.
unsafe fn copy_tiles(tiling: &Tiling<'_>, tiles: Range<usize>) {
    let mut cursor = tiling.cursor(tiles.start);
    for _ in tiles {
        let side = |(index, axis): (usize, &ndium_core::plan::Axis)| Side {
            extent: cursor.extent(index),
            to: axis.strides[OUTPUT],
            from: axis.strides[0],
        };
        let mut sides: SmallVec<[Side; 4]> = tiling.plan.axes.iter().enumerate().map(side).collect();
        let (to, from) = (cursor.address(OUTPUT), cursor.address(0));
        // An input that overlaps the output is the output, and then there is nothing to do.
        if to != from {
            // SAFETY: the tile is part of both operands.
            unsafe { strided::copy(tiling.plan.sizes[OUTPUT].into(), to.0, from.0, &mut sides) };
        }
        cursor.advance();
    }
}
