//! The operators that update an array in place.

use ndium_core::Function;
use ndium_host::interrupt;
use ndium_runtime::devices::CPU;
use ndium_runtime::{Formula, elementwise};

use super::{Object, as_it_is, combined, is_square};
use crate::array::Array;
use crate::dtype::expect_to_fit;
use crate::errors::Result;
use crate::gil::{self, compute_formula_sized, overwrite};
use crate::operand::{Operand, common};
use crate::pending;

impl Array {
    /// `self = function(self, other)`, in place.
    pub fn update(&self, function: Function, other: &Object<'_>) -> Result<()> {
        let (py, x, name) = (other.py(), self, function.name);
        // SAFETY: the job is element-wise, and reads only `x` itself and `other`, which is set apart below.
        let (target, mut other) = (unsafe { x.target(name) }?, Operand::new(name, other)?);
        if other.is_traced() {
            return pending::refuse_writing();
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
                    let apart = compute_formula_sized(py, size, formula.clone(), |formula| {
                        Ok(formula.evaluate().ok())
                    })?;
                    formula = apart.map_or(formula, Formula::from);
                }
                compute_formula_sized(py, size, formula.cast(x.dtype())?, |formula| {
                    interrupt::uninterrupted(|| formula.store(name, target))
                })
            }
        }
    }
}
