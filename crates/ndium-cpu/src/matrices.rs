//! A call's operands as the typed views that the kernel crates take.
//!
//! Each function needs elements that are `T`s in host memory and stay alive for `'a`, as those of a valid call do while it
//! runs. One that gives a view to write also needs them to be used by nothing else, as its outputs are.

#![allow(clippy::undocumented_unsafe_blocks, reason = "each block passes on the conditions above")]

use ndium_core::{Matrices, Operand};
use ndium_host::view::{Mat, MatMut, Stack, StackMut, Strided, StridedMut};

#[inline(always)]
pub unsafe fn vector<'a, T>(x: &Operand) -> Strided<'a, T> {
    let (len, stride) = x.vector();
    unsafe { Strided::from_raw(x.address.0.cast(), len, stride) }
}

#[inline(always)]
pub unsafe fn vector_mut<'a, T>(x: &Operand) -> StridedMut<'a, T> {
    let (len, stride) = x.vector();
    unsafe { StridedMut::from_raw(x.address.0.cast(), len, stride) }
}

/// The first matrix.
#[inline(always)]
pub unsafe fn matrix<'a, T>(x: Matrices) -> Mat<'a, T> {
    unsafe { Mat::from_raw(x.address.0.cast(), x.shape, x.strides) }
}

#[inline(always)]
pub unsafe fn matrix_mut<'a, T>(x: Matrices) -> MatMut<'a, T> {
    unsafe { MatMut::from_raw(x.address.0.cast(), x.shape, x.strides) }
}

pub unsafe fn stack<'a, T>(x: Matrices) -> Stack<'a, T> {
    unsafe { Stack::from_raw(matrix(x), x.count, x.step) }
}

pub unsafe fn stack_mut<'a, T>(x: Matrices) -> StackMut<'a, T> {
    unsafe { StackMut::from_raw(matrix_mut(x), x.count, x.step) }
}
