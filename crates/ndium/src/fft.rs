//! Discrete Fourier transforms of any length, over any axes.
//!
//! Each transform is told where to run by an [`Along`]: an axis, several, `..` for all, or any of those with
//! lengths and a normalisation. So `fft(&x, -1)`, `fft(&x, [-2, -1])` and `fft(&x, ..)` are NumPy's `fft`,
//! `fft2` and `fftn`.
//!
//! ```
//! use ndium::fft::{self, Along};
//! use ndium::array;
//!
//! // A product of polynomials, as a convolution.
//! let padded = || Along::new(0).length(4);
//! let spectrum = fft::rfft(&array![1.0, 2.0], padded()) * fft::rfft(&array![3.0, 4.0, 5f64], padded());
//! assert_eq!(fft::irfft(&spectrum, padded()), array![3.0, 10.0, 13.0, 10.0]);
//! ```
//!
//! Half precision is computed, and returned, as `f32`.
//!
//! # Panics
//! A transform panics if an axis is out of range or named twice, if the lengths are not one for each axis,
//! or if one is zero. All but [`fft`] and [`ifft`] need at least one axis.

use std::ops::RangeFull;

pub use ndium_ops::fft::Norm;
use ndium_ops::fft::{self as ops, Kind};
use ndium_runtime::devices;

use crate::{Array, ArrayRef, Axes, Element, Field, Float, OrPanic, Position};

/// The axes of a transform, with its lengths and normalisation.
///
/// ```
/// use ndium::fft::{self, Along, Norm};
/// use ndium::Array;
///
/// let images = Array::<f32>::ones([10, 28, 28]);
/// let spectra = fft::rfft(&images, Along::new([1, 2]).lengths([32, 32]).norm(Norm::Ortho));
/// assert_eq!(spectra.shape(), [10, 32, 17]);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Along {
    /// `None` stands for all.
    axes: Option<Vec<i128>>,
    lengths: Option<Vec<Option<usize>>>,
    norm: Norm,
}

impl Along {
    /// One axis, an array or slice of several, or `..` for all. A real transform halves the last listed.
    pub fn new(axes: impl Into<Along>) -> Self {
        axes.into()
    }

    /// The length of a transform over one axis. The input is cut to it, or padded with zeros.
    pub fn length(self, length: usize) -> Self {
        self.lengths([length])
    }

    /// A [`length`](Self::length) for each axis, or `None` where the input's own is wanted.
    pub fn lengths(self, lengths: impl IntoIterator<Item: Into<Option<usize>>>) -> Self {
        Along { lengths: Some(lengths.into_iter().map(Into::into).collect()), ..self }
    }

    /// Which way is divided by the length. By default it is the inverse.
    pub fn norm(self, norm: Norm) -> Self {
        Along { norm, ..self }
    }

    #[track_caller]
    fn apply<T: Element, U: Element>(self, kind: Kind, x: &ArrayRef<T>) -> Array<U> {
        let axes = self.axes.unwrap_or_else(|| (0..x.ndim() as i128).collect());
        Array::wrap(ops::transform(kind, &x.raw, &axes, self.lengths.as_deref(), self.norm).or_panic())
    }
}

impl<P: Position> From<&[P]> for Along {
    fn from(axes: &[P]) -> Self {
        Along { axes: Some(axes.iter().map(|axis| axis.widen()).collect()), ..Along::default() }
    }
}

impl<P: Position, const N: usize> From<[P; N]> for Along {
    fn from(axes: [P; N]) -> Self {
        axes[..].into()
    }
}

impl<P: Position> From<P> for Along {
    fn from(axis: P) -> Self {
        [axis].into()
    }
}

impl From<RangeFull> for Along {
    fn from(_: RangeFull) -> Self {
        Along::default()
    }
}

/// The spectrum: `X[k]` is the sum of `x[j] exp(-2 pi i j k / n)`. It may [panic](self#panics).
///
/// ```
/// use ndium::{Complex, array, fft};
///
/// assert_eq!(fft::fft(&array![[1.0, 2.0], [3.0, 4f64]], ..).real(), array![[10.0, -2.0], [-4.0, 0.0]]);
/// assert_eq!(fft::fft(&array![0.0, 1.0, 0.0, 0f64], 0)[1], -Complex::I);
/// ```
#[track_caller]
pub fn fft<T: Field>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<T::Complex> {
    along.into().apply(Kind::Fft, x)
}

