//! The greatest, least or n-th elements, without a whole sort.

use ndium_core::layout::PerAxis;
use ndium_ops::order;

use crate::{Array, ArrayRef, Element, OrPanic, Position};

/// Some elements and where they are, from [`top_k`](ArrayRef::top_k) or [`bottom_k`](ArrayRef::bottom_k).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TopK<T: Element> {
    /// The elements, with the most extreme first.
    pub values: Array<T>,
    /// The position of each along the axis.
    pub indices: Array<i64>,
}

impl<T: Element> ArrayRef<T> {
    /// The `k` greatest elements along `axis`: the start of [`sorted_descending`](Self::sorted_descending).
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let best = array![3, 9, 1, 9, 5].top_k(3, 0);
    /// assert_eq!((best.values, best.indices), (array![9, 9, 5], array![1, 3, 4]));
    /// ```
    ///
    /// # Panics
    /// If there are fewer.
    #[track_caller]
    pub fn top_k(&self, k: usize, axis: impl Position) -> TopK<T> {
        let [values, indices] = order::top_k(&self.raw, k, axis.widen(), true).or_panic();
        TopK { values: Array::wrap(values), indices: Array::wrap(indices) }
    }

    /// The `k` least elements along `axis`: the start of [`sorted`](Self::sorted).
    #[track_caller]
    pub fn bottom_k(&self, k: usize, axis: impl Position) -> TopK<T> {
        let [values, indices] = order::top_k(&self.raw, k, axis.widen(), false).or_panic();
        TopK { values: Array::wrap(values), indices: Array::wrap(indices) }
    }

    /// A copy in which each of the `ranks` along `axis` has what [`sorted`](Self::sorted) puts there, with nothing
    /// greater before it and nothing less after. The order of the rest may differ between devices and runs.
    ///
    /// ```
    /// assert_eq!(ndium::array![7, 1, 5, 3].partition(&[2], 0)[[2]], 5);
    /// ```
    ///
    /// # Panics
    /// If a rank is out of range. A negative one counts from the end.
    #[track_caller]
    pub fn partition(&self, ranks: &[impl Position], axis: impl Position) -> Array<T> {
        Array::wrap(order::partition(&self.raw, &widened(ranks), axis.widen(), false).or_panic())
    }

    /// The indices along `axis` that a [`partition`](Self::partition) could take its elements from.
    #[track_caller]
    pub fn argpartition(&self, ranks: &[impl Position], axis: impl Position) -> Array<i64> {
        Array::wrap(order::partition(&self.raw, &widened(ranks), axis.widen(), true).or_panic())
    }
}

fn widened(ranks: &[impl Position]) -> PerAxis<i128> {
    ranks.iter().map(|rank| rank.widen()).collect()
}
