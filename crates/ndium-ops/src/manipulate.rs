//! New arrays that join, repeat or shift the elements of others.

use ndium_core::layout::{AxisSet, INFER, Index, MAX_ELEMENTS, PerAxis, resolve_axis};
use ndium_core::primitive::Fused;
use ndium_core::{DType, Error, Layout, Op, Order, Primitive, Reduction, Result};
use ndium_host::{interrupt, shortage};
use ndium_runtime::memory::lacking;
use ndium_runtime::{Blank, offer, short};

use crate::reduce::{self, Statistic};
use crate::take::{out_of_range, widened};
use crate::{Arg, DynArray, DynRef, DynView, Formula, create, elementwise, scan};

/// The `parts` one after another along `axis`, converted to `dtype`.
pub fn concat(op: &'static str, parts: &[DynView<'_>], axis: i128, dtype: DType) -> Result<DynArray> {
    let first = parts.first().ok_or_else(|| Error::argument(op, "there are no arrays to join"))?;
    let axis = resolve_axis(op, axis, first.shape())?;
    if axis == 0
        && first.dtype() == dtype
        && let Some(whole) = short::concat(parts.iter().map(|part| &**part))
    {
        return Ok(whole);
    }
    let mut shape = PerAxis::from(first.shape());
    shape[axis] = 0;
    for (number, part) in parts.iter().enumerate() {
        first.device().expect(op, part.device())?;
        let agrees = |i: usize| i == axis || part.shape()[i] == shape[i];
        if part.layout().rank() != shape.len() || !(0..shape.len()).all(agrees) {
            let problem = format!("arrays 0 and {number} may differ along axis {axis} alone");
            return Err(Error::shape(op, problem, &[first.shape(), part.shape()]));
        }
        shape[axis] = shape[axis].saturating_add(part.shape()[axis]);
    }
    // Along the first axis the parts are plain copies, which nothing improves on.
    if axis > 0
        && parts.iter().all(|part| part.dtype() == dtype)
        && let Some(whole) = offer(
            op,
            Primitive::Fused(Fused::Concat(axis)),
            &parts.iter().map(|part| &**part).collect::<PerAxis<_>>(),
        )?
    {
        return Ok(whole);
    }
    DynArray::build(first.device(), dtype, Layout::dense(op, &shape, Order::C)?, |whole| {
        let rest = parts.iter().try_fold(whole, |rest, part| {
            let (piece, rest) = rest.split_at(axis, part.shape()[axis])?;
            piece.assign(Arg::Array(part)).map(|_| rest)
        });
        rest.map(drop)
    })
}

