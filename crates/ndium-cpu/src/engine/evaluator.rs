//! Running a schedule on one tile after another.

use std::mem::MaybeUninit;
use std::ops::Range;

use ndium_core::plan::{Addresses, Cursor, Tile};
use ndium_core::{Address, MAX_INPUTS, MAX_OUTPUTS, Scalar};
use ndium_host::tuning::engine::STENCIL_AHEAD;

use super::schedule::{Feed, Pace, Schedule};
use super::scratch::with_scratch;
use super::streaming;

/// Which tile is meant. A call that has only one needs no cursor to find it.
#[derive(Clone, Copy)]
pub enum At<'a> {
    Only(&'a Addresses),
    Cursor(&'a Cursor<'a>),
}

impl At<'_> {
    /// Where the tile starts in an operand.
    #[inline(always)]
    pub fn address(self, operand: usize) -> Address {
        match self {
            At::Only(starts) => starts[operand],
            At::Cursor(cursor) => cursor.addresses[operand],
        }
    }

    /// Its extent along one of the loops.
    #[inline(always)]
    pub fn extent(self, schedule: &Schedule, axis: usize) -> usize {
        match self {
            At::Only(_) => schedule.tiling.axes[axis].tile,
            At::Cursor(cursor) => cursor.extent(axis),
        }
    }
}

/// A feed's place in the current tile.
#[derive(Clone, Copy)]
struct Place {
    /// Where the kernels find its first line.
    start: *mut u8,
    /// The tile of the input that its buffer holds. A broadcast one may never change.
    holds: Option<Address>,
}

/// One thread's registers and packed copies.
pub struct Evaluator<'a> {
    schedule: &'a Schedule,
    pace: &'a Pace,
    /// The size of the tile that is loaded.
    pub tile: Tile,
    places: &'a mut [Place],
    /// Where each slot's values are, for the current piece.
    values: &'a mut [MaybeUninit<*mut u8>; 256],
}

