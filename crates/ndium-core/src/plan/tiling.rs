//! Cutting a plan's loops into tiles.
//!
//! A tile is some *lines*, each one *run* of elements that a kernel takes in a single call. A run is
//! a piece of one long row, or several short rows packed together, as in `[N, 3] + [3]`. The lines
//! follow the axis on which a transposed operand is contiguous, as in `a + b.t()`, so that every
//! cache line fetched from it is used whole.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Axis, OUTPUT, PerOperand, Plan};
use crate::Address;

/// In a reduction, a row of this many elements repays a tile of its own.
const LONG_ROW: usize = 256;

/// A shorter row does not fill the registers of a reduction's kernel.
const SHORTEST_IN_PLACE: usize = 32;

/// A transposed tile's lines and runs, in bytes of the transposed operand. Measured on Zen 5.
const TRANSPOSED_LINES: usize = 512;
const TRANSPOSED_RUN: usize = 2048;

/// How one of the plan's axes is cut.
#[derive(Clone, Copy, Debug)]
pub struct TiledAxis {
    /// The extent of a whole tile along this axis. The last tile may be shorter.
    pub tile: usize,
    /// The distance between neighbours along this axis in a packed copy of the tile, in elements.
    pub pitch: usize,
}

/// A plan, cut into tiles that are numbered in the order of its loops.
#[derive(Debug)]
pub struct Tiling<'p> {
    /// The loops that are cut.
    pub plan: &'p Plan,
    /// How each is cut.
    pub axes: SmallVec<[TiledAxis; 4]>,
    /// The axis along which a tile has several lines.
    pub lines: Option<usize>,
    /// The length of a whole run.
    pub run: usize,
}

