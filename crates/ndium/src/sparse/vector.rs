//! Sparse vectors.

use std::fmt;
use std::marker::PhantomData;

use ndium_core::Scalar;
use ndium_ops::sparse::SparseVector;

use crate::blas::{self, Output, wide};
use crate::{Array, ArrayRef, Device, Field, Integer, OrPanic, Result, View, ViewMut};

/// A vector that is zero except at some stored indices, with level 1 of the sparse BLAS.
///
/// A dense operand must have the shape `[len]`, and may have any stride. Only its elements at the stored
/// indices are read or written.
///
/// ```
/// use ndium::{array, sparse::SparseVec};
///
/// let x = SparseVec::new(4, array![3, 0], array![5.0, 2.0])?;
/// let mut y = array![1.0, 1.0, 1.0, 2.0];
/// assert_eq!(x.dot(&y), 12.0);
/// x.axpy(10.0, &mut y);
/// assert_eq!(y, array![21.0, 1.0, 1.0, 52.0]);
/// assert_eq!((x.iamax(), x.iamin()), (Some(3), Some(1)));
/// # Ok::<(), ndium::Error>(())
/// ```
pub struct SparseVec<T> {
    raw: SparseVector,
    element: PhantomData<T>,
}

impl<T: Field> SparseVec<T> {
    fn wrap(raw: SparseVector) -> SparseVec<T> {
        SparseVec { raw, element: PhantomData }
    }

    /// The vector of `len` elements with `values` at `indices`, which may be in any order.
    ///
    /// An index that is negative, beyond the length or given twice is an error.
    pub fn new<I: Integer>(len: usize, indices: Array<I>, values: Array<T>) -> Result<SparseVec<T>> {
        SparseVector::new(len, &indices.raw, values.raw).map(SparseVec::wrap)
    }

    /// The elements of `dense` that are not zero, or an error unless it has one axis.
    pub fn from_dense(dense: &ArrayRef<T>) -> Result<SparseVec<T>> {
        SparseVector::from_dense(&dense.raw).map(SparseVec::wrap)
    }

    /// Every element, stored or not.
    #[track_caller]
    pub fn to_dense(&self) -> Array<T> {
        Array::wrap(self.raw.to_dense().or_panic())
    }

    /// A copy on `device`.
    pub fn to_device(&self, device: Device) -> Result<SparseVec<T>> {
        self.raw.to_device(device.into()).map(SparseVec::wrap)
    }

    /// Where the elements are.
    pub fn device(&self) -> Device {
        self.raw.values().device().into()
    }

    /// The number of elements, stored or not.
    pub fn len(&self) -> usize {
        self.raw.extent()
    }

    /// Whether the length is zero.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of stored elements.
    pub fn nnz(&self) -> usize {
        self.raw.values().layout().len()
    }

    /// The stored indices, in increasing order.
    pub fn indices(&self) -> View<'_, i64> {
        View::wrap(self.raw.indices().view())
    }

    /// The values at those indices.
    pub fn values(&self) -> View<'_, T> {
        View::wrap(self.raw.values().view())
    }

    /// The values, to write.
    pub fn values_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut::wrap(self.raw.values_mut())
    }

    /// The sum of `self * dense`, with no conjugate: `doti` and `dotui`.
    #[track_caller]
    pub fn dot(&self, dense: &ArrayRef<T>) -> T {
        self.raw.dot("dot", false, &dense.raw).or_panic().get()
    }

    /// The sum of `conj(self) * dense`: `dotci`.
    #[track_caller]
    pub fn dotc(&self, dense: &ArrayRef<T>) -> T {
        self.raw.dot("dotc", true, &dense.raw).or_panic().get()
    }

    /// `dense += alpha * self`: `axpyi`.
    #[track_caller]
    pub fn axpy(&self, alpha: T, mut dense: impl Output<T>) {
        self.raw.axpy(Scalar::new(alpha), dense.target()).or_panic()
    }

    /// [`blas::rot`] of this vector and `dense`, at the stored indices alone: `roti`.
    #[track_caller]
    pub fn rot(&mut self, mut dense: impl Output<T>, c: T::Real, s: T::Real) {
        self.raw.rot(dense.target(), [[wide(c), wide(s)], [-wide(s), wide(c)]]).or_panic()
    }

    /// Takes the values from the stored indices of `dense`: `gthr`.
    ///
    /// ```
    /// use ndium::{array, sparse::SparseVec};
    ///
    /// let (mut x, mut dense) = (SparseVec::new(3, array![0, 2], array![0.0, 0.0])?, array![9.0, 9.0, 9.0]);
    /// x.gather(&array![1.0, 2.0, 3.0]);
    /// x.scatter(&mut dense);
    /// assert_eq!(dense, array![1.0, 9.0, 3.0]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    #[track_caller]
    pub fn gather(&mut self, dense: &ArrayRef<T>) {
        self.raw.gather(&dense.raw).or_panic()
    }

    /// [`gather`](Self::gather), leaving zeros at those indices: `gthrz`.
    #[track_caller]
    pub fn gather_and_zero(&mut self, mut dense: impl Output<T>) {
        self.raw.gather_and_zero(dense.target()).or_panic()
    }

    /// Writes the values to their indices in `dense`: `sctr`.
    #[track_caller]
    pub fn scatter(&self, mut dense: impl Output<T>) {
        self.raw.scatter(dense.target()).or_panic()
    }

    /// Multiplies the stored values by `alpha`.
    #[track_caller]
    pub fn scal(&mut self, alpha: T) {
        blas::scal(alpha, self.values_mut())
    }

    /// The Euclidean norm. It overflows or underflows only if the result does.
    #[track_caller]
    pub fn nrm2(&self) -> T::Real {
        blas::nrm2(&self.values())
    }

    /// The sum of `|re| + |im|`.
    #[track_caller]
    pub fn asum(&self) -> T::Real {
        blas::asum(&self.values())
    }

    /// What [`blas::iamax`] gives for the dense vector.
    #[track_caller]
    pub fn iamax(&self) -> Option<usize> {
        self.raw.extreme(true).or_panic()
    }

    /// What [`blas::iamin`] gives for the dense vector. So a place that is not stored counts, as a zero.
    #[track_caller]
    pub fn iamin(&self) -> Option<usize> {
        self.raw.extreme(false).or_panic()
    }
}

impl<T: Field> Clone for SparseVec<T> {
    #[track_caller]
    fn clone(&self) -> SparseVec<T> {
        self.to_device(self.device()).or_panic()
    }
}

impl<T: Field> fmt::Debug for SparseVec<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SparseVec(len={}, indices={}, values={:?})", self.len(), self.indices(), self.values())
    }
}
