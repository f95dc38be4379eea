//! Products, sums and norms of sparse matrices. A sparse result has the format of the first operand.
//!
//! A position that is not stored takes no part, so it gives zero even beside an infinity or NaN.

use ndium_core::layout::{AxisSet, Index, PerAxis, resolve_axis};
use ndium_core::primitive::Merge;
use ndium_core::{Complex, DType, Error, Op, Result, Scalar};

use super::build::expect_shape;
use super::entries::{Entries, List, Triplets, listed, neighbours, number, run_starts};
use super::{SparseMatrix, compressed};
use crate::norms::{Norm, vector_norm};
use crate::reduce::{self, Statistic};
use crate::subscripts::{self, Subscript};
use crate::{Arg, DynArray, DynRef, Formula, Target, blas, elementwise, manipulate, mask, take};

impl SparseMatrix {
    /// The entries by rows, if `b` is a vector or matrix that this one can multiply.
    fn rows_for(&self, op: &'static str, b: &DynRef) -> Result<&Entries> {
        self.expect_alike(op, b)?;
        match *b.shape() {
            [inner] | [inner, _] if inner == self.shape()[1] => self.along(0),
            _ => Err(Error::shape(
                op,
                "the operands must be [m, n], and [n] or [n, k]",
                &[&self.shape(), b.shape()],
            )),
        }
    }

    /// `c = alpha a b + beta c`, for a dense vector or matrix `b`, and this matrix or its conjugate as `a`.
    pub fn gemm(
        &self,
        alpha: Scalar,
        conjugated: bool,
        b: &DynRef,
        beta: Scalar,
        c: Target<'_>,
    ) -> Result<()> {
        const OP: &str = "gemm";
        self.expect_alike(OP, &c)?;
        let rows = self.rows_for(OP, b)?;
        if c.shape() != [&self.shape()[..1], &b.shape()[1..]].concat() {
            return Err(Error::shape(
                OP,
                "the output must have the shape of the product",
                &[&self.shape(), b.shape(), c.shape()],
            ));
        }
        // As in the BLAS, a zero `alpha` leaves both factors unread.
        match (alpha.to_complex(), beta.to_complex()) {
            (Complex::ZERO, Complex::ZERO) => elementwise::assign(c, Arg::Scalar(Scalar::zero(self.dtype()))),
            (Complex::ZERO, Complex::ONE) => Ok(()),
            (Complex::ZERO, beta) => blas::scal(self.dtype(), Scalar::from_complex(self.dtype(), beta), c),
            _ => compressed::multiply([alpha, beta], rows, conjugated, b, c),
        }
    }

    /// This matrix times a dense vector or matrix.
    pub fn matmul(&self, b: &DynRef) -> Result<DynArray> {
        compressed::product("matmul", self.rows_for("matmul", b)?, b)
    }

    /// A dense vector or matrix times this matrix.
    pub fn left_matmul(&self, a: &DynRef) -> Result<DynArray> {
        match self.transposed().matmul(&a.view().transposed()) {
            Err(Error::Shape { .. })
                if a.shape().last() != Some(&self.shape()[0]) || a.layout().rank() > 2 =>
            {
                Err(Error::shape(
                    "matmul",
                    "the operands must be [n] or [m, n], and [n, k]",
                    &[a.shape(), &self.shape()],
                ))
            }
            product => product.map(DynArray::transposed),
        }
    }

    /// This matrix times another sparse one.
    pub fn matmul_sparse(&self, other: &SparseMatrix) -> Result<SparseMatrix> {
        const OP: &str = "matmul";
        self.expect_alike(OP, &other.values())?;
        if self.shape()[1] != other.shape()[0] {
            return Err(Error::shape(OP, "the inner dimensions differ", &[&self.shape(), &other.shape()]));
        }
        // By columns, it is the product of the transposes the other way round.
        let (own, theirs) = (&*self.entries, other.along(self.major)?);
        let (a, b) = if self.major == 0 { (own, theirs) } else { (theirs, own) };
        let entries = match compressed::combine(None, a, b)? {
            Some(entries) => entries,
            None => {
                let wide = |x: &Entries| x.with_values(listed(x.values.clone(), self.dtype().working())?);
                let product = expand_and_sum(wide(a)?.triplets()?, a.extents[0], &wide(b)?)?;
                product.with_values(listed(product.values.clone(), self.dtype())?)?
            }
        };
        SparseMatrix::new(entries, self.major, self.compressed)
    }

