//! Eigenvalues and eigenvectors.

use ndium_core::primitive::{Breakdown, Doubt, Form, Solver, Triangle};
use ndium_core::{Error, Op, Result};
use ndium_runtime::small::{self, watched};

use super::checks::{first_unsound, refusal};
use super::cholesky::Cholesky;
use super::parts::{adjoint, axes_of, hermitian, matmul, normalised};
use super::residual::{roundings, tolerance};
use super::stack::{Stack, made};
use super::system::System;
use crate::diagnostics::untrapped;
use crate::fold::greatest;
use crate::norms::lengths;
use crate::scaling::{by_real, reduced, shifted};
use crate::{DynArray, DynRef, Formula, reduce, transfer};

/// Eigenvalues and, if they were wanted, the eigenvectors as columns.
pub type Spectrum = (DynArray, Option<DynArray>);

/// The ascending eigenvalues of Hermitian matrices, of which only `triangle` is read.
pub fn eigh(op: &'static str, a: &DynRef, triangle: Triangle, with_vectors: bool) -> Result<Spectrum> {
    if let Some(spectrum) = watched("eigh", &[a], || small::eigh(a.dtype(), a, triangle, with_vectors)) {
        return Ok(spectrum);
    }
    let a = Stack::square(op, a)?;
    let ([values, vectors], _) = a.run_some(Solver::Eigh { triangle, vectors: with_vectors })?;
    Ok((a.restore(made(values))?, vectors.map(|vectors| a.restore(vectors)).transpose()?))
}

/// [`eigh`] for `a v = w b v` with a positive definite `b`, scaled so that `v^H b v = 1`.
///
/// With `b = L L^H`, this is the plain problem of `L^-1 a L^-H`, whose vectors are `L^H v`.
pub fn eigh_generalised(
    op: &'static str,
    [a, b]: [&DynRef; 2],
    triangle: Triangle,
    with_vectors: bool,
) -> Result<Spectrum> {
    let (a, metric) = (Stack::square(op, a)?, Stack::square(op, b)?);
    if a.size() != metric.size() {
        return Err(Error::shape(op, "the matrix and the metric differ in order", &[a.shape(), b.shape()]));
    }
    let batch = System::new(&a, b)?.batch;
    let factor = Cholesky::new(op, &metric, triangle)?;
    factor.expect_definite(op)?;
    let whole = hermitian(&a, triangle)?;
    let half_way = factor.substitute(op, Form::Plain, &whole)?;
    // Eigenvalues that underflow still have their own vectors, so a small problem is scaled up.
    let lift = normalised(&half_way, &[-2, -1])?.1.lazy().with_constant(Op::Minimum, 0.0)?.evaluate()?;
    let half_way = reduced(half_way.lazy(), &lift)?.evaluate()?;
    let plain = factor.substitute(op, Form::Plain, &*adjoint(&half_way)?)?;
    let (values, vectors) = eigh(op, &plain, Triangle::Lower, with_vectors || factor.is_uneven())?;
    let values = shifted(values.into(), lift.view().squeeze(axes_of(&lift, &[-1])?)?.into())?.evaluate()?;
    let vectors = vectors.map(|vectors| factor.substitute(op, Form::Adjoint, &vectors)).transpose()?;
    if let Some(vectors) = vectors.as_ref().filter(|_| factor.is_uneven()) {
        let sound = are_eigenpairs([&whole, &*hermitian(&metric, triangle)?], &values, vectors)?;
        first_unsound(sound, batch.len(), Breakdown::Singular)?.map_err(|(matrix, _)| {
            refusal(
                op,
                matrix,
                &batch,
                "has a metric so ill-conditioned that its smaller eigenvalues are lost",
            )
        })?;
    }
    let vectors = vectors.filter(|_| with_vectors).map(|vectors| a.restore_over(vectors, batch.len()));
    Ok((a.restore_over(values, batch.len())?, vectors.transpose()?))
}

/// Whether `a v = w b v` holds closely beside the sizes of its terms, for each value `w` and column `v`.
///
/// An ill-conditioned metric makes some values huge, and the errors of all are in proportion to those.
fn are_eigenpairs([a, b]: [&DynRef; 2], values: &DynRef, v: &DynRef) -> Result<Formula<'static>> {
    let (w, down) = (Formula::from(values.view().expand_dims(-2)?), axes_of(v, &[-2])?);
    let size = |x: &DynRef| greatest(x.lazy().unary(Op::Abs)?, axes_of(x, &[-2, -1])?);
    let misses = Formula::from(matmul(a, v)?)
        .binary(Op::Subtract, by_real(matmul(b, v)?.into(), Op::Multiply, w.clone())?)?;
    let terms = w.unary(Op::Abs)?.binary(Op::Multiply, size(b)?)?.binary(Op::Add, size(a)?)?;
    let allowed = terms.binary(Op::Multiply, lengths(v.lazy(), 1.0, down)?)?;
    let allowed = allowed.with_constant(Op::Multiply, tolerance(v.dtype()))?.evaluate()?;
    Formula::from(greatest(misses.unary(Op::Abs)?, down)?).binary(Op::LessEqual, allowed)
}

/// The eigenvalues of general matrices, with right eigenvectors. Both are complex.
pub fn eig(op: &'static str, a: &DynRef, with_vectors: bool) -> Result<Spectrum> {
    let a = Stack::square(op, a)?;
    let ([values, vectors], doubt) = a.run_some(Solver::Eig { vectors: with_vectors })?;
    let values = made(values);
    match vectors {
        // The host's solver checks its own vectors, and mends them.
        Some(vectors) if doubt != Doubt::None && !untrapped(|| are_met(&a, &values, &vectors))? => {
            let (values, vectors) = eig(op, &*transfer::on_host(&a)?, true)?;
            let back = |x| transfer::into_device(x, a.device());
            Ok((back(values)?, vectors.map(back).transpose()?))
        }
        vectors => Ok((values, vectors)),
    }
}

/// Whether `a v = w v` holds but for roundings of the norm of `a`, for each value `w` and unit column `v`.
fn are_met(a: &DynRef, values: &DynRef, v: &DynRef) -> Result<bool> {
    let (scaled, exponents) = normalised(a, &[-2, -1])?;
    let (a, w) =
        (scaled.cast(v.dtype())?.evaluate()?, reduced(values.view().expand_dims(-2)?.into(), &exponents)?);
    let misses = Formula::from(matmul(&a, v)?).binary(Op::Subtract, w.binary(Op::Multiply, v.view())?)?;
    let allowed = Formula::from(lengths(a.lazy(), 2.0, axes_of(&a, &[-2, -1])?)?);
    let allowed = allowed.with_constant(Op::Multiply, roundings(&a))?;
    reduce::all(allowed.binary(Op::GreaterEqual, lengths(misses, 2.0, axes_of(v, &[-2])?)?)?)
}
