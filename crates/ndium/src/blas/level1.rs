//! Level 1. An array of any rank is the vector of its elements in logical C order, and two operands
//! must have one shape.

use ndium_core::Scalar;
use ndium_ops::blas;

use super::{Output, wide};
use crate::{ArrayRef, Element, Field, Float, Number, OrPanic};

/// `y += alpha x`, for arrays of one shape and any rank. It takes integers too.
///
/// ```
/// use ndium::{array, blas};
///
/// let mut y = array![1.0, 2.0];
/// blas::axpy(10.0, &array![3.0, 4.0], &mut y);
/// assert_eq!(y, array![31.0, 42.0]);
/// ```
#[inline(never)]
#[track_caller]
pub fn axpy<T: Number>(alpha: T, x: &ArrayRef<T>, mut y: impl Output<T>) {
    blas::axpy(Scalar::new(alpha), &x.raw, y.target()).or_panic()
}

/// `x *= alpha`. It is a true product, so `alpha = 0` leaves a NaN as it is.
#[inline(never)]
#[track_caller]
pub fn scal<T: Field>(alpha: T, mut x: impl Output<T>) {
    blas::scal(T::DTYPE, Scalar::new(alpha), x.target()).or_panic()
}

/// `x *= alpha` for a real `alpha`: `csscal` and `zdscal`.
#[inline(never)]
#[track_caller]
pub fn scal_real<T: Field>(alpha: T::Real, mut x: impl Output<T>) {
    blas::scal(T::DTYPE, Scalar::new(alpha), x.target()).or_panic()
}

/// `y = x`. Unlike `assign`, it does not broadcast.
#[inline(never)]
#[track_caller]
pub fn copy<T: Element>(x: &ArrayRef<T>, mut y: impl Output<T>) {
    blas::copy(T::DTYPE, &x.raw, y.target()).or_panic()
}

/// Exchanges the elements of `x` and `y`.
///
/// ```
/// use ndium::{array, blas, s};
///
/// let mut a = array![[1.0, 2.0], [3.0, 4.0]];
/// let [top, bottom] = a.slices_mut([s![0], s![1]]);
/// blas::swap(top, bottom);
/// assert_eq!(a, array![[3.0, 4.0], [1.0, 2.0]]);
/// ```
#[inline(never)]
#[track_caller]
pub fn swap<T: Field>(mut x: impl Output<T>, mut y: impl Output<T>) {
    blas::swap(T::DTYPE, x.target(), y.target()).or_panic()
}

/// The sum of `x y`, with no conjugate: `dot` and `dotu`.
///
/// ```
/// use ndium::{Complex, array, blas};
///
/// let (x, y) = (array![Complex::new(1.0, 2.0)], array![Complex::new(3.0, 4.0)]);
/// assert_eq!(blas::dot(&x, &y), Complex::new(-5.0, 10.0));
/// assert_eq!(blas::dotc(&x, &y), Complex::new(11.0, -2.0));
/// ```
#[inline(never)]
#[track_caller]
pub fn dot<T: Field>(x: &ArrayRef<T>, y: &ArrayRef<T>) -> T {
    blas::dot("dot", T::DTYPE, &x.raw, false, &y.raw).or_panic().get()
}

/// The sum of `conj(x) y`.
#[inline(never)]
#[track_caller]
pub fn dotc<T: Field>(x: &ArrayRef<T>, y: &ArrayRef<T>) -> T {
    blas::dot("dotc", T::DTYPE, &x.raw, true, &y.raw).or_panic().get()
}

/// The sum of `x y`, computed in double precision.
#[track_caller]
pub fn dsdot(x: &ArrayRef<f32>, y: &ArrayRef<f32>) -> f64 {
    blas::wide_dot("dsdot", &x.raw, &y.raw).or_panic()
}

/// `start` plus the sum of `x y`, computed in double precision and rounded once.
#[track_caller]
pub fn sdsdot(start: f32, x: &ArrayRef<f32>, y: &ArrayRef<f32>) -> f32 {
    (f64::from(start) + blas::wide_dot("sdsdot", &x.raw, &y.raw).or_panic()) as f32
}

/// The sum of `|re| + |im|`.
#[inline(never)]
#[track_caller]
pub fn asum<T: Field>(x: &ArrayRef<T>) -> T::Real {
    blas::asum(T::DTYPE, &x.raw).or_panic().get()
}

