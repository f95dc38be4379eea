//! Questions about whole arrays. Those that compare two read across devices.

use ndium_core::layout::Index;
use ndium_core::{DType, Error, Op, Result, Scalar};

use crate::number::range_of;
use crate::{DynRef, Formula, composite, reduce, transfer};

/// Whether the shapes are the same and `test` holds for every pair of elements.
fn everywhere(
    a: &DynRef,
    b: &DynRef,
    test: impl for<'a> FnOnce(Formula<'a>, Formula<'a>) -> Result<Formula<'a>>,
) -> Result<bool> {
    if a.shape() != b.shape() {
        return Ok(false);
    }
    let (a, b) = if a.device() == b.device() {
        (a.view(), b.view())
    } else {
        (transfer::on_host(a)?, transfer::on_host(b)?)
    };
    reduce::all(test(a.into(), b.into())?)
}

/// Whether the shapes and all elements are equal. NaN equals nothing.
pub fn equal(a: &DynRef, b: &DynRef) -> Result<bool> {
    everywhere(a, b, |a, b| a.binary(Op::Equal, b))
}

/// Whether the shapes are equal and `|a - b| <= absolute + relative * |b|` everywhere.
///
/// An infinity is close only to itself, and NaN to nothing.
pub fn all_close(a: &DynRef, b: &DynRef, relative: f64, absolute: f64) -> Result<bool> {
    if !(relative >= 0.0 && absolute >= 0.0) {
        return Err(Error::argument(
            "all_close",
            format!("tolerances must be at least 0, not {relative} and {absolute}"),
        ));
    }
    let dtype = a.dtype().mean().working();
    everywhere(a, b, |a, b| {
        let (a, b) = (a.cast(dtype)?, b.cast(dtype)?);
        let [relative, absolute] =
            [relative, absolute].map(|value| Scalar::from_f64(dtype.real(), value).into());
        // Even an infinite tolerance does not reach an infinity.
        let is_measured =
            a.clone().unary(Op::IsFinite)?.binary(Op::Or, a.clone().binary(Op::Equal, b.clone())?)?;
        composite::is_close([a, b], relative, absolute, false)?.binary(Op::And, is_measured)
    })
}

/// Whether `comparison` holds between each element of a vector and the next.
pub(crate) fn is_monotonic(vector: &DynRef, comparison: Op) -> Result<bool> {
    let Some(pairs) = vector.layout().len().checked_sub(1) else { return Ok(true) };
    let from = |start| vector.view().slice(&[Index::between(start, start + pairs)]);
    reduce::all(Formula::from(from(0)?).binary(comparison, from(1)?)?)
}

/// Whether converting `x` to `f64` would round none of its integers.
pub fn fits_f64(x: &DynRef) -> Result<bool> {
    let Some(range) = range_of(x.dtype()) else { return Ok(true) };
    let rounded = x.lazy().cast(DType::F64)?;
    // The greatest integers round up to a value that is out of range, and would saturate back to themselves.
    let is_in_range = rounded.clone().with_constant(Op::Less, (range.end() + 1) as f64)?;
    reduce::all(rounded.cast(x.dtype())?.binary(Op::Equal, x.view())?.binary(Op::And, is_in_range)?)
}
