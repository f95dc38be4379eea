//! A window that sweeps over images, and the patches that it sees.
//!
//! Images are `[batch, channels, extents..]`, with any number of extents.

use std::ops::{Bound, Range};

use ndium_core::layout::{Index, MAX_ELEMENTS, PerAxis, unravel};
use ndium_core::primitive::Sweep;
use ndium_core::{Error, Op, Order, Result, Scalar};

use crate::{DynArray, DynRef, DynView, Formula, create, elementwise, pad};

/// The margins that are added to an image.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Padding {
    /// Widths before and after.
    Widths(Vec<[usize; 2]>),
    /// As much as gives `extent / stride` results, rounded up. An odd one out goes after.
    Same,
}

/// How a window moves. Each list has an entry for each axis, or one for all, or none for the default.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Window {
    /// The distance from one place of the window to the next.
    pub stride: Vec<usize>,
    /// The distance between the elements that it sees.
    pub dilation: Vec<usize>,
    /// The margins.
    pub padding: Padding,
}

impl Window {
    /// The sweep along each axis of the images. If `tiled`, the stride is by default the window's size.
    pub(super) fn resolve(
        &self,
        op: &'static str,
        images: &[usize],
        size: &[usize],
        tiled: bool,
    ) -> Result<PerAxis<Sweep>> {
        let refuse = |problem: String| Error::shape(op, problem, &[images]);
        let extents = images.get(2..).filter(|extents| !extents.is_empty());
        let extents = extents.ok_or_else(|| refuse("images must be [batch, channels, extents..]".into()))?;
        let widths = if let Padding::Widths(widths) = &self.padding { &widths[..] } else { &[] };
        let lists = [
            ("size", size.len()),
            ("stride", self.stride.len()),
            ("dilation", self.dilation.len()),
            ("padding", widths.len()),
        ];
        if let Some((name, len)) = lists.into_iter().find(|&(_, len)| len > 1 && len != extents.len()) {
            return Err(refuse(format!(
                "the {name} has {len} entries, but the images have {} extents",
                extents.len()
            )));
        }
        let sweep = |(axis, &extent): (usize, &usize)| {
            let entry = |name, list: &[usize], default| match list
                .get(axis)
                .or(list.first())
                .copied()
                .unwrap_or(default)
            {
                value @ 1..=MAX_ELEMENTS => Ok(value),
                value => Err(refuse(format!("the window cannot have a {name} of {value}"))),
            };
            let size = entry("size", size, 0)?;
            let (stride, dilation) = (
                entry("stride", &self.stride, if tiled { size } else { 1 })?,
                entry("dilation", &self.dilation, 1)?,
            );
            let span = (size - 1).saturating_mul(dilation).saturating_add(1);
            let margins = match self.padding {
                Padding::Same => {
                    let both = (extent.saturating_sub(1) / stride * stride)
                        .saturating_add(span)
                        .saturating_sub(extent);
                    [both / 2, both - both / 2]
                }
                Padding::Widths(_) => widths.get(axis).or(widths.first()).copied().unwrap_or_default(),
            };
            match extent.saturating_add(margins[0]).saturating_add(margins[1]) {
                padded if padded > MAX_ELEMENTS => {
                    Err(refuse(format!("padding of {margins:?} is too large to address")))
                }
                padded if padded < span => Err(refuse(format!(
                    "the window spans {span}, but axis {} has only {padded} with its padding",
                    axis + 2
                ))),
                padded => Ok(Sweep { size, dilation, stride, margins, count: (padded - span) / stride + 1 }),
            }
        };
        extents.iter().enumerate().map(sweep).collect()
    }
}

/// What the window sees from a range of `positions` along each axis, as `[batch, channels, positions.., size..]`.
pub(super) fn patches_at<'a>(
    x: &'a DynRef,
    sweeps: &[Sweep],
    positions: &[Range<usize>],
    outside: Scalar,
) -> Result<DynView<'a>> {
    let whole = x.shape()[..2].iter().map(|&extent| 0..extent as i128);
    let reached: PerAxis<_> =
        whole.chain(sweeps.iter().zip(positions).map(|(sweep, positions)| sweep.reach(positions))).collect();
    let mut patches = pad::region(x, &reached, outside)?;
    for (axis, sweep) in (2..).zip(sweeps) {
        patches = patches.windows(axis, [sweep.size, sweep.dilation, sweep.stride])?;
    }
    Ok(patches)
}

