//! Other arrangements of the same elements, or of some of them.
//!
//! Each maps distinct indices to distinct elements of the old layout, so the invariants carry over.
//! Broadcasting and windows do not, and so are for shared views alone.

use std::ops::Bound;

use ndium_core::layout::{AxisSet, Index, PerAxis, resolve_axis};
use ndium_core::{DType, Error, Layout, Order, Result};

use super::{Dyn, DynArray, DynView, DynViewMut};
use crate::elementwise;

impl<O> Dyn<O> {
    /// The elements of `layout` whose first is `offset` of them further on.
    ///
    /// # Safety
    /// They are some of these elements, and each comes once unless this is a view to read.
    #[inline]
    pub unsafe fn narrowed(self, offset: isize, layout: Layout) -> Self {
        self.rearranged(offset, layout)
    }

    #[inline]
    pub(super) fn rearranged(mut self, offset: isize, layout: Layout) -> Self {
        self.elements.0.address = self.0.address.offset(offset * self.0.dtype.size() as isize);
        self.elements.0.layout = layout;
        self
    }

    #[inline]
    fn try_rearrange(self, change: impl FnOnce(&Layout) -> Result<Layout>) -> Result<Self> {
        let layout = change(&self.0.layout)?;
        Ok(self.rearranged(0, layout))
    }

    /// The elements that `indices` select.
    #[inline]
    pub fn slice(self, indices: &[Index]) -> Result<Self> {
        let (offset, layout) = self.0.layout.slice("slice", indices)?;
        Ok(self.rearranged(offset, layout))
    }

    /// Applies `index` to one axis.
    pub fn slice_axis(self, op: &'static str, axis: i128, index: Index) -> Result<Self> {
        let mut indices = PerAxis::from_elem(Index::ALL, resolve_axis(op, axis, self.shape())?);
        indices.push(index);
        let (offset, layout) = self.0.layout.slice(op, &indices)?;
        Ok(self.rearranged(offset, layout))
    }

    /// The last two axes swapped.
    #[inline]
    pub fn transposed(self) -> Self {
        let layout = self.0.layout.transposed();
        self.rearranged(0, layout)
    }

    /// Two axes swapped.
    pub fn swap_axes(self, a: i128, b: i128) -> Result<Self> {
        self.try_rearrange(|layout| layout.swap_axes(a, b))
    }

    /// The axes in the given order.
    pub fn permute(self, order: &[i128]) -> Result<Self> {
        self.try_rearrange(|layout| layout.permute(order))
    }

    /// Each of the `sources` moved to its place among the `destinations`, with the rest in their order.
    pub fn move_axes(self, sources: &[i128], destinations: &[i128]) -> Result<Self> {
        const OP: &str = "moveaxis";
        let moved = AxisSet::resolve(OP, sources.iter().copied(), self.shape())?;
        AxisSet::resolve(OP, destinations.iter().copied(), self.shape())?;
        if sources.len() != destinations.len() {
            let problem = format!("axes {sources:?} cannot go to the places {destinations:?}");
            return Err(Error::shape(OP, problem, &[self.shape()]));
        }
        let mut order = PerAxis::from_elem(None, self.0.layout.rank());
        for (&source, &destination) in sources.iter().zip(destinations) {
            order[resolve_axis(OP, destination, self.shape())?] = Some(source);
        }
        let mut rest =
            (0..self.0.layout.rank()).filter(|&axis| !moved.contains(axis)).map(|axis| axis as i128);
        let order: PerAxis<_> = order.into_iter().filter_map(|axis| axis.or_else(|| rest.next())).collect();
        self.permute(&order)
    }

    /// The positions along `axes` in reverse order.
    pub fn flip(self, axes: AxisSet) -> Result<Self> {
        let backwards = Index::Range { start: 0, end: Bound::Unbounded, step: -1 };
        let index = |axis| if axes.contains(axis) { backwards } else { Index::ALL };
        let indices: PerAxis<_> = (0..self.0.layout.rank()).map(index).collect();
        self.slice(&indices)
    }

    /// Turned by quarter `turns`, from the first of two axes towards the second.
    pub fn rot90(self, turns: i128, [from, to]: [i128; 2]) -> Result<Self> {
        let set = |axes: &[i128]| AxisSet::resolve("rot90", axes.iter().copied(), self.shape());
        let (both, first, second) = (set(&[from, to])?, set(&[from])?, set(&[to])?);
        match turns.rem_euclid(4) {
            0 => Ok(self),
            1 => self.flip(second)?.swap_axes(from, to),
            2 => self.flip(both),
            _ => self.flip(first)?.swap_axes(from, to),
        }
    }

    /// A new axis of extent 1.
    pub fn expand_dims(self, axis: i128) -> Result<Self> {
        self.try_rearrange(|layout| layout.expand_dims(axis))
    }

    /// Without the given axes of extent 1.
    pub fn squeeze(self, axes: AxisSet) -> Result<Self> {
        self.try_rearrange(|layout| layout.squeeze(axes))
    }

    /// The main diagonal of the last two axes.
    pub fn diagonal(self) -> Result<Self> {
        self.try_rearrange(Layout::diagonal)
    }

