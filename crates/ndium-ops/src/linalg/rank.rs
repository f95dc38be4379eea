//! Ranks, pseudo-inverses and condition numbers. Each starts by scaling the matrices to a size near 1.

use ndium_core::layout::{Index, PerAxis, unravel};
use ndium_core::{Error, Op, Result, Scalar};

use super::checks::{expect_finite, expect_no_overflow};
use super::inverse::inv;
use super::norm::measure;
use super::parts::{adjoint, axes_of, filled, masked, matmul, normalised};
use super::stack::{Stack, expect_square};
use super::svd::{decompose, singular_values};
use crate::elementwise::into_dtype;
use crate::fold::greatest;
use crate::norms::{Norm, lengths};
use crate::reduce::{self, Statistic};
use crate::scaling::{by_real, epsilon, reduced};
use crate::{Arg, DynArray, DynRef, Formula, create, elementwise};

/// The given [`Tolerance`] once it is checked, or the default.
pub(super) fn tolerance(a: &Stack<'_>, given: Option<f64>) -> Result<f64> {
    let [m, n] = a.size();
    match given {
        // The usual rule grows with the number of rows, and in `f32` would reach 1.
        None => Ok((m.max(n) as f64 * epsilon(a.dtype())).min(epsilon(a.dtype()).sqrt())),
        Some(given @ 0.0..) => Ok(given),
        Some(given) => Err(Error::argument(a.op, format!("the tolerance must be at least 0, not {given}"))),
    }
}

/// The fraction of the greatest singular value at or under which one counts as zero.
#[derive(Clone, Copy)]
pub enum Tolerance<'a> {
    /// One for all the matrices, or the default.
    Common(Option<f64>),
    /// One for each matrix.
    Each(&'a DynRef),
}

impl<'a> Tolerance<'a> {
    /// The checked fractions, which broadcast against the singular values of `a`.
    fn fractions(self, a: &Stack<'_>) -> Result<Formula<'a>> {
        match self {
            Tolerance::Common(given) => Ok(Scalar::new(tolerance(a, given)?).into()),
            Tolerance::Each(each) => {
                a.device().expect(a.op, each.device())?;
                ndium_core::layout::expect_broadcast(a.op, each.shape(), a.batch())?;
                if !each.layout().is_empty() {
                    let least = reduce::whole(Statistic::Min, each).map_err(|error| error.during(a.op))?;
                    tolerance(a, Some(least.to_complex().re))?;
                }
                Ok(each.view().expand_dims(-1)?.into())
            }
        }
    }
}

/// Which singular `values` do not count as zero.
pub(super) fn significant<'a>(values: &'a DynRef, tolerance: impl Into<Formula<'a>>) -> Result<DynArray> {
    let largest = greatest(values.lazy(), axes_of(values, &[-1])?)?;
    let limit = tolerance.into().cast(values.dtype())?.binary(Op::Multiply, largest)?;
    values.lazy().binary(Op::Greater, limit)?.evaluate()
}

/// How many are true along the last axis.
pub(super) fn count(flags: &DynRef) -> Result<DynArray> {
    reduce::over(Statistic::Sum, flags.lazy(), axes_of(flags, &[-1])?, false)
}

/// The rows of `x` divided by the singular `values` that are `kept`, and zeros for the other rows.
pub(super) fn divide_rows(x: &DynRef, values: &DynRef, kept: &DynRef) -> Result<DynArray> {
    let quotients = by_real(x.lazy(), Op::Divide, values.view().expand_dims(-1)?.into())?;
    masked(kept.view().expand_dims(-1)?.into(), quotients)?.evaluate()
}

/// The numerical ranks, as `i64`.
pub fn matrix_rank(a: &DynRef, relative: Tolerance<'_>) -> Result<DynArray> {
    let a = Stack::new("matrix_rank", a)?;
    let scaled = normalised(&a, &[-2, -1])?.0.evaluate()?;
    count(&*significant(&*singular_values(&Stack::new(a.op, &scaled)?)?, relative.fractions(&a)?)?)
}

