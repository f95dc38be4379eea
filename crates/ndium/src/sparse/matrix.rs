//! The sparse matrix: making one, its parts, and choosing from it.

use std::fmt;
use std::marker::PhantomData;

use ndium_core::DType;
use ndium_ops::sparse as ops;
use ndium_runtime::{DynView, devices};

use super::Format;
use crate::{Array, ArrayRef, Device, Field, Integer, IntoIndex, OrPanic, Position, Result, View};

/// A matrix that is zero except at its stored entries, in one of three [`Format`]s.
///
/// It never changes, so `clone` and [`t`](Self::t) share its arrays. Every operation takes every format. One
/// that needs the entries in the other order, such as a CSC matrix times a vector, sorts them on first use, and
/// the matrix then keeps both orders.
#[derive(Clone)]
pub struct SparseMatrix<T> {
    pub(crate) raw: ops::SparseMatrix,
    element: PhantomData<T>,
}

/// Positions or pointers of a [`SparseMatrix`]. They have 32 bits if its extents and number of entries fit them.
#[derive(Clone, Debug)]
pub enum Indices {
    /// 32 bits.
    Narrow(View<'static, i32>),
    /// 64 bits.
    Wide(View<'static, i64>),
}

impl Indices {
    fn wrap(raw: DynView<'static>) -> Indices {
        if raw.dtype() == DType::I32 {
            Indices::Narrow(View::wrap(raw))
        } else {
            Indices::Wide(View::wrap(raw))
        }
    }

    /// A copy with 64 bits, whichever these have.
    #[track_caller]
    pub fn to_array(&self) -> Array<i64> {
        match self {
            Indices::Narrow(indices) => indices.cast(),
            Indices::Wide(indices) => indices.to_owned(),
        }
    }
}

impl<T: Field> SparseMatrix<T> {
    pub(crate) fn wrap(raw: ops::SparseMatrix) -> SparseMatrix<T> {
        debug_assert_eq!(raw.dtype(), T::DTYPE);
        SparseMatrix { raw, element: PhantomData }
    }

    /// The matrix with each value at its row and column. They may come in any order, and values at one position
    /// add up. An index outside the shape is an error. See the [module](super) for an example.
    pub fn from_triplets<I: Integer>(
        format: Format,
        shape: [usize; 2],
        rows: &ArrayRef<I>,
        columns: &ArrayRef<I>,
        values: &ArrayRef<T>,
    ) -> Result<Self> {
        ops::SparseMatrix::from_triplets(format, shape, [&rows.raw, &columns.raw], &values.raw)
            .map(Self::wrap)
    }

    /// The CSR matrix whose row `i` has the entries `starts[i]..starts[i + 1]`. Within a row they may come in any
    /// order, and those in one column add up. The arrays are copied and checked.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_csr([2, 2], &array![0, 1, 3], &array![0, 1, 0], &array![1.0, 3.0, 2.0])?;
    /// assert_eq!(a.to_dense(), array![[1.0, 0.0], [2.0, 3.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_csr<I: Integer>(
        shape: [usize; 2],
        starts: &ArrayRef<I>,
        columns: &ArrayRef<I>,
        values: &ArrayRef<T>,
    ) -> Result<Self> {
        ops::SparseMatrix::from_compressed(0, shape, &starts.raw, &columns.raw, &values.raw).map(Self::wrap)
    }

    /// [`from_csr`](Self::from_csr), by columns.
    pub fn from_csc<I: Integer>(
        shape: [usize; 2],
        starts: &ArrayRef<I>,
        rows: &ArrayRef<I>,
        values: &ArrayRef<T>,
    ) -> Result<Self> {
        ops::SparseMatrix::from_compressed(1, shape, &starts.raw, &rows.raw, &values.raw).map(Self::wrap)
    }

    /// The elements of a matrix that are not zero.
    pub fn from_dense(format: Format, dense: &ArrayRef<T>) -> Result<Self> {
        ops::SparseMatrix::from_dense(format, &dense.raw).map(Self::wrap)
    }

    /// The matrix with each vector on the diagonal that lies its offset above the main one. A single value is
    /// repeated along its diagonal.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_diagonals(Format::Csr, [2, 3], &[(0, &array![1.0, 2.0]), (1, &array![-1.0])])?;
    /// assert_eq!(a.to_dense(), array![[1.0, -1.0, 0.0], [0.0, 2.0, -1.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_diagonals(
        format: Format,
        shape: [usize; 2],
        diagonals: &[(isize, &ArrayRef<T>)],
    ) -> Result<Self> {
        let diagonals: Vec<_> =
            diagonals.iter().map(|&(offset, values)| (offset as i128, &values.raw)).collect();
        ops::SparseMatrix::from_diagonals(format, shape, &diagonals).map(Self::wrap)
    }

