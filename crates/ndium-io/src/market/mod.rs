//! NIST's Matrix Market format.
//!
//! A banner names the layout, the kind of number and the symmetry. After any comments comes a line of sizes,
//! and then a line for each entry: with its row and column counted from 1, or in an *array*, column by column.

mod read;
mod write;

use ndium_core::Complex;
use ndium_ops::sparse::SparseMatrix;
use ndium_runtime::DynArray;
pub(crate) use read::parse;
pub use read::read;
pub use write::{Options, write_dense, write_sparse};

/// What a file holds.
pub enum Content {
    /// That of the array layout.
    Dense(DynArray),
    /// That of the coordinate layout, as COO.
    Sparse(SparseMatrix),
}

/// How the upper triangle of a square matrix follows from the lower one, which alone is then stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Symmetry {
    /// It does not.
    #[default]
    General,
    /// It is the transpose.
    Symmetric,
    /// It is minus the transpose, and the diagonal is zero.
    Skew,
    /// It is the conjugate transpose.
    Hermitian,
}

impl Symmetry {
    /// Each with its word in a banner.
    #[doc(hidden)]
    pub const NAMED: [(&str, Symmetry); 4] = [
        ("general", Symmetry::General),
        ("symmetric", Symmetry::Symmetric),
        ("skew-symmetric", Symmetry::Skew),
        ("hermitian", Symmetry::Hermitian),
    ];

    fn name(self) -> &'static str {
        Symmetry::NAMED[self as usize].0
    }

    /// The element across the diagonal from `value`.
    fn mirror(self, value: Complex<f64>) -> Complex<f64> {
        match self {
            Symmetry::Skew => -value,
            Symmetry::Hermitian => value.conj(),
            _ => value,
        }
    }

    /// The first row of `column` that is stored.
    fn first_row(self, column: usize) -> usize {
        match self {
            Symmetry::General => 0,
            Symmetry::Skew => column + 1,
            _ => column,
        }
    }
}
