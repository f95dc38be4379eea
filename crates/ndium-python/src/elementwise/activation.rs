//! Activation functions, at once or in a trace.

use ndium_ops::nn::activation::Activation::{self, *};
use pyo3::prelude::*;

use super::Object;
use crate::array::Array;
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::operand::{Operand, common};
use crate::tracer;

/// Roughly how many passes over its elements an activation is worth.
const COST: usize = 8;

fn named(name: &str, a: f64, b: f64) -> Result<Activation> {
    let all = [
        Relu,
        Gelu,
        GeluTanh,
        Sigmoid,
        Silu,
        LogSigmoid,
        HardSigmoid,
        HardTanh(a, b),
        Relu6,
        LeakyRelu(a),
        Elu(a),
        Selu,
        Mish,
        Softplus,
        Softsign,
    ];
    let found = all.into_iter().find(|activation| activation.name() == name);
    found.map_or_else(|| value_error(format!("there is no activation {name}")), Ok)
}

#[pyfunction]
#[pyo3(signature = (name, x, a = 0.0, b = 0.0))]
pub fn activate<'py>(name: &str, x: &Object<'py>, a: f64, b: f64) -> Result<Object<'py>> {
    let (py, activation, x) = (x.py(), named(name, a, b)?, Operand::new(name, x)?);
    let given = common([&x]);
    let dtype = if given.is_integer() && activation.takes_integers() { given } else { given.mean() };
    match x.array().filter(|_| dtype == given) {
        Some(array) => {
            let result = compute(py, gil::size_of(array).saturating_mul(COST), || activation.apply(array))?;
            Ok(Array::from(result).into_pyobject(py)?)
        }
        None => tracer::finish(py, activation.formula(x.formula(dtype)?)?, x.is_traced()),
    }
}
