//! The host's faster form of a variance's sums.

use ndium_core::layout::AxisSet;
use ndium_core::{Layout, Order, Result};
use ndium_cpu::CPU;
use ndium_fused::{FEWEST_ROWS, Pointer, Rows};

use crate::diagnostics::observe_arrays;
use crate::reduce::kept_shape;
use crate::{DynArray, DynRef, launch};

/// Shorter rows leave a register half empty, and the engine packs several into one.
const SHORTEST: usize = 32;

/// The sum of squared deviations over `axes`, which are kept, if those run along the rows or down the columns of a
/// dense matrix, and every sum is finite.
pub(crate) fn on_host(x: &DynRef, axes: AxisSet) -> Result<Option<DynArray>> {
    const OP: &str = "var";
    let layout = x.layout();
    let suits = x.device() == CPU && !layout.is_empty();
    let Some(precision) = launch::precision(x.dtype()).filter(|_| suits) else { return Ok(None) };
    let (len, outputs) = (axes.len_in(x.shape()), layout.len() / axes.len_in(x.shape()));
    let order = if layout.is_contiguous(Order::C) { Order::C } else { Order::F };
    let are_last = (0..layout.rank()).is_sorted_by_key(|axis| axes.contains(axis));
    let are_first = (0..layout.rank()).is_sorted_by_key(|axis| !axes.contains(axis));
    let (are_rows, are_columns) = match order {
        _ if outputs == 1 => (layout.is_flat(), false),
        _ if !layout.is_contiguous(order) => (false, false),
        Order::C => (are_last, are_first),
        Order::F => (are_first, are_last),
    };
    let (kernel, count, len): (unsafe fn(&Rows) -> bool, _, _) =
        if are_rows && (len >= SHORTEST || outputs == 1) {
            (ndium_fused::squared_deviations, outputs, len)
        } else if are_columns && len >= FEWEST_ROWS {
            (ndium_fused::squared_deviations_of_columns, len, outputs)
        } else {
            return Ok(None);
        };
    // SAFETY: the rows are the host array's elements. A kernel that reports success has filled the output.
    unsafe {
        let sums = DynArray::uninit(CPU, x.dtype(), Layout::dense(OP, &kept_shape(x.shape(), axes), order)?)?;
        let [from, to] = [x, &sums].map(|x| Pointer(x.address().0));
        let rows = Rows { precision, count, len, from, to };
        Ok(observe_arrays(OP, &[Some(x)], &sums, || Ok(kernel(&rows)))?.then_some(sums))
    }
}
