//! Reading and writing the elements that arrays of positions, or masks, choose.

use ndium_core::Reduction;
use ndium_ops::accumulate::accumulate;
use ndium_ops::subscripts;
use ndium_runtime::{DynRef, DynView, devices};

use crate::arguments::Part;
use crate::write::impl_writable;
use crate::{
    Array, ArrayRef, Element, Integer, Operand, OrPanic, Ordered, Position, Result, Subscripts, ViewMut,
};

impl<T: Element> ArrayRef<T> {
    /// A copy of the positions `indices` along `axis`. The axes of `indices` take the place of that one.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[1, 2], [3, 4], [5, 6]];
    /// assert_eq!(a.take(&array![-1, 0, 0], 0), array![[5, 6], [1, 2], [1, 2]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range. A negative one counts from the end.
    #[track_caller]
    pub fn take<I: Integer>(&self, indices: &ArrayRef<I>, axis: impl Position) -> Array<T> {
        Array::wrap(ndium_ops::take(&self.raw, &indices.raw, axis.widen()).or_panic())
    }

    /// From each lane along `axis`, the positions that the matching lane of `indices` holds.
    ///
    /// ```
    /// use ndium::{Keep, array};
    ///
    /// let a = array![[1, 9, 3], [8, 5, 6]];
    /// assert_eq!(a.take_along_axis(&a.argmax_axis(Keep(1)), 1), array![[9], [8]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range, or `indices` has another rank or does not broadcast along the other axes.
    #[track_caller]
    pub fn take_along_axis<I: Integer>(&self, indices: &ArrayRef<I>, axis: impl Position) -> Array<T> {
        Array::wrap(ndium_ops::take_along_axis(&self.raw, &indices.raw, axis.widen()).or_panic())
    }

    /// What lies at each set of coordinates along the last axis of `indices`. They index the leading axes.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[1, 2], [3, 4]].gather_nd(&array![[1, 0], [0, 1]]), array![3, 2]);
    /// ```
    #[track_caller]
    pub fn gather_nd<I: Integer>(&self, indices: &ArrayRef<I>) -> Array<T> {
        Array::wrap(subscripts::gather_nd(&self.raw, &indices.raw).or_panic())
    }

    /// A copy of the elements that [`Subscripts`] choose: NumPy's indexing by arrays.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(a.pick(&a.gt(4)), array![5, 6]);
    /// assert_eq!(a.pick((&array![1, 0], &array![0, 2])), array![4, 3]);
    /// assert_eq!(a.pick((.., &array![true, false, true])), array![[1, 3], [4, 6]]);
    /// ```
    ///
    /// # Panics
    /// If an index is out of range, a mask does not fit, or the arrays do not broadcast together.
    #[track_caller]
    pub fn pick(&self, subscripts: impl Subscripts) -> Array<T> {
        self.try_pick(subscripts).or_panic()
    }

    /// [`pick`](Self::pick), with an error in place of a panic.
    pub fn try_pick(&self, subscripts: impl Subscripts) -> Result<Array<T>> {
        subscripts::get(&self.raw, &subscripts.list()).map(Array::wrap)
    }
}

/// An operand as an array, which for a scalar is made on the device of `beside`.
fn elements<'a>(operand: Part<'a>, beside: &DynRef) -> Result<DynView<'a>> {
    match operand {
        Part::Borrowed(ndium_runtime::Arg::Array(array)) => Ok(array.view()),
        Part::View(view) => Ok(view),
        Part::Owned(array) => Ok(array.into_view()),
        other => devices::with(beside.device(), || Ok(other.into_formula()?.evaluate()?.into_view())),
    }
}

impl_writable! {
    /// Overwrites the elements that [`pick`](ArrayRef::pick) would read with `values`, which broadcast.
    ///
    /// An element that is chosen twice keeps the later value.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let mut a = array![[1, 2, 3], [4, 5, 6]];
    /// a.put(&a.gt(4), 0);
    /// a.put((0, &array![2, 0]), &array![30, 10]);
    /// assert_eq!(a, array![[10, 2, 30], [4, 0, 0]]);
    /// ```
    ///
    /// # Panics
    /// As `pick` does, or if the values do not broadcast. Nothing is written then.
    #[track_caller]
    pub fn put(&mut self, subscripts: impl Subscripts, values: impl Operand<T>) {
        let values = elements(values.into_part(), &self.raw).or_panic();
        subscripts::set(self.raw.target(), &subscripts.list(), &values).or_panic()
    }

    /// Overwrites the elements that [`take_along_axis`](ArrayRef::take_along_axis) would read.
    ///
    /// ```
    /// use ndium::{Array, array};
    ///
    /// let mut one_hot = Array::zeros([2, 3]);
    /// one_hot.put_along_axis(&array![[2], [0]], 1.0, 1);
    /// assert_eq!(one_hot, array![[0.0, 0.0, 1.0], [1.0, 0.0, 0.0]]);
    /// ```
    #[track_caller]
    pub fn put_along_axis<I: Integer>(&mut self, indices: &ArrayRef<I>, values: impl Operand<T>, axis: impl Position) {
        let values = elements(values.into_part(), &self.raw).or_panic();
        ndium_ops::put_along_axis(self.raw.target(), &indices.raw, &values, axis.widen()).or_panic()
    }

    /// [`put`](Self::put), but adding the values, as often as each element is chosen. This is NumPy's `add.at`.
    ///
    /// Floats are summed in double precision, in an order that does not depend on the number of threads.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let mut totals = array![10, 20, 30];
    /// totals.scatter_add(&array![2, 0, 2], &array![1, 2, 4]);
    /// assert_eq!(totals, array![12, 20, 35]);
    /// ```
    #[track_caller]
    pub fn scatter_add(&mut self, subscripts: impl Subscripts, values: impl Operand<T>) {
        let values = elements(values.into_part(), &self.raw).or_panic();
        accumulate(self.raw.target(), &subscripts.list(), &values, Reduction::Sum).or_panic()
    }

    /// [`scatter_add`](Self::scatter_add), but multiplying.
    #[track_caller]
    pub fn scatter_multiply(&mut self, subscripts: impl Subscripts, values: impl Operand<T>) {
        let values = elements(values.into_part(), &self.raw).or_panic();
        accumulate(self.raw.target(), &subscripts.list(), &values, Reduction::Product).or_panic()
    }

    /// [`scatter_add`](Self::scatter_add), but keeping the least, or NaN.
    #[track_caller]
    pub fn scatter_min(&mut self, subscripts: impl Subscripts, values: impl Operand<T>) where T: Ordered {
        let values = elements(values.into_part(), &self.raw).or_panic();
        accumulate(self.raw.target(), &subscripts.list(), &values, Reduction::Min).or_panic()
    }

    /// [`scatter_add`](Self::scatter_add), but keeping the greatest, or NaN.
    #[track_caller]
    pub fn scatter_max(&mut self, subscripts: impl Subscripts, values: impl Operand<T>) where T: Ordered {
        let values = elements(values.into_part(), &self.raw).or_panic();
        accumulate(self.raw.target(), &subscripts.list(), &values, Reduction::Max).or_panic()
    }
}
