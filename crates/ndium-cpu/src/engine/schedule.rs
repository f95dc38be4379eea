//! A program made ready for one plan: all that its runs share, whatever their addresses.

use ndium_core::plan::{Addresses, Plan, Tile, Tiling};
use ndium_core::{Action, Program};
use ndium_host::streaming::LINE;
use ndium_host::tuning::engine::STENCIL_NEAR;
use smallvec::SmallVec;

use super::calls::{Call, Calls};
use super::{REGISTER_BYTES, streaming, tiles};
use crate::kernels::strided::{BoxCopy, Side};

/// Where the kernels find an input's elements, or put an output's.
pub struct Feed {
    pub slot: u8,
    pub operand: u8,
    /// The distance between the elements of a line: their size, or 0 if one stands for all.
    pub stride: u8,
    /// The distance between lines.
    pub line_stride: isize,
    /// Where in the working memory a tile's elements are, unless they are used where they lie.
    pub buffer: Option<usize>,
    /// What moves a whole tile into that buffer or out of it. A reduced output needs nothing to.
    pub packing: Option<Box<BoxCopy>>,
}

pub struct Schedule {
    pub plan: Plan,
    pub tiling: Tiling,
    /// The size of a whole tile.
    pub tile: Tile,
    /// The fewest tiles worth a task of their own.
    pub grain: usize,
    pub calls: Vec<Call>,
    /// The inputs, and then the outputs. A reduction of an input as it lies has no feed of its own.
    pub feeds: Vec<Feed>,
    /// The number of feeds that are inputs.
    pub inputs: usize,
    /// The slot and the number of each scalar.
    pub scalars: Vec<(u8, u8)>,
    /// The slot and the register of each result that is kept in one.
    pub temporaries: Vec<(u8, u8)>,
    pub registers: usize,
    /// The size of all the feeds' buffers.
    pub buffer_bytes: usize,
    widest: usize,
    /// Whether there is one output, which is large and stored in long runs.
    may_stream: bool,
}

/// How one run goes through memory, which depends on where its operands are.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The most elements that go through the calls at once.
    pub piece: usize,
    /// The size of each register.
    pub register_bytes: usize,
    /// Whether the results are stored past the caches.
    pub is_streamed: bool,
    /// The feed that reads the foremost of several shifted views of one array, if that is to be fetched ahead.
    pub leader: Option<u8>,
}

impl Schedule {
    pub fn new(program: &Program, plan: Plan, tiling: Tiling) -> Schedule {
        let mut calls = Calls::new(program, |input| tiling.is_evenly_spaced(&plan, input, 0));
        let mut schedule = Schedule {
            tile: Tile::whole(&plan, &tiling),
            plan,
            tiling,
            grain: 0,
            calls: Vec::new(),
            feeds: Vec::with_capacity(4),
            inputs: 0,
            scalars: Vec::new(),
            temporaries: Vec::new(),
            registers: 0,
            buffer_bytes: 0,
            widest: tiles::widest(program),
            may_stream: false,
        };
        for (slot, step) in (0..).zip(program.steps()) {
            match step.action() {
                Action::Scalar(index) => schedule.scalars.push((slot, index as u8)),
                Action::Input(input) => schedule.add_feed(
                    slot,
                    input,
                    if calls.is_uniform(slot) { 0 } else { step.dtype().size() },
                    false,
                ),
                _ => {}
            }
        }
        schedule.inputs = schedule.feeds.len();
        for (index, output) in program.outputs().iter().enumerate() {
            let is_reduced = output.reduction.is_some();
            if !(is_reduced && tiles::is_plain(program) && !calls.is_uniform(0)) {
                let slot = calls.output(index, output.step);
                schedule.add_feed(slot, schedule.plan.inputs + index, output.dtype.size(), is_reduced);
            }
        }
        let packed = schedule.feeds.iter().filter(|feed| feed.packing.is_some()).count();
        schedule.grain = tiles::per_task(program, &schedule.tiling, packed);
        schedule.may_stream = matches!(&schedule.feeds[schedule.inputs..], [output] if output.buffer.is_none())
            && schedule.suits_streaming();
        schedule.registers = calls.assign_registers();
        schedule.temporaries =
            calls.list.iter().filter_map(|call| Some((call.result, call.register?))).collect();
        schedule.calls = calls.list;
        schedule
    }

