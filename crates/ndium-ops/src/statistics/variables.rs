//! Variables of different types, brought into one matrix for their covariance.

use ndium_core::layout::AxisSet;
use ndium_core::promotion::promote;
use ndium_core::{DType, Result};

use crate::{DynArray, DynRef, manipulate};

/// The rows of two matrices in their common type. Each row is a variable, and may have been shifted.
///
/// A shift changes no covariance, and keeps the differences between large integers when they become floats.
pub fn join_variables(op: &'static str, parts: [&DynRef; 2]) -> Result<DynArray> {
    let dtype = promote(parts[0].dtype(), parts[1].dtype());
    let [first, second] = parts.map(|rows| {
        if dtype.is_integer() || !matches!(rows.dtype(), DType::I64 | DType::U64) {
            return Ok(rows.view());
        }
        let observations = AxisSet::resolve(op, [1], rows.shape())?;
        crate::moments::offsets(rows.lazy(), observations)?.evaluate().map(DynArray::into_view)
    });
    manipulate::concat(op, &[first?, second?], 0, dtype)
}
