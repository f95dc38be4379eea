//! Products of general and banded matrices.

use ndium_core::Scalar;
use ndium_core::primitive::Routine;
use ndium_ops::blas;

use super::{Factor, Output, Triangle, run};
use crate::{ArrayRef, Field, Number, OrPanic};

/// `y = alpha a x + beta y`.
///
/// ```
/// use ndium::{array, blas};
///
/// let mut y = array![1.0, 1.0];
/// blas::gemv(1.0, array![[1.0, 2.0], [3.0, 4.0]].t(), &array![1.0, 10.0], 0.5, &mut y);
/// assert_eq!(y, array![31.5, 42.5]);
/// ```
#[inline(never)]
#[track_caller]
pub fn gemv<T: Field>(alpha: T, a: impl Factor<T>, x: &ArrayRef<T>, beta: T, mut y: impl Output<T>) {
    blas::gemv(Scalar::new(alpha), a.input(), &x.raw, Scalar::new(beta), y.target()).or_panic()
}

/// [`gemv`] for a [banded](super#storage) `a`, with `above` diagonals above the main one.
///
/// ```
/// use ndium::{Array, array, blas};
///
/// let second_difference = array![[0.0, 1.0, 1.0], [-2.0, -2.0, -2.0], [1.0, 1.0, 0.0]];
/// let mut y = Array::zeros(3);
/// blas::gbmv(1, 1.0, &second_difference, &array![1.0, 4.0, 9.0], 0.0, &mut y);
/// assert_eq!(y, array![2.0, 2.0, -14.0]);
/// ```
#[track_caller]
pub fn gbmv<T: Field>(
    above: usize,
    alpha: T,
    a: impl Factor<T>,
    x: &ArrayRef<T>,
    beta: T,
    mut y: impl Output<T>,
) {
    run("gbmv", Routine::Gbmv { above }, [alpha, beta], a.input(), Some(x.input()), y.target())
}

/// `a += alpha x y^T`: `ger` and `geru`.
#[track_caller]
pub fn ger<T: Field>(alpha: T, x: &ArrayRef<T>, y: &ArrayRef<T>, mut a: impl Output<T>) {
    blas::ger("ger", Scalar::new(alpha), &x.raw, &y.raw, false, a.target()).or_panic()
}

/// `a += alpha x y^H`.
#[track_caller]
pub fn gerc<T: Field>(alpha: T, x: &ArrayRef<T>, y: &ArrayRef<T>, mut a: impl Output<T>) {
    blas::ger("gerc", Scalar::new(alpha), &x.raw, &y.raw, true, a.target()).or_panic()
}

/// `c = alpha a b + beta c`. It takes integers too.
///
/// Axes before the last two are a batch, and those of `a` and `b` broadcast to those of `c`.
///
/// ```
/// use ndium::{Array, array, blas};
///
/// let (a, mut c) = (array![[1.0, 2.0], [3.0, 4.0]], Array::ones([2, 2]));
/// blas::gemm(1.0, &a, a.t(), -5.0, &mut c);
/// assert_eq!(c, array![[0.0, 6.0], [6.0, 20.0]]);
/// ```
#[track_caller]
pub fn gemm<T: Number>(alpha: T, a: impl Factor<T>, b: impl Factor<T>, beta: T, mut c: impl Output<T>) {
    blas::gemm(Scalar::new(alpha), a.input(), b.input(), Scalar::new(beta), c.target()).or_panic()
}

/// [`gemm`] on one triangle of a square `c`. The other is neither read nor written.
#[track_caller]
pub fn gemmt<T: Field>(
    triangle: Triangle,
    alpha: T,
    a: impl Factor<T>,
    b: impl Factor<T>,
    beta: T,
    mut c: impl Output<T>,
) {
    run("gemmt", Routine::Gemmt { triangle }, [alpha, beta], a.input(), Some(b.input()), c.target())
}
