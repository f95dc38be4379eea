//! A formula for a front whose operators cannot return an error.
//!
//! Building and planning a program takes as long as several passes over a few hundred elements. So while its operands are
//! small and on the host, a draft computes each step as it is given, or two in one pass. The operands are borrowed and cannot change
//! meanwhile, and a program never contracts steps, so the elements are the same either way.

mod pending;

use std::marker::PhantomData;

use ndium_core::layout::broadcasts_to;
use ndium_core::{DType, Error, Native, Op, Program, Result, Scalar};
use ndium_host::tuning::short::STEPWISE_BYTES;

use self::pending::{Joined, Leaf, Pending};
use super::parts::{Input, Node, Pooled};
use super::{Extended, Formula};
use crate::boxed::Boxed;
use crate::short::{self, Side};
use crate::{Arg, DynArray, DynRef, DynView, Target, elementwise};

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
    Pending(Boxed<Pending>),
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
            State::Pending(pending) => State::Pending(Boxed::new(Pending::clone(pending))),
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

/// Whether `x` is so small that a pass over it takes less time than making a step wait does.
#[inline(always)]
fn is_immediate(x: &DynRef) -> bool {
    x.layout().len() * x.dtype().size() <= STEPWISE_BYTES / 4 && is_stepwise(x)
}

impl<'a> Draft<'a> {
    #[inline(always)]
    fn new(state: State<'a>) -> Self {
        Draft(state, PhantomData)
    }

    /// The draft with no step waiting, so that it has [`elements`](Self::elements) if it is small.
    #[inline(always)]
    pub fn settled(self) -> Self {
        match self.0 {
            State::Pending(pending) => pending.into_inner().settle(),
            state => Draft::new(state),
        }
    }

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
            State::Pending(_) | State::Steps(_) | State::Failed(_) => None,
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
        self = self.settled();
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
    pub fn cast(mut self, dtype: DType) -> Self {
        self = self.settled();
        match self.small().filter(|x| x.dtype() != dtype) {
            Some(x) => Draft::computed(elementwise::cast(x, dtype)),
            None => self.finish().and_then(|x| x.cast(dtype)).into(),
        }
    }

    /// An array of the result's shape and type, if the next step is computed at once.
    #[inline(always)]
    fn model(&self) -> Option<&DynRef> {
        if let State::Pending(pending) = &self.0 {
            Some(pending.model()).filter(|x| is_stepwise(x))
        } else {
            self.small()
        }
    }

    /// `op(self, other)`.
    pub fn binary(self, op: Op, other: Self) -> Self {
        if let (Some(x), Some(y)) = (self.elements(), other.elements())
            && is_immediate(x)
            && y.device() == x.device()
            && x.layout().has_shape_of(y.layout())
        {
            return match other.is_owned() && !self.is_owned() {
                true => other.step(op, &Arg::Array(x), true),
                false => self.step(op, &Arg::Array(y), false),
            };
        }
        self.binary_later(op, other)
    }

    #[inline(never)]
    fn binary_later(self, op: Op, other: Self) -> Self {
        if let (Some(x), Some(y)) = (self.model(), other.model()) {
            let is_alike = x.layout().has_shape_of(y.layout());
            // A result that is larger than both operands might be large.
            let [covers, is_covered] =
                [(x, y), (y, x)].map(|(x, y)| is_alike || broadcasts_to(y.shape(), x.shape()));
            // The step is joined to one that waits, or else goes to the memory of an operand.
            let claim = |draft: &Self| {
                2 * u8::from(matches!(draft.0, State::Pending(_))) + u8::from(draft.is_owned())
            };
            if is_covered && (!covers || claim(&other) > claim(&self)) {
                return other.take_step(op, Leaf::Array(self), true);
            } else if covers {
                return self.take_step(op, Leaf::Array(other), false);
            }
        }
        Draft::after(|| self.boxed()?.extend_binary(op, &mut other.boxed()?))
    }

    /// `op(self, value)`, or if `reversed`, `op(value, self)`.
    pub fn with_scalar(self, op: Op, value: &Scalar, reversed: bool) -> Self {
        if self.elements().is_some_and(is_immediate) {
            return self.step(op, &Arg::Scalar(*value), reversed);
        } else if self.model().is_some() {
            return self.take_step(op, Leaf::Value(*value), reversed);
        }
        let step = |program: &mut Program, x, []: [_; 0]| {
            let value = program.scalar(*value);
            program.apply(op, if reversed { [value, x] } else { [x, value] })
        };
        Draft::after(|| self.boxed()?.combine(op.name(), [], step))
    }

