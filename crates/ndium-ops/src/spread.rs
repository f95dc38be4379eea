//! The host's faster form of a variance's sums.

use ndium_core::layout::AxisSet;
use ndium_core::{Layout, Order, Result, Step};
use ndium_cpu::CPU;
use ndium_fused::{Conversion, FEWEST_ROWS, Pointer, Rows};

use crate::diagnostics::observe_arrays;
use crate::reduce::kept_shape;
use crate::{DynArray, Formula, launch};

/// Shorter rows leave a register half empty, and the engine packs several into one.
const SHORTEST: usize = 32;

/// The sum of squared deviations over `axes`, which are kept, if those run along the rows or down the columns of a
/// dense matrix, and every sum is finite. Rows may first go through one step, such as a cast.
pub(crate) fn on_host(formula: &Formula<'_>, axes: AxisSet) -> Result<Option<DynArray>> {
    const OP: &str = "var";
    let Some((x, step)) = formula.as_one_step() else { return Ok(None) };
    let (layout, dtype) = (x.layout(), formula.dtype());
    let suits = x.device() == CPU && !layout.is_empty();
    let Some(precision) = launch::precision(dtype).filter(|_| suits) else { return Ok(None) };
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
    let kernel = match step {
        Some(Step::Cast(0)) => ndium_cpu::cast_kernel(x.dtype(), dtype),
        Some(Step::Unary(op, 0)) => ndium_cpu::op_kernel(op, x.dtype()),
        _ => None,
    };
    if step.is_some() && kernel.is_none() {
        return Ok(None);
    }
    let conversion = kernel.map(|kernel| Conversion { size: x.dtype().size(), kernel });
    let by_rows = are_rows && (len >= SHORTEST || outputs == 1);
    let by_columns = are_columns && len >= FEWEST_ROWS && step.is_none();
    if !by_rows && !by_columns {
        return Ok(None);
    }
    // SAFETY: the rows are the host array's elements, which a conversion takes to `dtype`. A kernel that reports
    // success has filled the output.
    unsafe {
        let sums = DynArray::uninit(CPU, dtype, Layout::dense(OP, &kept_shape(x.shape(), axes), order)?)?;
        let [from, to] = [x, &sums].map(|x| Pointer(x.address().0));
        let rows = |count: usize, len: usize| Rows { precision, count, len, from, to };
        let run = || match by_rows {
            true => ndium_fused::squared_deviations(&rows(outputs, len), conversion),
            false => ndium_fused::squared_deviations_of_columns(&rows(len, outputs)),
        };
        Ok(observe_arrays(OP, &[Some(x)], &sums, || Ok(run()))?.then_some(sums))
    }
}
