//! Arrays that store only some of their elements.
//!
//! A matrix holds ordinary arrays, and all but its products and factors are composed from operations on those.

mod arithmetic;
mod build;
mod compressed;
#[cfg(feature = "sparse-solvers")]
mod direct;
mod entries;
#[cfg(feature = "sparse-solvers")]
pub mod iterative;
mod matrix;
mod select;
mod vector;

#[cfg(feature = "sparse-solvers")]
pub use direct::{Factorisation, Factors};
pub use matrix::{Format, SparseMatrix};
pub use vector::SparseVector;
