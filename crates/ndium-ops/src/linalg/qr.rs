//! The QR factorisation.

use ndium_core::layout::Index;
use ndium_core::primitive::{Breakdown, Form, Solver, Triangle, Triangular};
use ndium_core::{DType, Error, Op, Order, Result};

use super::checks::expect_finite;
use super::parts::{axes_of, identity, matmul, normalised, sorting_order, take_rows, triangle, unmoved};
use super::residual::{Residual, roundings, row_sizes};
use super::solve::solve_triangular;
use super::stack::{Stack, joined, made, split};
use super::system::System;
use crate::elementwise::into_dtype;
use crate::fold::greatest;
use crate::manipulate::concat;
use crate::norms::lengths;
use crate::once::{OnceBox, cached};
use crate::reduce::{self, Statistic};
use crate::scaling::epsilon;
use crate::{DynArray, DynRef, DynView, Formula, create, elementwise};

pub(super) const UPPER: Triangular = Triangular { triangle: Triangle::Upper, unit: false };

/// `A P = Q R`, by Householder reflections.
pub struct Qr {
    factors: DynArray,
    /// A row for each matrix.
    taus: DynArray,
    /// The original number of each column, if they were pivoted.
    columns: Option<DynArray>,
    /// Whether any columns are dependent, once a solution has been asked for.
    dependence: OnceBox<Option<Dependence>>,
    given: DType,
}

/// What it takes to check solutions, where some matrix has columns that are dependent to working precision.
struct Dependence {
    /// Which matrices have none.
    is_independent: DynArray,
    /// `Q R`.
    product: DynArray,
    /// The lengths of its columns.
    columns: DynArray,
    /// The factors of `R` stacked on a diagonal of one rounding of each length, which give Tikhonov's solutions.
    damped: Box<Qr>,
}

impl Qr {
    /// Factors matrices of any shape and rank.
    pub fn new(op: &'static str, a: &DynRef, pivoted: bool) -> Result<Qr> {
        let a = Stack::new(op, a)?;
        let ([factors, taus, columns], _) = a.run_some(Solver::Qr { pivoted: pivoted && a.size()[0] > 0 })?;
        let (factors, taus) = (made(factors), made(taus));
        a.expect_to_fit(&factors)?;
        Ok(Qr { factors, taus, columns, dependence: OnceBox::new(), given: a.given })
    }

    /// The shape of what was factored.
    pub fn shape(&self) -> &[usize] {
        self.factors.shape()
    }

