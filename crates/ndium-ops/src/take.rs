//! Copying from, or to, the elements that an array of indices chooses along an axis.

use ndium_core::layout::resolve_axis;
use ndium_core::{Error, Result};
pub(crate) use ndium_runtime::indexing::{Chosen, out_of_range, widened};

use crate::{DynArray, DynRef, Target};

/// The positions `indices` along `axis`, which the axes of `indices` replace.
pub fn take(x: &DynRef, indices: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "take";
    let axis = resolve_axis(OP, axis, x.shape())?;
    Chosen::along(OP, x, indices, axis)?.gather(x)?.map_err(|index| Error::index(OP, index, axis, x.shape()))
}

/// From each lane along `axis`, the positions that the matching lane of `indices` holds.
pub fn take_along_axis(x: &DynRef, indices: &DynRef, axis: i128) -> Result<DynArray> {
    const OP: &str = "take_along_axis";
    let axis = resolve_axis(OP, axis, x.shape())?;
    Chosen::by_lane(OP, x, indices, axis)?
        .gather(x)?
        .map_err(|index| Error::index(OP, index, axis, x.shape()))
}

/// Writes `values` to the elements that [`take_along_axis`] would read.
pub fn put_along_axis(mut target: Target<'_>, indices: &DynRef, values: &DynRef, axis: i128) -> Result<()> {
    const OP: &str = "put_along_axis";
    let axis = resolve_axis(OP, axis, target.shape())?;
    let outside = Chosen::by_lane(OP, &target, indices, axis)?.scatter(target.reborrow(), values, false)?;
    outside.map_or(Ok(()), |index| Err(Error::index(OP, index, axis, target.shape())))
}
