//! Reductions that leave NaN out.

use ndium_ops::reduce::Statistic;
use ndium_ops::statistics::skip_nan;

use crate::{Array, ArrayRef, Axes, Element, Field, OrPanic, Ordered};

/// An array whose reductions leave NaN out, from [`skip_nan`](ArrayRef::skip_nan).
///
/// Where nothing is left, a sum is 0, a product is 1, a position panics, and the rest are NaN.
#[derive(Clone, Copy, Debug)]
#[must_use = "it computes nothing until it is reduced"]
pub struct SkipNan<'a, T>(pub(super) &'a ArrayRef<T>);

impl<T: Element> ArrayRef<T> {
    /// The elements that are not NaN, to be reduced. This is NumPy's `nanmean` and its like.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[1.0, f64::NAN], [3.0, 8.0]];
    /// assert_eq!(a.skip_nan().mean_axis(0), array![2.0, 8.0]);
    /// assert_eq!((a.skip_nan().median(), a.skip_nan().argmax()), (3.0, 3));
    /// ```
    #[doc(alias(
        "nansum",
        "nanprod",
        "nanmean",
        "nanvar",
        "nanstd",
        "nanmin",
        "nanmax",
        "nanargmin",
        "nanargmax",
        "nanmedian",
        "nanquantile"
    ))]
    pub fn skip_nan(&self) -> SkipNan<'_, T> {
        SkipNan(self)
    }

    /// A copy with `value` for NaN, and the greatest and least finite values for the infinities.
    ///
    /// ```
    /// assert_eq!(ndium::array![f32::NAN, f32::INFINITY].nan_to_num(0.0), ndium::array![0.0, f32::MAX]);
    /// ```
    #[track_caller]
    pub fn nan_to_num(&self, value: f64) -> Array<T> {
        Array::wrap(skip_nan::nan_to_num(&self.raw, value, [None; 2]).or_panic())
    }
}

/// Each row is the two methods with their result types, and the statistic.
macro_rules! reductions {
    ($(impl<T: $bound:ident> {$(
        fn $name:ident($($correction:ident)?) $(as $whole:ty)?, $axis_name:ident -> $element:ty = $statistic:ident;
    )+})+) => {$(
        impl<T: $bound> SkipNan<'_, T> {$(
            #[doc = concat!("[`ArrayRef::", stringify!($name), "`] without the NaNs.")]
            #[track_caller]
            pub fn $name(self $(, $correction: impl Into<f64>)?) -> reductions!(@first $($whole,)? $element,) {
                self.$axis_name(.. $(, $correction)?).item() $(as $whole)?
            }

            #[doc = concat!("[`ArrayRef::", stringify!($axis_name), "`] without the NaNs.")]
            #[track_caller]
            pub fn $axis_name<A: Axes>(self, axes: A $(, $correction: impl Into<f64>)?) -> Array<$element> {
                let statistic = Statistic::$statistic $(($correction.into()))?;
                let axes = axes.resolve(skip_nan::name(statistic), self.0.shape()).or_panic();
                Array::wrap(skip_nan::over(statistic, &self.0.raw, axes, A::KEEP).or_panic())
            }
        )+}
    )+};
    (@first $first:ty, $($rest:ty,)?) => { $first };
}

reductions! {
    impl<T: Element> {
        fn sum(), sum_axis -> T::Sum = Sum;
        fn product(), product_axis -> T::Sum = Product;
        fn mean(), mean_axis -> T::Mean = Mean;
        fn var(correction), var_axis -> <T::Mean as Field>::Real = Var;
        fn std(correction), std_axis -> <T::Mean as Field>::Real = Std;
    }

    impl<T: Ordered> {
        fn min(), min_axis -> T = Min;
        fn max(), max_axis -> T = Max;
        fn argmin() as usize, argmin_axis -> i64 = ArgMin;
        fn argmax() as usize, argmax_axis -> i64 = ArgMax;
    }
}
