//! `a = l l^H`, in the order of approximate minimum degree.

use faer::dyn_stack::MemStack;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::{Conj, MatMut, Par, Side};
use ndium_host::shortage::filled;

use super::{Factors, with_threads};
use crate::matrix::{Matrix, Value};
use crate::memory::{prepare_products, workspace};
use crate::{Fault, Result};

pub struct Cholesky<T> {
    structure: SymbolicCholesky<usize>,
    values: Vec<T>,
}

/// The products that threads could share.
fn products(structure: &SymbolicCholesky<usize>) -> f64 {
    let SymbolicCholeskyRaw::Supernodal(blocks) = structure.raw() else { return 0.0 };
    let of_block = |block| {
        let width = (blocks.supernode_end()[block] - blocks.supernode_begin()[block]) as f64;
        let below = blocks.supernode(block).pattern().len() as f64;
        ((width + below).powi(3) - below.powi(3)) / 6.0
    };
    (0..blocks.n_supernodes()).map(of_block).sum()
}

impl<T: Value> Cholesky<T> {
    pub fn new(a: &Matrix<T>) -> Result<Cholesky<T>> {
        let (a, side) = (a.for_faer(), Side::Lower);
        let structure =
            factorize_symbolic_cholesky(a.symbolic(), side, SymmetricOrdering::Amd, Default::default())?;
        let mut values = filled(structure.len_val(), T::ZERO)?;
        with_threads(products(&structure), |threads| {
            let mut memory =
                workspace(structure.factorize_numeric_llt_scratch::<T>(threads, Default::default()))?;
            let (stack, unregularised) = (MemStack::new(&mut memory), Default::default());
            structure
                .factorize_numeric_llt(
                    &mut values,
                    a,
                    side,
                    unregularised,
                    threads,
                    stack,
                    Default::default(),
                )
                .map(drop)
                .map_err(|_| Fault::INDEFINITE)
        })?;
        Ok(Cholesky { structure, values })
    }
}

impl<T: Value> Factors<T> for Cholesky<T> {
    fn solve(&self, _: bool, x: &mut [T]) -> Result<()> {
        let (n, count) = (self.structure.nrows(), x.len() / self.structure.nrows());
        if count > 1 && matches!(self.structure.raw(), SymbolicCholeskyRaw::Supernodal(_)) {
            prepare_products()?;
        }
        let mut memory = workspace(self.structure.solve_in_place_scratch::<T>(count, Par::Seq))?;
        let (x, stack) = (MatMut::from_column_major_slice_mut(x, n, count), MemStack::new(&mut memory));
        LltRef::new(&self.structure, &self.values).solve_in_place_with_conj(Conj::No, x, Par::Seq, stack);
        Ok(())
    }
}
