//! The indices of a sparse matrix, checked once so that kernels can follow them unchecked.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::primitive::{Over, Pattern};
use ndium_core::{DType, Error, Op, Reduction, Result, Scalar};

use crate::{DynView, Formula};

/// Where the entries of a matrix in compressed rows are.
#[derive(Clone)]
pub struct SparsePattern {
    shape: [usize; 2],
    starts: DynView<'static>,
    columns: DynView<'static>,
}

impl SparsePattern {
    /// The pattern whose row `i` has the `columns` from `starts[i]` up to `starts[i + 1]`.
    pub fn new(
        op: &'static str,
        shape: [usize; 2],
        starts: DynView<'static>,
        columns: DynView<'static>,
    ) -> Result<Self> {
        starts.expect_alike(op, &columns)?;
        let (dtype, entries, [rows, width]) = (starts.dtype(), columns.layout().len(), shape);
        let are_vectors = starts.shape() == [rows.saturating_add(1)] && columns.shape() == [entries];
        let are_flat = starts.layout().is_flat() && columns.layout().is_flat();
        let part =
            |from, to| Formula::from(starts.view().slice(&[Index::between(from, to)])?).cast(DType::I64);
        let has_fault = || {
            let mut faults = vec![
                part(0, 1)?.binary(Op::NotEqual, Scalar::new(0i64))?,
                part(rows, rows + 1)?.binary(Op::NotEqual, Scalar::new(entries as i64))?,
                part(0, rows)?.binary(Op::Greater, part(1, rows + 1)?)?,
            ];
            if entries > 0 {
                // A negative index is a huge one without its sign.
                let unsigned = if dtype == DType::I32 { DType::U32 } else { DType::U64 };
                let limit = if dtype == DType::I32 { width.min(1 << 31) } else { width };
                let greatest = columns.lazy().reduce(
                    op,
                    Reduction::Max,
                    unsigned,
                    Over { axes: AxisSet::ALL, keep: false },
                )?;
                faults.push(
                    Formula::from(greatest)
                        .cast(DType::U64)?
                        .binary(Op::GreaterEqual, Scalar::new(limit as u64))?,
                );
            }
            faults.retain(|fault| !fault.shape().contains(&0));
            let any = faults
                .into_iter()
                .try_fold(Formula::from(Scalar::new(false)), |any, fault| any.binary(Op::Or, fault))?;
            any.reduce_whole(op, Reduction::Max, DType::Bool).map(Scalar::get::<bool>)
        };
        if !matches!(dtype, DType::I32 | DType::I64) || !are_vectors || !are_flat || has_fault()? {
            return Err(Error::argument(op, "the indices are not those of a matrix in compressed rows"));
        }
        Ok(SparsePattern { shape, starts, columns })
    }

    /// The pattern as primitives take it.
    pub fn get(&self) -> Pattern<'_> {
        // SAFETY: `new` checked the arrays, and nothing writes them while they are shared.
        unsafe { Pattern::new(self.shape, self.starts.operand(), self.columns.operand()) }
    }
}
