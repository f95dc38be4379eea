//! Storing a program's results for every element.

use std::ops::Range;

use ndium_core::plan::{Addresses, Cursor, Plan, Tiling};
use ndium_core::{Address, Call, Kernel, Program, Result};
use ndium_host::threads;

use super::evaluator::{At, with_evaluator};
use super::schedule::Schedule;
use super::{streaming, tiles};
use crate::kernels::strided::{BoxCopy, Side};

pub fn prepare(program: &Program, plan: Plan) -> Box<dyn Kernel> {
    let tiling = tiles::for_map(program, &plan);
    let count = tiling.count(0..plan.axes.len());
    let packed =
        [0, plan.inputs].into_iter().filter(|&operand| tiles::needs_packing(&plan, &tiling, operand)).count();
    if tiles::is_plain(program) && packed > 0 {
        let (whole, grain) =
            (copy_of(&plan, |axis| tiling.axes[axis].tile), tiles::per_task(program, &tiling, packed));
        return Box::new(Copying { plan, tiling, count, grain, whole });
    }
    Box::new(Mapping { schedule: Schedule::new(program, plan, tiling), count })
}

struct Mapping {
    schedule: Schedule,
    /// The number of tiles.
    count: usize,
}

impl Kernel for Mapping {
    unsafe fn run(&self, call: &Call<'_>) -> Result<()> {
        let (schedule, scalars) = (&self.schedule, call.primitive.scalars());
        let mut starts = [Address::NOWHERE; _];
        schedule.plan.locate(call.inputs, call.outputs, &mut starts);
        let pace = &schedule.pace(&starts);
        if self.count == 1 && !pace.is_streamed {
            // SAFETY: the call is valid, and this is its one tile.
            with_evaluator(schedule, pace, scalars, 0, |evaluator, _| unsafe {
                evaluator.compute(At::Only(&starts))
            });
            return Ok(());
        }
        threads::for_each_range(self.count, schedule.grain, &|tiles| {
            with_evaluator(schedule, pace, scalars, 0, |evaluator, _| {
                let mut cursor = Cursor::new(&schedule.plan, &schedule.tiling, &starts, tiles.start);
                for _ in tiles {
                    // SAFETY: the call is valid, and the tasks divide its tiles between them.
                    unsafe { evaluator.compute(At::Cursor(&cursor)) };
                    cursor.advance();
                }
            });
            if pace.is_streamed {
                streaming::finish();
            }
        });
        Ok(())
    }
}

/// A plain copy goes straight from the input to the output, with no packed form between.
struct Copying {
    plan: Plan,
    tiling: Tiling,
    /// The number of tiles, and the fewest that are worth a task.
    count: usize,
    grain: usize,
    /// The copy of a whole tile.
    whole: BoxCopy,
}

fn copy_of(plan: &Plan, extent: impl Fn(usize) -> usize) -> BoxCopy {
    let side = |axis: usize| {
        let strides = &plan.axes[axis].strides;
        Side { extent: extent(axis), to: strides[plan.inputs], from: strides[0] }
    };
    BoxCopy::new(plan.sizes[0].into(), (0..plan.axes.len()).map(side).collect())
}

impl Copying {
    /// # Safety
    /// The loops of a valid call begin at `starts`, and no other thread has these tiles.
    unsafe fn copy(&self, starts: &Addresses, tiles: Range<usize>) {
        let mut cursor = Cursor::new(&self.plan, &self.tiling, starts, tiles.start);
        for _ in tiles {
            let (to, from) = (cursor.addresses[self.plan.inputs].0, cursor.addresses[0].0);
            let is_whole =
                self.tiling.axes.iter().enumerate().all(|(axis, cut)| cursor.extent(axis) == cut.tile);
            let copy = if is_whole { &self.whole } else { &copy_of(&self.plan, |axis| cursor.extent(axis)) };
            // SAFETY: the tile is part of both operands.
            unsafe { copy.run(to, from) };
            cursor.advance();
        }
    }
}

impl Kernel for Copying {
    unsafe fn run(&self, call: &Call<'_>) -> Result<()> {
        let starts = self.plan.starts(call.inputs, call.outputs);
        let (to, from) = (starts[self.plan.inputs], starts[0]);
        // SAFETY: the call is valid, so an input that overlaps the output is the output, and then there is nothing to do.
        unsafe {
            match self.count {
                _ if to == from => {}
                1 => self.whole.run(to.0, from.0),
                count => threads::for_each_range(count, self.grain, &|tiles| self.copy(&starts, tiles)),
            }
        }
        Ok(())
    }
}