/// The Moore-Penrose pseudo-inverses.
pub fn pinv(a: &DynRef, relative: Tolerance<'_>) -> Result<DynArray> {
    let a = Stack::new("pinv", a)?;
    let tolerance = relative.fractions(&a)?;
    if a.layout().is_empty() {
        return create::zeros(a.op, a.device(), a.view().transposed().shape(), a.given);
    }
    let (scaled, exponents) = normalised(&a, &[-2, -1])?;
    let [u, values, vh] = decompose(&Stack::new(a.op, &*scaled.evaluate()?)?, false)?;
    let right = divide_rows(&*adjoint(&u)?, &values, &*significant(&values, tolerance)?)?;
    let inverse = reduced(matmul(&*adjoint(&vh)?, &right)?.into(), &exponents)?.cast(a.given)?.evaluate()?;
    expect_no_overflow(a.op, &inverse, a.batch().len())?;
    Ok(inverse)
}

/// The condition numbers: the norm of each matrix times that of its inverse, or infinity if it has none.
pub fn cond(a: &DynRef, norm: Norm) -> Result<DynArray> {
    let a = Stack::new("cond", a)?;
    if a.size().contains(&0) {
        return Err(Error::shape(a.op, "an empty matrix has no condition number", &[a.shape()]));
    }
    if !matches!(norm, Norm::Two | Norm::MinusTwo) {
        expect_square(a.op, &a)?;
    }
    let scaled = normalised(&a, &[-2, -1])?.0.evaluate()?;
    let scaled = Stack::new(a.op, &scaled)?;
    let numbers = match norm {
        Norm::Two => from_singular_values(&scaled, f64::INFINITY),
        Norm::MinusTwo => from_singular_values(&scaled, f64::NEG_INFINITY),
        _ => from_inverses(&scaled, norm),
    };
    into_dtype(numbers.map_err(|error| error.during(a.op))?, a.given.real())
}

/// The `p`-norm of the singular values times that of their reciprocals.
fn from_singular_values(a: &Stack<'_>, p: f64) -> Result<DynArray> {
    let values = singular_values(a)?;
    let last = axes_of(&values, &[-1])?;
    let ratios = Formula::from(lengths(values.lazy(), p, last)?)
        .binary(Op::Divide, lengths(values.lazy(), -p, last)?)?;
    let infinity = Scalar::from_f64(values.dtype(), f64::INFINITY);
    ratios.clone().unary(Op::IsNan)?.select(infinity, ratios)?.evaluate()?.squeeze(last)
}

fn from_inverses(a: &Stack<'_>, norm: Norm) -> Result<DynArray> {
    match inv(a) {
        Ok(inverse) => {
            let size = measure(&Stack::new(a.op, &inverse)?, norm)?;
            elementwise::binary_reusing(Op::Multiply, measure(a, norm)?, &Arg::Array(&size), false)
        }
        Err(Error::Singular { .. } | Error::Overflow { .. }) => {
            expect_finite(a.op, a)?;
            let mut numbers = filled(a, &[], Scalar::from_f64(a.dtype().real(), f64::INFINITY))?;
            // A solver stops at the first failure, so the matrices of a batch now go one at a time.
            for matrix in (0..numbers.layout().len()).filter(|_| !a.batch().is_empty()) {
                let place = unravel(matrix, a.batch());
                let number = from_inverses(&Stack::new(a.op, &*a.one(&place)?)?, norm)?;
                let place: PerAxis<_> = place.into_iter().map(|i| Index::At(i as i128)).collect();
                elementwise::assign(numbers.view_mut().slice(&place)?.target(), Arg::Array(&number))?;
            }
            Ok(numbers)
        }
        Err(error) => Err(error),
    }
}
