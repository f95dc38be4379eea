//! Least squares by Householder's reflections on the rows of `[A B]`.
//!
//! They leave `R X = C` above and the residuals below. The rank needs no singular values: `|R| |R^-1|` in Frobenius's norm
//! bounds the ratio of the greatest to the least, and is at most `n` times too large.

use ndium_blas::{Mat, Real, Strided, nrm2};
use ndium_host::multiversion;
use ndium_host::vector::{Mask, Registers, Simd, Vector};

use super::rows::{Reflection, Rows, width, with_room};
use super::{Out, takes_fit};
use crate::scaling::moderate;

/// How a caller judges rank.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    /// A singular value up to this share of the greatest counts as zero. It is at least that of rounding.
    pub tolerance: f64,
    /// If the columns are first scaled to a length near 1, the share of the longest under which one counts as zero.
    pub shortest: Option<f64>,
}

/// How far a matrix must be from a loss of rank. It covers rounding, and a caller's scaling by powers of two.
const MARGIN: f64 = 8.0;

#[inline(always)]
pub fn fit<T: Real>(a: &Mat<T>, b: &Mat<T>, rank: Rank, x: Out<T>, residuals: Out<T>) -> bool {
    let ([m, n], sides) = (a.shape(), b.shape()[1]);
    assert!(b.shape()[0] == m && x.len() == n * sides && residuals.len() == sides);
    takes_fit([m, n], sides)
        && with_room((m + 2) * (2 * width::<T>(n) + width::<T>(sides)), |room| {
            // SAFETY: the shapes have just been checked.
            unsafe { kernel::<T>()(a, b, &rank, room, x.as_mut_ptr().cast(), residuals.as_mut_ptr().cast()) }
        })
}

multiversion! {
    fn kernel[T][T: Real] = reflect(a: &Mat<T>, b: &Mat<T>, rank: &Rank, room: *mut T, x: *mut T, residuals: *mut T) -> bool;
}

/// # Safety
/// `a` is neither wide nor empty, `b` has as many rows, and the results have room. `room` has two more rows than `[A B A]`.
#[inline(always)]
unsafe fn reflect<I: Registers, T: Real>(
    a: &Mat<T>,
    b: &Mat<T>,
    rank: &Rank,
    room: *mut T,
    x: *mut T,
    residuals: *mut T,
) -> bool {
    let ([m, n], sides, lanes) = (a.shape(), b.shape()[1], Rows::<T, I>::LANES);
    let own = Rows::<T, I>::registers(n);
    let both = own + Rows::<T, I>::registers(sides);
    // The last two rows hold what a reflection takes from each row, and the squared lengths of the columns.
    let (rows, taken, lengths) = (Rows::<T, I>::new(room, both + own), m, m + 1);
    let inverse = rows.from(0, both);
    // SAFETY: every row and register is within the room, and is written first.
    unsafe {
        let zero = Simd::<T, I>::zero();
        rows.load(a);
        rows.from(0, own).load(b);
        let (small, large) = (zero.filled(T::of(T::SMALL)), zero.filled(T::of(1.0 / T::SMALL)));
        for r in own..both {
            let totals = rows.totals(m, r);
            if (!(totals.eq(zero) | totals.ge(small) & totals.le(large))).any() {
                return false;
            }
        }
        for r in 0..own {
            rows.set(lengths, r, rows.squares(m, r));
        }

        for k in 0..n {
            rows.combine(k + 1..m, rows.column(k), taken, k / lanes..both);
            let reflection = Reflection::new(*rows.at(k, k), *rows.at(taken, k));
            if !moderate::<T>(reflection.diagonal.size()) {
                return false;
            }
            rows.reflect(k..m, rows.column(k), reflection, taken, k + 1, both);
            let diagonal = zero.filled(reflection.diagonal);
            for r in (k + 1) / lanes..both {
                rows.set(k, r, rows.get(k, r) / diagonal);
            }
            let reciprocal = zero.filled(T::ONE / diagonal.first());
            for r in 0..own {
                inverse.set(k, r, Rows::<T, I>::only(k..k + 1, r, reciprocal));
            }
        }
        rows.substitute(n, own..both + own);

        let (mut least, mut greatest, mut total, mut spread) = (f64::INFINITY, 0.0, 0.0, zero);
        for i in 0..n {
            let length = *rows.at(lengths, i);
            (least, greatest) = (least.at_most(length.widen()), length.widen().at_least(greatest));
            total += length.widen();
            let weight = zero.filled(if rank.shortest.is_some() { length } else { T::ONE });
            for r in i / lanes..own {
                spread = (weight * inverse.get(i, r)).mul_add(inverse.get(i, r), spread);
            }
        }
        let condition = spread.sum().widen() * if rank.shortest.is_some() { n as f64 } else { total };
        let is_clear = greatest * T::SMALL * T::SMALL <= 1.0
            && condition * (MARGIN * rank.tolerance).powi(2) < 1.0
            && least > greatest * (MARGIN * rank.shortest.unwrap_or(0.0)).powi(2);
        if !is_clear {
            return false;
        }
        for r in own..both {
            if (!rows.totals(m, r).le(zero.filled(T::MAX))).any() {
                return false;
            }
        }
        rows.from(0, own).store([n, sides], x);
        for j in 0..sides {
            let below = Strided::from_raw(rows.from(n, own).at(0, j), m - n, rows.stride() as isize);
            residuals.add(j).write(if m == n { T::ZERO } else { nrm2::<T>(below) });
        }
        true
    }
}
