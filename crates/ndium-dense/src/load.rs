//! Brings a caller's matrix into working storage.

use ndium_blas::{Mat, Scalar};
use ndium_host::options::Band;

use crate::Triangle;
use crate::failure::{Failure, Outcome};
use crate::kernels::{copy, largest};
use crate::padded::Matrix;

/// The elements of `a` that are in `keep`, with zeros elsewhere.
pub fn unchecked<T: Scalar>(a: Mat<T>, keep: Band) -> Outcome<Matrix<T>> {
    let [rows, cols] = a.shape();
    let mut matrix = Matrix::stale(rows, cols)?;
    copy(a, matrix.block().mat_mut(), keep);
    Ok(matrix)
}

fn checked<T: Scalar>(mut matrix: Matrix<T>) -> Outcome<(Matrix<T>, f64)> {
    let largest = largest(&matrix.block()).ok_or(Failure::NotFinite)?;
    Ok((matrix, largest))
}

/// A copy of `a`, which must be finite, and the largest magnitude in it.
pub fn general<T: Scalar>(a: Mat<T>) -> Outcome<(Matrix<T>, f64)> {
    checked(unchecked(a, Band::ALL)?)
}

/// Like [`triangle`], with the largest magnitude in it.
pub fn hermitian<T: Scalar>(a: Mat<T>, stored: Triangle) -> Outcome<(Matrix<T>, f64)> {
    checked(triangle(a, stored)?)
}

/// The lower triangle of a Hermitian matrix, with zeros above. It is not checked.
///
/// An upper triangle is only transposed, so it gives the conjugate matrix.
pub fn triangle<T: Scalar>(a: Mat<T>, triangle: Triangle) -> Outcome<Matrix<T>> {
    let mut matrix =
        unchecked(if triangle == Triangle::Upper { a.t() } else { a }, Band::of(Triangle::Lower))?;
    if T::COMPLEX {
        let mut a = matrix.block();
        (0..a.cols()).for_each(|i| a[[i, i]] = T::from_real(a[[i, i]].re()));
    }
    Ok(matrix)
}

/// The power of two that gives elements up to `largest` room to be summed, or lifts them clear of underflow.
/// It scales down no further than it must, which would flush the smallest elements to zero.
pub fn headroom<T: Scalar>(largest: f64) -> f64 {
    const ROOM: f64 = 1.0 / (1u64 << 24) as f64;
    match largest {
        _ if largest > T::LARGEST * ROOM => ROOM,
        _ if largest < T::SMALL => crate::scaling::normaliser::<T>(largest),
        _ => 1.0,
    }
}
