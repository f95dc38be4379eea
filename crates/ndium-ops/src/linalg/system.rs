//! Matrices together with right sides.

use std::cell::Cell;

use ndium_core::layout::{AxisSet, PerAxis, broadcast_shapes, unravel};
use ndium_core::primitive::{Breakdown, Doubt, Solver};
use ndium_core::{Error, Result};

use super::checks::{expect_finite, first_unsound};
use super::stack::{Stack, joined, made, split, widened};
use crate::{DynArray, DynRef, DynView, Formula};

/// Matrices `a`, and right sides `b` that have as many rows, and batch axes that broadcast with theirs.
pub(super) struct System<'a> {
    a: &'a Stack<'a>,
    b: &'a DynRef,
    pub batch: PerAxis<usize>,
    /// The doubt about the last solutions. It is kept apart, so that a small solution is not moved into a pair and out.
    pub doubt: Cell<Doubt>,
}

impl<'a> System<'a> {
    #[inline(always)]
    pub fn new(a: &'a Stack<'a>, b: &'a DynRef) -> Result<System<'a>> {
        let refuse = |problem: String| Error::shape(a.op, problem, &[a.shape(), b.shape()]);
        b.operand().expect_type(a.op, a.given)?;
        a.device().expect(a.op, b.device())?;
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
        Ok(System { a, b, batch, doubt: Cell::default() })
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
    pub fn solve(&self, solver: Solver, steps: Option<&DynRef>) -> Result<DynArray> {
        let count: usize = self.batch.iter().product();
        let run = |batch: &[usize], b: &DynRef| {
            let outcome =
                self.a.attempt(solver, batch, &[steps.unwrap_or(b), b][usize::from(steps.is_none())..])?;
            let ([x], doubt) = outcome.map_err(|(matrix, why)| self.blame(unravel(matrix, batch), why))?;
            self.doubt.set(doubt);
            Ok(made(x))
        };
        if count <= 1 || self.a.batch().iter().any(|&extent| extent != 1) {
            let is_widened = self.a.given != self.a.dtype();
            return if is_widened {
                self.restore(run(&self.batch, &*widened(self.b)?)?)
            } else {
                run(&self.batch, self.b)
            };
        }
        // One matrix is factored or read once, with all the right sides as the columns of one.
        let (sides, each) = (self.sides()?, &self.b.shape()[self.b.layout().rank().saturating_sub(2)..]);
        let [rows, columns] = split(&sides).1;
        let sides =
            sides.reshape(&[count, rows, columns])?.swap_axes(0, 1)?.reshape(&[rows, count * columns])?;
        let x = run(&[], &sides)?.reshape(&[rows, count, columns])?.swap_axes(0, 1)?;
        self.restore(x.reshape(&joined(&self.batch, each))?)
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
