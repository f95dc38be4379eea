//! The Cholesky factorisation `U^T U`, a row of `U` at a time.

use ndium_blas::{Mat, Real};
use ndium_host::multiversion;
use ndium_host::vector::{Registers, Simd, Vector};

use super::rows::{Rows, width, with_room};
use super::{Out, takes_order};
use crate::Triangle;
use crate::checked::packed::suspicion;
use crate::scaling::moderate;

#[inline(never)]
pub fn factor<T: Real>(a: &Mat<T>, triangle: Triangle, factor: Out<T>) -> bool {
    let n = a.shape()[0];
    assert!(n == a.shape()[1] && factor.len() == n * n);
    takes_order(n)
        && with_room((n + 1) * width::<T>(n), |room| {
            // SAFETY: the shapes have just been checked.
            unsafe { kernel::<T>()(a, triangle == Triangle::Upper, room, factor.as_mut_ptr().cast()) }
        })
}

multiversion! {
    fn kernel[T][T: Real] = eliminate(a: &Mat<T>, upper: bool, room: *mut T, factor: *mut T) -> bool;
}

/// The other triangle is loaded and updated too, but reaches no result. A non-finite element of this one reaches a pivot.
///
/// # Safety
/// `a` is square and not empty, `factor` has room for as much, and `room` for one more row.
#[inline(always)]
unsafe fn eliminate<I: Registers, T: Real>(a: &Mat<T>, upper: bool, room: *mut T, factor: *mut T) -> bool {
    let (n, lanes) = (a.shape()[0], Rows::<T, I>::LANES);
    let all = Rows::<T, I>::registers(n);
    let (rows, scaled) = (Rows::<T, I>::new(room, all), n);
    // SAFETY: every row and register is within the room, and is written first.
    unsafe {
        rows.load_transposing(&if upper { *a } else { a.t() });
        let mut largest = T::ZERO;
        for k in 0..n {
            largest = largest.at_least(*a.ptr_at(k, k));
        }
        let least = largest.times(suspicion::<T>());
        for k in 0..n {
            let pivot = *rows.at(k, k);
            if !(pivot > least && moderate::<T>(pivot.widen())) {
                return false;
            }
            // Dividing by the pivot, and not twice by its root, keeps the root out of the chain of dependent steps.
            let inverse = Simd::<T, I>::splat(T::ONE / pivot);
            for r in k / lanes..all {
                rows.set(scaled, r, rows.get(k, r) * inverse);
            }
            for r in (k + 1) / lanes..all {
                rows.subtract(
                    (k + 1).max(r * lanes)..n.min((r + 1) * lanes),
                    scaled,
                    (rows.at(k, 0), 1),
                    r..all,
                );
            }
            let root = inverse.filled(pivot.sqrt());
            for r in 0..all {
                let row = if r < k / lanes { Vector::zero() } else { rows.get(k, r) / root };
                rows.set(k, r, Rows::<T, I>::only(k..n, r, row));
            }
        }
        if upper {
            rows.store([n, n], factor)
        } else {
            rows.store_transposed([n, n], factor)
        }
        true
    }
}
