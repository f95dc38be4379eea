//! Broadcasting, and the layout of an element-wise result.

use std::cmp::Reverse;

use super::{AxisSet, Layout, Order, PerAxis, check_shape};
use crate::{Error, Result};

/// The shape that all of `shapes` broadcast to, by NumPy's rule.
pub fn broadcast_shapes(op: &'static str, shapes: &[&[usize]]) -> Result<PerAxis<usize>> {
    let rank = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let mut common = PerAxis::from_elem(1, rank);
    for shape in shapes {
        for (common, &extent) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *common == 1 {
                *common = extent;
            } else if extent != 1 && extent != *common {
                return Err(Error::shape(op, "the operands do not broadcast together", shapes));
            }
        }
    }
    check_shape(op, &common)?;
    Ok(common)
}

/// Checks that an operand of shape `own` can be repeated to fill an output of `shape`.
#[inline]
pub fn expect_broadcast(op: &'static str, own: &[usize], shape: &[usize]) -> Result<()> {
    if broadcasts_to(own, shape) {
        return Ok(());
    }
    Err(Error::shape(op, "the second operand does not broadcast to the shape of the first", &[shape, own]))
}

/// Whether repeating the axes of `own` that have extent 1, and adding leading ones, can give `shape`.
#[inline]
pub fn broadcasts_to(own: &[usize], shape: &[usize]) -> bool {
    let mut pairs = own.iter().rev().zip(shape.iter().rev());
    own.len() <= shape.len() && pairs.all(|(&own, &wanted)| own == wanted || own == 1)
}

impl Layout {
    /// The stride along `axis` once the layout is broadcast to `rank` axes.
    #[inline]
    pub fn broadcast_stride(&self, axis: usize, rank: usize) -> isize {
        match (axis + self.rank()).checked_sub(rank) {
            Some(own) if self.shape()[own] != 1 => self.strides()[own],
            _ => 0,
        }
    }

    /// The same elements, repeated to fill `shape`.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Layout> {
        check_shape("broadcast_to", shape)?;
        if !broadcasts_to(self.shape(), shape) {
            let problem = "the first shape does not broadcast to the second";
            return Err(Error::shape("broadcast_to", problem, &[self.shape(), shape]));
        }
        let axis = |(axis, &extent): (usize, &usize)| (extent, self.broadcast_stride(axis, shape.len()));
        Ok(Layout::from_axes(&shape.iter().enumerate().map(axis).collect::<PerAxis<_>>()))
    }

    /// Whether the layout, broadcast to `shape`, moves along every axis.
    pub(crate) fn spans(&self, shape: &[usize]) -> bool {
        (0..shape.len()).all(|axis| shape[axis] == 1 || self.broadcast_stride(axis, shape.len()) != 0)
    }

    /// A dense layout for what is computed from `inputs`, which broadcast to the valid `shape`.
    ///
    /// It nests its axes as the full-size inputs do, so that all are walked in memory order. If one
    /// of them is in C order, or there is none, so is the result. The `reduced` axes get extent 1.
    pub fn for_result<'a>(
        shape: &[usize],
        reduced: AxisSet,
        inputs: impl Iterator<Item = &'a Layout>,
    ) -> Layout {
        let rank = shape.len();
        let kept: PerAxis<_> =
            (0..rank).map(|axis| if reduced.contains(axis) { 1 } else { shape[axis] }).collect();
        let mut model = None;
        for input in inputs.filter(|input| input.spans(shape)) {
            if input.is_contiguous(Order::C) {
                return Layout::nested(&kept, (0..rank).rev());
            }
            model = model.or(Some(input));
        }
        let mut slowest_first: PerAxis<_> = (0..rank).collect();
        if let Some(model) = model {
            slowest_first.sort_by_key(|&axis| Reverse(model.broadcast_stride(axis, rank).unsigned_abs()));
        }
        Layout::nested(&kept, slowest_first.into_iter().rev())
    }
}
