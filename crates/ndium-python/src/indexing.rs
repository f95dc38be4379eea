//! `x[key]`, to read and to write.

use std::ops::Bound as End;

use ndium_core::layout::{Index, MAX_RANK, PerAxis};
use ndium_core::{DType, Error, Order, Reduction};
use ndium_ops::subscripts::{self, Subscript};
use ndium_ops::{accumulate, create};
use ndium_runtime::devices::CPU;
use ndium_runtime::{Arg, elementwise, transfer};
use pyo3::exceptions::PyIndexError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyEllipsis, PyInt, PySlice, PyTuple};

use crate::arguments::Integer;
use crate::array::{Array, AsArray};
use crate::dtype::{expect_castable, expect_to_fit};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute, overwrite};
use crate::operand::{Operand, common};
use crate::type_names::name_of;
use crate::ufunc::PyUniversal;
use crate::{exchange, pending, scalar};

const OP: &str = "index";

enum Item<'py> {
    Basic(Index),
    /// It becomes a range once its axis is known.
    Slice(Bound<'py, PySlice>),
    Array(Box<Array>),
}

impl<'py> Item<'py> {
    fn new(x: &Array, object: &Bound<'py, PyAny>) -> Result<Item<'py>> {
        if let Ok(slice) = object.cast_exact::<PySlice>() {
            return Ok(Item::Slice(slice.clone()));
        } else if object.is_none() {
            return Ok(Item::Basic(Index::NewAxis));
        } else if object.is_exact_instance_of::<PyEllipsis>() {
            return Ok(Item::Basic(Index::Ellipsis));
        } else if scalar::is_integer(object) {
            return Ok(Item::Basic(Index::At(object.extract::<Integer>()?.0)));
        }
        let is_own = Array::of(object).is_some();
        // PyTorch lets any tensor of one element stand for an integer, even a mask.
        let is_array = is_own
            || !object.is_instance_of::<PyInt>() && object.hasattr(intern!(object.py(), "__dlpack__"))?;
        if !is_array && !object.is_exact_instance_of::<PyBool>() {
            match object.extract() {
                Ok(Integer(position)) => return Ok(Item::Basic(Index::At(position))),
                Err(_) if object.is_instance_of::<PyInt>() => {
                    return refuse("the index is out of range".into());
                }
                Err(_) => {}
            }
        }
        // An empty list has no type of its own.
        let is_list = exchange::is_list(object);
        let array = match Operand::find(object)? {
            Some(_) => exchange::convert(object, None)?.0,
            None => return refuse(format!("an index cannot be a {}", object.get_type().name()?)),
        };
        let array = if is_list && array.layout().is_empty() {
            array.converted(object.py(), DType::I64)?
        } else {
            array
        };
        if array.dtype().is_field() {
            return refuse(format!("an index must be of integers or bools, not {}", name_of(array.dtype())));
        }
        // What was written in Python belongs to no device.
        let is_placed = is_own || array.device() == x.device() || !is_list && !array.shape().is_empty();
        Ok(Item::Array(Box::new(if is_placed {
            array
        } else {
            transfer::to_device(&array, x.device())?.into()
        })))
    }

    fn subscript(&self) -> Subscript<'_> {
        match self {
            Item::Basic(index) => Subscript::Basic(*index),
            Item::Slice(_) => Subscript::Basic(Index::ALL),
            Item::Array(array) => Subscript::Array(array),
        }
    }
}

fn refuse<T>(problem: String) -> Result<T> {
    Err(PyIndexError::new_err(problem).into())
}

/// Python steps from `start`, where an [`Index`] takes the range first and steps from either end of it.
fn range(slice: &Bound<'_, PySlice>, extent: usize) -> PyResult<Index> {
    let found = slice.indices(extent as isize)?;
    let (first, step) = (found.start as i128, found.step as i128);
    let last = first + (found.slicelength as i128 - 1) * step;
    Ok(match found.slicelength {
        0 => Index::between(0, 0),
        _ => Index::Range { start: first.min(last), end: End::Included(first.max(last)), step },
    })
}

