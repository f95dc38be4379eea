//! Convolution and correlation of signals with any number of axes, directly or by Fourier transforms.
//!
//! For the filters of a network, see [`nn::conv`](crate::nn::conv).

use ndium_ops::signal as ops;
pub use ndium_ops::signal::{Method, Mode};
pub use ndium_ops::tapers::Taper;
use ndium_runtime::devices;

use crate::{Array, ArrayRef, Number, OrPanic};

/// A symmetric window of `len` points, on the current device.
///
/// ```
/// use ndium::signal::{Taper, taper};
///
/// assert_eq!(taper(Taper::Bartlett, 5), ndium::array![0.0, 0.5, 1.0, 0.5, 0.0]);
/// ```
#[doc(alias("window", "hanning", "hamming", "blackman", "bartlett", "kaiser"))]
#[track_caller]
pub fn taper(shape: Taper, len: usize) -> Array<f64> {
    Array::wrap(ndium_ops::tapers::window(devices::current(), shape, len).or_panic())
}

/// The convolution of two signals, by whichever [`Method`] is faster.
///
/// ```
/// use ndium::array;
/// use ndium::signal::{Mode, convolve};
///
/// assert_eq!(convolve(&array![1, 2, 3], &array![1, 10], Mode::Full), array![1, 12, 23, 30]);
/// assert_eq!(convolve(&array![1, 2, 3], &array![1, 10], Mode::Valid), array![12, 23]);
/// ```
///
/// # Panics
/// If one is empty, they differ in their number of axes, or for `Valid` neither fits within the other.
#[track_caller]
pub fn convolve<T: Number>(a: &ArrayRef<T>, b: &ArrayRef<T>, mode: Mode) -> Array<T> {
    convolve_with(a, b, mode, Method::Auto)
}

/// [`convolve`] by a given method.
#[track_caller]
pub fn convolve_with<T: Number>(a: &ArrayRef<T>, b: &ArrayRef<T>, mode: Mode, method: Method) -> Array<T> {
    Array::wrap(ops::convolve(&a.raw, &b.raw, mode, method).or_panic())
}

/// The cross-correlation: [`convolve`] with the reversed conjugate of `b`.
///
/// ```
/// use ndium::array;
/// use ndium::signal::{Mode, correlate};
///
/// assert_eq!(correlate(&array![1, 2, 3], &array![1, 10], Mode::Valid), array![21, 32]);
/// ```
#[track_caller]
pub fn correlate<T: Number>(a: &ArrayRef<T>, b: &ArrayRef<T>, mode: Mode) -> Array<T> {
    correlate_with(a, b, mode, Method::Auto)
}

/// [`correlate`] by a given method.
#[track_caller]
pub fn correlate_with<T: Number>(a: &ArrayRef<T>, b: &ArrayRef<T>, mode: Mode, method: Method) -> Array<T> {
    Array::wrap(ops::correlate(&a.raw, &b.raw, mode, method).or_panic())
}
