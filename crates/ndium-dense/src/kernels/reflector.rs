//! Makes a Householder reflector.

use ndium_blas::{Real, Scalar};
use ndium_host::multiversion;
use ndium_host::partition::chunks;
use ndium_host::tuning::dense::SUM_ROWS;
use ndium_host::vector::{Packet, Registers, Vector};
use num_complex::Complex64;

use crate::padded::{assert_lines, line_start};
use crate::scaling::{moderate, normaliser};

multiversion! {
    fn reflector_kernel[T][T: Scalar] = reflector_at(x: &mut [T], row: usize, v: &mut [T], force: bool) -> Option<T>;
}

/// Finds `H = I - tau v v^H` such that `H^H` takes `x[row..]` to a real multiple of its first axis, and
/// returns `tau`. As in LAPACK, `x[row]` gets the multiple, and the rest of `v`, which starts with 1,
/// goes below it.
///
/// `v` is also written in full. Above `row` it is zero if it was zero above `row - 2` before.
#[inline]
pub fn make_reflector<T: Scalar>(x: &mut [T], row: usize, v: &mut [T]) -> T {
    assert_lines::<T>(x.len());
    assert!(row < x.len() && v.len() >= x.len());
    // SAFETY: `x` is whole lines and has `row`, and `v` is at least as long.
    unsafe { reflector_kernel()(x, row, v, false) }.unwrap_or_else(|| rescaled(x, row, v))
}

/// The same, for a column whose squares are out of range or zero.
#[inline(never)]
fn rescaled<T: Scalar>(x: &mut [T], row: usize, v: &mut [T]) -> T {
    let tail = x[row + 1..].iter().fold(0.0, |largest, x| x.times(0.5).size().max(largest));
    if x[row + 1..].iter().all(|&x| x == T::ZERO) && x[row].complex().im == 0.0 {
        v[row.saturating_sub(2)..].fill(T::ZERO);
        v[row] = T::ONE;
        return T::ZERO;
    }
    let factor = normaliser::<T>(tail.max(x[row].times(0.5).size()).max(f64::MIN_POSITIVE));
    x[row..].iter_mut().for_each(|x| *x = x.times(factor));
    // SAFETY: `make_reflector` checked the lengths.
    let tau = unsafe { reflector_kernel()(x, row, v, true) };
    x[row] = x[row].times(1.0 / factor);
    tau.unwrap_or(T::ZERO)
}

#[inline(always)]
unsafe fn reflector_at<I: Registers, T: Scalar>(
    x: &mut [T],
    row: usize,
    v: &mut [T],
    force: bool,
) -> Option<T> {
    let step = Packet::<T, I>::LEN;
    let (head, len, alpha) = (row - row % step, x.len(), x[row].complex());
    let (x, v) = (x.as_mut_ptr(), v.as_mut_ptr());
    // SAFETY: every packet starts on a multiple of `step` below `len`, which is one too.
    unsafe {
        let zero = Packet::<T, I>::zero();
        let first = Packet::<T, I>::load(x.add(head));
        let below = first.starting_at(row + 1, head, zero);
        let (mut tail, mut squares) = (0.0, below.0 * below.0);
        for rows in chunks(head..len, SUM_ROWS) {
            for i in (rows.start.max(head + step)..rows.end).step_by(step) {
                let x = Packet::<T, I>::load(x.add(i)).0;
                squares = x.mul_add(x, squares);
            }
            tail += std::mem::replace(&mut squares, zero.0).sum().widen();
        }
        let norm = (tail + alpha.norm_sqr()).sqrt();
        if !(force || (moderate::<T>(norm) && tail > 0.0)) {
            return None;
        }
        let beta = -norm.copysign(alpha.re);
        let pivot = alpha - beta;
        let inverse = if T::COMPLEX { pivot.inv() } else { Complex64::from(1.0 / pivot.re) };
        let inverse = zero.factor(T::from_complex(inverse));

        for i in (line_start::<T>(row.saturating_sub(2))..head).step_by(step) {
            zero.store(v.add(i));
        }
        let below = below.times(inverse);
        below.starting_at(row + 1, head, zero.filled(T::ONE).starting_at(row, head, zero)).store(v.add(head));
        below
            .starting_at(row + 1, head, zero.filled(T::real(beta)).starting_at(row, head, first))
            .store(x.add(head));
        for i in (head + step..len).step_by(step) {
            let scaled = Packet::<T, I>::load(x.add(i)).times(inverse);
            scaled.store(x.add(i));
            scaled.store(v.add(i));
        }
        Some(T::from_complex(-pivot / beta))
    }
}
