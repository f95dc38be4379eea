//! Running a schedule on one tile after another.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndium_core::plan::Cursor;
use ndium_core::{Address, MAX_INPUTS, MAX_STEPS, Step};
use smallvec::SmallVec;

use super::schedule::Schedule;
use super::streaming;
use crate::kernels::strided::{self, Side};

/// How many bytes ahead of a stencil's leading view its memory is fetched.
const AHEAD: usize = 8 << 10;

/// Where one input's elements are for the current tile.
#[derive(Clone, Copy)]
struct Feed {
    step: u8,
    input: u8,
    /// The first line, and the distance to the next.
    start: *mut u8,
    line_stride: isize,
    /// The distance between the elements of a line: their size, or 0 if one stands for all.
    stride: u8,
    /// If the input is staged, which tile its packed copy holds. A broadcast one may never change.
    holds: Option<(Address, (usize, usize))>,
}

/// An evaluator's tables. They are lent to it, since they are too large to be moved for nothing.
pub struct Places {
    feeds: [MaybeUninit<Feed>; MAX_INPUTS],
    values: [MaybeUninit<*mut u8>; MAX_STEPS],
}

impl Places {
    pub const UNSET: Places =
        Places { feeds: [MaybeUninit::uninit(); _], values: [MaybeUninit::uninit(); _] };
}

/// One thread's registers and packed copies.
pub struct Evaluator<'a> {
    schedule: &'a Schedule<'a>,
    feeds: &'a mut [Feed],
    /// Where each step's values are, for the current run.
    values: &'a mut [MaybeUninit<*mut u8>; MAX_STEPS],
}

impl<'a> Evaluator<'a> {
    /// The bytes of scratch memory that an evaluator needs.
    #[inline]
    pub fn scratch_bytes(schedule: &Schedule<'_>) -> usize {
        let staged = (0..schedule.tiling.plan.inputs).filter(|input| schedule.staged >> input & 1 != 0);
        let packed: usize = staged.map(|input| packed_bytes(schedule, input)).sum();
        packed + if schedule.registers > 0 { schedule.registers * schedule.register_bytes() } else { 0 }
    }

