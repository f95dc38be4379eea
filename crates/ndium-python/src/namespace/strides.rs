//! Views with any strides.

use std::ops::Range;

use ndium_core::layout::PerAxis;
use ndium_core::{Layout, Order};
use ndium_runtime::DynRef;
use pyo3::prelude::*;

use crate::arguments::Integers;
use crate::array::{Array, AsArray};
use crate::errors::{Result, value_error};
use crate::exchange::memory::Foreign;

const OP: &str = "as_strided";

/// The addresses from the first byte that a `layout` reaches from the start of `x`, to the last.
fn span(x: &DynRef, layout: &Layout) -> Range<i128> {
    let ((below, len), size) = (layout.reach(), x.dtype().size() as i128);
    let start = x.address().0.addr() as i128 - below as i128 * size;
    start..start + len as i128 * size
}

/// A view from the first element of `x`, with `strides` in bytes. It must lie within `base`, which `x` is a view of.
#[pyfunction]
pub fn as_strided(
    py: Python<'_>,
    x: Array,
    base: Array,
    shape: Integers,
    strides: Integers,
    writable: bool,
) -> Result<AsArray> {
    let (shape, size) = (shape.sizes(OP)?, x.dtype().size() as isize);
    let bytes: Option<PerAxis<isize>> = strides
        .0
        .iter()
        .map(|&stride| isize::try_from(stride).ok().filter(|stride| stride % size == 0))
        .collect();
    let Some(bytes) = bytes.filter(|bytes| bytes.len() == shape.len()) else {
        return value_error(format!(
            "{OP}: each of the {} axes needs a stride that is a multiple of {size} bytes",
            shape.len()
        ));
    };
    if !Layout::dense(OP, &shape, Order::C)?.is_empty() {
        let layout =
            Layout::strided(OP, &shape, &bytes.iter().map(|stride| stride / size).collect::<PerAxis<_>>())?;
        let (wanted, held) = (span(&x, &layout), span(&base, base.layout()));
        if x.device() != base.device()
            || base.layout().is_empty()
            || wanted.start < held.start
            || wanted.end > held.end
        {
            return value_error(format!("{OP}: the view would reach outside the memory of the array"));
        }
    }
    let (device, address, dtype) = (x.device(), x.address(), x.dtype());
    let writable = writable && x.is_writable() && base.is_writable();
    let loan = crate::pending::lend(py, &base.shared())?;
    // SAFETY: every element lies between the ends of `base`, and so in its allocation, which the loan keeps alive.
    let (view, _) = unsafe {
        Foreign { device, address, dtype, shape, strides: Some(bytes), writable, swapped: false }
            .adopt(py, loan)?
    };
    Ok(AsArray(view))
}