/// Lends `work` an evaluator, and `spare` bytes of working memory that start on a cache line.
#[inline(always)]
pub fn with_evaluator(
    schedule: &Schedule,
    pace: &Pace,
    scalars: &[Scalar],
    spare: usize,
    work: impl FnOnce(&mut Evaluator<'_>, *mut u8),
) {
    with_scratch(
        spare + schedule.buffer_bytes + schedule.registers * pace.register_bytes,
        #[inline(always)]
        |scratch| {
            let (mut places, mut values) =
                ([MaybeUninit::uninit(); MAX_INPUTS + MAX_OUTPUTS], [MaybeUninit::uninit(); _]);
            let buffers = scratch.wrapping_add(spare);
            for (place, feed) in places.iter_mut().zip(&schedule.feeds) {
                place.write(Place { start: buffers.wrapping_add(feed.buffer.unwrap_or(0)), holds: None });
            }
            for &(slot, index) in &schedule.scalars {
                values[usize::from(slot)] = MaybeUninit::new(scalars[usize::from(index)].as_ptr().cast_mut());
            }
            let registers = buffers.wrapping_add(schedule.buffer_bytes);
            for &(slot, register) in &schedule.temporaries {
                let offset = usize::from(register) * pace.register_bytes;
                values[usize::from(slot)].write(registers.wrapping_add(offset));
            }
            // SAFETY: a place was written above for each feed, of which a program has no more than there is room for.
            let places =
                unsafe { std::slice::from_raw_parts_mut(places.as_mut_ptr().cast(), schedule.feeds.len()) };
            work(
                &mut Evaluator { schedule, pace, tile: schedule.tile, places, values: &mut values },
                scratch,
            );
        },
    );
}

impl Evaluator<'_> {
    /// Computes a tile. Its stored outputs are written, and its reduced ones are left for [`Evaluator::values`].
    ///
    /// # Safety
    /// The tile is one of a valid call of the schedule, and no other thread has it.
    #[inline(always)]
    pub unsafe fn compute(&mut self, at: At<'_>) {
        let schedule = self.schedule;
        if let At::Cursor(cursor) = at
            && std::mem::replace(&mut self.tile, cursor.tile()) != self.tile
        {
            self.places.iter_mut().for_each(|place| place.holds = None);
        }
        let (inputs, outputs) = schedule.feeds.split_at(schedule.inputs);
        let (tile, is_whole) = (self.tile, matches!(at, At::Only(_)) || self.tile == schedule.tile);
        // SAFETY: the tile is part of the operand, and its buffer has room for a whole one.
        let copy = |feed: &Feed, to: *mut u8, from: *const u8| unsafe {
            match &feed.packing {
                Some(whole) if is_whole => whole.run(to, from),
                Some(_) => {
                    schedule.packing(feed.operand.into(), |axis| at.extent(schedule, axis)).run(to, from)
                }
                None => {}
            }
        };
        for (index, (place, feed)) in self.places.iter_mut().zip(&schedule.feeds).enumerate() {
            let address = at.address(feed.operand.into());
            if feed.buffer.is_none() {
                place.start = address.0;
            } else if index < inputs.len() && place.holds.replace(address) != Some(address) {
                copy(feed, place.start, address.0);
            }
        }
        for line in 0..if outputs.is_empty() { 0 } else { tile.lines } {
            // SAFETY: the tile has this line, and every feed's place is set.
            unsafe { if self.pace.is_streamed { self.stream(line) } else { self.run(line, 0..tile.run, 0) } }
        }
        for (index, feed) in outputs.iter().enumerate() {
            let place = self.places[inputs.len() + index];
            if feed.buffer.is_some() {
                copy(feed, at.address(feed.operand.into()).0, place.start);
            }
        }
    }

    /// Where the values of reduced output number `index` are, and the distance between their lines if they have several.
    #[inline(always)]
    pub fn values(&self, index: usize) -> (*const u8, Option<isize>) {
        let feed = (self.schedule.inputs + index).min(self.places.len() - 1);
        (self.places[feed].start, self.schedule.tiling.lines.map(|_| self.schedule.feeds[feed].line_stride))
    }

    /// [`Evaluator::run`] for a whole line of the only output, of which whole cache lines are stored past the caches.
    #[inline(never)]
    unsafe fn stream(&mut self, line: usize) {
        let output = &self.schedule.feeds[self.schedule.inputs];
        let to = self.places[self.schedule.inputs].start.wrapping_offset(line as isize * output.line_stride);
        for (part, flag) in streaming::parts(to, self.tile.run, output.stride.into()) {
            // SAFETY: the caller's conditions, and the parts are within the line.
            unsafe { self.run(line, part, flag) };
        }
    }

    /// Computes a part of one line, a register's worth at a time. `flag` is for the kernel that writes an output.
    ///
    /// # Safety
    /// The loaded tile has such a line.
    #[inline(always)]
    unsafe fn run(&mut self, line: usize, mut part: Range<usize>, flag: u8) {
        while !part.is_empty() {
            let len = self.pace.piece.min(part.len());
            for (place, feed) in self.places.iter().zip(&self.schedule.feeds) {
                let offset =
                    line as isize * feed.line_stride + (part.start * usize::from(feed.stride)) as isize;
                self.values[usize::from(feed.slot)].write(place.start.wrapping_offset(offset));
            }
            // SAFETY: each slot is a scalar's, a register's or a feed's, so its place is set, and it has room for a piece.
            // Each argument's values are there by an earlier call if they were not before.
            unsafe {
                let value = |slot: u8| self.values[usize::from(slot)].assume_init();
                for call in &self.schedule.calls {
                    let ([a, b, c], len) = (call.arguments, if call.uniform { 1 } else { len });
                    let flag = if call.register.is_none() { flag } else { 0 };
                    if let (Some(feed), None) = (self.pace.leader, call.register) {
                        let Feed { slot, stride, .. } = self.schedule.feeds[usize::from(feed)];
                        streaming::fetch(value(slot).wrapping_add(STENCIL_AHEAD), len * usize::from(stride));
                    }
                    (call.kernel)(
                        value(call.result),
                        value(a),
                        value(b),
                        value(c),
                        len,
                        call.repeated | flag,
                    );
                }
            }
            part.start += len;
        }
    }
}
