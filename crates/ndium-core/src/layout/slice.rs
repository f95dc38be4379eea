//! Selecting ranges and positions along axes.

use super::axes::wrap;
use super::{Layout, MAX_RANK, PerAxis};
use crate::{Error, Result};

/// What a slice does with one axis. The `s!` macro builds a list of these.
///
/// Numbers are 128-bit so that no `usize` can turn into a negative index on the way in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Index {
    /// Takes one position and drops the axis. A negative position counts from the end.
    At(i128),
    /// Takes a range of positions, and then steps through it.
    Range {
        /// The first position in the range.
        start: i128,
        /// The end of the range.
        end: std::ops::Bound<i128>,
        /// Every how many positions to take, starting from the range's last if negative.
        step: i128,
    },
    /// Adds an axis of extent 1.
    NewAxis,
    /// Takes whole as many axes as the other indices leave.
    Ellipsis,
}

impl Index {
    /// The whole axis.
    pub const ALL: Index = Index::Range { start: 0, end: std::ops::Bound::Unbounded, step: 1 };

    /// The positions `start..end`.
    pub const fn between(start: usize, end: usize) -> Index {
        Index::Range { start: start as i128, end: std::ops::Bound::Excluded(end as i128), step: 1 }
    }

    #[inline(always)]
    fn takes_an_axis(&self) -> bool {
        matches!(self, Index::At(_) | Index::Range { .. })
    }
}

/// The positions `first`, `first + step`, and so on.
#[derive(Clone, Copy)]
struct Progression {
    first: usize,
    count: usize,
    step: isize,
}

impl Progression {
    fn contains(self, position: usize) -> bool {
        let distance = position as isize - self.first as isize;
        distance % self.step == 0 && (0..self.count as isize).contains(&(distance / self.step))
    }

    fn meets(self, other: Progression) -> bool {
        let (few, many) = if self.count <= other.count { (self, other) } else { (other, self) };
        let ends = |p: Progression| {
            let last = p.first.wrapping_add_signed((p.count as isize - 1) * p.step);
            (p.first.min(last), p.first.max(last))
        };
        let apart = few.count == 0 || ends(few).1 < ends(many).0 || ends(many).1 < ends(few).0;
        !apart && (0..few.count as isize).any(|i| many.contains(few.first.wrapping_add_signed(i * few.step)))
    }
}

impl Layout {
    /// The layout of a slice, and the offset of its first element. Axes not mentioned stay whole.
    pub fn slice(&self, op: &'static str, indices: &[Index]) -> Result<(isize, Layout)> {
        let count = |wanted: fn(&Index) -> bool| indices.iter().filter(|index| wanted(index)).count();
        let rank = (self.rank() + count(|index| matches!(index, Index::NewAxis)))
            .saturating_sub(count(|index| matches!(index, Index::At(_))));
        if rank > MAX_RANK {
            return Err(Error::too_many_axes(op, self.shape()));
        }
        let (mut offset, mut outcome, old) = (0, Ok(()), self.strides());
        let layout = Layout::build(rank, |shape, strides| {
            let mut slots = shape.iter_mut().zip(strides);
            let mut keep =
                |axis| slots.next().into_iter().for_each(|(extent, stride)| (*extent, *stride) = axis);
            outcome = self.resolve(op, indices, |selection| match selection {
                None => keep((1, 0)),
                Some((axis, positions, kept)) => {
                    offset += positions.first as isize * old[axis];
                    if kept {
                        keep((positions.count, positions.step * old[axis]));
                    }
                }
            });
        });
        // An empty slice may start past the end, or within an array that has no memory at all.
        outcome.map(|()| (if layout.is_empty() { 0 } else { offset }, layout))
    }

    /// [`slice`](Self::slice), with a panic in place of an error.
    ///
    /// Positions and ranges of a vector or a matrix are taken inline. The indices are mostly constants there, and all but
    /// a few comparisons fold away.
    #[inline(always)]
    #[track_caller]
    pub fn slice_or_panic(&self, op: &'static str, indices: &[Index]) -> (isize, Layout) {
        #[inline(never)]
        #[track_caller]
        fn general(layout: &Layout, op: &'static str, indices: &[Index]) -> (isize, Layout) {
            match layout.slice(op, indices) {
                Ok(sliced) => sliced,
                Err(error) => panic!("{error}"),
            }
        }
        let inline = match indices {
            [a] => self.slice_inline(a, None),
            [a, b] => self.slice_inline(a, Some(b)),
            _ => None,
        };
        if let Some(sliced) = inline {
            return sliced;
        }
        // The list is built again here, or it would be stored before the tests above.
        let layout = self.snapshot();
        let (offset, layout) = match *indices {
            [a] => general(&layout, op, &[a]),
            [a, b] => general(&layout, op, &[a, b]),
            _ => general(&layout, op, indices),
        };
        (offset, layout.in_registers())
    }

