//! An array as the evenly spaced matrices that a solver takes.

use std::ops::Deref;

use ndium_core::backend::{Matrices, Outcome, Solvers};
use ndium_core::layout::{Index, PerAxis, unravel};
use ndium_core::{DType, Error, Layout, Order, Result};

use super::checks::expect_no_overflow;
use crate::{DynArray, DynRef, DynView, elementwise};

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
        if !given.is_field() {
            return Err(Error::unsupported_type(op, given));
        }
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

    /// An output of shape `each` for each matrix.
    ///
    /// # Safety
    /// It is not read unless a solver has filled it.
    #[inline(always)]
    pub unsafe fn output(&self, dtype: DType, each: &[usize]) -> Result<DynArray> {
        let layout = dense(self.op, self, self.batch(), each)?;
        // SAFETY: the caller's condition.
        unsafe { DynArray::uninit(self.device(), dtype, layout) }
    }

    /// Calls `solver` on the matrices, unless they have no elements.
    #[inline]
    pub fn attempt<R: Default>(
        &self,
        solver: impl FnOnce(&dyn Solvers, DType, Matrices) -> Result<Outcome<R>>,
    ) -> Result<Outcome<R>> {
        if self.layout().is_empty() {
            return Ok(Ok(R::default()));
        }
        spaced(self, self.batch(), |a| solver(self.device().solvers(), self.dtype(), a))
    }

    /// [`attempt`](Self::attempt), with a breakdown as an error.
    #[inline]
    pub fn run<R: Default>(
        &self,
        solver: impl FnOnce(&dyn Solvers, DType, Matrices) -> Result<Outcome<R>>,
    ) -> Result<R> {
        self.check(self.attempt(solver)?)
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
    let working = x.dtype().working();
    Ok(if x.dtype() == working { x.view() } else { elementwise::cast(x, working)?.into_view() })
}

/// `x` in `dtype`, where a value that is out of range may become infinite.
#[inline]
pub(super) fn rounded(x: DynArray, dtype: DType) -> Result<DynArray> {
    if x.dtype() == dtype { Ok(x) } else { elementwise::cast(&x, dtype) }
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

/// The layout in C order with the axes of `batch` and `each`. Often `model` has it, which saves building it.
#[inline(always)]
pub(super) fn dense(op: &'static str, model: &DynRef, batch: &[usize], each: &[usize]) -> Result<Layout> {
    match batch {
        _ if model.layout().is_contiguous(Order::C) && model.shape().iter().eq(batch.iter().chain(each)) => {
            Ok(model.layout().clone())
        }
        [] => Layout::dense(op, each, Order::C),
        _ => Layout::dense(op, &joined(batch, each), Order::C),
    }
}

/// Shows `visit` the matrices of `x`, broadcast to `batch`. They are copied if they are unevenly spaced.
///
/// A vector is a column.
#[inline]
pub(super) fn spaced<R>(x: &DynRef, batch: &[usize], visit: impl FnOnce(Matrices) -> Result<R>) -> Result<R> {
    let (address, count) = (x.address(), batch.iter().product());
    if let (&[len], &[stride]) = (x.shape(), x.layout().strides()) {
        return visit(Matrices { address, count, step: 0, shape: [len, 1], strides: [stride, 0] });
    }
    let shape = split(x).1;
    let joined_axes;
    let x = if batch.len() > 1 {
        joined_axes = x.view().broadcast_to(&joined(batch, &shape))?.reshape(&joined(&[count], &shape))?;
        &joined_axes
    } else {
        x
    };
    let strides = *x.layout().strides().last_chunk().expect("there are two axes");
    visit(Matrices { address: x.address(), count, step: x.layout().broadcast_stride(0, 3), shape, strides })
}
