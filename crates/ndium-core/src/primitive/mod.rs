//! Operations as values.
//!
//! A [`Primitive`] says what is to be done, and holds none of the arrays that it is done to. It can check its operands
//! and infer its results without running. Every operation of the library is composed from these.

mod blas;
mod elementwise;
mod fourier;
mod fused;
#[allow(unsafe_code)]
mod indexing;
mod ordering;
mod products;
mod sequence;
mod solvers;
#[allow(unsafe_code)]
mod sparse;
mod structured;
mod sweep;

pub use crate::Matrices;
pub use blas::{Blas, Factor, Trans};
pub use elementwise::{Map, Over, Planned, Signature};
pub use fourier::{Direction, GridTransform, Transform};
pub use fused::{Distance, Fused, Merge, Moment};
pub use indexing::{Indexing, Rule};
pub use ordering::{Answer, Blocks, Scan, Sort};
pub use products::for_each_product;
pub use sequence::{Parameter, Sampler, Sequence, Stream};
pub use solvers::{Breakdown, Doubt, Form, Outcome, Solver, Triangular};
pub use sparse::{Compressed, Pattern, Sparse, SparseProduct};
pub use structured::{Diagonal, Routine, Side, Storage, Triangle};
pub use sweep::Sweep;

use crate::{DType, Error, Layout, Operand, Order, Program, Reduction, Result, Scalar};

