//! One dense part of a sparse QR factorisation.
//!
//! Each row of a front keeps the *slot* of one row of `a`, which is where its element of a right side is held. Its
//! *lead* is the column in which it starts. Rows are sorted by lead, so a panel of columns reaches only some of them.

use std::ops::Range;

use ndium_blas::{Conj, Diagonal, Mat, MatMut, Side, Triangle, copy_matrix, gemm, trsm};
use ndium_dense::Form;
use ndium_host::shortage::{collected, filled, reserve};
use ndium_host::tuning::dense::WIDEST_REFLECTOR_BLOCK;

use crate::matrix::{Matrix, Value};
use crate::{Fault, Result};

pub struct Front<T> {
    /// The rows of `r` that it finishes, which are also its first columns.
    pivots: Range<usize>,
    /// Its other columns.
    later: Vec<usize>,
    slots: Vec<usize>,
    panels: Vec<Panel<T>>,
    /// The finished rows, by columns.
    r: Vec<T>,
}

/// Reflectors that act on some neighbouring rows, packed as by LAPACK.
struct Panel<T> {
    rows: Range<usize>,
    packed: Vec<T>,
    taus: Vec<T>,
}

/// The rows that a front passes on.
pub struct Leftover<T> {
    columns: Vec<usize>,
    /// The lead and the slot of each.
    rows: Vec<(usize, usize)>,
    /// By columns.
    values: Vec<T>,
}

impl From<ndium_dense::Error> for Fault {
    fn from(error: ndium_dense::Error) -> Fault {
        match error.fault {
            ndium_dense::Fault::OutOfMemory(lack) => lack.into(),
            // The matrix is scaled, so only dividing by `r` can have left the range.
            _ => Fault::SINGULAR,
        }
    }
}

fn copied<T: Value>(from: Mat<'_, T>) -> Result<Vec<T>> {
    let mut copy = filled(from.shape()[0] * from.shape()[1], T::ZERO)?;
    copy_matrix(from, MatMut::col_major(&mut copy, from.shape()));
    Ok(copy)
}

/// The elements at `indices` in each of `count` vectors.
fn gathered<T: Value>(x: &[T], count: usize, indices: &[usize]) -> Result<Vec<T>> {
    let mut chosen = Vec::new();
    reserve(&mut chosen, indices.len() * count)?;
    x.chunks(x.len() / count).for_each(|x| chosen.extend(indices.iter().map(|&index| x[index])));
    Ok(chosen)
}

/// The reverse of [`gathered`].
fn scatter<T: Value>(chosen: &[T], x: &mut [T], count: usize, indices: &[usize]) {
    for (k, x) in x.chunks_mut(x.len() / count).enumerate() {
        indices.iter().zip(&chosen[k * indices.len()..]).for_each(|(&index, &value)| x[index] = value);
    }
}

impl<T: Value> Panel<T> {
    /// Factors some rows of `columns`, and leaves the triangle in their place.
    fn new(columns: MatMut<'_, T>, rows: Range<usize>) -> Result<Panel<T>> {
        let mut block = columns.block(rows.clone(), ..);
        let shape @ [height, width] = block.shape();
        let count = height.min(width);
        let (mut packed, mut taus) = (filled(height * width, T::ZERO)?, filled(count, T::ZERO)?);
        let factors = MatMut::col_major(&mut packed, shape);
        ndium_dense::qr(
            block.as_ref().into(),
            factors.into(),
            MatMut::row_major(&mut taus, [1, count]),
            None,
        )?;
        for (j, column) in packed.chunks(height).enumerate() {
            (0..height).for_each(|i| block[[i, j]] = if i <= j { column[i] } else { T::ZERO });
        }
        packed.truncate(height * count);
        Ok(Panel { rows, packed, taus })
    }

    /// Applies the reflectors to columns that have all the rows of the front.
    fn apply(&self, form: Form, columns: MatMut<'_, T>) -> Result<()> {
        let (block, count) = (columns.block(self.rows.clone(), ..), self.taus.len());
        let (packed, taus) =
            (Mat::col_major(&self.packed, [self.rows.len(), count]), Mat::row_major(&self.taus, [1, count]));
        let before = copied(block.as_ref())?;
        let before = Mat::col_major(&before, block.shape());
        Ok(ndium_dense::qr_apply(packed.into(), taus, form, before.into(), block.into())?)
    }
}

