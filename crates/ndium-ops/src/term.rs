//! Formulas written with operators, for those that are too long to read as a chain of calls.

use std::ops::{Add, Div, Mul, Neg, Sub};

use ndium_core::{DType, Op, Result, Scalar};

use crate::{DynArray, Formula};

/// A formula, or the first error in building it. A number beside it takes its type.
#[derive(Clone)]
pub(crate) struct Term<'a>(Result<Formula<'a>>);

/// The other side of an operation on a [`Term`].
pub(crate) trait Side<'a> {
    fn beside(self, dtype: DType) -> Result<Formula<'a>>;
}

impl<'a> Side<'a> for f64 {
    fn beside(self, dtype: DType) -> Result<Formula<'a>> {
        Ok(Scalar::from_f64(dtype, self).into())
    }
}

impl<'a> Side<'a> for Term<'a> {
    fn beside(self, _: DType) -> Result<Formula<'a>> {
        self.0
    }
}

impl<'a> Side<'a> for &Term<'a> {
    fn beside(self, _: DType) -> Result<Formula<'a>> {
        self.0.clone()
    }
}

impl<'a> Term<'a> {
    pub fn of(x: impl Into<Formula<'a>>) -> Term<'a> {
        Term(Ok(x.into()))
    }

    /// `op(self)`.
    pub fn map(&self, op: Op) -> Term<'a> {
        Term(self.0.clone().and_then(|x| x.unary(op)))
    }

    /// `op(self, other)`.
    pub fn with(&self, op: Op, other: impl Side<'a>) -> Term<'a> {
        Term(self.0.clone().and_then(|x| {
            let other = other.beside(x.dtype())?;
            x.binary(op, other)
        }))
    }

    /// This where `condition` holds, and `other` elsewhere.
    pub fn only_if(&self, condition: Term<'a>, other: impl Side<'a>) -> Term<'a> {
        Term(self.0.clone().and_then(|x| {
            let other = other.beside(x.dtype())?;
            condition.0?.select(x, other)
        }))
    }

    pub fn formula(self) -> Result<Formula<'a>> {
        self.0
    }

    pub fn evaluate(self) -> Result<DynArray> {
        self.0?.evaluate()
    }

    pub fn evaluate_as(self, dtype: DType) -> Result<DynArray> {
        self.0?.cast(dtype)?.evaluate()
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),+) => {$(
        impl<'a, S: Side<'a>> $trait<S> for Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: S) -> Term<'a> {
                self.with(Op::$op, other)
            }
        }

        impl<'a, S: Side<'a>> $trait<S> for &Term<'a> {
            type Output = Term<'a>;

            fn $method(self, other: S) -> Term<'a> {
                self.with(Op::$op, other)
            }
        }

        impl<'a> $trait<Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: Term<'a>) -> Term<'a> {
                Term(other.0.and_then(|x| self.beside(x.dtype())?.binary(Op::$op, x)))
            }
        }

        impl<'a> $trait<&Term<'a>> for f64 {
            type Output = Term<'a>;

            fn $method(self, other: &Term<'a>) -> Term<'a> {
                self.$method(other.clone())
            }
        }
    )+};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl<'a> Neg for Term<'a> {
    type Output = Term<'a>;

    fn neg(self) -> Term<'a> {
        self.map(Op::Negative)
    }
}
