//! The other side of an element-wise operation.

use ndium_core::Scalar;
use ndium_runtime::short::Side;
use ndium_runtime::{Arg, Draft, DynArray, DynView, Formula};

use super::Sealed;
use crate::{Array, ArrayRef, Element, Expr, Result, View, ViewMut};

/// What can stand beside an array of `T`: a `T`, any array or view of them, or an [`Expr`].
///
/// Shapes broadcast as in NumPy: they are lined up at their last axes, and an axis that is missing
/// or of extent 1 is repeated. Element types are never converted behind your back.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be combined with an array of `{T}`",
    note = "both sides must have one element type: convert an array with `.cast()`, or a number with `as`"
)]
pub trait Operand<T>: Sized + Sealed<T> {
    /// Being constants, these spare the user's crate the compiling of loops that cannot run.
    #[doc(hidden)]
    const IS_VALUE: bool = false;
    #[doc(hidden)]
    const IS_OWNED: bool = false;

    #[doc(hidden)]
    fn into_part<'a>(self) -> Part<'a>
    where
        Self: 'a;

    /// The operand, unless it has yet to be computed.
    #[doc(hidden)]
    fn computed(&self) -> Option<Side<'_, T>>;

    /// The operand, if it is an array whose memory can take a result.
    #[doc(hidden)]
    #[inline(always)]
    fn owned(&mut self) -> Option<&mut Array<T>> {
        None
    }

    /// That array.
    #[doc(hidden)]
    fn into_owned(self) -> Array<T> {
        unreachable!("the operand is not an array")
    }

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
    ($($($type:ty),+ => |$operand:ident| $part:expr, $computed:expr, $draft:expr, $more:tt)+) => {$($(
        operands!(@ $type, $operand, $part, $computed, $draft, $more);
    )+)+};
    (@ $type:ty, $operand:ident, $part:expr, $computed:expr, $draft:expr, {$($more:tt)*}) => {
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
            fn computed(&self) -> Option<Side<'_, T>> {
                let $operand = self;
                $computed
            }

            #[inline(always)]
            fn into_draft<'a>(self) -> Draft<'a>
            where
                Self: 'a,
            {
                let $operand = self;
                $draft
            }

            $($more)*
        }
    };
}

operands! {
    T => |value| Part::Borrowed(Arg::Scalar(Scalar::new(value))), Some(Side::Value(*value)),
        Ok(Scalar::new(value).into()).into(), { const IS_VALUE: bool = true; }
    &ArrayRef<T>, &Array<T>, &View<'_, T>, &ViewMut<'_, T> =>
        |elements| Part::Borrowed(Arg::Array(&elements.raw)), Some(Side::Array(&elements.raw)), Draft::of(&elements.raw), {}
    View<'_, T> => |view| Part::View(view.raw.into_inner()), Some(Side::Array(&view.raw)), view.raw.into_inner().into(), {}
    Expr<'_, T> => |expr| Part::Formula(expr.into_formula()), expr.draft.elements().map(Side::Array), expr.draft, {}
    Array<T> => |array| Part::Owned(array.raw), Some(Side::Array(&array.raw)), Draft::owning(array.raw), {
        const IS_OWNED: bool = true;

        #[inline(always)]
        fn owned(&mut self) -> Option<&mut Array<T>> {
            Some(self)
        }

        #[inline(always)]
        fn into_owned(self) -> Array<T> {
            self
        }
    }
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
}
