//! A step that waits for the next, since one pass may do both.

use ndium_core::primitive::Map;
use ndium_core::{Address, DType, Layout, Op, Operand, Scalar};
use ndium_cpu::direct::Rows;
use ndium_cpu::{CPU, memory};

use super::{Draft, State};
use crate::boxed::Boxed;
use crate::dispatch::direct::pitch;
use crate::{Arg, DynArray, DynRef, Target};

/// `op(x, other)`, or if `reversed`, `op(other, x)`. The operands are small, computed and on the host, and the result has
/// the shape of `x`. The lifetimes are left to the draft that holds it.
#[derive(Clone)]
pub(super) struct Pending {
    op: Op,
    x: Draft<'static>,
    other: Leaf<'static>,
    reversed: bool,
}

/// An operand that is computed.
#[derive(Clone)]
pub(super) enum Leaf<'a> {
    Array(Draft<'a>),
    Value(Scalar),
}

fn elements<'d>(draft: &'d Draft<'_>) -> &'d DynRef {
    draft.elements().expect("a leaf is computed")
}

impl Leaf<'_> {
    #[inline(always)]
    pub(super) fn argument(&self) -> Arg<'_> {
        match self {
            Leaf::Array(draft) => Arg::Array(elements(draft)),
            Leaf::Value(value) => Arg::Scalar(*value),
        }
    }
}

impl Pending {
    /// Whether a loop might join `op` on `x` to another step.
    #[inline(always)]
    pub(super) fn suits(op: Op, x: &DynRef) -> bool {
        matches!(op, Op::Add | Op::Subtract | Op::Multiply)
            && matches!(x.dtype(), DType::F32 | DType::F64)
            && x.layout().rank() <= 2
    }

    #[inline(always)]
    pub(super) fn draft<'a>(op: Op, x: Draft<'a>, other: Leaf<'a>, reversed: bool) -> Draft<'a> {
        // SAFETY: only the lifetimes change, and the result keeps them.
        let (x, other) = unsafe {
            std::mem::transmute::<(Draft<'a>, Leaf<'a>), (Draft<'static>, Leaf<'static>)>((x, other))
        };
        Draft::new(State::Pending(Boxed::new(Pending { op, x, other, reversed })))
    }

    /// An array of the result's shape and type.
    #[inline(always)]
    pub(super) fn model(&self) -> &DynRef {
        elements(&self.x)
    }

    /// Computes the step by itself.
    pub(super) fn settle<'a>(self) -> Draft<'a> {
        self.x.step(self.op, &self.other.argument(), self.reversed)
    }

    /// The step as some calls of a loop.
    #[inline(always)]
    fn rows(&self, target: Option<&Operand>) -> Option<Rows> {
        let x = self.model().operand();
        match &self.other {
            Leaf::Value(value) => Rows::find(Map::WithScalar(self.op, value, self.reversed), &[x], target),
            Leaf::Array(y) if self.reversed => {
                Rows::find(Map::Apply(self.op), &[elements(y).operand(), x], target)
            }
            Leaf::Array(y) => Rows::find(Map::Apply(self.op), &[x, elements(y).operand()], target),
        }
    }

    /// Writes the result into a host target, or with `op` makes that `op(target, result)`. It tells whether it could.
    pub(super) fn store(&self, op: Option<Op>, target: Target<'_>) -> bool {
        let out = target.operand();
        let rows = self.rows(Some(out));
        let rows = rows.and_then(|rows| match op {
            Some(op) => rows.then([self.op, op], out, true),
            None => Some(rows),
        });
        // SAFETY: the rows were found for the target, and an operand that overlaps it is the target itself.
        rows.map(|rows| unsafe { rows.run(out.address, pitch(&out.layout)) }).is_some()
    }

    /// `op(result, other)` in one pass, or if `swapped`, `op(other, result)`. `other` is small and on the host.
    ///
    /// The result is in an operand if one can take it, and otherwise new. It is `None` if no loop does both steps.
    pub(super) fn join(&self, op: Op, other: &Leaf<'_>, swapped: bool) -> Option<Joined> {
        let value;
        let third = match other {
            Leaf::Array(draft) => elements(draft).operand(),
            Leaf::Value(scalar) => {
                let address = Address(scalar.as_ptr().cast_mut());
                value = Operand { address, device: CPU, layout: Layout::SCALAR, dtype: scalar.dtype() };
                &value
            }
        };
        let rows = self.rows(None)?.then([self.op, op], third, swapped)?;
        let layout = rows.layout();
        let is_spare =
            |draft: &Draft<'_>| matches!(&draft.0, State::Owned(array) if *array.layout() == layout);
        let row_len = pitch(&layout);
        let (out, joined) = match other {
            _ if is_spare(&self.x) => (self.model().address(), Joined::InFirst),
            Leaf::Array(draft) if is_spare(draft) => (third.address, Joined::InOther),
            _ => {
                let buffer = memory::try_allocate(layout.len() * rows.dtype().size())?;
                // SAFETY: the buffer has room for the results, and gets them below.
                let array = Boxed::new(unsafe { DynArray::from_buffer(buffer, CPU, rows.dtype(), layout) });
                (array.address(), Joined::New(array))
            }
        };
        // SAFETY: the array has the results' layout and type. It is new, or is an operand that only this formula can reach.
        unsafe { rows.run(out, row_len) };
        Some(joined)
    }

    /// The operand whose shape the result has.
    #[inline(always)]
    pub(super) fn into_first<'a>(self) -> Draft<'a> {
        self.x
    }
}

/// Where the result of two steps is.
pub(super) enum Joined {
    InFirst,
    InOther,
    New(Boxed<DynArray>),
}