    /// Lays the evaluator out in `scratch`, which is not touched yet.
    #[inline(always)]
    pub fn new(schedule: &'a Schedule<'a>, places: &'a mut Places, mut scratch: *mut u8) -> Evaluator<'a> {
        let (Places { feeds, values }, mut inputs) = (places, 0);
        for (index, &(step, _)) in schedule.program.steps().iter().enumerate() {
            match step {
                Step::Scalar(scalar) => {
                    values[index].write(schedule.program.scalars()[usize::from(scalar)].as_ptr().cast_mut());
                }
                Step::Input(input) => {
                    let line_stride = line_stride(schedule, input.into());
                    let is_repeated = schedule.repeated >> input & 1 != 0;
                    let stride = if is_repeated { 0 } else { schedule.tiling.plan.sizes[usize::from(input)] };
                    feeds[inputs].write(Feed {
                        step: index as u8,
                        input,
                        start: scratch,
                        line_stride,
                        stride,
                        holds: None,
                    });
                    inputs += 1;
                    if schedule.staged >> input & 1 != 0 {
                        scratch = scratch.wrapping_add(packed_bytes(schedule, input.into()));
                    }
                }
                _ => {}
            }
        }
        if let Some((_, earlier @ [_, ..])) = schedule.calls.split_last() {
            let size = schedule.register_bytes();
            for call in earlier {
                values[usize::from(call.result)]
                    .write(scratch.wrapping_add(usize::from(call.register) * size));
            }
        }
        // SAFETY: this many were written above.
        let feeds = unsafe { std::slice::from_raw_parts_mut(feeds.as_mut_ptr().cast(), inputs) };
        Evaluator { schedule, feeds, values }
    }

    /// Turns to the cursor's tile, which has the given numbers of lines and of elements in each.
    ///
    /// # Safety
    /// The plan's inputs and the scratch memory are valid.
    #[inline]
    pub unsafe fn load(&mut self, cursor: &Cursor<'_>, shape: (usize, usize)) {
        for feed in &mut *self.feeds {
            let input = usize::from(feed.input);
            let address = cursor.address(input);
            if self.schedule.staged >> input & 1 == 0 {
                feed.start = address.0;
            } else if feed.holds.replace((address, shape)) != Some((address, shape)) {
                let size = self.schedule.tiling.plan.sizes[input].into();
                // SAFETY: the tile is part of the input, and the packed copy has room for a whole one.
                unsafe {
                    strided::copy(size, feed.start, address.0, &mut packing(self.schedule, cursor, input))
                };
            }
        }
    }

    /// Where the results for the loaded tile are, if there are no calls because they are an input as it is.
    #[inline]
    pub fn input(&self) -> *const u8 {
        let last = self.schedule.program.steps().len() - 1;
        self.feeds
            .iter()
            .find(|feed| usize::from(feed.step) == last)
            .expect("the last step is an input")
            .start
    }

    /// Writes a part of one line of the loaded tile, a register's worth at a time. `flag` is for the last kernel.
    ///
    /// # Safety
    /// The tile has such a line, and `out` is where the results of all of it go.
    #[inline]
    pub unsafe fn store(&mut self, line: usize, part: Range<usize>, out: *mut u8, flag: u8) {
        let (size, mut first) = (self.schedule.program.result().size(), part.start);
        while first < part.end {
            let len = self.schedule.piece.min(part.end - first);
            // SAFETY: the caller's conditions.
            unsafe { self.run(line, first, len, out.add(first * size), flag) };
            first += len;
        }
    }

    /// Computes `len` elements of one line of the loaded tile, from number `first`.
    ///
    /// # Safety
    /// The tile has such a line, and `out` and the registers have room for the elements.
    #[inline]
    unsafe fn run(&mut self, line: usize, first: usize, len: usize, out: *mut u8, flag: u8) {
        for feed in &*self.feeds {
            self.values[usize::from(feed.step)].write(
                feed.start
                    .wrapping_offset(line as isize * feed.line_stride)
                    .wrapping_add(first * usize::from(feed.stride)),
            );
        }
        // SAFETY: a step's place is set by `new` or just above, and its values by an earlier call.
        unsafe {
            let value = |step: u8| self.values[usize::from(step) % MAX_STEPS].assume_init();
            let Some((last, earlier)) = self.schedule.calls.split_last() else { return };
            for call in earlier {
                let ([a, b, c], len) = (call.arguments, if call.uniform { 1 } else { len });
                (call.kernel)(value(call.result), value(a), value(b), value(c), len, call.repeated);
            }
            if let Some(step) = self.schedule.leader {
                let size = self.schedule.program.steps()[usize::from(step)].1.size();
                streaming::fetch(value(step).wrapping_add(AHEAD), len * size);
            }
            let [a, b, c] = last.arguments;
            (last.kernel)(out, value(a), value(b), value(c), len, last.repeated | flag);
        }
    }
}

/// The size of a packed copy of a tile of `operand`.
#[inline]
pub fn packed_bytes(schedule: &Schedule<'_>, operand: usize) -> usize {
    (schedule.tiling.packed_len() * usize::from(schedule.tiling.plan.sizes[operand])).next_multiple_of(64)
}

/// The distance between lines where the kernels see `operand`: in its packed copy, or in itself.
#[inline]
pub fn line_stride(schedule: &Schedule<'_>, operand: usize) -> isize {
    let tiling = schedule.tiling;
    tiling.lines.map_or(0, |axis| match schedule.staged >> operand & 1 {
        0 => tiling.plan.axes[axis].strides[operand],
        _ => (tiling.axes[axis].pitch * usize::from(tiling.plan.sizes[operand])) as isize,
    })
}

/// The cursor's tile, as a copy from `operand` to its packed form.
#[inline]
pub fn packing(schedule: &Schedule<'_>, cursor: &Cursor<'_>, operand: usize) -> SmallVec<[Side; 4]> {
    let tiling = schedule.tiling;
    let size = usize::from(tiling.plan.sizes[operand]);
    let side = |(axis, cut): (usize, &ndium_core::plan::TiledAxis)| Side {
        extent: cursor.extent(axis),
        to: (cut.pitch * size) as isize,
        from: tiling.plan.axes[axis].strides[operand],
    };
    let mut sides: SmallVec<[Side; 4]> = tiling.axes.iter().enumerate().map(side).collect();
    sides.sort_unstable_by_key(|side| std::cmp::Reverse(side.to));
    sides
}
