//! Products, sums and norms of sparse matrices.

use std::ops::{Add, Div, Mul, Neg, Sub};

use ndium_core::{Op, Scalar};
use ndium_ops::sparse as ops;
use ndium_runtime::Arg;

use super::SparseMatrix;
use crate::arguments::Sealed;
use crate::blas::{Adjoint, Conj, Output, Transpose};
use crate::{Array, ArrayRef, Field, OrPanic, Position, Result};

#[derive(Debug)]
pub enum AsSparseFactor {}

/// The sparse factor of [`gemm`]: `&` a matrix, by itself or in [`Transpose`], [`Conj`] or [`Adjoint`].
pub trait Factor<T>: Sealed<(AsSparseFactor, T)> {
    /// The matrix, and whether its conjugate is meant.
    #[doc(hidden)]
    fn meant(&self) -> (ops::SparseMatrix, bool);
}

macro_rules! factors {
    ($($type:ty => |$factor:ident| $meant:expr;)+) => {$(
        impl<T: Field> Sealed<(AsSparseFactor, T)> for $type {}

        impl<T: Field> Factor<T> for $type {
            fn meant(&self) -> (ops::SparseMatrix, bool) {
                let $factor = self;
                $meant
            }
        }
    )+};
}

factors! {
    &SparseMatrix<T> => |a| (a.raw.clone(), false);
    Conj<&SparseMatrix<T>> => |a| (a.0.raw.clone(), true);
    Transpose<&SparseMatrix<T>> => |a| (a.0.raw.transposed(), false);
    Adjoint<&SparseMatrix<T>> => |a| (a.0.raw.transposed(), true);
}

/// `c = alpha a b + beta c`, for dense vectors or matrices `b` and `c` of any strides. With a zero `beta`, `c` is
/// not read. It panics if the shapes do not fit.
///
/// ```
/// # use ndium::{array, sparse::{Format, SparseMatrix}};
/// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
/// let mut y = array![1.0, 1.0];
/// ndium::sparse::gemm(2.0, ndium::blas::Transpose(&a), &array![1.0, 1.0], -1.0, &mut y);
/// assert_eq!(y, array![5.0, 5.0]);
/// # Ok::<(), ndium::Error>(())
/// ```
#[track_caller]
pub fn gemm<T: Field>(alpha: T, a: impl Factor<T>, b: &ArrayRef<T>, beta: T, mut c: impl Output<T>) {
    let (a, conjugated) = a.meant();
    a.gemm(Scalar::new(alpha), conjugated, &b.raw, Scalar::new(beta), c.target()).or_panic()
}

/// These panic if the shapes do not fit. A sparse result has the format of `self`. A position that is not stored
/// takes no part, so it gives zero even beside an infinity or NaN.
///
/// `+` and `-` take two matrices, and `*` and `/` a matrix and a scalar.
impl<T: Field> SparseMatrix<T> {
    /// This matrix times a dense vector or matrix. See the [module](super) for an example.
    #[track_caller]
    pub fn matmul(&self, dense: &ArrayRef<T>) -> Array<T> {
        self.try_matmul(dense).or_panic()
    }

    /// [`matmul`](Self::matmul), with an error in place of a panic.
    pub fn try_matmul(&self, dense: &ArrayRef<T>) -> Result<Array<T>> {
        self.raw.matmul(&dense.raw).map(Array::wrap)
    }

    /// A dense vector or matrix times this matrix.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.left_matmul(&array![1.0, 10.0]), array![21.0, 30.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn left_matmul(&self, dense: &ArrayRef<T>) -> Array<T> {
        Array::wrap(self.raw.left_matmul(&dense.raw).or_panic())
    }

    /// This matrix times another sparse one.
    #[track_caller]
    pub fn matmul_sparse(&self, other: &Self) -> Self {
        Self::wrap(self.raw.matmul_sparse(&other.raw).or_panic())
    }

    /// The element-wise product, which has the positions that both have.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.multiply(&a.t()).values(), array![1.0, 9.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn multiply(&self, other: &Self) -> Self {
        Self::wrap(self.raw.multiply(&other.raw).or_panic())
    }

    /// The element-wise product with an array that broadcasts. A row scales the columns, and a column the rows.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.multiply_dense(&array![10.0, -1.0]).values(), array![10.0, 20.0, -3.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn multiply_dense(&self, dense: &ArrayRef<T>) -> Self {
        Self::wrap(self.raw.scaled(Op::Multiply, Arg::Array(&dense.raw)).or_panic())
    }

    /// The Kronecker product: a copy of `other` for each element of this matrix, scaled by it.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.kron(&SparseMatrix::eye(Format::Csr, 2)).diagonal_at(-2), array![2.0, 2.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn kron(&self, other: &Self) -> Self {
        Self::wrap(self.raw.kron(&other.raw).or_panic())
    }

    /// The complex conjugate.
    #[track_caller]
    pub fn conj(&self) -> Self {
        Self::wrap(self.raw.map(Op::Conj).or_panic())
    }

    /// The sum of all elements.
    #[track_caller]
    pub fn sum(&self) -> T {
        self.values().sum()
    }

    /// The sums along `axis`.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!((a.sum_axis(0), a.sum_axis(1)), (array![3.0, 3.0], array![1.0, 5.0]));
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn sum_axis(&self, axis: impl Position) -> Array<T> {
        Array::wrap(self.raw.sum_along(axis.widen()).or_panic())
    }

    /// A norm. Those that need singular values are an error.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.norm(ndium::linalg::Norm::Infinity)?, 5.0);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[cfg(feature = "linalg")]
    pub fn norm(&self, norm: crate::linalg::Norm) -> Result<T::Real> {
        self.raw.norm(norm).map(|norm| Array::wrap(norm).item())
    }
}

/// Each operator takes its matrices by value or by reference.
macro_rules! operators {
    ($($left:ty),+) => {$(
        operators!(@ $left, Add add SparseMatrix<T> => |a, b| a.add(&b.raw));
        operators!(@ $left, Add add &SparseMatrix<T> => |a, b| a.add(&b.raw));
        operators!(@ $left, Sub sub SparseMatrix<T> => |a, b| a.subtract(&b.raw));
        operators!(@ $left, Sub sub &SparseMatrix<T> => |a, b| a.subtract(&b.raw));
        operators!(@ $left, Mul mul T => |a, b| a.scaled(Op::Multiply, Arg::Scalar(Scalar::new(b))));
        operators!(@ $left, Div div T => |a, b| a.scaled(Op::Divide, Arg::Scalar(Scalar::new(b))));

        impl<T: Field> Neg for $left {
            type Output = SparseMatrix<T>;

            #[track_caller]
            fn neg(self) -> SparseMatrix<T> {
                SparseMatrix::wrap(self.raw.map(Op::Negative).or_panic())
            }
        }
    )+};
    (@ $left:ty, $trait:ident $method:ident $right:ty => |$a:ident, $b:ident| $body:expr) => {
        impl<T: Field> $trait<$right> for $left {
            type Output = SparseMatrix<T>;

            #[track_caller]
            fn $method(self, $b: $right) -> SparseMatrix<T> {
                let $a = &self.raw;
                SparseMatrix::wrap($body.or_panic())
            }
        }
    };
}

operators!(SparseMatrix<T>, &SparseMatrix<T>);
