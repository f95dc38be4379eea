//! Running sums, products and extremes.

use ndium_core::Reduction;
use ndium_ops::scan;

use crate::{Array, ArrayRef, Element, OrPanic, Ordered, Position};

impl<T: Element> ArrayRef<T> {
    #[track_caller]
    fn running<U: Element>(&self, reduction: Reduction, axis: impl Position, initial: bool) -> Array<U> {
        Array::wrap(scan::cumulative(reduction, &self.raw, axis.widen(), U::DTYPE, initial).or_panic())
    }

    /// The sum of each element and those before it along `axis`. Integers and `bool` widen to 64 bits.
    ///
    /// Floats are added in nested groups, so a long sum neither stalls nor drifts.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[1u8, 2], [3, 4]].cumulative_sum(0), array![[1, 2], [4, 6]]);
    /// ```
    ///
    /// # Panics
    /// If there is no such axis. So do the other running reductions.
    #[doc(alias = "cumsum")]
    #[track_caller]
    pub fn cumulative_sum(&self, axis: impl Position) -> Array<T::Sum> {
        self.running(Reduction::Sum, axis, false)
    }

    /// [`cumulative_sum`](Self::cumulative_sum) with a 0 in front, which turns lengths into offsets.
    ///
    /// ```
    /// assert_eq!(ndium::array![2i64, 0, 3].cumulative_sum_from_zero(0), ndium::array![0, 2, 2, 5]);
    /// ```
    #[track_caller]
    pub fn cumulative_sum_from_zero(&self, axis: impl Position) -> Array<T::Sum> {
        self.running(Reduction::Sum, axis, true)
    }

    /// The product of each element and those before it along `axis`. Integers and `bool` widen to 64 bits.
    ///
    /// ```
    /// assert_eq!(ndium::array![2u8, 3, 4].cumulative_product(0), ndium::array![2, 6, 24]);
    /// ```
    #[doc(alias("cumprod", "cumulative_prod"))]
    #[track_caller]
    pub fn cumulative_product(&self, axis: impl Position) -> Array<T::Sum> {
        self.running(Reduction::Product, axis, false)
    }

    /// [`cumulative_product`](Self::cumulative_product) with a 1 in front.
    ///
    /// ```
    /// assert_eq!(ndium::array![2i64, 3].cumulative_product_from_one(0), ndium::array![1, 2, 6]);
    /// ```
    #[track_caller]
    pub fn cumulative_product_from_one(&self, axis: impl Position) -> Array<T::Sum> {
        self.running(Reduction::Product, axis, true)
    }
}

impl<T: Ordered> ArrayRef<T> {
    /// The least of each element and those before it along `axis`. From a NaN on, it is NaN.
    ///
    /// ```
    /// assert_eq!(ndium::array![3, 5, 1, 2].cumulative_min(0), ndium::array![3, 3, 1, 1]);
    /// ```
    #[doc(alias = "cummin")]
    #[track_caller]
    pub fn cumulative_min(&self, axis: impl Position) -> Array<T> {
        self.running(Reduction::Min, axis, false)
    }

    /// The greatest of each element and those before it along `axis`. From a NaN on, it is NaN.
    ///
    /// ```
    /// assert_eq!(ndium::array![3, 5, 1, 7].cumulative_max(0), ndium::array![3, 5, 5, 7]);
    /// ```
    #[doc(alias = "cummax")]
    #[track_caller]
    pub fn cumulative_max(&self, axis: impl Position) -> Array<T> {
        self.running(Reduction::Max, axis, false)
    }
}
