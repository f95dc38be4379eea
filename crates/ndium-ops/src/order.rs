//! Sorting, selecting, and searching what is sorted.
//!
//! The order is that of [`Sort`]: zeros are equal, and NaN is above everything.

use ndium_core::backend::{Answer, Search, Sort};
use ndium_core::layout::{Index, resolve_axis};
use ndium_core::{DType, Error, Layout, Order, Result};

use crate::transfer::contiguous;
use crate::{DynArray, DynRef, take_along_axis};

/// The elements sorted along `axis`. Equal ones keep their order, whichever the direction.
pub fn sort(x: &DynRef, axis: i128, descending: bool) -> Result<DynArray> {
    along("sort", x, axis, descending, false, &[])
}

/// The places along `axis` that [`sort`] takes its elements from.
pub fn argsort(x: &DynRef, axis: i128, descending: bool) -> Result<DynArray> {
    along("argsort", x, axis, descending, true, &[])
}

/// A copy in which each of the `ranks` along `axis` holds what [`sort`] puts there, with nothing greater before it
/// and nothing less after. With `places`, it has where those elements are in `x`.
pub fn partition(x: &DynRef, ranks: &[i128], axis: i128, places: bool) -> Result<DynArray> {
    let op = if places { "argpartition" } else { "partition" };
    let resolved = resolve_axis(op, axis, x.shape())?;
    let len = x.shape()[resolved] as i128;
    let position = |&rank: &i128| match rank {
        _ if (-len..len).contains(&rank) => Ok(rank.rem_euclid(len) as usize),
        _ => Err(Error::index(op, rank, resolved, x.shape())),
    };
    let mut ranks = ranks.iter().map(position).collect::<Result<Vec<_>>>()?;
    ranks.sort_unstable();
    along(op, x, axis, false, places, &ranks)
}

/// The `k` greatest elements along `axis` in descending order, or the `k` least in ascending order, and their
/// places. They are the first `k` of a sort.
pub fn top_k(x: &DynRef, k: usize, axis: i128, greatest: bool) -> Result<[DynArray; 2]> {
    const OP: &str = "top_k";
    if k > x.shape()[resolve_axis(OP, axis, x.shape())?] {
        return Err(Error::shape(OP, format!("axis {axis} has fewer than {k} elements"), &[x.shape()]));
    }
    let chosen = along(OP, x, axis, greatest, true, &[k.saturating_sub(1)])?;
    // In the order of their places, so that the last sort keeps equal elements in theirs.
    let places = sort(&*chosen.slice_axis(OP, axis, Index::between(0, k))?, axis, false)?;
    let values = take_along_axis(x, &places, axis)?;
    let order = argsort(&values, axis, greatest)?;
    Ok([take_along_axis(&values, &order, axis)?, take_along_axis(&places, &order, axis)?])
}

/// The primitive, for any axis. `places` and `ranks` are as in [`Sort`].
pub(crate) fn along(
    op: &'static str,
    x: &DynRef,
    axis: i128,
    descending: bool,
    places: bool,
    ranks: &[usize],
) -> Result<DynArray> {
    let len = x.shape()[resolve_axis(op, axis, x.shape())?];
    let rows = x.view().swap_axes(axis, -1)?;
    let rows = contiguous(&rows)?;
    let (dtype, layout) = (x.dtype(), Layout::dense(op, rows.shape(), Order::C)?);
    // SAFETY: both arrays are these rows, and the sort fills the new one.
    unsafe {
        let output = DynArray::uninit(x.device(), if places { DType::I64 } else { dtype }, layout)?;
        if !x.layout().is_empty() {
            let (from, to) = (rows.address(), output.address());
            x.device().sort(&Sort {
                dtype,
                rows: x.layout().len() / len,
                len,
                descending,
                places,
                ranks,
                from,
                to,
            })?;
        }
        output.swap_axes(axis, -1)
    }
}

/// For each value, the first place in the vector `sorted` where it could go, or with `right` the last.
pub fn searchsorted(sorted: &DynRef, values: &DynRef, right: bool) -> Result<DynArray> {
    sorted.expect_alike("searchsorted", values)?;
    crate::search::places(sorted, None, values, right)
}

/// The primitive, for a vector with the values' type and device.
pub(crate) fn search(op: &'static str, sorted: &DynRef, values: &DynRef, answer: Answer) -> Result<DynArray> {
    sorted.expect_alike(op, values)?;
    let len = sorted.layout().len();
    let (sorted, values) = (contiguous(sorted)?, contiguous(values)?);
    let (device, dtype, count) = (sorted.device(), sorted.dtype(), values.layout().len());
    let result = if answer == Answer::Present { DType::Bool } else { DType::I64 };
    // SAFETY: the three arrays are contiguous, and the search fills the new one.
    unsafe {
        let output = DynArray::uninit(device, result, Layout::dense(op, values.shape(), Order::C)?)?;
        if count > 0 {
            let (sorted, values, to) = (sorted.address(), values.address(), output.address());
            device.search(&Search { answer, dtype, sorted, len, values, count, to })?;
        }
        Ok(output)
    }
}
