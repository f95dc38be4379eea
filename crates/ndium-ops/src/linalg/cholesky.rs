//! The Cholesky factorisation.

use ndium_core::primitive::{Breakdown, Doubt, Form, Solver, Triangle, Triangular};
use ndium_core::{DType, Error, Op, Result};
use ndium_runtime::small::{self, watched};

use super::checks::first_unsound;
use super::parts::{adjoint, axes_of, irregular, matmul};
use super::residual::Residual;
use super::solve::solve_triangular;
use super::stack::Stack;
use super::swamping::{Size, Watch, expect_unswamped};
use super::system::System;
use crate::elementwise::into_dtype;
use crate::norms::lengths;
use crate::once::{OnceBox, cached};
use crate::scaling::{by_real, epsilon};
use crate::{DynArray, DynRef, DynView, Formula, reduce};

/// `A = L L^H`, kept as `L` or as `L^H`, whichever lies in the triangle of `A` that was read.
pub struct Cholesky {
    factor: DynArray,
    triangle: Triangle,
    doubt: Doubt,
    /// Which matrices are definite beyond rounding error, unless all are, once that has been asked.
    definite: OnceBox<Option<DynArray>>,
    watch: Watch,
    given: DType,
}

impl Cholesky {
    /// Factors positive definite matrices, of which only `triangle` is read.
    pub fn new(op: &'static str, a: &DynRef, triangle: Triangle) -> Result<Cholesky> {
        if let Some(factor) = watched("cholesky", &[a], || small::cholesky(a.dtype(), a, triangle)) {
            return Ok(Cholesky::of(factor, triangle, Doubt::None, a.dtype()));
        }
        let a = Stack::square(op, a)?;
        let ([factor], doubt) = a.run(Solver::Cholesky(triangle))?;
        Ok(Cholesky::of(factor, triangle, doubt, a.given))
    }

    /// The quick attempt of [`new`](Self::new) alone, for a caller that knows `dtype` as a constant.
    #[inline(always)]
    pub fn small(dtype: DType, a: &DynRef, triangle: Triangle) -> Option<Cholesky> {
        Some(Cholesky::of(small::cholesky(dtype, a, triangle)?, triangle, Doubt::None, dtype))
    }

    #[inline(always)]
    fn of(factor: DynArray, triangle: Triangle, doubt: Doubt, given: DType) -> Cholesky {
        Cholesky { factor, triangle, doubt, definite: OnceBox::new(), watch: Watch::default(), given }
    }

    /// The shape of what was factored.
    pub fn shape(&self) -> &[usize] {
        self.factor.shape()
    }

    /// `L` or `L^H`.
    pub fn factor(&self, triangle: Triangle) -> Result<DynArray> {
        let factor = match triangle == self.triangle {
            true => self.factor.lazy(),
            false => Formula::from(self.factor.view().transposed()).unary(Op::Conj)?,
        };
        factor.cast(self.given)?.evaluate()
    }

    /// The factor that is kept.
    pub fn into_factor(self) -> Result<DynArray> {
        into_dtype(self.factor, self.given)
    }

    /// Solves `form(L) x = b` in the working type.
    pub(super) fn substitute(&self, op: &'static str, form: Form, b: &DynRef) -> Result<DynArray> {
        let as_kept = (form == Form::Plain) == (self.triangle == Triangle::Lower);
        let part = Triangular { triangle: self.triangle, unit: false };
        solve_triangular(op, &self.factor, part, if as_kept { Form::Plain } else { Form::Adjoint }, b)
    }

    /// Solves `A x = b` in the working type.
    fn substitute_twice(&self, op: &'static str, b: &DynRef) -> Result<DynArray> {
        self.substitute(op, Form::Adjoint, &*self.substitute(op, Form::Plain, b)?)
    }

    /// Solves `A x = b`.
    pub fn solve(&self, b: &DynRef) -> Result<DynArray> {
        let factor = Stack::of_factors("Cholesky::solve", &self.factor, self.given);
        let system = System::new(&factor, b)?;
        let (given, b) = (b, system.sides()?);
        let x = system.finish(self.substitute_twice(factor.op, &b)?)?;
        if let Some(definite) = self.definite(factor.op)? {
            let l = self.lower()?;
            let residual = Residual::new(&[&l, &*adjoint(&l)?], &*system.as_columns(&x)?, &b)?;
            system.expect_sound(
                residual.meets(&b, &*root_of_diagonal(&l)?)?.binary(Op::Or, definite.view())?,
            )?;
        }
        let size = || Size::largest(&self.factor)?.squared();
        let product = || self.lower().and_then(|l| matmul(&l, &*adjoint(&l)?));
        self.watch.check(&factor, [&x, given], size, product, |a| expect_unswamped(a, &system, &x))?;
        Ok(x)
    }

    /// Whether the pivots are so far apart that the matrix may be ill-conditioned.
    pub(super) fn is_uneven(&self) -> bool {
        self.doubt != Doubt::None
    }

    /// Refuses a matrix that only rounding error may have let through.
    pub(super) fn expect_definite(&self, op: &'static str) -> Result<()> {
        let Some(definite) = self.definite(op)? else { return Ok(()) };
        let factor = Stack::of_factors(op, &self.factor, self.given);
        factor.check(first_unsound(definite.lazy(), factor.batch().len(), Breakdown::NotPositiveDefinite)?)
    }

    /// `L`, in the working type.
    fn lower(&self) -> Result<DynView<'_>> {
        if self.triangle == Triangle::Lower { Ok(self.factor.view()) } else { adjoint(&self.factor) }
    }

    fn definite(&self, op: &'static str) -> Result<Option<&DynArray>> {
        if self.doubt != Doubt::Pivot {
            return Ok(None);
        }
        let find = || {
            let definite = self.find_definite(op)?;
            Ok((!reduce::all(definite.lazy())?).then_some(definite))
        };
        cached(&self.definite, find).map(Option::as_ref)
    }

    /// Whether each matrix, scaled to a unit diagonal, has a least eigenvalue beyond the errors of factoring it.
    ///
    /// Two steps of inverse iteration find that eigenvalue from almost any start, if it is so small that it matters.
    fn find_definite(&self, op: &'static str) -> Result<DynArray> {
        let (l, n) = (self.lower()?, self.factor.shape()[self.factor.layout().rank() - 1]);
        let (roots, dtype) = (root_of_diagonal(&l)?, l.dtype());
        let step = |x: Formula<'_>| {
            let image = self.substitute_twice(op, &*by_real(x, Op::Multiply, roots.lazy())?.evaluate()?)?;
            let image = by_real(image.into(), Op::Multiply, roots.lazy())?.evaluate()?;
            Ok::<_, Error>((lengths(image.lazy(), 2.0, axes_of(&image, &[-2])?)?, image))
        };
        // Positive elements reach the constant null vector of a Laplacian, and irregular ones all others.
        let (length, image) = step(irregular(l.device(), &[n, 1], dtype)?.into())?;
        let gain = step(by_real(image.into(), Op::Divide, length.into())?)?.0;
        Formula::from(gain)
            .with_constant(Op::Less, 1.0 / (4.0 * (n as f64).sqrt() * epsilon(dtype)))?
            .evaluate()
    }
}

/// The roots of the diagonal of `l l^H`, as a column.
fn root_of_diagonal(l: &DynRef) -> Result<DynArray> {
    lengths(l.lazy(), 2.0, axes_of(l, &[-1])?)
}
