//! The typed kernels for single matrices and vectors, which need no [`Call`](ndium_core::Call).
//!
//! Each is inlined, so that a caller who knows the type is left with the call of one kernel. One that returns a `bool` has
//! written its results only if that is true, and then they are finite.
//!
//! # Safety
//! The inputs are live host elements of `dtype`, with the shapes that the function takes. Each address has room for its
//! result in C order, and nothing else uses that.

#![allow(
    clippy::undocumented_unsafe_blocks,
    clippy::missing_safety_doc,
    reason = "each has the conditions above"
)]

use ndium_blas::{self as blas, MatMut, Scalar as _, few};
use ndium_core::{Address, DType, Matrices, Operand, Scalar, with_type};

use crate::matrices::{matrix, vector, vector_mut};

/// `a b`, in single or double precision.
#[inline(always)]
pub unsafe fn product(dtype: DType, a: Matrices, b: Matrices, c: Address) {
    let shape = [a.shape[0], b.shape[1]];
    with_type!(lapack, dtype, T => unsafe {
        blas::product::<T>(matrix(a), matrix(b), MatMut::from_raw(c.0.cast(), shape, [shape[1] as isize, 1]));
    })
    .expect("the type is computed in");
}

/// The sum of `x y` for two vectors, with `x` conjugated if asked.
#[inline(always)]
pub unsafe fn dot(dtype: DType, x: &Operand, conjugate: bool, y: &Operand) -> Option<Scalar> {
    with_type!(lapack, dtype, T => unsafe {
        let (x, y) = (vector::<T>(x), vector::<T>(y));
        Scalar::new(match few::dot(x, conjugate, y) {
            Some(sum) => sum,
            None if conjugate => blas::dotc(x, y),
            None => blas::dot(x, y),
        })
    })
}

/// `y += alpha x` for two vectors, of which `y` is used by nothing else.
#[inline(always)]
pub unsafe fn axpy(alpha: Scalar, x: &Operand, y: &Operand) -> Option<()> {
    with_type!(lapack, alpha.dtype(), T => unsafe {
        if few::axpy::<T>(alpha.get(), vector(x), vector_mut(y)).is_none() {
            blas::axpy::<T>(alpha.get(), vector(x), vector_mut(y));
        }
    })
}

/// The sum of `conj(a) b` for two vectors, if it is finite.
#[inline(always)]
pub unsafe fn vecdot(dtype: DType, a: &Operand, b: &Operand) -> Option<Scalar> {
    let sum = unsafe { dot(dtype, a, true, b)? };
    if with_type!(lapack, dtype, T => sum.get::<T>().has_finite_parts())? { Some(sum) } else { None }
}

/// The cross product of two real vectors, rounded as a formula would be.
#[inline(always)]
pub unsafe fn cross(dtype: DType, a: &Operand, b: &Operand, to: Address) -> bool {
    Some(true)
        == with_type!(real, dtype, T => unsafe {
            let read = |x: &Operand| [0, 1, 2].map(|i| *x.address.at::<T>(0).offset(i * x.vector().1));
            let (u, v) = (read(a), read(b));
            let w = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
            to.at::<[T; 3]>(0).write(w);
            (w[0] + w[1] + w[2]).is_finite()
        })
}

/// The Euclidean norm of a vector or of a contiguous array, if it is finite.
#[inline(always)]
pub unsafe fn norm(dtype: DType, x: &Operand) -> Option<Scalar> {
    with_type!(lapack, dtype, T => {
        let norm = blas::nrm2::<T>(unsafe { vector(x) });
        norm.is_finite().then(|| Scalar::new(norm))
    })?
}

/// The attempts of [`ndium_dense::small`].
#[cfg(feature = "linalg")]
#[allow(missing_docs, reason = "each is that of the same name there")]
pub mod solvers {
    use ndium_core::primitive::Triangle;
    use ndium_dense::small::{self as dense, Out};
    pub use ndium_dense::small::{Rank, Taylor, takes_exponential, takes_fit, takes_order};

    use super::*;

    #[inline(always)]
    unsafe fn out<'a, T>(to: Address, [rows, columns]: [usize; 2]) -> Out<'a, T> {
        unsafe { std::slice::from_raw_parts_mut(to.0.cast(), rows * columns) }
    }

    macro_rules! attempts {
        ($(fn $name:ident($($parameter:ident: $type:ty),+) = ($($argument:expr),+);)+) => {$(
            #[inline(always)]
            pub unsafe fn $name(dtype: DType, $($parameter: $type),+) -> bool {
                Some(true) == with_type!(real, dtype, T => unsafe { dense::$name::<T>($($argument),+) })
            }
        )+};
    }

    attempts! {
        fn solve(a: Matrices, b: Matrices, x: Address) = (&matrix(a), &matrix(b), out(x, b.shape));
        fn inverse(a: Matrices, x: Address) = (&matrix(a), out(x, a.shape));
        fn det(a: Matrices, det: Address) = (&matrix(a), out(det, [1, 1]));
        fn cholesky(a: Matrices, triangle: Triangle, factor: Address) = (&matrix(a), triangle, out(factor, a.shape));
        fn eigh(a: Matrices, triangle: Triangle, values: Address, vectors: Option<Address>) =
            (&matrix(a), triangle, out(values, [a.shape[0], 1]), vectors.map_or(&mut [], |to| out(to, a.shape)));
        fn svd(a: Matrices, values: Address, vectors: Option<[(Address, [usize; 2]); 2]>) = (
            &matrix(a),
            out(values, [a.shape[0].min(a.shape[1]), 1]),
            vectors.map_or(&mut [], |[u, _]| out(u.0, u.1)),
            vectors.map_or(&mut [], |[_, vh]| out(vh.0, vh.1))
        );
        fn lstsq(a: Matrices, b: Matrices, rank: Rank, x: Address, residuals: Address) =
            (&matrix(a), &matrix(b), rank, out(x, [a.shape[1], b.shape[1]]), out(residuals, [1, b.shape[1]]));
        fn expm(a: Matrices, taylor: &Taylor, x: Address) = (&matrix(a), taylor, out(x, a.shape));
    }
}
