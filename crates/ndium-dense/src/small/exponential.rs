//! The exponential of a matrix of modest norm, by scaling and squaring.
//!
//! Beyond a few squarings, the distance of each diagonal element from 1 is carried with its own digits. With `X = D + O`,
//! where `D` is the diagonal, the square is `O^2 + D O + O D + D^2`, and only the first and the last reach its diagonal.

use ndium_blas::{Mat, MatMut, Real, product};
use ndium_host::multiversion;
use ndium_host::vector::{Mask, Registers, Simd, Vector};

use super::rows::{Rows, width, with_room};
use super::{Out, takes_exponential};

/// The polynomial is evaluated as one in this power.
const STRIDE: usize = 6;
/// The most halvings. With the cancellation that is allowed, `f32` then keeps half its digits at worst.
const MOST_HALVINGS: u32 = 8;
/// By how much the squarings together may fall short of squaring the matrix's size.
const MOST_CANCELLATION: f64 = 8.0;

/// The caller's approximation to `e^x - 1`.
#[derive(Clone, Copy, Debug)]
pub struct Taylor {
    /// Those of the powers from the first.
    pub coefficients: [f64; 3 * STRIDE],
    /// The 1-norm up to which it is exact but for rounding.
    pub reach: f64,
    /// The 1-norm up to which squaring needs no care.
    pub moderate: f64,
}

#[inline(always)]
pub fn expm<T: Real>(a: &Mat<T>, taylor: &Taylor, x: Out<T>) -> bool {
    let n = a.shape()[0];
    assert!(n == a.shape()[1] && x.len() == n * n);
    takes_exponential(n)
        && with_room(((STRIDE + 2) * n + 3) * width::<T>(n), |room| {
            // SAFETY: the shapes have just been checked.
            unsafe { kernel::<T>()(a, taylor, room, x.as_mut_ptr().cast()) }
        })
}

multiversion! {
    fn kernel[T][T: Real] = exponential(a: &Mat<T>, taylor: &Taylor, room: *mut T, x: *mut T) -> bool;
}

/// `c = a b` for matrices of order `n` in rows of `width`, whose padding stays zero.
///
/// # Safety
/// All three are valid, and `c` is apart from the others.
#[inline(never)]
unsafe fn multiply<T: Real>([n, width]: [usize; 2], a: *const T, b: *const T, c: *mut T) {
    let strides = [width as isize, 1];
    // SAFETY: the caller's conditions.
    unsafe {
        product::<T>(
            Mat::from_raw(a, [n, n], strides),
            Mat::from_raw(b, [n, width], strides),
            MatMut::from_raw(c, [n, width], strides),
        );
    }
}

/// # Safety
/// `a` is square and not empty, `x` has room for as much, and `room` for `STRIDE + 2` such matrices and three rows.
#[inline(always)]
unsafe fn exponential<I: Registers, T: Real>(a: &Mat<T>, taylor: &Taylor, room: *mut T, x: *mut T) -> bool {
    let n = a.shape()[0];
    let all = Rows::<T, I>::registers(n);
    // Power `k + 1` starts at row `k * n`.
    let powers = Rows::<T, I>::new(room, all);
    let (mut sum, mut spare, shape) =
        (powers.from(STRIDE * n, 0), powers.from((STRIDE + 1) * n, 0), [n, powers.stride()]);
    // SAFETY: every row and register is within the room, and is written first. The rows of a matrix are consecutive.
    unsafe {
        let zero = Simd::<T, I>::zero();
        powers.load(a);
        let mut norms = zero;
        for r in 0..all {
            let totals = powers.totals(n, r);
            if (!totals.le(zero.filled(T::of(taylor.reach * f64::from(1 << MOST_HALVINGS))))).any() {
                return false;
            }
            norms = norms.max(totals);
        }
        let (norm, mut halvings, mut scale) = (norms.largest().widen(), 0, 1.0);
        while norm * scale > taylor.reach {
            (halvings, scale) = (halvings + 1, 0.5 * scale);
        }
        for r in 0..n * all {
            powers.set(0, r, powers.get(0, r) * zero.filled(T::of(scale)));
        }
        for [left, right] in [[1, 1], [2, 2], [2, 1], [4, 2], [4, 1]] {
            let (a, b) = (powers.at((left - 1) * n, 0), powers.at((right - 1) * n, 0));
            multiply(shape, a, b, powers.at((left + right - 1) * n, 0));
        }
        for base in [2 * STRIDE, STRIDE, 0] {
            let mut weights = [zero; STRIDE];
            for (k, weight) in weights.iter_mut().enumerate() {
                *weight = zero.filled(T::of(taylor.coefficients[base + k]));
            }
            if base < 2 * STRIDE {
                multiply(shape, powers.at((STRIDE - 1) * n, 0), sum.at(0, 0), spare.at(0, 0));
            }
            for r in 0..n * all {
                let mut terms = if base < 2 * STRIDE { spare.get(0, r) } else { zero };
                for k in (0..STRIDE).rev() {
                    terms = powers.get(k * n, r).mul_add(weights[k], terms);
                }
                sum.set(0, r, terms);
            }
        }

        if norm <= taylor.moderate {
            for i in 0..n {
                *sum.at(i, i) += T::ONE;
            }
            for _ in 0..halvings {
                multiply(shape, sum.at(0, 0), sum.at(0, 0), spare.at(0, 0));
                (sum, spare) = (spare, sum);
            }
        } else if !square_carefully(sum, spare, n, halvings) {
            return false;
        }
        sum.store([n, n], x);
        true
    }
}

