//! A formula for a front whose operators cannot return an error.

use std::marker::PhantomData;

use ndium_core::{Error, Op, Program, Result, Scalar};

use super::parts::{Input, Node, Pooled};
use super::{Extended, Formula};
use crate::DynRef;

/// A [`Formula`], or the first mistake that was made in building it.
///
/// It is two words, so it goes from one operator to the next in registers. Through memory, that takes as long as the
/// operators' own work.
#[derive(Clone)]
pub struct Draft<'a>(State<'a>, PhantomData<Formula<'a>>);

#[derive(Clone)]
enum State<'a> {
    Array(&'a DynRef),
    Steps(Pooled),
    Failed(Box<Error>),
}

impl<'a> From<Result<Formula<'a>>> for Draft<'a> {
    fn from(formula: Result<Formula<'a>>) -> Self {
        match formula {
            Ok(Formula(Node::Array(Input { elements, owner: None }), _)) => {
                // SAFETY: the formula borrows its input for this lifetime.
                Draft::of(unsafe { elements.as_ref() })
            }
            other => Draft::after(|| Ok(other?.take_parts("lazy")?)),
        }
    }
}

impl<'a> Draft<'a> {
    /// The elements of `input`.
    #[inline(always)]
    pub fn of(input: &'a DynRef) -> Self {
        Draft(State::Array(input), PhantomData)
    }

    /// `op(self)`.
    pub fn unary(self, op: Op) -> Self {
        Draft::after(|| self.boxed()?.extend_unary(op))
    }

    /// `op(self, other)`.
    pub fn binary(self, op: Op, other: Self) -> Self {
        Draft::after(|| self.boxed()?.extend_binary(op, &mut other.boxed()?))
    }

    /// `op(self, value)`, or if `reversed`, `op(value, self)`.
    pub fn with_scalar(self, op: Op, value: &Scalar, reversed: bool) -> Self {
        let step = |program: &mut Program, x, []: [_; 0]| {
            let value = program.scalar(*value);
            program.apply(op, if reversed { [value, x] } else { [x, value] })
        };
        Draft::after(|| self.boxed()?.combine(op.name(), [], step))
    }

    /// The formula, unless there was a mistake.
    #[inline(always)]
    pub fn finish(self) -> Result<Formula<'a>> {
        self.boxed().map_err(|error| *error)
    }

    #[inline(always)]
    fn boxed(self) -> Result<Formula<'a>, Box<Error>> {
        match self.0 {
            State::Array(input) => Ok(input.lazy()),
            State::Steps(parts) => Ok(Formula(Node::Steps(parts), PhantomData)),
            State::Failed(error) => Err(error),
        }
    }

    #[inline(always)]
    fn after(work: impl FnOnce() -> Extended) -> Self {
        Draft(work().map_or_else(State::Failed, State::Steps), PhantomData)
    }
}
