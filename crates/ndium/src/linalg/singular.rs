//! The singular value decomposition.

use ndium_ops::linalg as ops;
use ndium_runtime::DynArray;

use crate::{Array, ArrayRef, Field, Result};

/// A singular value decomposition: `a = u * diag(values) * vh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Svd<T: Field> {
    /// Orthonormal left singular vectors, one in each column.
    pub u: Array<T>,
    /// The singular values, in descending order.
    pub values: Array<T::Real>,
    /// Orthonormal right singular vectors, conjugated, one in each row.
    pub vh: Array<T>,
}

fn wrap<T: Field>([u, values, vh]: [DynArray; 3]) -> Svd<T> {
    Svd { u: Array::wrap(u), values: Array::wrap(values), vh: Array::wrap(vh) }
}

/// The thin decomposition, which has one pair of vectors for each singular value.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[3.0, 0.0], [4.0, 5.0], [0.0, 1.0f64]];
/// let linalg::Svd { u, values, vh, .. } = linalg::svd(&a)?;
/// assert_eq!(u.shape(), [3, 2]);
/// assert!((u * values).matmul(&vh).all_close(&a, 0.0, 1e-14));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn svd<T: Field>(a: &ArrayRef<T>) -> Result<Svd<T>> {
    ops::svd("svd", &a.raw, false).map(wrap)
}

/// [`svd`] with `u` and `vh` completed to squares.
///
/// ```
/// use ndium::{array, linalg, s};
///
/// let a = array![[1.0, 2.0, 3.0f64]];
/// let vh = linalg::svd_full(&a)?.vh;
/// let null_space = vh.slice(s![1..]).t();
/// assert!(a.matmul(&null_space).abs().max() < 1e-14);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn svd_full<T: Field>(a: &ArrayRef<T>) -> Result<Svd<T>> {
    ops::svd("svd_full", &a.raw, true).map(wrap)
}

/// The values of [`svd`] alone.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::svdvals(&array![[2.0, 0.0], [0.0, -4.0]])?, array![4.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn svdvals<T: Field>(a: &ArrayRef<T>) -> Result<Array<T::Real>> {
    ops::svdvals(&a.raw).map(Array::wrap)
}
