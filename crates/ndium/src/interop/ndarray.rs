//! Arrays and views shared with `ndarray`.

use std::cmp::Reverse;

use ndarray::{ArrayView, ArrayViewMut, Axis, Dimension, ShapeBuilder, StrideShape};

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, Error, Result, View, ViewMut};

impl<'a, T: Element> View<'a, T> {
    /// Borrows an `ndarray` view of up to 32 axes, in any layout. It needs the feature `ndarray`.
    ///
    /// ```
    /// let theirs = ndarray::array![[1, 2], [3, 4]];
    /// assert_eq!(ndium::View::from_ndarray(theirs.t())?, ndium::array![[1, 3], [2, 4]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_ndarray<D: Dimension>(view: ArrayView<'a, T, D>) -> Result<Self> {
        // SAFETY: `view` is a shared borrow of these elements.
        unsafe { View::at_pointer("from_ndarray", view.as_ptr(), view.shape(), view.strides()) }
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`View::from_ndarray`], to write.
    pub fn from_ndarray<D: Dimension>(mut view: ArrayViewMut<'a, T, D>) -> Result<Self> {
        // SAFETY: `view` is the only borrow of these elements, and is given up.
        unsafe { ViewMut::at_pointer("from_ndarray", view.as_mut_ptr(), view.shape(), view.strides()) }
    }
}

impl<T: Element> Array<T> {
    /// Takes over an `ndarray` array in any layout, without a copy. It needs the feature `ndarray`.
    ///
    /// ```
    /// let ours = ndium::Array::from_ndarray(ndarray::array![[1, 2], [3, 4]])?;
    /// assert_eq!(ours.into_ndarray::<ndarray::Ix2>()?[[1, 0]], 3);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_ndarray<D: Dimension>(array: ndarray::Array<T, D>) -> Result<Self> {
        let layout = ndium_core::Layout::strided("from_ndarray", array.shape(), array.strides())?;
        let (values, first) = array.into_raw_vec_and_offset();
        ndium_runtime::DynArray::within_vec("from_ndarray", values, first.unwrap_or(0), layout)
            .map(Array::wrap)
    }

    /// Gives the array to `ndarray`, from any device, as an array of rank `D`.
    ///
    /// There is no copy if the memory came from a vector, and the elements start it and have no gaps or reversals.
    /// Memory that ndium allocated is copied, so prefer [`as_ndarray`](ArrayRef::as_ndarray).
    pub fn into_ndarray<D: Dimension>(self) -> Result<ndarray::Array<T, D>> {
        let mut places = self.dimension::<D>("into_ndarray")?;
        let mut shape = places.clone();
        let mut nesting: Vec<usize> = (0..self.ndim()).collect();
        nesting.sort_by_key(|&axis| Reverse(self.strides()[axis].unsigned_abs()));
        for (place, &axis) in nesting.iter().enumerate() {
            (shape[place], places[axis]) = (self.shape()[axis], place);
        }
        let nested = ndarray::Array::from_shape_vec(shape, self.into_permuted(&nesting).raw.into_vec()?);
        Ok(nested.expect("the vector has the shape's elements").permuted_axes(places))
    }
}

impl<T: Element> ArrayRef<T> {
    /// Lends elements on the CPU to `ndarray`, as a view of rank `D`. It needs the feature `ndarray`.
    ///
    /// ```
    /// let ours = ndium::array![[1, 2], [3, 4]];
    /// assert_eq!(ours.flip(0).as_ndarray()?, ndarray::array![[3, 4], [1, 2]].into_dyn());
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn as_ndarray<D: Dimension>(&self) -> Result<ArrayView<'_, T, D>> {
        let (shape, lowest) = self.forwards("as_ndarray")?;
        // SAFETY: these are the elements of `self`, which stays borrowed.
        let mut view = unsafe { ArrayView::from_shape_ptr(shape, lowest) };
        self.reversed_axes().for_each(|axis| view.invert_axis(axis));
        Ok(view)
    }

    fn dimension<D: Dimension>(&self, op: &'static str) -> Result<D> {
        if let Some(rank) = D::NDIM.filter(|&rank| rank != self.ndim()) {
            return Err(Error::shape(
                op,
                format!("the type that is asked for has {rank} axes"),
                &[self.shape()],
            ));
        }
        let mut shape = D::zeros(self.ndim());
        shape.slice_mut().copy_from_slice(self.shape());
        Ok(shape)
    }

    /// The layout with every reversed axis turned around, and where that starts. `ndarray` takes no other from a pointer.
    fn forwards<D: Dimension>(&self, op: &'static str) -> Result<(StrideShape<D>, *mut T)> {
        let (shape, first) = (self.dimension::<D>(op)?, self.first(op)?);
        if self.is_empty() {
            return Ok((shape.into(), first));
        }
        let mut strides = shape.clone();
        for (forward, stride) in strides.slice_mut().iter_mut().zip(self.strides()) {
            *forward = stride.unsigned_abs();
        }
        Ok((shape.strides(strides), first.wrapping_sub(self.raw.layout().reach().0)))
    }

    fn reversed_axes(&self) -> impl Iterator<Item = Axis> {
        (0..self.ndim()).filter(|&axis| self.strides()[axis] < 0).map(Axis)
    }
}

impl_writable! {
    /// [`as_ndarray`](ArrayRef::as_ndarray), to write.
    pub fn as_ndarray_mut<D: Dimension>(&mut self) -> Result<ArrayViewMut<'_, T, D>> {
        let (shape, lowest) = self.forwards("as_ndarray_mut")?;
        // SAFETY: the elements are distinct, and only `self` can reach them.
        let mut view = unsafe { ArrayViewMut::from_shape_ptr(shape, lowest) };
        self.reversed_axes().for_each(|axis| view.invert_axis(axis));
        Ok(view)
    }
}
