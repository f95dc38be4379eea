//! Solutions, inverses and determinants.
//!
//! A quick attempt is made here, where the type is a constant, so that its result is built in place and not moved.

use ndium_core::primitive::{Form, Triangle, Triangular};
use ndium_ops::linalg as ops;
use ndium_runtime::small;

use crate::{Array, ArrayRef, Field, Result};

/// Solves `a x = b` for a square `a`, by elimination with partial pivoting.
///
/// A `b` with one axis is a vector. Otherwise it holds a right side in each column, and its batch axes
/// broadcast with those of `a`.
///
/// A matrix is [singular](crate::Error::Singular) if a pivot is zero. If one may have no correct digit, the residual
/// decides: a solution that meets `b` to a quarter of the type's digits is returned, and any other is that error.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[2.0, 1.0], [4.0, 4.0]];
/// assert_eq!(linalg::solve(&a, &array![4.0, 12.0])?, array![1.0, 2.0]);
///
/// let error = linalg::solve(&array![[1.0, 2.0], [2.0, 4.0]], &a).unwrap_err();
/// assert_eq!(error.to_string(), "solve: the matrix is singular");
/// # Ok::<(), ndium::Error>(())
/// ```
#[inline(never)]
pub fn solve<T: Field>(a: &ArrayRef<T>, b: &ArrayRef<T>) -> Result<Array<T>> {
    match small::solve(T::DTYPE, &a.raw, &b.raw) {
        Some(x) => Ok(Array::wrap(x)),
        None => ops::solve(&a.raw, &b.raw).map(Array::wrap),
    }
}

/// Solves `a x = b`, reading only one triangle of `a`. A zero on the diagonal is an error.
///
/// ```
/// use ndium::{array, linalg, linalg::Triangle};
///
/// let a = array![[2.0, 1.0], [99.0, 4.0]];
/// assert_eq!(linalg::solve_triangular(&a, &array![4.0, 8.0], Triangle::Upper)?, array![1.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn solve_triangular<T: Field>(a: &ArrayRef<T>, b: &ArrayRef<T>, triangle: Triangle) -> Result<Array<T>> {
    let part = Triangular { triangle, unit: false };
    ops::solve_triangular("solve_triangular", &a.raw, part, Form::Plain, &b.raw).map(Array::wrap)
}

/// [`solve_triangular`] with ones in place of the diagonal, which is not read.
///
/// ```
/// use ndium::{array, linalg, linalg::Triangle};
///
/// let a = array![[0.0, 0.0], [3.0, 0.0]];
/// assert_eq!(linalg::solve_unit_triangular(&a, &array![1.0, 5.0], Triangle::Lower)?, array![1.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn solve_unit_triangular<T: Field>(
    a: &ArrayRef<T>,
    b: &ArrayRef<T>,
    triangle: Triangle,
) -> Result<Array<T>> {
    let part = Triangular { triangle, unit: true };
    ops::solve_triangular("solve_unit_triangular", &a.raw, part, Form::Plain, &b.raw).map(Array::wrap)
}

/// The inverse. To solve a system, [`solve`] is faster and more accurate.
///
/// A matrix is [singular](crate::Error::Singular) if a pivot is no larger than its own rounding error.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::inv(&array![[2.0, 1.0], [4.0, 4.0]])?, array![[1.0, -0.25], [-1.0, 0.5]]);
/// # Ok::<(), ndium::Error>(())
/// ```
#[doc(alias = "inverse")]
#[inline(never)]
pub fn inv<T: Field>(a: &ArrayRef<T>) -> Result<Array<T>> {
    match small::inv(T::DTYPE, &a.raw) {
        Some(x) => Ok(Array::wrap(x)),
        None => ops::inv(&a.raw).map(Array::wrap),
    }
}

/// The determinant of each matrix. One that is out of range becomes zero or infinite: see [`slogdet`].
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::det(&array![[2.0, 1.0], [4.0, 4.0]])?.item(), 4.0);
/// # Ok::<(), ndium::Error>(())
/// ```
#[doc(alias = "determinant")]
#[inline(never)]
pub fn det<T: Field>(a: &ArrayRef<T>) -> Result<Array<T>> {
    match small::det(T::DTYPE, &a.raw) {
        Some(x) => Ok(Array::wrap(x)),
        None => ops::det(&a.raw).map(Array::wrap),
    }
}

/// A determinant as `sign * exp(log_abs)`, from [`slogdet`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogDet<T: Field> {
    /// The determinant divided by its absolute value, or zero.
    pub sign: Array<T>,
    /// The natural logarithm of the absolute value, which is minus infinity for zero.
    pub log_abs: Array<T::Real>,
}

/// The determinant of each matrix, in a form that cannot overflow or underflow.
///
/// ```
/// use ndium::{array, linalg};
///
/// let det = linalg::slogdet(&array![[0.0, 1e300], [1e300, 0.0f64]])?;
/// assert_eq!(det.sign.item(), -1.0);
/// assert!((det.log_abs.item() - 600.0 * 10f64.ln()).abs() < 1e-12);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn slogdet<T: Field>(a: &ArrayRef<T>) -> Result<LogDet<T>> {
    let (sign, log_abs) = ops::slogdet(&a.raw)?;
    Ok(LogDet { sign: Array::wrap(sign), log_abs: Array::wrap(log_abs) })
}