    /// [`slice_or_panic`](Self::slice_or_panic) along one axis, which has been resolved.
    #[inline(always)]
    #[track_caller]
    pub fn slice_axis_or_panic(&self, op: &'static str, axis: usize, index: Index) -> (isize, Layout) {
        #[inline(never)]
        #[track_caller]
        fn general(layout: &Layout, op: &'static str, axis: usize, index: Index) -> (isize, Layout) {
            let mut indices = PerAxis::from_elem(Index::ALL, axis);
            indices.push(index);
            layout.slice_or_panic(op, &indices)
        }
        let (a, b) = if axis == 0 { (index, Index::ALL) } else { (Index::ALL, index) };
        if let Some(sliced) = self.slice_inline(&a, (axis > 0).then_some(&b)) {
            return sliced;
        }
        let (offset, layout) = general(&self.snapshot(), op, axis, index);
        (offset, layout.in_registers())
    }

    /// A range of a vector, or a position or a range along each axis of a matrix, if it has elements.
    #[inline(always)]
    fn slice_inline(&self, a: &Index, b: Option<&Index>) -> Option<(isize, Layout)> {
        let is_vector = self.rank() == 1 && b.is_none() && matches!(a, Index::Range { .. });
        let b = b.unwrap_or(&Index::ALL);
        if !((is_vector || self.rank() == 2) && a.takes_an_axis() && b.takes_an_axis()) {
            return None;
        }
        let axes = self.inline()?;
        let Ok(Progression { first, count: rows @ 1.., step }) = positions(a, axes.shape[0]) else {
            return None;
        };
        let (top, down) = (first as isize * axes.strides[0], step * axes.strides[0]);
        if is_vector {
            return Some((top, Layout::fixed([rows], [down])));
        }
        let Ok(Progression { first, count: columns @ 1.., step }) = positions(b, axes.shape[1]) else {
            return None;
        };
        let (offset, across) = (top + first as isize * axes.strides[1], step * axes.strides[1]);
        match (a, b) {
            (Index::At(_), Index::At(_)) => Some((offset, Layout::SCALAR)),
            (Index::At(_), _) => Some((offset, Layout::fixed([columns], [across]))),
            (_, Index::At(_)) => Some((offset, Layout::fixed([rows], [down]))),
            _ => Some((offset, Layout::fixed([rows, columns], [down, across]))),
        }
    }

    /// Whether two slices have an element in common.
    pub fn slices_meet(&self, op: &'static str, a: &[Index], b: &[Index]) -> Result<bool> {
        let positions = |indices| {
            let mut all = PerAxis::new();
            self.resolve(op, indices, |selection| all.extend(selection.map(|(_, positions, _)| positions)))?;
            Ok(all)
        };
        Ok(positions(a)?.into_iter().zip(positions(b)?).all(|(a, b)| a.meets(b)))
    }

    /// Reports each new axis as `None`, and each old one with its positions and whether it stays.
    #[inline(always)]
    fn resolve(
        &self,
        op: &'static str,
        indices: &[Index],
        mut report: impl FnMut(Option<(usize, Progression, bool)>),
    ) -> Result<()> {
        let shape = self.shape();
        let named = indices.iter().filter(|index| index.takes_an_axis()).count();
        let Some(spare) = self.rank().checked_sub(named) else {
            return Err(Error::shape(op, format!("{named} indices are too many"), &[shape]));
        };
        let implied = match indices.iter().filter(|index| matches!(index, Index::Ellipsis)).count() {
            0 => Some(&Index::Ellipsis),
            1 => None,
            _ => return Err(Error::shape(op, "a slice has at most one Ellipsis", &[shape])),
        };
        let mut axis = 0;
        for &index in indices.iter().chain(implied) {
            let (index, times) = match index {
                Index::NewAxis => {
                    report(None);
                    continue;
                }
                Index::Ellipsis => (Index::ALL, spare),
                other => (other, 1),
            };
            for _ in 0..times {
                let found = positions(&index, shape[axis]).map_err(|mistake| match mistake {
                    Mistake::Beyond(position) => Error::index(op, position, axis, shape),
                    Mistake::ZeroStep => {
                        Error::shape(op, format!("the step along axis {axis} is zero"), &[shape])
                    }
                })?;
                report(Some((axis, found, !matches!(index, Index::At(_)))));
                axis += 1;
            }
        }
        Ok(())
    }
}

enum Mistake {
    Beyond(i128),
    ZeroStep,
}

#[inline(always)]
fn positions(index: &Index, extent: usize) -> Result<Progression, Mistake> {
    use std::ops::Bound;

    macro_rules! below {
        ($limit:expr, $position:ident) => {
            match wrap($position, extent) {
                Some(place) if place < $limit => place,
                _ => return Err(Mistake::Beyond($position)),
            }
        };
    }
    let (start, end, step) = match *index {
        Index::At(at) => return Ok(Progression { first: below!(extent, at), count: 1, step: 1 }),
        Index::Range { start, ref end, step } => (below!(extent + 1, start), end, step),
        Index::NewAxis | Index::Ellipsis => unreachable!("these take no single axis"),
    };
    let end = match *end {
        Bound::Excluded(end) => below!(extent + 1, end),
        Bound::Included(last) => below!(extent, last) + 1,
        Bound::Unbounded => extent,
    };
    let len = end.saturating_sub(start);
    let count = match step.unsigned_abs().min(usize::MAX as u128) as usize {
        0 => return Err(Mistake::ZeroStep),
        1 => len,
        stride => len.div_ceil(stride),
    };
    let first = if step < 0 && count > 0 { end - 1 } else { start };
    Ok(Progression { first, count, step: if count > 1 { step as isize } else { 1 } })
}
