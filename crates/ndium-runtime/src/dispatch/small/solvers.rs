//! The solvers, for one real matrix.
//!
//! In each, the inputs are live host arrays of the type, their shapes are checked, and the results are new and dense. The
//! kernel writes all of them, unless it gives up, and then they are dropped.

#![allow(clippy::undocumented_unsafe_blocks, reason = "the conditions above hold for each block")]

use ndium_core::primitive::Triangle;
use ndium_core::{Address, DType, Layout, Matrices};
use ndium_cpu::small::solvers as kernels;
pub use ndium_cpu::small::solvers::{Rank, Taylor};

use super::{columns, filled, suit, vector};
use crate::{DynArray, DynRef};

/// One of several results, which the kernel has yet to write.
#[inline(always)]
unsafe fn blank(dtype: DType, layout: Layout) -> Option<DynArray> {
    unsafe { filled(dtype, layout, |_| true) }
}

/// The one real matrix of `a`.
#[inline(always)]
fn matrix(dtype: DType, a: &DynRef) -> Option<Matrices> {
    suit(dtype, [a])?;
    let (shape, strides) = a.layout().as_fixed()?;
    (dtype == dtype.real()).then_some(Matrices { address: a.address(), count: 1, step: 0, shape, strides })
}

/// That and its order, if it is square and a kernel `takes` that order.
#[inline(always)]
fn square(dtype: DType, a: &DynRef, takes: fn(usize) -> bool) -> Option<(Matrices, usize)> {
    let a = matrix(dtype, a)?;
    (a.shape[0] == a.shape[1] && takes(a.shape[0])).then_some((a, a.shape[0]))
}

/// The layout of a matrix that is small and not empty.
#[inline(always)]
fn dense(rows: usize, columns: usize) -> Layout {
    Layout::fixed([rows, columns], [columns as isize, 1])
}

/// Solves `a x = b`, for a vector or a matrix `b`.
#[inline(always)]
pub fn solve(dtype: DType, a: &DynRef, b: &DynRef) -> Option<DynArray> {
    suit(dtype, [b])?;
    let ((a, n), (b, is_matrix)) = (square(dtype, a, kernels::takes_order)?, columns(b)?);
    if b.shape[0] != n || !kernels::takes_order(b.shape[1]) {
        return None;
    }
    unsafe {
        filled(dtype, if is_matrix { dense(n, b.shape[1]) } else { vector(n) }, |to| {
            kernels::solve(dtype, a, b, to)
        })
    }
}

/// The inverse.
#[inline(always)]
pub fn inv(dtype: DType, a: &DynRef) -> Option<DynArray> {
    let (a, n) = square(dtype, a, kernels::takes_order)?;
    unsafe { filled(dtype, dense(n, n), |to| kernels::inverse(dtype, a, to)) }
}

/// The determinant.
#[inline(always)]
pub fn det(dtype: DType, a: &DynRef) -> Option<DynArray> {
    let (a, _) = square(dtype, a, kernels::takes_order)?;
    unsafe { filled(dtype, Layout::SCALAR, |to| kernels::det(dtype, a, to)) }
}

/// The Cholesky factor in `triangle`, about which there is no doubt.
#[inline(always)]
pub fn cholesky(dtype: DType, a: &DynRef, triangle: Triangle) -> Option<DynArray> {
    let (a, n) = square(dtype, a, kernels::takes_order)?;
    unsafe { filled(dtype, dense(n, n), |to| kernels::cholesky(dtype, a, triangle, to)) }
}

/// The ascending eigenvalues of a symmetric matrix, and if they are wanted its eigenvectors as columns.
#[inline(always)]
pub fn eigh(
    dtype: DType,
    a: &DynRef,
    triangle: Triangle,
    with_vectors: bool,
) -> Option<(DynArray, Option<DynArray>)> {
    let (a, n) = square(dtype, a, kernels::takes_order)?;
    let values = unsafe { blank(dtype, vector(n))? };
    let vectors = if with_vectors { Some(unsafe { blank(dtype, dense(n, n))? }) } else { None };
    let address: Option<Address> = vectors.as_ref().map(|vectors| vectors.address());
    unsafe { kernels::eigh(dtype, a, triangle, values.address(), address) }.then_some((values, vectors))
}

/// `u`, the descending singular values, and `v^T`. With `full`, the first and last are square.
#[inline(always)]
pub fn svd(dtype: DType, a: &DynRef, full: bool) -> Option<[DynArray; 3]> {
    let a = matrix(dtype, a).filter(|a| a.shape.into_iter().all(kernels::takes_order))?;
    let [m, n] = a.shape;
    let [left, right] = if full { [m, n] } else { [m.min(n); 2] };
    unsafe {
        let (u, vh) = (blank(dtype, dense(m, left))?, blank(dtype, dense(right, n))?);
        let (values, vectors) =
            (blank(dtype, vector(m.min(n)))?, [(u.address(), [m, left]), (vh.address(), [right, n])]);
        kernels::svd(dtype, a, values.address(), Some(vectors)).then_some([u, values, vh])
    }
}

/// The descending singular values.
#[inline(always)]
pub fn svdvals(dtype: DType, a: &DynRef) -> Option<DynArray> {
    let a = matrix(dtype, a).filter(|a| a.shape.into_iter().all(kernels::takes_order))?;
    let values = unsafe { blank(dtype, vector(a.shape[0].min(a.shape[1])))? };
    unsafe { kernels::svd(dtype, a, values.address(), None) }.then_some(values)
}

/// The solution, the residuals' lengths and the rank of a least-squares fit, for a matrix of full column `rank`.
#[inline(always)]
pub fn lstsq(dtype: DType, a: &DynRef, b: &DynRef, rank: Rank) -> Option<[DynArray; 3]> {
    suit(dtype, [b])?;
    let (a, (b, is_matrix)) = (matrix(dtype, a)?, columns(b)?);
    let ([m, n], [rows, sides]) = (a.shape, b.shape);
    if rows != m || !kernels::takes_fit([m, n], sides) {
        return None;
    }
    unsafe {
        let x = blank(dtype, if is_matrix { dense(n, sides) } else { vector(n) })?;
        let residuals = blank(dtype, if is_matrix { vector(sides) } else { Layout::SCALAR })?;
        let count = blank(DType::I64, Layout::SCALAR)?;
        count.address().at::<i64>(0).write(n as i64);
        kernels::lstsq(dtype, a, b, rank, x.address(), residuals.address()).then_some([x, residuals, count])
    }
}

/// The exponential.
#[inline(always)]
pub fn expm(dtype: DType, a: &DynRef, taylor: &Taylor) -> Option<DynArray> {
    let (a, n) = square(dtype, a, kernels::takes_exponential)?;
    unsafe { filled(dtype, dense(n, n), |to| kernels::expm(dtype, a, taylor, to)) }
}
