//! Medians and other quantiles.

use ndium_core::layout::Index;
use ndium_ops::statistics::{Interpolation, Quantiles};
use ndium_runtime::DynRef;

use super::SkipNan;
use crate::{Array, ArrayRef, Axes, Field, OrPanic, Ordered};

#[track_caller]
fn over<M: Field, A: Axes>(wanted: Quantiles<'_>, x: &DynRef, axes: A) -> Array<M> {
    Array::wrap(axes.resolve(wanted.op, x.shape()).and_then(|axes| wanted.over(x, axes, A::KEEP)).or_panic())
}

#[track_caller]
fn single<M: Field>(op: &'static str, x: &DynRef, q: f64, skip_nan: bool, axes: impl Axes) -> Array<M> {
    over(Quantiles { op, levels: &[q], method: Interpolation::Linear, skip_nan }, x, axes)
        .into_slice(&[Index::At(0)])
}

impl<T: Ordered> ArrayRef<T> {
    /// The middle element, or half way between the two. It is NaN if there is a NaN, or no element.
    ///
    /// ```
    /// assert_eq!(ndium::array![4, 1, 9, 2].median(), 3.0);
    /// ```
    #[track_caller]
    pub fn median(&self) -> T::Mean {
        self.median_axis(..).item()
    }

    /// [`median`](Self::median) over some [`Axes`].
    #[track_caller]
    pub fn median_axis(&self, axes: impl Axes) -> Array<T::Mean> {
        single("median", &self.raw, 0.5, false, axes)
    }

    /// The value that is the fraction `q` of the way through the sorted elements, interpolated linearly.
    ///
    /// ```
    /// assert_eq!(ndium::array![30, 10, 20].quantile(0.75), 25.0);
    /// ```
    ///
    /// # Panics
    /// Unless `q` is from 0 to 1.
    #[doc(alias = "percentile")]
    #[track_caller]
    pub fn quantile(&self, q: f64) -> T::Mean {
        self.quantile_axis(.., q).item()
    }

    /// [`quantile`](Self::quantile) over some [`Axes`].
    #[track_caller]
    pub fn quantile_axis(&self, axes: impl Axes, q: f64) -> Array<T::Mean> {
        single("quantile", &self.raw, q, false, axes)
    }

    /// Several quantiles at once, along a new first axis, by any `method`.
    ///
    /// ```
    /// use ndium::{array, statistics::Interpolation};
    ///
    /// assert_eq!(array![1, 2, 3, 4].quantiles(.., &[0.25, 0.75], Interpolation::Weibull), array![1.25, 3.75]);
    /// ```
    #[track_caller]
    pub fn quantiles(&self, axes: impl Axes, levels: &[f64], method: Interpolation) -> Array<T::Mean> {
        over(Quantiles { op: "quantiles", levels, method, skip_nan: false }, &self.raw, axes)
    }

    /// [`quantiles`](Self::quantiles) by a `method` that picks an element, in the elements' own type. No integer is rounded.
    ///
    /// ```
    /// use ndium::{array, statistics::Interpolation};
    ///
    /// assert_eq!(array![u64::MAX, 1, 7].quantile_elements(.., &[0.5, 1.0], Interpolation::Lower), array![7, u64::MAX]);
    /// ```
    ///
    /// # Panics
    /// If the method can fall between two elements, there is no element, or a level is not from 0 to 1.
    #[track_caller]
    pub fn quantile_elements<A: Axes>(&self, axes: A, levels: &[f64], method: Interpolation) -> Array<T> {
        let wanted = Quantiles { op: "quantile_elements", levels, method, skip_nan: false };
        let axes = axes.resolve(wanted.op, self.shape()).or_panic();
        Array::wrap(wanted.elements(&self.raw, axes, A::KEEP).or_panic())
    }

    /// For each level, the least element at which the share of the `weights` so far reaches it. The weights broadcast.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![30, 10, 20].weighted_quantiles(&array![6.0, 1.0, 1.0], &[0.2, 0.5]), array![20, 30]);
    /// ```
    ///
    /// # Panics
    /// If a weight is negative or not finite, none is positive, or a level is not from 0 to 1.
    #[track_caller]
    pub fn weighted_quantiles(&self, weights: &ArrayRef<f64>, levels: &[f64]) -> Array<T> {
        let weights = weights.broadcast_to(self.shape());
        let (row, weights) = (self.reshape([1, self.len()]), weights.reshape([1, self.len()]));
        let found = ndium_ops::statistics::weighted_quantiles(&row.raw, &weights.raw, levels, false);
        Array::wrap(found.and_then(|found| found.reshape(&[levels.len()])).or_panic())
    }
}

impl<T: Ordered> SkipNan<'_, T> {
    /// [`ArrayRef::median`] without the NaNs.
    #[track_caller]
    pub fn median(self) -> T::Mean {
        self.median_axis(..).item()
    }

    /// [`ArrayRef::median_axis`] without the NaNs.
    #[track_caller]
    pub fn median_axis(self, axes: impl Axes) -> Array<T::Mean> {
        single("nanmedian", &self.0.raw, 0.5, true, axes)
    }

    /// [`ArrayRef::quantile`] without the NaNs.
    #[track_caller]
    pub fn quantile(self, q: f64) -> T::Mean {
        self.quantile_axis(.., q).item()
    }

    /// [`ArrayRef::quantile_axis`] without the NaNs.
    #[track_caller]
    pub fn quantile_axis(self, axes: impl Axes, q: f64) -> Array<T::Mean> {
        single("nanquantile", &self.0.raw, q, true, axes)
    }

    /// [`ArrayRef::quantiles`] without the NaNs.
    #[track_caller]
    pub fn quantiles(self, axes: impl Axes, levels: &[f64], method: Interpolation) -> Array<T::Mean> {
        over(Quantiles { op: "nanquantile", levels, method, skip_nan: true }, &self.0.raw, axes)
    }
}
