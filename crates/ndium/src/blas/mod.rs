//! The basic linear algebra subprograms, on views of any stride and order.
//!
//! The routines have their usual names without the type's letter, and take their arguments in the usual
//! order. Sizes, increments and leading dimensions come from the arrays. An output is `&mut` of an
//! array, or any [`ViewMut`](crate::ViewMut).
//!
//! A matrix is transposed with `.t()`, which is free. [`Conj`] and [`Adjoint`] conjugate one, and
//! [`Transpose`] is for the banded and packed forms, where `.t()` would turn the storage instead.
//!
//! ```
//! use ndium::blas::{self, Adjoint};
//! use ndium::{Array, Complex, array};
//!
//! let (one, i) = (Complex::<f64>::ONE, Complex::I);
//! let a = array![[one, i], [i, one]];
//! let mut c = Array::zeros([2, 2]);
//! blas::gemm(one, Adjoint(&a), &a, Complex::ZERO, &mut c);
//! assert_eq!(c, Array::eye(2) * (2.0 * one));
//! ```
//!
//! - Every routine takes all six floating-point types. `f16` and `bf16` are computed in `f32`.
//! - With `beta = 0` the output is not read, and with `alpha = 0` the factors are not.
//! - Shapes that do not fit panic, at the caller's line.
//! - As in every BLAS, a triangular solve does not look for a zero on the diagonal. The solvers in
//!   [`linalg`](crate::linalg) do.
//!
//! # Storage
//!
//! A *banded* matrix with `n` columns is an array of shape `[diagonals, n]`, as in LAPACK and SciPy. Each
//! row holds one diagonal, the highest first, and each element keeps its column. So `a[i, j]` is at
//! `[above + i - j, j]`, where `above` counts the diagonals above the main one.
//!
//! A *packed* triangle is a vector of its `n (n + 1) / 2` elements, column after column.

// A routine holds the whole fast path of the BLAS until the optimiser has cut it down to its own part. So it is never
// inlined: that would save a nanosecond, and add up to a second to a user's build for each place that calls it.

mod general;
mod level1;
mod operands;
mod symmetric;
mod triangular;

pub use general::*;
pub use level1::*;
pub use ndium_core::primitive::{Diagonal, Side, Triangle};
pub use operands::{Adjoint, Conj, Factor, Output, Transpose};
pub use symmetric::*;
pub use triangular::*;

use ndium_core::Scalar;
use ndium_core::primitive::Routine;
use ndium_ops::blas::{Input, structured};
use ndium_runtime::Target;

use crate::{Field, OrPanic};

/// Runs a routine on a matrix with structure, given its `alpha` and `beta`, factors and output.
#[inline(always)]
#[track_caller]
fn run<T: Field>(
    op: &'static str,
    routine: Routine,
    [alpha, beta]: [T; 2],
    a: Input<'_>,
    b: Option<Input<'_>>,
    c: Target<'_>,
) {
    structured(op, routine, [Scalar::new(alpha), Scalar::new(beta)], a, b, c).or_panic()
}

/// A real scalar as an `f64`, which holds any exactly.
#[inline(always)]
pub(crate) fn wide<R: crate::Float>(value: R) -> f64 {
    Scalar::new(value).to_complex().re
}

/// A real scalar in the routine's own type.
#[inline(always)]
fn promoted<T: Field>(value: T::Real) -> T {
    T::from_f64(wide(value))
}
