//! Many points of two to four coordinates, times one tiny matrix or vector.
//!
//! A point leaves most of a register empty. With the shape as constants, the compiler gives each lane a point
//! of its own.

use ndium_host::simd::Isa;
use ndium_host::tuning::level3::{FEWEST_POINTS, POINTS_GRAIN};
use ndium_host::{multiversion, threads};

use crate::{Mat, MatMut, Real, Scalar};

/// The most coordinates in a point, before and after.
const MOST: usize = 4;

/// The tiny matrix, in the top left corner.
type Transform<R> = [[R; MOST]; MOST];
type Kernel<R> = unsafe fn(R, *const R, &Transform<R>, *mut R, usize);

/// Whether a matrix of this shape could be the points.
#[inline(always)]
pub(crate) fn suits([m, k]: [usize; 2]) -> bool {
    k <= MOST && m >= FEWEST_POINTS
}

/// Does `C = alpha A B` if there is a kernel for it, and returns whether it did.
pub(crate) fn try_multiply<T: Scalar>(alpha: T, a: Mat<'_, T>, b: Mat<'_, T>, c: MatMut<'_, T>) -> bool {
    let ([m, k], [_, n]) = (a.shape(), b.shape());
    assert!(b.shape()[0] == k && c.shape() == [m, n]);
    let is_dense =
        |x: Mat<'_, T>| x.strides()[0] == x.shape()[1] as isize && (x.shape()[1] == 1 || x.strides()[1] == 1);
    let is_plain = !T::COMPLEX && alpha != T::ZERO && suits([m, k]) && is_dense(a) && is_dense(c.as_ref());
    let Some(kernel) = find::<T::Real>(k, n).filter(|_| is_plain) else { return false };
    let mut transform = [[T::ZERO.re(); MOST]; MOST];
    for (p, row) in transform[..k].iter_mut().enumerate() {
        row.iter_mut().zip(b.row(p).iter()).for_each(|(to, from)| *to = from.re());
    }
    threads::for_each_range(m, POINTS_GRAIN, &|rows| {
        let (from, to) = (a.ptr_at(rows.start, 0), c.ptr_at(rows.start, 0).cast_mut());
        // SAFETY: the elements are real, the rows are dense, and each task has its own.
        unsafe { kernel(alpha.re(), from.cast(), &transform, to.cast(), rows.len()) };
    });
    true
}

fn find<R: Real>(k: usize, n: usize) -> Option<Kernel<R>> {
    macro_rules! shapes {
        ($(($k:literal, $n:literal))+) => {
            match (k, n) {
                $(($k, $n) => Some(kernel::<R, $k, $n>()),)+
                _ => None,
            }
        };
    }
    shapes!((2, 1)(2, 2)(2, 3)(3, 1)(3, 2)(3, 3)(3, 4)(4, 1)(4, 2)(4, 3)(4, 4))
}

multiversion! {
    fn kernel[R, K, N][R: Real, const K: usize, const N: usize] =
        products(alpha: R, a: *const R, b: &Transform<R>, c: *mut R, count: usize);
}

/// The terms are added in the order that the tile kernel has.
#[inline(always)]
unsafe fn products<I: Isa, R: Real, const K: usize, const N: usize>(
    alpha: R,
    a: *const R,
    b: &Transform<R>,
    c: *mut R,
    count: usize,
) {
    for index in 0..count {
        // SAFETY: there are `count` points.
        let point = unsafe { *a.cast::<[R; K]>().add(index) };
        let mut sums = [R::ZERO; N];
        for (&x, row) in point.iter().zip(b) {
            for (sum, &y) in sums.iter_mut().zip(row) {
                *sum = if I::FMA { x.mul_add(y, *sum) } else { x * y + *sum };
            }
        }
        for (j, sum) in sums.into_iter().enumerate() {
            // SAFETY: `c` has room for `count` points of `N` coordinates.
            unsafe { c.add(index * N + j).write(alpha * sum) };
        }
    }
}
