//! Quick attempts on one small real matrix, which cost little more than their arithmetic.
//!
//! Each returns whether it has written its results. It does so only for a plainly ordinary matrix, which the general
//! routine would neither doubt nor refuse, and then the results are finite. It gives up on any other, and on one that is
//! empty or too large. Results are dense, in row-major order. Shapes that disagree are a bug in the caller, and panic.
//!
//! The least orders run the kernels of `checked::lanes` in one lane. The others work on `rows`.

mod cholesky;
mod elimination;
mod exponential;
mod least_squares;
mod rows;
pub(crate) mod spectral;

use std::mem::MaybeUninit;

pub use exponential::Taylor;
pub use least_squares::Rank;
use ndium_blas::{Mat, MatMut, Real};
use ndium_host::compiled;
use ndium_host::tuning::dense::{SMALL_EXPONENTIAL, SMALL_FIT, SMALL_ORDER};

use crate::Triangle;
use crate::checked::lanes::{CHOLESKY, DETERMINANT, EIGH, INVERSE, SOLVE_ONE, alone};
use crate::padded::order;

/// Room for a result.
pub type Out<'a, T> = &'a mut [MaybeUninit<T>];

/// Whether a solution or a decomposition is attempted with so many rows, columns or right sides.
#[inline(always)]
pub fn takes_order(n: usize) -> bool {
    (1..=SMALL_ORDER).contains(&n)
}

/// Whether a fit of this shape is attempted.
#[inline(always)]
pub fn takes_fit([m, n]: [usize; 2], sides: usize) -> bool {
    (1..=m).contains(&n) && m <= SMALL_FIT[0] && sides > 0 && n + sides <= SMALL_FIT[1]
}

/// Whether an exponential of this order is attempted.
#[inline(always)]
pub fn takes_exponential(n: usize) -> bool {
    (1..=SMALL_EXPONENTIAL).contains(&n)
}

/// `room` as a matrix of so many `columns`, for a routine that only writes.
#[inline(always)]
fn dense<T>(room: Out<'_, T>, columns: usize) -> MatMut<'_, T> {
    // SAFETY: the whole rows that fit are within the room, which is borrowed uniquely.
    unsafe {
        MatMut::from_raw(
            room.as_mut_ptr().cast::<T>(),
            [room.len() / columns, columns],
            [columns as isize, 1],
        )
    }
}

compiled! {
    T: Real in [f32, f64];

    /// Solves `A X = B`.
    fn solve(a: &Mat<T>, b: &Mat<T>, x: Out<T>) -> bool = match (order(a.shape()), b.shape()[1]) {
        (2..=6, 1) => alone::<T, SOLVE_ONE>(a, Some(b), Triangle::Lower, x, &mut []),
        _ => elimination::solve(a, b, x),
    };

    /// Inverts.
    fn inverse(a: &Mat<T>, x: Out<T>) -> bool = match order(a.shape()) {
        2..=6 => alone::<T, INVERSE>(a, None, Triangle::Lower, x, &mut []),
        _ => elimination::inverse(a, x),
    };

    /// The determinant.
    fn det(a: &Mat<T>, det: Out<T>) -> bool = match order(a.shape()) {
        2..=6 => alone::<T, DETERMINANT>(a, None, Triangle::Lower, det, &mut []),
        _ => elimination::det(a, det),
    };

    /// As [`crate::cholesky()`].
    fn cholesky(a: &Mat<T>, triangle: Triangle, factor: Out<T>) -> bool = match order(a.shape()) {
        2..=6 => alone::<T, CHOLESKY>(a, None, triangle, factor, &mut []),
        _ => cholesky::factor(a, triangle, factor),
    };

    /// As [`crate::eigh`]. Room for no `vectors` asks for the values alone.
    fn eigh(a: &Mat<T>, triangle: Triangle, values: Out<T>, vectors: Out<T>) -> bool = match order(a.shape()) {
        2..=4 => alone::<T, EIGH>(a, None, triangle, vectors, values),
        _ => {
            let n = a.shape()[0];
            spectral::eigh(*a, triangle, dense(values, 1).col(0), (!vectors.is_empty()).then(|| dense(vectors, n)))
        }
    };

    /// As [`crate::svd`]. The room for `u` and `vh` says whether they are thin, full or not wanted.
    fn svd(a: &Mat<T>, values: Out<T>, u: Out<T>, vh: Out<T>) -> bool = {
        let [m, n] = a.shape().map(|len| len.max(1));
        let left = u.len() / m;
        spectral::svd(*a, dense(values, 1).col(0), (left > 0).then(|| (dense(u, left), dense(vh, n))))
    };

    /// The `X` that makes each column of `B - A X` shortest, and their lengths, if `A` is clearly of full column rank.
    fn lstsq(a: &Mat<T>, b: &Mat<T>, rank: Rank, x: Out<T>, residuals: Out<T>) -> bool =
        least_squares::fit(a, b, rank, x, residuals);

    /// The exponential, by scaling and squaring.
    fn expm(a: &Mat<T>, taylor: &Taylor, x: Out<T>) -> bool = exponential::expm(a, taylor, x);
}
