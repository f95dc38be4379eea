//! Quick attempts at linear algebra on single host matrices and vectors, with nothing between the arrays and the kernel.
//!
//! Each gives `None` for operands of any other kind, mistaken ones too, and for values that are not plainly ordinary. The
//! caller then takes its general route, which has all the errors and the rescues. Each is inlined, and takes the element type
//! as an argument, which a typed front gives as a constant. So its result is built where the user wants it, and is not moved.
//!
//! None runs while this thread is observed, except within [`watched`].

pub mod draws;
#[cfg(feature = "linalg")]
mod solvers;

use ndium_core::primitive::Blas;
use ndium_core::{Address, DType, Layout, Matrices, Scalar};
use ndium_cpu::{CPU, memory, small};
#[cfg(feature = "linalg")]
pub use solvers::*;

pub use super::observed::{Written, watched};
use crate::{DynArray, DynRef, Target, diagnostics};

/// Whether the inputs are host arrays of `dtype`, which kernels compute in, and nothing needs to see the call.
#[inline(always)]
fn suit<const N: usize>(dtype: DType, inputs: [&DynRef; N]) -> Option<()> {
    let is_computed = dtype.is_field() && dtype == dtype.working();
    (is_computed && inputs.iter().all(|x| x.dtype() == dtype && x.device() == CPU) && !diagnostics::is_on())
        .then_some(())
}

/// A new array that `fill` has written, unless that gives up. The array is put together last, so that it is never moved.
///
/// # Safety
/// The layout is dense, and `fill` writes all its elements if it returns true.
#[inline(always)]
unsafe fn filled(dtype: DType, layout: Layout, fill: impl FnOnce(Address) -> bool) -> Option<DynArray> {
    let buffer = memory::try_allocate(layout.len() * dtype.size())?;
    if !fill(buffer.start()) {
        return None;
    }
    // SAFETY: the buffer holds the elements of the layout.
    Some(unsafe { DynArray::from_buffer(buffer, CPU, dtype, layout) })
}

/// The layout of a vector that is no longer than an axis of some array.
#[inline(always)]
fn vector(len: usize) -> Layout {
    Layout::fixed([len], [1])
}

/// A matrix, or a vector as a column, and whether it is the former.
#[inline(always)]
fn columns(x: &DynRef) -> Option<(Matrices, bool)> {
    let (shape, strides, is_matrix) = match (x.layout().as_fixed(), x.layout().as_fixed()) {
        (Some((shape, strides)), _) => (shape, strides, true),
        (_, Some(([len], [stride]))) => ([len, 1], [stride, 1], false),
        _ => return None,
    };
    Some((Matrices { address: x.address(), count: 1, step: 0, shape, strides }, is_matrix))
}

/// The length of two vectors that are alike along `axis`.
#[inline(always)]
fn common_length(a: &DynRef, b: &DynRef, axis: i128) -> Option<usize> {
    let (([len], _), ([other], _)) = (a.layout().as_fixed()?, b.layout().as_fixed()?);
    (len == other && (axis == 0 || axis == -1)).then_some(len)
}

/// The product of two matrices, or of a matrix and a vector, of any size. It has the bits of the primitive, so that need
/// not be [`watched`], and like that it passes on NaN.
#[inline(always)]
pub fn matmul(dtype: DType, a: &DynRef, b: &DynRef) -> Option<DynArray> {
    suit(dtype, [a, b])?;
    match (columns(a)?, columns(b)?) {
        ((a, true), (b, true)) => product::<true>(dtype, a, b),
        ((a, true), (x, false)) => product::<false>(dtype, a, x),
        ((x, false), (b, true)) => product::<false>(dtype, x.t(), b),
        _ => None,
    }
}

#[inline(always)]
fn product<const IS_MATRIX: bool>(dtype: DType, a: Matrices, b: Matrices) -> Option<DynArray> {
    let ([m, k], [inner, n]) = (a.shape, b.shape);
    // Neither extent is zero, and no array is too large for the product of two such.
    if k != inner || (m.wrapping_sub(1) | n.wrapping_sub(1)) >> (usize::BITS / 2 - 4) != 0 {
        return None;
    }
    // SAFETY: the factors are live host arrays of this type and fit together, and the kernel writes the whole product.
    unsafe {
        let buffer = memory::try_allocate(m * n * dtype.size())?;
        small::product(dtype, a, b, buffer.start());
        let layout = if IS_MATRIX { Layout::fixed([m, n], [n as isize, 1]) } else { vector(m * n) };
        Some(DynArray::from_buffer(buffer, CPU, dtype, layout))
    }
}

/// [`Blas::Dot`], with its bits. Like [`matmul`], it need not be watched.
#[inline(always)]
pub fn dot(dtype: DType, x: &DynRef, conjugate: bool, y: &DynRef) -> Option<Scalar> {
    suit(dtype, [x, y])?;
    if !Blas::are_vectors(x.operand(), y.operand()) {
        return None;
    }
    // SAFETY: both are live host vectors of this type and of one length.
    unsafe { small::dot(dtype, x.operand(), conjugate, y.operand()) }
}

/// [`Blas::Axpy`], likewise.
#[inline(always)]
pub fn axpy(alpha: Scalar, x: &DynRef, y: Target<'_>) -> Option<()> {
    suit(alpha.dtype(), [x, &y])?;
    if !Blas::are_vectors(x.operand(), y.operand()) {
        return None;
    }
    // SAFETY: both are live host vectors of this type and of one length, and nothing else can reach a target.
    unsafe { small::axpy(alpha, x.operand(), y.operand()) }
}

/// The sum of `conj(a) b` for two vectors, if it is finite.
#[inline(always)]
pub fn vecdot(dtype: DType, a: &DynRef, b: &DynRef, axis: i128) -> Option<DynArray> {
    suit(dtype, [a, b])?;
    common_length(a, b, axis)?;
    // SAFETY: both are live host vectors of this type and length, and the sum is one element of that type.
    unsafe {
        let sum = small::vecdot(dtype, a.operand(), b.operand())?;
        filled(dtype, Layout::SCALAR, |to| {
            to.0.copy_from_nonoverlapping(sum.as_ptr(), dtype.size());
            true
        })
    }
}

/// The cross product of two real vectors, if it is finite.
#[inline(always)]
pub fn cross(dtype: DType, a: &DynRef, b: &DynRef, axis: i128) -> Option<DynArray> {
    suit(dtype, [a, b])?;
    common_length(a, b, axis).filter(|&len| len == 3)?;
    // SAFETY: both are live host vectors of this type and of three elements, and so is the result once it is written.
    unsafe {
        filled(
            dtype,
            vector(3),
            #[inline(always)]
            |to| small::cross(dtype, a.operand(), b.operand(), to),
        )
    }
}

/// The Euclidean norm of a vector or of a contiguous array, if it is finite.
#[inline(always)]
pub fn norm(dtype: DType, x: &DynRef) -> Option<Scalar> {
    suit(dtype, [x])?;
    if x.layout().rank() != 1 && !x.layout().is_flat() {
        return None;
    }
    // SAFETY: it is a live host array of this type, with one axis or no gaps.
    unsafe { small::norm(dtype, x.operand()) }
}