/// The Euclidean norm. It overflows or underflows only if the result does.
///
/// ```
/// assert!((ndium::blas::nrm2(&ndium::array![3e200, 4e200f64]) / 5e200 - 1.0).abs() < 1e-15);
/// ```
#[inline(never)]
#[track_caller]
pub fn nrm2<T: Field>(x: &ArrayRef<T>) -> T::Real {
    blas::nrm2(T::DTYPE, &x.raw).or_panic().get()
}

/// The first place of a NaN, or else of the largest `|re| + |im|`, counted from 0. `None` if `x` is empty.
///
/// ```
/// use ndium::{array, blas};
///
/// let x = array![2.0, -7.0, 7.0, 1.0];
/// assert_eq!((blas::iamax(&x), blas::iamin(&x)), (Some(1), Some(3)));
/// ```
#[inline(never)]
#[track_caller]
pub fn iamax<T: Field>(x: &ArrayRef<T>) -> Option<usize> {
    blas::extreme(T::DTYPE, &x.raw, true).or_panic()
}

/// [`iamax`] for the smallest. A NaN still comes first.
#[inline(never)]
#[track_caller]
pub fn iamin<T: Field>(x: &ArrayRef<T>) -> Option<usize> {
    blas::extreme(T::DTYPE, &x.raw, false).or_panic()
}

/// The plane rotation `(x, y) = (c x + s y, c y - s x)`.
///
/// ```
/// use ndium::{array, blas};
///
/// let (mut x, mut y) = (array![3.0, 1.0], array![4.0, 0.0]);
/// let blas::Givens { c, s, r, .. } = blas::rotg(3.0f64, 4.0);
/// blas::rot(&mut x, &mut y, c, s);
/// assert!(x.all_close(&array![r, 0.6], 0.0, 1e-15) && y.all_close(&array![0.0, -0.8], 0.0, 1e-15));
/// ```
#[inline(never)]
#[track_caller]
pub fn rot<T: Field>(mut x: impl Output<T>, mut y: impl Output<T>, c: T::Real, s: T::Real) {
    let h = [[wide(c), wide(s)], [-wide(s), wide(c)]];
    blas::rot("rot", T::DTYPE, x.target(), y.target(), h).or_panic()
}

/// Replaces each pair `(x, y)` with the matrix `h`, given by rows, times it.
#[inline(never)]
#[track_caller]
pub fn rotm<T: Field>(mut x: impl Output<T>, mut y: impl Output<T>, h: [[T::Real; 2]; 2]) {
    blas::rot("rotm", T::DTYPE, x.target(), y.target(), h.map(|row| row.map(wide))).or_panic()
}

/// A rotation with `[c, s; -conj(s), c] [a; b] = [r; 0]`, from [`rotg`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Givens<T: Field> {
    /// The cosine.
    pub c: T::Real,
    /// The sine.
    pub s: T,
    /// What `a` becomes. A real one has the sign of the larger input, and a complex one the phase of `a`.
    pub r: T,
}

/// The rotation that zeroes `b` against `a`, with no needless overflow or underflow.
pub fn rotg<T: Field>(a: T, b: T) -> Givens<T> {
    let [c, s, r] = blas::rotg(Scalar::new(a), Scalar::new(b));
    Givens { c: c.get(), s: s.get(), r: r.get() }
}

/// A rotation of weighted rows that needs no square root, from [`rotmg`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModifiedGivens<T> {
    /// The matrix for [`rotm`].
    pub h: [[T; 2]; 2],
    /// The new weights.
    pub weights: [T; 2],
    /// What `x` becomes.
    pub x: T,
}

/// The transformation that zeroes the second element of `(sqrt(d1) x, sqrt(d2) y)`.
///
/// If there is none, as when `d1` is negative, every field is zero.
pub fn rotmg<T: Float>(d1: T, d2: T, x: T, y: T) -> ModifiedGivens<T> {
    let (h, new) = blas::rotmg([d1, d2, x, y].map(wide));
    let [d1, d2, x] = new.map(T::from_f64);
    ModifiedGivens { h: h.map(|row| row.map(T::from_f64)), weights: [d1, d2], x }
}
