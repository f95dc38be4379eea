//! Reductions and scans.

use ndium_core::Reduction;
use ndium_ops::reduce::{self as ops, Statistic};
use ndium_ops::scan;
use ndium_ops::statistics::skip_nan;
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, elementwise};
use pyo3::prelude::*;

use super::produce;
use crate::arguments::{self, Integer, Integers};
use crate::array::Array;
use crate::dtype::{Type, expect_castable};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::operand::{Operand, common};
use crate::{scalar, tracer};

pub fn statistic(name: &str, correction: f64) -> Result<Statistic> {
    Ok(match name {
        "sum" => Statistic::Sum,
        "prod" => Statistic::Product,
        "mean" => Statistic::Mean,
        "var" => Statistic::Var(correction),
        "std" => Statistic::Std(correction),
        "min" => Statistic::Min,
        "max" => Statistic::Max,
        "argmin" => Statistic::ArgMin,
        "argmax" => Statistic::ArgMax,
        "any" => Statistic::Any,
        "all" => Statistic::All,
        "count_nonzero" => Statistic::CountNonzero,
        _ => return value_error(format!("there is no reduction {name}")),
    })
}

/// A `name` that starts with `nan` leaves NaN out. With a `dtype`, both the elements and the result are converted to it.
#[pyfunction]
#[pyo3(signature = (name, x, axes, keep, dtype = None, correction = 0.0))]
pub fn reduce<'py>(
    name: &str,
    x: &Bound<'py, PyAny>,
    axes: Option<Integers>,
    keep: &Bound<'py, PyAny>,
    dtype: Option<Type>,
    correction: f64,
) -> Result<Bound<'py, PyAny>> {
    let (py, keep, dtype) = (x.py(), keep.is_truthy()?, dtype.map(|dtype| dtype.0));
    let without_nan = name.strip_prefix("nan");
    let statistic = statistic(without_nan.unwrap_or(name), correction)?;
    let finished = |result: DynArray| {
        let dtype = dtype.unwrap_or(result.dtype());
        elementwise::into_dtype(result, dtype)
    };
    if without_nan.is_some() {
        let x: Array = x.extract()?;
        let (axes, dtype) =
            (arguments::axes(skip_nan::name(statistic), &axes, x.shape())?, dtype.unwrap_or(x.dtype()));
        expect_castable(x.dtype(), dtype)?;
        let work = || finished(skip_nan::over(statistic, &*x.view().into_dtype(dtype)?, axes, keep)?);
        return Ok(produce(py, gil::size_of(&x), work)?.into_pyobject(py)?);
    }
    let x = Operand::new(name, x)?;
    if let Some(x) = x.array().filter(|x| axes.is_none() && !keep && dtype.is_none() && x.device() == CPU) {
        return Ok(scalar::new(py, compute(py, gil::size_of(x), || ops::whole(statistic, x))?)?);
    }
    let own = common([&x]);
    expect_castable(own, dtype.unwrap_or(own))?;
    let formula = x.formula(dtype.unwrap_or(own))?;
    let axes = arguments::axes(statistic.name(), &axes, formula.shape())?;
    let result = gil::compute_formula(py, formula, |x| finished(ops::over(statistic, x, axes, keep)?))?;
    if x.is_traced() && !result.shape().is_empty() {
        tracer::finish(py, result.into(), true)
    } else {
        Ok(Array::from(result).into_pyobject(py)?)
    }
}

#[pyfunction]
pub fn cumulative(
    py: Python<'_>,
    name: &str,
    x: Array,
    axis: Integer,
    dtype: Option<Type>,
    initial: bool,
) -> Result<Array> {
    let (reduction, natural) = match statistic(name, 0.0)? {
        Statistic::Sum => (Reduction::Sum, x.dtype().sum()),
        Statistic::Product => (Reduction::Product, x.dtype().sum()),
        Statistic::Min => (Reduction::Min, x.dtype()),
        Statistic::Max => (Reduction::Max, x.dtype()),
        _ => return value_error(format!("there is no cumulative {name}")),
    };
    let dtype = dtype.map_or(natural, |dtype| dtype.0);
    expect_castable(x.dtype(), dtype)?;
    produce(py, gil::size_of(&x), || scan::cumulative(reduction, &x, axis.0, dtype, initial))
}
