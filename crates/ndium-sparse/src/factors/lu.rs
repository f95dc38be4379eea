//! `a = l u` with partial pivoting.

use faer::dyn_stack::{MemStack, StackReq};
use faer::sparse::linalg::LuError;
use faer::sparse::linalg::lu::simplicial::{self, SimplicialLu};
use faer::sparse::linalg::lu::supernodal::{self, SupernodalLu};
use faer::{Conj, MatMut, Par};
use ndium_host::tuning::sparse::SUPERNODAL_FROM;

use super::columns::{Analysis, Order, analyse, dense_limit};
use super::{Factors, with_threads};
use crate::matrix::{Matrix, Value};
use crate::memory::{prepare_products, workspace};
use crate::{Fault, Result};

pub struct Lu<T> {
    rows: Order,
    columns: Order,
    factors: Storage<T>,
}

enum Storage<T> {
    Entries(SimplicialLu<usize, T>),
    Blocks(SupernodalLu<usize, T>),
}

impl From<LuError> for Fault {
    fn from(error: LuError) -> Fault {
        match error {
            LuError::SymbolicSingular { .. } => Fault::SINGULAR,
            LuError::Generic(error) => error.into(),
        }
    }
}

impl<T: Value> Lu<T> {
    pub fn new(a: &Matrix<T>) -> Result<Lu<T>> {
        // One dense row makes `a^H a` full, and all the columns one dense block. The blocks are only a plan, and
        // each finds its own rows as it is factored, so they are planned without such rows.
        let (n, lengths) = (a.shape[0], a.row_lengths()?);
        let limit = dense_limit(a.rows.len(), n, n);
        let thinned = a.rebuilt(|i, _, _| (lengths[i] <= limit).then_some(()))?;
        let room = supernodal::factorize_supernodal_symbolic_lu_scratch::<usize>(n, n);
        let (columns, plan) = analyse(&thinned, room, |order, Analysis { tree, counts, leads }, stack| {
            let [entries, products] =
                [1, 2].map(|power| counts.iter().map(|&count| (count as f64).powi(power)).sum::<f64>());
            if products < SUPERNODAL_FROM * entries {
                return Ok(None);
            }
            let (pattern, order) = (thinned.pattern(), Some(order.for_faer()));
            let blocks = supernodal::factorize_supernodal_symbolic_lu(
                pattern,
                order,
                &leads,
                tree,
                &counts,
                stack,
                Default::default(),
            )?;
            Ok(Some((blocks, products)))
        })?;
        drop(thinned);

        let mut rows = Order::blank(n)?;
        let (Order { items, positions }, order) = (&mut rows, columns.for_faer());
        let factors = match plan {
            None => {
                let mut factors = SimplicialLu::new();
                let mut memory =
                    workspace(simplicial::factorize_simplicial_numeric_lu_scratch::<usize, T>(n, n))?;
                let stack = MemStack::new(&mut memory);
                simplicial::factorize_simplicial_numeric_lu(
                    items,
                    positions,
                    &mut factors,
                    a.for_faer(),
                    order,
                    stack,
                )?;
                Storage::Entries(factors)
            }
            Some((blocks, products)) => with_threads(products, |threads| -> Result<_> {
                let (mut factors, transposed, tuning) =
                    (SupernodalLu::new(), a.transposed()?, Default::default());
                let mut memory = workspace(supernodal::factorize_supernodal_numeric_lu_scratch::<usize, T>(
                    &blocks, tuning,
                ))?;
                let (a, transposed, stack) =
                    (a.for_faer(), transposed.for_faer(), MemStack::new(&mut memory));
                supernodal::factorize_supernodal_numeric_lu(
                    items,
                    positions,
                    &mut factors,
                    a,
                    transposed,
                    order,
                    &blocks,
                    threads,
                    stack,
                    tuning,
                )?;
                Ok(Storage::Blocks(factors))
            })?,
        };
        Ok(Lu { rows, columns, factors })
    }
}

impl<T: Value> Factors<T> for Lu<T> {
    fn solve(&self, adjoint: bool, x: &mut [T]) -> Result<()> {
        let (n, rows, columns) = (self.rows.items.len(), self.rows.for_faer(), self.columns.for_faer());
        let count = x.len() / n;
        if count > 1 && matches!(self.factors, Storage::Blocks(_)) {
            prepare_products()?;
        }
        let mut memory = workspace(StackReq::or(
            simplicial::solve_in_place_scratch::<usize, T>(n, count, Par::Seq),
            supernodal::solve_in_place_scratch::<usize, T>(n, count, Par::Seq),
        ))?;
        let (x, stack) = (MatMut::from_column_major_slice_mut(x, n, count), MemStack::new(&mut memory));
        match (&self.factors, adjoint) {
            (Storage::Entries(lu), false) => {
                lu.solve_in_place_with_conj(rows, columns, Conj::No, x, Par::Seq, stack)
            }
            (Storage::Blocks(lu), false) => {
                lu.solve_in_place_with_conj(rows, columns, Conj::No, x, Par::Seq, stack)
            }
            (Storage::Entries(lu), true) => {
                lu.solve_transpose_in_place_with_conj(rows, columns, Conj::Yes, x, Par::Seq, stack)
            }
            (Storage::Blocks(lu), true) => {
                lu.solve_transpose_in_place_with_conj(rows, columns, Conj::Yes, x, Par::Seq, stack)
            }
        }
        Ok(())
    }
}