    fn stack(&self, op: &'static str) -> Stack<'_> {
        Stack::of_factors(op, &self.factors, self.given)
    }

    /// `Q`: square if `full`, and otherwise with no more columns than `A`.
    pub fn q(&self, full: bool) -> Result<DynArray> {
        let factors = self.stack("q");
        let [m, n] = factors.size();
        let width = if full { m } else { m.min(n) };
        if n == 0 {
            return create::eye(factors.device(), self.given, &factors.with_each(&[m, width]), 0);
        }
        let ([q], _) =
            factors.check(factors.attempt(Solver::QrForm { width }, factors.batch(), &[&self.taus])?)?;
        into_dtype(made(q), self.given)
    }

    /// `R`, to go with the `Q` of the same `full`.
    pub fn r(&self, full: bool) -> Result<DynArray> {
        let factors = self.stack("r");
        let rows = if full { factors.view() } else { factors.thin(-2)? };
        triangle(&rows, Triangle::Upper)?.cast(self.given)?.evaluate()
    }

    /// LAPACK's form: `R` with the reflections' vectors below it, and their factors.
    pub fn raw(&self) -> Result<[DynArray; 2]> {
        let (factors, [m, n]) = (self.stack("raw"), self.stack("raw").size());
        let taus = elementwise::cast(&self.taus, self.given)?.reshape(&factors.with_each(&[m.min(n)]))?;
        Ok([elementwise::cast(&self.factors, self.given)?, taus])
    }

    /// The column of `A` that each column of `Q R` is.
    pub fn permutation(&self) -> Result<DynArray> {
        let factors = self.stack("permutation");
        match &self.columns {
            Some(columns) => elementwise::to_order(columns, Order::C),
            None => unmoved(factors.device(), &factors.with_each(&[factors.size()[1]])),
        }
    }

    /// `form(Q) b`, with the square `Q`.
    pub fn apply(&self, op: &'static str, form: Form, b: &DynRef) -> Result<DynArray> {
        self.reflect(&self.stack(op), form, b)
    }

    fn reflect(&self, factors: &Stack<'_>, form: Form, b: &DynRef) -> Result<DynArray> {
        let system = System::new(factors, b)?;
        if factors.size()[1] == 0 {
            expect_finite(factors.op, b)?;
            let sides = system.sides()?;
            let shape = joined(&system.batch, &split(&sides).1);
            return system.finish(elementwise::copy(&*sides.broadcast_to(&shape)?)?);
        }
        system.solve(Solver::QrApply(form), Some(&self.taus))
    }

    /// The least-squares solution of `A x = b`, for an `A` with independent columns. If they are dependent to
    /// working precision, a solution is given only if it meets `b`.
    pub fn solve(&self, b: &DynRef) -> Result<DynArray> {
        const OP: &str = "Qr::solve";
        let factors = self.stack(OP);
        let [m, n] = factors.size();
        if m < n {
            return Err(Error::shape(
                OP,
                "a matrix with more columns than rows needs `lstsq`",
                &[self.shape()],
            ));
        }
        let system = System::new(&factors, b)?;
        let (r, b) = (factors.thin(-2)?, system.sides()?);
        let dependence = cached(&self.dependence, || self.find_dependence(&Stack::new(OP, &r)?))?;
        let projected = self.project(OP, &b)?;
        let mut x = solve_triangular(OP, &r, UPPER, Form::Plain, &projected)?;
        if let Some(dependence @ Dependence { is_independent, product, .. }) = dependence {
            x = dependence.moderate(OP, x, &projected)?;
            let x = elementwise::cast(&*elementwise::cast(&x, self.given)?, x.dtype())?;
            let terms = dependence.terms(&x)?;
            let met =
                Residual { terms, ..Residual::new(&[product], &x, &b)? }.meets(&b, &*row_sizes(product)?)?;
            system.expect_sound(met.binary(Op::Or, is_independent.view())?)?;
        }
        system.finish(match &self.columns {
            Some(columns) => take_rows(&x, &*sorting_order(columns)?)?,
            None => x,
        })
    }

    /// `Q^H b`, with no more columns of `Q` than `A` has.
    fn project(&self, op: &'static str, b: &DynRef) -> Result<DynView<'static>> {
        let factors = Stack::new(op, &self.factors)?;
        let rows = Index::between(0, factors.size()[1]);
        self.reflect(&factors, Form::Adjoint, b)?.into_view().slice_axis(op, -2, rows)
    }

    fn find_dependence(&self, r: &Stack<'_>) -> Result<Option<Dependence>> {
        let Some(is_independent) = dependent(r, roundings(&self.factors.view().transposed()))? else {
            return Ok(None);
        };
        let upper = triangle(&self.factors, Triangle::Upper)?.evaluate()?;
        let product = self.reflect(&Stack::new(r.op, &self.factors)?, Form::Plain, &upper)?;
        let columns = lengths(product.lazy(), 2.0, axes_of(&product, &[-2])?)?;
        let ridge = columns.lazy().with_constant(Op::Multiply, epsilon(r.dtype()))?.cast(r.dtype())?;
        let ridge = ridge.binary(Op::Multiply, identity(r, r.size()[1])?)?.evaluate()?;
        let upper = Stack::new(r.op, &upper)?;
        let stacked = concat(r.op, &[upper.thin(-2)?, ridge.view()], -2, r.dtype())?;
        let damped = Box::new(Qr::new(r.op, &stacked, false)?);
        Ok(Some(Dependence { is_independent, product, columns, damped }))
    }
}

impl Dependence {
    /// The size of the terms that cancel in `A x`. Reflections spread the errors of a column over all its rows.
    fn terms(&self, x: &DynRef) -> Result<DynArray> {
        matmul(&self.columns, &*elementwise::unary(Op::Abs, x)?)
    }

    /// The solutions `x` of `R x = c`, with a damped one for each that is so large that `A x` loses half its digits.
    ///
    /// How nearly singular `R` comes out is a matter of rounding, and so are the size of `x` and its residual.
    /// The damping is within the factorisation's own error, and bounds both.
    fn moderate(&self, op: &'static str, x: DynArray, c: &DynRef) -> Result<DynArray> {
        let zeros = create::zeros(op, c.device(), c.shape(), c.dtype())?;
        let sides = self.damped.project(op, &*concat(op, &[c.view(), zeros.view()], -2, c.dtype())?)?;
        let damped = solve_triangular(op, &*self.damped.stack(op).thin(-2)?, UPPER, Form::Plain, &sides)?;
        let lost = Formula::from(self.terms(&x)?).with_constant(Op::Multiply, epsilon(x.dtype()).sqrt())?;
        let sizes = greatest(c.lazy().unary(Op::Abs)?, axes_of(c, &[-2])?)?;
        lost.binary(Op::Greater, sizes)?.select(damped, x)?.evaluate()
    }
}

/// If any `r` has columns that are dependent but for this share of `rounding`, whatever their scales: which have not.
///
/// A diagonal need not show that, so this looks at the size of the inverse.
fn dependent(r: &Stack<'_>, rounding: f64) -> Result<Option<DynArray>> {
    if r.layout().is_empty() {
        return Ok(None);
    }
    let upper = triangle(r, Triangle::Upper)?.evaluate()?;
    let scaled = normalised(&upper, &[-2])?.0.evaluate()?;
    let inverse = match solve_triangular(r.op, &scaled, UPPER, Form::Plain, &*identity(r, r.size()[1])?) {
        Err(Error::Overflow { matrix, .. }) => {
            return Err(Error::breakdown(r.op, Breakdown::Singular, matrix));
        }
        inverse => inverse?,
    };
    let moderate = inverse.lazy().unary(Op::Abs)?.with_constant(Op::Less, 1.0 / rounding)?;
    let is_independent = reduce::over(Statistic::All, moderate, axes_of(r, &[-2, -1])?, true)?;
    Ok((!reduce::all(is_independent.lazy())?).then_some(is_independent))
}
