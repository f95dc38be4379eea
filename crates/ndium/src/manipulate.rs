//! New arrays that join, repeat, shift or mask the elements of others.

use ndium_core::Scalar;
use ndium_core::layout::PerAxis;
use ndium_core::primitive::Triangle;
use ndium_ops::{create, manipulate, pad};
use ndium_runtime::{DynView, short};

use crate::{Array, ArrayRef, Element, Integer, OrPanic, Pad, Position, Shape, View};

#[track_caller]
fn views<T: Element>(arrays: &[impl AsRef<ArrayRef<T>>]) -> Vec<DynView<'_>> {
    let mut views = manipulate::room(arrays.len()).or_panic();
    views.extend(arrays.iter().map(|array| array.as_ref().raw.view()));
    views
}

/// The arrays one after another along `axis`.
///
/// ```
/// use ndium::{array, concat};
///
/// let (a, b) = (array![[1, 2]], array![[3, 4]]);
/// assert_eq!(concat(&[&a, &b], 0), array![[1, 2], [3, 4]]);
/// assert_eq!(concat(&[a.view(), b.flip(1)], 1), array![[1, 2, 4, 3]]);
/// ```
///
/// # Panics
/// If there is no array, or they differ along another axis.
#[doc(alias("concatenate", "hstack", "vstack"))]
#[track_caller]
pub fn concat<T: Element>(arrays: &[impl AsRef<ArrayRef<T>>], axis: impl Position) -> Array<T> {
    if axis.widen() == 0
        && let Some(whole) = short::concat(arrays.iter().map(|array| array.as_ref().typed()))
    {
        return Array::wrap(whole);
    }
    Array::wrap(manipulate::concat("concat", &views(arrays), axis.widen(), T::DTYPE).or_panic())
}

/// The arrays side by side along a new axis, which is axis `axis` of the result.
/// [`axis_iter`](ArrayRef::axis_iter) takes them apart again.
///
/// ```
/// use ndium::{array, stack};
///
/// assert_eq!(stack(&[array![1, 2], array![3, 4]], -1), array![[1, 3], [2, 4]]);
/// ```
///
/// # Panics
/// If there is no array, or they differ in shape.
#[track_caller]
pub fn stack<T: Element>(arrays: &[impl AsRef<ArrayRef<T>>], axis: impl Position) -> Array<T> {
    Array::wrap(manipulate::stack(&views(arrays), axis.widen(), T::DTYPE).or_panic())
}

/// The coordinates of a grid, as views that copy nothing. Vector `i` varies along axis `i`.
///
/// ```
/// use ndium::{array, meshgrid};
///
/// let (rows, columns) = (array![10, 20], array![1, 2, 3]);
/// let [y, x] = meshgrid([&rows, &columns]);
/// assert_eq!(y + x, array![[11, 12, 13], [21, 22, 23]]);
/// ```
#[track_caller]
pub fn meshgrid<T: Element, const N: usize>(vectors: [&ArrayRef<T>; N]) -> [View<'_, T>; N] {
    let grids = manipulate::meshgrid(&vectors.map(|vector| vector.raw.view())).or_panic();
    std::array::from_fn(|axis| View::wrap(grids[axis].clone()))
}

/// The shape that arrays of these shapes broadcast to, or an error if there is none.
///
/// ```
/// assert_eq!(ndium::broadcast_shapes(&[&[2, 1], &[3]])?, [2, 3]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn broadcast_shapes(shapes: &[&[usize]]) -> crate::Result<Vec<usize>> {
    ndium_core::layout::broadcast_shapes("broadcast_shapes", shapes).map(PerAxis::into_vec)
}

impl<T: Element> ArrayRef<T> {
    /// Copies of the array side by side, `counts[i]` of them along axis `i`. The counts are lined up with
    /// the last axes, and any more add axes in front.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 2].tile([2, 2]), ndium::array![[1, 2, 1, 2], [1, 2, 1, 2]]);
    /// ```
    #[track_caller]
    pub fn tile(&self, counts: impl Shape) -> Array<T> {
        Array::wrap(manipulate::tile(&self.raw, &counts.extents()).or_panic())
    }

    /// Each position along `axis`, `count` times in a row.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 2].repeat(2, 0), ndium::array![1, 1, 2, 2]);
    /// ```
    #[track_caller]
    pub fn repeat(&self, count: usize, axis: impl Position) -> Array<T> {
        Array::wrap(manipulate::repeat(&self.raw, count, axis.widen()).or_panic())
    }

