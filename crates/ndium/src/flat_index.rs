//! Between an element's index along each axis and its flat index.

use ndium_ops::flat_index;
use ndium_runtime::DynRef;

use crate::{Array, ArrayRef, Integer, OrPanic, Shape};

impl<T: Integer> ArrayRef<T> {
    /// The indices along each axis of `shape` that these flat indices stand for. They count in C order.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 5].unravel_index([2, 3]), [array![0, 1], array![1, 2]]);
    /// ```
    ///
    /// # Panics
    /// If one is negative, or not below the number of elements in `shape`.
    #[doc(alias = "ind2sub")]
    #[track_caller]
    pub fn unravel_index(&self, shape: impl Shape) -> Vec<Array<i64>> {
        flat_index::unravel(&self.raw, &shape.extents()).or_panic().into_iter().map(Array::wrap).collect()
    }
}

/// The inverse of [`unravel_index`](ArrayRef::unravel_index). The arrays, one for each axis, broadcast together.
///
/// ```
/// use ndium::{array, ravel_multi_index};
///
/// assert_eq!(ravel_multi_index(&[array![0, 1], array![1, 2]], [2, 3]), array![1, 5]);
/// ```
///
/// # Panics
/// If there is not one array for each axis, or an index is negative or beyond its axis.
#[doc(alias = "sub2ind")]
#[track_caller]
pub fn ravel_multi_index<T: Integer>(indices: &[impl AsRef<ArrayRef<T>>], shape: impl Shape) -> Array<i64> {
    let indices: Vec<&DynRef> = indices.iter().map(|along| &along.as_ref().raw).collect();
    Array::wrap(flat_index::ravel(&indices, &shape.extents()).or_panic())
}
