//! Element-wise operations of one step. Once planned, none allocates anything but its result.

use ndium_core::layout::broadcasts_to;
use ndium_core::primitive::Map;
use ndium_core::{Address, DType, Device, Layout, Op, Operand, Order, Primitive, Result, Scalar};
use ndium_cpu::CPU;
use ndium_host::interrupt;

use crate::dispatch::direct;
use crate::{DynArray, DynRef, Target, evaluate, measure, short, store};

/// An array, or a value that stands for an array of any shape.
#[derive(Clone, Copy)]
pub enum Arg<'a> {
    /// An array.
    Array(&'a DynRef),
    /// A value.
    Scalar(Scalar),
}

/// Shows `run` the primitive and the inputs for `op(x, other)`, or if `reversed` for `op(other, x)`.
#[inline(always)]
fn with_arguments<R>(
    op: Op,
    x: &DynRef,
    other: &Arg<'_>,
    reversed: bool,
    run: impl FnOnce(Primitive<'_>, &[&DynRef]) -> R,
) -> R {
    match other {
        Arg::Array(other) => {
            run(Primitive::Map(Map::Apply(op)), &if reversed { [*other, x] } else { [x, *other] })
        }
        Arg::Scalar(value) => run(Primitive::Map(Map::WithScalar(op, value, reversed)), &[x]),
    }
}

/// `op(x)`.
pub fn unary(op: Op, x: &DynRef) -> Result<DynArray> {
    evaluate(op.name(), Primitive::Map(Map::Apply(op)), &[x])
}

/// Whether the result of `op` can take the place of `x`. An array with gaps is not reused, so that a result is always dense.
#[inline(always)]
pub(crate) fn is_reusable(op: Op, x: &DynRef) -> bool {
    op.result(x.dtype()) == Some(x.dtype()) && x.layout().is_flat()
}

/// [`unary`], written over `x` if the result has its type.
pub fn unary_reusing(op: Op, mut x: DynArray) -> Result<DynArray> {
    if !is_reusable(op, &x) {
        return unary(op, &x);
    }
    update_unary(op, x.target()).map(|()| x)
}

/// `target = op(target)`.
pub(crate) fn update_unary(op: Op, target: Target<'_>) -> Result<()> {
    store(op.name(), Primitive::Map(Map::Apply(op)), &[target.elements()], target).map(drop)
}

/// `op(x, other)` with broadcasting, or if `reversed`, `op(other, x)`.
pub fn binary(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Result<DynArray> {
    with_arguments(
        op,
        x,
        other,
        reversed,
        #[inline(always)]
        |primitive, inputs| evaluate(op.name(), primitive, inputs),
    )
}

/// `op(a, b)` with broadcasting.
pub fn of_arrays(op: Op, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    binary(op, a, &Arg::Array(b), false)
}

/// [`binary`], with a panic in place of an error.
///
/// Each path builds the array where the caller wants it. Moving it out of a `Result` would take as long as a hundred elements do.
#[inline(never)]
#[track_caller]
pub fn binary_or_panic(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> DynArray {
    #[inline(never)]
    #[track_caller]
    #[expect(clippy::redundant_closure, reason = "only a closure can be told to inline")]
    fn by_rows(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> DynArray {
        if let Some(result) = with_host_map(
            op,
            x,
            other,
            reversed,
            #[inline(always)]
            |map, inputs| direct::map_rows(map, inputs),
        ) {
            return result;
        }
        match binary(op, x, other, reversed) {
            Ok(result) => result,
            Err(error) => panic!("{error}"),
        }
    }
    if let Some(result) = binary_flat(op, x, other, reversed) {
        return result;
    }
    by_rows(op, x, other, reversed)
}

/// [`binary`], if it may bypass `dispatch` and the operands are contiguous alike.
#[inline(always)]
#[expect(clippy::redundant_closure, reason = "only a closure can be told to inline")]
pub(crate) fn binary_flat(op: Op, x: &DynRef, other: &Arg<'_>, reversed: bool) -> Option<DynArray> {
    with_host_map(
        op,
        x,
        other,
        reversed,
        #[inline(always)]
        |map, inputs| direct::map_flat(map, inputs),
    )
}

/// Shows `run` the map and its inputs, if they may bypass `dispatch`.
#[inline(always)]
fn with_host_map<R>(
    op: Op,
    x: &DynRef,
    other: &Arg<'_>,
    reversed: bool,
    run: impl Fn(Map<'_>, &[&Operand]) -> Option<R>,
) -> Option<R> {
    match other {
        _ if !short::is_allowed(x) => None,
        Arg::Array(y) if y.device() != CPU => None,
        Arg::Array(y) => run(
            Map::Apply(op),
            &if reversed { [y.operand(), x.operand()] } else { [x.operand(), y.operand()] },
        ),
        Arg::Scalar(value) => run(Map::WithScalar(op, value, reversed), &[x.operand()]),
    }
}

/// [`binary`], written over `x` if the result has its type and shape.
pub fn binary_reusing(op: Op, mut x: DynArray, other: &Arg<'_>, reversed: bool) -> Result<DynArray> {
    absorb(op, &mut x, other, reversed).map(|()| x)
}

/// [`binary_reusing`] for an array that stays where it is.
pub fn absorb(op: Op, x: &mut DynArray, other: &Arg<'_>, reversed: bool) -> Result<()> {
    if is_reusable(op, x) && !matches!(other, Arg::Array(other) if !broadcasts_to(other.shape(), x.shape())) {
        return update(op, x.target(), other, reversed);
    }
    binary(op, x, other, reversed).map(|result| *x = result)
}

/// `target = op(target, other)`, or if `reversed`, `target = op(other, target)`.
pub fn update(op: Op, target: Target<'_>, other: &Arg<'_>, reversed: bool) -> Result<()> {
    let is_flat = match other {
        Arg::Array(other) => other.layout().is_flat_like(target.layout()),
        Arg::Scalar(_) => target.layout().is_flat(),
    };
    let by_rows = |map: Map<'_>, inputs: &[&Operand]| direct::map_rows_into(map, inputs, target.operand());
    if !is_flat && with_host_map(op, &target, other, reversed, by_rows).is_some() {
        return Ok(());
    }
    with_arguments(
        op,
        target.elements(),
        other,
        reversed,
        #[inline(always)]
        |primitive, inputs| store(op.name(), primitive, inputs, target).map(drop),
    )
}

/// `op` on single values of one type, with the bits that arrays get. An operation of one argument ignores the second.
#[inline]
pub fn of_values(op: Op, [first, second]: &[Scalar; 2]) -> Result<Scalar> {
    let address = Address(first.as_ptr().cast_mut());
    let first = Operand { address, device: CPU, layout: Layout::SCALAR, dtype: first.dtype() };
    let map = if op.arity() == 1 { Map::Apply(op) } else { Map::WithScalar(op, second, false) };
    // SAFETY: the operand is the borrowed value.
    measure(op.name(), Primitive::Map(map), &[unsafe { DynRef::of(&first) }])
}

/// Writes `source` converted to `dtype`.
fn write(op: &'static str, target: Target<'_>, source: &Arg<'_>, dtype: DType) -> Result<()> {
    // An operation may be a great many copies, each too small for a checkpoint of its own.
    interrupt::checkpoint();
    match source {
        Arg::Array(x) => store(op, Primitive::Map(Map::Cast(dtype)), &[x], target).map(drop),
        Arg::Scalar(value) if value.dtype() == dtype => {
            store(op, Primitive::Map(Map::Fill(value)), &[], target).map(drop)
        }
        Arg::Scalar(value) => crate::Formula::from(*value).cast(dtype)?.store(op, target),
    }
}

/// Copies `source` into `target`, broadcasting it.
pub fn assign(target: Target<'_>, source: Arg<'_>) -> Result<()> {
    let dtype = match source {
        Arg::Array(x) => x.dtype(),
        Arg::Scalar(value) => value.dtype(),
    };
    write("assign", target, &source, dtype)
}

/// [`assign`], converting to the target's type.
pub fn assign_cast(target: Target<'_>, source: Arg<'_>) -> Result<()> {
    let dtype = target.dtype();
    write("assign", target, &source, dtype)
}

/// A copy with elements of `dtype`, laid out like `x`.
pub fn cast(x: &DynRef, dtype: DType) -> Result<DynArray> {
    evaluate("cast", Primitive::Map(Map::Cast(dtype)), &[x])
}

/// `x` with elements of `dtype`, copied only if it has others.
#[inline]
pub fn into_dtype(x: DynArray, dtype: DType) -> Result<DynArray> {
    if x.dtype() == dtype { Ok(x) } else { cast(&x, dtype) }
}

/// A dense copy, laid out like `x`.
#[inline]
pub fn copy(x: &DynRef) -> Result<DynArray> {
    cast(x, x.dtype())
}

/// A dense copy in `order`.
pub fn to_order(x: &DynRef, order: Order) -> Result<DynArray> {
    filled("to_order", x.device(), x.shape(), order, x.dtype(), &Arg::Array(x))
}

/// A new array with `value` everywhere.
pub fn full(
    op: &'static str,
    device: Device,
    shape: &[usize],
    order: Order,
    value: Scalar,
) -> Result<DynArray> {
    filled(op, device, shape, order, value.dtype(), &Arg::Scalar(value))
}

#[inline(always)]
fn filled(
    op: &'static str,
    device: Device,
    shape: &[usize],
    order: Order,
    dtype: DType,
    source: &Arg<'_>,
) -> Result<DynArray> {
    // SAFETY: every element is written, and on failure the array is dropped.
    let mut array = unsafe { DynArray::uninit(device, dtype, Layout::dense(op, shape, order)?)? };
    write(op, array.target(), source, dtype)?;
    Ok(array)
}

/// A host array with no axes, which holds `value`.
#[inline]
pub fn scalar(value: Scalar) -> Result<DynArray> {
    // SAFETY: the array has room for one element, which the value starts with.
    unsafe {
        let output = DynArray::uninit(CPU, value.dtype(), Layout::SCALAR)?;
        output.address().0.copy_from_nonoverlapping(value.as_ptr(), value.dtype().size());
        Ok(output)
    }
}