/// A piece of work that a back end can run.
///
/// Unless a variant says otherwise, its results are new arrays. *Targets* are existing arrays that it writes instead.
#[derive(Clone, Copy, Debug)]
pub enum Primitive<'a> {
    /// Any element-wise work, on inputs that broadcast together. Its outputs may be targets if all are stored.
    Program(&'a Program, Over),
    /// A program of one step, which need not be built unless it has to be planned.
    Map(Map<'a>),
    /// Likewise, the reduction of one input that is first converted to the type.
    Reduce(Reduction, DType, Over),
    /// Copies from the first input what the second chooses.
    Gather(Indexing),
    /// Copies the first input to where in the target the second chooses. Where it chooses an element several times, the
    /// last in the order of the plan's loops is stored.
    Scatter(Indexing),
    /// Fills a contiguous target.
    Generate(Sequence),
    /// Sorts each row of a contiguous input.
    Sort(Sort<'a>),
    /// Looks each element of the second input up in the first, which is in the ascending order of [`Sort`]. Both are
    /// contiguous. If the first is out of order the answers are unspecified, but no index is beyond its length.
    Search(Answer),
    /// A running reduction along an axis, into a target. See [`Scan`].
    Scan(Reduction, usize),
    /// The elements of the second input where the first is true, or without a second their indices. Both are contiguous.
    Compress,
    /// Fourier transforms along one axis.
    Fourier(Transform),
    /// A routine of the BLAS.
    Blas(Blas),
    /// A decomposition, or a solution from one, for each index of a batch of this shape.
    Solver(Solver, &'a [usize]),
    /// Work on a sparse matrix, whose values are the first input.
    Sparse(Sparse, Pattern<'a>),
    /// Work that has a decomposition into the others, and that a back end is free to decline.
    Fused(Fused<'a>),
}

impl Primitive<'_> {
    /// Checks the operands, which are on one device, and gives `result` the type and the dense layout of each new array.
    ///
    /// A back end relies on these checks, and makes none of its own.
    #[inline(always)]
    pub fn infer(
        &self,
        op: &'static str,
        inputs: &[&Operand],
        targets: &[&Operand],
        mut result: impl FnMut(DType, Layout) -> Result<()>,
    ) -> Result<()> {
        match self {
            // A product of a few elements takes less time than a call.
            Primitive::Blas(blas) => blas.infer(op, inputs, targets, result),
            _ => self.infer_other(Inference { op, inputs, targets, result: &mut result }),
        }
    }

    fn infer_other(&self, mut inference: Inference<'_>) -> Result<()> {
        match *self {
            Primitive::Program(..) | Primitive::Map(_) | Primitive::Reduce(..) => {
                let planned = self.plan(inference.op, inference.inputs, inference.targets)?;
                planned.results.into_iter().try_for_each(|(dtype, layout)| (inference.result)(dtype, layout))
            }
            Primitive::Gather(_) => indexing::infer_gather(inference),
            Primitive::Scatter(_) => indexing::infer_scatter(inference),
            Primitive::Generate(sequence) => sequence.infer(inference),
            Primitive::Sort(sort) => sort.infer(inference),
            Primitive::Search(answer) => answer.infer(inference),
            Primitive::Scan(reduction, axis) => Scan::infer(reduction, axis, inference),
            Primitive::Compress => ordering::infer_compress(inference),
            Primitive::Fourier(transform) => transform.infer(inference),
            Primitive::Blas(blas) => {
                blas.infer(inference.op, inference.inputs, inference.targets, &mut inference.result)
            }
            Primitive::Solver(solver, batch) => solver.infer(batch, inference),
            Primitive::Sparse(sparse, pattern) => sparse.infer(pattern, inference),
            Primitive::Fused(fused) => fused.infer(inference),
        }
    }

    /// The numbers that it computes with.
    #[inline]
    pub fn scalars(&self) -> &[Scalar] {
        match self {
            Primitive::Program(program, _)
            | Primitive::Fused(Fused::Variance { program, .. } | Fused::Moment { program, .. }) => {
                program.scalars()
            }
            Primitive::Map(Map::Fill(value) | Map::WithScalar(_, value, _)) => std::slice::from_ref(value),
            Primitive::Blas(Blas::Axpy(alpha) | Blas::Scal(alpha)) => std::slice::from_ref(alpha),
            Primitive::Blas(
                Blas::Gemv(scalars, _) | Blas::Gemm(scalars, _) | Blas::Structured(_, scalars, _),
            )
            | Primitive::Sparse(Sparse::Product(scalars, _), _) => scalars,
            _ => &[],
        }
    }

    /// Whether what its targets held before can matter. Without `inputs`, a scan or a transform works in place.
    pub fn reads_outputs(&self, inputs: &[&Operand]) -> bool {
        match self {
            Primitive::Blas(Blas::Gemv([_, beta], _) | Blas::Gemm([_, beta], _))
            | Primitive::Sparse(Sparse::Product([_, beta], _), _) => {
                beta.to_complex() != crate::Complex::ZERO
            }
            Primitive::Scan(..) | Primitive::Fourier(_) => inputs.is_empty(),
            Primitive::Blas(blas) => !matches!(blas, Blas::Matmul | Blas::Copy),
            _ => matches!(self, Primitive::Scatter(_) | Primitive::Sparse(..)),
        }
    }
}

/// The operands of a primitive, while it checks them.
struct Inference<'a> {
    op: &'static str,
    inputs: &'a [&'a Operand],
    targets: &'a [&'a Operand],
    result: &'a mut dyn FnMut(DType, Layout) -> Result<()>,
}

impl<'a> Inference<'a> {
    /// The inputs and the targets, of which there must be so many.
    fn operands<const I: usize, const T: usize>(&self) -> Result<([&'a Operand; I], [&'a Operand; T])> {
        self.inputs.try_into().ok().zip(self.targets.try_into().ok()).ok_or_else(|| self.misfit())
    }

    /// Fails unless `condition` holds. Operations see to these conditions, so no user's mistake fails one.
    #[inline]
    fn expect(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(self.misfit()) }
    }

    fn misfit(&self) -> Error {
        misfit(self.op, "those of the primitive", self.inputs, self.targets)
    }

    /// Adds a result in C order.
    #[inline]
    fn dense(&mut self, dtype: DType, shape: &[usize]) -> Result<()> {
        (self.result)(dtype, Layout::dense(self.op, shape, Order::C)?)
    }
}

#[cold]
fn misfit(op: &'static str, expected: &str, inputs: &[&Operand], targets: &[&Operand]) -> Error {
    let shapes: Vec<_> = inputs.iter().chain(targets).map(|x| x.shape()).collect();
    Error::shape(op, format!("the operands must be {expected}"), &shapes)
}

fn is_dense(x: &Operand) -> bool {
    x.layout.is_contiguous(Order::C)
}

/// Whether `dtype` is a real or complex type of single or double precision.
#[inline(always)]
fn is_lapack(dtype: DType) -> bool {
    dtype.is_field() && dtype == dtype.working()
}
