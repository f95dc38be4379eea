//! An array as the evenly spaced matrices that a solver takes.

use std::ops::Deref;

use ndium_core::layout::{Index, PerAxis, unravel};
use ndium_core::primitive::{Doubt, Outcome, Solver};
use ndium_core::{DType, Error, Primitive, Report, Result};
use ndium_runtime::{Several, dispatch};

use super::checks::expect_no_overflow;
use crate::{DynArray, DynRef, DynView, elementwise, expect};

/// The arrays that a solver has made, and its doubt about them.
pub(super) type Solved<const N: usize> = ([Option<DynArray>; N], Doubt);

/// One of those that the solver is known to make.
#[inline(always)]
pub(super) fn made(array: Option<DynArray>) -> DynArray {
    array.expect("the solver makes this array")
}

/// A solver's input: an array with at least two axes, in a type that solvers have.
pub(super) struct Stack<'a> {
    /// The operation that the user called.
    pub op: &'static str,
    /// The type that the user gave, and expects back.
    pub given: DType,
    original: &'a DynRef,
    /// A copy in `f32` of an original in half precision. The box keeps a stack cheap to move.
    widened: Option<Box<DynArray>>,
}

impl<'a> Stack<'a> {
    #[inline(always)]
    pub fn new(op: &'static str, x: &'a DynRef) -> Result<Stack<'a>> {
        let given = x.dtype();
        expect::field(op, given)?;
        if x.layout().rank() < 2 {
            return Err(Error::shape(op, "a matrix needs two axes", &[x.shape()]));
        }
        let widened = if given == given.working() {
            None
        } else {
            Some(Box::new(elementwise::cast(x, given.working())?))
        };
        Ok(Stack { op, given, original: x, widened })
    }

    #[inline(always)]
    pub fn square(op: &'static str, x: &'a DynRef) -> Result<Stack<'a>> {
        expect_square(op, x)?;
        Stack::new(op, x)
    }

    /// Factors in the working type, of a matrix that the user gave as `given`.
    pub fn of_factors(op: &'static str, factors: &'a DynRef, given: DType) -> Stack<'a> {
        Stack { op, given, original: factors, widened: None }
    }

    /// The extents of the axes before the last two.
    #[inline]
    pub fn batch(&self) -> &[usize] {
        split(self).0
    }

    /// The numbers of rows and columns.
    #[inline]
    pub fn size(&self) -> [usize; 2] {
        split(self).1
    }

    /// The matrices, with `axis` cut to the length of their diagonal.
    pub fn thin(&self, axis: i128) -> Result<DynView<'_>> {
        let [m, n] = self.size();
        self.view().slice_axis(self.op, axis, Index::between(0, m.min(n)))
    }

    /// The shape that has `each` for each matrix.
    pub fn with_each(&self, each: &[usize]) -> PerAxis<usize> {
        joined(self.batch(), each)
    }

    /// What `solver` makes of the matrices and of `more` inputs, for each index of `batch`.
    ///
    /// The inputs' batch axes broadcast to that. A vector is a column.
    #[inline(always)]
    pub fn attempt<const N: usize>(
        &self,
        solver: Solver,
        batch: &[usize],
        more: &[&DynRef],
    ) -> Result<Outcome<Solved<N>>> {
        let given = [&**self, more.first().copied().unwrap_or(self), more.last().copied().unwrap_or(self)];
        let given = &given[..=more.len()];
        let (inputs, joined): (_, Vec<_>);
        let inputs = match batch.len() {
            0 | 1 => given,
            _ => {
                joined = given.iter().map(|x| evenly_spaced(x, batch)).collect::<Result<_>>()?;
                inputs = std::array::from_fn::<_, 3, _>(|i| &*joined[i.min(more.len())]);
                &inputs[..=more.len()]
            }
        };
        let (arrays, report) = dispatch(self.op, Primitive::Solver(solver, batch), inputs, Several)?;
        Ok(match report {
            Report::Solved(outcome) => outcome.map(|doubt| (arrays, doubt)),
            _ => Ok((arrays, Doubt::None)),
        })
    }

    /// [`attempt`](Self::attempt) on the matrices alone, with a breakdown as an error.
    #[inline(always)]
    pub fn run_some<const N: usize>(&self, solver: Solver) -> Result<Solved<N>> {
        self.check(self.attempt(solver, self.batch(), &[])?)
    }

    /// [`run_some`](Self::run_some) for a solver that makes just `N` arrays.
    #[inline(always)]
    pub fn run<const N: usize>(&self, solver: Solver) -> Result<([DynArray; N], Doubt)> {
        self.run_some(solver).map(|(arrays, doubt)| (arrays.map(made), doubt))
    }

    /// Turns a solver's breakdown into an error that names the matrix.
    #[inline]
    pub fn check<R>(&self, outcome: Outcome<R>) -> Result<R> {
        outcome.map_err(|(matrix, why)| Error::breakdown(self.op, why, unravel(matrix, self.batch())))
    }

    /// The matrix at `place` in the batch.
    pub fn one(&self, place: &[usize]) -> Result<DynView<'_>> {
        self.view().slice(&place.iter().map(|&i| Index::At(i as i128)).collect::<PerAxis<_>>())
    }

    /// Checks that factors which stay in the working type could be rounded to the given one.
    #[inline]
    pub fn expect_to_fit(&self, factors: &DynRef) -> Result<()> {
        if self.given == self.dtype() {
            return Ok(());
        }
        expect_no_overflow(self.op, &*elementwise::cast(factors, self.given)?, self.batch().len())
    }

    /// A result, rounded to half precision if the input was so. One that does not fit is an error.
    #[inline]
    pub fn restore(&self, result: DynArray) -> Result<DynArray> {
        self.restore_over(result, self.batch().len())
    }

    /// [`restore`](Self::restore) for a result with `batch` leading axes.
    #[inline]
    pub fn restore_over(&self, result: DynArray, batch: usize) -> Result<DynArray> {
        if self.given == self.dtype() {
            return Ok(result);
        }
        let result = elementwise::cast(&result, self.given)?;
        expect_no_overflow(self.op, &result, batch)?;
        Ok(result)
    }
}

