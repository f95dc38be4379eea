//! Level 1 and `gemv`, for every floating-point type.

use half::{bf16, f16};
use ndium_host::compiled;
use num_complex::Complex;

use crate::level1::{extreme, sum, update};
use crate::{Conj, Float, Magnitude, Mat, ModifiedGivens, Strided, StridedMut, level2};

type Wide<T> = <T as Float>::Wide;

compiled! {
    T: Float in [f16, bf16, f32, f64, Complex<f32>, Complex<f64>];

    /// `y += alpha x`. With `alpha = 0`, `x` is not read.
    fn axpy(alpha: T, x: Strided<'_, T>, y: StridedMut<'_, T>) = update::axpy(alpha, x, y);

    /// `x *= alpha`. This is a true product, so `alpha = 0` leaves a NaN as it is.
    fn scal(alpha: T, x: StridedMut<'_, T>) = update::scale(alpha.to_wide(), x);

    /// `x *= alpha` for a real `alpha`.
    fn scal_real(alpha: Magnitude<T>, x: StridedMut<'_, T>) = update::scale_parts(alpha, x);

    /// `y = x`. `y` may be uninitialised.
    fn copy(x: Strided<'_, T>, y: StridedMut<'_, T>) = update::copy(x, y);

    /// Exchanges `x` and `y`.
    fn swap(x: StridedMut<'_, T>, y: StridedMut<'_, T>) = update::swap(x, y);

    /// The rotation `(x, y) = (c x + s y, c y - s x)`.
    fn rot(x: StridedMut<'_, T>, y: StridedMut<'_, T>, c: Magnitude<T>, s: Magnitude<T>) =
        update::mix([[c, s], [-s, c]], x, y);

    /// The modified rotation `(x, y) = H (x, y)`.
    fn rotm(x: StridedMut<'_, T>, y: StridedMut<'_, T>, h: ModifiedGivens<Magnitude<T>>) =
        if h != ModifiedGivens::Identity || x.len() != y.len() { update::mix(h.matrix(), x, y) };

    /// The sum of `x[i] y[i]`, in the type for arithmetic.
    fn dot(x: Strided<'_, T>, y: Strided<'_, T>) -> Wide<T> = sum::dot(x, false, y);

    /// The sum of `conj(x[i]) y[i]`, in the type for arithmetic.
    fn dotc(x: Strided<'_, T>, y: Strided<'_, T>) -> Wide<T> = sum::dot(x, true, y);

    /// The sum of `|re| + |im|`.
    fn asum(x: Strided<'_, T>) -> Magnitude<T> = sum::asum(x);

    /// The Euclidean norm. It overflows or underflows only if the result does.
    fn nrm2(x: Strided<'_, T>) -> Magnitude<T> = sum::nrm2(x);

    /// The first index of a NaN, or else of the largest `|re| + |im|`, counted from 0. `None` if empty.
    fn iamax(x: Strided<'_, T>) -> Option<usize> = extreme::index::<T, true>(x);

    /// Like [`iamax`], for the smallest. A NaN still wins.
    fn iamin(x: Strided<'_, T>) -> Option<usize> = extreme::index::<T, false>(x);

    /// `y = alpha A x + beta y`.
    fn gemv(alpha: T, a: Mat<'_, T>, conj: Conj, x: Strided<'_, T>, beta: T, y: StridedMut<'_, T>) =
        level2::gemv::gemv(alpha.to_wide(), a, conj == Conj::Yes, x, beta.to_wide(), y);
}
