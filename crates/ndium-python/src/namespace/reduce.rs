//! Reductions and scans, by name or by a ufunc.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Over;
use ndium_core::{DType, Reduction, promotion};
use ndium_ops::qualified::Qualifiers;
use ndium_ops::reduce::{self as ops, Statistic};
use ndium_ops::scan;
use ndium_ops::statistics::skip_nan;
use ndium_ops::universal::Universal;
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynView, Formula};
use pyo3::prelude::*;

use super::{create, produce, whole_numbers};
use crate::arguments::{self, Integer, Integers, Truth};
use crate::array::Array;
use crate::dtype::{Type, expect_castable};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::operand::{Operand, common};
use crate::out::{self, Destination, Rule};
use crate::ufunc::PyUniversal;
use crate::{Object, exchange, scalar, tracer};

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

#[derive(Clone, Copy)]
enum Reducer {
    /// With the flag, NaN is left out.
    Named(Statistic, bool),
    Folding(Universal),
}

impl Reducer {
    /// A ufunc or a name. One that starts with `nan` leaves NaN out.
    fn new(how: &Object<'_>, correction: f64) -> Result<Reducer> {
        if let Ok(name) = how.extract::<&str>() {
            let plain = name.strip_prefix("nan");
            return Ok(Reducer::Named(statistic(plain.unwrap_or(name), correction)?, plain.is_some()));
        }
        Ok(Reducer::Folding(how.cast::<PyUniversal>()?.get().0))
    }

    fn name(self) -> &'static str {
        match self {
            Reducer::Named(statistic, true) => skip_nan::name(statistic),
            Reducer::Named(statistic, false) => statistic.name(),
            Reducer::Folding(function) => function.name,
        }
    }

    fn statistic(self) -> Option<Statistic> {
        match self {
            Reducer::Named(statistic, _) => Some(statistic),
            Reducer::Folding(function) => function.statistic().map(|found| found.0),
        }
    }

    /// The type to compute in. As in NumPy, an `out` that is wider than the elements widens a sum.
    fn dtype(
        self,
        given: Option<Type>,
        own: DType,
        destination: &Option<Destination<'_>>,
    ) -> Result<Option<DType>> {
        let widens = match self.statistic() {
            Some(Statistic::Sum | Statistic::Product) => true,
            Some(Statistic::Mean) => own.is_field(),
            _ => false,
        };
        let widened =
            destination.as_ref().filter(|_| widens).map(|out| promotion::promote(own, out.array.dtype()));
        let dtype = given.map(|dtype| dtype.0).or(widened);
        if !matches!(
            self.statistic(),
            Some(Statistic::Var(_) | Statistic::Std(_) | Statistic::Any | Statistic::All)
        ) {
            expect_castable(own, dtype.unwrap_or(own))?;
        }
        Ok(dtype)
    }
}

