//! Walking through the tiles of a plan, at given addresses.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Addresses, Plan, Tiling};
use crate::Address;

/// The size of one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    /// The number of its lines.
    pub lines: usize,
    /// The length of each.
    pub run: usize,
    /// Its number of elements along the kept loops.
    pub kept: usize,
    /// The same along the reduced loops.
    pub reduced: usize,
}

impl Tile {
    #[inline(always)]
    fn new(plan: &Plan, tiling: &Tiling, extent: impl Fn(usize) -> usize) -> Tile {
        let mut tile = Tile { lines: 1, run: 1, kept: 1, reduced: 1 };
        for axis in 0..tiling.axes.len() {
            *(if tiling.lines == Some(axis) { &mut tile.lines } else { &mut tile.run }) *= extent(axis);
            *(if axis < plan.kept { &mut tile.kept } else { &mut tile.reduced }) *= extent(axis);
        }
        tile
    }

    /// A tile that the end of no loop cuts short, as the first never is.
    pub fn whole(plan: &Plan, tiling: &Tiling) -> Tile {
        Tile::new(plan, tiling, |axis| tiling.axes[axis].tile)
    }
}

/// A position among the tiles.
#[derive(Debug)]
pub struct Cursor<'a> {
    plan: &'a Plan,
    tiling: &'a Tiling,
    /// The iteration of each loop at which the tile starts.
    iterations: SmallVec<[usize; 4]>,
    /// Where it starts in each operand.
    pub addresses: Addresses,
}

impl<'a> Cursor<'a> {
    /// A cursor on tile number `index`, for loops that begin at `starts`.
    #[inline]
    pub fn new(plan: &'a Plan, tiling: &'a Tiling, starts: &Addresses, mut index: usize) -> Cursor<'a> {
        let iterations = SmallVec::from_elem(0, tiling.axes.len());
        let mut cursor = Cursor { plan, tiling, iterations, addresses: *starts };
        for (axis, cut) in tiling.axes.iter().enumerate().rev() {
            if index == 0 {
                break;
            }
            cursor.move_to(axis, index % cut.tiles() * cut.tile);
            index /= cut.tiles();
        }
        cursor
    }

    #[inline]
    fn move_to(&mut self, axis: usize, iteration: usize) {
        let distance = iteration as isize - std::mem::replace(&mut self.iterations[axis], iteration) as isize;
        for (address, stride) in self.addresses.iter_mut().zip(&self.plan.axes[axis].strides) {
            *address = address.offset(distance * stride);
        }
    }

    /// Moves to the next tile, or from the last back to the first.
    #[inline]
    pub fn advance(&mut self) {
        for (axis, cut) in self.tiling.axes.iter().enumerate().rev() {
            let next = self.iterations[axis] + cut.tile;
            if next < cut.extent {
                return self.move_to(axis, next);
            }
            if self.iterations[axis] != 0 {
                self.move_to(axis, 0);
            }
        }
    }

    /// This tile's extent along `axis`.
    #[inline]
    pub fn extent(&self, axis: usize) -> usize {
        let cut = self.tiling.axes[axis];
        cut.tile.min(cut.extent - self.iterations[axis])
    }

    /// This tile's size.
    #[inline]
    pub fn tile(&self) -> Tile {
        Tile::new(self.plan, self.tiling, |axis| self.extent(axis))
    }

    /// For a tiling [by rows](Tiling::by_rows): where each row of this tile starts in the first three
    /// operands, their strides along it, and its length.
    #[inline]
    pub fn rows(&self) -> impl Iterator<Item = ([Address; 3], [isize; 3], usize)> {
        let nth_last = |n: usize| match self.iterations.len().checked_sub(n) {
            Some(axis) => (self.extent(axis), [0, 1, 2].map(|operand| self.plan.axes[axis].strides[operand])),
            None => (1, [0; 3]),
        };
        let ((rows, down), (len, across)) = (nth_last(2), nth_last(1));
        (0..rows as isize)
            .map(move |row| ([0, 1, 2].map(|i| self.addresses[i].offset(row * down[i])), across, len))
    }

    /// How many iterations of the given loops come before this tile.
    #[inline]
    pub fn position(&self, axes: Range<usize>) -> usize {
        axes.fold(0, |position, axis| position * self.tiling.axes[axis].extent + self.iterations[axis])
    }
}
