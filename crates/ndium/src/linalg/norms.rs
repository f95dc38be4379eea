//! Norms and condition numbers.

use ndium_core::layout::AxisSet;
use ndium_ops::linalg::{self as ops, Norm};
use ndium_runtime::small;

use crate::{Array, ArrayRef, Axes, Field, OrPanic, Result};

/// The Euclidean length of all the elements, which for a matrix is its Frobenius norm.
///
/// No norm overflows or underflows unless its value does.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert!((linalg::norm(&array![3e200, 4e200f64]) / 5e200 - 1.0).abs() < 1e-15);
/// ```
#[track_caller]
#[inline(never)]
pub fn norm<T: Field>(x: &ArrayRef<T>) -> T::Real {
    match small::norm(T::DTYPE, &x.raw) {
        Some(norm) => norm.get(),
        None => Array::wrap(ops::vector_norm("norm", &x.raw, 2.0, AxisSet::ALL, true).or_panic()).item(),
    }
}

/// The `p`-norm over some [`Axes`]: the `p`th root of the sum of the `p`th powers of the absolute values.
///
/// An infinite `p` gives the greatest absolute value, or if negative the least. Zero counts the elements that
/// are not zero. It panics if an axis is wrong or `p` is NaN.
///
/// ```
/// use ndium::{Keep, array, linalg};
///
/// let x = array![[3.0, -4.0], [0.0, 2.0f64]];
/// assert_eq!(&x / linalg::vector_norm(&x, Keep(-1), 2), array![[0.6, -0.8], [0.0, 1.0]]);
/// assert_eq!(linalg::vector_norm(&x, 0, f64::INFINITY), array![3.0, 4.0]);
/// assert_eq!(linalg::vector_norm(&x, .., 1).item(), 9.0);
/// ```
#[track_caller]
pub fn vector_norm<T: Field, A: Axes>(x: &ArrayRef<T>, axes: A, p: impl Into<f64>) -> Array<T::Real> {
    const OP: &str = "vector_norm";
    let axes = axes.resolve(OP, x.shape()).or_panic();
    Array::wrap(ops::vector_norm(OP, &x.raw, p.into(), axes, A::KEEP).or_panic())
}

/// The norm of each matrix. Those that need singular values refuse NaN and infinity, and the rest pass them on.
///
/// ```
/// use ndium::{array, linalg, linalg::Norm};
///
/// let a = array![[1.0, -2.0], [3.0, 4.0f64]];
/// assert_eq!(linalg::matrix_norm(&a, Norm::One)?.item(), 6.0);
/// assert!((linalg::matrix_norm(&a, Norm::Nuclear)?.item() - 50f64.sqrt()).abs() < 1e-14);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn matrix_norm<T: Field>(a: &ArrayRef<T>, norm: Norm) -> Result<Array<T::Real>> {
    ops::matrix_norm(&a.raw, norm).map(Array::wrap)
}

/// The condition number of each matrix: its norm times that of its inverse.
///
/// A singular matrix gives infinity or, with [`Norm::Two`], whatever huge ratio rounding leaves. Only that
/// norm and [`Norm::MinusTwo`] allow a matrix that is not square.
///
/// ```
/// use ndium::{array, linalg, linalg::Norm};
///
/// assert_eq!(linalg::cond(&array![[8.0, 0.0], [0.0, 2.0f64]], Norm::Two)?.item(), 4.0);
/// assert_eq!(linalg::cond(&array![[1.0, 2.0], [2.0, 4.0f64]], Norm::One)?.item(), f64::INFINITY);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn cond<T: Field>(a: &ArrayRef<T>, norm: Norm) -> Result<Array<T::Real>> {
    ops::cond(&a.raw, norm).map(Array::wrap)
}
