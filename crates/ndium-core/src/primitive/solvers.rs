//! Dense decompositions.

pub use ndium_host::verdict::{Breakdown, Doubt};

use super::{Inference, Triangle, is_lapack};
use crate::layout::PerAxis;
use crate::{DType, Matrices, Operand, Result};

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

/// A decomposition of each matrix `a` of the first input, in `f32`, `f64` or a complex type.
///
/// An input is a column, a matrix, or evenly spaced matrices along one more axis, with any strides. NaN or infinity in
/// what is read is a [`Breakdown`], and so is one in a result, save a determinant.
///
/// Factors are packed as by the LAPACK routine that is named. Indices are `i64` and count from 0. Pivots and
/// taus are matrices of one row, and come back as the second input. A right side `b` is the last.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each variant says what its fields mean")]
pub enum Solver {
    /// Solves `a x = b`, with equilibration and stronger pivoting where they are needed. A pivot of zero is singular.
    ///
    /// Equilibration is [in doubt](Doubt::Scale) if both the rows and the columns differ in size by more
    /// than `epsilon^(-1/3)`, or either by half the range. For a pivot,
    /// [`Doubt::Pivot`] may stand for [`Doubt::Singular`].
    Solve,
    /// Inverts. A pivot no larger than its own rounding error is singular, and scales are doubted as by `Solve`.
    Inverse,
    /// Determinants, or their signs and the real `logarithms` of their sizes. Scales are doubted as by `Solve`.
    Det { logarithms: bool },
    /// Solves `form(a) x = b`. Only a zero on the diagonal is singular.
    SolveTriangular(Triangular, Form),
    /// `getrf`, for any shape: the factors and the pivots. Step `k` exchanges row `k` with row `pivots[k]`.
    ///
    /// A singular matrix has factors too. Growth and uneven rows are a [`Doubt::Scale`].
    Lu,
    /// `getrs`: solves `form(a) x = b` from the results of `Lu`.
    LuSolve(Form),
    /// `potrf`: `a = l l^H` or `a = u^H u`, from that triangle of `a`. The factor's other triangle is zeroed.
    ///
    /// A pivot under `epsilon^(1/4)` of its own diagonal element is a [`Doubt::Pivot`], and one as far under an
    /// element of the whole diagonal is a [`Doubt::Scale`].
    Cholesky(Triangle),
    /// `geqrf`: the factors and the taus. If `pivoted` it is `geqp3`, and also gives the original index of each column.
    Qr { pivoted: bool },
    /// `ungqr`: the first `width` columns of `q`, from the results of `Qr`.
    QrForm { width: usize },
    /// `unmqr`: `form(q) b` with the square `q`, from the results of `Qr`.
    QrApply(Form),
    /// The real eigenvalues of Hermitian matrices in ascending order, and the eigenvectors as columns.
    Eigh { triangle: Triangle, vectors: bool },
    /// The real singular values in descending order, and `u` and `v^H`, which are square if `full`.
    Svd { vectors: bool, full: bool },
    /// The complex eigenvalues, and complex right eigenvectors of unit length as columns.
    ///
    /// Undoing the balancing can spoil the vectors. A back end that does not check them reports a [`Doubt::Scale`].
    Eig { vectors: bool },
    /// Principal square roots by the Schur method, of data that are exact to `epsilon`. Only the host has it.
    SquareRoot { epsilon: f64 },
}