/// An argument that goes with `x`, on its device.
fn beside(py: Python<'_>, operand: Operand<'_>, x: &Formula<'_>) -> Result<DynView<'static>> {
    let array = tracer::evaluated(py, operand.typed(common([&operand]))?)?;
    Ok(exchange::moved(py, array, x.device())?.shared())
}

/// With a `dtype`, both the elements and the result are converted to it. `centre` is the mean for a variance.
#[pyfunction]
#[pyo3(signature = (how, x, axes, keep, dtype = None, correction = 0.0, out = None, initial = None, mask = None, centre = None))]
#[expect(clippy::too_many_arguments, reason = "they are NumPy's")]
pub fn reduce<'py>(
    how: &Object<'py>,
    x: &Object<'py>,
    axes: Option<Integers>,
    keep: Truth,
    dtype: Option<Type>,
    correction: f64,
    out: Option<&Object<'py>>,
    initial: Option<&Object<'py>>,
    mask: Option<&Object<'py>>,
    centre: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, Truth(keep), reducer) = (x.py(), keep, Reducer::new(how, correction)?);
    let (op, x) = (reducer.name(), Operand::new(reducer.name(), x)?);
    let (own, mask) = (common([&x]), mask.map(|mask| out::mask(op, mask, CPU)).transpose()?.flatten());
    if let (Reducer::Named(statistic, false), Some(x), None, None, None, None, None, None) =
        (reducer, x.array(), &axes, dtype, out, initial, &mask, centre)
        && !keep
        && x.device() == CPU
        && own == own.real()
    {
        return Ok(scalar::new(py, compute(py, gil::size_of(x), || ops::whole(statistic, x))?)?);
    }
    let destination = out.map(|out| Destination::new(op, out)).transpose()?.flatten();
    let (dtype, formula) = (reducer.dtype(dtype, own, &destination)?, x.typed(own)?);
    let is_total = matches!(reducer.statistic(), Some(Statistic::Sum | Statistic::Product));
    let initial = initial
        .map(|initial| {
            create::number(op, initial)?.to_scalar(dtype.unwrap_or(if is_total { own.sum() } else { own }))
        })
        .transpose()?;
    let mask = mask
        .map(|mask| beside(py, mask, &formula)?.into_dtype(DType::Bool).map_err(crate::errors::Raised::from))
        .transpose()?;
    let centre = centre.map(|centre| beside(py, Operand::new(op, centre)?, &formula)).transpose()?;
    // NumPy lets a single number be reduced along its first or last axis.
    let is_number =
        formula.shape().is_empty() && axes.as_ref().is_some_and(|axes| matches!(axes.0[..], [0 | -1]));
    let axes = if is_number { AxisSet::ALL } else { arguments::axes(op, &axes, formula.shape())? };
    let result = gil::compute_formula(py, formula, |x| {
        let qualifiers = Qualifiers { dtype, initial, mask, centre, skips_nan: false };
        match reducer {
            Reducer::Named(statistic, skips_nan) => {
                Qualifiers { skips_nan, ..qualifiers }.reduce(statistic, x, axes, keep)
            }
            Reducer::Folding(function) => function.reduce(x, Over { axes, keep }, qualifiers),
        }
    })?;
    match destination {
        Some(destination) => destination.receive(op, result.into(), Rule::UNSAFE),
        None if x.is_traced() || out.is_some() => out::finish(py, result.into(), x.is_traced(), out),
        None => Ok(Array::from(result).into_pyobject(py)?),
    }
}

/// With `initial`, the results start with the identity.
#[pyfunction]
#[pyo3(signature = (how, x, axis, dtype, initial, out = None))]
pub fn cumulative<'py>(
    how: &Object<'py>,
    x: Array,
    axis: Integer,
    dtype: Option<Type>,
    initial: bool,
    out: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    let (py, reducer) = (how.py(), Reducer::new(how, 0.0)?);
    let destination = out.map(|out| Destination::new(reducer.name(), out)).transpose()?.flatten();
    let dtype = reducer.dtype(dtype, x.dtype(), &destination)?;
    let (reduction, natural) = match reducer {
        Reducer::Named(Statistic::Sum, _) => (Reduction::Sum, x.dtype().sum()),
        Reducer::Named(Statistic::Product, _) => (Reduction::Product, x.dtype().sum()),
        Reducer::Named(Statistic::Min, _) => (Reduction::Min, x.dtype()),
        Reducer::Named(Statistic::Max, _) => (Reduction::Max, x.dtype()),
        Reducer::Named(..) => return value_error(format!("there is no cumulative {}", reducer.name())),
        Reducer::Folding(function) => {
            let result = produce(py, gil::size_of(&x), || function.accumulate(&x, axis.0, dtype))?;
            return given(py, function.name, result, destination);
        }
    };
    let result = produce(py, gil::size_of(&x), || {
        scan::cumulative(reduction, &x, axis.0, dtype.unwrap_or(natural), initial)
    })?;
    given(py, reducer.name(), result, destination)
}

#[pyfunction]
pub fn reduce_at<'py>(
    function: &Bound<'py, PyUniversal>,
    x: Array,
    starts: Array,
    axis: Integer,
    dtype: Option<Type>,
    out: &Object<'py>,
) -> Result<Object<'py>> {
    let (py, function) = (out.py(), function.get().0);
    let (destination, starts) = (Destination::new(function.name, out)?, whole_numbers(py, starts)?);
    let dtype = Reducer::Folding(function).dtype(dtype, x.dtype(), &destination)?;
    given(
        py,
        function.name,
        produce(py, gil::UNKNOWN, || function.reduce_at(&x, &starts, axis.0, dtype))?,
        destination,
    )
}

fn given<'py>(
    py: Python<'py>,
    op: &'static str,
    result: Array,
    destination: Option<Destination<'py>>,
) -> Result<Object<'py>> {
    match destination {
        Some(destination) => destination.receive(op, result, Rule::UNSAFE),
        None => Ok(result.into_pyobject(py)?),
    }
}
