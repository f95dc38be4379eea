//! Arrays with margins.

use std::ops::Range;

use ndium_core::layout::{AxisSet, Index, PerAxis};
use ndium_core::{Error, Layout, Order, Result, Scalar};

use crate::{Arg, DynArray, DynRef, DynView, DynViewMut, elementwise};

const OP: &str = "pad";

/// What a margin is filled with. Each example is `1 2 3` with two more on either side.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Pad<T> {
    /// One value: `0 0 1 2 3 0 0`.
    Constant(T),
    /// The nearest element: `1 1 1 2 3 3 3`.
    Edge,
    /// The mirror image about the last element: `3 2 1 2 3 2 1`.
    Reflect,
    /// The mirror image about the edge: `2 1 1 2 3 3 2`.
    Symmetric,
    /// The other end: `2 3 1 2 3 1 2`.
    Wrap,
}

impl<T> Pad<T> {
    #[doc(hidden)]
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Pad<U> {
        match self {
            Pad::Constant(value) => Pad::Constant(convert(value)),
            Pad::Edge => Pad::Edge,
            Pad::Reflect => Pad::Reflect,
            Pad::Symmetric => Pad::Symmetric,
            Pad::Wrap => Pad::Wrap,
        }
    }
}

/// A copy with margins before and after each axis. One pair of `widths` stands for all axes.
pub fn pad(x: &DynRef, widths: &[[usize; 2]], fill: Pad<Scalar>) -> Result<DynArray> {
    let rank = x.layout().rank();
    if widths.len() != 1 && widths.len() != rank {
        return Err(Error::shape(OP, format!("there are {} pairs of widths", widths.len()), &[x.shape()]));
    }
    let widths: PerAxis<_> = widths.iter().copied().cycle().take(rank).collect();
    let axes = || x.shape().iter().copied().zip(widths.iter().copied());
    if !matches!(fill, Pad::Constant(_))
        && let Some(axis) = axes().position(|(extent, widths)| extent == 0 && widths != [0, 0])
    {
        return Err(Error::shape(
            OP,
            format!("the empty axis {axis} can only be padded with a constant"),
            &[x.shape()],
        ));
    }
    let shape: PerAxis<_> =
        axes().map(|(extent, [before, after])| extent.saturating_add(before).saturating_add(after)).collect();
    // Margins that are to be copied from the middle are cleared first, since each is read along with it in turn.
    let margin = Arg::Scalar(if let Pad::Constant(value) = fill { value } else { Scalar::zero(x.dtype()) });
    let mut whole =
        DynArray::build(x.device(), x.dtype(), Layout::dense(OP, &shape, Order::C)?, |mut middle| {
            for (axis, (extent, [before, _])) in
                axes().enumerate().filter(|(_, (_, widths))| *widths != [0, 0])
            {
                let (first, rest) = middle.split_at(axis, before)?;
                let last;
                (middle, last) = rest.split_at(axis, extent)?;
                first.assign(margin).and_then(|_| last.assign(margin))?;
            }
            middle.assign(Arg::Array(x)).map(drop)
        })?;
    if whole.layout().is_empty() || matches!(fill, Pad::Constant(_)) {
        return Ok(whole);
    }
    let mut written: PerAxis<_> =
        axes().map(|(extent, [before, _])| Index::between(before, before + extent)).collect();
    for (axis, (extent, widths)) in axes().enumerate() {
        written[axis] = Index::ALL;
        let (mut lines, axis) = (whole.view_mut().slice(&written)?, axis as i128);
        // The margin before is the one after, seen backwards.
        for [before, after] in [widths, [widths[1], widths[0]]] {
            if after > 0 {
                extend(lines.view_mut().split_at(axis, before)?.1, axis, extent, fill)?;
            }
            lines = lines.flip(AxisSet::resolve(OP, [axis], &shape)?)?;
        }
    }
    Ok(whole)
}

/// Fills what follows the first `len` positions along `axis`.
fn extend(mut lines: DynViewMut<'_>, axis: i128, len: usize, fill: Pad<Scalar>) -> Result<()> {
    let (total, backwards) = (lines.shape()[axis as usize], AxisSet::resolve(OP, [axis], lines.shape())?);
    let mut filled = len;
    while filled < total {
        let (done, mut rest) = lines.view_mut().split_at(axis, filled)?;
        let part = |start, end| done.view().slice_axis(OP, axis, Index::between(start, end));
        // Once a whole period is there, each copy doubles it.
        let periods = |period: usize| part(filled % period, filled);
        let source = match fill {
            _ if fill == Pad::Edge || len == 1 => {
                return elementwise::assign(rest.target(), Arg::Array(&*part(len - 1, len)?));
            }
            Pad::Reflect if filled == len => part(0, len - 1)?.flip(backwards)?,
            Pad::Symmetric if filled == len => part(0, len)?.flip(backwards)?,
            Pad::Reflect => periods(2 * len - 2)?,
            Pad::Symmetric => periods(2 * len)?,
            _ => periods(len)?,
        };
        let count = source.shape()[axis as usize].min(total - filled);
        let source = source.slice_axis(OP, axis, Index::between(0, count))?;
        elementwise::assign(rest.split_at(axis, count)?.0.target(), Arg::Array(&source))?;
        filled += count;
    }
    Ok(())
}

/// A range of each axis, with `outside` wherever that overhangs the array. If it nowhere does, it is a view.
pub(crate) fn region<'a>(x: &'a DynRef, ranges: &[Range<i128>], outside: Scalar) -> Result<DynView<'a>> {
    let cut = |(range, &extent): (&Range<i128>, &usize)| {
        let [start, end] = [range.start, range.end].map(|place| place.clamp(0, extent as i128));
        let overhang = range.end - range.start - (end - start);
        let before = (-range.start).clamp(0, overhang);
        (Index::between(start as usize, end as usize), [before as usize, (overhang - before) as usize])
    };
    let (slice, widths): (PerAxis<_>, PerAxis<_>) = ranges.iter().zip(x.shape()).map(cut).unzip();
    let inside = x.view().slice(&slice)?;
    if widths.iter().all(|&pair| pair == [0, 0]) {
        return Ok(inside);
    }
    Ok(pad(&inside, &widths, Pad::Constant(outside))?.into_view())
}
