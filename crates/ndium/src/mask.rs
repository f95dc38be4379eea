//! Reading through a mask.

use ndium_ops::mask;

use crate::{Array, ArrayRef, Axes, Element, OrPanic};

impl<T: Element> ArrayRef<T> {
    /// A copy of what lies where `mask` is true, in C order. This is NumPy's `a[mask]`.
    ///
    /// The mask spans some leading axes, and one axis takes their place.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[1, -2], [-3, 4]];
    /// assert_eq!(a.filter(&a.gt(0)), array![1, 4]);
    /// assert_eq!(a.filter(&array![false, true]), array![[-3, 4]]);
    /// ```
    ///
    /// # Panics
    /// If this array's shape does not start with the mask's.
    #[doc(alias("compress", "extract"))]
    #[track_caller]
    pub fn filter(&self, mask: &ArrayRef<bool>) -> Array<T> {
        Array::wrap(mask::select(&self.raw, &mask.raw).or_panic())
    }

    /// The indices of the elements that are true or not zero, counted in C order.
    ///
    /// ```
    /// assert_eq!(ndium::array![[0, 7], [3, 0]].flat_nonzero(), ndium::array![1, 2]);
    /// ```
    #[doc(alias = "flatnonzero")]
    #[track_caller]
    pub fn flat_nonzero(&self) -> Array<i64> {
        Array::wrap(mask::positions(&self.raw).or_panic())
    }

    /// The indices of the elements that are true or not zero, in C order, as one vector for each axis.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[0, 7], [3, 5]].nonzero(), [array![0, 1, 1], array![1, 0, 1]]);
    /// ```
    ///
    /// # Panics
    /// If the array has no axes.
    #[doc(alias = "argwhere")]
    #[track_caller]
    pub fn nonzero(&self) -> Vec<Array<i64>> {
        mask::nonzero(&self.raw).or_panic().into_iter().map(Array::wrap).collect()
    }

    /// The place of the first element that is true or not zero, counted in C order.
    ///
    /// ```
    /// let a = ndium::array![1, 7, 9, 2];
    /// assert_eq!((a.gt(5).first_nonzero(), a.gt(5).last_nonzero(), a.gt(9).first_nonzero()), (Some(1), Some(2), None));
    /// ```
    #[track_caller]
    pub fn first_nonzero(&self) -> Option<usize> {
        self.first_nonzero_axis(..).item().try_into().ok()
    }

    /// [`first_nonzero`](Self::first_nonzero) over some [`Axes`], with -1 where there is none.
    #[track_caller]
    pub fn first_nonzero_axis<A: Axes>(&self, axes: A) -> Array<i64> {
        Array::wrap(
            mask::find(&self.raw, false, axes.resolve("first_nonzero", self.shape()).or_panic(), A::KEEP)
                .or_panic(),
        )
    }

    /// The place of the last element that is true or not zero, counted in C order.
    #[track_caller]
    pub fn last_nonzero(&self) -> Option<usize> {
        self.last_nonzero_axis(..).item().try_into().ok()
    }

    /// [`last_nonzero`](Self::last_nonzero) over some [`Axes`], with -1 where there is none.
    #[track_caller]
    pub fn last_nonzero_axis<A: Axes>(&self, axes: A) -> Array<i64> {
        Array::wrap(
            mask::find(&self.raw, true, axes.resolve("last_nonzero", self.shape()).or_panic(), A::KEEP)
                .or_panic(),
        )
    }
}
