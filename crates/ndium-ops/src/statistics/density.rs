//! Histograms between a caller's edges, as probability densities.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::promotion::promote;
use ndium_core::{DType, Op, Result};

use super::{histogram, real};
use crate::mixed::converted;
use crate::reduce::total;
use crate::{DynArray, DynRef, Formula, elementwise, reduce};

/// The edges as `f64`, unless they are integers so large that this could round them.
pub fn given_edges(edges: &DynRef) -> Result<DynArray> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let floats = real("histogram", edges)?.cast(DType::F64)?;
    let are_small = || reduce::all(floats.clone().unary(Op::Abs)?.with_constant(Op::Less, EXACT)?);
    if edges.dtype().is_integer() && !are_small()? { elementwise::copy(edges) } else { floats.evaluate() }
}

/// Each bin's share of the [`histogram`] over its width, in double precision. The density integrates to 1.
pub fn density(x: &DynRef, edges: &DynRef, weights: Option<&DynRef>) -> Result<DynArray> {
    let dtype = weights.map_or(DType::F64, |weights| promote(weights.dtype(), DType::F64));
    let weights = weights.map(|weights| weights.view().into_dtype(dtype)).transpose()?;
    let counts = histogram(x, edges, weights.as_deref())?;
    let from = |start| edges.view().slice(&[Index::between(start, start + counts.layout().len())]);
    let (left, right) = (Formula::from(from(0)?), Formula::from(from(1)?));
    // A width may be beyond the type of its edges, where half of it or an unsigned one is not.
    let half_widths = if edges.dtype().is_integer() {
        half(right.cast(DType::U64)?.binary(Op::Subtract, left.cast(DType::U64)?)?)?
    } else {
        half(right)?.binary(Op::Subtract, half(left)?)?
    };
    let all = converted(total(counts.lazy(), AxisSet::ALL)?.into(), dtype)?;
    let heights = converted(counts.lazy(), dtype)?.binary(Op::Divide, converted(half_widths, dtype)?)?;
    heights.binary(Op::Divide, all)?.with_constant(Op::Divide, 2.0)?.evaluate()
}

fn half(x: Formula<'_>) -> Result<Formula<'_>> {
    converted(x, DType::F64)?.with_constant(Op::Multiply, 0.5)
}
