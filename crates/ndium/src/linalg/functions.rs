//! Functions of whole matrices.

use ndium_ops::linalg as ops;

use crate::{Array, ArrayRef, Field, Number, Result};

/// A square matrix times itself `exponent` times, by repeated squaring.
///
/// A negative exponent raises the inverse, with the errors of [`inv`](super::inv). The products are those of
/// [`matmul`](ArrayRef::matmul): integers wrap, and floats can become infinite.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::matrix_power(&array![[1, 1], [1, 0]], 10)?, array![[89, 55], [55, 34]]);
/// assert_eq!(linalg::matrix_power(&array![[1.0, 1.0], [0.0, 1.0]], -3)?, array![[1.0, -3.0], [0.0, 1.0]]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn matrix_power<T: Number>(a: &ArrayRef<T>, exponent: i64) -> Result<Array<T>> {
    ops::matrix_power(&a.raw, exponent).map(Array::wrap)
}

/// The matrix exponential, by scaling and squaring. A result that overflows is an error.
///
/// The zeros of a triangle stay exact in any order of its rows, and neither the units of the variables nor a mode
/// that decays fast costs digits. A large rotation, or a matrix far from normal, makes the exponential sensitive to
/// rounding. It is an error if no digit would be left.
///
/// ```
/// use ndium::{array, linalg};
///
/// let (sin, cos) = 1f64.sin_cos();
/// let turn = linalg::expm(&array![[0.0, -1.0], [1.0, 0.0]])?;
/// assert!(turn.all_close(&array![[cos, -sin], [sin, cos]], 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn expm<T: Field>(a: &ArrayRef<T>) -> Result<Array<T>> {
    ops::expm(&a.raw).map(Array::wrap)
}

/// The principal square root: the one whose eigenvalues have no negative real part.
///
/// It is found by the Schur method, and the matrix may be singular. A negative eigenvalue needs a complex type. It is
/// an error if there is no root that squares to the matrix, as when a zero eigenvalue is defective.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert!(linalg::sqrtm(&array![[4.0, 5.0], [0.0, 9.0]])?.all_close(&array![[2.0, 1.0], [0.0, 3.0]], 0.0, 1e-14));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn sqrtm<T: Field>(a: &ArrayRef<T>) -> Result<Array<T>> {
    ops::sqrtm(&a.raw).map(Array::wrap)
}
