//! Elements by their address, as C libraries have them.

use std::ptr::NonNull;

use ndium_core::Layout;
use ndium_runtime::{DynView, DynViewMut};

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, Result, Shape, View, ViewMut};

impl<'a, T: Element> View<'a, T> {
    /// Borrows host memory from another library. `first` points to the element at index 0 on every axis.
    ///
    /// Strides count elements, and may be negative or zero. It is an error if they are not one for each
    /// axis, or if there are elements and the pointer is null or unaligned.
    ///
    /// ```
    /// use ndium::{View, array};
    ///
    /// // What an OpenCV matrix has as `data`, `rows`, `cols` and `step`, which is in bytes.
    /// let memory = [1u16, 2, 3, 0, 4, 5, 6, 0];
    /// let (data, rows, cols, step) = (memory.as_ptr(), 2, 3, 8);
    /// // SAFETY: `memory` holds the elements, and outlives the view unchanged.
    /// let view = unsafe { View::from_raw_parts(data, [rows, cols], [step / 2, 1]) }?;
    /// assert_eq!(view, array![[1, 2, 3], [4, 5, 6]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    ///
    /// # Safety
    /// All the elements are valid values of `T` in one allocation, and nothing frees or writes them during `'a`.
    /// The gaps between them are never touched.
    pub unsafe fn from_raw_parts(
        first: *const T,
        shape: impl Shape,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { View::at_pointer("from_raw_parts", first, &shape.extents(), strides.as_ref()) }
    }

    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts).
    pub(super) unsafe fn at_pointer(
        op: &'static str,
        first: *const T,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { DynView::at_pointer(op, first, Layout::strided(op, shape, strides)?) }.map(View::wrap)
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`View::from_raw_parts`], to write. It is also an error unless each axis steps over all the faster ones.
    ///
    /// # Safety
    /// All the elements are valid values of `T` in one allocation, and nothing else uses them during `'a`.
    pub unsafe fn from_raw_parts(
        first: *mut T,
        shape: impl Shape,
        strides: impl AsRef<[isize]>,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { ViewMut::at_pointer("from_raw_parts", first, &shape.extents(), strides.as_ref()) }
    }

    /// # Safety
    /// As for [`from_raw_parts`](Self::from_raw_parts).
    pub(super) unsafe fn at_pointer(
        op: &'static str,
        first: *mut T,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { DynViewMut::at_pointer(op, first, Layout::strided(op, shape, strides)?) }.map(ViewMut::wrap)
    }
}

impl<T: Element> ArrayRef<T> {
    /// The address of the element at index 0 on every axis, or an error if that is not on the CPU.
    ///
    /// The others are where the [`strides`](Self::strides) say. The pointer is aligned and never null. It may be
    /// read until the array is written or dropped.
    ///
    /// ```
    /// let a = ndium::array![[1, 2], [3, 4]];
    /// // SAFETY: there is a second row.
    /// assert_eq!(unsafe { *a.as_ptr()?.offset(a.strides()[0]) }, 3);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn as_ptr(&self) -> Result<*const T> {
        self.first("as_ptr").map(<*mut T>::cast_const)
    }

    pub(super) fn first(&self, op: &'static str) -> Result<*mut T> {
        let address = self.raw.host_address(op)?;
        Ok(if self.is_empty() { NonNull::dangling().as_ptr() } else { address.cast() })
    }
}

impl_writable! {
    /// [`as_ptr`](ArrayRef::as_ptr), to write through until the array is next used.
    pub fn as_mut_ptr(&mut self) -> Result<*mut T> {
        self.first("as_mut_ptr")
    }
}
