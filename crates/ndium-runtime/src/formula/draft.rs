//! A formula for a front whose operators cannot return an error.
//!
//! Building and planning a program takes as long as several passes over a few hundred elements. So while its operands are
//! small and on the host, a draft computes each step as it is given. The operands are borrowed and cannot change
//! meanwhile, and a program never contracts steps, so the elements are the same either way.

use std::marker::PhantomData;

use ndium_core::layout::broadcasts_to;
use ndium_core::{DType, Error, Native, Op, Program, Result, Scalar};
const STEPWISE_BYTES: usize = 16 << 10;

use super::parts::{Input, Node, Pooled};
use super::{Extended, Formula};
use crate::boxed::Boxed;
use crate::short::{self, Side};
use crate::{Arg, DynArray, DynRef, DynView, elementwise};

/// A [`Formula`], or the first mistake that was made in building it.
///
/// It is two words, so it goes from one operator to the next in registers. Through memory, that takes as long as the
/// operators' own work.
pub struct Draft<'a>(State<'a>, PhantomData<Formula<'a>>);

enum State<'a> {
    Borrowed(&'a DynRef),
    /// The lifetime is left to the draft, so that dropping one is no use of what it borrows.
    View(Boxed<DynView<'static>>),
    Owned(Boxed<DynArray>),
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

impl<'a> From<DynView<'a>> for Draft<'a> {
    #[inline(always)]
    fn from(view: DynView<'a>) -> Self {
        // SAFETY: only the lifetime changes, and the draft keeps it.
        let view = unsafe { std::mem::transmute::<DynView<'a>, DynView<'static>>(view) };
        Draft(State::View(Boxed::new(view)), PhantomData)
    }
}

impl From<DynArray> for Draft<'_> {
    #[inline(always)]
    fn from(array: DynArray) -> Self {
        Draft(State::Owned(Boxed::new(array)), PhantomData)
    }
}

impl Clone for Draft<'_> {
    fn clone(&self) -> Self {
        let state = match &self.0 {
            State::Borrowed(elements) => State::Borrowed(elements),
            State::View(view) => State::View(Boxed::new(DynView::clone(view))),
            State::Owned(array) => return Draft::computed(elementwise::copy(array)),
            State::Steps(parts) => State::Steps(parts.clone()),
            State::Failed(error) => State::Failed(error.clone()),
        };
        Draft(state, PhantomData)
    }
}

/// Whether a step on `x` is computed at once. Half precision never is, since a program keeps it in `f32` between steps.
#[inline(always)]
fn is_stepwise(x: &DynRef) -> bool {
    x.layout().len() * x.dtype().size() <= STEPWISE_BYTES
        && x.dtype() == x.dtype().working()
        && short::is_allowed(x)
}

impl<'a> Draft<'a> {
    /// The elements of `input`.
    #[inline(always)]
    pub fn of(input: &'a DynRef) -> Self {
        Draft(State::Borrowed(input), PhantomData)
    }

    /// The elements of an array that is given away. A large one is shared among copies of the draft, not copied for each.
    #[inline(always)]
    pub fn owning(array: DynArray) -> Self {
        if is_stepwise(&array) { array.into() } else { Ok(Formula::from(array)).into() }
    }

    /// The result, if nothing is left to compute.
    #[inline(always)]
    pub fn elements(&self) -> Option<&DynRef> {
        match &self.0 {
            State::Borrowed(elements) => Some(elements),
            State::View(view) => Some(view),
            State::Owned(array) => Some(array),
            State::Steps(_) | State::Failed(_) => None,
        }
    }

    #[inline(always)]
    fn small(&self) -> Option<&DynRef> {
        self.elements().filter(|x| is_stepwise(x))
    }

    #[inline(always)]
    fn computed(result: Result<DynArray>) -> Self {
        result.map_or_else(Draft::failed, Draft::from)
    }

    #[cold]
    fn failed(error: Error) -> Self {
        Draft(State::Failed(Box::new(error)), PhantomData)
    }

