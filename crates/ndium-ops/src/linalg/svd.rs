//! The singular value decomposition.

use ndium_core::Result;
use ndium_core::primitive::Solver;
use ndium_runtime::small::{self, watched};

use super::stack::Stack;
use crate::{DynArray, DynRef, create};

/// `u`, the descending singular values, and `v^H`. With `full`, the first and last are square.
pub fn svd(op: &'static str, a: &DynRef, full: bool) -> Result<[DynArray; 3]> {
    let a = Stack::new(op, a)?;
    let [u, values, vh] = decompose(&a, full)?;
    Ok([a.restore(u)?, a.restore(values)?, a.restore(vh)?])
}

/// The descending singular values.
pub fn svdvals(a: &DynRef) -> Result<DynArray> {
    let a = Stack::new("svdvals", a)?;
    a.restore(singular_values(&a)?)
}

/// [`svd`] in the working type.
pub(super) fn decompose(a: &Stack<'_>, full: bool) -> Result<[DynArray; 3]> {
    if let Some(parts) = watched("svd", &[a], || small::svd(a.dtype(), a, full)) {
        return Ok(parts);
    }
    let [m, n] = a.size();
    if m.min(n) == 0 && full {
        let eye = |n| create::eye(a.device(), a.dtype(), &a.with_each(&[n, n]), 0);
        return Ok([eye(m)?, singular_values(a)?, eye(n)?]);
    }
    let ([values, u, vh], _) = a.run(Solver::Svd { vectors: true, full })?;
    Ok([u, values, vh])
}

/// [`svdvals`] in the working type.
pub(super) fn singular_values(a: &Stack<'_>) -> Result<DynArray> {
    if let Some(values) = watched("svd", &[a], || small::svdvals(a.dtype(), a)) {
        return Ok(values);
    }
    a.run(Solver::Svd { vectors: false, full: false }).map(|([values], _)| values)
}