impl<T: Value> Front<T> {
    /// Gathers and factors a front. `own` has the leads and numbers of its rows of `a`, which are the columns of
    /// `by_rows`. `local` has room for the index in the front of any column.
    pub fn new(
        pivots: Range<usize>,
        later: &[usize],
        by_rows: &Matrix<T>,
        own: &[(usize, usize)],
        inherited: Vec<Leftover<T>>,
        local: &mut [usize],
    ) -> Result<(Front<T>, Leftover<T>)> {
        pivots
            .clone()
            .chain(later.iter().copied())
            .enumerate()
            .for_each(|(index, column)| local[column] = index);
        let mut rows = collected(own.iter().copied())?;
        for leftover in &inherited {
            reserve(&mut rows, leftover.rows.len())?;
            rows.extend(&leftover.rows);
        }
        rows.sort_unstable();
        let shape @ [height, width] = [rows.len(), pivots.len() + later.len()];
        let mut values = filled(height.saturating_mul(width), T::ZERO)?;
        let index_of = |row: &(usize, usize)| rows.partition_point(|other| other < row);
        for row in own {
            let i = index_of(row);
            by_rows.column(row.1).for_each(|(column, value)| values[local[column] * height + i] = value);
        }
        for leftover in inherited.into_iter().filter(|leftover| !leftover.rows.is_empty()) {
            let indices = collected(leftover.rows.iter().map(index_of))?;
            for (&column, from) in leftover.columns.iter().zip(leftover.values.chunks(indices.len())) {
                scatter(from, &mut values[local[column] * height..][..height], 1, &indices);
            }
        }

        // `leads` has the new lead of each row that is already triangular. The rows left at the end are zero.
        let (mut dense, mut panels, mut leads) =
            (MatMut::col_major(&mut values, shape), Vec::new(), Vec::new());
        for start in (0..width).step_by(WIDEST_REFLECTOR_BLOCK) {
            let end = width.min(start + WIDEST_REFLECTOR_BLOCK);
            let reached = leads.len()..rows.partition_point(|&(lead, _)| local[lead] < end);
            if !reached.is_empty() {
                let (columns, right) = dense.as_mut().block(.., start..).split_cols(end - start);
                let panel = Panel::new(columns, reached)?;
                if end < width {
                    panel.apply(Form::Adjoint, right)?;
                }
                leads.extend(start..start + panel.taus.len());
                panels.push(panel);
            }
        }
        let done = pivots.len();
        if leads.get(done - 1) != Some(&(done - 1)) {
            return Err(Fault::SINGULAR);
        }
        let slots = collected(rows.iter().map(|&(_, slot)| slot))?;
        let leftover = Leftover {
            columns: collected(later.iter().copied())?,
            rows: collected((done..leads.len()).map(|i| (later[leads[i] - done], slots[i])))?,
            values: copied(dense.as_ref().block(done..leads.len(), done..))?,
        };
        let r = copied(dense.as_ref().block(..done, ..))?;
        Ok((Front { pivots, later: collected(later.iter().copied())?, slots, panels, r }, leftover))
    }

    /// Its own rows of `count` vectors that have an element for each column of `r`.
    fn rows_in<'a>(&self, y: &'a mut [T], count: usize) -> MatMut<'a, T> {
        let len = y.len() / count;
        MatMut::col_major(y, [len, count]).block(self.pivots.clone(), ..)
    }

    /// Its part of `y = q^H x`, which overwrites `x`.
    pub fn reflect(&self, x: &mut [T], y: &mut [T], count: usize) -> Result<()> {
        let mut chosen = gathered(x, count, &self.slots)?;
        let mut own = MatMut::col_major(&mut chosen, [self.slots.len(), count]);
        self.panels.iter().try_for_each(|panel| panel.apply(Form::Adjoint, own.as_mut()))?;
        copy_matrix(own.as_ref().block(..self.pivots.len(), ..), self.rows_in(y, count));
        scatter(&chosen, x, count, &self.slots);
        Ok(())
    }

    /// Its part of `x = q y`, where `x` starts as zeros.
    pub fn reflect_back(&self, y: &mut [T], x: &mut [T], count: usize) -> Result<()> {
        let mut chosen = gathered(x, count, &self.slots)?;
        let mut own = MatMut::col_major(&mut chosen, [self.slots.len(), count]);
        copy_matrix(self.rows_in(y, count).as_ref(), own.as_mut().block(..self.pivots.len(), ..));
        self.panels.iter().rev().try_for_each(|panel| panel.apply(Form::Plain, own.as_mut()))?;
        scatter(&chosen, x, count, &self.slots);
        Ok(())
    }

    /// The finished rows: their triangle, and their later columns.
    fn finished(&self) -> (Mat<'_, T>, Mat<'_, T>) {
        let done = self.pivots.len();
        Mat::col_major(&self.r, [done, done + self.later.len()]).split_cols(done)
    }

    /// Its step of `y = r^-1 y`, after those of the later fronts.
    pub fn divide(&self, y: &mut [T], count: usize) -> Result<()> {
        let ((triangle, rest), known) = (self.finished(), gathered(y, count, &self.later)?);
        let (known, mut own) = (Mat::col_major(&known, [self.later.len(), count]), self.rows_in(y, count));
        gemm(-T::ONE, rest, Conj::No, known, Conj::No, T::ONE, own.as_mut());
        trsm(Side::Left, Triangle::Upper, Diagonal::Stored, T::ONE, triangle, Conj::No, own);
        Ok(())
    }

    /// Its step of `y = r^-H y`, before those of the later fronts.
    pub fn divide_by_adjoint(&self, y: &mut [T], count: usize) -> Result<()> {
        let ((triangle, rest), mut unknown) = (self.finished(), gathered(y, count, &self.later)?);
        let (later, mut own) =
            (MatMut::col_major(&mut unknown, [self.later.len(), count]), self.rows_in(y, count));
        trsm(Side::Left, Triangle::Lower, Diagonal::Stored, T::ONE, triangle.t(), Conj::Yes, own.as_mut());
        gemm(-T::ONE, rest.t(), Conj::Yes, own.as_ref(), Conj::No, T::ONE, later);
        scatter(&unknown, y, count, &self.later);
        Ok(())
    }
}
