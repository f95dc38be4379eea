//! Stacks of tiny real products, as in geometry, vectorised across the stack.
//!
//! A column of a 2x2 or 3x3 matrix leaves most of a register empty. With the shape as constants, a
//! product is straight-line code, and the compiler gives each lane a matrix of its own.
//! From 3x3 times 3x3 up, the tile kernel was faster on a Zen 5.

use ndium_host::multiversion;
use ndium_host::simd::Isa;

use super::batch::Batch;
use crate::{Scalar, Stack, StackMut};

type Kernel<T> = unsafe fn(*const T, *const T, *mut T, usize);

/// Whether the stack is one run of memory, in row-major order.
fn is_dense<T>(stack: Stack<'_, T>) -> bool {
    let ([m, n], [down, right]) = (stack.shape(), stack.strides());
    (n == 1 || right == 1) && (m == 1 || down == n as isize) && stack.step() == (m * n) as isize
}

/// Does the products if there is a kernel for them, and returns whether it did. No size is zero.
pub(super) fn try_multiply<T: Scalar>(batch: &Batch<'_, T>, c: StackMut<'_, T>) -> bool {
    let Batch { alpha, a, b, beta, .. } = *batch;
    let ([m, n], k) = (c.shape(), a.shape()[1]);
    assert!(a.shape()[0] == m && b.shape() == [k, n] && [a.count(), b.count()] == [c.count(); 2]);
    let kernel: Kernel<T::Real> = match [m, k, n] {
        [2, 2, 1] => products_kernel::<_, 2, 1>(),
        [2, 2, 2] => products_kernel::<_, 2, 2>(),
        [3, 3, 1] => products_kernel::<_, 3, 1>(),
        _ => return false,
    };
    let suits =
        !T::COMPLEX && alpha == T::ONE && beta == T::ZERO && [a, b, c.as_ref()].into_iter().all(is_dense);
    if suits {
        let count = c.count();
        // SAFETY: the elements are real, and the stacks are dense, with this count and these shapes.
        unsafe {
            kernel(a.get(0).as_ptr().cast(), b.get(0).as_ptr().cast(), c.get(0).as_mut_ptr().cast(), count)
        };
    }
    suits
}

multiversion! {
    fn products_kernel[R, M, N][R: Scalar, const M: usize, const N: usize] =
        products(a: *const R, b: *const R, c: *mut R, count: usize);
}

/// `count` products of an `M x M` and an `M x N` matrix.
#[inline(always)]
#[expect(clippy::extra_unused_type_parameters, reason = "the level only guides the vectoriser")]
unsafe fn products<I: Isa, R: Scalar, const M: usize, const N: usize>(
    a: *const R,
    b: *const R,
    c: *mut R,
    count: usize,
) {
    for index in 0..count {
        // SAFETY: each stack has `count` matrices.
        let (a, b) = unsafe { (*a.cast::<[[R; M]; M]>().add(index), *b.cast::<[[R; N]; M]>().add(index)) };
        let mut product = [[R::ZERO; N]; M];
        for i in 0..M {
            for j in 0..N {
                product[i][j] = a[i][0] * b[0][j];
                for p in 1..M {
                    product[i][j] += a[i][p] * b[p][j];
                }
            }
        }
        // SAFETY: `c` has room for `count` matrices.
        unsafe { c.cast::<[[R; N]; M]>().add(index).write(product) };
    }
}
