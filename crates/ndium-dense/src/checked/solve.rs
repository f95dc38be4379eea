//! Solutions, inverses and determinants of one matrix.

use std::f64::consts::LN_2;

use ndium_blas::{Mat, MatMut, Scalar};
use ndium_host::scratch::Scratch;
use num_complex::Complex64;

use super::packed::store;
use super::{growth, singular};
use crate::checked::error::Checked;
use crate::checked::survey::{Survey, has_uneven_rows};
use crate::factor::lu;
use crate::kernels::{largest, size_above};
use crate::padded::{Block, Matrix};
use crate::scaling::{exponent, moderate, power_of_two};
use crate::{Breakdown, Doubt, load};

/// `x 2^exponent`, in steps that cannot overflow or underflow before the result does.
fn shifted(mut x: Complex64, mut exponent: i64) -> Complex64 {
    while exponent != 0 {
        let step = exponent.clamp(-1000, 1000);
        (x, exponent) = (x * power_of_two(step), exponent - step);
    }
    x
}

/// The binary exponent of the larger part, subnormal or not. Zero has none.
fn magnitude(x: Complex64) -> Option<i64> {
    let size = x.re.abs().max(x.im.abs());
    (size > 0.0)
        .then(|| if size.is_normal() { exponent(size) } else { exponent(size * power_of_two(64)) - 64 })
}

fn shift_all<T: Scalar>(a: &mut Block<T>, exponent: impl Fn(usize, usize) -> i64) {
    for j in 0..a.cols() {
        for i in 0..a.rows() {
            a[[i, j]] = T::from_complex(shifted(a[[i, j]].complex(), exponent(i, j)));
        }
    }
}

/// For each of `count` lines of `len` elements, the shift that brings the largest near 1.
fn shifts(
    count: usize,
    len: usize,
    magnitude: impl Fn(usize, usize) -> Option<i64>,
) -> Checked<Scratch<i64>> {
    Ok(Scratch::from_fn(count, |line| -(0..len).filter_map(|i| magnitude(line, i)).max().unwrap_or(0))?)
}

/// The distance from the least shift to the greatest.
fn span(shifts: &[i64]) -> i64 {
    shifts.iter().max().zip(shifts.iter().min()).map_or(0, |(most, least)| most - least)
}

/// The LU factors of a square matrix whose element `[i, j]` may first have been multiplied by
/// `2^(rows[i] + cols[j])`.
struct Factors<T> {
    lu: Matrix<T>,
    pivots: Scratch<usize>,
    /// The largest element of what was factored.
    size: f64,
    shifts: Option<[Scratch<i64>; 2]>,
    /// The exchanges of columns, after the shifts, if exchanging rows was not enough.
    exchanges: Option<Scratch<usize>>,
    /// Whether a pivot is small enough to be worth examining.
    is_suspect: bool,
    /// Whether equilibration may not have evened the matrix out.
    is_lopsided: bool,
}

/// Solutions, and their size over that of their right sides in the units of the factors.
type Solved<T> = (Matrix<T>, f64);

/// Puts the unknowns back in order after step `k` exchanged column `k` with column `exchanges[k]`.
fn restore_order<T: Scalar>(x: &mut Block<T>, exchanges: &Option<Scratch<usize>>) {
    let Some(exchanges) = exchanges else { return };
    for j in 0..x.cols() {
        let column = x.col_mut(j);
        exchanges.iter().enumerate().rev().for_each(|(k, &other)| column.swap(k, other));
    }
}

