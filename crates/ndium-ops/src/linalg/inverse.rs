//! Inverses.

use ndium_core::backend::Doubt;
use ndium_core::{Error, Result};

use super::rescaling::Rescaled;
use super::solve::solve_stack;
use super::stack::Stack;
use crate::diagnostics::untrapped;
use crate::{DynArray, DynRef, create};

/// The inverses.
pub fn inv(a: &DynRef) -> Result<DynArray> {
    let a = Stack::square("inv", a)?;
    // SAFETY: the solver fills the output, which is of the size it expects, or it is dropped.
    let (inverse, outcome) = unsafe {
        let inverse = a.output(a.dtype(), &a.size())?;
        let outcome = a.run(|solvers, dtype, a| solvers.inverse(dtype, a, inverse.address()));
        (inverse, outcome)
    };
    match outcome {
        Ok(Doubt::None) => a.restore(inverse),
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
