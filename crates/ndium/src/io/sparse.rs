//! The formats of sparse matrices.

use std::path::Path;

use ndium_io::{market, sparse_npz};
use ndium_runtime::devices;

use super::MarketOptions;
use crate::sparse::{Format, SparseMatrix};
use crate::{Array, ArrayRef, Element, Error, Field, Kind, Result};

/// Reads a Matrix Market file, packed with gzip or not, as a COO matrix. Of an array, it keeps what is not zero.
///
/// ```
/// use ndium::io::{self, MarketOptions, Symmetry};
/// use ndium::sparse::{Format, SparseMatrix};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.mtx.gz");
/// let dense = ndium::array![[2.0, -1.0], [-1.0, 0.0f64]];
/// let options = MarketOptions::default().symmetry(Symmetry::Symmetric);
/// io::write_matrix_market(&path, &SparseMatrix::from_dense(Format::Csr, &dense)?, &options)?;
/// assert_eq!(io::read_matrix_market::<f64>(&path)?.nnz(), 3);
/// assert_eq!(io::read_matrix_market_dense::<f64>(&path)?, dense);
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn read_matrix_market<T: Field>(path: impl AsRef<Path>) -> Result<SparseMatrix<T>> {
    let matrix = match market::read(path.as_ref(), Some(T::DTYPE))? {
        market::Content::Sparse(matrix) => matrix,
        market::Content::Dense(array) => ndium_ops::sparse::SparseMatrix::from_dense(Format::Coo, &array)?,
    };
    matrix.to_device(devices::current()).map(SparseMatrix::wrap)
}

/// [`read_matrix_market`], as an ordinary array.
pub fn read_matrix_market_dense<T: Field>(path: impl AsRef<Path>) -> Result<Array<T>> {
    Array::placed(match market::read(path.as_ref(), Some(T::DTYPE))? {
        market::Content::Sparse(matrix) => matrix.to_dense()?,
        market::Content::Dense(array) => array,
    })
}

/// Writes a Matrix Market file in the coordinate layout, packed with gzip if the name ends in `.gz`.
pub fn write_matrix_market<T: Field>(
    path: impl AsRef<Path>,
    a: &SparseMatrix<T>,
    options: &MarketOptions,
) -> Result<()> {
    market::write_sparse(path.as_ref(), &a.raw, options)
}

/// [`write_matrix_market`] in the array layout, for a matrix, or a vector as one column.
pub fn write_matrix_market_dense<T: Element>(
    path: impl AsRef<Path>,
    x: &ArrayRef<T>,
    options: &MarketOptions,
) -> Result<()> {
    market::write_dense(path.as_ref(), &x.raw, options)
}

/// Reads what SciPy's `save_npz` writes, converting the values to `T`. Complex ones need a complex `T`.
///
/// ```
/// use ndium::io;
/// use ndium::sparse::{Format, SparseMatrix};
///
/// # let folder = tempfile::tempdir().unwrap();
/// # let path = folder.path().join("a.npz");
/// io::write_sparse_npz(&path, &SparseMatrix::<f32>::eye(Format::Csr, 3), true)?;
/// assert_eq!(io::read_sparse_npz::<f64>(&path)?.to_dense(), ndium::Array::eye(3));
/// # Ok::<(), ndium::Error>(())
/// ```
pub fn read_sparse_npz<T: Field>(path: impl AsRef<Path>) -> Result<SparseMatrix<T>> {
    let matrix = sparse_npz::read(path.as_ref())?;
    if matrix.dtype().kind() == Kind::Complex && T::DTYPE.kind() != Kind::Complex {
        return Err(Error::wrong_type("read_sparse_npz", T::DTYPE, matrix.dtype()));
    }
    matrix.cast(T::DTYPE)?.to_device(devices::current()).map(SparseMatrix::wrap)
}

/// Writes what SciPy's `load_npz` reads, deflated if `compressed`. Half precision is widened to `f32`.
pub fn write_sparse_npz<T: Field>(
    path: impl AsRef<Path>,
    a: &SparseMatrix<T>,
    compressed: bool,
) -> Result<()> {
    sparse_npz::write(path.as_ref(), &a.raw, compressed)
}
