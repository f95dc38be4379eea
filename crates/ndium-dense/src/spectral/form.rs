//! The Schur form of a general matrix, after balancing.

use ndium_blas::{Mat, Scalar};
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use super::{balance, reduce};
use crate::factor::householder::{Action, Reflectors};
use crate::failure::{Failure, Outcome};
use crate::kernels::{Similarity, largest, scale};
use crate::padded::Matrix;
use crate::scaling::normaliser;
use crate::{load, schur};

/// With its rows and columns in the order of `indices`, and times both `factors`, the matrix is `D Z T Z^H D^-1`,
/// where `D` has the `scales` on its diagonal.
pub struct SchurForm<T> {
    pub t: Matrix<T>,
    /// It has no rows if vectors were not wanted, and then only the diagonal of `t` is complete.
    pub z: Matrix<T>,
    /// The eigenvalues of `t`.
    pub values: Scratch<Complex64>,
    pub indices: Scratch<usize>,
    pub scales: Scratch<f64>,
    /// Powers of two, whose product may be out of range.
    pub factors: [f64; 2],
}

impl<T: Scalar> SchurForm<T> {
    /// Without `equalise`, the scales are ones. With it, there is no result if they made an element overflow.
    pub fn new(original: Mat<T>, with_vectors: bool, equalise: bool) -> Outcome<Option<Self>> {
        let (mut t, size) = load::general(original)?;
        let (mut a, n, room) = (t.block(), original.shape()[0], load::headroom::<T>(size));
        scale(&mut a, room, false);
        let (indices, middle) = balance::isolate(&mut a)?;
        let mut scales = Scratch::filled(n, 1.0)?;
        if equalise {
            balance::equalise(&mut a, middle, &mut scales);
        }
        let Some(factor) = largest(&a).map(normaliser::<T>) else { return Ok(None) };
        scale(&mut a, factor, false);

        let mut taus = Scratch::stale(n.saturating_sub(1))?;
        reduce::hessenberg(&mut a, &mut taus)?;
        let mut z = Matrix::identity(if with_vectors { n } else { 0 }, n)?;
        if with_vectors {
            Reflectors { packed: &a, taus: &taus, offset: 1 }.act(Action::Form, z.block())?;
        }
        reduce::clear_reflectors(&mut a);
        let values = schur::decompose(&mut Similarity { h: a, z: z.block() })?;
        if values.iter().any(|value| !value.is_finite()) {
            return Err(Failure::NoConvergence);
        }
        Ok(Some(SchurForm { t, z, values, indices, scales, factors: [factor, room] }))
    }

    pub fn is_equalised(&self) -> bool {
        self.scales.iter().any(|&scale| scale != 1.0)
    }
}