impl Deref for Stack<'_> {
    type Target = DynRef;

    #[inline]
    fn deref(&self) -> &DynRef {
        self.widened.as_ref().map_or(self.original, |widened| widened)
    }
}

#[inline]
pub(super) fn expect_square(op: &'static str, x: &DynRef) -> Result<()> {
    match x.shape() {
        [.., rows, columns] if rows == columns => Ok(()),
        [_, _, ..] => Err(Error::shape(op, "the matrix is not square", &[x.shape()])),
        _ => Err(Error::shape(op, "a matrix needs two axes", &[x.shape()])),
    }
}

/// `x`, in `f32` if it is in half precision.
#[inline]
pub(super) fn widened(x: &DynRef) -> Result<DynView<'_>> {
    x.view().into_dtype(x.dtype().working())
}

/// The batch shape, and the numbers of rows and columns, of an array with at least two axes.
#[inline]
pub(super) fn split(x: &DynRef) -> (&[usize], [usize; 2]) {
    let (batch, &size) = x.shape().split_last_chunk().expect("there are two axes");
    (batch, size)
}

#[inline]
pub(super) fn joined(batch: &[usize], each: &[usize]) -> PerAxis<usize> {
    let mut shape = PerAxis::from_slice(batch);
    shape.extend_from_slice(each);
    shape
}

/// The matrices of `x`, broadcast to `batch`, along one axis. They are copied if they are unevenly spaced.
fn evenly_spaced<'a>(x: &'a DynRef, batch: &[usize]) -> Result<DynView<'a>> {
    if x.layout().rank() == 1 {
        return Ok(x.view());
    }
    let size = split(x).1;
    x.view().broadcast_to(&joined(batch, &size))?.reshape(&joined(&[batch.iter().product()], &size))
}
