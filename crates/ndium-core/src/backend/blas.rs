//! Products of vectors and matrices.

pub use ndium_host::options::{Diagonal, Side, Triangle};

use crate::{Address, DType, Result, Scalar};

/// Evenly spaced elements. The stride is in elements, and may be negative or zero.
#[derive(Clone, Copy, Debug)]
pub struct Vector {
    /// Where the first element is.
    pub address: Address,
    /// The number of elements.
    pub len: usize,
    /// The distance from one to the next.
    pub stride: isize,
}

/// Equally spaced matrices of one shape. All distances are in elements, and may be negative or zero.
#[derive(Clone, Copy, Debug)]
pub struct Matrices {
    /// Where element `(0, 0)` of the first matrix is.
    pub address: Address,
    /// The number of matrices.
    pub count: usize,
    /// The distance from one matrix to the next.
    pub step: isize,
    /// The numbers of rows and columns.
    pub shape: [usize; 2],
    /// The distances between rows and between columns.
    pub strides: [isize; 2],
}

/// How a triangle of a square matrix of order `n` is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// In its place in an `n` by `n` matrix.
    Full,
    /// With each diagonal in a row of `n`, the highest first, and each element in its own column.
    Band,
    /// With its columns one after another, in a single column.
    Packed,
}

/// An operand of a product, and what is done to it first.
#[derive(Clone, Copy, Debug)]
pub struct Factor {
    /// The elements. A vector is a column.
    pub stored: Matrices,
    /// Whether the transpose of what is stored is meant. A triangle always names the stored one.
    pub transposed: bool,
    /// Whether the complex conjugate is meant.
    pub conjugated: bool,
}

/// A routine on a matrix with structure, in terms of the operands of a [`Structured`] job.
///
/// With `hermitian`, each transpose `'` conjugates too, and the diagonal is real.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are the BLAS's own arguments")]
pub enum Routine {
    /// `c = alpha a b + beta c`, for vectors `b` and `c`, and a band with `above` diagonals above the main one.
    Gbmv { above: usize },
    /// `c = alpha a b + beta c`, for vectors `b` and `c`, and `a = a'`.
    Symv { hermitian: bool, storage: Storage, triangle: Triangle },
    /// `c = a c`, or with `solve` `c = a^-1 c`, for a vector `c` and a triangular `a`.
    Trmv { solve: bool, storage: Storage, triangle: Triangle, diagonal: Diagonal },
    /// `c += alpha a a'` for a vector `a`, or with a vector `b`, `c += alpha a b' + (alpha a b')'`.
    Syr { hermitian: bool, storage: Storage, triangle: Triangle },
    /// `c = alpha a b + beta c`, on one triangle of `c`.
    Gemmt { triangle: Triangle },
    /// `c = alpha a b + beta c` or `alpha b a + beta c`, for `a = a'`.
    Symm { hermitian: bool, side: Side, triangle: Triangle },
    /// `c = alpha a a' + beta c`, or with `b`, `c = alpha a b' + (alpha a b')' + beta c`, on one triangle.
    Syrk { hermitian: bool, triangle: Triangle },
    /// `c = alpha a c` or `alpha c a` for a triangular `a`, or with `solve` for its inverse.
    Trmm { solve: bool, side: Side, triangle: Triangle, diagonal: Diagonal },
}

/// One call of a [`Routine`], on single matrices of `f32`, `f64` or a complex type.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each routine says what it does with them")]
pub struct Structured {
    pub routine: Routine,
    pub alpha: Scalar,
    pub a: Factor,
    pub b: Option<Factor>,
    pub beta: Scalar,
    pub c: Matrices,
}

/// A device's BLAS, for every floating-point type unless a method says otherwise.
///
/// Where no type is given, it is that of the scalars. Half precision is computed in `f32`, and so is a
/// value that is returned. An inner dimension may be empty. A zero `beta` leaves the output unread.
#[allow(clippy::missing_safety_doc, reason = "the parent module states the conditions once")]
pub trait Blas {
    /// `y += alpha x`.
    unsafe fn axpy(&self, alpha: Scalar, x: Vector, y: Vector) -> Result<()>;

    /// `x *= alpha`, where `alpha` is of `dtype` or of its real type.
    unsafe fn scal(&self, dtype: DType, alpha: Scalar, x: Vector) -> Result<()>;

    /// `y = x`.
    unsafe fn copy(&self, dtype: DType, x: Vector, y: Vector) -> Result<()>;

    /// Exchanges `x` and `y`.
    unsafe fn swap(&self, dtype: DType, x: Vector, y: Vector) -> Result<()>;

    /// Replaces each pair `(x, y)` with the real matrix `h` times it.
    unsafe fn rot(&self, dtype: DType, x: Vector, y: Vector, h: [[f64; 2]; 2]) -> Result<()>;

    /// The sum of `x y`, with `x` conjugated if asked.
    unsafe fn dot(&self, dtype: DType, x: Vector, conjugate: bool, y: Vector) -> Result<Scalar>;

    /// The sum of `|re| + |im|`.
    unsafe fn asum(&self, dtype: DType, x: Vector) -> Result<Scalar>;

    /// The Euclidean norm, with no needless overflow or underflow.
    unsafe fn nrm2(&self, dtype: DType, x: Vector) -> Result<Scalar>;

    /// The first place of a NaN, or else of the largest or the smallest `|re| + |im|`.
    unsafe fn extreme(&self, dtype: DType, x: Vector, largest: bool) -> Result<usize>;

    /// `y = alpha a x + beta y`, for a single matrix.
    unsafe fn gemv(&self, alpha: Scalar, a: Factor, x: Vector, beta: Scalar, y: Vector) -> Result<()>;

    /// `c = alpha a b + beta c` for each matrix, for integers too.
    unsafe fn gemm(&self, alpha: Scalar, a: Factor, b: Factor, beta: Scalar, c: Matrices) -> Result<()>;

    /// The rest of levels 2 and 3.
    unsafe fn structured(&self, job: &Structured) -> Result<()>;
}

impl From<Matrices> for Factor {
    #[inline]
    fn from(stored: Matrices) -> Factor {
        Factor { stored, transposed: false, conjugated: false }
    }
}

impl Factor {
    /// For a factor in full storage: the matrices that are meant, but for conjugation.
    #[inline]
    pub fn meant(self) -> Matrices {
        let Matrices { shape: [rows, columns], strides: [down, across], .. } = self.stored;
        if self.transposed {
            Matrices { shape: [columns, rows], strides: [across, down], ..self.stored }
        } else {
            self.stored
        }
    }
}
