//! Products of matrices, vectors and tensors.
//!
//! A quick attempt is made here, where the type is a constant, so that its result is built in place and not moved.

use ndium_core::layout::PerAxis;
use ndium_ops::{blas, contract};
use ndium_runtime::small;

use crate::{Array, ArrayRef, Element, Number, OrPanic, Position, Result};

/// The sum of products that `subscripts` describe, in NumPy's notation.
///
/// Each operand has a letter for each axis, or `...` for some that broadcast. Letters that are not after the `->`
/// are summed, and one that an operand repeats takes a diagonal. Without `->`, the output has the letters that come
/// only once, in the order of the alphabet. The operands are multiplied two at a time, in the cheapest order found.
///
/// ```
/// use ndium::{array, einsum};
///
/// let (a, x) = (array![[1, 2], [3, 4]], array![1, 10]);
/// assert_eq!(einsum("ij,j", &[&a, &x]), array![21, 43]);
/// assert_eq!(einsum("i,ij,j->", &[&x, &a, &x]).item(), 451);
/// assert_eq!(einsum("...ii->...i", &[&a]), array![1, 4]);
/// ```
///
/// # Panics
/// If the subscripts are malformed, or do not fit the operands.
#[track_caller]
pub fn einsum<T: Element>(subscripts: &str, operands: &[&ArrayRef<T>]) -> Array<T> {
    try_einsum(subscripts, operands).or_panic()
}

/// [`einsum`], with an error in place of a panic.
pub fn try_einsum<T: Element>(subscripts: &str, operands: &[&ArrayRef<T>]) -> Result<Array<T>> {
    ndium_ops::einsum::einsum(subscripts, &operands.iter().map(|x| &x.raw).collect::<Vec<_>>())
        .map(Array::wrap)
}

impl<T: Element> ArrayRef<T> {
    /// The product of the matrices in the last two axes. The other axes broadcast.
    ///
    /// A vector is a row on the left and a column on the right, and the result then lacks that axis.
    /// For `bool`, a product is `&` and a sum is `|`.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let a = array![[1.0, 2.0], [3.0, 4.0]];
    /// assert_eq!(a.matmul(&a.t()), array![[5.0, 11.0], [11.0, 25.0]]);
    /// assert_eq!(a.matmul(&array![1.0, -1.0]), array![-1.0, -1.0]);
    /// ```
    ///
    /// # Panics
    /// If the inner dimensions differ, or the other axes do not broadcast.
    #[doc(alias = "dot")]
    #[track_caller]
    #[inline(never)]
    pub fn matmul(&self, other: &ArrayRef<T>) -> Array<T> {
        match small::matmul(T::DTYPE, &self.raw, &other.raw) {
            Some(product) => Array::wrap(product),
            None => self.any_matmul(other).or_panic(),
        }
    }

    /// [`matmul`](Self::matmul), with an error in place of a panic.
    #[inline(never)]
    pub fn try_matmul(&self, other: &ArrayRef<T>) -> Result<Array<T>> {
        match small::matmul(T::DTYPE, &self.raw, &other.raw) {
            Some(product) => Ok(Array::wrap(product)),
            None => self.any_matmul(other),
        }
    }

    #[inline(never)]
    fn any_matmul(&self, other: &ArrayRef<T>) -> Result<Array<T>> {
        blas::any_matmul(T::DTYPE, &self.raw, &other.raw).map(Array::wrap)
    }
}

impl<T: Number> ArrayRef<T> {
    /// The sum of products over `pairs` of axes, one of `self` and one of `other`. The result has the
    /// remaining axes of `self`, and then those of `other`.
    ///
    /// ```
    /// use ndium::Array;
    ///
    /// let (a, b) = (Array::<f32>::ones([2, 3, 4]), Array::ones([4, 5, 2]));
    /// assert_eq!(a.tensordot(&b, &[(0, 2), (2, 0)]), Array::full([3, 5], 8.0));
    /// ```
    ///
    /// # Panics
    /// If the axes of a pair differ in extent, or an axis is named twice.
    #[track_caller]
    pub fn tensordot<P: Position>(&self, other: &ArrayRef<T>, pairs: &[(P, P)]) -> Array<T> {
        let pairs: PerAxis<_> = pairs.iter().map(|&(own, theirs)| (own.widen(), theirs.widen())).collect();
        Array::wrap(contract::tensordot(&self.raw, &other.raw, &pairs).or_panic())
    }

    /// The dot products of the vectors along `axis`, with those of `self` conjugated. The other axes broadcast.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![[1, 2], [3, 4]].vecdot(&array![10, 1], -1), array![12, 34]);
    /// ```
    #[track_caller]
    pub fn vecdot(&self, other: &ArrayRef<T>, axis: impl Position) -> Array<T> {
        let axis = axis.widen();
        match small::vecdot(T::DTYPE, &self.raw, &other.raw, axis) {
            Some(product) => Array::wrap(product),
            None => Array::wrap(contract::vecdot(&self.raw, &other.raw, axis).or_panic()),
        }
    }

    /// The cross products of the vectors along `axis`, which has extent 3. The other axes broadcast.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 0, 0].cross(&array![0, 1, 0], -1), array![0, 0, 1]);
    /// ```
    #[track_caller]
    pub fn cross(&self, other: &ArrayRef<T>, axis: impl Position) -> Array<T> {
        let axis = axis.widen();
        match small::cross(T::DTYPE, &self.raw, &other.raw, axis) {
            Some(product) => Array::wrap(product),
            None => Array::wrap(contract::cross(&self.raw, &other.raw, axis).or_panic()),
        }
    }

    /// The product of each element of this vector with each of another.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![1, 2].outer(&array![10, 20]), array![[10, 20], [20, 40]]);
    /// ```
    #[track_caller]
    pub fn outer(&self, other: &ArrayRef<T>) -> Array<T> {
        Array::wrap(contract::outer(&self.raw, &other.raw).or_panic())
    }

    /// The sum of the main diagonal of each matrix. For another, sum [`diagonal_at`](Self::diagonal_at).
    ///
    /// ```
    /// assert_eq!(ndium::array![[1.0, 2.0], [3.0, 4.0]].trace().item(), 5.0);
    /// ```
    #[track_caller]
    pub fn trace(&self) -> Array<T::Sum> {
        self.diagonal().sum_axis(-1)
    }
}
