//! The general product, for every element type.

use half::{bf16, f16};
use ndium_host::compiled;
use num_complex::Complex;

use crate::level3::batch::{self, Batch, no_shortcut, small};
use crate::level3::gemm::{multiply, multiply_half};
use crate::level3::{Product, integer, narrow};
use crate::{Conj, Element, Mat, MatMut, Scalar, Stack, StackMut, gemv};

/// The kernels that multiply a type.
trait Multiply: Element {
    fn one(product: Product<'_, Self>, c: MatMut<'_, Self>);
    /// What may do a stack of small products faster than one by one.
    const STACK: fn(Batch<'_, Self>, StackMut<'_, Self>) -> bool;
}

macro_rules! products {
    ($($($type:ty),+ => $one:expr, $stack:expr;)*) => {$($(
        impl Multiply for $type {
            #[inline(always)]
            fn one(product: Product<'_, Self>, c: MatMut<'_, Self>) {
                $one(product, c)
            }
            const STACK: fn(Batch<'_, Self>, StackMut<'_, Self>) -> bool = $stack;
        }
    )+)*};
}

products! {
    f32, f64, Complex<f32>, Complex<f64> => multiply, small;
    f16, bf16 => multiply_half, no_shortcut;
    i8, u8 => integer::multiply::<_, u8>, no_shortcut;
    i16, u16 => integer::multiply::<_, u16>, no_shortcut;
    i32, u32 => integer::multiply::<_, u32>, no_shortcut;
    i64, u64 => integer::multiply::<_, u64>, no_shortcut;
}

compiled! {
    T: Element in [i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, Complex<f32>, Complex<f64>];

    /// `C = alpha A B + beta C`.
    ///
    /// Integers wrap. `f16` and `bf16` are summed in `f32` and rounded once. With `beta = 0`, a `B` that
    /// is the transposed view of `A` takes half the work.
    ///
    /// ```
    /// use ndium_blas::{Conj, Mat, MatMut, gemm};
    ///
    /// let a = Mat::row_major(&[1, 2, 3, 4, 5, 6], [2, 3]);
    /// let mut c = [0; 4];
    /// gemm(1, a, Conj::No, a.t(), Conj::No, 0, MatMut::row_major(&mut c, [2, 2]));
    /// assert_eq!(c, [14, 32, 32, 77]);
    /// ```
    fn gemm(alpha: T, a: Mat<'_, T>, conj_a: Conj, b: Mat<'_, T>, conj_b: Conj, beta: T, c: MatMut<'_, T>) =
        T::one(Product::new(alpha, a, b, [conj_a == Conj::Yes, conj_b == Conj::Yes], beta), c);

    /// [`gemm`] for each matrix of three stacks with one count. [`Stack::repeat`] broadcasts an operand.
    fn gemm_batched(
        alpha: T, a: Stack<'_, T>, conj_a: Conj, b: Stack<'_, T>, conj_b: Conj, beta: T, c: StackMut<'_, T>,
    ) = {
        let batch = Batch { alpha, a, b, conj: [conj_a == Conj::Yes, conj_b == Conj::Yes], beta };
        batch::multiply(batch, c, |Product { alpha, a, b, conj, beta, .. }, c| {
            gemm(alpha, a, conj[0].into(), b, conj[1].into(), beta, c)
        }, T::STACK)
    };
}

compiled! {
    T: Scalar in [f32, f64, Complex<f32>, Complex<f64>];

    #[doc(hidden)]
    fn try_narrow(a: &Mat<'_, T>, b: &Mat<'_, T>, c: &mut MatMut<'_, T>) -> bool = narrow::try_multiply(a, b, c);
}

/// `C = A B`. It is [`gemm`] or [`gemv`], with a shorter way in for the smallest real matrices.
///
/// It is inlined, so that the views are stored once, for the routine that takes them. Copying them again would stall.
#[inline(always)]
pub fn product<T: Scalar>(a: Mat<'_, T>, b: Mat<'_, T>, mut c: MatMut<'_, T>) {
    if narrow::suits::<T>(a.shape(), b.shape()[1]) && try_narrow(&{ a }, &{ b }, &mut c.as_mut()) {
        return;
    }
    let (a, x, y) = match c.shape() {
        [_, 1] if b.shape()[1] == 1 => (a, b.col(0), c.col(0)),
        [1, _] if a.shape()[0] == 1 => (b.t(), a.row(0), c.row(0)),
        _ => return gemm(T::ONE, a, Conj::No, b, Conj::No, T::ZERO, c),
    };
    gemv(T::ONE, a, Conj::No, x, T::ZERO, y);
}
