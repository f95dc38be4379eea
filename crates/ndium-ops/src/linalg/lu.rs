//! The LU factorisation.

use ndium_core::primitive::{Doubt, Form, Solver, Triangle};
use ndium_core::{DType, Error, Op, Result, Scalar};

use super::parts::{adjoint, compare_indices, masked, matmul, sorting_order, take_rows, triangle, unmoved};
use super::residual::refined;
use super::solve::{checked, solve_stack};
use super::stack::{Stack, expect_square};
use super::swamping::{Size, Watch, expect_unswamped};
use super::system::System;
use crate::{DynArray, DynRef, DynView, elementwise, transfer};

/// `P A = L U`, with partial pivoting.
pub struct Lu {
    factors: DynArray,
    /// A row for each matrix.
    pivots: DynArray,
    doubt: Doubt,
    /// A copy of square matrices whose factors are in doubt, to check solutions against.
    original: Option<DynArray>,
    watch: Watch,
    given: DType,
}

impl Lu {
    /// Factors matrices of any shape and rank.
    pub fn new(a: &DynRef) -> Result<Lu> {
        let a = Stack::new("lu", a)?;
        let [m, n] = a.size();
        let ([factors, pivots], doubt) = a.run(Solver::Lu)?;
        a.expect_to_fit(&factors)?;
        let original = (doubt != Doubt::None && m == n).then(|| elementwise::copy(&a)).transpose()?;
        Ok(Lu { factors, pivots, doubt, original, watch: Watch::default(), given: a.given })
    }

    /// The shape of what was factored.
    pub fn shape(&self) -> &[usize] {
        self.factors.shape()
    }

    fn stack(&self, op: &'static str) -> Stack<'_> {
        Stack::of_factors(op, &self.factors, self.given)
    }

    /// Whether any of the matrices is singular to working precision.
    pub fn is_singular(&self) -> bool {
        self.doubt == Doubt::Singular
    }

    /// `L`, with ones on its diagonal.
    pub fn l(&self) -> Result<DynArray> {
        self.lower(self.given)
    }

    fn lower(&self, dtype: DType) -> Result<DynArray> {
        let factors = self.stack("l");
        let left = factors.thin(-1)?;
        let below = masked(compare_indices(&left, Op::Greater)?, left.lazy())?;
        compare_indices(&left, Op::Equal)?
            .select(Scalar::from_f64(left.dtype(), 1.0), below)?
            .cast(dtype)?
            .evaluate()
    }

    /// `U`.
    pub fn u(&self) -> Result<DynArray> {
        let factors = self.stack("u");
        triangle(&*factors.thin(-2)?, Triangle::Upper)?.cast(self.given)?.evaluate()
    }

    /// The row of `A` that each row of `L U` is. The pivots make a trip to the host.
    pub fn permutation(&self) -> Result<DynArray> {
        let factors = self.stack("permutation");
        let ([m, n], device) = (factors.size(), factors.device());
        let shape = factors.with_each(&[m]);
        let mut rows = transfer::to_vec::<i64>(&*unmoved(crate::devices::CPU, &shape)?)?;
        let pivots = transfer::to_vec::<i64>(&self.pivots)?;
        for (rows, pivots) in rows.chunks_mut(m.max(1)).zip(pivots.chunks(m.min(n).max(1))) {
            pivots.iter().enumerate().for_each(|(step, &row)| rows.swap(step, row as usize));
        }
        transfer::into_device(DynArray::from_vec(rows, &shape)?, device)
    }

    /// Solves `form(A) x = b`.
    pub fn solve(&self, op: &'static str, form: Form, b: &DynRef) -> Result<DynArray> {
        let factors = self.stack(op);
        expect_square(op, &factors)?;
        let Some(original) = &self.original else { return self.solve_watched(&factors, form, b) };

        let a = in_form(original, form)?;
        let a = Stack::of_factors(op, &a, self.given);
        let system = System::new(&a, b)?;
        let attempt = || {
            let (factors, b) = (Stack::new(op, &self.factors)?, system.sides()?);
            let substitute = |b: &DynRef| self.substitute(&factors, form, b);
            let (x, true) = refined([&a, &b], substitute(&b)?, &substitute)? else { return Ok(None) };
            checked(&a, &system, (x, self.doubt)).map(Some)
        };
        match attempt() {
            Ok(Some(x)) => Ok(x),
            // Equilibration and stronger pivoting may succeed where these factors fail, and otherwise name the cause.
            Ok(None) | Err(Error::Singular { .. } | Error::Overflow { .. } | Error::NotFinite { .. }) => {
                solve_stack(&a, b)
            }
            Err(error) => Err(error),
        }
    }

    /// For factors that raise no doubt, which leaves only the size of the solution to raise one.
    fn solve_watched(&self, factors: &Stack<'_>, form: Form, b: &DynRef) -> Result<DynArray> {
        let x = self.substitute(factors, form, b)?;
        let upper = || triangle(factors, Triangle::Upper)?.evaluate();
        // No multiplier is above 2, so a larger element is one of `U`.
        let size = || match Size::largest(factors)? {
            Size::Host(size) if size > 2.0 => Ok(Size::Host(size)),
            _ => Size::largest(&*upper()?),
        };
        let product = || {
            let exchanged = matmul(&*self.lower(factors.dtype())?, &*upper()?)?;
            take_rows(&exchanged, &*sorting_order(&*self.permutation()?)?)
        };
        let judge = |a: &DynRef| expect_unswamped(&*in_form(a, form)?, &System::new(factors, b)?, &x);
        self.watch.check(factors, [&x, b], size, product, judge)?;
        Ok(x)
    }

    fn substitute(&self, factors: &Stack<'_>, form: Form, b: &DynRef) -> Result<DynArray> {
        System::new(factors, b)?.solve(Solver::LuSolve(form), Some(&self.pivots))
    }
}

fn in_form(a: &DynRef, form: Form) -> Result<DynView<'_>> {
    if form == Form::Plain { Ok(a.view()) } else { adjoint(a) }
}
