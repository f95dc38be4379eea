//! Cutting a plan's loops into tiles.
//!
//! A tile is some *lines*, each one *run* of elements that a kernel takes in a single call. A run is
//! a piece of one long row, or several short rows packed together, as in `[N, 3] + [3]`. The lines
//! follow the axis on which a transposed operand is contiguous, as in `a + b.t()`, so that every
//! cache line fetched from it is used whole.

use std::ops::Range;

use ndium_host::tuning::engine::{LONG_ROW, SHORTEST_IN_PLACE, TRANSPOSED_LINES, TRANSPOSED_RUN};
use smallvec::SmallVec;

use super::{Axis, Plan};

/// How one of the plan's axes is cut.
#[derive(Clone, Copy, Debug)]
pub struct TiledAxis {
    /// The extent of a whole tile along this axis. The last tile may be shorter.
    pub tile: usize,
    /// The extent of the loop.
    pub extent: usize,
    /// The distance between neighbours along this axis in a packed copy of the tile, in elements.
    pub pitch: usize,
}

impl TiledAxis {
    fn cut(self, tile: usize, pitch: usize) -> TiledAxis {
        TiledAxis { tile: tile.min(self.extent), pitch, ..self }
    }

    /// The number of tiles along it.
    #[inline]
    pub(super) fn tiles(self) -> usize {
        if self.tile == self.extent { 1 } else { self.extent.div_ceil(self.tile) }
    }
}

/// How a plan is cut into tiles, which are numbered in the order of its loops.
#[derive(Debug)]
pub struct Tiling {
    /// How each loop is cut.
    pub axes: SmallVec<[TiledAxis; 2]>,
    /// The axis along which a tile has several lines.
    pub lines: Option<usize>,
    /// The length of a whole run.
    pub run: usize,
}

impl Tiling {
    /// Tiles for a map, with runs of at most `capacity` elements.
    ///
    /// A row of `long_row` elements repays a kernel call of its own, so it is packed with others only where that
    /// takes no copying.
    pub fn for_map(plan: &Plan, capacity: usize, long_row: usize) -> Tiling {
        let crossing = crossing_axis(plan);
        let capacity = crossing.map_or(capacity, |(_, size)| capacity.min(TRANSPOSED_RUN / size));
        let mut tiling = Tiling::pack(plan, (0..plan.axes.len()).rev(), capacity, long_row, plan.inputs);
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
            tiling.axes[axis] = tiling.axes[axis].cut(count, pitch);
            tiling.lines = Some(axis);
        }
        tiling
    }

    /// Tiles for a reduction: single runs, which hold a kept-by-reduced matrix or its transpose.
    pub fn for_reduction(plan: &Plan, capacity: usize) -> Tiling {
        let (outer, inner) = matrix_axes(plan);
        Tiling::pack(plan, outer.chain(inner).rev(), capacity, LONG_ROW, 0)
    }

    /// Such tiles for one input, if the rows of that matrix are its own. They are lines, and need no packing.
    pub fn for_reduction_in_place(plan: &Plan, capacity: usize) -> Option<Tiling> {
        let (outer, inner) = matrix_axes(plan);
        let ([row], Some(lines)) = (&plan.axes[inner.clone()], outer.last()) else { return None };
        if row.extent < SHORTEST_IN_PLACE || row.strides[0] != plan.sizes[0].into() {
            return None;
        }
        let mut tiling = Tiling::pack(plan, inner, capacity, LONG_ROW, 0);
        // Combining several rows at once spares passes over the outputs, and reads memory at several places.
        let count = (capacity / tiling.run).max(if plan.kept_is_fastest { 4 } else { 1 });
        tiling.axes[lines] = tiling.axes[lines].cut(count, tiling.run);
        Some(Tiling { lines: Some(lines), ..tiling })
    }

    /// Tiles of at most `capacity` elements that extend along the two innermost axes alone.
    pub fn by_rows(plan: &Plan, capacity: usize) -> Tiling {
        let mut tiling =
            Tiling::pack(plan, (0..plan.axes.len()).rev().take(1), capacity, LONG_ROW, plan.inputs);
        if let Some(axis) = plan.axes.len().checked_sub(2) {
            tiling.axes[axis] = tiling.axes[axis].cut(capacity / tiling.run, tiling.run);
            tiling.lines = Some(axis);
        }
        tiling
    }

    /// Fills a run with whole axes, innermost first, and then a part of one more.
    fn pack(
        plan: &Plan,
        innermost_first: impl Iterator<Item = usize>,
        capacity: usize,
        long_row: usize,
        guide: usize,
    ) -> Self {
        let axes =
            plan.axes.iter().map(|axis| TiledAxis { tile: 1, extent: axis.extent, pitch: 0 }).collect();
        let mut tiling = Tiling { axes, lines: None, run: 1 };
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
            tiling.axes[index] = tiling.axes[index].cut(tile, run);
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
        self.axes[axes].iter().map(|axis| axis.tiles()).product()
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

    /// Whether each element of a run lies `spacing` bytes after the one before it, in `operand`.
    #[inline]
    pub fn is_evenly_spaced(&self, plan: &Plan, operand: usize, spacing: usize) -> bool {
        self.axes.iter().zip(&plan.axes).enumerate().all(|(index, (cut, axis))| {
            cut.tile == 1
                || self.lines == Some(index)
                || axis.strides[operand] == (cut.pitch * spacing) as isize
        })
    }
}

/// The axes along which a reduction's tile may have its rows, and its columns.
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
fn crossing_axis(plan: &Plan) -> Option<(usize, usize)> {
    let (inner, outer) = plan.axes.split_last()?;
    (0..plan.inputs).find_map(|input| {
        let pace = |index: usize| outer[index].strides[input].unsigned_abs();
        let fastest = (0..outer.len()).filter(|&index| pace(index) != 0).min_by_key(|&index| pace(index))?;
        (pace(fastest) < inner.strides[input].unsigned_abs()).then_some((fastest, plan.sizes[input].into()))
    })
}
