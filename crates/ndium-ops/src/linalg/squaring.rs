//! Squares the exponential of a halved matrix back into that of the whole.
//!
//! A fast mode forces many halvings, after which a slow one has moved its diagonal element from 1 by less than
//! rounding. So that distance is carried beside the matrix, with its own digits, for as long as it is small.
//! A diagonal element on no cycle of the matrix's graph, as in a triangle, is known exactly at every stage.

use ndium_core::primitive::Breakdown;
use ndium_core::{Kind, Op, Result, Scalar};

use super::checks::{expect_no_overflow, first_unsound, refusal};
use super::parts::{axes_of, compare_indices, irregular, masked, matmul};
use super::stack::Stack;
use crate::fold::greatest;
use crate::norms::lengths;
use crate::reduce::{self, Statistic, total};
use crate::scaling::{by_real, epsilon, exponent_limit, log2, shifted};
use crate::{DynArray, DynRef, DynView, Formula, elementwise};

/// If squaring may have left fewer correct bits than this, the errors are estimated with care.
const SAFE_BITS: f64 = 12.0;

/// A result whose estimated error is above this share of it has no digit to rely on.
const HOPELESS: f64 = 0.125;

/// For each matrix of `a`, `start` is `e^(a / 2^halvings) - 1`. No matrix was halved more than `most` times.
pub(super) struct Squaring<'a> {
    pub a: &'a Stack<'a>,
    pub start: &'a DynRef,
    pub halvings: &'a DynRef,
    pub most: u32,
}

/// An exponential on the way. The last two have an element for each row.
struct Stage {
    x: DynArray,
    /// The diagonal, less 1.
    excess: DynArray,
    /// Whether no product has yet led from the diagonal element back to it.
    is_acyclic: DynArray,
}

impl Squaring<'_> {
    /// The exponentials, for matrices that were halved only a few times.
    pub fn plainly(&self) -> Result<DynArray> {
        (0..self.most)
            .rev()
            .try_fold(plus_identity(self.start)?, |x, left| self.where_due(left, matmul(&x, &x)?, &x))
    }

    /// The exponentials, unless one overflowed or may have lost nearly all its digits.
    ///
    /// A squaring doubles the relative error, and multiplies it further by any cancellation.
    pub fn if_safe(&self) -> Result<Option<DynArray>> {
        let dtype = self.a.dtype();
        let log_size = |x: &DynRef| {
            let longest = greatest(lengths(x.lazy(), 2.0, axes_of(x, &[-2])?)?.into(), axes_of(x, &[-1])?)?;
            log2(longest)?.with_constant(Op::Maximum, -exponent_limit(dtype))?.evaluate()
        };
        let (mut stage, mut lost) = (self.first()?, elementwise::copy(self.halvings)?);
        let mut before = log_size(&stage.x)?;
        for left in (0..self.most).rev() {
            stage = self.next(&stage, left)?;
            let after = log_size(&stage.x)?;
            let cancelled =
                before.lazy().with_constant(Op::Multiply, 2.0)?.binary(Op::Subtract, after.view())?;
            let cancelled = masked(self.is_due(left)?, cancelled.with_constant(Op::Maximum, 0.0)?)?;
            lost = lost.lazy().binary(Op::Add, cancelled)?.evaluate()?;
            before = after;
        }
        let is_safe = lost.lazy().with_constant(Op::LessEqual, -epsilon(dtype).log2() - SAFE_BITS)?;
        Ok(reduce::all(stage.x.lazy().unary(Op::IsFinite)?.binary(Op::And, is_safe)?)?.then_some(stage.x))
    }

    /// The exponentials, with an error for one that overflows or has no correct digit.
    ///
    /// The rounding errors of each stage, with irregular weights, are added to a perturbation `e`, which squaring turns into `x e + e x`.
    pub fn with_estimate(&self) -> Result<DynArray> {
        let (a, mut stage) = (self.a, self.first()?);
        let size = |x: &DynRef| greatest(x.lazy().unary(Op::Abs)?, axes_of(x, &[-2, -1])?).map(Formula::from);
        let weights = irregular(a.device(), &a.size(), a.dtype().real())?;
        let weighted = |sizes: Formula<'_>| {
            sizes
                .binary(Op::Multiply, weights.view())?
                .with_constant(Op::Multiply, 0.5 * epsilon(a.dtype()))?
                .cast(a.dtype())?
                .evaluate()
        };
        let mut error = weighted(self.start.lazy().unary(Op::Abs)?)?;
        let mut is_sound = self.halvings.lazy().unary(Op::IsFinite)?.evaluate()?;
        for left in (0..self.most).rev() {
            let carried =
                Formula::from(matmul(&stage.x, &error)?).binary(Op::Add, matmul(&error, &stage.x)?)?;
            let grown = carried.binary(Op::Add, weighted(stage.terms()?.into())?)?;
            stage = self.next(&stage, left)?;
            let grown = masked(stage.is_inexact()?, grown)?;
            error = self.is_due(left)?.select(grown, error.view())?.evaluate()?;
            // Once it is lost, a matrix may well go on to zero or overflow, which must not hide the cause.
            let allowed = size(&stage.x)?.with_constant(Op::Multiply, HOPELESS)?;
            let allowed = allowed.with_constant(Op::Add, f64::MIN_POSITIVE)?;
            let is_kept = size(&error)?.binary(Op::Greater, allowed)?.unary(Op::Not)?;
            is_sound = is_sound.lazy().binary(Op::And, is_kept)?.evaluate()?;
        }
        first_unsound(is_sound.into(), a.batch().len(), Breakdown::Overflow)?.map_err(|(matrix, _)| {
            refusal(
                a.op,
                matrix,
                a.batch(),
                "has an exponential so sensitive to rounding that no digit of it is left",
            )
        })?;
        expect_no_overflow(a.op, &stage.x, a.batch().len())?;
        Ok(stage.x)
    }

    /// Which matrices take the squaring after which `left` remain.
    fn is_due(&self, left: u32) -> Result<Formula<'_>> {
        self.halvings.lazy().with_constant(Op::Greater, left.into())
    }

    /// `new` for the matrices that are due, and `old` for the others.
    fn where_due(&self, left: u32, new: DynArray, old: &DynRef) -> Result<DynArray> {
        // A matrix alone takes every squaring.
        if self.halvings.layout().len() == 1 {
            return Ok(new);
        }
        self.is_due(left)?.select(new, old.view())?.evaluate()
    }

    fn first(&self) -> Result<Stage> {
        let excess = elementwise::copy(&*diagonal(self.start)?)?;
        Ok(Stage {
            x: plus_identity(self.start)?,
            is_acyclic: excess.lazy().unary(Op::IsFinite)?.evaluate()?,
            excess,
        })
    }

    fn next(&self, Stage { x, excess, is_acyclic }: &Stage, left: u32) -> Result<Stage> {
        let (across, is_due) = (axes_of(x, &[-1])?, self.is_due(left)?);
        let returns = returns(x)?.evaluate()?;
        let has_none =
            reduce::over(Statistic::All, returns.lazy().with_constant(Op::Equal, 0.0)?, across, true)?;
        let is_acyclic = is_acyclic.lazy().binary(Op::And, has_none)?.evaluate()?;

        // The square has `(1 + excess)^2 + returns` on its diagonal.
        let square = matmul(x, x)?;
        let carried = excess.lazy().with_constant(Op::Add, 2.0)?.binary(Op::Multiply, excess.view())?;
        let carried = carried.binary(Op::Add, total(returns.lazy(), across)?)?;
        let is_near = carried.clone().unary(Op::Abs)?.with_constant(Op::Less, 0.5)?;
        let remaining = self.halvings.lazy().with_constant(Op::Minimum, left.into())?.unary(Op::Negative)?;
        let exact = exp(shifted(diagonal(self.a)?.into(), remaining)?)?;
        let found =
            is_near.clone().select(carried.clone().with_constant(Op::Add, 1.0)?, diagonal(&square)?)?;
        let best = is_acyclic.lazy().select(exact, found)?.evaluate()?;

        let latest = is_near.select(carried, best.lazy().with_constant(Op::Subtract, 1.0)?)?;
        let square = compare_indices(x, Op::Equal)?.select(best.view(), square.view())?;
        Ok(Stage {
            x: is_due.clone().select(square, x.view())?.evaluate()?,
            excess: is_due.select(latest, excess.view())?.evaluate()?,
            is_acyclic,
        })
    }
}

