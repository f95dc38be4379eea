//! Solutions, inverses and determinants, by elimination with partial pivoting on the rows of `[A B]`.

use ndium_blas::{Mat, Real};
use ndium_host::multiversion;
use ndium_host::vector::{Mask, Registers, Simd, Vector};

use super::rows::{Rows, width, with_room};
use super::{Out, takes_order};
use crate::checked::growth;
use crate::checked::singular::{suspicion, swamped};
use crate::scaling::moderate;

#[inline(never)]
pub fn solve<T: Real>(a: &Mat<T>, b: &Mat<T>, x: Out<T>) -> bool {
    let [n, sides] = b.shape();
    assert!(n == a.shape()[0] && x.len() == n * sides);
    takes_order(sides) && run(a, Some(b), sides, x)
}

#[inline(never)]
pub fn inverse<T: Real>(a: &Mat<T>, x: Out<T>) -> bool {
    let n = a.shape()[0];
    assert!(x.len() == n * n);
    run(a, None, n, x)
}

#[inline(never)]
pub fn det<T: Real>(a: &Mat<T>, det: Out<T>) -> bool {
    assert!(det.len() == 1);
    run(a, None, 0, det)
}

#[inline(always)]
fn run<T: Real>(a: &Mat<T>, b: Option<&Mat<T>>, sides: usize, x: Out<T>) -> bool {
    let n = a.shape()[0];
    assert!(n == a.shape()[1]);
    takes_order(n)
        && with_room((n + 2) * (width::<T>(n) + width::<T>(sides)), |room| {
            // SAFETY: the callers have checked the shapes.
            unsafe { kernel::<T>()(a, b, sides, room, x.as_mut_ptr().cast()) }
        })
}

multiversion! {
    fn kernel[T][T: Real] = eliminate(a: &Mat<T>, b: Option<&Mat<T>>, sides: usize, room: *mut T, x: *mut T) -> bool;
}

/// Without `b`, the right side is the identity. With no `sides`, the result is the determinant.
///
/// A non-finite element of `a` always reaches a pivot, and one of `b` the solution.
///
/// # Safety
/// `a` is square and not empty, `b` has as many rows, and `x` has room for the result. `room` has two more rows than
/// `[A B]`.
#[inline(always)]
unsafe fn eliminate<I: Registers, T: Real>(
    a: &Mat<T>,
    b: Option<&Mat<T>>,
    sides: usize,
    room: *mut T,
    x: *mut T,
) -> bool {
    let (n, lanes) = (a.shape()[0], Rows::<T, I>::LANES);
    let own = Rows::<T, I>::registers(n);
    let all = own + Rows::<T, I>::registers(sides);
    // The last two rows hold the largest size in each column of `U` and of `A`.
    let (rows, above, given) = (Rows::<T, I>::new(room, all), n, n + 1);
    // SAFETY: every row and register is within the room, and is written first.
    unsafe {
        let (zero, huge) = (Simd::<T, I>::zero(), Simd::<T, I>::splat(T::MAX));
        rows.load(a);
        for r in 0..own {
            rows.set(above, r, zero);
            rows.set(given, r, rows.sizes(n, r));
        }
        let mut least_side = T::ONE;
        if let Some(b) = b {
            rows.from(0, own).load(b);
            let mut least = huge;
            for r in own..all {
                let sizes = rows.sizes(n, r);
                least = least.min(Vector::select(sizes.gt(zero), sizes, huge));
            }
            least_side = -(-least).largest();
        } else {
            rows.from(0, own).fill_identity(n, all - own);
        }

        let (mut least_pivot, mut determinant, mut is_in_range) = (T::MAX, 1.0, true);
        for k in 0..n {
            let (mut best, mut size) = (k, (*rows.at(k, k)).abs());
            for i in k + 1..n {
                let other = (*rows.at(i, k)).abs();
                if other > size {
                    (best, size) = (i, other);
                }
            }
            if best != k {
                for r in k / lanes..all {
                    let (upper, lower) = (rows.get(k, r), rows.get(best, r));
                    rows.set(k, r, lower);
                    rows.set(best, r, upper);
                }
                determinant = -determinant;
            }
            let pivot = *rows.at(k, k);
            if !moderate::<T>(pivot.size()) {
                return false;
            }
            least_pivot = least_pivot.at_most(pivot.abs());
            determinant *= pivot.widen();
            is_in_range &= (1e-200..1e200).contains(&determinant.abs());

            // The row becomes that of a unit triangle. Its zeros leave the multipliers below it as they are.
            let (first, pivot) = (k / lanes, Simd::<T, I>::splat(pivot));
            let row = Rows::<T, I>::only(k % lanes..lanes, 0, rows.get(k, first));
            rows.set(above, first, row.abs().max(rows.get(above, first)));
            rows.set(k, first, Rows::<T, I>::only(k % lanes + 1..lanes, 0, row) / pivot);
            for r in first + 1..all {
                if r < own {
                    rows.set(above, r, rows.get(k, r).abs().max(rows.get(above, r)));
                }
                rows.set(k, r, rows.get(k, r) / pivot);
            }
            rows.subtract(k + 1..n, k, rows.column(k), (k + 1) / lanes..all);
        }

        let (mut size, limit) = (zero, zero.filled(T::of(growth::limit(n))));
        for r in 0..own {
            if rows.get(above, r).gt(limit * rows.get(given, r)).any() {
                return false;
            }
            size = size.max(rows.get(above, r)).max(rows.get(given, r));
        }
        let size = size.largest().widen();
        if !moderate::<T>(size) || least_pivot.widen() < suspicion::<T>(n) * size {
            return false;
        }
        if sides == 0 {
            x.write(T::of(determinant));
            return is_in_range && T::of(determinant).is_normal();
        }

        rows.substitute(n, own..all);
        // A solution whose elements are all below this swamps no right side.
        let most = zero.filled(T::of((least_side.widen() / (size * swamped::<T>(n))).at_most(T::LARGEST)));
        for r in own..all {
            if (!rows.totals(n, r).le(most)).any() {
                return false;
            }
        }
        rows.from(0, own).store([n, sides], x);
        true
    }
}