    fn merged(&self, op: &'static str, other: &SparseMatrix, merge: Merge) -> Result<SparseMatrix> {
        self.expect_alike(op, &other.values())?;
        if self.shape() != other.shape() {
            return Err(Error::shape(op, "the operands differ in shape", &[&self.shape(), &other.shape()]));
        }
        let (a, b) = (&*self.entries, other.along(self.major)?);
        let both = || a.triplets()?.followed_by(b.triplets()?);
        let entries = match (compressed::combine(Some(merge), a, b)?, merge) {
            (Some(entries), _) => entries,
            (None, Merge::Union) => both()?.summed(a.extents)?,
            (None, Merge::Intersection) => {
                // A position that both have comes twice in a row.
                let sorted = both()?.sorted(a.extents)?;
                let pairs = mask::positions(&*sorted.compare_neighbours(Op::Equal)?.evaluate()?)?;
                let (firsts, [_, seconds]) = (sorted.take(&pairs)?, neighbours(&sorted.values)?);
                let values =
                    elementwise::of_arrays(Op::Multiply, &firsts.values, &*take(&seconds, &pairs, 0)?)?;
                Entries::from_sorted(a.extents, Triplets { values: values.into_view(), ..firsts })?
            }
        };
        SparseMatrix::new(entries, self.major, self.compressed)
    }

    /// The sum. Entries that cancel stay, as stored zeros.
    pub fn add(&self, other: &SparseMatrix) -> Result<SparseMatrix> {
        self.merged("add", other, Merge::Union)
    }

    /// The difference. Entries that cancel stay, as stored zeros.
    pub fn subtract(&self, other: &SparseMatrix) -> Result<SparseMatrix> {
        self.merged("subtract", &other.map(Op::Negative)?, Merge::Union)
    }

    /// The element-wise product.
    pub fn multiply(&self, other: &SparseMatrix) -> Result<SparseMatrix> {
        self.merged("multiply", other, Merge::Intersection)
    }

    /// `op` of each stored value.
    pub fn map(&self, op: Op) -> Result<SparseMatrix> {
        self.with_values(elementwise::unary(op, &self.values())?)
    }

    /// `op` of each stored value and a scalar, or the element at its position in an array that broadcasts.
    pub fn scaled(&self, op: Op, factor: Arg<'_>) -> Result<SparseMatrix> {
        let Arg::Array(dense) = factor else {
            return self.with_values(elementwise::binary(op, &self.values(), &factor, false)?);
        };
        ndium_core::layout::expect_broadcast(op.name(), dense.shape(), &self.shape())?;
        self.expect_alike(op.name(), dense)?;
        // The array is indexed along just the axes that it does not repeat.
        let axes = || (2 - dense.layout().rank()..2).zip(dense.shape());
        let positions: Result<Vec<_>> =
            axes().map(|(axis, &extent)| (extent != 1).then(|| self.coordinates(axis)).transpose()).collect();
        let positions = positions?;
        let key: PerAxis<_> = positions
            .iter()
            .map(|list| list.as_deref().map_or(Subscript::Basic(Index::At(0)), Subscript::Array))
            .collect();
        self.with_values(elementwise::of_arrays(op, &self.values(), &*subscripts::get(dense, &key)?)?)
    }

