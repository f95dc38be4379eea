//! Sorting, selecting, and searching what is sorted.
//!
//! The order is that of [`Sort`]: zeros are equal, and NaN is above everything.

use ndium_core::layout::{Index, resolve_axis};
use ndium_core::primitive::{Answer, Fused, Sort};
use ndium_core::{Error, Primitive, Result};
use ndium_runtime::{Several, dispatch, evaluate};

use crate::transfer::contiguous;
use crate::{DynArray, DynRef, take_along_axis};

/// The elements sorted along `axis`. Equal ones keep their order, whichever the direction.
pub fn sort(x: &DynRef, axis: i128, descending: bool) -> Result<DynArray> {
    along("sort", x, axis, descending, false, &[])
}

/// The indices along `axis` that [`sort`] takes its elements from.
pub fn argsort(x: &DynRef, axis: i128, descending: bool) -> Result<DynArray> {
    along("argsort", x, axis, descending, true, &[])
}

/// A copy in which each of the `ranks` along `axis` holds what [`sort`] puts there, with nothing greater before it
/// and nothing less after. With `indices`, it has where those elements are in `x`.
pub fn partition(x: &DynRef, ranks: &[i128], axis: i128, indices: bool) -> Result<DynArray> {
    let op = if indices { "argpartition" } else { "partition" };
    let resolved = resolve_axis(op, axis, x.shape())?;
    let len = x.shape()[resolved] as i128;
    let position = |&rank: &i128| match rank {
        _ if (-len..len).contains(&rank) => Ok(rank.rem_euclid(len) as usize),
        _ => Err(Error::index(op, rank, resolved, x.shape())),
    };
    let mut ranks = ranks.iter().map(position).collect::<Result<Vec<_>>>()?;
    ranks.sort_unstable();
    along(op, x, axis, false, indices, &ranks)
}

/// The `k` greatest elements along `axis` in descending order, or the `k` least in ascending order, and their
/// indices. They are the first `k` of a sort.
pub fn top_k(x: &DynRef, k: usize, axis: i128, greatest: bool) -> Result<[DynArray; 2]> {
    const OP: &str = "top_k";
    if k > x.shape()[resolve_axis(OP, axis, x.shape())?] {
        return Err(Error::shape(OP, format!("axis {axis} has fewer than {k} elements"), &[x.shape()]));
    }
    let rows = x.view().swap_axes(axis, -1)?;
    let (rows, top) = (contiguous(&rows)?, Primitive::Fused(Fused::Top { k, descending: greatest }));
    if k > 0
        && let ([Some(values), Some(indices)], _) = dispatch(OP, top, &[&rows], Several)?
    {
        return Ok([values.swap_axes(axis, -1)?, indices.swap_axes(axis, -1)?]);
    }
    let chosen = along(OP, &rows, -1, greatest, true, &[k.saturating_sub(1)])?.swap_axes(axis, -1)?;
    // In the order of their indices, so that the last sort keeps equal elements in theirs.
    let indices = sort(&*chosen.slice_axis(OP, axis, Index::between(0, k))?, axis, false)?;
    let values = take_along_axis(x, &indices, axis)?;
    let order = argsort(&values, axis, greatest)?;
    Ok([take_along_axis(&values, &order, axis)?, take_along_axis(&indices, &order, axis)?])
}

/// The primitive, for any axis. `indices` and `ranks` are as in [`Sort`].
pub(crate) fn along(
    op: &'static str,
    x: &DynRef,
    axis: i128,
    descending: bool,
    indices: bool,
    ranks: &[usize],
) -> Result<DynArray> {
    resolve_axis(op, axis, x.shape())?;
    let sort = Primitive::Sort(Sort { descending, indices, ranks });
    evaluate(op, sort, &[&*contiguous(&*x.view().swap_axes(axis, -1)?)?])?.swap_axes(axis, -1)
}

/// The primitive, for a vector with the values' type and device.
pub(crate) fn search(op: &'static str, sorted: &DynRef, values: &DynRef, answer: Answer) -> Result<DynArray> {
    evaluate(op, Primitive::Search(answer), &[&*contiguous(sorted)?, &*contiguous(values)?])
}
