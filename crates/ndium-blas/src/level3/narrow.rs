//! Products so small that setting up a tile would take longer than their arithmetic.
//!
//! A row of the result is an array of known length, so there is no masked load or store, either of which stalls beside a
//! recent store. Each element is summed in the order of the tile kernels, and has their bits.

use std::ptr::{from_mut, from_ref};

use ndium_host::multiversion;
use ndium_host::simd::Isa;
use ndium_host::tuning::level3::NARROW;
use ndium_host::view::step;

use crate::{Mat, MatMut, Real, Scalar};

/// Rows that share each row of `B`. Their sums fit in 12 registers of 16 bytes.
const TOGETHER: usize = 3;

/// Whether this is the way to multiply an `m` by `k` matrix and `n` columns.
#[inline(always)]
pub(crate) fn suits<T: Scalar>([m, k]: [usize; 2], n: usize) -> bool {
    !T::COMPLEX && m <= NARROW[0] && k <= NARROW[1] && n <= NARROW[1]
}

/// `C = A B`, if that is a real product of at least one column and no more than are narrow, and the rows of `C` are contiguous.
#[inline(always)]
pub(crate) fn try_multiply<T: Scalar>(a: &Mat<'_, T>, b: &Mat<'_, T>, c: &mut MatMut<'_, T>) -> bool {
    let ([m, k], [inner, n]) = (a.shape(), b.shape());
    let fits = inner == k && c.shape()[0] == m && c.shape()[1] == n && c.strides()[1] == 1;
    if const { T::COMPLEX } || !(fits && (1..=NARROW[1]).contains(&n)) {
        return false;
    }
    // SAFETY: the shapes have just been checked, and a real number is its own real part.
    unsafe { kernel::<T::Real>()(&*from_ref(a).cast(), &*from_ref(b).cast(), &mut *from_mut(c).cast()) };
    true
}

multiversion! {
    fn kernel[T][T: Real] = by_width(a: &Mat<'_, T>, b: &Mat<'_, T>, c: &mut MatMut<'_, T>);
}

#[inline(always)]
unsafe fn by_width<I: Isa, T: Real>(a: &Mat<'_, T>, b: &Mat<'_, T>, c: &mut MatMut<'_, T>) {
    const { assert!(NARROW[1] == 8, "there is an arm for each width") };
    macro_rules! widths {
        ($($n:literal)+) => {
            match (b.shape()[1], b.strides()[1]) {
                $(($n, 1) => rows::<I, T, $n>(a, b, 1, c), ($n, across) => rows::<I, T, $n>(a, b, across, c),)+
                (_, across) => rows::<I, T, 1>(a, b, across, c),
            }
        };
    }
    // SAFETY: the caller has checked the shapes, and each arm is for the width of `b`.
    unsafe { widths!(2 3 4 5 6 7 8) }
}

/// # Safety
/// The shapes are those of a product, the rows of `c` are contiguous, and `b` has `N` columns that are `across` apart.
#[inline(always)]
#[allow(clippy::needless_range_loop)]
unsafe fn rows<I: Isa, T: Real, const N: usize>(
    a: &Mat<'_, T>,
    b: &Mat<'_, T>,
    across: isize,
    c: &mut MatMut<'_, T>,
) {
    let ([m, k], [a_down, a_right], b_down, c_down) =
        (a.shape(), a.strides(), b.strides()[0], c.strides()[0]);
    let (a, b, c) = (a.as_ptr(), b.as_ptr(), c.as_mut_ptr());
    let mut first = 0;
    while first < m {
        // Past the end, the last row is computed and stored again.
        let rows: [usize; TOGETHER] = [first, (first + 1).min(m - 1), (first + 2).min(m - 1)];
        let mut sums = [[T::ZERO; N]; TOGETHER];
        // SAFETY: each index is within its matrix, and the rows of `c` are contiguous.
        unsafe {
            for p in 0..k {
                let mut row = [T::ZERO; N];
                for j in 0..N {
                    row[j] = *step(step(b, p, b_down), j, across);
                }
                for i in 0..TOGETHER {
                    let factor = *step(step(a, p, a_right), rows[i], a_down);
                    for j in 0..N {
                        sums[i][j] = row[j].fma::<I>(factor, sums[i][j]);
                    }
                }
            }
            for i in 0..TOGETHER {
                for j in 0..N {
                    step(c, rows[i], c_down).cast_mut().add(j).write(sums[i][j]);
                }
            }
        }
        first += TOGETHER;
    }
}