    /// `op(self)`.
    pub fn unary(mut self, op: Op) -> Self {
        if let State::Owned(x) = &mut self.0
            && elementwise::is_reusable(op, x)
            && is_stepwise(x)
        {
            return elementwise::update_unary(op, x.target()).map_or_else(Draft::failed, |()| self);
        }
        match self.small() {
            Some(x) => Draft::computed(elementwise::unary(op, x)),
            None => Draft::after(|| self.boxed()?.extend_unary(op)),
        }
    }

    /// The result converted to `dtype`.
    pub fn cast(self, dtype: DType) -> Self {
        match self.small().filter(|x| x.dtype() != dtype) {
            Some(x) => Draft::computed(elementwise::cast(x, dtype)),
            None => self.finish().and_then(|x| x.cast(dtype)).into(),
        }
    }

    /// `op(self, other)`.
    pub fn binary(self, op: Op, other: Self) -> Self {
        if let (Some(x), Some(y)) = (self.small(), other.small()) {
            let covers = |x: &DynRef, y: &DynRef| {
                x.layout().has_shape_of(y.layout()) || broadcasts_to(y.shape(), x.shape())
            };
            // The result goes to an operand's memory if it can. One that is larger than both might be large.
            if other.is_owned() && !self.is_owned() && covers(y, x) {
                return other.step(op, &Arg::Array(x), true);
            } else if covers(x, y) || covers(y, x) {
                return self.step(op, &Arg::Array(y), false);
            }
        }
        Draft::after(|| self.boxed()?.extend_binary(op, &mut other.boxed()?))
    }

    /// `op(self, value)`, or if `reversed`, `op(value, self)`.
    pub fn with_scalar(self, op: Op, value: &Scalar, reversed: bool) -> Self {
        if self.small().is_some() {
            return self.step(op, &Arg::Scalar(*value), reversed);
        }
        let step = |program: &mut Program, x, []: [_; 0]| {
            let value = program.scalar(*value);
            program.apply(op, if reversed { [value, x] } else { [x, value] })
        };
        Draft::after(|| self.boxed()?.combine(op.name(), [], step))
    }

    /// Computes a step on elements that are there.
    #[inline(always)]
    fn step(mut self, op: Op, other: &Arg<'_>, reversed: bool) -> Self {
        if let State::Owned(x) = &mut self.0 {
            return elementwise::absorb(op, x, other, reversed).map_or_else(Draft::failed, |()| self);
        }
        Draft::computed(elementwise::binary(
            op,
            self.elements().expect("the caller has seen them"),
            other,
            reversed,
        ))
    }

    /// Computes a step by [`short`] if it can, and tells whether it did.
    #[inline(always)]
    pub fn short_step<T: Native>(&mut self, other: Side<'_, T>, function: impl Fn(T, T) -> T) -> bool {
        if let State::Owned(x) = &mut self.0 {
            return short::update(x.target(), other, function);
        }
        let made = self.elements().and_then(
            #[inline(always)]
            |x| short::map(x, other, function),
        );
        made.map(|array| *self = array.into()).is_some()
    }

    /// Whether the result is there, in memory that a step may write over.
    #[inline(always)]
    pub fn is_owned(&self) -> bool {
        matches!(self.0, State::Owned(_))
    }

    /// The result, in a new array.
    #[inline(always)]
    pub fn evaluate(self) -> Result<DynArray> {
        match self.0 {
            State::Owned(array) if array.layout().is_flat() => Ok(array.into_inner()),
            _ => self.finish()?.evaluate(),
        }
    }

    /// The formula, unless there was a mistake.
    #[inline(always)]
    pub fn finish(self) -> Result<Formula<'a>> {
        self.boxed().map_err(|error| *error)
    }

    #[inline(always)]
    fn boxed(self) -> Result<Formula<'a>, Box<Error>> {
        match self.0 {
            State::Borrowed(input) => Ok(input.lazy()),
            State::View(view) => Ok(view.into_inner().into()),
            State::Owned(array) => Ok(array.into_inner().into()),
            State::Steps(parts) => Ok(Formula(Node::Steps(parts), PhantomData)),
            State::Failed(error) => Err(error),
        }
    }

    #[inline(always)]
    fn after(work: impl FnOnce() -> Extended) -> Self {
        Draft(work().map_or_else(State::Failed, State::Steps), PhantomData)
    }
}
