//! Eager element-wise operations. None allocates anything but its result.

use ndium_core::layout::{broadcast_shapes, broadcasts_to};
use ndium_core::{DType, Layout, Op, Order, Program, Result, Scalar, Value};
use smallvec::SmallVec;

pub use crate::launch::of_values;
use crate::launch::{Shortcut, Work};
use crate::{DynArray, DynRef, Target};

/// An array, or a value that stands for an array of any shape.
#[derive(Clone, Copy)]
pub enum Arg<'a> {
    /// An array.
    Array(&'a DynRef),
    /// A value.
    Scalar(Scalar),
}

impl Arg<'_> {
    #[inline]
    fn shape(&self) -> &[usize] {
        match self {
            Arg::Array(array) => array.shape(),
            Arg::Scalar(_) => &[],
        }
    }
}

/// A program of one operation, built on the stack.
#[derive(Default)]
struct Single<'a> {
    program: Program,
    inputs: SmallVec<[&'a DynRef; 3]>,
}

impl<'a> Single<'a> {
    #[inline]
    fn read(&mut self, argument: Arg<'a>) -> Value {
        match argument {
            Arg::Scalar(value) => self.program.scalar(value),
            Arg::Array(array) => {
                self.inputs.push(array);
                self.program.input(self.inputs.len() - 1, array.dtype())
            }
        }
    }

    /// Ends the program with `op` on `x` and, if it takes two arguments, on `other`.
    #[inline]
    fn apply(&mut self, op: Op, x: &'a DynRef, other: Arg<'a>, reversed: bool) -> Result<Work<'_>> {
        let value = if op.arity() == 1 {
            let x = self.read(Arg::Array(x));
            self.program.unary(op, x)?
        } else {
            let (a, b) = if reversed { (other, Arg::Array(x)) } else { (Arg::Array(x), other) };
            let (a, b) = (self.read(a), self.read(b));
            self.program.binary(op, a, b)?
        };
        Ok(self.finish(op.name(), value, value.dtype()))
    }

    #[inline]
    fn convert(&mut self, op: &'static str, source: Arg<'a>, dtype: Option<DType>) -> Work<'_> {
        let value = self.read(source);
        self.finish(op, value, dtype.unwrap_or(value.dtype()))
    }

    #[inline]
    fn finish(&mut self, op: &'static str, value: Value, dtype: DType) -> Work<'_> {
        self.program.finish(value, dtype);
        Work { op, program: &self.program, inputs: &self.inputs }
    }
}

/// `op(x)`.
#[inline]
pub fn unary(op: Op, x: &DynRef) -> Result<DynArray> {
    binary(op, x, &Arg::Array(x), false)
}

/// [`unary`], written over `x` if the result has its type.
pub fn unary_reusing(op: Op, x: DynArray) -> Result<DynArray> {
    let ignored = Arg::Scalar(Scalar::zero(x.dtype()));
    binary_reusing(op, x, &ignored, false)
}

/// `op(x, other)` with broadcasting, or if `reversed`, `op(other, x)`.
pub fn binary(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Result<DynArray> {
    binary_contiguous(op, x, other, reversed).map_or_else(|| binary_planned(op, x, other, reversed), Ok)
}

/// [`binary`], if the operands are on the host and contiguous alike, and nothing goes wrong.
///
/// It is for a front to inline, so that a small result is built in place and never moved.
#[inline(always)]
pub fn binary_contiguous(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Option<DynArray> {
    Shortcut::find(op, x, other, reversed)?.evaluate()
}

fn binary_planned(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Result<DynArray> {
    let shapes = if reversed { [other.shape(), x.shape()] } else { [x.shape(), other.shape()] };
    let shape = broadcast_shapes(op.name(), &shapes)?;
    Single::default().apply(op, x, *other, reversed)?.evaluate(&shape)
}

/// [`binary`], written over `x` if the result has its type and shape.
pub fn binary_reusing(op: Op, mut x: DynArray, other: &Arg<'_>, reversed: bool) -> Result<DynArray> {
    let fits = broadcasts_to(other.shape(), x.shape());
    // An array with gaps is not reused, so that a result is always dense.
    if fits && op.result(x.dtype()) == Some(x.dtype()) && x.layout().is_flat() {
        update(op, x.target(), other, reversed)?;
        Ok(x)
    } else {
        binary(op, &x, other, reversed)
    }
}

/// `target = op(target, other)`, or if `reversed`, `target = op(other, target)`.
pub fn update(op: Op, target: Target<'_>, other: &Arg<'_>, reversed: bool) -> Result<()> {
    if Shortcut::update(op, &target, other, reversed) {
        return Ok(());
    }
    Single::default().apply(op, target.elements(), *other, reversed)?.store(target)
}

/// Copies `source` into `target`, broadcasting it.
pub fn assign(target: Target<'_>, source: Arg<'_>) -> Result<()> {
    Single::default().convert("assign", source, None).store(target)
}

/// [`assign`], converting to the target's type.
pub fn assign_cast(target: Target<'_>, source: Arg<'_>) -> Result<()> {
    Single::default().convert("assign", source, Some(target.dtype())).store(target)
}

/// `y += alpha * x`, for any layouts and numeric type.
pub(crate) fn axpy(alpha: Scalar, x: &DynRef, y: Target<'_>) -> Result<()> {
    let mut single = Single::default();
    let [alpha, x, old] =
        [Arg::Scalar(alpha), Arg::Array(x), Arg::Array(y.elements())].map(|arg| single.read(arg));
    let new = single
        .program
        .binary(Op::Multiply, alpha, x)
        .and_then(|step| single.program.binary(Op::Add, step, old));
    single.finish("axpy", new.map_err(|error| error.during("axpy"))?, y.dtype()).store(y)
}

/// A copy with elements of `dtype`, laid out like `x`.
pub fn cast(x: &DynRef, dtype: DType) -> Result<DynArray> {
    let mut single = Single::default();
    let work = single.convert("cast", Arg::Array(x), Some(dtype));
    if x.layout().is_flat() {
        work.evaluate_as(x.device(), x.layout().clone())
    } else {
        work.evaluate(x.shape())
    }
}

/// `x` with elements of `dtype`, copied only if it has others.
pub fn into_dtype(x: DynArray, dtype: DType) -> Result<DynArray> {
    if x.dtype() == dtype { Ok(x) } else { cast(&x, dtype) }
}

/// A dense copy, laid out like `x`.
pub fn copy(x: &DynRef) -> Result<DynArray> {
    cast(x, x.dtype())
}

/// A dense copy in `order`.
pub fn to_order(x: &DynRef, order: Order) -> Result<DynArray> {
    let layout = Layout::dense("to_order", x.shape(), order)?;
    Single::default().convert("to_order", Arg::Array(x), None).evaluate_as(x.device(), layout)
}

/// A new array with `value` everywhere.
pub(crate) fn fill(device: ndium_core::Device, layout: Layout, value: Scalar) -> Result<DynArray> {
    Single::default().convert("full", Arg::Scalar(value), None).evaluate_as(device, layout)
}
