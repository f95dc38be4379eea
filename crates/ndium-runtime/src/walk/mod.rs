//! The loops that take several host arrays in lock step, for code that the user supplies.
//!
//! They are found here, once. Only the two innermost are compiled in the user's crate.

mod later;

use std::cmp::Reverse;
use std::ops::Range;

pub use later::{Later, Row};
use ndium_core::Layout;
use ndium_core::layout::PerAxis;

/// The most operands: six of the user's, and a result.
pub const MOST_OPERANDS: usize = 7;

/// Corresponding rows of `N` operands. Offsets and distances are in elements.
#[derive(Clone, Copy)]
pub struct Plane<const N: usize> {
    /// Where the first row of each starts.
    pub offsets: [isize; N],
    /// The number of rows, and the distances between them.
    pub rows: Loop<N>,
    /// The same for the elements of a row.
    pub row: Loop<N>,
}

/// One loop over `N` operands.
#[derive(Clone, Copy)]
pub struct Loop<const N: usize> {
    /// How many times it runs.
    pub extent: usize,
    /// How far each operand moves each time.
    pub strides: [isize; N],
}

impl<const N: usize> Loop<N> {
    /// A loop that runs once.
    pub const ONCE: Self = Loop { extent: 1, strides: [0; N] };
}

impl Plane<MOST_OPERANDS> {
    /// The first `N` operands.
    #[inline(always)]
    pub fn narrowed<const N: usize>(&self) -> Plane<N> {
        let first =
            |all: &[isize; MOST_OPERANDS]| *all.first_chunk().expect("there are no more operands than that");
        let of = |all: &Loop<MOST_OPERANDS>| Loop { extent: all.extent, strides: first(&all.strides) };
        Plane { offsets: first(&self.offsets), rows: of(&self.rows), row: of(&self.row) }
    }
}

/// Loops over some layouts of one shape, the innermost first, and the iterations of them that are still to come.
#[derive(Clone)]
pub struct Nest {
    /// There are at least two.
    loops: PerAxis<Loop<MOST_OPERANDS>>,
    /// Their numbers.
    pub left: Range<usize>,
}

impl Nest {
    /// The loops in logical C order, or unless they must be `in_order` as suits the memory of most of the operands.
    pub fn new(layouts: &[&Layout], in_order: bool) -> Box<Nest> {
        let shape = layouts[0].shape();
        let of_axis = |axis: usize| Loop {
            extent: shape[axis],
            strides: std::array::from_fn(|i| layouts.get(i).map_or(0, |layout| layout.strides()[axis])),
        };
        let mut axes: PerAxis<_> = (0..shape.len()).filter(|&axis| shape[axis] > 1).map(of_axis).collect();
        if !in_order {
            // A sum of logarithms gives each operand a like say.
            let spread = |axis: &Loop<_>| {
                axis.strides.map(|stride| stride.unsigned_abs().max(1).ilog2()).iter().sum::<u32>()
            };
            axes.sort_by_key(|axis| Reverse(spread(axis)));
        }
        let mut loops = PerAxis::<Loop<_>>::new();
        for axis in axes.into_iter().rev() {
            match loops.last_mut() {
                Some(inner) if inner.strides.map(|stride| stride * inner.extent as isize) == axis.strides => {
                    inner.extent *= axis.extent
                }
                _ => loops.push(axis),
            }
        }
        loops.resize(loops.len().max(2), Loop::ONCE);
        Box::new(Nest { loops, left: 0..layouts[0].len() })
    }

    /// The row, and the rows of a plane.
    fn innermost(&self) -> [&Loop<MOST_OPERANDS>; 2] {
        [&self.loops[0], &self.loops[1]]
    }

    /// Where iteration number `index` is in each operand.
    fn offsets(&self, mut index: usize) -> [isize; MOST_OPERANDS] {
        let mut offsets = [0; _];
        for Loop { extent, strides } in &self.loops {
            if index == 0 {
                break;
            }
            let position;
            (index, position) = (index / extent, (index % extent) as isize);
            offsets.iter_mut().zip(strides).for_each(|(offset, stride)| *offset += position * stride);
        }
        offsets
    }
}

impl Iterator for Nest {
    type Item = Plane<MOST_OPERANDS>;

    /// As many of the next iterations as are whole rows of one plane, or else a part of one row.
    fn next(&mut self) -> Option<Self::Item> {
        let (first, left) = (self.left.start, Some(self.left.len()).filter(|&left| left > 0)?);
        let [mut row, mut rows] = self.innermost().map(|inner| *inner);
        let (done, place) = (first / row.extent % rows.extent, first % row.extent);
        (rows.extent, row.extent) = match left / row.extent {
            whole @ 1.. if place == 0 => (whole.min(rows.extent - done), row.extent),
            _ => (1, left.min(row.extent - place)),
        };
        self.left.start += rows.extent * row.extent;
        Some(Plane { offsets: self.offsets(first), rows, row })
    }
}
