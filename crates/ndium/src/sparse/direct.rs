//! Factorisations, and the solvers that rest on them.

use std::fmt;
use std::marker::PhantomData;

use ndium_core::primitive::{Triangle, Triangular};
use ndium_ops::sparse::{Factorisation, Factors};

use super::SparseMatrix;
use crate::{Array, ArrayRef, Field, Result};

/// Solves `a x = b` for a square `a`, and a vector or a matrix `b`.
///
/// It uses [`cholesky`] if `a` is Hermitian and positive definite, and otherwise [`lu`], whose errors it has.
///
/// ```
/// use ndium::array;
/// use ndium::sparse::{self, Format, SparseMatrix};
///
/// let a = SparseMatrix::from_dense(Format::Csr, &array![[0.0, 1.0], [4.0, 4.0]])?;
/// assert_eq!(sparse::solve(&a, &array![2.0, 12.0])?, array![1.0, 2.0]);
///
/// let ones = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 1.0], [1.0, 1.0]])?;
/// assert_eq!(sparse::solve(&ones, &array![1.0, 2.0]).unwrap_err().to_string(), "solve: the matrix is singular");
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn solve<T: Field>(a: &SparseMatrix<T>, b: &ArrayRef<T>) -> Result<Array<T>> {
    a.raw.solve("solve", &b.raw).map(Array::wrap)
}

/// Solves `a x = b`, reading only one triangle of `a`. A zero on the diagonal is an error.
///
/// ```
/// # use ndium::{array, linalg::Triangle, sparse::{self, Format, SparseMatrix}};
/// let a = SparseMatrix::from_dense(Format::Csr, &array![[2.0, 1.0], [3.0, 4.0]])?;
/// assert_eq!(sparse::solve_triangular(&a, &array![4.0, 8.0], Triangle::Upper)?, array![1.0, 2.0]);
/// assert_eq!(sparse::solve_unit_triangular(&a, &array![1.0, 5.0], Triangle::Lower)?, array![1.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn solve_triangular<T: Field>(
    a: &SparseMatrix<T>,
    b: &ArrayRef<T>,
    triangle: Triangle,
) -> Result<Array<T>> {
    a.raw.solve_triangular("solve_triangular", Triangular { triangle, unit: false }, &b.raw).map(Array::wrap)
}

/// [`solve_triangular`] with ones in place of the diagonal, which is not read.
pub fn solve_unit_triangular<T: Field>(
    a: &SparseMatrix<T>,
    b: &ArrayRef<T>,
    triangle: Triangle,
) -> Result<Array<T>> {
    a.raw
        .solve_triangular("solve_unit_triangular", Triangular { triangle, unit: true }, &b.raw)
        .map(Array::wrap)
}

/// The factor of a Hermitian positive definite matrix, from [`cholesky`].
pub struct Cholesky<T>(Factors, PhantomData<T>);

/// Factors a Hermitian matrix, which must be [positive definite](crate::Error::NotPositiveDefinite).
///
/// Both triangles must be stored, and agree but for rounding. The other errors are those of [`lu`].
///
/// ```
/// # use ndium::{array, sparse::{self, Format, SparseMatrix}};
/// let a = SparseMatrix::from_dense(Format::Csc, &array![[4.0f32, 2.0], [2.0, 5.0]])?;
/// let factor = sparse::cholesky(&a)?;
/// assert_eq!(factor.solve(&array![8.0, 12.0])?, array![1.0, 2.0]);
/// assert!(sparse::cholesky(&-&a).is_err());
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn cholesky<T: Field>(a: &SparseMatrix<T>) -> Result<Cholesky<T>> {
    Ok(Cholesky(a.raw.factor("cholesky", Factorisation::Cholesky)?, PhantomData))
}

impl<T: Field> Cholesky<T> {
    /// Solves `a x = b`, as [`Lu::solve`] does.
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Cholesky::solve", false, &b.raw).map(Array::wrap)
    }
}

/// The factors of a square matrix, from [`lu`].
pub struct Lu<T>(Factors, PhantomData<T>);

/// Factors a square matrix by elimination with partial pivoting, in double precision whatever `T` is.
///
/// It is an error if the matrix has a pivot of zero, if it holds NaN or infinity, or if it is not on the CPU. If it
/// is [singular](crate::Error::Singular) to working precision, the factors solve only for right sides that they meet.
///
/// ```
/// # use ndium::{array, sparse::{self, Format, SparseMatrix}};
/// let lu = sparse::lu(&SparseMatrix::from_dense(Format::Csc, &array![[2.0, 1.0], [4.0, 4.0]])?)?;
/// assert_eq!(lu.solve(&array![[4.0, 2.0], [12.0, 4.0]])?, array![[1.0, 1.0], [2.0, 0.0]]);
/// assert_eq!(lu.solve_adjoint(&array![10.0, 9.0])?, array![1.0, 2.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn lu<T: Field>(a: &SparseMatrix<T>) -> Result<Lu<T>> {
    Ok(Lu(a.raw.factor("lu", Factorisation::Lu)?, PhantomData))
}

impl<T: Field> Lu<T> {
    /// Solves `a x = b` for a vector, or for each column of a matrix, and refines the solution.
    ///
    /// It is an error if `b` is not finite, if `x` is too large for `T`, or if its residual cannot be made small.
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Lu::solve", false, &b.raw).map(Array::wrap)
    }

    /// [`solve`](Self::solve) for `a^H x = b`. For a real matrix, that is the transposed system.
    pub fn solve_adjoint(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Lu::solve_adjoint", true, &b.raw).map(Array::wrap)
    }
}

/// The factors of a matrix of full rank, from [`qr`].
pub struct Qr<T>(Factors, PhantomData<T>);

/// Factors a matrix of any shape by Householder reflections.
///
/// A square matrix has the errors of [`lu`]. Any other counts as [singular](crate::Error::Singular) if it is of less
/// than full rank.
///
/// ```
/// # use ndium::{array, sparse::{self, Format, SparseMatrix}};
/// let a = SparseMatrix::from_dense(Format::Csc, &array![[1.0f32, 0.0], [1.0, 0.0], [0.0, 2.0]])?;
/// assert_eq!(sparse::qr(&a)?.solve(&array![1.0, 3.0, 8.0])?, array![2.0, 4.0]);
/// assert_eq!(sparse::qr(&a.t())?.solve(&array![2.0, 8.0])?, array![1.0, 1.0, 4.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn qr<T: Field>(a: &SparseMatrix<T>) -> Result<Qr<T>> {
    Ok(Qr(a.raw.factor("qr", Factorisation::Qr)?, PhantomData))
}

impl<T: Field> Qr<T> {
    /// The `x` that brings `a x` nearest to `b`, or for a wide matrix the shortest `x` with `a x = b`.
    ///
    /// The shapes and errors are those of [`Lu::solve`].
    pub fn solve(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Qr::solve", false, &b.raw).map(Array::wrap)
    }

    /// [`solve`](Self::solve) for `a^H x = b`.
    pub fn solve_adjoint(&self, b: &ArrayRef<T>) -> Result<Array<T>> {
        self.0.solve("Qr::solve_adjoint", true, &b.raw).map(Array::wrap)
    }
}

macro_rules! described {
    ($($name:ident),+) => {$(
        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("shape", &self.0.shape()).finish_non_exhaustive()
            }
        }
    )+};
}

described!(Cholesky, Lu, Qr);
