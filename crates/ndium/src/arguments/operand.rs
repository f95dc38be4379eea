//! The other side of an element-wise operation.

use ndium_core::{Op, Scalar};
use ndium_runtime::{Arg, Draft, DynArray, DynRef, DynView, Formula, Target, elementwise};

use super::Sealed;
use crate::{Array, ArrayRef, Element, Expr, OrPanic, Result, View, ViewMut};

/// What can stand beside an array of `T`: a `T`, any array or view of them, or an [`Expr`].
///
/// Shapes broadcast as in NumPy: they are lined up at their last axes, and an axis that is missing
/// or of extent 1 is repeated. Element types are never converted behind your back.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with an array of `{T}`",
    note = "both sides must have one element type: convert an array with `.cast()`, or a number with `as`"
)]
pub trait Operand<T>: Sized + Sealed<T> {
    #[doc(hidden)]
    fn into_part<'a>(self) -> Part<'a>
    where
        Self: 'a;

    /// The operand, if it is computed and has no memory to give away.
    #[doc(hidden)]
    fn borrowed(&self) -> Option<Arg<'_>>;

    #[doc(hidden)]
    fn into_draft<'a>(self) -> Draft<'a>
    where
        Self: 'a;
}

/// An operand with its type erased.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub enum Part<'a> {
    Borrowed(Arg<'a>),
    View(DynView<'a>),
    Owned(DynArray),
    Formula(Result<Formula<'a>>),
}

macro_rules! operands {
    ($($($type:ty),+ => |$operand:ident| $part:expr, $borrowed:expr, $draft:expr;)+) => {$($(
        impl<T: Element> Sealed<T> for $type {}

        impl<T: Element> Operand<T> for $type {
            #[inline(always)]
            fn into_part<'a>(self) -> Part<'a>
            where
                Self: 'a,
            {
                let $operand = self;
                $part
            }

            #[inline(always)]
            #[allow(unused_variables)]
            fn borrowed(&self) -> Option<Arg<'_>> {
                let $operand = self;
                $borrowed
            }

            #[inline(always)]
            fn into_draft<'a>(self) -> Draft<'a>
            where
                Self: 'a,
            {
                let $operand = self;
                $draft
            }
        }
    )+)+};
}

operands! {
    T => |value| Part::Borrowed(Arg::Scalar(Scalar::new(value))), Some(Arg::Scalar(Scalar::new(*value))),
        Ok(Scalar::new(value).into()).into();
    &ArrayRef<T>, &Array<T>, &View<'_, T>, &ViewMut<'_, T> =>
        |elements| Part::Borrowed(Arg::Array(&elements.raw)), Some(Arg::Array(&elements.raw)), Draft::of(&elements.raw);
    View<'_, T> => |view| Part::View(view.raw), Some(Arg::Array(&view.raw)), Ok(view.raw.into()).into();
    Array<T> => |array| Part::Owned(array.raw), None, Ok(array.raw.into()).into();
    Expr<'_, T> => |expr| Part::Formula(expr.into_formula()), None, expr.draft;
}

impl<'a> Part<'a> {
    #[inline(always)]
    pub(crate) fn into_formula(self) -> Result<Formula<'a>> {
        match self {
            Part::Borrowed(Arg::Scalar(value)) => Ok(value.into()),
            Part::Borrowed(Arg::Array(elements)) => Ok(elements.lazy()),
            Part::View(view) => Ok(view.into()),
            Part::Owned(array) => Ok(array.into()),
            Part::Formula(formula) => formula,
        }
    }

    /// The operand as it is, unless it has yet to be computed.
    #[inline(always)]
    pub(crate) fn computed(&self) -> Option<Arg<'_>> {
        match self {
            Part::Borrowed(argument) => Some(*argument),
            Part::View(view) => Some(Arg::Array(view)),
            Part::Owned(array) => Some(Arg::Array(array)),
            Part::Formula(_) => None,
        }
    }

    /// `target = op(target, self)`.
    fn update(self, op: Op, target: Target<'_>) -> Result<()> {
        match self.computed() {
            Some(other) => elementwise::update(op, target, &other, false),
            None => self.into_formula()?.update(op, target),
        }
    }

    /// `target = self`.
    pub(crate) fn store(self, op: &'static str, target: Target<'_>) -> Result<()> {
        match self.computed() {
            Some(source) => elementwise::assign(target, source).map_err(|error| error.during(op)),
            None => self.into_formula()?.store(op, target),
        }
    }
}

/// `op(left, right)`, in the memory of an owned operand if that has the result's shape.
#[inline(always)]
#[track_caller]
pub(crate) fn apply<T, U: Element>(op: Op, left: impl Operand<T>, right: impl Operand<T>) -> Array<U> {
    match (&left.borrowed(), &right.borrowed()) {
        (Some(Arg::Array(left)), Some(right)) => borrowed(op, left, right, false),
        (Some(left), Some(Arg::Array(right))) => borrowed(op, right, left, true),
        _ => Array::wrap(general(op, left.into_part(), right.into_part()).or_panic()),
    }
}

/// `target = op(target, right)`.
#[inline(always)]
pub(crate) fn update<T>(op: Op, target: Target<'_>, right: impl Operand<T>) -> Result<()> {
    match &right.borrowed() {
        Some(right) => elementwise::update(op, target, right, false),
        None => right.into_part().update(op, target),
    }
}

/// The whole of a small `&a + &b`. It returns the final type, so that the array is built where it stays.
#[inline(never)]
#[track_caller]
fn borrowed<U: Element>(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Array<U> {
    Array::wrap(elementwise::binary_inlined(op, x, other, reversed).or_panic())
}

fn general(op: Op, left: Part<'_>, right: Part<'_>) -> Result<DynArray> {
    // The main operand is the larger owned one.
    let claim =
        |part: &Part<'_>| if let Part::Owned(array) = part { Some(array.layout().len()) } else { None };
    if left.computed().is_none() || right.computed().is_none() {
        return left.into_formula()?.binary(op, right.into_formula()?)?.evaluate();
    }
    let reversed = claim(&right) > claim(&left);
    let (main, other) = if reversed { (right, left) } else { (left, right) };
    let other = other.computed().expect("neither is a formula");
    match main {
        Part::Owned(x) => elementwise::binary_reusing(op, x, &other, reversed),
        _ => unreachable!("one operand is an owned array, or `apply` would not have come here"),
    }
}
