//! Searching a sorted vector that the primitive cannot take as it lies: one that is strided, is of another type than
//! the values, or is sorted only by way of a list of positions.
//!
//! For a few values, copying it would cost far more than the search. So each round gathers some evenly spaced
//! elements of the stretch that each value may still fall in, and the primitive searches those.

use ndium_core::primitive::Answer;
use ndium_core::{DType, Error, Op, Result, Scalar};
use ndium_host::tuning::composed::{COPIED, COPIED_PER_STEP, FEWEST_PARTS, GATHERED};

use crate::{DynArray, DynRef, Formula, create, order, take};

const OP: &str = "searchsorted";

/// For each value, the first place in the vector `sorted` where it could go, or with `right` the last.
pub fn searchsorted(sorted: &DynRef, values: &DynRef, right: bool) -> Result<DynArray> {
    sorted.expect_alike("searchsorted", values)?;
    with_sorter(sorted, None, values, right)
}

/// For each value, the first place in the vector `x` where it could go, or with `right` the last.
///
/// `x` ascends, or does when taken at the positions `sorter`. Its elements are compared as the values' type.
pub fn with_sorter(x: &DynRef, sorter: Option<&DynRef>, values: &DynRef, right: bool) -> Result<DynArray> {
    x.device().expect(OP, values.device())?;
    let &[len] = x.shape() else {
        return Err(Error::shape(OP, "the sorted array must be a vector", &[x.shape()]));
    };
    if let Some(sorter) = sorter.filter(|sorter| sorter.shape() != [len]) {
        let problem = "the sorter must have the shape of the array that it sorts";
        return Err(Error::shape(OP, problem, &[x.shape(), sorter.shape()]));
    }
    let (dtype, count) = (values.dtype(), values.layout().len());
    let search = |row: &DynRef| {
        let answer = if right { Answer::Right } else { Answer::Left };
        order::search(OP, &*row.view().into_dtype(dtype)?, values, answer)
    };
    let search_at = |positions: &DynRef| search(&*take(x, positions, 0).map_err(|error| error.during(OP))?);
    let is_ready = sorter.is_none() && x.dtype() == dtype && x.layout().is_flat();
    if is_ready || len <= COPIED || (len - COPIED) / (COPIED_PER_STEP * len.ilog2() as usize) < count {
        return sorter.map_or_else(|| search(x), search_at);
    }
    // Each answer lies from its `least` to `width` beyond that.
    let number = |value: usize| Scalar::new(value as i64);
    let (mut least, mut width) = (create::zeros(OP, x.device(), values.shape(), DType::I64)?, len);
    while width > 0 && count > 0 {
        let step = width.div_ceil(FEWEST_PARTS.max(GATHERED / count));
        let (first, parts) = (step as i128 - 1, width.div_ceil(step));
        let offsets = crate::ranges::progression(x.device(), DType::I64, first, step as i128, parts)?;
        let positions = Formula::from(least.view().reshape(&[count, 1])?).binary(Op::Add, offsets)?;
        let positions =
            positions.binary(Op::Minimum, number(len - 1))?.evaluate()?.reshape(&[count * parts])?;
        // In the order of their positions, the elements of all the stretches ascend together.
        let positions = if count > 1 { order::sort(&positions, 0, false)? } else { positions };
        let below = match sorter {
            Some(sorter) => search_at(&*take(sorter, &positions, 0)?)?,
            None => search_at(&positions)?,
        };
        let last = take(&positions, &*below.lazy().binary(Op::Subtract, number(1))?.evaluate()?, 0)?;
        let past = Formula::from(last).binary(Op::Add, number(1))?.binary(Op::Maximum, least.view())?;
        least = below.lazy().binary(Op::Greater, number(0))?.select(past, least.view())?.evaluate()?;
        width = step - 1;
    }
    Ok(least)
}
