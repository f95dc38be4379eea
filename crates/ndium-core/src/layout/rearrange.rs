//! Reordering, adding and removing axes. The elements and the first address stay as they are.

use super::axes::wrap;
use super::{AxisSet, Layout, MAX_RANK, PerAxis, resolve_axis};
use crate::{Error, Result};

impl Layout {
    /// The last two axes swapped. With fewer than two, nothing changes.
    #[inline(always)]
    pub fn transposed(&self) -> Layout {
        fn general(layout: &Layout) -> Layout {
            let (rank, (shape, strides)) = (layout.rank(), layout.lists());
            Layout::from_fn(rank, |axis| {
                let from = if rank >= 2 && axis + 2 >= rank { 2 * rank - 3 - axis } else { axis };
                (shape[from], strides[from])
            })
        }
        match self.as_fixed() {
            Some(([rows, columns], [down, across])) => Layout::fixed([columns, rows], [across, down]),
            None => general(&self.snapshot()).in_registers(),
        }
    }

    /// Without `axis`: the layout of what one position along it holds.
    #[inline(always)]
    pub fn without(&self, axis: usize) -> Layout {
        fn general(layout: &Layout, axis: usize) -> Layout {
            let (shape, strides) = layout.lists();
            assert!(axis < shape.len(), "the axis has been resolved");
            Layout::from_fn(shape.len() - 1, |new| {
                let old = new + usize::from(new >= axis);
                (shape[old], strides[old])
            })
        }
        match (self.as_fixed(), axis) {
            (Some(([_, len], [_, stride])), 0) | (Some(([len, _], [stride, _])), 1) => {
                Layout::fixed([len], [stride])
            }
            _ => general(&self.snapshot(), axis).in_registers(),
        }
    }

    /// With `extent` positions along `axis`, which the caller knows to be within the limits.
    #[inline(always)]
    pub fn resized(&self, axis: usize, extent: usize) -> Layout {
        fn general(layout: &Layout, axis: usize, extent: usize) -> Layout {
            let (shape, strides) = layout.lists();
            Layout::from_fn(shape.len(), |i| (if i == axis { extent } else { shape[i] }, strides[i]))
        }
        match (self.as_fixed(), self.as_fixed()) {
            (Some(([_], strides)), _) => Layout::fixed([extent], strides),
            (_, Some(([rows, columns], strides))) => {
                Layout::fixed(if axis == 0 { [extent, columns] } else { [rows, extent] }, strides)
            }
            _ => general(&self.snapshot(), axis, extent).in_registers(),
        }
    }

    /// Axes `a` and `b` swapped.
    pub fn swap_axes(&self, a: i128, b: i128) -> Result<Layout> {
        let mut axes: PerAxis<_> = self.axes().collect();
        axes.swap(resolve_axis("swap_axes", a, self.shape())?, resolve_axis("swap_axes", b, self.shape())?);
        Ok(Layout::from_axes(&axes))
    }

    /// Axis `i` of the result is axis `order[i]` of this layout.
    pub fn permute(&self, order: &[i128]) -> Result<Layout> {
        AxisSet::resolve("permute", order.iter().copied(), self.shape())?;
        if order.len() != self.rank() {
            return Err(Error::shape(
                "permute",
                format!("{order:?} does not name every axis"),
                &[self.shape()],
            ));
        }
        let places = order.iter().filter_map(|&axis| wrap(axis, self.rank()));
        let axes: PerAxis<_> = places.map(|axis| (self.shape()[axis], self.strides()[axis])).collect();
        Ok(Layout::from_axes(&axes))
    }

    /// A new axis of extent 1, which is axis `axis` of the result.
    pub fn expand_dims(&self, axis: i128) -> Result<Layout> {
        let place = wrap(axis, self.rank() + 1).filter(|&place| place <= self.rank());
        let place = place.ok_or_else(|| Error::axis("expand_dims", axis, self.shape()))?;
        if self.rank() == MAX_RANK {
            return Err(Error::too_many_axes("expand_dims", self.shape()));
        }
        let (shape, strides) = self.lists();
        Ok(Layout::from_fn(self.rank() + 1, |new| {
            let old = new - usize::from(new > place);
            if new == place { (1, 0) } else { (shape[old], strides[old]) }
        }))
    }

    /// Without `axes`, which must have extent 1.
    pub fn squeeze(&self, axes: AxisSet) -> Result<Layout> {
        if let Some(axis) = (0..self.rank()).find(|&axis| axes.contains(axis) && self.shape()[axis] != 1) {
            return Err(Error::shape(
                "squeeze",
                format!("axis {axis} does not have extent 1"),
                &[self.shape()],
            ));
        }
        let kept = self.axes().enumerate().filter(|&(axis, _)| !axes.contains(axis));
        Ok(Layout::from_axes(&kept.map(|(_, axis)| axis).collect::<PerAxis<_>>()))
    }

    /// The last two axes replaced by their main diagonal.
    pub fn diagonal(&self) -> Result<Layout> {
        let mut axes: PerAxis<_> = self.axes().collect();
        let (Some(columns), Some(rows)) = (axes.pop(), axes.pop()) else {
            return Err(Error::shape("diagonal", "a matrix needs two axes", &[self.shape()]));
        };
        let extent = rows.0.min(columns.0);
        axes.push((extent, if extent > 1 { rows.1 + columns.1 } else { 0 }));
        Ok(Layout::from_axes(&axes))
    }

    /// The first `rank` axes alone: the layout of the first elements of what the others hold.
    pub fn leading(&self, rank: usize) -> Layout {
        Layout::from_axes(&self.axes().take(rank).collect::<PerAxis<_>>())
    }
}
