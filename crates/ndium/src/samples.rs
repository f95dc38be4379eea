//! Functions that are known only at sample points.

use ndium_core::Scalar;
use ndium_ops::{intervals, samples, tapers};
use ndium_runtime::{DynRef, elementwise};

use crate::{Array, ArrayRef, Field, Float, OrPanic, Position};

#[track_caller]
fn interpolate<V: Field>(x: &DynRef, knots: &DynRef, values: &DynRef, outside: [Option<V>; 2]) -> Array<V> {
    samples::expect_ascending(knots).or_panic();
    let result = samples::interpolate(x, knots, values, outside.map(|end| end.map(Scalar::new))).or_panic();
    Array::wrap(elementwise::into_dtype(result, V::DTYPE).or_panic())
}

impl<T: Float> ArrayRef<T> {
    /// The piecewise linear function that has `values` at `knots`, at each element.
    ///
    /// Between two knots it is `y0 + (x - x0) (y1 - y0) / (x1 - x0)`, computed in `f64`, and at a knot it is exact.
    /// Beyond the ends it keeps the value there. A knot that is given twice makes a step.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let (knots, values) = (array![0.0, 1.0, 3.0], array![10.0, 20.0, 0.0]);
    /// assert_eq!(array![-1.0, 0.5, 2.5].interp(&knots, &values), array![10.0, 15.0, 5.0]);
    /// ```
    ///
    /// # Panics
    /// Unless `knots` and `values` are vectors of one length that is not zero, and the knots ascend.
    #[doc(alias("interpolate", "interp1d", "lerp"))]
    #[track_caller]
    pub fn interp<V: Field>(&self, knots: &ArrayRef<T>, values: &ArrayRef<V>) -> Array<V> {
        interpolate(&self.raw, &knots.raw, &values.raw, [None; 2])
    }

    /// [`interp`](Self::interp), with other values for what lies before the first knot and after the last.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let (knots, values) = (array![0.0, 1.0], array![10.0, 20.0]);
    /// assert_eq!(array![-1.0, 1.0, 2.0].interp_with(&knots, &values, [0.0, 99.0]), array![0.0, 20.0, 99.0]);
    /// ```
    #[track_caller]
    pub fn interp_with<V: Field>(
        &self,
        knots: &ArrayRef<T>,
        values: &ArrayRef<V>,
        outside: [V; 2],
    ) -> Array<V> {
        interpolate(&self.raw, &knots.raw, &values.raw, outside.map(Some))
    }

    /// The elements plus the multiples of `period` that leave neighbours along `axis` at most half of it apart.
    ///
    /// ```
    /// assert_eq!(ndium::array![350.0, 10.0, 30.0].unwrap_phase(0, 360.0), ndium::array![350.0, 370.0, 390.0]);
    /// ```
    ///
    /// # Panics
    /// Unless the period is positive.
    #[track_caller]
    pub fn unwrap_phase(&self, axis: impl Position, period: f64) -> Array<T> {
        Array::wrap(intervals::unwrap(&self.raw, axis.widen(), period, 0.0).or_panic())
    }

    /// The modified Bessel function of the first kind and order 0.
    ///
    /// ```
    /// assert!((ndium::array![2.0f64].bessel_i0()[0] - 2.279585302336067).abs() < 1e-14);
    /// ```
    #[doc(alias = "i0")]
    #[track_caller]
    pub fn bessel_i0(&self) -> Array<T> {
        Array::wrap(tapers::bessel_i0(&self.raw).or_panic())
    }
}

impl<T: Field> ArrayRef<T> {
    /// The slopes along `axis` of samples that are `spacing` apart.
    ///
    /// Each is the central difference `(x[i + 1] - x[i - 1]) / (2 spacing)`, and at the two ends the one-sided one.
    ///
    /// ```
    /// assert_eq!(ndium::array![0.0, 1.0, 4.0, 9.0].gradient(0, 0.5), ndium::array![2.0, 4.0, 8.0, 10.0]);
    /// ```
    ///
    /// # Panics
    /// If the axis has fewer than two elements.
    #[doc(alias("derivative", "finite_difference"))]
    #[track_caller]
    pub fn gradient(&self, axis: impl Position, spacing: f64) -> Array<T> {
        Array::wrap(samples::gradient(&self.raw, axis.widen(), spacing).or_panic())
    }

    /// [`gradient`](Self::gradient) of samples at the coordinates `points`.
    ///
    /// Each slope is that of the parabola through a sample and its neighbours. At an end it is that of the line through
    /// the last two, or with `second_order` of the parabola through the last three.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![0.0, 1.0, 16.0].gradient_at(0, &array![0.0, 1.0, 4.0], true), array![0.0, 2.0, 8.0]);
    /// ```
    ///
    /// # Panics
    /// Unless there is a point for each position along the axis, and enough of them for the order.
    #[track_caller]
    pub fn gradient_at<P: Float>(
        &self,
        axis: impl Position,
        points: &ArrayRef<P>,
        second_order: bool,
    ) -> Array<T> {
        Array::wrap(intervals::gradient(&self.raw, axis.widen(), &points.raw, second_order).or_panic())
    }

    /// The integral along `axis` by the trapezoidal rule. The `widths` of the intervals broadcast.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[0.0, 2.0, 4.0]].trapezoid(1, &array![1.0, 2.0]), array![7.0]);
    /// ```
    ///
    /// # Panics
    /// If the widths do not broadcast with the intervals.
    #[doc(alias("trapz", "integrate"))]
    #[track_caller]
    pub fn trapezoid(&self, axis: impl Position, widths: &ArrayRef<T>) -> Array<T> {
        Array::wrap(intervals::trapezoid(&self.raw, &widths.raw, axis.widen()).or_panic())
    }
}
