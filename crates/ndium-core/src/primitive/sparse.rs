//! The primitives for sparse matrices. The rest is composed from sorts, searches and gathers.

use super::{Inference, Triangular, is_dense, is_lapack};
use crate::{Address, DType, Matrices, Operand, Result, Scalar};

/// Where the entries of a matrix in compressed rows are. Kernels follow its indices without checking them.
#[derive(Clone, Copy, Debug)]
pub struct Pattern<'a> {
    shape: [usize; 2],
    starts: &'a Operand,
    columns: &'a Operand,
}

impl<'a> Pattern<'a> {
    /// A pattern with this many rows and columns.
    ///
    /// # Safety
    /// The operands are contiguous vectors on one device, both of `i32` or both of `i64`, which stay alive and unchanged
    /// during `'a`. There is one more of the `starts` than there are rows, and they ascend from 0 to the number of
    /// `columns`, each of which is within the shape.
    pub unsafe fn new(shape: [usize; 2], starts: &'a Operand, columns: &'a Operand) -> Pattern<'a> {
        Pattern { shape, starts, columns }
    }

    /// The numbers of rows and columns.
    pub fn shape(self) -> [usize; 2] {
        self.shape
    }

    /// The starts and the columns.
    pub fn operands(self) -> [&'a Operand; 2] {
        [self.starts, self.columns]
    }

    /// The matrix that has these `values` there.
    pub fn with(self, values: &Operand) -> Compressed {
        let (Pattern { shape, starts, columns }, entries) = (self, values.layout.len());
        let [starts, columns, values] = [starts, columns, values].map(|x| x.address);
        Compressed { shape, entries, index: self.starts.dtype, starts, columns, values }
    }

    /// Whether `values` has one element for each entry, in a type that kernels have.
    pub(super) fn suits(self, values: &Operand) -> bool {
        let is_beside = values.device == self.columns.device && values.shape() == self.columns.shape();
        is_beside && is_dense(values) && is_lapack(values.dtype)
    }
}

/// What is done with a sparse matrix `a`. The other operands are vectors or matrices of its type.
#[derive(Clone, Copy, Debug)]
pub enum Sparse {
    /// A [`SparseProduct`] with `[alpha, beta]`, of `a` or with the flag of its conjugate. Without a target, `beta` is zero.
    Product([Scalar; 2], bool),
    /// Overwrites a target in C order with `a^-1` times it, reading one triangle of `a`. Only the host has it.
    Substitute(Triangular),
}

impl Sparse {
    pub(super) fn infer(self, a: Pattern<'_>, mut inference: Inference<'_>) -> Result<()> {
        let [values, others @ ..] = inference.inputs else { return Err(inference.misfit()) };
        let fits = |x: &Operand, rows| {
            x.dtype == values.dtype && x.layout.rank() <= 2 && x.shape().first() == Some(&rows)
        };
        inference.expect(a.suits(values))?;
        match (self, others, inference.targets) {
            (Sparse::Product(scalars @ [_, beta], _), [b], c) => {
                let has_whole_rows =
                    b.matrix().shape[1] <= 1 || b.matrix().strides[1] == 1 || b.layout.is_empty();
                let are_typed = scalars.iter().all(|value| value.dtype() == values.dtype);
                inference.expect(fits(b, a.shape[1]) && has_whole_rows && are_typed)?;
                match c {
                    [] if beta == Scalar::zero(values.dtype) => {
                        inference.dense(values.dtype, &[a.shape[0], b.matrix().shape[1]][..b.layout.rank()])
                    }
                    [c] => inference.expect(fits(c, a.shape[0]) && c.shape()[1..] == b.shape()[1..]),
                    _ => Err(inference.misfit()),
                }
            }
            (Sparse::Substitute(_), [], [x]) => {
                inference.expect(a.shape.iter().all(|&n| fits(x, n)) && is_dense(x))
            }
            _ => Err(inference.misfit()),
        }
    }
}

/// A [`Pattern`] and its values, by their addresses.
#[derive(Clone, Copy, Debug)]
pub struct Compressed {
    /// The numbers of rows and columns.
    pub shape: [usize; 2],
    /// The number of stored entries. There may be none.
    pub entries: usize,
    /// The type of the starts and the columns: `i32` or `i64`.
    pub index: DType,
    /// The first entry of each row, in ascending order from 0, and then the number of entries.
    pub starts: Address,
    /// The column of each entry.
    pub columns: Address,
    /// The value of each entry.
    pub values: Address,
}

/// `c = alpha a b + beta c`, in `f32`, `f64` or a complex type. A zero `beta` leaves `c` unread.
///
/// The order of adding may depend on the operands' shapes, but not on timing or the number of threads.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the formula says what they are")]
pub struct SparseProduct {
    pub alpha: Scalar,
    /// Within a row, its columns may come in any order, and more than once.
    pub a: Compressed,
    /// Whether the complex conjugate of `a` is meant.
    pub conjugated: bool,
    /// A single matrix, whose rows are consecutive unless it has only one column.
    pub b: Matrices,
    pub beta: Scalar,
    pub c: Matrices,
}

impl SparseProduct {
    /// The product that a call of [`Sparse::Product`] describes.
    pub fn new(
        [alpha, beta]: [Scalar; 2],
        conjugated: bool,
        a: Pattern<'_>,
        call: &crate::Call<'_>,
    ) -> SparseProduct {
        let [b, c] = [call.inputs[1], call.outputs[0]].map(|x| match x.layout.as_fixed() {
            Some(([_], [stride])) => Matrices { strides: [stride, 1], ..x.matrix() },
            None => x.matrix(),
        });
        SparseProduct { alpha, a: a.with(call.inputs[0]), conjugated, b, beta, c }
    }
}
