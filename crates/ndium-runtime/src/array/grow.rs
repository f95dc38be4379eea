//! Arrays that grow along an axis, in amortised constant time for each element.

use ndium_core::layout::{Index, PerAxis, resolve_axis};
use ndium_core::{Error, Layout, Operand, Order, Result};
use ndium_host::tuning::short::COPIED_BYTES;

use super::{DynArray, DynRef, DynViewMut};
use crate::{Arg, elementwise, short};

impl DynArray {
    /// How many positions along `axis` the buffer has room for, as the elements lie now.
    fn capacity(&self, axis: usize) -> usize {
        let (layout, size) = (self.layout(), self.dtype().size());
        let (each, stride) = (layout.without(axis), layout.strides()[axis]);
        let is_outermost =
            each.is_flat() && stride == each.len() as isize && self.address() == self.owner.start();
        if is_outermost && !each.is_empty() { self.owner.bytes() / (each.len() * size) } else { 0 }
    }

    /// Moves the elements to a buffer with room for `capacity` positions along `axis`, which becomes the outermost.
    fn relocate(&mut self, op: &'static str, axis: usize, capacity: usize) -> Result<()> {
        let mut shape = PerAxis::from(self.shape());
        shape.remove(axis);
        shape.insert(0, capacity);
        let roomy = Layout::dense(op, &shape, Order::C)?;
        // SAFETY: the array is narrowed to the positions that are then written, and on failure it is dropped.
        let roomy = unsafe { DynArray::uninit(self.device(), self.dtype(), roomy)? }
            .move_axes(&[0], &[axis as i128])?;
        let mut moved = roomy.slice_axis(op, axis as i128, Index::between(0, self.shape()[axis]))?;
        elementwise::assign(moved.target(), Arg::Array(self))?;
        *self = moved;
        Ok(())
    }

    /// Makes room for `more` positions along `axis`, so that appending them moves nothing.
    pub fn reserve(&mut self, op: &'static str, axis: i128, more: usize) -> Result<()> {
        let axis = resolve_axis(op, axis, self.shape())?;
        let extent = self.shape()[axis];
        match extent.saturating_add(more) {
            needed if more == 0 || needed <= self.capacity(axis) => Ok(()),
            // With no elements there is nothing to copy again, and doubling could pass the limit of a shape for nothing.
            needed if self.layout().is_empty() => self.relocate(op, axis, needed),
            needed => {
                self.relocate(op, axis, needed.max(2 * extent)).or_else(|_| self.relocate(op, axis, needed))
            }
        }
    }

    /// Adds the positions of `other` after those along `axis`. After an error, the elements are as they were.
    pub fn append(&mut self, op: &'static str, axis: i128, other: &DynRef) -> Result<()> {
        let axis = resolve_axis(op, axis, self.shape())?;
        self.expect_alike(op, other)?;
        let agrees = |i: usize| i == axis || self.shape()[i] == other.shape()[i];
        if self.shape().len() != other.shape().len() || !(0..self.shape().len()).all(agrees) {
            let problem = format!("the arrays may differ along axis {axis} alone");
            return Err(Error::shape(op, problem, &[self.shape(), other.shape()]));
        }
        let (extent, more) = (self.shape()[axis], other.shape()[axis]);
        self.reserve(op, axis as i128, more)?;
        if !other.layout().is_empty() {
            let bytes = extent as isize * self.layout().strides()[axis] * self.dtype().size() as isize;
            let layout = self.layout().resized(axis, more);
            // SAFETY: the buffer has room for these positions, nothing else reaches them, and they are only written.
            let mut room = unsafe {
                DynViewMut::borrowing(Operand { address: self.address().offset(bytes), layout, ..self.0 })
            };
            elementwise::assign(room.target(), Arg::Array(other))?;
        }
        self.elements.0.layout = self.layout().resized(axis, extent + more);
        Ok(())
    }

    /// Adds `other`, which lacks `axis`, as one more position along that.
    #[inline]
    pub fn push(&mut self, op: &'static str, axis: i128, other: &DynRef) -> Result<()> {
        if axis == 0 && self.push_short_row(other).is_some() {
            Ok(())
        } else {
            self.push_any(op, axis, other)
        }
    }

    /// A matrix on the host that has room takes a row as a vector would.
    #[inline(always)]
    fn push_short_row(&mut self, row: &DynRef) -> Option<()> {
        let ([rows, len], strides) = self.layout().as_fixed()?;
        let bytes = len * self.dtype().size();
        let suits = short::is_allowed(self)
            && (row.device(), row.dtype(), row.layout().as_fixed())
                == (self.device(), self.dtype(), Some(([len], [1])))
            && (strides, self.address()) == ([len as isize, 1], self.owner.start())
            && (1..=COPIED_BYTES).contains(&bytes)
            && (rows + 1) * bytes <= self.owner.bytes();
        suits.then(|| {
            // SAFETY: the buffer has room for one more row, and the row is another array's.
            unsafe { self.address().0.add(rows * bytes).copy_from_nonoverlapping(row.address().0, bytes) };
            self.elements.0.layout = Layout::fixed([rows + 1, len], strides);
        })
    }

    fn push_any(&mut self, op: &'static str, axis: i128, other: &DynRef) -> Result<()> {
        let axis = resolve_axis(op, axis, self.shape())?;
        if self.layout().without(axis).shape() != other.shape() {
            let problem = format!("the second shape must be the first without axis {axis}");
            return Err(Error::shape(op, problem, &[self.shape(), other.shape()]));
        }
        self.append(op, axis as i128, &*other.view().expand_dims(axis as i128)?)
    }
}