    /// The identity matrix of order `n`.
    #[track_caller]
    pub fn eye(format: Format, n: usize) -> Self {
        Self::wrap(ops::SparseMatrix::identity(format, devices::current(), T::DTYPE, n).or_panic())
    }

    /// The numbers of rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        self.raw.shape()
    }

    /// The number of stored entries, zeros included.
    pub fn nnz(&self) -> usize {
        self.raw.nnz()
    }

    /// How the entries are listed.
    pub fn format(&self) -> Format {
        self.raw.format()
    }

    /// Where the matrix is.
    pub fn device(&self) -> Device {
        self.raw.device().into()
    }

    /// The stored values.
    pub fn values(&self) -> View<'static, T> {
        View::wrap(self.raw.values())
    }

    /// The row of each value. For CSR they are worked out from the starts.
    #[track_caller]
    pub fn rows(&self) -> Indices {
        Indices::wrap(self.raw.coordinates(0).or_panic())
    }

    /// The column of each value. For CSC they are worked out from the starts.
    #[track_caller]
    pub fn columns(&self) -> Indices {
        Indices::wrap(self.raw.coordinates(1).or_panic())
    }

    /// The first entry of each row of CSR or column of CSC, and then the number of entries. COO has none.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.starts().unwrap().to_array(), array![0, 1, 3]);
    /// assert_eq!(a.columns().to_array(), array![0, 0, 1]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn starts(&self) -> Option<Indices> {
        self.raw.starts().map(Indices::wrap)
    }

    /// The transpose, which costs nothing: CSR becomes CSC, and the reverse.
    pub fn t(&self) -> Self {
        Self::wrap(self.raw.transposed())
    }

    /// The matrix in another format.
    #[track_caller]
    pub fn to_format(&self, format: Format) -> Self {
        Self::wrap(self.raw.to_format(format).or_panic())
    }

    /// The matrix as an ordinary array.
    #[track_caller]
    pub fn to_dense(&self) -> Array<T> {
        Array::wrap(self.raw.to_dense().or_panic())
    }

    /// The matrix on `device`, copied only if it is elsewhere.
    pub fn to_device(&self, device: Device) -> Result<Self> {
        self.raw.to_device(device.into()).map(Self::wrap)
    }

    /// A matrix with the same positions and other values, or an error unless there is one for each entry.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.with_values(a.values().square())?.to_dense(), array![[1.0, 0.0], [4.0, 9.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn with_values<U: Field>(&self, values: Array<U>) -> Result<SparseMatrix<U>> {
        self.raw.with_values(values.raw).map(SparseMatrix::wrap)
    }

    /// The matrix with another element type.
    #[track_caller]
    pub fn cast<U: Field>(&self) -> SparseMatrix<U> {
        SparseMatrix::wrap(self.raw.cast(U::DTYPE).or_panic())
    }

    /// The matrix without its stored zeros.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(((&a - &a).nnz(), (&a - &a).pruned().nnz()), (3, 0));
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn pruned(&self) -> Self {
        Self::wrap(self.raw.pruned().or_panic())
    }

    /// The main diagonal.
    #[track_caller]
    pub fn diagonal(&self) -> Array<T> {
        self.diagonal_at(0)
    }

    /// The diagonal that lies `offset` above the main one.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!((a.diagonal(), a.diagonal_at(-1)), (array![1.0, 3.0], array![2.0]));
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn diagonal_at(&self, offset: isize) -> Array<T> {
        Array::wrap(self.raw.diagonal(offset as i128).or_panic())
    }

    /// The rows, or along axis 1 the columns, at `positions`. They may repeat, and count from the end if negative.
    /// It panics if one is out of range.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.take(&array![-1, -1], 1).to_dense(), array![[0.0, 0.0], [3.0, 3.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn take<I: Integer>(&self, positions: &ArrayRef<I>, axis: impl Position) -> Self {
        Self::wrap(self.raw.take(&positions.raw, axis.widen()).or_panic())
    }

    /// A range of the rows, or along axis 1 of the columns. It panics if that is out of range.
    ///
    /// ```
    /// # use ndium::{array, sparse::{Format, SparseMatrix}};
    /// let a = SparseMatrix::from_dense(Format::Csr, &array![[1.0, 0.0], [2.0, 3.0f64]])?;
    /// assert_eq!(a.slice_axis(0, 1..).to_dense(), array![[2.0, 3.0]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn slice_axis(&self, axis: impl Position, range: impl IntoIndex) -> Self {
        Self::wrap(self.raw.slice(range.into_index(), axis.widen()).or_panic())
    }
}

impl<T> fmt::Debug for SparseMatrix<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let a = &self.raw;
        write!(
            f,
            "SparseMatrix({}, shape={:?}, nnz={}, dtype={}, device={})",
            a.format(),
            a.shape(),
            a.nnz(),
            a.dtype(),
            a.device()
        )
    }
}
