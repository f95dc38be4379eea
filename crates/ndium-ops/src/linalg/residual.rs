//! Judges a solution by its residual, when the factors that gave it are in doubt.
//!
//! Dividing by a pivot that is only rounding error adds a large multiple of a near-null vector to the solution.
//! If the right side has next to nothing in that direction, as in interpolation with a smooth kernel, the multiple
//! is moderate and the system is solved. Otherwise it is not, and the residual is as large as the right side.

use ndium_core::layout::AxisSet;
use ndium_core::{DType, Error, Op, Result};

use super::parts::{axes_of, matmul};
use super::stack::split;
use crate::diagnostics::untrapped;
use crate::fold::greatest;
use crate::scaling::epsilon;
use crate::{DynArray, DynRef, Formula, elementwise, reduce};

/// The share of a right side by which a doubtful solution may miss it: a quarter of the digits must be met.
pub(crate) fn tolerance(dtype: DType) -> f64 {
    epsilon(dtype).powf(0.25)
}

/// The share of an equation's terms by which a stable method may miss it, with these matrices.
pub(super) fn roundings(a: &DynRef) -> f64 {
    (8.0 + 2.0 * (split(a).1[1] as f64).sqrt()) * epsilon(a.dtype())
}

/// `b - a x`, and the sizes of the terms that cancel in each of its elements.
pub(super) struct Residual {
    pub values: DynArray,
    pub terms: DynArray,
}

impl Residual {
    /// For the matrix that is the product of `factors`, from the left.
    pub fn new(factors: &[&DynRef], x: &DynRef, b: &DynRef) -> Result<Residual> {
        untrapped(|| {
            let (mut image, mut terms) = (x.view(), elementwise::unary(Op::Abs, x)?);
            for factor in factors.iter().rev() {
                image = matmul(factor, &image)?.into_view();
                terms = matmul(&*elementwise::unary(Op::Abs, factor)?, &terms)?;
            }
            Ok(Residual { values: b.lazy().binary(Op::Subtract, image)?.evaluate()?, terms })
        })
    }

    /// The residual of a huge solution can round to zero by chance, so this adds its own rounding error to its size.
    pub fn misses(&self) -> Result<Formula<'_>> {
        let rounding = self.terms.lazy().with_constant(Op::Multiply, epsilon(self.terms.dtype()))?;
        self.values.lazy().unary(Op::Abs)?.binary(Op::Add, rounding)
    }

    /// Whether each column meets its right side, both as the equations stand and with each divided by its size in
    /// `rows`, so that a small equation counts too.
    pub fn meets(&self, b: &DynRef, rows: &DynRef) -> Result<Formula<'static>> {
        let misses = self.misses()?;
        let sides = b.lazy().unary(Op::Abs)?;
        let largest = |x: Formula<'_>| {
            let down = AxisSet::resolve("solve", [-2], x.shape())?;
            greatest(x, down).map(Formula::from)
        };
        let within = |misses, sides| {
            let allowed = largest(sides)?.with_constant(Op::Multiply, tolerance(b.dtype()))?;
            largest(misses)?.binary(Op::LessEqual, allowed)
        };
        untrapped(|| {
            let evened = within(
                misses.clone().binary(Op::Divide, rows.view())?,
                sides.clone().binary(Op::Divide, rows.view())?,
            )?;
            within(misses, sides)?.binary(Op::And, evened)
        })
    }

    /// Whether each equation is met to this `share` of its own terms, which no scaling affects.
    pub fn is_within(&self, share: f64) -> Result<Formula<'_>> {
        let allowed = self.terms.lazy().with_constant(Op::Multiply, share)?;
        let is_finite = self.terms.lazy().unary(Op::IsFinite)?;
        self.values.lazy().unary(Op::Abs)?.binary(Op::LessEqual, allowed)?.binary(Op::And, is_finite)
    }
}

/// Improves solutions `x` with what `solve` makes of their residuals. Also tells if every equation then holds but
/// for rounding.
pub(super) fn refined(
    [a, b]: [&DynRef; 2],
    mut x: DynArray,
    solve: &dyn Fn(&DynRef) -> Result<DynArray>,
) -> Result<(DynArray, bool)> {
    /// One is enough unless the factors have hardly a digit right (Skeel, 1980).
    const STEPS: usize = 2;

    for step in 0..=STEPS {
        let residual = Residual::new(&[a], &x, b)?;
        if reduce::all(residual.is_within(roundings(a))?)? {
            return Ok((x, true));
        } else if step < STEPS {
            match solve(&residual.values) {
                Err(Error::NotFinite { .. } | Error::Overflow { .. }) => break,
                correction => x = x.lazy().binary(Op::Add, correction?)?.evaluate()?,
            }
        }
    }
    Ok((x, false))
}

/// The largest absolute value in each row.
pub(super) fn row_sizes(a: &DynRef) -> Result<DynArray> {
    greatest(a.lazy().unary(Op::Abs)?, axes_of(a, &[-1])?)
}
