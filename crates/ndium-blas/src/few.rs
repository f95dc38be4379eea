//! Level 1 on so few elements that a call would cost more than they do.
//!
//! These are inlined, and give `None` for longer vectors. They take one element at a time: a masked load would wait for the
//! recent stores of its elements, and a masked store would hold up the loads that follow. They use no FMA.

use ndium_host::tuning::level1::FEW;

use crate::{Element, Float, Scalar, Strided, StridedMut};

/// The sum of `x y`, or of `conj(x) y`.
#[inline(always)]
pub fn dot<T: Float>(x: Strided<'_, T>, conj: bool, y: Strided<'_, T>) -> Option<T::Wide> {
    if x.len() > FEW || x.len() != y.len() {
        return None;
    }
    let mut sum = T::Wide::ZERO;
    for (x, y) in x.iter().zip(y.iter()) {
        sum += x.to_wide().conj_if(conj) * y.to_wide();
    }
    Some(sum)
}

/// `y += alpha x`. With `alpha = 0`, `x` is not read.
#[inline(always)]
pub fn axpy<T: Scalar>(alpha: T, x: Strided<'_, T>, mut y: StridedMut<'_, T>) -> Option<()> {
    if x.len() > FEW || x.len() != y.len() {
        return None;
    }
    if alpha != T::ZERO {
        for (&x, y) in x.iter().zip(y.iter_mut()) {
            *y += alpha * x;
        }
    }
    Some(())
}
