//! Parts of one shape that lie on a grid: rows, lanes, blocks and windows.

use ndium_core::Layout;

use super::walk::Walk;
use super::{iterator, sealed};
use crate::view::Viewer;
use crate::{Element, View};

/// Views of one shape, from [`rows`](crate::ArrayRef::rows), [`axis_iter`](crate::ArrayRef::axis_iter) and their relatives.
///
/// `V` is [`View`] or [`ViewMut`](crate::ViewMut). The parts lie on a grid, whose shape is theirs in a [`Zip`](crate::Zip).
pub struct Parts<V: Viewer> {
    walk: Walk<V::Element>,
    /// Where the parts start.
    grid: Layout,
    /// The first part, which the others are moved copies of.
    model: V,
}

iterator!([V: Viewer] Parts<V>, walk, |this, first| -> V {
    // SAFETY: it is the start of a part, and each comes once.
    unsafe { this.at(first) }
});

impl<V: Viewer> Parts<V> {
    /// The parts of `whole` that have the layout `part`, and start at the elements of `grid`.
    ///
    /// # Safety
    /// They are within `whole`, and if they can be written have no element in common.
    #[inline(always)]
    pub(crate) unsafe fn new(whole: V, grid: Layout, part: Layout) -> Self {
        let first = whole.first_address();
        // An empty array may have no memory to step through.
        let grid = if part.is_empty() { stationary(grid.snapshot().shape()) } else { grid };
        // SAFETY: the model is used only to make the parts.
        Parts { walk: Walk::new(first, &grid), grid, model: unsafe { whole.part(first, part) } }
    }

    /// # Safety
    /// `first` is the start of a part, and if that can be written, no other view of it is in use.
    #[inline(always)]
    pub(crate) unsafe fn at(&self, first: *mut V::Element) -> V {
        // SAFETY: the caller's conditions.
        unsafe { self.model.part(first, self.model.raw.layout().clone()) }
    }

    /// The grid of the parts that are left, unless it has several axes and some parts have been taken.
    #[inline(always)]
    pub(crate) fn remaining(mut self) -> Option<Self> {
        if self.walk.len() != self.grid.len() {
            let (first, len, stride) = self.walk.as_lane().filter(|_| self.grid.rank() == 1)?;
            // SAFETY: the model is used only to make the parts.
            (self.model, self.grid) = (unsafe { self.at(first) }, Layout::fixed([len], [stride]));
        }
        Some(self)
    }

    /// The start of the first part of the grid, and the grid.
    #[inline(always)]
    pub(crate) fn grid(&self) -> (*mut V::Element, &Layout) {
        (self.model.first_address(), &self.grid)
    }
}

#[cold]
fn stationary(shape: &[usize]) -> Layout {
    Layout::SCALAR.broadcast_to(shape).expect("the shape is that of a layout")
}

impl<V: Viewer> sealed::Sealed for Parts<V> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        // SAFETY: the model is used only to make the parts, and each of those is in one of the halves.
        let model = unsafe { self.at(self.model.first_address()) };
        let rest = Parts { walk: self.walk.split_off(len), grid: self.grid.clone(), model };
        (self, rest)
    }
}

impl<T: Element> Clone for Parts<View<'_, T>> {
    fn clone(&self) -> Self {
        Parts { walk: self.walk.clone(), grid: self.grid.clone(), model: self.model.clone() }
    }
}
