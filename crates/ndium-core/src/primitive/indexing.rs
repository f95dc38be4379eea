//! Copying from, or to, the elements that indices choose.

use super::Inference;
use crate::{DType, Operand, Result};

/// How an index leads to an element: it lies `index * stride` bytes beyond one of the indexed operand's.
///
/// That operand and the 64-bit indices have the shape of what is copied. An index out of range is reported.
#[derive(Clone, Copy, Debug)]
pub struct Indexing(Rule);

/// The fields of an [`Indexing`], which can be read but not changed.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    /// The number of valid indices.
    pub extent: usize,
    /// The distance between the elements at consecutive indices, in bytes.
    pub stride: isize,
    /// Whether a negative index counts from the end, rather than being out of range.
    pub wraps: bool,
    /// Whether the order of the copies is free, as it is if no element is written twice.
    pub is_unordered: bool,
}

impl Indexing {
    /// Indexing by `rule`.
    ///
    /// # Safety
    /// It is dispatched only with operands for which each valid index that is given leads to an element of a live array,
    /// which may be written if the indexed operand may.
    pub unsafe fn new(rule: Rule) -> Indexing {
        Indexing(rule)
    }

    /// The rule.
    pub fn rule(self) -> Rule {
        self.0
    }
}

fn suit(indices: &Operand, indexed: &Operand) -> bool {
    matches!(indices.dtype, DType::I64 | DType::U64) && indices.shape() == indexed.shape()
}

pub(super) fn infer_gather(mut inference: Inference<'_>) -> Result<()> {
    let ([from, indices], []) = inference.operands()?;
    inference.expect(suit(indices, from))?;
    inference.dense(from.dtype, from.shape())
}

pub(super) fn infer_scatter(inference: Inference<'_>) -> Result<()> {
    let ([values, indices], [to]) = inference.operands()?;
    inference.expect(
        suit(indices, to)
            && values.dtype == to.dtype
            && crate::layout::broadcasts_to(values.shape(), to.shape()),
    )
}