impl<T: Scalar> Factors<T> {
    /// The matrix is equilibrated only if `careful` is set, or if the factors show a need: extreme pivots, growth, or
    /// small pivots among uneven rows. Growth that survives this calls for rook pivoting.
    fn new(a: Mat<T>, careful: bool) -> Checked<Self> {
        let (mut lu, size) = load::general(a)?;
        let n = a.shape()[0];
        let mut pivots = Scratch::stale(n)?;
        if !careful && moderate::<T>(size) {
            let mut block = lu.block();
            lu::factor(&mut block, &mut pivots);
            let Survey { has_grown, is_extreme, is_suspect } = Survey::of(&block, |i, j| a[[i, j]].size());
            if !(has_grown || is_extreme || is_suspect && has_uneven_rows(a)) {
                let (shifts, exchanges, is_lopsided) = (None, None, false);
                return Ok(Factors { lu, pivots, size, shifts, exchanges, is_suspect, is_lopsided });
            }
            lu = load::general(a)?.0;
        }
        let mut block = lu.block();
        let size = |i, j| magnitude(block[[i, j]].complex());
        let (mut rows, mut cols) = (shifts(n, n, size)?, shifts(n, n, |j, i| size(i, j))?);
        // Going by the largest elements undoes a scaling of the rows or of the columns, but not always of both. And a
        // scaling that spans half the range may flush an element to zero.
        let [down, across] = [span(&rows), span(&cols)];
        let is_lopsided = down.min(across) > -exponent(T::ULP) / 3 || down.max(across) > exponent(T::LARGEST);
        // The direction that is worse scaled goes first. Otherwise a few large columns would decide the
        // scales of the rows, and with them the pivots.
        if down >= across {
            cols = shifts(n, n, |j, i| Some(size(i, j)? + rows[i]))?;
        } else {
            rows = shifts(n, n, |i, j| Some(size(i, j)? + cols[j]))?;
        }
        shift_all(&mut block, |i, j| rows[i] + cols[j]);
        lu::factor(&mut block, &mut pivots);
        // The shifts brought the largest element of every column near 1.
        let Survey { has_grown, is_suspect, .. } = Survey::of(&block, |_, _| 2.0);
        let mut exchanges = None;
        if has_grown || largest(&block).is_none() {
            lu = load::general(a)?.0;
            shift_all(&mut lu.block(), |i, j| rows[i] + cols[j]);
            exchanges = Some(growth::factor_with_rook(&mut lu.block(), &mut pivots)?);
            largest(&lu.block()).ok_or(Breakdown::Overflow)?;
        }
        let (shifts, is_suspect) = (Some([rows, cols]), is_suspect || exchanges.is_some());
        Ok(Factors { lu, pivots, size: 2.0, shifts, exchanges, is_suspect, is_lopsided })
    }

    /// The column of the caller's matrix that each column of the factors came from, if any has moved.
    fn column_order(&self) -> Checked<Option<Scratch<usize>>> {
        let Some(exchanges) = &self.exchanges else { return Ok(None) };
        let mut order = Scratch::from_fn(exchanges.len(), |j| j)?;
        exchanges.iter().enumerate().for_each(|(k, &other)| order.swap(k, other));
        Ok(Some(order))
    }

    fn doubt_of_scales(&self) -> Doubt {
        if self.is_lopsided { Doubt::Scale } else { Doubt::None }
    }

    /// The doubt that the scales and the pivots raise. A pivot of zero is an error.
    fn doubt(&mut self, a: Mat<T>) -> Checked<Doubt> {
        let of_scales = self.doubt_of_scales();
        if !self.is_suspect {
            return Ok(of_scales);
        }
        let order = self.column_order()?;
        let original = |i: usize, j: usize| {
            let j = order.as_ref().map_or(j, |order| order[j]);
            shifted(a[[i, j]].complex(), self.shifts.as_ref().map_or(0, |[rows, cols]| rows[i] + cols[j]))
        };
        let lu = self.lu.block();
        lu::refuse_zero_pivots(lu.mat())?;
        Ok(singular::examine(&lu, &self.pivots, &original)?.max(of_scales))
    }

    /// Runs `work` on the factors and their doubt, and writes its result. An overflow on the way may be needless,
    /// so it earns a second try with equilibration.
    fn with(
        a: Mat<T>,
        to: MatMut<T>,
        work: &dyn Fn(&mut Self, Doubt) -> Checked<Solved<T>>,
    ) -> Checked<Doubt> {
        let mut factors = Self::new(a, false)?;
        loop {
            let doubt = factors.doubt(a)?;
            let (mut result, gain) = work(&mut factors, doubt)?;
            let is_swamped = gain * factors.size * singular::swamped::<T>(a.shape()[0]) > 1.0;
            let doubt = if is_swamped { doubt.max(Doubt::Scale) } else { doubt };
            if factors.shifts.is_some() || largest(&result.block()).is_some() {
                return store(&result.block(), to).map(|()| doubt);
            }
            factors = Self::new(a, true)?;
        }
    }
}

