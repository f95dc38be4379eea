//! Parts of one shape that lie on a grid: rows, lanes, blocks and windows.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

use ndium_core::{Address, Device, Layout, Operand};

use super::walk::Walk;
use super::{Divisible, iterator, seldom};
use crate::view::Viewer;
use crate::{Element, View};

/// Views of one shape, from [`rows`](crate::ArrayRef::rows), [`axis_iter`](crate::ArrayRef::axis_iter) and their relatives.
///
/// `V` is [`View`] or [`ViewMut`](crate::ViewMut). The parts lie on a grid, whose shape is theirs in a [`Zip`](crate::Zip).
pub struct Parts<V: Viewer> {
    walk: Walk<V::Element>,
    /// What each part is, unless there is a model.
    lane: Lane<V>,
    /// What the rows and columns of a borrowed matrix can do without. An iterator is moved often, so it is kept small.
    more: Option<Box<More<V>>>,
}

struct More<V> {
    /// The first part, which the others are moved copies of.
    model: V,
    /// Where the parts start.
    grid: Layout,
}

struct Lane<V> {
    device: Device,
    len: usize,
    stride: isize,
    view: PhantomData<V>,
}

impl<V: Viewer> Lane<V> {
    /// # Safety
    /// As for [`Parts::at`].
    #[inline(always)]
    unsafe fn at(&self, first: *mut V::Element) -> V {
        let (address, layout) = (Address(first.cast()), Layout::fixed([self.len], [self.stride]));
        // SAFETY: the caller's conditions, and the whole was borrowed.
        unsafe { V::borrowing(Operand { address, device: self.device, layout, dtype: V::Element::DTYPE }) }
    }
}

iterator!([V: Viewer] Parts<V>, walk, |this, first| -> V {
    // SAFETY: it is the start of a part, and each comes once.
    unsafe { this.at(first) }
},
    /// The lanes of a matrix have a loop of their own, in which the rank is a constant.
    #[inline(always)]
    fn fold<B, F: FnMut(B, V) -> B>(self, state: B, mut step: F) -> B {
        let Parts { walk, lane, more } = self;
        if let Some(more) = more {
            return more.fold(walk, state, step);
        }
        let (first, count, distance) = walk.row();
        // SAFETY: each is the start of a part, and comes once. With no model, the grid is one row.
        (0..count as isize).fold(state, #[inline(always)] |state, i| step(state, unsafe { lane.at(first.wrapping_offset(i * distance)) }))
    }
);

impl<V: Viewer> More<V> {
    /// # Safety
    /// As for [`Parts::at`].
    #[inline(always)]
    unsafe fn at(&self, first: *mut V::Element) -> V {
        // SAFETY: the caller's conditions.
        unsafe { self.model.part(first, self.model.raw.layout().clone()) }
    }

    #[cold]
    #[inline(never)]
    #[expect(clippy::boxed_local, reason = "the caller's loop then has no box to unpack or free")]
    fn fold<B>(self: Box<Self>, walk: Walk<V::Element>, state: B, mut step: impl FnMut(B, V) -> B) -> B {
        // SAFETY: each is the start of a part, and comes once.
        walk.fold(
            state,
            #[inline(always)]
            |state, first| step(state, unsafe { self.at(first) }),
        )
    }
}

impl<V: Viewer> Parts<V> {
    /// The columns of a borrowed matrix, or with `are_rows` its rows. It is `None` for another array.
    ///
    /// # Safety
    /// `whole` is not used afterwards, unless this is `None`.
    #[inline(always)]
    pub(crate) unsafe fn of_matrix(whole: &V, are_rows: bool) -> Option<Self> {
        let (shape, strides) =
            whole.raw.layout().as_fixed::<2>().filter(|_| whole.is_borrowed() && !whole.is_empty())?;
        let [down, across] = [(shape[0], strides[0]), (shape[1], strides[1])];
        let ((count, step), (len, stride)) = if are_rows { (down, across) } else { (across, down) };
        let lane = Lane { device: whole.raw.device(), len, stride, view: PhantomData };
        Some(Parts { walk: Walk::lane(whole.first_address(), count, step), lane, more: None })
    }

    /// The parts of `whole` that have the layout `part`, and start at the elements of `grid`.
    ///
    /// # Safety
    /// They are within `whole`, and if they can be written have no element in common.
    pub(crate) unsafe fn new(whole: V, grid: Layout, part: Layout) -> Self {
        let (first, device) = (whole.first_address(), whole.raw.device());
        // An empty array may have no memory to step through.
        let grid = if part.is_empty() {
            Layout::SCALAR.broadcast_to(grid.shape()).expect("it is a layout's")
        } else {
            grid
        };
        let (walk, lane) = (Walk::new(first, &grid), Lane { device, len: 0, stride: 0, view: PhantomData });
        // SAFETY: the model is used only to make the parts.
        Parts { walk, lane, more: Some(Box::new(More { model: unsafe { whole.part(first, part) }, grid })) }
    }

    /// The same iterator, read out of the memory that a call has returned it in, so that the paths that make none need not
    /// store theirs there.
    #[inline(always)]
    pub(crate) fn in_registers(self) -> Self {
        let Parts { walk, lane, more } = self;
        Parts { walk, lane: Lane { ..lane }, more }
    }

    /// # Safety
    /// `first` is the start of a part, and if that can be written, no other view of it is in use.
    #[inline(always)]
    pub(crate) unsafe fn at(&self, first: *mut V::Element) -> V {
        // SAFETY: the caller's conditions.
        unsafe {
            match self.more.as_deref() {
                None => self.lane.at(first),
                Some(more) => {
                    seldom();
                    more.at(first)
                }
            }
        }
    }

    /// Whether the parts that are left lie on a grid, as they do unless that had several axes and some have been taken.
    #[inline(always)]
    pub(crate) fn have_grid(&self) -> bool {
        self.more.as_deref().is_none_or(|more| more.grid.rank() == 1 || more.grid.len() == self.len())
    }

    /// The start of the first part that is left, and that grid, which must not outlive `self`.
    #[inline(always)]
    pub(crate) fn grid(&self) -> (*mut V::Element, ManuallyDrop<Layout>) {
        match self.more.as_deref() {
            Some(More { model, grid }) if grid.rank() != 1 => {
                // SAFETY: the copy is never dropped.
                (model.first_address(), ManuallyDrop::new(unsafe { std::ptr::read(grid) }))
            }
            _ => {
                let (first, len, stride) = self.walk.row();
                (first, ManuallyDrop::new(Layout::fixed([len], [stride])))
            }
        }
    }

    /// # Safety
    /// If the parts can be written, none is taken from both.
    unsafe fn twin(&self, walk: Walk<V::Element>) -> Self {
        let copy = |more: &More<V>| More {
            // SAFETY: the model is used only to make the parts.
            model: unsafe { self.at(more.model.first_address()) },
            grid: more.grid.clone(),
        };
        Parts { walk, lane: Lane { ..self.lane }, more: self.more.as_deref().map(copy).map(Box::new) }
    }
}

impl<V: Viewer> Divisible for Parts<V> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        let later = self.walk.split_off(len);
        // SAFETY: each part is in one of the halves.
        let rest = unsafe { self.twin(later) };
        (self, rest)
    }
}

impl<T: Element> Clone for Parts<View<'_, T>> {
    fn clone(&self) -> Self {
        // SAFETY: the parts cannot be written.
        unsafe { self.twin(self.walk.clone()) }
    }
}
