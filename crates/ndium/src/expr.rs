//! Fused formulas.

use std::fmt;
use std::marker::PhantomData;

use ndium_core::Op;
use ndium_runtime::short::rows::Row;
use ndium_runtime::{Draft, Formula};

use crate::arguments::combine;
use crate::{Array, ArrayRef, Element, Operand, Result};

/// An element-wise formula that has not been computed yet, started by [`lazy`](ArrayRef::lazy).
///
/// It has the operators and element-wise methods of an array, and ends in [`eval`](Self::eval), a
/// reduction, or an assignment. The whole formula then takes one pass over memory, with no temporary
/// arrays. For `f32` and `f64` its elements are the same bits as those of the eager form. `f16` and `bf16`
/// stay in `f32` between steps, and so are more accurate.
///
/// ```
/// use ndium::array;
///
/// let (x, y) = (array![1.0, 2.0, 3.0f64], array![3.0, 2.0, 1.0f64]);
/// assert_eq!((2.0 * x.lazy() + &y).eval(), array![5.0, 6.0, 7.0]);
/// assert_eq!((x.lazy() - &y).square().sum(), 8.0);
///
/// let mut z = x.clone();
/// z -= 0.5 * y.lazy();
/// assert_eq!(z, array![-0.5, 1.0, 2.5]);
/// ```
///
/// A formula grows from an `Expr` on the left of an operator, or from a scalar and an `Expr`. With an
/// array on the left, it is evaluated there and then. One that needs more than 15 different arrays or
/// about 120 steps is evaluated in parts. On up to 16 KiB of host elements each step is computed as it is given, which is
/// quicker there. A mistake in its shapes is reported where it ends.
#[derive(Clone)]
#[must_use = "a formula computes nothing until it is evaluated, reduced or assigned"]
pub struct Expr<'a, T> {
    pub(crate) draft: Draft<'a>,
    element: PhantomData<&'a T>,
}

impl<'a, T: Element> Expr<'a, T> {
    #[inline(always)]
    pub(crate) fn wrap(draft: impl Into<Draft<'a>>) -> Self {
        Expr { draft: draft.into(), element: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn into_formula(self) -> Result<Formula<'a>> {
        self.draft.finish()
    }

    #[inline(always)]
    pub(crate) fn unary<U: Element>(self, op: Op) -> Expr<'a, U> {
        Expr::wrap(self.draft.unary(op))
    }

    #[inline(always)]
    pub(crate) fn binary<U: Element, R: Row>(
        left: impl Operand<T> + 'a,
        right: impl Operand<T> + 'a,
    ) -> Expr<'a, U> {
        Expr::wrap(combine::<T, R, _, _>(left, right))
    }

    /// Computes the formula into a new array.
    ///
    /// # Panics
    /// If its operands do not broadcast together, or are on different devices.
    #[inline(always)]
    #[track_caller]
    pub fn eval(self) -> Array<T> {
        Array::wrap(self.draft.evaluate_or_panic())
    }

    /// [`eval`](Self::eval), with an error in place of a panic.
    pub fn try_eval(self) -> Result<Array<T>> {
        self.draft.evaluate().map(Array::wrap)
    }

    /// The fused form of [`ArrayRef::cast`].
    pub fn cast<U: Element>(self) -> Expr<'a, U> {
        Expr::wrap(self.draft.cast(U::DTYPE))
    }
}

impl<'a> Expr<'a, bool> {
    /// The fused form of [`ArrayRef::select`].
    pub fn select<T: Element>(self, yes: impl Operand<T> + 'a, no: impl Operand<T> + 'a) -> Expr<'a, T> {
        let (yes, no) = (yes.into_part().into_formula(), no.into_part().into_formula());
        Expr::wrap(self.into_formula().and_then(|condition| condition.select(yes?, no?)))
    }
}

impl ArrayRef<bool> {
    /// `yes` where this array is true, and `no` elsewhere. It is NumPy's `where`.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// let x = array![-1.0, 2.0];
    /// assert_eq!(x.gt(0.0).select(&x, 0.0), array![0.0, 2.0]);
    /// ```
    #[doc(alias = "where")]
    #[track_caller]
    pub fn select<T: Element>(&self, yes: impl Operand<T>, no: impl Operand<T>) -> Array<T> {
        self.lazy().select(yes, no).eval()
    }
}

impl<T> fmt::Debug for Expr<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.draft.clone().finish() {
            Ok(formula) => write!(f, "Expr(shape={:?}, dtype={})", formula.shape(), formula.dtype()),
            Err(error) => write!(f, "Expr({error})"),
        }
    }
}