impl Stage {
    fn is_inexact(&self) -> Result<Formula<'_>> {
        compare_indices(&self.x, Op::Equal)?.binary(Op::And, self.is_acyclic.view())?.unary(Op::Not)
    }

    /// The sizes of the terms that are rounded in each element of the square.
    fn terms(&self) -> Result<DynArray> {
        let sizes = elementwise::unary(Op::Abs, &self.x)?;
        let returns = total(returns(&sizes)?, axes_of(&sizes, &[-1])?)?;
        let (plain, carried) = (matmul(&sizes, &sizes)?, self.excess.lazy().unary(Op::Abs)?);
        let carried = carried
            .with_constant(Op::Multiply, 2.0)?
            .binary(Op::Add, returns)?
            .binary(Op::Minimum, plain.view())?;
        compare_indices(&sizes, Op::Equal)?.select(carried, plain.view())?.evaluate()
    }
}

pub(super) fn plus_identity(x: &DynRef) -> Result<DynArray> {
    compare_indices(x, Op::Equal)?
        .select(x.lazy().binary(Op::Add, Scalar::one(x.dtype()))?, x.view())?
        .evaluate()
}

/// `x[i, j] x[j, i]` off the diagonal: what the square's diagonal gets from elsewhere.
fn returns(x: &DynRef) -> Result<Formula<'_>> {
    masked(compare_indices(x, Op::NotEqual)?, x.lazy().binary(Op::Multiply, x.view().transposed())?)
}

/// The diagonals, as columns.
fn diagonal(x: &DynRef) -> Result<DynView<'_>> {
    x.view().diagonal()?.expand_dims(-1)
}

/// The exponential of each element, real or complex.
fn exp(x: Formula<'_>) -> Result<Formula<'_>> {
    if x.dtype().kind() != Kind::Complex {
        return x.unary(Op::Exp);
    }
    let angle = x.clone().unary(Op::ImagPart)?;
    let phase = angle.clone().unary(Op::Cos)?.binary(Op::Compose, angle.unary(Op::Sin)?)?;
    by_real(phase, Op::Multiply, x.unary(Op::RealPart)?.unary(Op::Exp)?)
}