impl<'p> Tiling<'p> {
    /// Tiles for a map, with runs of at most `capacity` elements.
    ///
    /// A row of `long_row` elements repays a kernel call of its own, so it is packed with others only where that
    /// takes no copying.
    #[inline]
    pub fn for_map(plan: &'p Plan, capacity: usize, long_row: usize) -> Tiling<'p> {
        let crossing = crossing_axis(plan);
        let capacity = crossing.map_or(capacity, |(_, size)| capacity.min(TRANSPOSED_RUN / size));
        let mut tiling = Tiling::pack(plan, (0..plan.axes.len()).rev(), capacity, long_row, OUTPUT);
        let lines = match crossing {
            Some((axis, size)) if tiling.axes[axis].tile == 1 => Some((axis, TRANSPOSED_LINES / size)),
            // Otherwise lines only spread the cost of finding a tile over more elements.
            _ => {
                tiling.axes.iter().rposition(|axis| axis.tile == 1).map(|axis| (axis, capacity / tiling.run))
            }
        };
        if let Some((axis, count @ 2..)) = lines {
            // The padding keeps the lines of a packed copy out of each other's cache sets.
            let pitch = tiling.run.next_multiple_of(16) + 16;
            tiling.axes[axis] = TiledAxis { tile: count.min(plan.axes[axis].extent), pitch };
            tiling.lines = Some(axis);
        }
        tiling
    }

    /// Tiles for a reduction: single runs, which hold a kept-by-reduced matrix or its transpose.
    #[inline]
    pub fn for_reduction(plan: &'p Plan, capacity: usize) -> Tiling<'p> {
        let (outer, inner) = matrix_axes(plan);
        Tiling::pack(plan, outer.chain(inner).rev(), capacity, LONG_ROW, 0)
    }

    /// Such tiles for one input, if the rows of that matrix are its own. They are lines, and need no packing.
    #[inline]
    pub fn for_reduction_in_place(plan: &'p Plan, capacity: usize) -> Option<Tiling<'p>> {
        let (outer, inner) = matrix_axes(plan);
        let ([row], Some(lines)) = (&plan.axes[inner.clone()], outer.last()) else { return None };
        if row.extent < SHORTEST_IN_PLACE || row.strides[0] != plan.sizes[0].into() {
            return None;
        }
        let mut tiling = Tiling::pack(plan, inner, capacity, LONG_ROW, 0);
        // Combining several rows at once spares passes over the outputs, and reads memory at several places.
        let count = (capacity / tiling.run).max(if plan.kept_is_fastest { 4 } else { 1 });
        tiling.axes[lines] = TiledAxis { tile: count.min(plan.axes[lines].extent), pitch: tiling.run };
        Some(Tiling { lines: Some(lines), ..tiling })
    }

    /// Tiles of at most `capacity` elements that extend along the two innermost axes alone.
    pub fn by_rows(plan: &'p Plan, capacity: usize) -> Tiling<'p> {
        let mut tiling = Tiling::pack(plan, (0..plan.axes.len()).rev().take(1), capacity, LONG_ROW, OUTPUT);
        if let Some(axis) = plan.axes.len().checked_sub(2) {
            let tile = (capacity / tiling.run).min(plan.axes[axis].extent);
            (tiling.axes[axis], tiling.lines) = (TiledAxis { tile, pitch: tiling.run }, Some(axis));
        }
        tiling
    }

    /// Fills a run with whole axes, innermost first, and then a part of one more.
    #[inline]
    fn pack(
        plan: &'p Plan,
        innermost_first: impl Iterator<Item = usize>,
        capacity: usize,
        long_row: usize,
        guide: usize,
    ) -> Self {
        let axes = SmallVec::from_elem(TiledAxis { tile: 1, pitch: 0 }, plan.axes.len());
        let mut tiling = Tiling { plan, axes, lines: None, run: 1 };
        for index in innermost_first {
            let (axis, run) = (&plan.axes[index], tiling.run);
            // Packing is free for an operand that continues its row, or repeats the same one.
            let free = |i: usize| [0, (run * usize::from(plan.sizes[i])) as isize].contains(&axis.strides[i]);
            if run >= long_row && !(0..plan.inputs).chain([guide]).all(free) {
                break;
            }
            let room = capacity / run;
            let tile = match room {
                _ if axis.extent <= room => axis.extent,
                // Whole vectors, where there is room for them.
                16.. => room / 16 * 16,
                _ => room,
            };
            tiling.axes[index] = TiledAxis { tile, pitch: run };
            tiling.run *= tile;
            if tile < axis.extent {
                break;
            }
        }
        tiling
    }

    /// The number of tiles along the given axes.
    #[inline]
    pub fn count(&self, axes: Range<usize>) -> usize {
        axes.map(|axis| self.steps(axis)).product()
    }

    /// The number of elements of a whole tile along the given axes.
    #[inline]
    pub fn len(&self, axes: Range<usize>) -> usize {
        self.axes[axes].iter().map(|axis| axis.tile).product()
    }

    /// The room that a packed copy of a tile needs, in elements.
    #[inline]
    pub fn packed_len(&self) -> usize {
        self.lines.map_or(self.run, |axis| self.axes[axis].tile * self.axes[axis].pitch)
    }

    #[inline]
    fn steps(&self, axis: usize) -> usize {
        let (extent, tile) = (self.plan.axes[axis].extent, self.axes[axis].tile);
        if tile == extent { 1 } else { extent.div_ceil(tile) }
    }

    /// Whether each element of a run lies `spacing` bytes after the one before it, in `operand`.
    #[inline]
    pub fn is_evenly_spaced(&self, operand: usize, spacing: usize) -> bool {
        self.axes.iter().zip(&self.plan.axes).enumerate().all(|(index, (cut, axis))| {
            cut.tile == 1
                || self.lines == Some(index)
                || axis.strides[operand] == (cut.pitch * spacing) as isize
        })
    }

    /// A cursor on tile number `index`.
    #[inline]
    pub fn cursor(&self, mut index: usize) -> Cursor<'_> {
        let mut cursor =
            Cursor { tiling: self, starts: SmallVec::from_elem(0, self.axes.len()), offsets: [0; _] };
        for axis in (0..self.axes.len()).rev() {
            if index == 0 {
                break;
            }
            let steps = self.steps(axis);
            cursor.move_to(axis, index % steps * self.axes[axis].tile);
            index /= steps;
        }
        cursor
    }
}

/// The axes along which a reduction's tile may have its rows, and its columns.
#[inline]
fn matrix_axes(plan: &Plan) -> (Range<usize>, Range<usize>) {
    let (kept, reduced) = (0..plan.kept, plan.kept..plan.axes.len());
    let (outer, inner) = if plan.kept_is_fastest { (reduced, kept) } else { (kept, reduced) };
    let pace = |axis: &Axis| axis.strides[0].unsigned_abs();
    match (&plan.axes[outer.clone()], &plan.axes[inner.clone()]) {
        // The rows lie between the two in memory, as in a sum over the middle axis.
        ([.., rows], [.., next, row]) if pace(rows) < pace(next) && rows.extent * row.extent >= LONG_ROW => {
            (outer, inner.end - 1..inner.end)
        }
        _ => (outer, inner),
    }
}

/// An axis other than the innermost on which an input moves least, with that input's element size.
#[inline]
fn crossing_axis(plan: &Plan) -> Option<(usize, usize)> {
    let (inner, outer) = plan.axes.split_last()?;
    (0..plan.inputs).find_map(|input| {
        let pace = |index: usize| outer[index].strides[input].unsigned_abs();
        let fastest = (0..outer.len()).filter(|&index| pace(index) != 0).min_by_key(|&index| pace(index))?;
        (pace(fastest) < inner.strides[input].unsigned_abs()).then_some((fastest, plan.sizes[input].into()))
    })
}

/// A walk through the tiles.
#[derive(Debug)]
pub struct Cursor<'t> {
    tiling: &'t Tiling<'t>,
    starts: SmallVec<[usize; 4]>,
    offsets: PerOperand<isize>,
}

impl Cursor<'_> {
    #[inline]
    fn move_to(&mut self, axis: usize, start: usize) {
        let plan = self.tiling.plan;
        let distance = start as isize - std::mem::replace(&mut self.starts[axis], start) as isize;
        let strides = &plan.axes[axis].strides;
        for (offset, stride) in self.offsets[..plan.inputs].iter_mut().zip(strides) {
            *offset += distance * stride;
        }
        self.offsets[OUTPUT] += distance * strides[OUTPUT];
    }

    /// Moves to the next tile, or from the last back to the first.
    #[inline]
    pub fn advance(&mut self) {
        for axis in (0..self.starts.len()).rev() {
            let next = self.starts[axis] + self.tiling.axes[axis].tile;
            if next < self.tiling.plan.axes[axis].extent {
                return self.move_to(axis, next);
            }
            if self.starts[axis] != 0 {
                self.move_to(axis, 0);
            }
        }
    }

    /// Where the tile starts in `operand`.
    #[inline]
    pub fn address(&self, operand: usize) -> Address {
        self.tiling.plan.addresses[operand].offset(self.offsets[operand])
    }

    /// This tile's extent along `axis`.
    #[inline]
    pub fn extent(&self, axis: usize) -> usize {
        self.tiling.axes[axis].tile.min(self.tiling.plan.axes[axis].extent - self.starts[axis])
    }

    /// This tile's number of elements along the given axes.
    #[inline]
    pub fn len(&self, axes: Range<usize>) -> usize {
        axes.map(|axis| self.extent(axis)).product()
    }

    /// The number of this tile's lines, and the length of each.
    #[inline]
    pub fn lines_and_run(&self) -> (usize, usize) {
        match self.tiling.lines {
            None => (1, self.len(0..self.starts.len())),
            Some(axis) => (self.extent(axis), self.len(0..axis) * self.len(axis + 1..self.starts.len())),
        }
    }

    /// For a tiling [by rows](Tiling::by_rows): where each row of this tile starts in the given
    /// operands, their strides along it, and its length.
    #[inline]
    pub fn rows<const N: usize>(
        &self,
        operands: [usize; N],
    ) -> impl Iterator<Item = ([Address; N], [isize; N], usize)> {
        let nth_last = |n: usize| match self.starts.len().checked_sub(n) {
            Some(axis) => {
                (self.extent(axis), operands.map(|operand| self.tiling.plan.axes[axis].strides[operand]))
            }
            None => (1, [0; N]),
        };
        let (first, (rows, down), (len, across)) =
            (operands.map(|operand| self.address(operand)), nth_last(2), nth_last(1));
        (0..rows as isize)
            .map(move |row| (std::array::from_fn(|i| first[i].offset(row * down[i])), across, len))
    }

    /// How many turns of the given loops come before this tile.
    #[inline]
    pub fn position(&self, axes: Range<usize>) -> usize {
        axes.fold(0, |position, axis| position * self.tiling.plan.axes[axis].extent + self.starts[axis])
    }
}
