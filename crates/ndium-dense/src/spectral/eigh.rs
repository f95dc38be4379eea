//! The Hermitian eigenproblem.

use ndium_blas::{MatMut, Scalar, StridedMut};
use ndium_host::options::Band;
use ndium_host::scratch::Scratch;

use super::{reduce, sorted, write_values, write_vectors};
use crate::Triangle;
use crate::condensed::tridiagonal;
use crate::factor::householder::{Action, Reflectors};
use crate::failure::Outcome;
use crate::kernels::{copy, scale};
use crate::padded::Matrix;
use crate::scaling::normaliser;

/// Takes the result of [`crate::load::hermitian`] for `triangle`, and writes the values in ascending order.
pub fn eigh<T: Scalar>(
    (mut a, largest): (Matrix<T>, f64),
    triangle: Triangle,
    values: StridedMut<T::Real>,
    vectors: Option<MatMut<T>>,
) -> Outcome {
    let n = a.block().cols();
    if n == 0 {
        return Ok(());
    }
    let (mut a, factor) = (a.block(), normaliser::<T>(largest));
    scale(&mut a, factor, triangle == Triangle::Upper);
    let (mut d, mut e, mut taus) = (Scratch::stale(n)?, Scratch::stale(n - 1)?, Scratch::stale(n - 1)?);
    reduce::tridiagonal(&mut a, &mut d, &mut e, &mut taus)?;

    let Some(vectors) = vectors else {
        tridiagonal::values(&mut d, &mut e)?;
        return write_values(&d, &sorted(&d, false)?, factor, values);
    };
    let mut real = tridiagonal::vectors(&mut d, &mut e)?;
    let order = sorted(&d, false)?;
    write_values(&d, &order, factor, values)?;
    let mut z = Matrix::stale(n, n)?;
    write_vectors(&real.block(), &order, &mut z.block());
    drop(real);
    Reflectors { packed: &a, taus: &taus, offset: 1 }.act(Action::Apply, z.block())?;
    copy(z.block().mat(), vectors, Band::ALL);
    Ok(())
}
