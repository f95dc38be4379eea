//! Eigenvalues and singular values of one matrix, which must fit their type.

use ndium_blas::{Mat, MatMut, Scalar, Strided, Triangle};
use ndium_host::partition::chunks;
use ndium_host::verdict::Breakdown;
use num_complex::Complex;

use super::error::Checked;
use crate::spectral::{eig, eigh};
use crate::{load, raw, small};

fn refuse_overflow<T: Scalar>(values: Strided<T>) -> Checked {
    if values.iter().all(|value| value.has_finite_parts()) { Ok(()) } else { Err(Breakdown::Overflow.into()) }
}

pub fn eigh<T: Scalar>(
    a: Mat<T>,
    triangle: Triangle,
    mut values: MatMut<T::Real>,
    mut vectors: Option<MatMut<T>>,
) -> Checked {
    if small::spectral::eigh(a, triangle, values.as_mut().col(0), vectors.as_mut().map(MatMut::as_mut)) {
        return Ok(());
    }
    eigh::eigh(load::hermitian(a, triangle)?, triangle, values.as_mut().col(0), vectors)?;
    refuse_overflow(values.as_ref().col(0))
}

pub fn svd<T: Scalar>(
    a: Mat<T>,
    mut values: MatMut<T::Real>,
    mut vectors: Option<(MatMut<T>, MatMut<T>)>,
) -> Checked {
    if small::spectral::svd(
        a,
        values.as_mut().col(0),
        vectors.as_mut().map(|(u, vh)| (u.as_mut(), vh.as_mut())),
    ) {
        return Ok(());
    }
    raw::gesdd(a, values.as_mut().col(0), vectors)?;
    refuse_overflow(values.as_ref().col(0))
}

/// Unlike [`raw::geev`], this gives each eigenvector a complex column of its own.
pub fn eig<T: Scalar>(
    a: Mat<T>,
    mut values: MatMut<Complex<T::Real>>,
    vectors: Option<MatMut<Complex<T::Real>>>,
) -> Checked {
    let mut solution = eig::solve(a, vectors.is_some())?;
    values.as_mut().col(0).fill_with(|i| Scalar::from_complex(solution.values[i]));
    refuse_overflow(values.as_ref().col(0))?;
    let (Some(mut vectors), v) = (vectors, solution.vectors.block()) else { return Ok(()) };
    // Bands of rows suit either order of the output.
    for band in chunks(0..v.rows(), 8) {
        for (j, value) in solution.values.iter().enumerate() {
            vectors.as_mut().col(j).part(band.clone()).fill_with(|i| match (band.start + i, value.im) {
                (i, im) if T::COMPLEX || im == 0.0 => Complex::new(v[[i, j]].re(), v[[i, j]].im()),
                (i, 0.0..) => Complex::new(v[[i, j]].re(), v[[i, j + 1]].re()),
                (i, _) => Complex::new(v[[i, j - 1]].re(), -v[[i, j]].re()),
            });
        }
    }
    Ok(())
}