/// The largest element of solutions `x`, over the size of the least right side.
fn gain<T: Scalar>(x: &Block<T>, side: f64) -> f64 {
    largest(x).unwrap_or(f64::INFINITY) / side
}

pub fn solve<T: Scalar>(a: Mat<T>, b: Mat<T>, x: MatMut<T>) -> Checked<Doubt> {
    Factors::with(a, x, &|Factors { lu, pivots, shifts: scaling, exchanges, .. }, _| {
        let (mut result, size) = load::general(b)?;
        let mut x = result.block();
        let Some([rows, cols]) = scaling else {
            let sides = (0..x.cols()).map(|j| size_above(x.col(j), x.rows())).filter(|&side| side > 0.0);
            let least = if x.cols() == 1 { size } else { sides.fold(size, f64::min) };
            lu::solve(&lu.block(), pivots, &mut x);
            let gain = gain(&x, least);
            return Ok((result, gain));
        };
        // Half way up the range, a right side has room on both sides: its rows may differ hugely.
        let lift = exponent(T::LARGEST) / 2;
        let sides =
            shifts(x.cols(), x.rows(), |j, i| Some(magnitude(x[[i, j]].complex())? + rows[i] - lift))?;
        shift_all(&mut x, |i, j| rows[i] + sides[j]);
        lu::solve(&lu.block(), pivots, &mut x);
        let gain = gain(&x, power_of_two(lift));
        restore_order(&mut x, exchanges);
        shift_all(&mut x, |i, j| cols[i] - sides[j]);
        Ok((result, gain))
    })
}

pub fn inverse<T: Scalar>(a: Mat<T>, inverse: MatMut<T>) -> Checked<Doubt> {
    Factors::with(a, inverse, &|Factors { lu, pivots, shifts, exchanges, .. }, doubt| {
        if doubt == Doubt::Singular {
            return Err(Breakdown::Singular.into());
        }
        let mut result = lu::inverse(&lu.block(), pivots)?;
        let gain = gain(&result.block(), 1.0);
        restore_order(&mut result.block(), exchanges);
        if let Some([rows, cols]) = shifts {
            shift_all(&mut result.block(), |i, j| cols[i] + rows[j]);
        }
        Ok((result, gain))
    })
}

/// The number `fraction * 2^exponent`, which has room for any determinant.
pub struct Determinant {
    pub fraction: Complex64,
    pub exponent: i64,
}

impl Determinant {
    pub fn of<T: Scalar>(a: Mat<T>) -> Checked<(Self, Doubt)> {
        let factors = Factors::new(a, false)?;
        let doubt = factors.doubt_of_scales();
        let Factors { mut lu, pivots, shifts, exchanges, .. } = factors;
        let mut exponent = -shifts.iter().flatten().flat_map(|shifts| shifts.iter()).sum::<i64>();
        let mut fraction = Complex64::ONE;
        let mut reduced = |x: Complex64| {
            let shift = magnitude(x).unwrap_or(0);
            exponent += shift;
            shifted(x, -shift)
        };
        for (k, &row) in pivots.iter().enumerate() {
            let pivot = reduced(lu.block()[[k, k]].complex());
            let col = exchanges.as_ref().map_or(k, |exchanges| exchanges[k]);
            fraction = reduced(if (row == k) == (col == k) { fraction * pivot } else { -fraction * pivot });
        }
        Ok((Determinant { fraction, exponent }, doubt))
    }

    pub fn value<T: Scalar>(&self) -> T {
        // Adding zero turns a negative zero positive.
        T::from_complex(shifted(self.fraction, self.exponent) + Complex64::ZERO)
    }

    /// The sign, or the phase, and the logarithm of the absolute value.
    pub fn logarithm<T: Scalar>(&self) -> (T, f64) {
        let size = if T::COMPLEX { self.fraction.norm() } else { self.fraction.re.abs() };
        let sign = if size == 0.0 { T::ZERO } else { T::from_complex(self.fraction / size) };
        // Near 1, the logarithms of the two factors would cancel.
        let near = self.exponent.clamp(-1, 1);
        (sign, (size * power_of_two(near)).ln() + (self.exponent - near) as f64 * LN_2)
    }
}
