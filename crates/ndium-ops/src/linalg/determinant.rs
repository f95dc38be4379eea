//! Determinants.

use ndium_core::primitive::{Doubt, Solver};
use ndium_core::{Op, Order, Result, Scalar};
use ndium_runtime::small::{self, watched};

use super::rescaling::{Rescaled, times_power};
use super::stack::{Stack, made};
use crate::diagnostics::untrapped;
use crate::elementwise::into_dtype;
use crate::{DynArray, DynRef, Formula, create};

/// The determinants. One that is out of range becomes zero or infinite.
pub fn det(a: &DynRef) -> Result<DynArray> {
    if let Some(det) = watched("det", &[a], || small::det(a.dtype(), a)) {
        return Ok(det);
    }
    Ok(determinants(&Stack::square("det", a)?, false)?.0)
}

/// The signs of the determinants, and the logarithms of their sizes.
pub fn slogdet(a: &DynRef) -> Result<(DynArray, DynArray)> {
    let (signs, logarithms) = determinants(&Stack::square("slogdet", a)?, true)?;
    Ok((signs, logarithms.expect("they were asked for")))
}

/// Determinants, or their signs and logarithms.
type Determinants = (DynArray, Option<DynArray>);

fn determinants(a: &Stack<'_>, with_logarithms: bool) -> Result<Determinants> {
    let (values, logarithms) = match multiply_pivots(a, with_logarithms)? {
        (found, Doubt::None) => found,
        (first, _) => untrapped(|| determinants_again(a, first))?,
    };
    Ok((into_dtype(values, a.given)?, logarithms.map(|x| into_dtype(x, a.given.real())).transpose()?))
}

/// The determinants by way of the rescaled matrices if that removes all doubt, and otherwise the `first` attempt.
#[cold]
fn determinants_again(a: &Stack<'_>, first: Determinants) -> Result<Determinants> {
    let Some(rescaled) = Rescaled::new(a)? else { return Ok(first) };
    Ok(match multiply_pivots(&Stack::new(a.op, &rescaled.matrix)?, first.1.is_some()) {
        Ok(((signs, Some(logarithms)), Doubt::None)) => {
            let shift =
                Formula::from(rescaled.total()?).with_constant(Op::Multiply, std::f64::consts::LN_2)?;
            (signs, Some(shift.binary(Op::Add, logarithms)?.evaluate()?))
        }
        Ok(((values, None), Doubt::None)) => {
            // The rescaled determinant may be out of range where the given one is not.
            let values = times_power(&values, rescaled.total()?.into())?;
            let is_in_range = values.lazy().unary(Op::Abs)?.unary(Op::Log)?.unary(Op::IsFinite)?;
            (is_in_range.select(values.view(), first.0)?.evaluate()?, None)
        }
        _ => first,
    })
}

#[inline(always)]
fn multiply_pivots(a: &Stack<'_>, with_logarithms: bool) -> Result<(Determinants, Doubt)> {
    if a.size()[0] == 0 {
        let full = |value| create::full(a.op, a.device(), a.batch(), Order::C, value);
        let logarithms = with_logarithms.then(|| full(Scalar::zero(a.dtype().real()))).transpose()?;
        return Ok(((full(Scalar::one(a.dtype()))?, logarithms), Doubt::None));
    }
    let ([values, logarithms], doubt) = a.run_some(Solver::Det { logarithms: with_logarithms })?;
    Ok(((made(values), logarithms), doubt))
}