    /// The diagonal of the last two axes that lies `offset` places above the main one.
    pub fn diagonal_at(self, offset: i128) -> Result<Self> {
        let [.., rows, columns] = *self.shape() else { return self.diagonal() };
        let from =
            |first: i128, extent: usize| Index::between(first.clamp(0, extent as i128) as usize, extent);
        self.slice(&[Index::Ellipsis, from(offset.saturating_neg(), rows), from(offset, columns)])?.diagonal()
    }

    /// The real parts of complex elements, or with `imaginary` the others.
    pub fn part(mut self, imaginary: bool) -> Result<Self> {
        let (op, real) = (if imaginary { "imag" } else { "real" }, self.0.dtype.real());
        if real == self.0.dtype {
            return Err(Error::unsupported_type(op, real));
        }
        let strides: PerAxis<_> =
            self.0.layout.strides().iter().map(|stride| stride.wrapping_mul(2)).collect();
        let layout = Layout::strided(op, self.shape(), &strides)?;
        self.elements.0.dtype = real;
        Ok(self.rearranged(isize::from(imaginary && !layout.is_empty()), layout))
    }

    /// Axis `i` moved to `places[i]`. Axes that meet there have one extent, and give their diagonal.
    ///
    /// # Panics
    /// If a place below the greatest has no axis.
    pub fn gathered(self, op: &'static str, places: &[usize]) -> Result<Self> {
        let rank = places.iter().max().map_or(0, |last| last + 1);
        let (mut shape, mut strides) =
            (PerAxis::from_elem(usize::MAX, rank), PerAxis::from_elem(0isize, rank));
        for (&place, (extent, stride)) in places.iter().zip(self.0.layout.axes()) {
            (shape[place], strides[place]) = (shape[place].min(extent), strides[place].wrapping_add(stride));
        }
        assert!(
            places.len() == self.0.layout.rank() && !shape.contains(&usize::MAX),
            "each place has an axis"
        );
        self.try_rearrange(|_| Layout::strided(op, &shape, &strides))
    }

    /// Reshapes in place if strides can express that, and otherwise what `copy` gives in C order.
    #[inline]
    fn reshape_or(self, shape: &[usize], copy: impl FnOnce(Self, &[usize]) -> Result<Self>) -> Result<Self> {
        let shape = self.0.layout.infer_shape("reshape", shape)?;
        match self.0.layout.reshape(&shape) {
            Some(layout) => Ok(self.rearranged(0, layout)),
            None => copy(self, &shape)?.try_rearrange(|_| Layout::dense("reshape", &shape, Order::C)),
        }
    }
}

impl DynArray {
    /// The same elements in logical C order, with another shape. It copies only if it must.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        self.reshape_or(shape, |this, _| elementwise::to_order(&this, Order::C))
    }
}

impl DynView<'_> {
    /// The same elements in logical C order, with another shape. It copies only if it must.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        self.reshape_or(shape, |this, _| Ok(elementwise::to_order(&this, Order::C)?.into_view()))
    }

    /// The elements as a `dtype`, copied only if they are of another.
    pub fn into_dtype(self, dtype: DType) -> Result<Self> {
        if self.0.dtype == dtype { Ok(self) } else { Ok(elementwise::cast(&self, dtype)?.into_view()) }
    }

    /// The elements repeated to fill `shape`.
    pub fn broadcast_to(self, shape: &[usize]) -> Result<Self> {
        self.try_rearrange(|layout| layout.broadcast_to(shape))
    }

    /// Windows of `size` positions, `spacing` apart, that start every `step` along `axis`. That axis then counts
    /// the windows, and a new last one runs through each.
    pub fn windows(self, axis: i128, [size, spacing, step]: [usize; 3]) -> Result<Self> {
        const OP: &str = "windows";
        let axis = resolve_axis(OP, axis, self.shape())?;
        let span = size.checked_sub(1).and_then(|gaps| gaps.checked_mul(spacing)?.checked_add(1));
        let Some(room) = span.and_then(|span| self.shape()[axis].checked_sub(span)).filter(|_| step > 0)
        else {
            let problem = format!("windows of {size} at a step of {step} do not fit along axis {axis}");
            return Err(Error::shape(OP, problem, &[self.shape()]));
        };
        let (mut shape, mut strides) = (PerAxis::from(self.shape()), PerAxis::from(self.0.layout.strides()));
        let stride = strides[axis];
        (shape[axis], strides[axis]) = (room / step + 1, stride * step.min(room) as isize);
        shape.push(size);
        strides.push(if size > 1 { stride * spacing as isize } else { 0 });
        self.try_rearrange(|_| Layout::strided(OP, &shape, &strides))
    }
}

impl DynViewMut<'_> {
    /// The same elements with another shape. Writes to a copy would be lost, so needing one is an error.
    pub fn reshape(self, shape: &[usize]) -> Result<Self> {
        self.reshape_or(shape, |this, shape| {
            let problem =
                format!("strides {:?} cannot take the second shape without a copy", this.0.layout.strides());
            Err(Error::shape("reshape", problem, &[this.shape(), shape]))
        })
    }
}
