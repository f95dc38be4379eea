//! Primitives that depend on the order of elements: sorts, searches, scans and selection by a mask.
//!
//! Their operands are consecutive in C order, and other layouts are copied first. The work is several
//! passes, so that copy is a small part of it.

use super::{Inference, is_dense};
use crate::{Address, DType, Operand, Reduction, Result};

/// A stable sort of each row.
///
/// Zeros of either sign are equal. All NaNs are equal, and above the rest. Complex numbers go by their real
/// and then their imaginary part, with those that hold a NaN above the rest: first `x + NaN i` by `x`,
/// and then `NaN + y i` by `y`.
#[derive(Clone, Copy, Debug)]
pub struct Sort<'a> {
    /// Whether the greatest comes first. Equal elements keep their order either way.
    pub descending: bool,
    /// Whether to write each element's index in its row, as an `i64`, rather than its bits.
    pub indices: bool,
    /// Ascending positions in a row. If there are any, only they need what a sort puts there, and the elements
    /// between them may be left in any order.
    pub ranks: &'a [usize],
}

impl Sort<'_> {
    pub(super) fn infer(self, mut inference: Inference<'_>) -> Result<()> {
        let ([x], []) = inference.operands()?;
        let has_rank = |&len: &usize| x.layout.is_empty() || self.ranks.iter().all(|&rank| rank < len);
        inference.expect(is_dense(x) && x.shape().last().is_some_and(has_rank) && self.ranks.is_sorted())?;
        inference.dense(if self.indices { DType::I64 } else { x.dtype }, x.shape())
    }
}

/// What a search finds out about a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Answer {
    /// How many elements are below it, as an `i64`.
    Left,
    /// How many are not above it, as an `i64`.
    Right,
    /// Whether one is equal to it, as a `bool`. Here NaN is equal to nothing.
    Present,
}

impl Answer {
    pub(super) fn infer(self, mut inference: Inference<'_>) -> Result<()> {
        let ([sorted, values], []) = inference.operands()?;
        sorted.expect_alike(inference.op, values)?;
        inference.expect(is_dense(sorted) && is_dense(values))?;
        inference.dense(if self == Answer::Present { DType::Bool } else { DType::I64 }, values.shape())
    }
}

/// A running reduction, as one along the middle axis of `[outer, len, inner]`.
///
/// Each operand is in C order, but for gaps between its blocks of `[len, inner]`.
/// How elements are grouped may depend on `len`, but not on timing or the number of threads. The error
/// of a float sum must not grow in step with `len`. Of equal extremes, the last so far is the result.
#[derive(Clone, Copy, Debug)]
pub struct Scan {
    /// A sum, a product, or for a type that is not complex a minimum or maximum.
    pub reduction: Reduction,
    /// A 64-bit integer, or a real or complex type of single or double precision.
    pub dtype: DType,
    /// `[outer, len, inner]`.
    pub shape: [usize; 3],
    /// The input. It may be the output itself.
    pub from: Blocks,
    /// The output.
    pub to: Blocks,
}

/// Blocks of `[len, inner]` consecutive elements.
#[derive(Clone, Copy, Debug)]
pub struct Blocks {
    /// The first element.
    pub address: Address,
    /// The distance from one block to the next, in elements.
    pub stride: usize,
}

impl Blocks {
    /// `x` as blocks that begin at `axis`, if it is laid out so.
    fn of(x: &Operand, axis: usize) -> Option<Blocks> {
        let (mut stride, mut next) = (None, 1);
        for (index, (extent, own)) in
            x.layout.axes().enumerate().rev().filter(|(_, (extent, _))| *extent != 1)
        {
            let own = usize::try_from(own).ok()?;
            if index < axis && stride.is_none() {
                (stride, next) = (Some(own), own);
            }
            next = (own == next).then_some(next * extent)?;
        }
        Some(Blocks { address: x.address, stride: stride.unwrap_or(next) })
    }
}

impl Scan {
    /// The scan along `axis` of the input, or in place if there is none. It is `None` if the operands do not suit one.
    pub fn new(reduction: Reduction, axis: usize, inputs: &[&Operand], to: &Operand) -> Option<Scan> {
        let (from, (outer, rest)) = (*inputs.first().unwrap_or(&to), to.shape().split_at_checked(axis)?);
        let shape = [outer.iter().product(), *rest.first()?, rest[1..].iter().product()];
        let is_defined =
            !reduction.is_positional() && reduction.takes(to.dtype) && Reduction::Sum.takes(to.dtype);
        let scan = Scan {
            reduction,
            dtype: to.dtype,
            shape,
            from: Blocks::of(from, axis)?,
            to: Blocks::of(to, axis)?,
        };
        (is_defined && from.dtype == to.dtype && from.shape() == to.shape()).then_some(scan)
    }

    pub(super) fn infer(reduction: Reduction, axis: usize, inference: Inference<'_>) -> Result<()> {
        let suits =
            |to: &Operand| to.layout.is_empty() || Scan::new(reduction, axis, inference.inputs, to).is_some();
        inference.expect(matches!(inference.targets, [to] if suits(to)))
    }
}

pub(super) fn infer_compress(inference: Inference<'_>) -> Result<()> {
    let ([mask, source @ ..], []) = (inference.inputs, inference.targets) else {
        return Err(inference.misfit());
    };
    let suits = |x: &&Operand| is_dense(x) && x.layout.len() == mask.layout.len();
    inference.expect(
        mask.dtype == DType::Bool && !mask.layout.is_empty() && suits(mask) && source.iter().all(suits),
    )
}
