//! Factorisations that are kept, to solve with many times.

use std::fmt;
use std::marker::PhantomData;

use ndium_core::primitive::{Form, Triangle};
use ndium_ops::linalg as ops;

use crate::{Array, ArrayRef, Field, OrPanic, Result};

/// The factors of `a.take(&permutation, -2) = l u`, from [`lu`].
pub struct Lu<T>(ops::Lu, PhantomData<T>);

/// Factors a matrix of any shape by elimination with partial pivoting.
///
/// A singular matrix has factors too. If they raise a doubt, by a small pivot, by growth or by rows of very
/// different sizes, a copy of the matrix is kept to check solutions against.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[2.0, 1.0], [4.0, 4.0]];
/// let lu = linalg::lu(&a)?;
/// assert_eq!(lu.l().matmul(&lu.u()), a.take(&lu.permutation(), 0));
/// assert_eq!(lu.solve(&array![4.0, 12.0])?, array![1.0, 2.0]);
/// assert_eq!(lu.solve_adjoint(&array![10.0, 9.0])?, array![1.0, 2.0]);
/// assert!(linalg::lu(&array![[1.0, 2.0], [2.0, 4.0]])?.is_singular());
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn lu<T: Field>(a: &ArrayRef<T>) -> Result<Lu<T>> {
    Ok(Lu(ops::Lu::new(&a.raw)?, PhantomData))
}

impl<T: Field> Lu<T> {
    /// The lower factor, with ones on its diagonal and no more columns than rows.
    #[track_caller]
    pub fn l(&self) -> Array<T> {
        Array::wrap(self.0.l().or_panic())
    }

    /// The upper factor, with no more rows than columns.
    #[track_caller]
    pub fn u(&self) -> Array<T> {
        Array::wrap(self.0.u().or_panic())
    }

    /// The row of `a` that each row of `l u` is.
    #[track_caller]
    pub fn permutation(&self) -> Array<i64> {
        Array::wrap(self.0.permutation().or_panic())
    }

    /// Whether any matrix of the batch has a pivot that is no larger than its own rounding error.
    pub fn is_singular(&self) -> bool {
        self.0.is_singular()
    }

    /// Solves `a x = b`, with the shapes and errors of [`solve`](super::solve).
    ///
    /// With factors that are in doubt, the solution is refined. If it still misses an equation, it is found as
    /// `solve` would find it, at the cost of a new factorisation.
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Lu::solve", Form::Plain, &b.raw).map(Array::wrap)
    }

    /// [`solve`](Self::solve) for `a^H x = b`. For a real matrix, that is the transposed system.
    pub fn solve_adjoint(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Lu::solve_adjoint", Form::Adjoint, &b.raw).map(Array::wrap)
    }
}

/// The factor of `a = l l^H`, from [`cholesky`].
pub struct Cholesky<T>(ops::Cholesky, PhantomData<T>);

/// Factors a Hermitian matrix, which must be [positive definite](crate::Error::NotPositiveDefinite).
///
/// Only the lower triangle is read.
///
/// Success does not prove that the matrix is definite. A pivot is refused only if it is within two roundings
/// of zero, relative to its diagonal element, and rounding can leave a singular semidefinite matrix a larger
/// one. Then `l l^H` is still close to `a`, and [`Cholesky::solve`] checks each solution.
///
/// ```
/// use ndium::{array, linalg};
///
/// let factor = linalg::cholesky(&array![[4.0, 2.0], [2.0, 17.0]])?;
/// assert_eq!(factor.solve(&array![8.0, 36.0])?, array![1.0, 2.0]);
/// assert_eq!(factor.l(), array![[2.0, 0.0], [1.0, 4.0]]);
/// assert_eq!(factor.u(), factor.l().t());
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn cholesky<T: Field>(a: &ArrayRef<T>) -> Result<Cholesky<T>> {
    cholesky_with(a, Triangle::Lower)
}

/// [`cholesky`], reading only the given triangle.
///
/// ```
/// use ndium::{array, linalg, linalg::Triangle};
///
/// let factor = linalg::cholesky_with(&array![[4.0, 2.0], [0.0, 17.0]], Triangle::Upper)?;
/// assert_eq!(factor.into_factor(), array![[2.0, 1.0], [0.0, 4.0]]);
/// # Ok::<(), ndium::Error>(())
/// ```
#[inline(never)]
pub fn cholesky_with<T: Field>(a: &ArrayRef<T>, triangle: Triangle) -> Result<Cholesky<T>> {
    match ops::Cholesky::small(T::DTYPE, &a.raw, triangle) {
        Some(factor) => Ok(Cholesky(factor, PhantomData)),
        None => Ok(Cholesky(ops::Cholesky::new("cholesky", &a.raw, triangle)?, PhantomData)),
    }
}

