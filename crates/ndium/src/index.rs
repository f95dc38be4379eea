//! References to the elements of host arrays.
//!
//! These rest on the invariants in `ndium_runtime::array`, and on the element type being `T`.

use std::ops::{Index, IndexMut};

use ndium_core::layout::Snapshot;
use ndium_runtime::DynRef;
use ndium_runtime::devices::CPU;

use crate::mistakes::{misshapen, out_of_range};
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Coordinates, Element, Order, ViewMut};

impl<T: Element> ArrayRef<T> {
    /// The element at `index`, if there is one.
    #[inline(always)]
    #[track_caller]
    fn locate(&self, op: &'static str, index: impl Coordinates) -> Option<*mut T> {
        Some(self.on_host(op).wrapping_offset(self.raw.layout().offset_of(&index.extents())?))
    }

    /// The element at `index`, or a panic that says why there is none.
    ///
    /// Each test has an exit of its own, as a slice's does, so that a caller's loop vectorises.
    #[inline(always)]
    #[track_caller]
    fn expect(&self, op: &'static str, index: impl Coordinates) -> *mut T {
        #[cold]
        #[inline(never)]
        #[track_caller]
        fn wrong_rank(op: &'static str, given: usize, layout: Snapshot<'_>) -> ! {
            misshapen(op, &format!("the index must have one position per axis, not {given}"), layout)
        }
        let (mut element, layout, index) = (self.on_host(op), self.raw.layout(), index.extents());
        let Some((shape, strides)) = layout.with_rank(index.len()) else {
            wrong_rank(op, index.len(), layout.snapshot())
        };
        for axis in 0..index.len() {
            if index[axis] >= shape[axis] {
                out_of_range(op, index[axis] as i128, axis, layout.snapshot());
            }
            element = element.wrapping_offset(index[axis] as isize * strides[axis]);
        }
        element
    }
}

/// The elements as one slice, if they are that on the host.
#[inline(always)]
fn whole<T>(x: &DynRef) -> Option<*mut [T]> {
    let is_slice = x.device() == CPU && x.layout().is_contiguous(Order::C);
    is_slice.then(|| std::ptr::slice_from_raw_parts_mut(x.address().0.cast(), x.layout().len()))
}

impl<T: Element> ArrayRef<T> {
    /// The element at `index`, or `None` if that is out of range. `a[index]` panics instead.
    ///
    /// ```
    /// let a = ndium::array![[1, 2], [3, 4]];
    /// assert_eq!((a[[1, 0]], a.get([1, 0]), a.get([2, 0])), (3, Some(&3), None));
    /// ```
    ///
    /// # Panics
    /// If the array is not on the CPU.
    #[inline(always)]
    #[track_caller]
    pub fn get(&self, index: impl Coordinates) -> Option<&T> {
        // SAFETY: the element exists, and is not written while `self` is borrowed.
        self.locate("get", index).map(|element| unsafe { &*element })
    }

    /// The elements as a slice, if they are on the CPU and contiguous in C order.
    #[inline(always)]
    pub fn as_slice(&self) -> Option<&[T]> {
        // SAFETY: as in `get`.
        whole::<T>(&self.raw).map(|elements| unsafe { &*elements })
    }
}

impl_writable! {
    /// [`get`](ArrayRef::get), to write.
    #[inline(always)]
    #[track_caller]
    pub fn get_mut(&mut self, index: impl Coordinates) -> Option<&mut T> {
        // SAFETY: the element exists, and only `self` can reach it.
        self.locate("get_mut", index).map(|element| unsafe { &mut *element })
    }

    /// Exchanges two elements. It panics if either is out of range, or the array is not on the CPU.
    ///
    /// ```
    /// let mut a = ndium::array![[1, 2], [3, 4]];
    /// a.swap((0, 0), (1, 1));
    /// assert_eq!(a, ndium::array![[4, 2], [3, 1]]);
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn swap(&mut self, a: impl Coordinates, b: impl Coordinates) {
        // SAFETY: both exist, and only `self` can reach them.
        unsafe { self.expect("swap", a).swap(self.expect("swap", b)) }
    }

    /// [`as_slice`](ArrayRef::as_slice), to write.
    #[inline(always)]
    pub fn as_slice_mut(&mut self) -> Option<&mut [T]> {
        // SAFETY: as in `get_mut`.
        whole::<T>(&self.raw).map(|elements| unsafe { &mut *elements })
    }
}

macro_rules! indexable {
    (read: $($type:ty),+) => {$(
        impl<T: Element, I: Coordinates> Index<I> for $type {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: I) -> &T {
                let element = self.expect("indexing", index);
                // SAFETY: as in `get`.
                unsafe { &*element }
            }
        }
    )+};
    (write: $($type:ty),+) => {$(
        impl<T: Element, I: Coordinates> IndexMut<I> for $type {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, index: I) -> &mut T {
                let element = self.expect("indexing", index);
                // SAFETY: as in `get_mut`.
                unsafe { &mut *element }
            }
        }
    )+};
}

indexable!(read: ArrayRef<T>, Array<T>, ViewMut<'_, T>);
indexable!(write: ArrayRef<T>, Array<T>, ViewMut<'_, T>);
