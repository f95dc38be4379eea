//! Calling a ufunc. Its other methods are in `_ufunc.py`.

mod options;

use ndium_core::layout::PerAxis;
use ndium_core::promotion::{self, Casting};
use ndium_core::{DType, Kind, Order, Scalar};
use ndium_ops::mixed;
use ndium_ops::universal::{Body, Universal};
use ndium_runtime::devices::CPU;
use ndium_runtime::{Formula, elementwise as eager};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use self::options::Options;
use crate::array::Array;
use crate::dtype::Type;
use crate::errors::{Result, type_error, value_error};
use crate::exchange::wraps_arrays;
use crate::gil::{self, compute};
use crate::operand::{Operand, common};
use crate::out::{self, Destination};
use crate::type_names::name_of;
use crate::ufunc::PyUniversal;
use crate::{Object, elementwise, quick};

#[pymethods]
impl PyUniversal {
    #[new]
    #[pyo3(signature = (function, *_others))]
    fn new(function: &str, _others: &Object<'_>) -> Result<PyUniversal> {
        Universal::named(function).map_or_else(
            || value_error(format!("there is no function {function}")),
            |found| Ok(PyUniversal(found)),
        )
    }

    /// The number of operands.
    #[getter]
    fn nin(&self) -> usize {
        self.0.arity()
    }

    /// The number of results.
    #[getter]
    fn nout(&self) -> usize {
        self.0.results()
    }

    #[getter]
    fn _identity(&self) -> Option<f64> {
        self.0.identity()
    }

    /// The types of the results for operands of these types, if they can be taken.
    fn _results(&self, operands: Vec<Type>) -> Option<Vec<Type>> {
        let dtypes: Vec<_> = operands.iter().map(|dtype| dtype.0).collect();
        let bodies = bodies(&self.0).filter(|_| dtypes.len() == self.0.arity());
        bodies.map(|body| body.result(&dtypes).ok().map(Type)).collect()
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let function = &this.get().0;
        if let (Body::Row(row), None, None) = (function.first, function.second, kwargs)
            && let Some(result) = quick::apply(row, args)
        {
            return Ok(result);
        }
        call(this, args, kwargs)
    }
}

fn bodies(function: &Universal) -> impl Iterator<Item = Body> {
    [function.first].into_iter().chain(function.second)
}

#[inline(never)]
fn call<'py>(
    this: &Bound<'py, PyUniversal>,
    args: &Bound<'py, PyTuple>,
    kwargs: Option<&Bound<'py, PyDict>>,
) -> Result<Object<'py>> {
    let (py, function) = (this.py(), &this.get().0);
    let (name, arity) = (function.name, function.arity());
    let options = Options::new(function, args, kwargs)?;
    if let (Body::Row(row), None, [Some(out), _], 1) = (
        function.first,
        function.second,
        &options.outs,
        args.len() - arity + kwargs.map_or(0, |kwargs| kwargs.len()),
    ) && quick::apply_into(
        row,
        &args.iter_borrowed().take(arity).collect::<PerAxis<_>>(),
        out.as_borrowed(),
    )
    .is_some()
    {
        return Ok(out.clone());
    }
    for object in args.iter().chain(options.outs.iter().flatten().cloned()) {
        if wraps_arrays(&object)?
            && let Some(theirs) =
                this.getattr_opt(intern!(py, "_of_numpy"))?.filter(|theirs| !theirs.is_none())
        {
            return Ok(theirs.call(args, kwargs)?);
        }
    }
    if let (Body::Row(row), None, true) =
        (function.first, function.second, args.len() == arity && kwargs.is_none())
    {
        match arity {
            1 => return elementwise::apply_unary(row, &args.get_item(0)?),
            2 => {
                return elementwise::apply_binary(
                    py,
                    row,
                    &Operand::new(name, &args.get_item(0)?)?,
                    &Operand::new(name, &args.get_item(1)?)?,
                );
            }
            _ => {}
        }
    }
    let objects: Vec<_> = args.iter().take(arity).collect();
    let mut operands = objects.iter().map(|object| Operand::new(name, object)).collect::<Result<Vec<_>>>()?;
    let device = operands.iter().find_map(Operand::array).map_or(CPU, |x| x.device());
    let mut mask = options.mask.as_ref().map(|mask| out::mask(name, mask, device)).transpose()?.flatten();
    let outs = &options.outs[..function.results()];
    let destinations = outs
        .iter()
        .map(|out| out.as_ref().map_or(Ok(None), |out| Destination::new(name, out)))
        .collect::<Result<Vec<_>>>()?;
    for destination in destinations.iter().flatten() {
        operands = operands.into_iter().map(|operand| destination.apart(operand)).collect::<Result<_>>()?;
        mask = mask.map(|mask| destination.apart(mask)).transpose()?;
    }
    let is_traced = operands.iter().chain(&mask).any(Operand::is_traced);
    let mut mask = mask.map(|mask| mask.formula(DType::Bool)).transpose()?;
    let mut formulas = bodies(function)
        .map(|body| formula(function, body, &operands, &options))
        .collect::<Result<Vec<_>>>()?;
    if formulas.len() > 1 && destinations.iter().any(Option::is_some) {
        // The first result may overwrite what the second is made of.
        for formula in formulas.iter_mut().chain(&mut mask) {
            *formula = gil::compute_formula(py, formula.clone(), Formula::evaluate)?.into_view().into();
        }
    }
    let results =
        formulas.into_iter().zip(destinations).zip(outs).map(
            |((values, destination), out)| match destination {
                // SAFETY: the operands and the mask have been set apart from each destination.
                Some(destination) => unsafe { destination.store(name, values, mask.clone(), options.rule) },
                None => {
                    let rest = Scalar::zero(values.dtype());
                    let values = mask.clone().map_or(Ok(values.clone()), |mask| mask.select(values, rest))?;
                    ordered(out::finish(py, values, is_traced, out.as_ref())?, options.order)
                }
            },
        );
    let mut results = results.collect::<Result<Vec<_>>>()?;
    Ok(if results.len() == 1 { results.remove(0) } else { PyTuple::new(py, results)?.into_any() })
}

