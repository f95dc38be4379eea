//! The Cholesky factorisation in each lane.

use ndium_blas::Scalar;
use ndium_host::vector::{Mask, Registers, Vector};

use super::Operands;
use super::group::Group;
use super::number::{Grid, Number, Reals, Room};
use crate::Triangle;
use crate::checked::packed::suspicion;

/// Returns the doubtful lanes. A non-finite element of the triangle always reaches a pivot.
///
/// # Safety
/// As for [`super::groups`].
#[inline(always)]
pub unsafe fn factor<I: Registers, T: Scalar>(operands: &Operands<T>, group: Group, n: usize) -> u32 {
    let mut room = Room::<T, I>::uninit();
    let (a, upper) = (Grid::<T, I>::new(&mut room, [n, n]), operands.triangle == Triangle::Upper);
    // SAFETY: the grid is filled first, and every index is inside its shape.
    unsafe {
        group.load(operands.a, a);
        let (zero, one) = (Number::<T, I>::constant(0.0), Number::<T, I>::constant(1.0));
        // Whatever the general routine would doubt or refuse is left to it.
        let mut least = zero.re;
        for j in 0..n {
            least = least.max(a.get(j, j).re);
        }
        let least = least * Number::<T, I>::constant(suspicion::<T>()).re;
        let mut doubts = one.re.lt(zero.re);
        unroll!(Reals<T, I>, for j in 0..n => {
            let mut pivot = a.get(j, j).re;
            for k in 0..j {
                pivot = pivot - a.get(j, k).square();
            }
            doubts = doubts | !pivot.gt(least) | Number::<T, I>::real(pivot).outside(T::SMALL * T::SMALL);
            let root = pivot.sqrt();
            let inverse = one.re / root;
            a.set(j, j, Number::real(root));
            for i in j + 1..n {
                let mut x = a.hermitian(upper, i, j);
                for k in 0..j {
                    x = x.minus(a.get(i, k), a.get(j, k).conj_if(true));
                }
                a.set(i, j, x.times(inverse));
            }
        });
        for i in 0..n {
            for j in 0..i {
                let x = a.get(i, j);
                a.set(i, j, if upper { zero } else { x });
                a.set(j, i, if upper { x.conj_if(true) } else { zero });
            }
        }
        if let Some(result) = &operands.outputs.0 {
            group.store(a, result);
        }
        doubts.bits()
    }
}
