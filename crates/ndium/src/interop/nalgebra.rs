//! Matrices and vectors shared with `nalgebra`.

use nalgebra::{
    DMatrix, DMatrixView, DMatrixViewMut, DVector, Dim, Dyn, Matrix, RawStorage, RawStorageMut, U1,
    VecStorage, ViewStorage, ViewStorageMut,
};
use ndium_core::{Layout, Order};
use ndium_runtime::DynArray;

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, Error, Result, View, ViewMut};

const FROM: &str = "from_nalgebra";

/// The layout of `matrix`. A type that is a column vector has one axis, and any other two.
fn layout<T, R: Dim, C: Dim, S: RawStorage<T, R, C>>(matrix: &Matrix<T, R, C, S>) -> Result<Layout> {
    let ((rows, columns), (down, across)) = (matrix.shape(), matrix.strides());
    let rank = if C::try_to_usize() == Some(1) { 1 } else { 2 };
    Layout::strided(FROM, &[rows, columns][..rank], &[down as isize, across as isize][..rank])
}

impl<'a, T: Element> View<'a, T> {
    /// Borrows any of `nalgebra`'s matrices or views. It needs the feature `nalgebra`.
    ///
    /// A type that is a column vector, such as `Vector3` or `DVector`, gives one axis, and any other two.
    ///
    /// ```
    /// use ndium::{View, array};
    ///
    /// assert_eq!(View::from_nalgebra(&nalgebra::Matrix2::new(1, 2, 3, 4))?, array![[1, 2], [3, 4]]);
    /// assert_eq!(View::from_nalgebra(&nalgebra::Vector2::new(1, 2))?, array![1, 2]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_nalgebra<R: Dim, C: Dim, S: RawStorage<T, R, C>>(
        matrix: &'a Matrix<T, R, C, S>,
    ) -> Result<Self> {
        let layout = layout(matrix)?;
        // SAFETY: `matrix` is a shared borrow of these elements.
        unsafe { View::at_pointer(FROM, matrix.as_ptr(), layout.shape(), layout.strides()) }
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    /// As [`View::from_nalgebra`], to write.
    pub fn from_nalgebra<R: Dim, C: Dim, S: RawStorageMut<T, R, C>>(
        matrix: &'a mut Matrix<T, R, C, S>,
    ) -> Result<Self> {
        let layout = layout(matrix)?;
        // SAFETY: `matrix` is the only borrow of these elements.
        unsafe { ViewMut::at_pointer(FROM, matrix.as_mut_ptr(), layout.shape(), layout.strides()) }
    }
}

impl<T: Element> Array<T> {
    /// Takes over a `DMatrix`, a `DVector` or another matrix on the heap, without a copy. It needs the feature `nalgebra`.
    ///
    /// ```
    /// let theirs = nalgebra::DMatrix::from_row_slice(2, 2, &[1, 2, 3, 4]);
    /// let ours = ndium::Array::from_nalgebra(theirs.clone())?;
    /// assert_eq!((ours[[0, 1]], ours.into_dmatrix()?), (2, theirs));
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_nalgebra<R: Dim, C: Dim>(matrix: Matrix<T, R, C, VecStorage<T, R, C>>) -> Result<Self>
    where
        VecStorage<T, R, C>: RawStorage<T, R, C> + Into<Vec<T>>,
    {
        let layout = layout(&matrix)?;
        DynArray::within_vec(FROM, matrix.data.into(), 0, layout).map(Array::wrap)
    }

    /// Gives a matrix to `nalgebra`, from any device. There is no copy if the memory came from a vector and is in Fortran order.
    pub fn into_dmatrix(self) -> Result<DMatrix<T>> {
        let [rows, columns] = *self.shape() else {
            return Err(Error::shape("into_dmatrix", "a matrix needs two axes", &[self.shape()]));
        };
        Ok(DMatrix::from_vec(rows, columns, self.into_t().raw.into_vec()?))
    }

    /// Gives a vector to `nalgebra`, from any device.
    pub fn into_dvector(self) -> Result<DVector<T>> {
        if self.ndim() != 1 {
            return Err(Error::shape("into_dvector", "a vector needs one axis", &[self.shape()]));
        }
        self.raw.into_vec().map(DVector::from_vec)
    }
}

/// The first element, the shape and the strides, as `nalgebra` takes them.
type Described<T> = (*mut T, (Dyn, Dyn), (U1, Dyn));

impl<T: Element> ArrayRef<T> {
    /// Lends a matrix on the CPU to `nalgebra`, or a vector as a column. It needs the feature `nalgebra`.
    ///
    /// Each column must be consecutive and come after the one before, as in `nalgebra`'s own matrices. With other strides, some of
    /// its products and iterators reach outside the view. For a matrix in C order, lend the transpose, or a copy in Fortran order.
    ///
    /// ```
    /// let ours = ndium::array![[1.0, 2.0], [3.0, 4.0]];
    /// assert_eq!(ours.t().as_nalgebra()?[(0, 1)], 3.0);
    /// assert_eq!(ours.to_order(ndium::Order::F).as_nalgebra()?[(0, 1)], 2.0);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn as_nalgebra(&self) -> Result<DMatrixView<'_, T>> {
        let (first, shape, strides) = self.for_nalgebra("as_nalgebra")?;
        // SAFETY: these are the elements of `self`, which stays borrowed.
        Ok(Matrix::from_data(unsafe { ViewStorage::from_raw_parts(first, shape, strides) }))
    }

    fn for_nalgebra(&self, op: &'static str) -> Result<Described<T>> {
        let refuse = |problem| Err(Error::shape(op, problem, &[self.shape()]));
        let ([rows, columns], [down, across]) = match (self.shape(), self.strides()) {
            (&[rows, columns], &[down, across]) => ([rows, columns], [down, across]),
            (&[len], &[stride]) => ([len, 1], [stride, 0]),
            _ => return refuse("a matrix or a vector needs two axes or one"),
        };
        // A stride that is never taken is given the value that a dense matrix has, since nalgebra compares them.
        let is_dense = self.is_empty() || self.is_contiguous(Order::F);
        let down = if is_dense || rows == 1 { 1 } else { down };
        let across = if is_dense || columns == 1 { rows as isize * down } else { across };
        if !is_dense && (down != 1 || across < rows as isize) {
            return refuse(
                "nalgebra needs consecutive columns in order, so lend `t()` of a matrix in C order, or copy with `to_order(Order::F)`",
            );
        }
        Ok((self.first(op)?, (Dyn(rows), Dyn(columns)), (U1, Dyn(across as usize))))
    }
}

impl_writable! {
    /// [`as_nalgebra`](ArrayRef::as_nalgebra), to write.
    pub fn as_nalgebra_mut(&mut self) -> Result<DMatrixViewMut<'_, T>> {
        let (first, shape, strides) = self.for_nalgebra("as_nalgebra_mut")?;
        // SAFETY: the elements are distinct, and only `self` can reach them.
        Ok(Matrix::from_data(unsafe { ViewStorageMut::from_raw_parts(first, shape, strides) }))
    }
}
