//! Matrix products on working matrices.

use ndium_blas::{Conj, Mat, Scalar, gemm};

use crate::padded::Block;

/// `c = a b`.
pub fn multiply<T: Scalar>(a: Mat<T>, b: Mat<T>, mut c: Block<T>) {
    gemm(T::ONE, a, Conj::No, b, Conj::No, T::ZERO, c.mat_mut());
}

/// `c = a^H b`.
pub fn multiply_adjoint<T: Scalar>(a: Mat<T>, b: Mat<T>, mut c: Block<T>) {
    gemm(T::ONE, a.t(), Conj::Yes, b, Conj::No, T::ZERO, c.mat_mut());
}

/// `c -= a b^H`.
pub fn subtract_outer<T: Scalar>(a: Mat<T>, b: Mat<T>, mut c: Block<T>) {
    gemm(-T::ONE, a, Conj::No, b.t(), Conj::Yes, T::ONE, c.mat_mut());
}

/// `c -= a b`.
pub fn subtract_product<T: Scalar>(a: Mat<T>, b: Mat<T>, mut c: Block<T>) {
    gemm(-T::ONE, a, Conj::No, b, Conj::No, T::ONE, c.mat_mut());
}
