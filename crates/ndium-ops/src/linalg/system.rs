//! Matrices together with right sides.

use ndium_core::backend::{Breakdown, Matrices, Outcome, Solvers};
use ndium_core::layout::{AxisSet, PerAxis, broadcast_shapes, unravel};
use ndium_core::{Address, DType, Error, Result};

use super::checks::{expect_finite, first_unsound};
use super::stack::{Stack, dense, joined, spaced, split, widened};
use crate::{DynArray, DynRef, DynView, Formula, devices};

/// What a solver of systems is given. The solutions, at `x`, are to have the shape of `b`.
pub(super) struct Job<'a> {
    pub solvers: &'a dyn Solvers,
    pub dtype: DType,
    pub a: Matrices,
    /// The pivots or taus, or `a` again if there are none.
    pub steps: Matrices,
    pub b: Matrices,
    pub x: Address,
}

/// Matrices `a`, and right sides `b` that have as many rows, and batch axes that broadcast with theirs.
pub(super) struct System<'a> {
    a: &'a Stack<'a>,
    b: &'a DynRef,
    pub batch: PerAxis<usize>,
}

impl<'a> System<'a> {
    #[inline(always)]
    pub fn new(a: &'a Stack<'a>, b: &'a DynRef) -> Result<System<'a>> {
        let refuse = |problem: String| Error::shape(a.op, problem, &[a.shape(), b.shape()]);
        if b.dtype() != a.given {
            return Err(Error::wrong_type(a.op, a.given, b.dtype()));
        }
        devices::expect_same(a.op, a.device(), b.device())?;
        let (own, rows) = match *b.shape() {
            [] => return Err(refuse("the right side needs an axis".into())),
            [rows] => (&[][..], rows),
            [ref batch @ .., rows, _] => (batch, rows),
        };
        if rows != a.size()[0] {
            return Err(refuse(format!("the matrix has {} rows and the right side {rows}", a.size()[0])));
        }
        let batch = match own {
            [] if a.batch().is_empty() => PerAxis::new(),
            _ if own == a.batch() => PerAxis::from_slice(own),
            _ => broadcast_shapes(a.op, &[a.batch(), own])
                .map_err(|_| refuse("the batch axes do not broadcast together".into()))?,
        };
        Ok(System { a, b, batch })
    }

    fn is_vector(&self) -> bool {
        self.b.layout().rank() == 1
    }

    /// The right sides in the working type, with a vector as a column.
    pub fn sides(&self) -> Result<DynView<'a>> {
        self.as_columns(self.b)
    }

    /// Right sides or solutions as the user has them, in the working type and with a vector as a column.
    pub fn as_columns<'x>(&self, x: &'x DynRef) -> Result<DynView<'x>> {
        if self.is_vector() { widened(x)?.expand_dims(-1) } else { widened(x) }
    }

    /// The solutions as the user expects them. `steps` holds a row for each matrix of `a`.
    ///
    /// # Safety
    /// `solver` fills `x`, or fails.
    pub unsafe fn solve(
        &self,
        steps: Option<&DynRef>,
        solver: &dyn Fn(Job<'_>) -> Result<Outcome>,
    ) -> Result<DynArray> {
        let count: usize = self.batch.iter().product();
        let shares_a = count > 1 && self.a.batch().iter().all(|&extent| extent == 1);
        let each = &self.b.shape()[self.b.layout().rank().saturating_sub(2)..];
        // SAFETY: the caller's condition.
        let run =
            |batch: &[usize], b: &DynRef, each: &[usize]| unsafe { self.run(batch, b, steps, each, solver) };
        if !shares_a && self.a.given == self.a.dtype() {
            return run(&self.batch, self.b, each);
        }
        let sides = self.sides()?;
        if !shares_a {
            return self.restore(run(&self.batch, &sides, each)?);
        }
        // One matrix is factored or read once, with all the right sides as the columns of one.
        let [rows, columns] = split(&sides).1;
        let sides =
            sides.reshape(&[count, rows, columns])?.swap_axes(0, 1)?.reshape(&[rows, count * columns])?;
        let x = run(&[], &sides, sides.shape())?.reshape(&[rows, count, columns])?.swap_axes(0, 1)?;
        self.restore(x.reshape(&joined(&self.batch, each))?)
    }

    /// Solves for `b` over `batch`, into an array of shape `each` for each system.
    #[inline]
    unsafe fn run(
        &self,
        batch: &[usize],
        b: &DynRef,
        steps: Option<&DynRef>,
        each: &[usize],
        solver: &dyn Fn(Job<'_>) -> Result<Outcome>,
    ) -> Result<DynArray> {
        let (device, dtype) = (self.a.device(), self.a.dtype());
        // SAFETY: the solver fills the array, or it is dropped.
        let x = unsafe { DynArray::uninit(device, dtype, dense(self.a.op, b, batch, each)?)? };
        if !x.layout().is_empty() {
            let run = |a, steps| {
                spaced(b, batch, |b| {
                    solver(Job { solvers: device.solvers(), dtype, a, steps, b, x: x.address() })
                })
            };
            let outcome = spaced(self.a, batch, |a| match steps {
                Some(steps) => spaced(steps, batch, |steps| run(a, steps)),
                None => run(a, a),
            });
            outcome?.map_err(|(matrix, why)| self.blame(unravel(matrix, batch), why))?;
        }
        Ok(x)
    }

    /// The error for the system at `place`, which names a matrix at fault within its own operand.
    #[cold]
    fn blame(&self, place: Vec<usize>, why: Breakdown) -> Error {
        if why == Breakdown::Overflow {
            return Error::breakdown(self.a.op, why, place);
        }
        if let (Breakdown::NotFinite, Err(error)) = (why, expect_finite(self.a.op, self.b)) {
            return error;
        }
        Error::breakdown(self.a.op, why, self.matrix_of(&place))
    }

    /// The place within `a` of the matrix of the system at `place`.
    pub fn matrix_of(&self, place: &[usize]) -> Vec<usize> {
        let mut own = vec![0; self.a.batch().len()];
        for ((own, extent), place) in own.iter_mut().zip(self.a.batch()).rev().zip(place.iter().rev()) {
            *own = place % extent;
        }
        own
    }

    /// Calls the matrix of the first system singular in which `sound` is false anywhere.
    pub fn expect_sound(&self, sound: Formula<'_>) -> Result<()> {
        first_unsound(sound, self.batch.len(), Breakdown::Singular)?
            .map_err(|(system, why)| self.blame(unravel(system, &self.batch), why))
    }

    #[inline]
    fn restore(&self, x: DynArray) -> Result<DynArray> {
        self.a.restore_over(x, self.batch.len())
    }

    /// `x`, whose last axis counts the right sides, without that axis if the user gave a vector.
    pub fn without_added_axis(&self, x: DynArray) -> Result<DynArray> {
        let last = AxisSet::resolve(self.a.op, self.is_vector().then_some(-1), x.shape())?;
        x.squeeze(last)
    }

    /// Solutions that were composed from other operations, as the user expects them.
    pub fn finish(&self, x: DynArray) -> Result<DynArray> {
        self.restore(self.without_added_axis(x)?)
    }
}
