//! The element-wise functions that are formulas of several ops, at once or in a trace.

use ndium_ops::{composite as ops, mixed, rounding};
use pyo3::prelude::*;

use super::Object;
use crate::arguments::Integer;
use crate::errors::{Result, value_error};
use crate::literal::Literal;
use crate::operand::{Operand, common};
use crate::{gil, tracer};

/// The function `name` of one operand, or of two.
#[pyfunction]
#[pyo3(signature = (name, x, y = None))]
pub fn composite<'py>(name: &str, x: &Object<'py>, y: Option<&Object<'py>>) -> Result<Object<'py>> {
    let (py, x, y) = (x.py(), Operand::new(name, x)?, y.map(|y| Operand::new(name, y)).transpose()?);
    let operands = [&x, y.as_ref().unwrap_or(&x)];
    let dtype = common(operands);
    let formula = match (name, x.typed(dtype)?, y.as_ref().map(|y| y.typed(dtype)).transpose()?) {
        ("sinc", x, None) => ops::sinc(x),
        ("angle", x, None) => ops::angle(x),
        ("replace_nan", x, Some(y)) => ops::replace_nan(x, y),
        _ => return value_error(format!("there is no function {name} of these arguments")),
    };
    tracer::finish(py, formula?, operands.into_iter().any(Operand::is_traced))
}

#[pyfunction]
pub fn clip<'py>(
    x: &Object<'py>,
    low: Option<&Object<'py>>,
    high: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let [low, high] = [low, high].map(|bound| bound.map(|bound| Operand::new("clip", bound)).transpose());
    let (py, x, low, high) = (x.py(), Operand::new("clip", x)?, low?, high?);
    let operands = [&x, low.as_ref().unwrap_or(&x), high.as_ref().unwrap_or(&x)];
    let (own, dtype) = (common([&x]), common(operands));
    let typed = |bound: &Operand<'_>| match bound {
        Operand::Literal(whole @ (Literal::Int(_) | Literal::Huge(_))) => {
            whole.parts()[0].saturated(own).map_or_else(|| bound.typed(dtype), |nearest| Ok(nearest.into()))
        }
        _ => bound.typed(dtype),
    };
    let bounds = [low.as_ref().map(typed).transpose()?, high.as_ref().map(typed).transpose()?];
    tracer::finish(py, mixed::clip(x.typed(own)?, bounds)?, operands.into_iter().any(Operand::is_traced))
}

/// `operands` are the two arrays, and then the relative and the absolute tolerance.
#[pyfunction]
pub fn is_close<'py>(py: Python<'py>, operands: [Object<'py>; 4], equal_nan: bool) -> Result<Object<'py>> {
    let [a, b, relative, absolute] = operands.each_ref().map(|object| Operand::new("isclose", object));
    let operands @ [a, b, relative, absolute] = &[a?, b?, relative?, absolute?];
    let dtype = common([a, b]).mean();
    let (relative, absolute) = (relative.typed(dtype.real())?, absolute.typed(dtype.real())?);
    let formula = ops::is_close([a.typed(dtype)?, b.typed(dtype)?], relative, absolute, equal_nan)?;
    tracer::finish(py, formula, operands.iter().any(Operand::is_traced))
}

#[pyfunction]
pub fn round_to<'py>(x: &Object<'py>, decimals: Integer) -> Result<Object<'py>> {
    let (py, x) = (x.py(), Operand::new("round", x)?);
    let rounded = gil::compute_formula(py, x.typed(common([&x]))?, |x| rounding::to_decimals(x, decimals.0))?;
    tracer::finish(py, rounded, x.is_traced())
}
