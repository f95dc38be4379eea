//! The host's faster form of a variance's sums.

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_core::{Layout, Order, Result};
use ndium_cpu::CPU;
use ndium_fused::{Pointer, Rows};

use crate::diagnostics::observe_arrays;
use crate::{DynArray, DynRef, launch};

/// Shorter rows leave a register half empty, and the engine packs several into one.
const SHORTEST: usize = 32;

/// With no more rows than this, starting the engine costs more than it saves.
const FEW: usize = 128;

/// The sum of squared deviations over `axes`, which are kept, if those make consecutive rows and every sum is finite.
pub(crate) fn on_host(x: &DynRef, axes: AxisSet) -> Result<Option<DynArray>> {
    const OP: &str = "var";
    let (len, layout) = (axes.len_in(x.shape()), x.layout());
    let are_last = (0..layout.rank()).is_sorted_by_key(|axis| axes.contains(axis));
    let are_rows =
        if len == layout.len() { layout.is_flat() } else { are_last && layout.is_contiguous(Order::C) };
    let suits =
        x.device() == CPU && are_rows && !layout.is_empty() && (len >= SHORTEST || layout.len() / len <= FEW);
    let Some(precision) = launch::precision(x.dtype()).filter(|_| suits) else { return Ok(None) };
    let kept = |(axis, &extent): (usize, &usize)| if axes.contains(axis) { 1 } else { extent };
    let shape: PerAxis<_> = x.shape().iter().enumerate().map(kept).collect();
    // SAFETY: the rows are the host array's elements. A kernel that reports success has filled the output.
    unsafe {
        let sums = DynArray::uninit(CPU, x.dtype(), Layout::dense(OP, &shape, Order::C)?)?;
        let [from, to] = [x, &sums].map(|x| Pointer(x.address().0));
        let rows = Rows { precision, count: layout.len() / len, len, from, to };
        let is_filled = observe_arrays(OP, &[Some(x)], &sums, || Ok(ndium_fused::squared_deviations(&rows)))?;
        Ok(is_filled.then_some(sums))
    }
}
