//! Vectors and matrices that store only some of their elements.
//!
//! ```
//! use ndium::sparse::{Format, SparseMatrix};
//! use ndium::array;
//!
//! let (rows, columns) = (array![0, 1, 1, 0], array![0, 2, 0, 0]);
//! let a = SparseMatrix::from_triplets(Format::Csr, [2, 3], &rows, &columns, &array![1.0, 5.0, 3.0, 1.0])?;
//! assert_eq!(a.to_dense(), array![[2.0, 0.0, 0.0], [3.0, 0.0, 5.0]]);
//! assert_eq!(a.matmul(&array![1.0, 1.0, 1.0]), array![2.0, 8.0]);
//! assert_eq!(a.matmul_sparse(&a.t()).to_dense(), array![[4.0, 6.0], [6.0, 34.0]]);
//! # Ok::<(), ndium::Error>(())
//! ```

mod arithmetic;
#[cfg(feature = "sparse")]
mod direct;
#[cfg(feature = "sparse")]
mod iterative;
mod matrix;
mod vector;

pub use arithmetic::{Factor, gemm};
#[cfg(feature = "sparse")]
pub use direct::{Cholesky, Lu, Qr, cholesky, lu, qr, solve, solve_triangular, solve_unit_triangular};
#[cfg(feature = "sparse")]
pub use iterative::{Iteration, Operator, Solution, cg, gmres};
pub use matrix::{Indices, SparseMatrix};
pub use ndium_ops::sparse::Format;
pub use vector::SparseVec;