    /// A step on small operands, of which `other` broadcasts to this one.
    #[inline(always)]
    fn take_step(self, op: Op, other: Leaf<'a>, reversed: bool) -> Self {
        let other = match other {
            Leaf::Array(draft) => match draft.settled() {
                failed @ Draft(State::Failed(_), _) => return failed,
                settled => Leaf::Array(settled),
            },
            value => value,
        };
        let (x, other) = match self.0 {
            State::Pending(pending) => match (pending.join(op, &other, reversed), other) {
                (Some(Joined::InFirst), _) => return pending.into_inner().into_first(),
                (Some(Joined::InOther), Leaf::Array(draft)) => return draft,
                (Some(Joined::New(array)), _) => return Draft::new(State::Owned(array)),
                (_, other) => (pending.into_inner().settle(), other),
            },
            state => (Draft::new(state), other),
        };
        match x.elements() {
            Some(elements) if Pending::suits(op, elements) => Pending::draft(op, x, other, reversed),
            Some(_) => x.step(op, &other.argument(), reversed),
            None => x,
        }
    }

    /// Computes a step on elements that are there.
    #[inline(never)]
    fn step(mut self, op: Op, other: &Arg<'_>, reversed: bool) -> Self {
        if let State::Owned(x) = &mut self.0 {
            return elementwise::absorb(op, x, other, reversed).map_or_else(Draft::failed, |()| self);
        }
        let x = self.elements().expect("the caller has seen them");
        if let Some(result) = elementwise::binary_flat(op, x, other, reversed) {
            return result.into();
        }
        Draft::computed(elementwise::binary(op, x, other, reversed))
    }

    /// Computes a step by [`short`] if it can, or else gives the draft back.
    #[inline(always)]
    pub fn short_step<T: Native>(
        self,
        other: Side<'_, T>,
        function: impl Fn(T, T) -> T,
    ) -> Result<Self, Self> {
        if let State::Owned(mut x) = self.0 {
            let is_done = short::update(x.target(), other, function);
            return if is_done { Ok(Draft::new(State::Owned(x))) } else { Err(Draft::new(State::Owned(x))) };
        }
        let Some(x) = self.elements() else { return Err(self) };
        let Some(result) = short::map(x, other, function) else { return Err(self) };
        let result = Draft::from(result);
        self.discard();
        Ok(result)
    }

    /// Drops the draft, with no call if it only borrows.
    #[inline(always)]
    pub fn discard(self) {
        match self.0 {
            borrowed @ State::Borrowed(_) => std::mem::forget(borrowed),
            State::Owned(array) => drop(array.into_inner()),
            State::View(view) => drop(view),
            other => drop(other),
        }
    }

    /// Whether the result is there, in memory that a step may write over.
    #[inline(always)]
    fn is_owned(&self) -> bool {
        matches!(self.0, State::Owned(_))
    }

    /// The result, in a new array.
    pub fn evaluate(self) -> Result<DynArray> {
        match self.settled().0 {
            State::Owned(array) if array.layout().is_flat() => Ok(array.into_inner()),
            other => Draft::new(other).finish()?.evaluate(),
        }
    }

    /// [`evaluate`](Self::evaluate), with a panic in place of an error, which spares a small result a second move.
    #[track_caller]
    pub fn evaluate_or_panic(self) -> DynArray {
        match self.settled().0 {
            State::Owned(array) if array.layout().is_flat() => array.into_inner(),
            other => match Draft::new(other).evaluate() {
                Ok(array) => array,
                Err(error) => panic!("{error}"),
            },
        }
    }

    /// Writes the result into `target`, broadcasting it.
    pub fn store(self, op: &'static str, mut target: Target<'_>) -> Result<()> {
        if matches!(&self.0, State::Pending(pending) if short::is_allowed(&target) && pending.store(None, target.reborrow()))
        {
            return Ok(());
        }
        let settled = self.settled();
        match settled.elements() {
            Some(source) => elementwise::assign(target, Arg::Array(source)).map_err(|error| error.during(op)),
            None => settled.finish()?.store(op, target),
        }
    }

    /// Replaces `target` with `op(target, self)`.
    pub fn update(self, op: Op, mut target: Target<'a>) -> Result<()> {
        if matches!(&self.0, State::Pending(pending) if short::is_allowed(&target) && pending.store(Some(op), target.reborrow()))
        {
            return Ok(());
        }
        let settled = self.settled();
        match settled.elements() {
            Some(other) => elementwise::update(op, target, &Arg::Array(other), false),
            None => settled.finish()?.update(op, target),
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
            State::Pending(pending) => Draft::boxed_later(pending),
            State::Steps(parts) => Ok(Formula(Node::Steps(parts), PhantomData)),
            State::Failed(error) => Err(error),
        }
    }

    #[inline(never)]
    fn boxed_later(pending: Boxed<Pending>) -> Result<Formula<'a>, Box<Error>> {
        pending.into_inner().settle().boxed()
    }

    #[inline(always)]
    fn after(work: impl FnOnce() -> Extended) -> Self {
        Draft(work().map_or_else(State::Failed, State::Steps), PhantomData)
    }
}
