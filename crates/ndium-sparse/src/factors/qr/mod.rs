//! `a = q r` by the multifrontal method, on faer's ordering and structure.
//!
//! The arithmetic is ndium's, because faer's cannot apply `q` itself, which a shortest solution needs.
//!
//! Neighbouring rows of `r` with one pattern come from one dense *front*. It gathers the rows of `a` that start in its
//! columns and what earlier fronts left over, and is made triangular. Its first rows are then finished, and the rest
//! go on to the front in which they now start.

mod front;

use faer::sparse::linalg::qr::supernodal;
use ndium_host::shortage::{collected, filled, reserve};

use super::Factors;
use super::columns::{Analysis, Order, analyse};
use crate::Result;
use crate::matrix::{Matrix, Value};
use front::{Front, Leftover};

pub struct Qr<T> {
    rows: usize,
    columns: Order,
    fronts: Vec<Front<T>>,
}

impl<T: Value> Qr<T> {
    pub fn new(a: &Matrix<T>) -> Result<Qr<T>> {
        let ([m, n], bare) = (a.shape, a.rebuilt(|_, _, _| Some(()))?);
        let room = supernodal::factorize_supernodal_symbolic_qr_scratch::<usize>(m, n);
        let (columns, structure) = analyse(&bare, room, |order, Analysis { tree, counts, leads }, stack| {
            let (pattern, order) = (bare.pattern(), Some(order.for_faer()));
            Ok(supernodal::factorize_supernodal_symbolic_qr(
                pattern,
                order,
                leads,
                tree,
                &counts,
                stack,
                Default::default(),
            )?)
        })?;
        drop(bare);
        let structure = structure.R_adjoint();
        let ends = structure.supernode_end();

        // The rows of `a`, with their columns renumbered, in the order of their first. Empty rows take no part.
        let mut by_rows = a.transposed()?;
        by_rows.rows.iter_mut().for_each(|column| *column = columns.positions[*column]);
        let mut waiting =
            collected((0..m).map(|i| (by_rows.column(i).map(|entry| entry.0).min().unwrap_or(n), i)))?;
        waiting.sort_unstable();
        let mut waiting = &waiting[..];

        let mut leftovers: Vec<Vec<Leftover<T>>> = collected(ends.iter().map(|_| Vec::new()))?;
        let (mut fronts, mut local) = (Vec::new(), filled(n, 0)?);
        reserve(&mut fronts, ends.len())?;
        for (number, (&start, &end)) in structure.supernode_begin().iter().zip(ends).enumerate() {
            let own;
            (own, waiting) = waiting.split_at(waiting.partition_point(|&(lead, _)| lead < end));
            let later = structure.supernode(number).pattern();
            let inherited = std::mem::take(&mut leftovers[number]);
            let (front, leftover) = Front::new(start..end, later, &by_rows, own, inherited, &mut local)?;
            fronts.push(front);
            if let Some(&next) = later.first() {
                leftovers[ends.partition_point(|&end| end <= next)].push(leftover);
            }
        }
        Ok(Qr { rows: m, columns, fronts })
    }
}

impl<T: Value> Factors<T> for Qr<T> {
    fn solve(&self, adjoint: bool, x: &mut [T]) -> Result<()> {
        let (items, count) = (&self.columns.items, x.len() / self.rows);
        // The vectors in the order of the columns of `r`.
        let mut y = filled(items.len() * count, T::ZERO)?;
        if adjoint {
            for (y, x) in y.chunks_mut(items.len()).zip(x.chunks(self.rows)) {
                y.iter_mut().zip(items).for_each(|(y, &column)| *y = x[column]);
            }
            self.fronts.iter().try_for_each(|front| front.divide_by_adjoint(&mut y, count))?;
            x.fill(T::ZERO);
            self.fronts.iter().rev().try_for_each(|front| front.reflect_back(&mut y, x, count))?;
        } else {
            self.fronts.iter().try_for_each(|front| front.reflect(x, &mut y, count))?;
            self.fronts.iter().rev().try_for_each(|front| front.divide(&mut y, count))?;
            for (y, x) in y.chunks(items.len()).zip(x.chunks_mut(self.rows)) {
                y.iter().zip(items).for_each(|(&y, &column)| x[column] = y);
            }
        }
        Ok(())
    }

    /// A reflection rounds each element of a column, and the errors add up as a random walk does.
    fn roundings(&self) -> f64 {
        (self.rows as f64).sqrt()
    }
}