    fn add_feed(&mut self, slot: u8, operand: usize, stride: usize, is_reduced: bool) {
        let is_packed = !is_reduced && tiles::needs_packing(&self.plan, &self.tiling, operand);
        let buffer = (is_packed || is_reduced).then_some(self.buffer_bytes);
        self.buffer_bytes += buffer.map_or(0, |_| (self.tiling.packed_len() * stride).next_multiple_of(64));
        let line_stride = self.tiling.lines.map_or(0, |axis| match buffer {
            None => self.plan.axes[axis].strides[operand],
            Some(_) => (self.tiling.axes[axis].pitch * stride) as isize,
        });
        let packing = is_packed.then(|| Box::new(self.packing(operand, |axis| self.tiling.axes[axis].tile)));
        self.feeds.push(Feed {
            slot,
            operand: operand as u8,
            stride: stride as u8,
            line_stride,
            buffer,
            packing,
        });
    }

    /// The copy of a tile with these extents from an input to its packed form, or from that to an output.
    pub fn packing(&self, operand: usize, extent: impl Fn(usize) -> usize) -> BoxCopy {
        let size = usize::from(self.plan.sizes[operand]);
        let side = |axis: usize| Side {
            extent: extent(axis),
            to: (self.tiling.axes[axis].pitch * size) as isize,
            from: self.plan.axes[axis].strides[operand],
        };
        let mut sides: SmallVec<[Side; 4]> = (0..self.plan.axes.len()).map(side).collect();
        sides.sort_unstable_by_key(|side| std::cmp::Reverse(side.to));
        if operand >= self.plan.inputs {
            sides.iter_mut().for_each(Side::reverse);
        }
        BoxCopy::new(size, sides)
    }

    fn suits_streaming(&self) -> bool {
        let (plan, written) = (&self.plan, usize::from(self.plan.sizes[self.plan.inputs]));
        let whole = (0..plan.inputs).filter(|&input| plan.axes.iter().all(|axis| axis.strides[input] != 0));
        // A run's ends are stored in the usual way unless they fill their lines, and that takes a longer run to repay.
        let run = self.tiling.run * written;
        run >= if run.is_multiple_of(LINE) { 1 << 10 } else { 4 << 10 }
            && streaming::suits(
                plan.iterations(),
                [whole.map(|input| usize::from(plan.sizes[input])).sum(), written],
            )
    }

    /// The pace of a run whose loops begin at `starts`.
    #[inline(always)]
    pub fn pace(&self, starts: &Addresses) -> Pace {
        let is_streamed = self.may_stream && !starts[..self.plan.inputs].contains(&starts[self.plan.inputs]);
        let leader = if is_streamed { self.leader(starts) } else { None };
        // Short pieces keep the fetching of every input going at once.
        let bytes = match (is_streamed, leader) {
            (false, _) => REGISTER_BYTES,
            (true, Some(_)) => REGISTER_BYTES / 2,
            (true, None) => REGISTER_BYTES / 4,
        };
        let piece = if self.registers > 0 {
            self.tiling.run.min(bytes >> self.widest.trailing_zeros())
        } else {
            usize::MAX
        };
        let register_bytes = if self.registers > 0 { (piece * self.widest).next_multiple_of(64) } else { 0 };
        Pace { piece, register_bytes, is_streamed, leader }
    }

    /// In a stencil one view meets new memory and the rest follow, which the processor's own prefetching takes badly.
    fn leader(&self, starts: &Addresses) -> Option<u8> {
        let start = |feed: usize| starts[usize::from(self.feeds[feed].operand)].0.addr();
        let feeds = || {
            (0..self.inputs).filter(|&feed| self.feeds[feed].buffer.is_none() && self.feeds[feed].stride > 0)
        };
        let is_followed = |&feed: &usize| {
            feeds().any(|other| (1..STENCIL_NEAR).contains(&start(feed).wrapping_sub(start(other))))
        };
        feeds().filter(is_followed).max_by_key(|&feed| start(feed)).map(|feed| feed as u8)
    }
}