impl<T: Field> Cholesky<T> {
    /// The lower factor, whose diagonal is real and positive.
    #[track_caller]
    pub fn l(&self) -> Array<T> {
        Array::wrap(self.0.factor(Triangle::Lower).or_panic())
    }

    /// The upper factor, `l^H`.
    #[track_caller]
    pub fn u(&self) -> Array<T> {
        Array::wrap(self.0.factor(Triangle::Upper).or_panic())
    }

    /// [`l`](Self::l) without a copy, or [`u`](Self::u) if the upper triangle was read.
    #[track_caller]
    pub fn into_factor(self) -> Array<T> {
        Array::wrap(self.0.into_factor().or_panic())
    }

    /// Solves `a x = b`, with the shapes of [`solve`](super::solve).
    ///
    /// If `a` is [singular](crate::Error::Singular) to working precision, a solution that misses `b` is that error.
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve(&b.raw).map(Array::wrap)
    }
}

/// The factors of `a.take(&permutation, -1) = q r`, from [`qr`] or [`qr_pivoted`].
///
/// `q` is kept as reflections, so applying it is cheaper than forming it.
pub struct Qr<T>(ops::Qr, PhantomData<T>);

/// Factors a matrix of any shape into orthonormal columns and an upper triangle.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[1.0, 0.0], [1.0, 1.0], [1.0, 2.0]];
/// let qr = linalg::qr(&a)?;
/// assert!(qr.q().matmul(&qr.r()).all_close(&a, 0.0, 1e-14));
/// assert_eq!((qr.full_q().shape(), qr.full_r().shape()), (&[3, 3][..], &[3, 2][..]));
/// assert!(qr.apply_q(&qr.full_r())?.all_close(&a, 0.0, 1e-14));
/// assert!(qr.apply_q_adjoint(&a)?.all_close(&qr.full_r(), 0.0, 1e-14));
/// assert!(qr.solve(&array![1.0, 3.0, 5.0])?.all_close(&array![1.0, 2.0], 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn qr<T: Field>(a: &ArrayRef<T>) -> Result<Qr<T>> {
    Ok(Qr(ops::Qr::new("qr", &a.raw, false)?, PhantomData))
}

/// [`qr`] with the columns reordered so that the diagonal of `r` falls in size.
///
/// ```
/// use ndium::{array, linalg};
///
/// let a = array![[1.0, 30.0], [2.0, 40.0]];
/// let qr = linalg::qr_pivoted(&a)?;
/// assert_eq!(qr.permutation(), array![1, 0]);
/// assert!(qr.q().matmul(&qr.r()).all_close(&a.take(&qr.permutation(), 1), 1e-14, 0.0));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn qr_pivoted<T: Field>(a: &ArrayRef<T>) -> Result<Qr<T>> {
    Ok(Qr(ops::Qr::new("qr_pivoted", &a.raw, true)?, PhantomData))
}

impl<T: Field> Qr<T> {
    /// The orthonormal factor, with no more columns than `a`.
    #[track_caller]
    pub fn q(&self) -> Array<T> {
        Array::wrap(self.0.q(false).or_panic())
    }

    /// The upper factor, with no more rows than columns. Its diagonal is real.
    #[track_caller]
    pub fn r(&self) -> Array<T> {
        Array::wrap(self.0.r(false).or_panic())
    }

    /// [`q`](Self::q), completed to a square.
    #[track_caller]
    pub fn full_q(&self) -> Array<T> {
        Array::wrap(self.0.q(true).or_panic())
    }

    /// [`r`](Self::r), with zero rows added to give it the shape of `a`.
    #[track_caller]
    pub fn full_r(&self) -> Array<T> {
        Array::wrap(self.0.r(true).or_panic())
    }

    /// The column of `a` that each column of `q r` is.
    #[track_caller]
    pub fn permutation(&self) -> Array<i64> {
        Array::wrap(self.0.permutation().or_panic())
    }

    /// [`full_q`](Self::full_q) times `b`, with the shapes of [`solve`](super::solve).
    pub fn apply_q(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.apply("Qr::apply_q", Form::Plain, &b.raw).map(Array::wrap)
    }

    /// The conjugate transpose of [`full_q`](Self::full_q) times `b`.
    pub fn apply_q_adjoint(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.apply("Qr::apply_q_adjoint", Form::Adjoint, &b.raw).map(Array::wrap)
    }

    /// The `x` that makes `b - a x` shortest.
    ///
    /// If the columns are dependent to working precision, a solution that does not meet `b` is
    /// [an error](crate::Error::Singular): [`lstsq`](super::lstsq) takes those. The first call looks for
    /// dependence, at the cost of inverting `r`.
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve(&b.raw).map(Array::wrap)
    }
}

macro_rules! debug {
    ($($name:ident),+) => {$(
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("shape", &self.0.shape()).finish_non_exhaustive()
            }
        }
    )+};
}

debug!(Lu, Cholesky, Qr);
