//! Decompositions and solvers, over the last two axes of an array.
//!
//! The solver primitives are dispatched by `stack` and `system`. The rest is composed from those and from array
//! operations, so it serves every device.

mod checks;
mod cholesky;
mod determinant;
mod eigen;
mod exponential;
mod inverse;
mod lstsq;
mod lu;
mod norm;
mod parts;
mod pca;
mod power;
mod qr;
mod rank;
mod rescaling;
mod residual;
mod root;
mod solve;
mod squaring;
mod stack;
mod svd;
mod swamping;
mod system;

pub use crate::norms::{Norm, vector_norm};
pub use checks::is_refusal;
pub use cholesky::Cholesky;
pub use determinant::{det, slogdet};
pub use eigen::{Spectrum, eig, eigh, eigh_generalised};
pub use exponential::expm;
pub use inverse::inv;
pub use lstsq::{Fit, lstsq};
pub use lu::Lu;
pub use norm::matrix_norm;
pub use pca::{Pca, pca};
pub use power::matrix_power;
pub use qr::Qr;
pub use rank::{Tolerance, cond, matrix_rank, pinv};
#[cfg(feature = "sparse-solvers")]
pub(crate) use residual::tolerance;
pub use root::sqrtm;
pub use solve::{solve, solve_triangular};
pub use svd::{svd, svdvals};
