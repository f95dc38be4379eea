//! The operators that update an array in place.

use ndium_core::DType;
use ndium_ops::devices::CPU;
use ndium_ops::{Formula, elementwise};

use super::{Function, Object, as_it_is, combined, is_square};
use crate::array::Array;
use crate::dtype::{keeps_kind, name_of};
use crate::errors::{Result, type_error};
use crate::gil::{self, compute, overwrite};
use crate::operand::{Operand, common};
use crate::trace;

/// Checks that an in-place operator may store its result, as NumPy does.
pub fn expect_to_fit(name: &str, result: DType, target: DType) -> Result<()> {
    if keeps_kind(result, target) {
        return Ok(());
    }
    let (result, target) = (name_of(result), name_of(target));
    type_error(format!("{name}: a result of {result} cannot be stored in place in an array of {target}"))
}

/// `x = function(x, other)`, in place.
pub fn update(function: &Function, x: &Array, other: &Object<'_>) -> Result<()> {
    let (py, name) = (other.py(), function.name);
    let (target, mut other) = (x.target(name)?, Operand::new(name, other)?);
    if other.is_traced() {
        return trace::refuse_writing();
    }
    if let Some(array) = other.array().filter(|array| array.may_overlap(x)) {
        other = Operand::Converted(Box::new(array.apart_or_same(py, x)?));
    }
    let (op, dtype) = function.resolve(common([&Operand::Array(x), &other]));
    let size = gil::size_of(x).saturating_mul(op.cost());
    // An update cannot be interrupted, so one that is slow is worked out apart from `x`.
    let is_slow =
        op.cost() >= 16 && !is_square(op, &other) && x.device() == CPU && x.layout().len() >= 1 << 20;
    match as_it_is(&other, dtype) {
        Some(argument) if dtype == x.dtype() && !is_square(op, &other) && !is_slow => {
            overwrite(py, size, || {
                elementwise::update(op, target, &argument, false).map_err(|error| error.during(name))
            })
        }
        _ => {
            let mut formula = combined(function, &Operand::Array(x), &other)?;
            expect_to_fit(name, formula.dtype(), x.dtype())?;
            if is_slow && formula.shape() == x.shape() {
                // Where there is no room for that, it is done in place after all.
                let apart = compute(py, size, || Ok(formula.clone().evaluate().ok()))?;
                formula = apart.map_or(formula, Formula::from);
            }
            overwrite(py, size, || formula.cast(x.dtype())?.store(name, target))
        }
    }
}
