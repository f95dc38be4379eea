//! Weighted means, covariance, entropy, and rescaling by a statistic.

use ndium_core::layout::AxisSet;
use ndium_ops::statistics::{self as ops, Weights};
use ndium_runtime::{DynArray, DynRef};

use crate::{Array, ArrayRef, Axes, Element, Field, Float, OrPanic, Position, Result};

/// Calls `work` with the `axes` of `x` resolved, and whether to keep them.
#[track_caller]
fn over<U: Element, A: Axes>(
    op: &'static str,
    x: &DynRef,
    axes: A,
    work: impl FnOnce(AxisSet, bool) -> Result<DynArray>,
) -> Array<U> {
    Array::wrap(axes.resolve(op, x.shape()).and_then(|axes| work(axes, A::KEEP)).or_panic())
}

impl<T: Element> ArrayRef<T> {
    /// The mean over `axes` in which each element counts as much as its weight. The weights broadcast.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[1, 5], [2, 2]].average(1, &array![3.0, 1.0]), array![2.0, 2.0]);
    /// ```
    #[track_caller]
    pub fn average(&self, axes: impl Axes, weights: &ArrayRef<<T::Mean as Field>::Real>) -> Array<T::Mean> {
        over("average", &self.raw, axes, |axes, keep| ops::average(&self.raw, &weights.raw, axes, keep))
    }

    /// The covariance of each pair of variables in a matrix whose observations lie along `axis`.
    ///
    /// The `correction` is that of [`var`](Self::var): 1 for a sample. A large mean costs no accuracy.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[0, 4], [1, 2], [2, 0]].cov(0, 1), array![[1.0, -2.0], [-2.0, 4.0]]);
    /// ```
    #[track_caller]
    pub fn cov(&self, axis: impl Position, correction: impl Into<f64>) -> Array<T::Mean> {
        self.cov_weighted(axis, correction, None, None)
    }

    /// [`cov`](Self::cov), given how often each observation was made, or how reliable it is, or both.
    ///
    /// # Panics
    /// If a weight is negative, or there is not one for each observation.
    #[track_caller]
    pub fn cov_weighted(
        &self,
        axis: impl Position,
        correction: impl Into<f64>,
        frequencies: Option<&ArrayRef<i64>>,
        reliabilities: Option<&ArrayRef<f64>>,
    ) -> Array<T::Mean> {
        let weights = Weights {
            frequencies: frequencies.map(|x| &x.raw),
            reliabilities: reliabilities.map(|x| &x.raw),
        };
        Array::wrap(ops::covariance(&self.raw, axis.widen(), correction.into(), weights).or_panic())
    }

    /// Pearson's correlation of each pair of variables in a matrix whose observations lie along `axis`.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert!(array![[0, 1, 2], [9, 5, 1]].corrcoef(1).all_close(&array![[1.0, -1.0], [-1.0, 1.0]], 1e-15, 0.0));
    /// ```
    #[track_caller]
    pub fn corrcoef(&self, axis: impl Position) -> Array<T::Mean> {
        Array::wrap(ops::correlation(&self.raw, axis.widen()).or_panic())
    }

    /// A copy with a mean of 0 and a [standard deviation](Self::std) of 1 over `axes`. What is constant becomes 0.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[1, 7], [3, 7]].standardize(0, 0), array![[-1.0, 0.0], [1.0, 0.0]]);
    /// ```
    #[track_caller]
    pub fn standardize(&self, axes: impl Axes, correction: impl Into<f64>) -> Array<T::Mean> {
        over("standardize", &self.raw, axes, |axes, _| ops::standardize(&self.raw, axes, correction.into()))
    }
}

impl<T: Field> ArrayRef<T> {
    /// A copy with a `p`-norm of 1 over `axes`. Zeros stay zeros.
    ///
    /// ```
    /// assert_eq!(ndium::array![3.0, 4.0].normalize(.., 2), ndium::array![0.6, 0.8]);
    /// ```
    #[track_caller]
    pub fn normalize(&self, axes: impl Axes, p: impl Into<f64>) -> Array<T> {
        over("normalize", &self.raw, axes, |axes, _| ops::normalize(&self.raw, p.into(), axes))
    }

    /// A copy that is scaled down wherever its 2-norm over `axes` is above `limit`.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[6.0, 8.0], [1.0, 1.0]].clip_by_norm(1, 5), array![[3.0, 4.0], [1.0, 1.0]]);
    /// ```
    #[track_caller]
    pub fn clip_by_norm(&self, axes: impl Axes, limit: impl Into<f64>) -> Array<T> {
        over("clip_by_norm", &self.raw, axes, |axes, _| ops::clip_by_norm(&self.raw, limit.into(), axes))
    }
}

impl<T: Float> ArrayRef<T> {
    /// `log(sum(exp(x)))`, without overflow.
    ///
    /// ```
    /// assert_eq!(ndium::array![1000.0, 1000.0].logsumexp(), 1000.0 + 2f64.ln());
    /// ```
    #[track_caller]
    pub fn logsumexp(&self) -> T {
        self.logsumexp_axis(..).item()
    }

    /// [`logsumexp`](Self::logsumexp) over some [`Axes`].
    #[track_caller]
    pub fn logsumexp_axis(&self, axes: impl Axes) -> Array<T> {
        over("logsumexp", &self.raw, axes, |axes, keep| ops::logsumexp(&self.raw, axes, keep))
    }

    /// The entropy in nats of the distribution that the elements are proportional to.
    ///
    /// ```
    /// assert!((ndium::array![3.0, 3.0, 0.0].entropy() - 2f64.ln()).abs() < 1e-15);
    /// ```
    #[track_caller]
    pub fn entropy(&self) -> T {
        self.entropy_axis(..).item()
    }

    /// [`entropy`](Self::entropy) over some [`Axes`].
    #[track_caller]
    pub fn entropy_axis(&self, axes: impl Axes) -> Array<T> {
        over("entropy", &self.raw, axes, |axes, keep| ops::entropy(&self.raw, None, axes, keep))
    }

    /// The Kullback-Leibler divergence from `other` over `axes`, once both are scaled to sum to 1.
    #[track_caller]
    pub fn relative_entropy(&self, other: &ArrayRef<T>, axes: impl Axes) -> Array<T> {
        over("entropy", &self.raw, axes, |axes, keep| ops::entropy(&self.raw, Some(&other.raw), axes, keep))
    }
}
