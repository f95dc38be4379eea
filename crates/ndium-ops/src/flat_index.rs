//! Between an element's index along each axis and its flat index, which counts in C order.

use ndium_core::{DType, Error, Op, Result, Scalar};

use crate::fold::Statistic;
use crate::{DynArray, DynRef, Formula, Real, reduce};

/// The index along each axis of `shape` of the elements that have these flat indices.
pub fn unravel(flat: &DynRef, shape: &[usize]) -> Result<Vec<DynArray>> {
    const OP: &str = "unravel_index";
    let flat = checked(OP, flat, size_of(OP, shape)?, shape)?;
    let along = |axis: usize| {
        let [step, extent] = [size_of(OP, &shape[axis + 1..])?, shape[axis] as i64].map(Scalar::new);
        flat.clone().binary(Op::Divide, step)?.binary(Op::Rem, extent)?.evaluate()
    };
    (0..shape.len()).map(along).collect()
}

/// The flat indices of the elements that have these indices along each axis of `shape`. The arrays broadcast.
pub fn ravel(indices: &[&DynRef], shape: &[usize]) -> Result<DynArray> {
    const OP: &str = "ravel_multi_index";
    if shape.is_empty() {
        return Err(Error::shape(OP, "the shape must have an axis", &[shape]));
    } else if indices.len() != shape.len() {
        let problem =
            format!("there must be an array of indices for each axis, not {} in all", indices.len());
        return Err(Error::shape(OP, problem, &[shape]));
    }
    size_of(OP, shape)?;
    let mut flat = checked(OP, indices[0], shape[0] as i64, shape)?;
    for (along, &extent) in indices.iter().zip(shape).skip(1) {
        let (rows, along) = (
            flat.binary(Op::Multiply, Scalar::new(extent as i64))?,
            checked(OP, along, extent as i64, shape)?,
        );
        flat = rows.binary(Op::Add, along).map_err(|error| error.during(OP))?;
    }
    flat.evaluate()
}

fn size_of(op: &'static str, shape: &[usize]) -> Result<i64> {
    let size = shape.iter().try_fold(1i64, |size, &extent| size.checked_mul(extent.try_into().ok()?));
    size.ok_or_else(|| Error::shape(op, "the shape has more elements than an index can count", &[shape]))
}

/// `indices` as `i64`, if all are from 0 to `extent - 1`.
fn checked<'a>(op: &'static str, indices: &'a DynRef, extent: i64, shape: &[usize]) -> Result<Formula<'a>> {
    if indices.dtype().is_field() {
        return Err(Error::unsupported_type(op, indices.dtype()));
    }
    // A negative index wraps to a large one.
    if !reduce::all(indices.lazy().cast(DType::U64)?.binary(Op::Less, Scalar::new(extent as u64))?)? {
        let end = |statistic| reduce::whole(statistic, indices).map(Real::from);
        let index =
            Some(end(Statistic::Min)?).filter(|least| least.rounded() < 0.0).unwrap_or(end(Statistic::Max)?);
        return Err(Error::shape(op, format!("index {index} is out of range 0..{extent}"), &[shape]));
    }
    indices.lazy().cast(DType::I64)
}