    /// [`repeat`](Self::repeat), with a count for each position.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![7, 8, 9].repeat_by(&array![2, 0, 1], 0), array![7, 7, 9]);
    /// ```
    ///
    /// # Panics
    /// If a count is negative, or there is not one for each position.
    #[track_caller]
    pub fn repeat_by<I: Integer>(&self, counts: &ArrayRef<I>, axis: impl Position) -> Array<T> {
        Array::wrap(manipulate::repeat_by(&self.raw, &counts.raw, axis.widen()).or_panic())
    }

    /// The positions along `axis` moved on by `shift`, with those that pass the end put first.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 2, 3, 4].roll(1, 0), ndium::array![4, 1, 2, 3]);
    /// ```
    #[track_caller]
    pub fn roll(&self, shift: isize, axis: impl Position) -> Array<T> {
        self.roll_axes(&[(shift, axis)])
    }

    /// [`roll`](Self::roll) by each pair of a shift and an axis, in one pass.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].roll_axes(&[(1, 0), (-1, 1)]), ndium::array![[4, 3], [2, 1]]);
    /// ```
    #[track_caller]
    pub fn roll_axes(&self, shifts: &[(isize, impl Position)]) -> Array<T> {
        let shifts: PerAxis<_> = shifts.iter().map(|&(shift, axis)| (axis.widen(), shift as i128)).collect();
        Array::wrap(manipulate::roll(&self.raw, &shifts).or_panic())
    }

    /// The differences between neighbours along `axis`, taken `order` times over. For `bool`, whether they differ.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 4, 9, 16].diff(2, 0), ndium::array![2, 2]);
    /// ```
    #[track_caller]
    pub fn diff(&self, order: usize, axis: impl Position) -> Array<T> {
        Array::wrap(manipulate::diff(&self.raw, order, axis.widen()).or_panic())
    }

    /// A copy with zeros above the diagonal of each matrix that lies `offset` above the main one.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].tril(0), ndium::array![[1, 0], [3, 4]]);
    /// ```
    #[track_caller]
    pub fn tril(&self, offset: isize) -> Array<T> {
        Array::wrap(create::triangle(&self.raw, Triangle::Lower, offset as i128).or_panic())
    }

    /// A copy with zeros below the diagonal of each matrix that lies `offset` above the main one.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].triu(1), ndium::array![[0, 2], [0, 0]]);
    /// ```
    #[track_caller]
    pub fn triu(&self, offset: isize) -> Array<T> {
        Array::wrap(create::triangle(&self.raw, Triangle::Upper, offset as i128).or_panic())
    }

    /// A copy with margins before and after each axis. One pair of `widths` stands for all axes.
    ///
    /// ```
    /// use ndium::{Pad, array};
    ///
    /// assert_eq!(array![1, 2, 3].pad(&[[2, 1]], Pad::Reflect), array![3, 2, 1, 2, 3, 2]);
    /// assert_eq!(array![[7]].pad(&[[0, 0], [1, 0]], Pad::Constant(0)), array![[0, 7]]);
    /// ```
    #[track_caller]
    pub fn pad(&self, widths: &[[usize; 2]], fill: Pad<T>) -> Array<T> {
        Array::wrap(pad::pad(&self.raw, widths, fill.map(Scalar::new)).or_panic())
    }

    /// A matrix of zeros with this vector on the diagonal that lies `offset` above the main one. Earlier axes are a
    /// batch. [`diagonal_at`](Self::diagonal_at) is the way back.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 2].to_diagonal(0), ndium::array![[1, 0], [0, 2]]);
    /// ```
    #[doc(alias("diag", "from_diag"))]
    #[track_caller]
    pub fn to_diagonal(&self, offset: isize) -> Array<T> {
        Array::wrap(create::diag(&self.raw, offset as i128).or_panic())
    }
}

impl<T: Integer> ArrayRef<T> {
    /// Each label as a one among zeros, along a new last axis of `classes`.
    ///
    /// ```
    /// assert_eq!(ndium::array![2, 0].one_hot::<f32>(3), ndium::array![[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    /// ```
    ///
    /// # Panics
    /// If a label is not in `0..classes`.
    #[track_caller]
    pub fn one_hot<U: Element>(&self, classes: usize) -> Array<U> {
        Array::wrap(ndium_ops::groups::one_hot(&self.raw, Some(classes), U::DTYPE).or_panic())
    }
}
