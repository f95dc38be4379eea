//! Dense decompositions.

pub use ndium_host::verdict::{Breakdown, Doubt};

use super::{Matrices, Triangle};
use crate::{Address, DType, Result};

/// Success, or the number of the first matrix that a solver gave up on, and why.
pub type Outcome<T = ()> = Result<T, (usize, Breakdown)>;

/// What is done to a matrix before it is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Nothing.
    Plain,
    /// It is transposed and conjugated.
    Adjoint,
}

/// The part of a square matrix that is read as a triangular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Triangular {
    /// The half that is read.
    pub triangle: Triangle,
    /// Whether the diagonal is taken to be ones, and not read.
    pub unit: bool,
}

/// A device's decompositions, of `f32`, `f64` and both complex types.
///
/// Inputs have any strides, and equal counts. An output given by its address alone is dense in C order,
/// with one entry after another for the matrices. The outer error is the device's own, such as a lack of
/// memory. NaN or infinity in what is read is a [`Breakdown`], and so is one in a result, save a determinant.
///
/// Factors are packed as by the LAPACK routine that is named. Indices are `i64` and count from 0. Pivots and
/// taus come back as inputs in the form of matrices with one row.
#[allow(clippy::missing_safety_doc, reason = "the parent module states the conditions once")]
pub trait Solvers {
    /// Solves `a x = b`, with equilibration and stronger pivoting where they are needed. A pivot of zero is singular.
    ///
    /// Equilibration is [in doubt](Doubt::Scale) if both the rows and the columns differ in size by more
    /// than `epsilon^(-1/3)`, or either by half the range. For a pivot,
    /// [`Doubt::Pivot`] may stand for [`Doubt::Singular`].
    unsafe fn solve(&self, dtype: DType, a: Matrices, b: Matrices, x: Address) -> Result<Outcome<Doubt>>;

    /// Inverts. A pivot no larger than its own rounding error is singular, and scales are doubted as by
    /// [`solve`](Self::solve).
    unsafe fn inverse(&self, dtype: DType, a: Matrices, inverse: Address) -> Result<Outcome<Doubt>>;

    /// Determinants or, given a place for the real `logarithms` of their sizes, their signs. Scales are doubted as
    /// by [`solve`](Self::solve).
    unsafe fn det(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        logarithms: Option<Address>,
    ) -> Result<Outcome<Doubt>>;

    /// Solves `form(a) x = b`. Only a zero on the diagonal is singular.
    unsafe fn solve_triangular(
        &self,
        dtype: DType,
        a: Matrices,
        part: Triangular,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome>;

    /// `getrf`, for any shape. Step `k` exchanges row `k` with row `pivots[k]`.
    ///
    /// A singular matrix has factors too. Growth and uneven rows are a [`Doubt::Scale`].
    unsafe fn lu(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        pivots: Address,
    ) -> Result<Outcome<Doubt>>;

    /// `getrs`: solves `form(a) x = b` from the results of [`lu`](Self::lu).
    unsafe fn lu_solve(
        &self,
        dtype: DType,
        factors: Matrices,
        pivots: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome>;

    /// `potrf`: `a = l l^H` or `a = u^H u`, from that triangle of `a`. The factor's other triangle is zeroed.
    ///
    /// A pivot under `epsilon^(1/4)` of its own diagonal element is a [`Doubt::Pivot`], and one as far under an
    /// element of the whole diagonal is a [`Doubt::Scale`].
    unsafe fn cholesky(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        factor: Address,
    ) -> Result<Outcome<Doubt>>;

    /// `geqrf` or, given a place for the original number of each column, `geqp3`.
    unsafe fn qr(
        &self,
        dtype: DType,
        a: Matrices,
        factors: Address,
        taus: Address,
        columns: Option<Address>,
    ) -> Result<Outcome>;

    /// `ungqr`: the first `width` columns of `q`, from the results of [`qr`](Self::qr).
    unsafe fn qr_form(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        width: usize,
        q: Address,
    ) -> Result<Outcome>;

    /// `unmqr`: `x = form(q) b` with the square `q`, from the results of [`qr`](Self::qr).
    unsafe fn qr_apply(
        &self,
        dtype: DType,
        factors: Matrices,
        taus: Matrices,
        form: Form,
        b: Matrices,
        x: Address,
    ) -> Result<Outcome>;

    /// The real eigenvalues of Hermitian matrices in ascending order, and the eigenvectors as columns.
    unsafe fn eigh(
        &self,
        dtype: DType,
        a: Matrices,
        triangle: Triangle,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome>;

    /// The real singular values in descending order, and `u` and `v^H`, which are square if `full`.
    unsafe fn svd(
        &self,
        dtype: DType,
        a: Matrices,
        full: bool,
        values: Address,
        vectors: Option<[Address; 2]>,
    ) -> Result<Outcome>;

    /// The complex eigenvalues, and complex right eigenvectors of unit length as columns.
    unsafe fn eig(
        &self,
        dtype: DType,
        a: Matrices,
        values: Address,
        vectors: Option<Address>,
    ) -> Result<Outcome>;
}
