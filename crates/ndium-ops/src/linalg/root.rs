//! The principal square root of a matrix.

use ndium_core::primitive::{Breakdown, Outcome, Solver, Triangle};
use ndium_core::{Kind, Op, Result};

use super::checks::{expect_finite, expect_no_overflow, first_unsound, refusal};
use super::eigen::eigh;
use super::parts::{adjoint, axes_of, double, matmul, normalised};
use super::stack::{Stack, made};
use crate::elementwise::into_dtype;
use crate::fold::greatest;
use crate::norms::lengths;
use crate::scaling::{by_real, epsilon, reduced, shifted};
use crate::{DynArray, DynRef, Formula, elementwise, reduce, transfer};

const OP: &str = "sqrtm";

/// The square root whose eigenvalues have no negative real part. That of a real matrix is real, or an error.
pub fn sqrtm(a: &DynRef) -> Result<DynArray> {
    let a = Stack::square(OP, a)?;
    if a.layout().is_empty() {
        return elementwise::cast(&a, a.given);
    }
    expect_finite(OP, &a)?;
    let is_hermitian = reduce::all(a.lazy().binary(Op::Equal, adjoint(&a)?)?)?;
    let root = match if is_hermitian { by_spectrum(&a) } else { by_schur_form(&a) }? {
        Err((matrix, Breakdown::NotPositiveDefinite)) => {
            return Err(refusal(
                OP,
                matrix,
                a.batch(),
                "has an eigenvalue that is negative; make it complex",
            ));
        }
        Err((matrix, Breakdown::Singular)) => {
            let problem = "is singular and defective, or close to that, and has no principal root";
            return Err(refusal(OP, matrix, a.batch(), problem));
        }
        outcome => into_dtype(a.check(outcome)?, a.given)?,
    };
    expect_no_overflow(OP, &root, a.batch().len())?;
    Ok(root)
}

/// The Schur form of a Hermitian matrix is diagonal, and every device can find it.
fn by_spectrum(a: &Stack<'_>) -> Result<Outcome<DynArray>> {
    // An eigenvalue may be out of range where its root is not.
    let half =
        normalised(a, &[-2, -1])?.1.lazy().with_constant(Op::Multiply, 0.5)?.unary(Op::Floor)?.evaluate()?;
    let scaled = reduced(reduced(a.lazy(), &half)?, &half)?.evaluate()?;
    let (values, vectors) = eigh(OP, &scaled, Triangle::Lower, true)?;
    let (values, vectors) = (values.expand_dims(-2)?, vectors.expect("they were wanted"));

    // What is negative by no more than its error is zero.
    let is_nonnegative =
        values.lazy().unary(Op::Negative)?.binary(Op::LessEqual, errors(&scaled, &values, &vectors)?)?;
    if a.dtype().kind() != Kind::Complex
        && let Err(failure) =
            first_unsound(is_nonnegative.clone(), a.batch().len(), Breakdown::NotPositiveDefinite)?
    {
        return Ok(Err(failure));
    }
    let cleaned = is_nonnegative.select(values.lazy().with_constant(Op::Maximum, 0.0)?, values.view())?;
    let roots = shifted(cleaned.cast(a.dtype())?.unary(Op::Sqrt)?, half.lazy())?.evaluate()?;
    matmul(&*vectors.lazy().binary(Op::Multiply, roots)?.evaluate()?, &*adjoint(&vectors)?).map(Ok)
}

/// How far rounding may have moved each of a row of eigenvalues: its residual, and the rounding of the elements that
/// its vector meets. A real matrix has no root if one is negative, so it is also allowed some roundings of the
/// largest, as the Schur method allows it.
fn errors(a: &DynRef, values: &DynRef, vectors: &DynRef) -> Result<Formula<'static>> {
    let (epsilon, down) = (epsilon(a.dtype()), axes_of(a, &[-2])?);
    let largest = Formula::from(greatest(values.lazy().unary(Op::Abs)?, axes_of(a, &[-1])?)?);
    let allowance =
        largest.with_constant(Op::Multiply, 16.0 * epsilon * f64::from(a.dtype().kind() != Kind::Complex))?;
    let residuals = Formula::from(matmul(a, vectors)?)
        .binary(Op::Subtract, by_real(vectors.lazy(), Op::Multiply, values.lazy())?)?;
    let terms = matmul(&*elementwise::unary(Op::Abs, a)?, &*elementwise::unary(Op::Abs, vectors)?)?;
    Formula::from(lengths(terms.into(), 2.0, down)?)
        .with_constant(Op::Multiply, 4.0 * epsilon)?
        .binary(Op::Add, lengths(residuals, 2.0, down)?)?
        .binary(Op::Add, allowance)
}

/// In double precision, and on the host: cuSOLVER has no Schur form.
fn by_schur_form(a: &Stack<'_>) -> Result<Outcome<DynArray>> {
    let wide = elementwise::cast(&*transfer::on_host(a)?, double(a.dtype()))?;
    let (wide, epsilon) = (Stack::new(OP, &wide)?, epsilon(a.dtype()));
    match wide.attempt(Solver::SquareRoot { epsilon }, wide.batch(), &[])? {
        Ok(([root], _)) => transfer::into_device(made(root), a.device()).map(Ok),
        Err(failure) => Ok(Err(failure)),
    }
}
