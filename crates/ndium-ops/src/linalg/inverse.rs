//! Inverses.

use ndium_core::primitive::{Doubt, Solver};
use ndium_core::{Error, Result};
use ndium_runtime::small::{self, watched};

use super::rescaling::Rescaled;
use super::solve::solve_stack;
use super::stack::Stack;
use crate::diagnostics::untrapped;
use crate::{DynArray, DynRef, create};

/// The inverses.
pub fn inv(a: &DynRef) -> Result<DynArray> {
    if let Some(inverse) = watched("inv", &[a], || small::inv(a.dtype(), a)) {
        return Ok(inverse);
    }
    let a = Stack::square("inv", a)?;
    match a.run(Solver::Inverse) {
        Ok(([inverse], Doubt::None)) => a.restore(inverse),
        Err(error)
            if !matches!(error, Error::Singular { .. } | Error::Overflow { .. })
                || untrapped(|| Rescaled::new(&a))?.is_none() =>
        {
            Err(error)
        }
        // The scaling is in doubt, and a solution can be checked and mended.
        _ => solve_stack(&a, &*create::eye(a.device(), a.given, &a.size(), 0)?),
    }
}
