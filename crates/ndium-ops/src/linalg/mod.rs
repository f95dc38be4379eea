//! Decompositions and solvers, over the last two axes of an array.
//!
//! The modules that allow `unsafe` call the device's solvers, through `stack` and `system`. The others
//! are composed from those and from array operations, so they serve every device.

mod checks;
#[allow(unsafe_code)]
mod cholesky;
#[allow(unsafe_code)]
mod determinant;
#[allow(unsafe_code)]
mod eigen;
mod exponential;
#[allow(unsafe_code)]
mod inverse;
mod lstsq;
#[allow(unsafe_code)]
mod lu;
mod norm;
mod parts;
mod pca;
mod power;
#[allow(unsafe_code)]
mod qr;
mod rank;
mod rescaling;
mod residual;
#[allow(unsafe_code)]
mod root;
mod scaling;
#[allow(unsafe_code)]
mod solve;
mod squaring;
#[allow(unsafe_code)]
mod stack;
#[allow(unsafe_code)]
mod svd;
#[allow(unsafe_code)]
mod swamping;
#[allow(unsafe_code)]
mod system;

pub use checks::is_refusal;
pub use cholesky::Cholesky;
pub use determinant::{det, slogdet};
pub use eigen::{Spectrum, eig, eigh, eigh_generalised};
pub use exponential::expm;
pub use inverse::inv;
pub use lstsq::{Fit, lstsq};
pub use lu::Lu;
pub(crate) use norm::lengths;
pub use norm::{Norm, matrix_norm, vector_norm};
pub use pca::{Pca, pca};
pub use power::matrix_power;
pub use qr::Qr;
pub use rank::{Tolerance, cond, matrix_rank, pinv};
pub(crate) use residual::tolerance;
pub use root::sqrtm;
pub(crate) use scaling::{by_real, epsilon, exponent_limit, exponents, greatest, reduced, shifted};
pub use solve::{solve, solve_triangular};
pub use svd::{svd, svdvals};
