//! Sorting, searching and sets.

use ndium_ops::set::{self, Wanted};
use ndium_ops::{equal_nan, order};
use ndium_runtime::{Arg, DynArray, elementwise};

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, OrPanic, Position, ViewMut};

/// The distinct elements of an array and where they are, from [`unique_all`](ArrayRef::unique_all).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unique<T: Element> {
    /// The distinct elements, in ascending order.
    pub values: Array<T>,
    /// The first place of each in the array, counted in C order.
    pub indices: Array<i64>,
    /// Which of the values each element is, in the array's shape.
    pub inverse: Array<i64>,
    /// How many times each value occurs.
    pub counts: Array<i64>,
}

const EVERYTHING: Wanted = Wanted { indices: true, inverse: true, counts: true };

impl<T: Element> Unique<T> {
    fn of(found: set::Unique) -> Self {
        let [indices, inverse, counts] = [found.indices, found.inverse, found.counts].map(wanted);
        Unique { values: Array::wrap(found.values), indices, inverse, counts }
    }
}

fn wanted(part: Option<DynArray>) -> Array<i64> {
    Array::wrap(part.expect("the part was asked for"))
}

impl<T: Element> ArrayRef<T> {
    /// A copy in ascending order along `axis`.
    ///
    /// The sort is stable. Zeros of either sign are equal, and NaN comes last. Complex numbers go by their
    /// real and then their imaginary part.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[3, 1, 2], [0, 5, 4]];
    /// assert_eq!(a.sorted(-1), array![[1, 2, 3], [0, 4, 5]]);
    /// assert_eq!(a.sorted(0), array![[0, 1, 2], [3, 5, 4]]);
    /// ```
    ///
    /// # Panics
    /// If there is no such axis. So do the other sorts.
    #[track_caller]
    pub fn sorted(&self, axis: impl Position) -> Array<T> {
        Array::wrap(order::sort(&self.raw, axis.widen(), false).or_panic())
    }

    /// A copy in descending order along `axis`, with NaN first. Equal elements still keep their order.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 3, 2].sorted_descending(0), ndium::array![3, 2, 1]);
    /// ```
    #[track_caller]
    pub fn sorted_descending(&self, axis: impl Position) -> Array<T> {
        Array::wrap(order::sort(&self.raw, axis.widen(), true).or_panic())
    }

    /// The indices along `axis` that [`sorted`](Self::sorted) takes its elements from.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let (ages, heights) = (array![40, 7, 40, 12], array![1.8, 1.2, 1.7, 1.5]);
    /// assert_eq!(heights.take(&ages.argsort(0), 0), array![1.2, 1.5, 1.8, 1.7]);
    /// ```
    #[track_caller]
    pub fn argsort(&self, axis: impl Position) -> Array<i64> {
        Array::wrap(order::argsort(&self.raw, axis.widen(), false).or_panic())
    }

    /// The indices along `axis` that [`sorted_descending`](Self::sorted_descending) takes its elements from.
    ///
    /// ```
    /// assert_eq!(ndium::array![5, 9, 5].argsort_descending(0), ndium::array![1, 0, 2]);
    /// ```
    #[track_caller]
    pub fn argsort_descending(&self, axis: impl Position) -> Array<i64> {
        Array::wrap(order::argsort(&self.raw, axis.widen(), true).or_panic())
    }

    /// For each value, the first place where it could go in this ascending vector.
    ///
    /// If the vector is not sorted, the indices are in range but mean nothing.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 3, 3, 7].searchsorted(&array![3, 0, 9]), array![1, 0, 4]);
    /// ```
    ///
    /// # Panics
    /// If this is not a vector.
    #[track_caller]
    pub fn searchsorted(&self, values: &ArrayRef<T>) -> Array<i64> {
        Array::wrap(ndium_ops::search::searchsorted(&self.raw, &values.raw, false).or_panic())
    }

    /// [`searchsorted`](Self::searchsorted), with the last place where each value could go.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 3, 3, 7].searchsorted_right(&array![3, 0, 9]), array![3, 0, 4]);
    /// ```
    #[track_caller]
    pub fn searchsorted_right(&self, values: &ArrayRef<T>) -> Array<i64> {
        Array::wrap(ndium_ops::search::searchsorted(&self.raw, &values.raw, true).or_panic())
    }