/// [`patches_at`] every place.
pub(super) fn patches<'a>(x: &'a DynRef, sweeps: &[Sweep], outside: Scalar) -> Result<DynView<'a>> {
    patches_at(x, sweeps, &sweeps.iter().map(|sweep| 0..sweep.count).collect::<PerAxis<_>>(), outside)
}

/// The shape of the columns of `images`.
fn columns_of(images: &[usize], sweeps: &[Sweep]) -> [usize; 3] {
    let product = |of: fn(&Sweep) -> usize| sweeps.iter().map(of).fold(1, usize::saturating_mul);
    [images[0], images[1].saturating_mul(product(|sweep| sweep.size)), product(|sweep| sweep.count)]
}

/// Each patch as a column: `[batch, channels * size, positions]`, where both go in C order.
pub fn im2col(x: &DynRef, size: &[usize], window: &Window) -> Result<DynArray> {
    const OP: &str = "im2col";
    let sweeps = window.resolve(OP, x.shape(), size, false)?;
    let rank = sweeps.len() as i128;
    let order: PerAxis<_> = (0..2).chain(2 + rank..2 + 2 * rank).chain(2..2 + rank).collect();
    let columns =
        || elementwise::to_order(&*patches(x, &sweeps, Scalar::zero(x.dtype()))?.permute(&order)?, Order::C);
    columns().map_err(|error| error.during(OP))?.reshape(&columns_of(x.shape(), &sweeps))
}

/// The transpose of [`im2col`]: images of these `extents`, in which each element is the sum of its copies.
pub fn col2im(columns: &DynRef, extents: &[usize], size: &[usize], window: &Window) -> Result<DynArray> {
    const OP: &str = "col2im";
    let &[batch, height, _] = columns.shape() else {
        return Err(Error::shape(
            OP,
            "the columns must be [batch, channels * size, positions]",
            &[columns.shape()],
        ));
    };
    let mut shape = [&[batch, 1], extents].concat();
    let sweeps = window.resolve(OP, &shape, size, false)?;
    let taps = columns_of(&shape, &sweeps)[1];
    shape[1] = height / taps;
    if columns_of(&shape, &sweeps) != columns.shape() {
        let problem =
            format!("the window has {taps} elements and {} positions", columns_of(&shape, &sweeps)[2]);
        return Err(Error::shape(OP, problem, &[columns.shape()]));
    }
    let mut images = create::zeros(OP, columns.device(), &shape, columns.dtype().working())?;
    let (sizes, counts): (PerAxis<_>, PerAxis<_>) =
        sweeps.iter().map(|sweep| (sweep.size, sweep.count)).unzip();
    let by_tap = columns.view().reshape(&[&[batch, shape[1], taps], &counts[..]].concat())?;
    // One element of the window never lands on a place twice, so each is a plain sum of slices.
    for tap in 0..taps.min(columns.layout().len()) {
        let (mut from, mut to) = (vec![Index::ALL, Index::ALL, Index::At(tap as i128)], vec![Index::ALL; 2]);
        for ((sweep, &extent), within) in sweeps.iter().zip(extents).zip(unravel(tap, &sizes)) {
            let (step, first) =
                (sweep.stride as i128, sweep.reach(&(0..1)).start + (within * sweep.dilation) as i128);
            let place =
                |position: i128| (position - first + step - 1).div_euclid(step).clamp(0, sweep.count as i128);
            let (start, end) = (place(0), place(extent as i128));
            from.push(Index::between(start as usize, end as usize));
            to.push(match start < end {
                true => Index::Range {
                    start: first + start * step,
                    end: Bound::Included(first + (end - 1) * step),
                    step,
                },
                false => Index::between(0, 0),
            });
        }
        let terms = Formula::from(by_tap.view().slice(&from)?).cast(images.dtype())?;
        terms.update(Op::Add, images.view_mut().slice(&to)?.target()).map_err(|error| error.during(OP))?;
    }
    elementwise::into_dtype(images, columns.dtype())
}