impl Solver {
    /// The name in profiles.
    pub fn name(self) -> &'static str {
        match self {
            Solver::Solve => "solve",
            Solver::Inverse => "inv",
            Solver::Det { .. } => "det",
            Solver::SolveTriangular(..) => "solve_triangular",
            Solver::Lu => "lu",
            Solver::LuSolve(_) => "lu_solve",
            Solver::Cholesky(_) => "cholesky",
            Solver::Qr { .. } => "qr",
            Solver::QrForm { .. } => "qr_form",
            Solver::QrApply(_) => "qr_apply",
            Solver::Eigh { .. } => "eigh",
            Solver::Svd { .. } => "svd",
            Solver::Eig { .. } => "eig",
            Solver::SquareRoot { .. } => "sqrtm",
        }
    }

    /// An input's matrices, one for each index of the `batch`.
    #[inline]
    pub fn input(x: &Operand, batch: &[usize]) -> Matrices {
        Matrices { count: batch.iter().product(), step: x.layout.broadcast_stride(0, 3), ..x.matrix() }
    }

    pub(super) fn infer(self, batch: &[usize], mut inference: Inference<'_>) -> Result<()> {
        let (inputs, count) =
            (inference.inputs, batch.iter().fold(1usize, |count, &n| count.saturating_mul(n)));
        let (Some(a), Some(b), []) = (inputs.first(), inputs.last(), inference.targets) else {
            return Err(inference.misfit());
        };
        let (dtype, [m, n]) = (a.dtype, a.matrix().shape);
        let is_stack = |x: &&Operand| {
            x.layout.rank() > 0 && (x.batch().iter().all(|&extent| extent == 1) || x.batch() == [count])
        };
        let is_row = |x: &Operand, dtype| x.dtype == dtype && x.matrix().shape == [1, m.min(n)];
        let is_side = b.dtype == dtype && b.matrix().shape[0] == m;
        let suits = match (self, inputs) {
            (Solver::Solve | Solver::SolveTriangular(..), [_, _]) => m == n && is_side,
            (Solver::LuSolve(_), [_, pivots, _]) => m == n && is_side && is_row(pivots, DType::I64),
            (Solver::QrApply(_), [_, taus, _]) => is_side && is_row(taus, dtype),
            (Solver::QrForm { width }, [_, taus]) => (m.min(n)..=m).contains(&width) && is_row(taus, dtype),
            (Solver::Lu | Solver::Qr { .. } | Solver::Svd { .. }, [_]) => true,
            (Solver::Inverse | Solver::Det { .. } | Solver::Cholesky(_) | Solver::SquareRoot { .. }, [_])
            | (Solver::Eigh { .. } | Solver::Eig { .. }, [_]) => m == n,
            _ => false,
        };
        inference.expect(suits && is_lapack(dtype) && inputs.iter().all(is_stack))?;

        let (short, side) = (m.min(n), &b.shape()[b.batch().len()..]);
        let mut results = |results: &[(DType, &[usize])], count: usize| {
            results[..count].iter().try_for_each(|&(dtype, each)| {
                // A matrix with no elements gives a back end nothing to work from.
                inference.expect(short > 0 || each.contains(&0) || batch.contains(&0))?;
                match batch {
                    [] => inference.dense(dtype, each),
                    _ => inference.dense(dtype, &batch.iter().chain(each).copied().collect::<PerAxis<_>>()),
                }
            })
        };
        match self {
            Solver::Solve | Solver::SolveTriangular(..) | Solver::LuSolve(_) | Solver::QrApply(_) => {
                results(&[(dtype, side)], 1)
            }
            Solver::Inverse | Solver::Cholesky(_) | Solver::SquareRoot { .. } => {
                results(&[(dtype, &[n, n])], 1)
            }
            Solver::Det { logarithms } => {
                results(&[(dtype, &[]), (dtype.real(), &[])], 1 + usize::from(logarithms))
            }
            Solver::Lu => results(&[(dtype, &[m, n]), (DType::I64, &[1, short])], 2),
            Solver::Qr { pivoted } => results(
                &[(dtype, &[m, n]), (dtype, &[1, short]), (DType::I64, &[n])],
                2 + usize::from(pivoted),
            ),
            Solver::QrForm { width } => results(&[(dtype, &[m, width])], 1),
            Solver::Eigh { vectors, .. } => {
                results(&[(dtype.real(), &[n]), (dtype, &[n, n])], 1 + usize::from(vectors))
            }
            Solver::Eig { vectors } => {
                results(&[(dtype.complex(), &[n]), (dtype.complex(), &[n, n])], 1 + usize::from(vectors))
            }
            Solver::Svd { vectors, full } => {
                let [left, right] = if full { [m, n] } else { [short; 2] };
                results(
                    &[(dtype.real(), &[short]), (dtype, &[m, left]), (dtype, &[right, n])],
                    if vectors { 3 } else { 1 },
                )
            }
        }
    }
}
