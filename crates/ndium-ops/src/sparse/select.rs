//! Choosing rows or columns of a sparse matrix.

use ndium_core::layout::{Index, resolve_axis};
use ndium_core::{DType, Error, Layout, Op, Result};

use super::SparseMatrix;
use super::entries::{Entries, Triplets, number};
use crate::take::{out_of_range, widened};
use crate::{DynRef, Formula, elementwise, mask};

impl SparseMatrix {
    /// The rows, or for `axis` 1 the columns, at `positions`. They may repeat, and count from the end if negative.
    pub fn take(&self, positions: &DynRef, axis: i128) -> Result<SparseMatrix> {
        const OP: &str = "take";
        let (shape, axis) = (self.shape(), resolve_axis(OP, axis, &self.shape())?);
        self.device().expect(OP, positions.device())?;
        let &[len] = positions.shape() else {
            return Err(Error::shape(OP, "the positions must be a vector", &[positions.shape()]));
        };
        let positions = elementwise::copy(&*widened(OP, positions)?)?;
        if let Some(index) = out_of_range(&positions, -(shape[axis] as i128), shape[axis])? {
            return Err(Error::index(OP, index, axis, &shape));
        }
        let positions = Formula::from(positions)
            .cast(DType::I64)?
            .binary(Op::Remainder, number(shape[axis]))?
            .evaluate()?;
        let lines = self.along(axis)?;
        let chosen =
            Entries::from_sorted([len, shape[1 - axis]], lines.gathered(&lines.spans(&positions)?)?)?;
        SparseMatrix::new(chosen, axis, false)?.to_format(self.format())
    }

    /// The rows, or for `axis` 1 the columns, in a range.
    ///
    /// Rows of CSR and columns of CSC cost their own entries. A range across them takes one pass over all.
    pub fn slice(&self, range: Index, axis: i128) -> Result<SparseMatrix> {
        const OP: &str = "slice";
        let (mut shape, axis) = (self.shape(), resolve_axis(OP, axis, &self.shape())?);
        if !matches!(range, Index::Range { .. }) {
            return Err(Error::argument(OP, "a sparse matrix keeps both axes, so it takes a range"));
        }
        let (first, layout) =
            Layout::strided(OP, &[shape[axis]], &[1])?.slice(OP, &[range]).map_err(|error| match error {
                Error::Index { index, .. } => Error::index(OP, index, axis, &shape),
                other => other,
            })?;
        let (count, step) = (layout.len(), layout.strides()[0]);
        if axis == self.major && (step == 1 || count <= 1) {
            let first = if count == 0 { 0 } else { first as usize };
            return SparseMatrix::new(self.entries.between(first, count)?, axis, self.compressed);
        } else if axis == self.major && count <= self.nnz() {
            let positions =
                crate::ranges::progression(self.device(), DType::I64, first as i128, step as i128, count)?;
            return self.take(&positions, axis as i128);
        }
        let (step, all) = (ndium_core::Scalar::new(step as i64), self.triplets()?);
        let all = if axis == 0 { all } else { all.swapped() };
        shape[axis] = layout.len();

        let distance = Formula::from(all.lines.clone()).binary(Op::Subtract, number(first as usize))?;
        let lines = distance.clone().binary(Op::FloorDivide, step)?.evaluate()?.into_view();
        let inside = Formula::from(lines.clone())
            .cast(DType::U64)?
            .binary(Op::Less, ndium_core::Scalar::new(shape[axis] as u64))?;
        let on_step = distance.binary(Op::Remainder, step)?.binary(Op::Equal, number(0))?;
        let kept = Triplets { lines, ..all }
            .take(&*mask::positions(&*inside.binary(Op::And, on_step)?.evaluate()?)?)?;
        SparseMatrix::assemble(self.format(), shape, if axis == 0 { kept } else { kept.swapped() })
    }
}
