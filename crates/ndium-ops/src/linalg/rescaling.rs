//! A second scaling, for matrices whose rows and columns both have widely different units.
//!
//! The solvers equilibrate by the largest elements, which can fail to undo such a scaling if the matrix has many
//! zeros. Curtis and Reid's brings the logarithms of all the other elements nearest to zero. That gives the same
//! matrix whatever the units were, but elements that are tiny in any units mislead it, so it only gets a second try.

use ndium_core::layout::AxisSet;
use ndium_core::{Op, Result};

use super::parts::{axes_of, masked, matmul};
use crate::fold::greatest;
use crate::reduce::{self, Statistic, total};
use crate::scaling::{epsilon, log2, shifted};
use crate::{DynArray, DynRef, Formula, elementwise};

/// Each sweep evens out the scales over more links of the matrix's graph. What is left after this many varies so
/// slowly that neighbours agree, which is all that pivoting needs.
const SWEEPS: usize = 32;

/// The given matrices are `2^rows * matrix * 2^columns`, element by element.
pub(super) struct Rescaled {
    pub matrix: DynArray,
    /// A column for each matrix.
    pub rows: DynArray,
    /// A row for each matrix.
    columns: DynArray,
}

impl Rescaled {
    /// There is no result unless some matrix has both rows and columns of widely different sizes.
    pub fn new(a: &DynRef) -> Result<Option<Rescaled>> {
        let sizes = elementwise::unary(Op::Abs, a)?;
        let [across, down, both] = [axes_of(a, &[-1])?, axes_of(a, &[-2])?, axes_of(a, &[-2, -1])?];
        let is_even = |along| {
            let lines = greatest(sizes.lazy(), along)?;
            let floor = Formula::from(greatest(lines.lazy(), both)?)
                .with_constant(Op::Multiply, epsilon(a.dtype()).cbrt())?;
            let least = reduce::over(Statistic::Min, lines.lazy(), both, true)?;
            // No scaling mends a line of zeros, or NaN.
            let has_no_hope = least.lazy().with_constant(Op::Greater, 0.0)?.unary(Op::Not)?.evaluate()?;
            floor.binary(Op::LessEqual, least)?.binary(Op::Or, has_no_hope)
        };
        if reduce::all(is_even(across)?.binary(Op::Or, is_even(down)?)?)? {
            return Ok(None);
        }

        let pattern = sizes.lazy().with_constant(Op::NotEqual, 0.0)?.cast(sizes.dtype())?.evaluate()?;
        let logarithms = log2(sizes)?.evaluate()?;
        let finite = masked(pattern.lazy().with_constant(Op::NotEqual, 0.0)?, logarithms.lazy())?;
        let [row_sums, row_counts] = [total(finite.clone(), across)?, total(pattern.lazy(), across)?];
        let [column_sums, column_counts] = [total(finite, down)?, total(pattern.lazy(), down)?];
        let mean = |sums: &DynRef, less: Formula<'_>, counts: &DynRef| {
            sums.lazy().binary(Op::Subtract, less)?.binary(Op::Divide, counts.view())?.evaluate()
        };
        let mut columns = column_sums.lazy().binary(Op::Divide, column_counts.view())?.evaluate()?;
        for _ in 0..SWEEPS {
            let rows = mean(&row_sums, matmul(&pattern, &columns.view().transposed())?.into(), &row_counts)?;
            columns = mean(&column_sums, matmul(&rows.transposed(), &pattern)?.into(), &column_counts)?;
        }
        let columns = columns.lazy().unary(Op::Floor)?.evaluate()?;
        let rows = top(logarithms.lazy().binary(Op::Subtract, columns.view())?, across)?;
        let matrix = times_power(a, rows.lazy().binary(Op::Add, columns.view())?.unary(Op::Negative)?)?;
        Ok(Some(Rescaled { matrix, rows, columns }))
    }

    /// The solutions for right sides `b` of the given matrices, by a function that `solves` with the rescaled ones.
    pub fn solve<R>(
        &self,
        b: &DynRef,
        solves: impl FnOnce(&DynRef) -> Result<(DynArray, R)>,
    ) -> Result<(DynArray, R)> {
        let logarithms =
            log2(elementwise::unary(Op::Abs, b)?)?.binary(Op::Subtract, self.rows.view())?.evaluate()?;
        let sides = top(logarithms.lazy(), axes_of(&logarithms, &[-2])?)?;
        let (x, rest) =
            solves(&*times_power(b, self.rows.lazy().binary(Op::Add, sides.view())?.unary(Op::Negative)?)?)?;
        Ok((times_power(&x, sides.lazy().binary(Op::Subtract, self.columns.view().transposed())?)?, rest))
    }

    /// The binary logarithm of each given determinant over the rescaled one.
    pub fn total(&self) -> Result<DynArray> {
        let each = self.rows.lazy().binary(Op::Add, self.columns.view().transposed())?;
        reduce::over(Statistic::Sum, each, axes_of(&self.rows, &[-2, -1])?, false)
    }
}

/// The whole part of the greatest of some `logarithms`, or zero if they are all those of zero.
fn top(logarithms: Formula<'_>, along: AxisSet) -> Result<DynArray> {
    let most = greatest(logarithms, along)?;
    masked(most.lazy().unary(Op::IsFinite)?, most.lazy().unary(Op::Floor)?)?.evaluate()
}

/// `x 2^exponents`, in which a zero stays zero even if the power is infinite.
pub(super) fn times_power(x: &DynRef, exponents: Formula<'_>) -> Result<DynArray> {
    masked(x.lazy().with_constant(Op::NotEqual, 0.0)?, shifted(x.lazy(), exponents)?)?.evaluate()
}
