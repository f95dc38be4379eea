//! Counts and reductions by bin or by segment.

use std::ops::RangeInclusive;

use ndium_ops::reduce::Statistic;
use ndium_ops::{Real, groups, lookup, statistics};
use ndium_runtime::elementwise;

use crate::{Array, ArrayRef, Element, Integer, Number, OrPanic, Ordered};

/// How many elements lie in each bin, from [`histogram`](ArrayRef::histogram).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Histogram {
    /// The count in each bin.
    pub counts: Array<i64>,
    /// The left edge of each bin, and then the right edge of the last. Integers beyond 2^53 are counted between
    /// exact edges, of which these are the nearest floats.
    pub edges: Array<f64>,
}

impl<T: Ordered> ArrayRef<T> {
    /// Counts the elements in equal bins over `range`, or else from the least element to the greatest.
    ///
    /// A bin has its left edge, and the last has both. What lies in none is left out, and so is NaN.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![0.0, 0.4, 0.5, 1.0, 7.0].histogram(2, Some(0.0..=1.0)).counts, array![2, 2]);
    /// ```
    ///
    /// # Panics
    /// If there is no bin, or the range is not finite.
    #[track_caller]
    pub fn histogram(&self, bins: usize, range: Option<RangeInclusive<f64>>) -> Histogram {
        let range = range.map(|range| <[f64; 2]>::from(range.into_inner()).map(Real::Float));
        let edges = statistics::even_edges(&self.raw, bins, range).or_panic();
        let counts = Array::wrap(statistics::histogram(&self.raw, &edges, None).or_panic());
        Histogram { counts, edges: Array::wrap(elementwise::into_dtype(edges, f64::DTYPE).or_panic()) }
    }

    /// The counts of [`histogram`](Self::histogram), between any ascending `edges`.
    #[track_caller]
    pub fn histogram_between(&self, edges: &ArrayRef<f64>) -> Array<i64> {
        Array::wrap(statistics::histogram(&self.raw, &edges.raw, None).or_panic())
    }

    /// [`histogram_between`](Self::histogram_between), with each element counting as much as its weight.
    #[track_caller]
    pub fn histogram_weighted<W: Number>(
        &self,
        edges: &ArrayRef<f64>,
        weights: &ArrayRef<W>,
    ) -> Array<W::Sum> {
        Array::wrap(statistics::histogram(&self.raw, &edges.raw, Some(&weights.raw)).or_panic())
    }

    /// [`histogram_between`](Self::histogram_between) as a probability density: each bin's share over its width.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![0.5, 2.0].histogram_density(&array![0.0, 1.0, 3.0]), array![0.5, 0.25]);
    /// ```
    #[track_caller]
    pub fn histogram_density(&self, edges: &ArrayRef<f64>) -> Array<f64> {
        Array::wrap(statistics::density(&self.raw, &edges.raw, None).or_panic())
    }

    /// The bin that each element is in. Bin `i` lies between edges `i - 1` and `i`, and has the lesser of them.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![-1.0, 0.0, 0.5, 7.0].digitize(&array![0.0, 1.0]), array![0, 1, 1, 2]);
    /// ```
    ///
    /// # Panics
    /// Unless the edges are a vector that ascends or descends.
    #[doc(alias = "bucketize")]
    #[track_caller]
    pub fn digitize(&self, edges: &ArrayRef<T>) -> Array<i64> {
        Array::wrap(lookup::digitize(&self.raw, &edges.raw, false).or_panic())
    }

    /// [`digitize`](Self::digitize) for bins that have their greater edge.
    #[track_caller]
    pub fn digitize_right(&self, edges: &ArrayRef<T>) -> Array<i64> {
        Array::wrap(lookup::digitize(&self.raw, &edges.raw, true).or_panic())
    }
}

impl<T: Integer> ArrayRef<T> {
    /// How often each number from 0 up occurs in this vector, for at least `least` numbers.
    ///
    /// For weighted counts, take the [`segment_sum`](Self::segment_sum) of the weights.
    ///
    /// ```
    /// assert_eq!(ndium::array![1, 3, 1].bincount(0), ndium::array![0, 2, 0, 1]);
    /// ```
    ///
    /// # Panics
    /// If a number is negative.
    #[track_caller]
    pub fn bincount(&self, least: usize) -> Array<i64> {
        Array::wrap(groups::bincount(&self.raw, None, least).or_panic())
    }
}

/// Each row is the docs, the method with its result type, and the statistic.
macro_rules! segments {
    ($($(#[doc = $doc:literal])+ fn $name:ident<T: $bound:ident> -> $element:ty = $statistic:ident;)+) => {$(
        impl<T: $bound> ArrayRef<T> {
            $(#[doc = $doc])+
            #[track_caller]
            pub fn $name<I: Integer>(&self, numbers: &ArrayRef<I>, count: usize) -> Array<$element> {
                Array::wrap(groups::segment(Statistic::$statistic, &self.raw, &numbers.raw, Some(count)).or_panic())
            }
        }
    )+};
}

segments! {
    /// The sum of each of `count` segments. `numbers` says, in any order, which one each position along axis 0 is in.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let rows = array![[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]];
    /// assert_eq!(rows.segment_sum(&array![1, 0, 1], 2), array![[3.0, 4.0], [6.0, 8.0]]);
    /// ```
    ///
    /// # Panics
    /// If a number is not in `0..count`.
    fn segment_sum<T: Element> -> T::Sum = Sum;
    /// [`segment_sum`](Self::segment_sum) for products.
    fn segment_product<T: Element> -> T::Sum = Product;
    /// [`segment_sum`](Self::segment_sum) for means. That of an empty segment is NaN.
    fn segment_mean<T: Element> -> T::Mean = Mean;
    /// [`segment_sum`](Self::segment_sum) for minima. An empty segment has the greatest value of the type.
    fn segment_min<T: Ordered> -> T = Min;
    /// [`segment_sum`](Self::segment_sum) for maxima. An empty segment has the least value of the type.
    fn segment_max<T: Ordered> -> T = Max;
}