/// Turns `x`, which is an exponential less the identity, into that exponential squared so many `times`.
///
/// # Safety
/// `x` is of order `n`, and `spare` has room for three rows more.
#[inline(always)]
unsafe fn square_carefully<I: Registers, T: Real>(
    x: Rows<T, I>,
    spare: Rows<T, I>,
    n: usize,
    times: u32,
) -> bool {
    let (all, [diagonal, earlier, excess]) = (Rows::<T, I>::registers(n), [n, n + 1, n + 2]);
    // SAFETY: every row and register is within the two, and is written first.
    unsafe {
        let zero = Simd::<T, I>::zero();
        for r in 0..all {
            spare.set(diagonal, r, zero);
        }
        for i in 0..n {
            *spare.at(excess, i) = x.at(i, i).replace(T::ZERO);
            *spare.at(diagonal, i) = *spare.at(excess, i) + T::ONE;
        }
        // Sizes are the squared lengths of the longest column, so this is the square of the cancellation.
        let (mut before, mut cancelled) = (0.0, 1.0);
        for left in (0..=times).rev() {
            let mut longest = zero;
            for r in 0..all {
                let squares = spare.get(diagonal, r).mul_add(spare.get(diagonal, r), x.squares(n, r));
                if (!squares.le(zero.filled(T::MAX))).any() {
                    return false;
                }
                longest = longest.max(squares);
                spare.set(earlier, r, spare.get(diagonal, r));
            }
            let after = longest.largest();
            cancelled *= (before / after.widen() * before).at_least(1.0);
            if !after.is_normal() || cancelled > MOST_CANCELLATION * MOST_CANCELLATION {
                return false;
            }
            before = after.widen();
            if left == 0 {
                break;
            }
            multiply([n, x.stride()], x.at(0, 0), x.at(0, 0), spare.at(0, 0));
            for i in 0..n {
                let (returns, old, own) =
                    (spare.at(i, i).replace(T::ZERO), *spare.at(excess, i), *spare.at(earlier, i));
                // The general route knows such an element exactly, as in a triangle.
                if returns == T::ZERO {
                    return false;
                }
                let carried = (old + T::of(2.0)) * old + returns;
                let is_near = carried.abs() < T::of(0.5);
                let new = if is_near { carried + T::ONE } else { own.fma::<I>(own, returns) };
                *spare.at(diagonal, i) = new;
                *spare.at(excess, i) = if is_near { carried } else { new - T::ONE };
            }
            for i in 0..n {
                let own = zero.filled(*spare.at(earlier, i));
                for r in 0..all {
                    x.set(i, r, (own + spare.get(earlier, r)).mul_add(x.get(i, r), spare.get(i, r)));
                }
            }
        }
        for i in 0..n {
            *x.at(i, i) = *spare.at(diagonal, i);
        }
        true
    }
}
