//! The elements, or the indices, where a mask is true.

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_core::{DType, Error, Op, Order, Primitive, Result, Scalar};
use ndium_runtime::evaluate;

use crate::reduce::{self, Statistic};
use crate::transfer::contiguous;
use crate::{Arg, DynArray, DynRef, Formula, create, elementwise, take};

/// The indices of the elements that are not zero, counted in C order.
pub fn positions(x: &DynRef) -> Result<DynArray> {
    if x.dtype() == DType::Bool {
        compress(x, None)
    } else {
        compress(&*elementwise::cast(x, DType::Bool)?, None)
    }
}

/// For each axis, the index along it of each element that is not zero, in C order.
pub fn nonzero(x: &DynRef) -> Result<Vec<DynArray>> {
    if x.shape().is_empty() {
        return Err(Error::shape("nonzero", "the array must have an axis", &[x.shape()]));
    }
    unravel(positions(x)?, x.shape())
}

/// The place of the first element over `axes` that is not zero, or of the `last`, or -1 if there is none.
///
/// Indices are counted in C order over those axes.
pub fn find(x: &DynRef, last: bool, axes: AxisSet, keep: bool) -> Result<DynArray> {
    let (len, x) = (axes.len_in(x.shape()), if last { x.view().flip(axes)? } else { x.view() });
    let truths = x.lazy().cast(DType::Bool)?;
    let found = Formula::from(reduce::over(Statistic::Any, truths.clone(), axes, keep)?);
    let mut place = if len == 0 {
        Scalar::new(0i64).into()
    } else {
        Formula::from(reduce::over(Statistic::ArgMax, truths, axes, keep)?)
    };
    if last {
        place = Formula::from(Scalar::new(len as i64 - 1)).binary(Op::Subtract, place)?;
    }
    found.select(place, Scalar::new(-1i64))?.evaluate()
}

/// For each axis of `shape`, the index along it of each of the `flat` ones, which are counted in C order.
pub(crate) fn unravel(mut flat: DynArray, shape: &[usize]) -> Result<Vec<DynArray>> {
    let mut indices = Vec::new();
    for &extent in shape.iter().skip(1).rev() {
        let extent = Scalar::new(extent as i64);
        let outer = elementwise::binary(Op::Divide, &flat, &Arg::Scalar(extent), false)?;
        let skipped = Formula::from(outer.view()).binary(Op::Multiply, extent)?;
        skipped.update(Op::Subtract, flat.target())?;
        indices.push(std::mem::replace(&mut flat, outer));
    }
    indices.push(flat);
    indices.reverse();
    Ok(indices)
}

/// What `x` has where `mask` is true. The mask spans the leading axes of `x`, and one axis replaces those.
pub fn select(x: &DynRef, mask: &DynRef) -> Result<DynArray> {
    const OP: &str = "filter";
    x.device().expect(OP, mask.device())?;
    mask.operand().expect_type(OP, DType::Bool)?;
    let Some(rest) = x.shape().strip_prefix(mask.shape()) else {
        let problem = "the mask must have the shape of the array's leading axes";
        return Err(Error::shape(OP, problem, &[x.shape(), mask.shape()]));
    };
    if rest.is_empty() && x.layout().rank() == 1 && x.layout().is_flat() {
        return compress(mask, Some(x));
    }
    let items = x.view().reshape(&item_shape(x, mask)).map_err(|error| error.during(OP))?;
    if rest.is_empty() && items.layout().is_contiguous(Order::C) {
        compress(mask, Some(&items))
    } else {
        take(&items, &*compress(mask, None)?, 0)
    }
}

/// The shape of `x` with one axis in place of the leading ones, which `mask` spans.
pub(crate) fn item_shape(x: &DynRef, mask: &DynRef) -> PerAxis<usize> {
    [mask.layout().len()].iter().chain(&x.shape()[mask.layout().rank()..]).copied().collect()
}

/// The elements of `source`, a contiguous vector as long as the mask, or else their indices.
fn compress(mask: &DynRef, source: Option<&DynRef>) -> Result<DynArray> {
    const OP: &str = "filter";
    match (&*contiguous(mask)?, source) {
        _ if mask.layout().is_empty() => {
            create::zeros(OP, mask.device(), &[0], source.map_or(DType::I64, DynRef::dtype))
        }
        (mask, Some(source)) => evaluate(OP, Primitive::Compress, &[mask, source]),
        (mask, None) => evaluate(OP, Primitive::Compress, &[mask]),
    }
}