/// The inverse of [`fft`]. It may [panic](self#panics).
///
/// ```
/// use ndium::{array, fft};
///
/// assert_eq!(fft::ifft(&array![4.0, 0.0, 0.0, 0f64], 0).real(), array![1.0, 1.0, 1.0, 1.0]);
/// ```
#[track_caller]
pub fn ifft<T: Field>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<T::Complex> {
    along.into().apply(Kind::Ifft, x)
}

/// The first `n / 2 + 1` of the spectrum of a real signal, which fix the rest. It may [panic](self#panics).
///
/// ```
/// use ndium::{array, fft};
///
/// assert_eq!(fft::rfft(&array![1.0, 0.0, -1.0, 0f32], 0).abs(), array![0.0, 2.0, 0.0]);
/// ```
#[track_caller]
pub fn rfft<T: Float>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<T::Complex> {
    along.into().apply(Kind::Rfft, x)
}

/// The inverse of [`rfft`]. The signal's length is taken to be even, so an odd one must be given. It may
/// [panic](self#panics).
///
/// ```
/// use ndium::{array, fft, fft::Along};
///
/// let x = array![1.0, 5.0, 2f64];
/// assert!(fft::irfft(&fft::rfft(&x, 0), Along::new(0).length(3)).all_close(&x, 0.0, 1e-14));
/// ```
#[track_caller]
pub fn irfft<T: Field>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<<T::Complex as Field>::Real> {
    along.into().apply(Kind::Irfft, x)
}

/// The real spectrum of a signal with Hermitian symmetry, from its first half. The length is as for
/// [`irfft`]. It may [panic](self#panics).
///
/// ```
/// use ndium::{array, fft};
///
/// // The whole signal is 1, 2, 3, 2.
/// assert_eq!(fft::hfft(&array![1.0, 2.0, 3f64], 0), array![8.0, -2.0, 0.0, -2.0]);
/// ```
#[track_caller]
pub fn hfft<T: Field>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<<T::Complex as Field>::Real> {
    along.into().apply(Kind::Hfft, x)
}

/// The inverse of [`hfft`]. It may [panic](self#panics).
///
/// ```
/// use ndium::{array, fft};
///
/// assert_eq!(fft::ihfft(&array![8.0, -2.0, 0.0, -2f64], 0).real(), array![1.0, 2.0, 3.0]);
/// ```
#[track_caller]
pub fn ihfft<T: Float>(x: &ArrayRef<T>, along: impl Into<Along>) -> Array<T::Complex> {
    along.into().apply(Kind::Ihfft, x)
}

/// The frequency of each place in the [`fft`] of `n` samples that are `spacing` apart, in cycles per unit.
///
/// ```
/// assert_eq!(ndium::fft::fftfreq::<f64>(4, 0.25), ndium::array![0.0, 1.0, -2.0, -1.0]);
/// ```
///
/// # Panics
/// If `n` is zero, or `spacing` is zero or not finite.
#[track_caller]
pub fn fftfreq<T: Float>(n: usize, spacing: f64) -> Array<T> {
    Array::wrap(ops::frequencies(devices::current(), T::DTYPE, n, spacing, false).or_panic())
}

/// The same for [`rfft`], with the same panics.
///
/// ```
/// assert_eq!(ndium::fft::rfftfreq::<f64>(4, 0.25), ndium::array![0.0, 1.0, 2.0]);
/// ```
#[track_caller]
pub fn rfftfreq<T: Float>(n: usize, spacing: f64) -> Array<T> {
    Array::wrap(ops::frequencies(devices::current(), T::DTYPE, n, spacing, true).or_panic())
}

/// A spectrum rolled so that the frequency zero is in the middle. It panics if an axis is wrong.
///
/// ```
/// use ndium::{array, fft};
///
/// assert_eq!(fft::fftshift(&array![0, 1, 2, -2, -1], ..), array![-2, -1, 0, 1, 2]);
/// ```
#[track_caller]
pub fn fftshift<T: Element>(x: &ArrayRef<T>, axes: impl Axes) -> Array<T> {
    Array::wrap(ops::shift(&x.raw, axes.resolve("fftshift", x.shape()).or_panic(), false).or_panic())
}

/// The inverse of [`fftshift`], from which it differs at odd lengths. It panics if an axis is wrong.
///
/// ```
/// use ndium::{array, fft};
///
/// assert_eq!(fft::ifftshift(&array![-2, -1, 0, 1, 2], 0), array![0, 1, 2, -2, -1]);
/// ```
#[track_caller]
pub fn ifftshift<T: Element>(x: &ArrayRef<T>, axes: impl Axes) -> Array<T> {
    Array::wrap(ops::shift(&x.raw, axes.resolve("ifftshift", x.shape()).or_panic(), true).or_panic())
}
