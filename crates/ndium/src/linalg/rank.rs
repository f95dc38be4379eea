//! Least squares, and the rest that depends on a judgement of rank.

use ndium_ops::linalg::{self as ops, Tolerance};

use crate::{Array, ArrayRef, Field, Result};

/// How rank is judged, by [`lstsq_with`], [`pinv_with`] and [`matrix_rank_with`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RankOptions {
    /// A singular value counts as zero if it is at most this fraction of the greatest.
    ///
    /// The default is the working type's epsilon times the longer side of the matrix, up to the root of
    /// epsilon. [`lstsq`] scales the columns first. A tolerance that is given applies to the matrix as it is.
    pub tolerance: Option<f64>,
}

impl RankOptions {
    /// Sets the tolerance.
    pub fn tolerance(self, tolerance: f64) -> Self {
        RankOptions { tolerance: Some(tolerance) }
    }
}

/// The results of [`lstsq`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lstsq<T: Field> {
    /// The shortest `x` among those that make `b - a x` shortest.
    pub solution: Array<T>,
    /// The Euclidean length of `b - a x`, for each right side.
    pub residual: Array<T::Real>,
    /// The rank of each matrix, by default with its columns scaled.
    pub rank: Array<i64>,
}

/// Solves `a x = b` in the least-squares sense, for an `a` of any shape and rank.
///
/// A column shorter than `max(m, n) * f64::EPSILON` of the longest counts as zero. Rank is judged after scaling the
/// others to a length near 1, so a polynomial fit keeps its digits. If many solutions fit equally well, the result is
/// the shortest in the original units. The shapes of `b` are those of [`solve`](super::solve).
///
/// ```
/// use ndium::{array, linalg};
///
/// let line = linalg::lstsq(&array![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0f64]], &array![0.0, 4.0, 2.0])?;
/// assert!(line.solution.all_close(&array![1.0, 1.0], 1e-14, 0.0));
/// assert!((line.residual.item() - 6f64.sqrt()).abs() < 1e-14);
///
/// let shortest = linalg::lstsq(&array![[3.0, 4.0]], &array![25.0])?;
/// assert!(shortest.solution.all_close(&array![3.0, 4.0], 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn lstsq<T: Field>(a: &ArrayRef<T>, b: &ArrayRef<T>) -> Result<Lstsq<T>> {
    lstsq_with(a, b, RankOptions::default())
}

/// [`lstsq`] with a chosen tolerance, which is NumPy's `rcond`: no column is scaled or left out.
///
/// ```
/// use ndium::{array, linalg, linalg::RankOptions};
///
/// let a = array![[1.0, 1.0], [1.0, 1.0 + 1e-9]];
/// let fit = linalg::lstsq_with(&a, &array![2.0, 2.0], RankOptions::default().tolerance(1e-6))?;
/// assert!(fit.rank.item() == 1 && fit.solution.all_close(&array![1.0, 1.0], 1e-8, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn lstsq_with<T: Field>(a: &ArrayRef<T>, b: &ArrayRef<T>, options: RankOptions) -> Result<Lstsq<T>> {
    let ops::Fit { solution, residual, rank } = ops::lstsq(&a.raw, &b.raw, options.tolerance)?;
    Ok(Lstsq { solution: Array::wrap(solution), residual: Array::wrap(residual), rank: Array::wrap(rank) })
}

/// The Moore-Penrose pseudo-inverse. Unlike [`lstsq`], it judges rank on the matrix as it is given.
///
/// ```
/// use ndium::{array, linalg};
///
/// assert!(linalg::pinv(&array![[3.0, 4.0]])?.all_close(&array![[0.12], [0.16]], 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn pinv<T: Field>(a: &ArrayRef<T>) -> Result<Array<T>> {
    pinv_with(a, RankOptions::default())
}

/// [`pinv`] with a chosen tolerance.
///
/// ```
/// use ndium::{array, linalg, linalg::RankOptions};
///
/// let inverse = linalg::pinv_with(&array![[2.0, 0.0], [0.0, 1e-9]], RankOptions::default().tolerance(1e-6))?;
/// assert_eq!(inverse, array![[0.5, 0.0], [0.0, 0.0]]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn pinv_with<T: Field>(a: &ArrayRef<T>, options: RankOptions) -> Result<Array<T>> {
    ops::pinv(&a.raw, Tolerance::Common(options.tolerance)).map(Array::wrap)
}

/// The number of singular values that are more than rounding error, by the default of [`RankOptions`].
///
/// ```
/// use ndium::{array, linalg};
///
/// assert_eq!(linalg::matrix_rank(&array![[0.1, 0.2], [0.3, 0.6]])?.item(), 1);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn matrix_rank<T: Field>(a: &ArrayRef<T>) -> Result<Array<i64>> {
    matrix_rank_with(a, RankOptions::default())
}

/// [`matrix_rank`] with a chosen tolerance.
///
/// ```
/// use ndium::{array, linalg, linalg::RankOptions};
///
/// let a = array![[1.0, 0.0], [0.0, 1e-3]];
/// assert_eq!(linalg::matrix_rank_with(&a, RankOptions::default().tolerance(0.01))?.item(), 1);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn matrix_rank_with<T: Field>(a: &ArrayRef<T>, options: RankOptions) -> Result<Array<i64>> {
    ops::matrix_rank(&a.raw, Tolerance::Common(options.tolerance)).map(Array::wrap)
}

/// [`pinv_with`], with a [tolerance](RankOptions::tolerance) for each matrix of the batch.
pub fn pinv_each<T: Field>(a: &ArrayRef<T>, tolerances: &ArrayRef<T::Real>) -> Result<Array<T>> {
    ops::pinv(&a.raw, Tolerance::Each(&tolerances.raw)).map(Array::wrap)
}

/// [`matrix_rank_with`], with a [tolerance](RankOptions::tolerance) for each matrix of the batch.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[1.0, 0.0], [0.0, 0.01]];
/// assert_eq!(linalg::matrix_rank_each(&a.broadcast_to([2, 2, 2]), &array![0.1, 0.001])?, array![1, 2]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn matrix_rank_each<T: Field>(a: &ArrayRef<T>, tolerances: &ArrayRef<T::Real>) -> Result<Array<i64>> {
    ops::matrix_rank(&a.raw, Tolerance::Each(&tolerances.raw)).map(Array::wrap)
}
