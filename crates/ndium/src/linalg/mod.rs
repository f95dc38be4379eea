//! Dense decompositions and solvers, for real and complex matrices.
//!
//! | to | use |
//! |---|---|
//! | Solve a square system | [`solve`], [`solve_triangular`], [`inv`] |
//! | Solve many times | [`lu`], [`cholesky`], [`qr`], [`qr_pivoted`] |
//! | Fit, or solve any system | [`lstsq`], [`pinv`] |
//! | Find a spectrum | [`eigh`], [`eig`], [`svd`], and [`eigvalsh`], [`eigvals`], [`svdvals`] for values alone |
//! | Measure | [`norm`], [`vector_norm`], [`matrix_norm`], [`cond`], [`matrix_rank`], [`det`], [`slogdet`] |
//! | Take a function of a matrix | [`matrix_power`], [`expm`], [`sqrtm`] |
//! | Reduce the dimensions of points | [`pca`] |
//!
//! Each works on the matrices in the last two axes, in any layout, and treats any axes before those as a
//! batch. One number for each matrix is an array of the batch's shape, so for a single matrix, call
//! [`item`](crate::ArrayRef::item). Half precision is computed in `f32`.
//!
//! NaN or infinity in the input is an error, and so is a solution that does not exist or does not fit the
//! type. The error names the matrix:
//!
//! ```
//! use ndium::{array, linalg};
//!
//! let batch = array![[[2.0, 0.0], [0.0, 4.0]], [[1.0, 1.0], [1.0, 1.0]]];
//! assert_eq!(linalg::det(&batch)?, array![8.0, 0.0]);
//! assert_eq!(linalg::inv(&batch).unwrap_err().to_string(), "inv: matrix [1] of the batch is singular");
//! # Ok::<(), ndium::Error>(())
//! ```

mod eigen;
mod factors;
mod functions;
mod norms;
mod pca;
mod rank;
mod singular;
mod square;

pub use eigen::{Eig, Eigh, EighOptions, eig, eigh, eigh_with, eigvals, eigvalsh, eigvalsh_with};
pub use factors::{Cholesky, Lu, Qr, cholesky, cholesky_with, lu, qr, qr_pivoted};
pub use functions::{expm, matrix_power, sqrtm};
pub use ndium_core::primitive::Triangle;
pub use ndium_ops::linalg::Norm;
pub use norms::{cond, matrix_norm, norm, vector_norm};
pub use pca::{Pca, pca};
pub use rank::{
    Lstsq, RankOptions, lstsq, lstsq_with, matrix_rank, matrix_rank_each, matrix_rank_with, pinv, pinv_each,
    pinv_with,
};
pub use singular::{Svd, svd, svd_full, svdvals};
pub use square::{LogDet, det, inv, slogdet, solve, solve_triangular, solve_unit_triangular};
