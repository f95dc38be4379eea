//! Running sums, products and extremes.

use ndium_core::layout::{PerAxis, resolve_axis};
use ndium_core::{DType, Error, Kind, Layout, Order, Primitive, Reduction, Result, Scalar};
use ndium_runtime::store;

use crate::{Arg, DynArray, DynRef, elementwise};

/// The reduction of each element and those before it along `axis`, once they are converted to `dtype`.
///
/// With `include_initial`, the axis starts with the reduction of no elements.
pub fn cumulative(
    reduction: Reduction,
    x: &DynRef,
    axis: i128,
    dtype: DType,
    include_initial: bool,
) -> Result<DynArray> {
    let (op, initial) = match reduction {
        Reduction::Sum => ("cumulative_sum", Some(0.0)),
        Reduction::Product => ("cumulative_product", Some(1.0)),
        Reduction::Min => ("cumulative_min", None),
        Reduction::Max => ("cumulative_max", None),
        _ => return Err(Error::argument("cumulative", format!("{reduction:?} has no running form"))),
    };
    let axis = resolve_axis(op, axis, x.shape())?;
    if initial.is_none() && dtype.kind() == Kind::Complex {
        return Err(Error::unsupported_type(op, dtype));
    }
    if initial.is_none() && include_initial {
        return Err(Error::argument(op, "there is no initial value, since no elements have no extreme"));
    }
    let scan = Running { op, reduction, dtype, initial: initial.filter(|_| include_initial) };
    if x.layout().is_contiguous(Order::C) || !x.layout().is_contiguous(Order::F) {
        return scan.along(x, axis);
    }
    // With its axes reversed it is in C order, and needs no copy.
    let reversed: PerAxis<_> = (0..x.shape().len() as i128).rev().collect();
    scan.along(&*x.view().permute(&reversed)?, reversed[axis] as usize)?.permute(&reversed)
}

struct Running {
    op: &'static str,
    reduction: Reduction,
    dtype: DType,
    /// The value to put first, if there is to be one.
    initial: Option<f64>,
}

impl Running {
    fn along(&self, x: &DynRef, axis: usize) -> Result<DynArray> {
        // Narrow integers wrap to the same values when they are narrowed again.
        let working = self.dtype.sum().working();
        let (op, scan, mut shape) =
            (self.op, Primitive::Scan(self.reduction, axis), PerAxis::from_slice(x.shape()));
        shape[axis] += usize::from(self.initial.is_some());
        let output =
            DynArray::build(x.device(), working, Layout::dense(op, &shape, Order::C)?, |mut rest| {
                if let Some(initial) = self.initial {
                    let first;
                    (first, rest) = rest.split_at(axis, 1)?;
                    first.assign(Arg::Scalar(Scalar::from_f64(working, initial)))?;
                }
                if [x.dtype(), self.dtype] == [working; 2] && x.layout().is_contiguous(Order::C) {
                    return rest.dispatch(op, scan, &[x]).map(drop);
                }
                store(op, scan, &[], rest.store(op, x.lazy().cast(self.dtype)?.cast(working)?)?.target())
                    .map(drop)
            })?;
        elementwise::into_dtype(output, self.dtype)
    }
}