/// The items of `key`, none of which is a Python slice any more.
fn items<'py>(x: &Array, key: &Bound<'py, PyAny>) -> Result<PerAxis<Item<'py>>> {
    let mut items = PerAxis::new();
    match key.cast::<PyTuple>() {
        Ok(tuple) if tuple.len() > 2 * MAX_RANK => {
            return refuse(format!("{} indices are too many", tuple.len()));
        }
        Ok(tuple) => tuple.iter().try_for_each(|item| Item::new(x, &item).map(|item| items.push(item)))?,
        Err(_) => items.push(Item::new(x, key)?),
    }
    let used: usize = items.iter().map(|item| item.subscript().axes()).sum();
    let mut axis = 0;
    for item in &mut items {
        match item {
            Item::Basic(Index::Ellipsis) => axis += x.layout().rank().saturating_sub(used),
            // Too many indices are refused later.
            Item::Slice(slice) => {
                *item = Item::Basic(range(slice, x.shape().get(axis).copied().unwrap_or(0))?)
            }
            _ => {}
        }
        axis += item.subscript().axes();
    }
    Ok(items)
}

/// The view that the items select, unless one of them is an array.
fn view(x: &Array, items: &[Item<'_>]) -> Result<Option<Array>, Error> {
    let basic = |item: &Item<'_>| if let Item::Basic(index) = item { Some(*index) } else { None };
    let slice: Option<PerAxis<_>> = items.iter().map(basic).collect();
    slice.map(|slice| x.slice(&slice).map_err(|error| error.during(OP))).transpose()
}

/// A bound on the elements that the items choose.
fn size(x: &Array, items: &[Item<'_>]) -> usize {
    let len = |item: &Item<'_>| if let Item::Array(array) = item { array.layout().len() } else { 1 };
    items.iter().map(len).fold(gil::size_of(x), usize::saturating_mul)
}

/// What a lone integer or slice chooses along the first axis. These keys are too common to parse in full.
#[inline]
fn lone(x: &Array, key: &Bound<'_, PyAny>) -> Option<Index> {
    let &extent = x.shape().first()?;
    match key.cast_exact::<PySlice>() {
        Ok(slice) => range(slice, extent).ok(),
        Err(_) => key.cast_exact::<PyInt>().ok()?.extract::<i64>().ok().map(|index| Index::At(index.into())),
    }
}

pub fn get<'py>(x: &Array, key: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
    let py = key.py();
    let element =
        |view: Array| Ok(if view.device() == CPU { view } else { view.copied(py)? }.into_pyobject(py)?);
    if let Some(index) = lone(x, key) {
        let view = x.slice_axis(OP, 0, index)?;
        return if view.shape().is_empty() { element(view) } else { AsArray(view).into_object(py) };
    }
    let items = items(x, key)?;
    let chosen = match view(x, &items)? {
        Some(view) if view.shape().is_empty() && !has_ellipsis(&items) => return element(view),
        Some(view) => return AsArray(view).into_object(py),
        None => {
            let subscripts: PerAxis<_> = items.iter().map(Item::subscript).collect();
            Array::from(compute(py, size(x, &items), || subscripts::get(x, &subscripts))?)
        }
    };
    if has_ellipsis(&items) { AsArray(chosen).into_object(py) } else { Ok(chosen.into_pyobject(py)?) }
}

fn has_ellipsis(items: &[Item<'_>]) -> bool {
    items.iter().any(|item| matches!(item, Item::Basic(Index::Ellipsis)))
}

pub fn set(x: &Array, key: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> Result<()> {
    const ASSIGN: &str = "assign";
    let (py, mut items) = (key.py(), items(x, key)?);
    let view = view(x, &items)?;
    // A Python number must fit. A scalar is cast, as an array is.
    let is_cast =
        || matches!(scalar::find(value), Some(scalar::Value::Host(own)) if own.dtype() != x.dtype());
    let operand = if exchange::is_list(value) || x.dtype().is_integer() && is_cast() {
        let listed = exchange::convert(value, Some(x.dtype()))?.0;
        Operand::Converted(Box::new(exchange::moved(py, listed, x.device())?))
    } else {
        Operand::new(ASSIGN, value)?
    };
    let values = match (operand.number(), operand.array(), &view) {
        (Some(number), _, Some(view)) => {
            // SAFETY: a fill reads no array, so no input overlaps.
            let (target, value) =
                (unsafe { view.target(ASSIGN) }?, Arg::Scalar(number.to_scalar(x.dtype())?));
            return overwrite(py, gil::size_of(view), || elementwise::assign(target, value));
        }
        (Some(number), ..) => {
            create::full(ASSIGN, x.device(), &[], Order::C, number.to_scalar(x.dtype())?)?.into()
        }
        (_, Some(array), _) => without_leading_ones(array)?,
        _ => return pending::refuse_writing(),
    };
    expect_castable(values.dtype(), x.dtype())?;
    if let Some(view) = view {
        // SAFETY: the only input is `values`, which is set apart from the view below.
        let target = unsafe { view.target(ASSIGN) }?;
        // `x[key] += y` ends by assigning the view to itself.
        if without_leading_ones(&view)?.is(&values) {
            return Ok(());
        }
        let values = values.apart(py, &view)?;
        return overwrite(py, gil::size_of(&view), || elementwise::assign_cast(target, Arg::Array(&values)));
    }
    for item in &mut items {
        if let Item::Array(array) = item {
            **array = array.apart(py, x)?;
        }
    }
    // SAFETY: the inputs are the index arrays and the values, which are all set apart from `x`.
    let (target, values) = (unsafe { x.target(ASSIGN) }?, values.converted(py, x.dtype())?.apart(py, x)?);
    let subscripts: PerAxis<_> = items.iter().map(Item::subscript).collect();
    overwrite(py, size(x, &items), || subscripts::set(target, &subscripts, &values))
}

/// Combines `values` into the elements of `x[key]`, as often as each is chosen.
pub fn accumulate(
    x: &Array,
    key: &Bound<'_, PyAny>,
    values: &Bound<'_, PyAny>,
    reduction: Reduction,
) -> Result<()> {
    let (py, op, items) = (key.py(), accumulate::name(reduction), items(x, key)?);
    let operand = Operand::new(op, values)?;
    expect_to_fit(op, common([&Operand::Array(x), &operand]), x.dtype())?;
    let values = match (operand.number(), operand.array()) {
        (Some(number), _) => {
            create::full(op, x.device(), &[], Order::C, number.to_scalar(x.dtype())?)?.into()
        }
        (_, Some(array)) if exchange::is_list(values) => exchange::moved(py, array.clone(), x.device())?,
        (_, Some(array)) => array.clone(),
        _ => return pending::refuse_writing(),
    };
    // SAFETY: `accumulate` combines its inputs into new arrays first, and the job that writes reads only those.
    let (target, values) = (unsafe { x.target(op) }?, values.converted(py, x.dtype())?);
    let subscripts: PerAxis<_> = items.iter().map(Item::subscript).collect();
    compute(py, size(x, &items), || accumulate::accumulate(target, &subscripts, &values, reduction))
}

/// Replaces each element of `x[key]` with `function` of it and of `values`, as often as it is chosen.
#[pyfunction]
pub fn apply_at(
    function: &Bound<'_, PyUniversal>,
    x: Array,
    key: &Bound<'_, PyAny>,
    values: Option<Array>,
) -> Result<()> {
    let (py, function, mut items) = (key.py(), function.get().0, items(&x, key)?);
    if function.results() != 1 || function.arity() != 1 + usize::from(values.is_some()) {
        return value_error(format!(
            "{}.at: the function must have one result, and one operand or with `b` two",
            function.name
        ));
    }
    for item in &mut items {
        if let Item::Array(array) = item {
            **array = array.apart(py, &x)?;
        }
    }
    let values = values.map(|values| exchange::moved(py, values, x.device())?.apart(py, &x)).transpose()?;
    // SAFETY: the index arrays and the values are set apart from `x`.
    let target = unsafe { x.target(function.name) }?;
    let subscripts: PerAxis<_> = items.iter().map(Item::subscript).collect();
    overwrite(py, gil::UNKNOWN, || function.apply_at(target, &subscripts, values.as_deref()))
}

/// Values may have more axes than their destination, if those have extent 1.
fn without_leading_ones(x: &Array) -> Result<Array, Error> {
    let ones = x.shape().iter().take_while(|&&extent| extent == 1).count();
    if ones == 0 { Ok(x.clone()) } else { x.slice(&PerAxis::from_elem(Index::At(0), ones)) }
}