    /// The distinct elements, as an ascending vector. Zeros are one value, and each NaN is its own.
    ///
    /// ```
    /// assert_eq!(ndium::array![[7, 2], [2, 5]].unique(), ndium::array![2, 5, 7]);
    /// ```
    #[doc(alias = "unique_values")]
    #[track_caller]
    pub fn unique(&self) -> Array<T> {
        Array::wrap(set::unique(&self.raw, Wanted::default()).or_panic().values)
    }

    /// The [`unique`](Self::unique) values, and how many times each occurs.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![7, 2, 2].unique_counts(), (array![2, 7], array![2, 1]));
    /// ```
    #[track_caller]
    pub fn unique_counts(&self) -> (Array<T>, Array<i64>) {
        let found = set::unique(&self.raw, Wanted { counts: true, ..Wanted::default() }).or_panic();
        (Array::wrap(found.values), wanted(found.counts))
    }

    /// The [`unique`](Self::unique) values, and which of them each element is.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![7, 2, 2].unique_inverse(), (array![2, 7], array![1, 0, 0]));
    /// ```
    #[track_caller]
    pub fn unique_inverse(&self) -> (Array<T>, Array<i64>) {
        let found = set::unique(&self.raw, Wanted { inverse: true, ..Wanted::default() }).or_panic();
        (Array::wrap(found.values), wanted(found.inverse))
    }

    /// The [`unique`](Self::unique) values, with their first indices, their counts and the way back.
    ///
    /// ```
    /// let a = ndium::array![[7, 2], [2, 5]];
    /// let found = a.unique_all();
    /// assert_eq!(found.indices, ndium::array![1, 3, 0]);
    /// assert_eq!(found.values.take(&found.inverse, 0), a);
    /// ```
    #[track_caller]
    pub fn unique_all(&self) -> Unique<T> {
        Unique::of(set::unique(&self.raw, EVERYTHING).or_panic())
    }

    /// [`unique_all`](Self::unique_all), with all NaNs as one value, as in NumPy's `unique`.
    ///
    /// ```
    /// assert_eq!(ndium::array![f64::NAN, 1.0, f64::NAN].unique_all_equal_nan().counts, ndium::array![1, 2]);
    /// ```
    #[track_caller]
    pub fn unique_all_equal_nan(&self) -> Unique<T> {
        Unique::of(equal_nan::unique(&self.raw, EVERYTHING).or_panic())
    }

    /// Whether each element is equal to one of `set`, which may have any shape.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 2, 3].isin(&array![3, 1]), array![true, false, true]);
    /// ```
    #[doc(alias = "in1d")]
    #[track_caller]
    pub fn isin(&self, set: &ArrayRef<T>) -> Array<bool> {
        Array::wrap(set::isin(&self.raw, &set.raw).or_panic())
    }
}

impl_writable! {
    /// Puts the elements in the order of [`sorted`](ArrayRef::sorted). It works through a temporary copy.
    ///
    /// ```
    /// use ndium::{array, s};
    ///
    /// let mut a = array![9, 3, 2, 0];
    /// a.slice_mut(s![..3]).sort(0);
    /// assert_eq!(a, array![2, 3, 9, 0]);
    /// ```
    #[track_caller]
    pub fn sort(&mut self, axis: impl Position) {
        let sorted = self.sorted(axis);
        elementwise::assign(self.raw.target(), Arg::Array(&sorted.raw)).or_panic()
    }

    /// Puts the elements in the order of [`sorted_descending`](ArrayRef::sorted_descending).
    ///
    /// ```
    /// let mut a = ndium::array![1, 3, 2];
    /// a.sort_descending(0);
    /// assert_eq!(a, ndium::array![3, 2, 1]);
    /// ```
    #[track_caller]
    pub fn sort_descending(&mut self, axis: impl Position) {
        let sorted = self.sorted_descending(axis);
        elementwise::assign(self.raw.target(), Arg::Array(&sorted.raw)).or_panic()
    }
}