fn ordered(result: Object<'_>, order: Option<Order>) -> Result<Object<'_>> {
    match (Array::of(&result), order) {
        (Some(x), Some(order)) if !x.layout().is_contiguous(order) => {
            Ok(Array::from(compute(result.py(), gil::size_of(x), || eager::to_order(x, order))?)
                .into_pyobject(result.py())?)
        }
        _ => Ok(result),
    }
}

/// One result of `function`.
fn formula(
    function: &Universal,
    body: Body,
    operands: &[Operand<'_>],
    options: &Options<'_>,
) -> Result<Formula<'static>> {
    let (name, (promoted, others)) = (function.name, operands.split_at(function.promoted()));
    let own = common([&promoted[0], &promoted[promoted.len() / 2], &promoted[promoted.len() - 1]]);
    let is_test = || body.result(&vec![DType::F64; operands.len()]).is_ok_and(|dtype| dtype == DType::Bool);
    // `dtype` is that of the result, which for a test says nothing about the operands.
    let wanted = match options.dtype.filter(|_| !is_test()) {
        Some(dtype)
            if own.kind() == Kind::Complex && body.result(&vec![own; operands.len()])? == own.real() =>
        {
            Some(dtype.complex())
        }
        dtype => dtype,
    };
    let dtype = wanted.unwrap_or(match body {
        Body::Row(row) => row.resolve(own).1,
        _ => own,
    });
    if wanted.is_some() || matches!(options.rule.0, Casting::No | Casting::Safe) && !is_test() {
        for operand in promoted {
            let kind = operand.number().map(|number| number.kind());
            options.rule.expect(
                name,
                operand.dtype().unwrap_or_else(|| promotion::common([dtype], kind)),
                dtype,
            )?;
        }
    }
    let result = match (body, operands, wanted) {
        (Body::Row(row), [a, b], None) => elementwise::combined(row, a, b)?,
        _ => {
            let promoted = promoted
                .iter()
                .map(|x| Ok(mixed::converted(x.typed(dtype)?, wanted.or(x.dtype()).unwrap_or(dtype))?));
            let others = others.iter().map(|x| x.typed(common([x])));
            body.apply(&promoted.chain(others).collect::<Result<Vec<_>>>()?)
                .map_err(|error| error.during(name))?
        }
    };
    match options.dtype {
        Some(dtype) if dtype != result.dtype() && function.results() == 1 => {
            type_error(format!("{name} cannot give a result of {}", name_of(dtype)))
        }
        _ => Ok(result),
    }
}
