//! Powers of two for rows and columns, which even out a matrix without rounding it.

mod logarithms;
mod matching;

use libm::ilogb;
use ndium_host::shortage::{collected, filled};

use crate::matrix::{Matrix, Value};
use crate::{Fault, Result};

/// The element at `(i, j)` is multiplied by `2^(rows[i] + columns[j])`.
pub struct Scaling {
    pub rows: Vec<i32>,
    pub columns: Vec<i32>,
}

/// The distance from the least of some exponents to the greatest.
fn span(exponents: impl Iterator<Item = i32>) -> i32 {
    let (least, greatest) = exponents.fold((i32::MAX, i32::MIN), |(low, high), e| (low.min(e), high.max(e)));
    greatest.saturating_sub(least)
}

/// None of these takes a matrix with stored zeros.
impl Scaling {
    /// Brings the diagonal near 1. For a definite matrix no scaling is much better (van der Sluis).
    pub fn by_diagonal<T: Value>(a: &Matrix<T>) -> Result<Scaling> {
        let mut rows = filled(a.shape[0], 0)?;
        for (j, exponent) in rows.iter_mut().enumerate() {
            let pivot = a.get(j, j).map(T::re).filter(|&pivot| pivot > 0.0);
            *exponent = -ilogb(pivot.ok_or(Fault::INDEFINITE)?).div_euclid(2);
        }
        Ok(Scaling { columns: collected(rows.iter().copied())?, rows })
    }

    /// Brings the sum of each row near 1, and then the largest element of each column. Going by sums makes
    /// the elements of a long row small, so that it is not chosen as a pivot and spread over the others.
    ///
    /// The rows of a tall matrix are left alone, since their sizes are the weights of its least-squares problem.
    pub fn by_lines<T: Value>(a: &Matrix<T>) -> Result<Scaling> {
        let mut rows = filled(a.shape[0], 0)?;
        if a.shape[0] == a.shape[1] {
            let entries = || a.rows.iter().copied().zip(&a.values);
            // A sum is taken relative to its largest term, so that it cannot overflow.
            let (mut largest, mut sums) = (filled(a.shape[0], 0.0f64)?, filled(a.shape[0], 0.0)?);
            entries().for_each(|(i, value)| largest[i] = largest[i].max(value.largest_part()));
            if largest.contains(&0.0) {
                return Err(Fault::SINGULAR);
            }
            entries().for_each(|(i, value)| sums[i] += value.largest_part() / largest[i]);
            for (i, exponent) in rows.iter_mut().enumerate() {
                let top = ilogb(largest[i]);
                *exponent = -top - ilogb(largest[i].shifted(-top) * sums[i]);
            }
        }
        Scaling::with_rows(a, rows)
    }

    /// Brings the largest element of each column near 1, once the rows have these exponents.
    fn with_rows<T: Value>(a: &Matrix<T>, rows: Vec<i32>) -> Result<Scaling> {
        let mut columns = filled(a.shape[1], 0)?;
        for (j, exponent) in columns.iter_mut().enumerate() {
            let top = a.column(j).map(|(i, value)| ilogb(value.largest_part()) + rows[i]).max();
            *exponent = -top.ok_or(Fault::SINGULAR)?;
        }
        Ok(Scaling { rows, columns })
    }

    /// Undoes any scaling of both the rows and the columns of a square matrix, which `by_lines` cannot. Elements
    /// that are tiny in every scaling mislead it. No line may be empty.
    pub fn by_logarithms<T: Value>(a: &Matrix<T>) -> Result<Option<Scaling>> {
        let columns =
            logarithms::column_exponents(&a.rebuilt(|_, _, value| Some(value.largest_part().log2()))?)?;
        let mut rows = filled(a.shape[0], i32::MAX)?;
        for (j, exponent) in columns.iter().enumerate() {
            a.column(j).for_each(|(i, value)| {
                rows[i] = rows[i].min(-ilogb(value.largest_part()) - exponent.round() as i32)
            });
        }
        Ok(Scaling::with_rows(a, rows)?.if_in_range())
    }

    /// Leaves no element of a square matrix much above 1, and one near 1 in each row, all in different columns.
    ///
    /// Tiny elements do not mislead it. But many scalings do that much, and this one may drift across a large mesh.
    pub fn by_matching<T: Value>(a: &Matrix<T>) -> Result<Option<Scaling>> {
        let prices = matching::prices(&a.rebuilt(|_, _, value| Some(-value.largest_part().log2()))?)?;
        let [rows, columns] = prices.map(|prices| collected(prices.iter().map(|price| price.round() as i32)));
        Ok(Scaling { rows: rows?, columns: columns? }.if_in_range())
    }

    /// Along a chain of rows, exponents can run out of all range.
    fn if_in_range(self) -> Option<Scaling> {
        /// What a right side can be spread over, and still keep the digits of its smallest element.
        const WIDEST: i32 = 1800;

        (self.widest() <= WIDEST).then_some(self)
    }

    /// Whether the scales of the rows, or of the columns, differ by more than half the digits.
    pub fn is_wide(&self) -> bool {
        self.widest() > f64::MANTISSA_DIGITS as i32 / 2
    }

    fn widest(&self) -> i32 {
        span(self.rows.iter().copied()).max(span(self.columns.iter().copied()))
    }

    /// Whether the two would lead to much the same pivots and roundings.
    pub fn resembles(&self, other: &Scaling) -> bool {
        let differences = |own: &[i32], theirs: &[i32]| span(own.iter().zip(theirs).map(|(a, b)| a - b));
        differences(&self.rows, &other.rows).max(differences(&self.columns, &other.columns)) <= 4
    }

    pub fn apply<T: Value>(&self, a: &Matrix<T>) -> Result<Matrix<T>> {
        a.rebuilt(|i, j, value| Some(value.shifted(self.rows[i] + self.columns[j])))
    }
}