    /// The Kronecker product: a copy of `other` for each element of this matrix, scaled by it.
    pub fn kron(&self, other: &SparseMatrix) -> Result<SparseMatrix> {
        const OP: &str = "kron";
        self.expect_alike(OP, &other.values())?;
        let shape = [0, 1].map(|axis| self.shape()[axis].saturating_mul(other.shape()[axis]));
        expect_shape(OP, shape)?;
        let (a, b) = (self.triplets()?, other.triplets()?);
        let outer = |x: &DynRef, scale: Option<usize>, op, y: &DynRef| {
            let x = Formula::from(x.view().expand_dims(1)?);
            let x = if let Some(scale) = scale { x.binary(Op::Multiply, number(scale))? } else { x };
            Ok(x.binary(op, y.view())?.evaluate()?.reshape(&[ndium_core::layout::INFER])?.into_view())
        };
        let triplets = Triplets {
            lines: outer(&a.lines, Some(other.shape()[0]), Op::Add, &b.lines)?,
            indices: outer(&a.indices, Some(other.shape()[1]), Op::Add, &b.indices)?,
            values: outer(&a.values, None, Op::Multiply, &b.values)?,
        };
        SparseMatrix::assemble(self.format(), shape, triplets)
    }

    /// The sums along `axis`, as an ordinary vector.
    pub fn sum_along(&self, axis: i128) -> Result<DynArray> {
        let lines = self.along(1 - resolve_axis("sum", axis, &self.shape())?)?;
        compressed::segment_sums(lines.starts()?, &lines.values)
    }

    /// One of the norms that need no singular values, as an array with no axes.
    pub fn norm(&self, norm: Norm) -> Result<DynArray> {
        const OP: &str = "norm";
        let (axis, order) = match norm {
            Norm::Frobenius => return vector_norm(OP, &self.values(), 2.0, AxisSet::ALL, false),
            // With no entries every sum is zero, and so is their length.
            Norm::One | Norm::Infinity | Norm::MinusOne | Norm::MinusInfinity
                if self.nnz() == 0 && !self.shape().contains(&0) =>
            {
                return self.norm(Norm::Frobenius);
            }
            Norm::One => (0, f64::INFINITY),
            Norm::Infinity => (1, f64::INFINITY),
            Norm::MinusOne => (0, f64::NEG_INFINITY),
            Norm::MinusInfinity => (1, f64::NEG_INFINITY),
            _ => {
                return Err(Error::argument(
                    OP,
                    "that norm needs singular values; take it of the dense matrix",
                ));
            }
        };
        let sizes = self.map(Op::Abs)?;
        let lines = sizes.along(1 - axis)?;
        let starts = if lines.can_compress() {
            lines.starts()?.clone()
        } else {
            // Most lines are empty. Each of the rest gets a sum, and one segment of no entries stands for those.
            let [before, after] = neighbours(&lines.lines()?)?;
            let changes = Formula::from(before).binary(Op::NotEqual, after)?.evaluate()?;
            let starts = run_starts(&changes)?;
            let first = starts.view().slice(&[Index::between(0, 1)])?;
            manipulate::concat(OP, &[first, starts.view()], 0, DType::I64)?.into_view()
        };
        vector_norm(OP, &*compressed::segment_sums(&starts, &lines.values)?, order, AxisSet::ALL, false)
    }
}

/// The product on any device: each entry of `a` scales a line of `b`, and all those are summed. If they are
/// too many to hold at once, each half of `a` goes by itself.
fn expand_and_sum(a: Triplets, lines: usize, b: &Entries) -> Result<Entries> {
    let (extents, len, spans) = ([lines, b.extents[1]], a.values.layout().len(), b.spans(&a.indices)?);
    let terms = reduce::whole(Statistic::Sum, &spans[1])?.get::<i64>() as usize;
    if terms > (1 << 22).max(2 * b.len()) {
        drop(spans);
        let half = |start, end| {
            let part = |x: &List| x.clone().slice(&[Index::between(start, end)]);
            expand_and_sum(
                Triplets { lines: part(&a.lines)?, indices: part(&a.indices)?, values: part(&a.values)? },
                lines,
                b,
            )?
            .triplets()
        };
        return half(0, len / 2)?.followed_by(half(len / 2, len)?)?.summed(extents);
    }
    let Triplets { lines: sources, indices, values } = b.gathered(&spans)?;
    let values = elementwise::binary_reusing(
        Op::Multiply,
        take(&a.values, &sources, 0)?,
        &Arg::Array(&values),
        false,
    )?;
    Triplets { lines: take(&a.lines, &sources, 0)?.into_view(), indices, values: values.into_view() }
        .summed(extents)
}