/// The `parts` side by side along a new `axis`, converted to `dtype`.
pub fn stack(parts: &[DynView<'_>], axis: i128, dtype: DType) -> Result<DynArray> {
    const OP: &str = "stack";
    if let Some(number) = parts.iter().position(|part| part.shape() != parts[0].shape()) {
        let problem = format!("arrays 0 and {number} differ in shape");
        return Err(Error::shape(OP, problem, &[parts[0].shape(), parts[number].shape()]));
    }
    let mut expanded = room(parts.len())?;
    for part in parts {
        interrupt::checkpoint();
        expanded.push(part.view().expand_dims(axis).map_err(|error| error.during(OP))?);
    }
    concat(OP, &expanded, axis, dtype)
}

/// A copy in which each axis of `x` is merged with a new one that repeats it. Each of `axes` is an extent
/// of `x` and a count. With `each`, positions repeat one by one, and otherwise the axis does as a whole.
fn repeated(op: &'static str, x: &DynRef, axes: &[(usize, usize)], each: bool) -> Result<DynArray> {
    let shape: PerAxis<_> = axes.iter().map(|&(extent, count)| extent.saturating_mul(count)).collect();
    if Layout::dense(op, &shape, Order::C)?.is_empty() {
        return create::zeros(op, x.device(), &shape, x.dtype());
    }
    let split = |&(extent, count): &(usize, usize)| {
        if each { [(extent, extent), (1, count)] } else { [(1, count), (extent, extent)] }
    };
    let (narrow, wide): (PerAxis<_>, PerAxis<_>) =
        axes.iter().flat_map(split).filter(|axis| axis.1 > 1).unzip();
    let stretched = x.view().reshape(&narrow)?.broadcast_to(&wide).map_err(|error| error.during(op))?;
    elementwise::to_order(&stretched, Order::C)?.reshape(&shape)
}

/// Copies of `x` side by side, `counts[i]` of them along axis `i`. The two are lined up at their ends.
pub fn tile(x: &DynRef, counts: &[usize]) -> Result<DynArray> {
    let from_end = |list: &[usize], i: usize| list.iter().rev().nth(i).copied().unwrap_or(1);
    let positions = (0..counts.len().max(x.layout().rank())).rev();
    let axes: PerAxis<_> = positions.map(|i| (from_end(x.shape(), i), from_end(counts, i))).collect();
    repeated("tile", x, &axes, false)
}

/// Each position along `axis`, `count` times in a row.
pub fn repeat(x: &DynRef, count: usize, axis: i128) -> Result<DynArray> {
    let mut axes: PerAxis<_> = x.shape().iter().map(|&extent| (extent, 1)).collect();
    axes[resolve_axis("repeat", axis, x.shape())?].1 = count;
    repeated("repeat", x, &axes, true)
}

/// Each position along `axis`, as many times in a row as its element of `counts` says.
pub fn repeat_by(x: &DynRef, counts: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "repeat";
    let extent = x.shape()[resolve_axis(OP, axis, x.shape())?];
    x.device().expect(OP, counts.device())?;
    let counts = widened(OP, counts)?.broadcast_to(&[extent]).map_err(|_| {
        Error::shape(OP, format!("there must be one count, or {extent}"), &[x.shape(), counts.shape()])
    })?;
    if let Some(count) = out_of_range(&counts, 0, MAX_ELEMENTS)? {
        return Err(Error::argument(OP, format!("an element cannot be repeated {count} times")));
    }
    // A sum of floats cannot wrap, and is exact for any length that fits in memory.
    let total = reduce::whole_formula(Statistic::Sum, Formula::from(counts.view()).cast(DType::F64)?)?;
    let positions = create::numbers(OP, x.device(), &[total.get::<f64>() as usize])?;
    let ends = scan::cumulative(Reduction::Sum, &counts, 0, DType::I64, false)?;
    crate::take(x, &*crate::search::searchsorted(&ends, &positions, true)?, axis)
        .map_err(|error| error.during(OP))
}

/// The positions along each axis moved on by its shift, with those that pass the end put first.
/// `shifts` has pairs of an axis and a shift, which add up if an axis comes twice.
pub fn roll(x: &DynRef, shifts: &[(i128, i128)]) -> Result<DynArray> {
    const OP: &str = "roll";
    let mut totals = PerAxis::from_elem(0, x.layout().rank());
    for &(axis, shift) in shifts {
        let axis = resolve_axis(OP, axis, x.shape())?;
        let extent = x.shape()[axis].max(1);
        totals[axis] = (totals[axis] + shift.rem_euclid(extent as i128) as usize) % extent;
    }
    let layout = Layout::for_result(x.shape(), AxisSet::default(), [x.layout()].into_iter());
    let shifts = if x.layout().is_empty() { &[][..] } else { &totals };
    DynArray::build(x.device(), x.dtype(), layout, |rolled| copy_rolled(x.view(), rolled, shifts))
}

/// Swaps the two pieces of the last axis that `shifts` moves, and leaves the earlier axes to each piece.
fn copy_rolled(from: DynView<'_>, to: Blank<'_>, shifts: &[usize]) -> Result<()> {
    let Some(axis) = shifts.iter().rposition(|&shift| shift != 0) else {
        return to.assign(Arg::Array(&from)).map(drop);
    };
    let (extent, shift) = (from.shape()[axis], shifts[axis]);
    let piece = |start, end| from.clone().slice_axis("roll", axis as i128, Index::between(start, end));
    let (front, back) = to.split_at(axis, shift)?;
    copy_rolled(piece(extent - shift, extent)?, front, &shifts[..axis])?;
    copy_rolled(piece(0, extent - shift)?, back, &shifts[..axis])
}

/// The differences between neighbours along `axis`, taken `order` times over. For `bool`, whether they differ.
pub fn diff(x: &DynRef, order: usize, axis: i128) -> Result<DynArray> {
    const OP: &str = "diff";
    let extent = x.shape()[resolve_axis(OP, axis, x.shape())?];
    let op = if x.dtype() == DType::Bool { Op::NotEqual } else { Op::Subtract };
    if order == 0 || order >= extent || x.layout().is_empty() {
        let rest = Index::between(0, extent.saturating_sub(order));
        return elementwise::copy(&*x.view().slice_axis(OP, axis, rest)?);
    }
    let step = |x: &DynRef, len: usize| {
        let [later, earlier] =
            [1, 0].map(|start| x.view().slice_axis(OP, axis, Index::between(start, start + len)));
        elementwise::of_arrays(op, &*later?, &*earlier?)
    };
    (extent - order..extent - 1).rev().try_fold(step(x, extent - 1)?, |x, len| step(&x, len))
}

/// Each of the `vectors`, repeated along the axes of the others. Vector `i` varies along axis `i`.
pub fn meshgrid<'a>(vectors: &[DynView<'a>]) -> Result<Vec<DynView<'a>>> {
    const OP: &str = "meshgrid";
    let shape: PerAxis<_> = vectors.iter().map(|vector| vector.layout().len()).collect();
    Layout::dense(OP, &shape, Order::C)?;
    let stretched = |(axis, vector): (usize, &DynView<'a>)| {
        let mut alone = PerAxis::from_elem(1, shape.len());
        alone[axis] = INFER;
        vector.clone().reshape(&alone)?.broadcast_to(&shape)
    };
    vectors.iter().enumerate().map(stretched).collect()
}

/// `count` pieces along `axis`, as equal as can be, with the longer ones first.
pub fn split(x: DynView<'_>, axis: i128, count: usize) -> Result<Vec<DynView<'_>>> {
    const OP: &str = "split";
    let extent = x.shape()[resolve_axis(OP, axis, x.shape())?];
    if count == 0 {
        return Err(Error::argument(OP, "there cannot be 0 pieces"));
    }
    let mut pieces = room(count)?;
    let edge = |piece: usize| piece * (extent / count) + piece.min(extent % count);
    for piece in 0..count {
        pieces.push(x.clone().slice_axis(OP, axis, Index::between(edge(piece), edge(piece + 1)))?);
    }
    Ok(pieces)
}

/// An empty list with room for `len` views, which can take far more memory than their elements.
pub fn room<T>(len: usize) -> Result<Vec<T>> {
    shortage::room(len).map_err(lacking)
}
