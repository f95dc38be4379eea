//! The attempts at functions that loops call on small arrays. Each serves the method of that name too, if there is one.

use ndium_core::layout::{AxisSet, INFER, PerAxis};
use ndium_core::primitive::Map;
use ndium_core::{DType, Layout, Native, Op, Order, Scalar, with_type};
use ndium_ops::contract;
use ndium_ops::reduce::{self, Statistic};
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, Formula, diagnostics, short};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyList, PyTuple};

use super::Given;
use super::arithmetic::{beside, product};
use super::builtins::{Attempt, Call, General, entry};
use super::subscript::integer;
use crate::Object;
use crate::array::Array;
use crate::dtype::PyDType;
use crate::exchange::nested;
use crate::gil::LARGE;
use crate::scalar::host;

macro_rules! attempts {
    ($($name:literal => $attempt:expr,)+) => {
        /// [`entry`] for the attempt of this name.
        pub fn find(name: &str, general: &Object<'_>, is_method: bool) -> Option<ffi::PyCFunctionFastWithKeywords> {
            match name {
                $($name => {
                    struct This;
                    impl Attempt for This {
                        #[inline(always)]
                        fn attempt(call: Call<'_>) -> Option<Object<'_>> {
                            let attempt: fn(Call<'_>) -> Option<Object<'_>> = $attempt;
                            attempt(call)
                        }

                        fn general() -> &'static General {
                            static GENERAL: General = General::unset();
                            &GENERAL
                        }
                    }
                    Some(entry::<This>(general, is_method))
                })+
                _ => None,
            }
        }
    };
}

attempts! {
    "all" => |call| reduced(call, Statistic::All),
    "any" => |call| reduced(call, Statistic::Any),
    "argmax" => |call| reduced(call, Statistic::ArgMax),
    "argmin" => |call| reduced(call, Statistic::ArgMin),
    "array" => |call| converted(call, true),
    "asarray" => |call| converted(call, false),
    "astype" => astype,
    "clip" => clip,
    "concat" => concat,
    "copy" => copy,
    "dot" => dot,
    "empty" => |call| filled(call, 0.0),
    "empty_like" => |call| filled_like(call, 0.0),
    "flip" => flip,
    "matmul" => dot,
    "max" => |call| reduced(call, Statistic::Max),
    "mean" => |call| reduced(call, Statistic::Mean),
    "min" => |call| reduced(call, Statistic::Min),
    "ones" => |call| filled(call, 1.0),
    "ones_like" => |call| filled_like(call, 1.0),
    "outer" => outer,
    "prod" => |call| reduced(call, Statistic::Product),
    "ravel" => ravel,
    "reshape" => reshape,
    "std" => |call| reduced(call, Statistic::Std(0.0)),
    "sum" => |call| reduced(call, Statistic::Sum),
    "var" => |call| reduced(call, Statistic::Var(0.0)),
    "where" => select,
    "zeros" => |call| filled(call, 0.0),
    "zeros_like" => |call| filled_like(call, 0.0),
}

/// A host array with axes, on which a pass is over too soon to be worth releasing the GIL.
#[inline(always)]
fn small_array<'a>(argument: Option<Given<'a>>) -> Option<&'a Array> {
    Array::at(argument?).filter(|x| {
        x.device() == CPU && x.layout().rank() > 0 && x.layout().len() < LARGE && !diagnostics::is_on()
    })
}

/// The only `N` arguments, which are given by position and are such arrays of one type.
#[inline(always)]
fn small_arrays<const N: usize>(call: Call<'_>) -> Option<[&Array; N]> {
    let found = call.bind(N, [""; N])?.map(small_array);
    let first = found[0]?;
    found
        .iter()
        .all(|x| x.is_some_and(|x| x.dtype() == first.dtype()))
        .then(|| found.map(|x| x.unwrap_or(first)))
}

#[inline(always)]
fn new(py: Python<'_>, make: impl FnOnce() -> Option<DynArray>) -> Option<Object<'_>> {
    Array::wrapped(
        py,
        #[inline(always)]
        || make().map(Array::from),
    )
}

#[inline(always)]
fn number(py: Python<'_>, value: Scalar) -> Option<Object<'_>> {
    // SAFETY: it is a value of its type.
    unsafe { host::read(py, value.dtype(), value.as_ptr()) }
}

#[inline(always)]
fn element_type(argument: Given<'_>) -> Option<DType> {
    match argument.as_ptr().cast() {
        class if class == &raw mut ffi::PyFloat_Type => Some(DType::F64),
        class if class == &raw mut ffi::PyLong_Type => Some(DType::I64),
        class if class == &raw mut ffi::PyBool_Type => Some(DType::Bool),
        _ => argument.cast_exact::<PyDType>().ok().map(|dtype| dtype.get().0),
    }
}

/// A shape, in which -1 is [`INFER`].
#[inline(always)]
fn extents<'a>(items: impl Iterator<Item = Given<'a>>) -> Option<PerAxis<usize>> {
    let mut shape = PerAxis::new();
    for item in items {
        shape.push(
            integer(item)
                .and_then(|extent| if extent == -1 { Some(INFER) } else { extent.try_into().ok() })?,
        );
    }
    Some(shape)
}

#[inline(always)]
fn shape(argument: Given<'_>) -> Option<PerAxis<usize>> {
    match argument.cast_exact::<PyTuple>() {
        Ok(tuple) => extents(tuple.iter_borrowed()),
        Err(_) => extents([argument].into_iter()),
    }
}

#[inline(always)]
fn full<'a>(py: Python<'a>, shape: &[usize], dtype: DType, value: f64) -> Option<Object<'a>> {
    #[inline(never)]
    fn any(shape: &[usize], value: Scalar) -> Option<DynArray> {
        with_type!(value.dtype(), T => short::full(shape, value.get::<T>()))
    }
    new(py, || {
        if dtype == DType::F64 {
            short::full(shape, value)
        } else {
            any(shape, Scalar::from_f64(dtype, value))
        }
    })
}

fn filled(call: Call<'_>, value: f64) -> Option<Object<'_>> {
    let [extents, dtype] = call.bind(2, ["shape", "dtype"])?;
    full(call.py, &shape(extents?)?, dtype.map_or(Some(DType::F64), element_type)?, value)
}

fn filled_like(call: Call<'_>, value: f64) -> Option<Object<'_>> {
    let [x, dtype] = call.bind(2, ["", "dtype"])?;
    let x = small_array(x).filter(|x| x.layout().is_contiguous(Order::C))?;
    full(call.py, x.shape(), dtype.map_or(Some(x.dtype()), element_type)?, value)
}

/// A list or a tuple of plain numbers.
#[inline(always)]
fn listed<T: Native>(list: Given<'_>, len: usize) -> Option<DynArray> {
    let array = short::full(&[len], T::default())?;
    // SAFETY: the array is new, and has so many elements.
    (unsafe { nested::read_numbers(list, array.address().at::<T>(0), len) } == len).then_some(array)
}

#[inline(always)]
fn converted(call: Call<'_>, copies: bool) -> Option<Object<'_>> {
    let [Some(object), dtype] = call.bind(2, ["", "dtype"])? else { return None };
    let dtype = dtype.map_or(Some(None), |dtype| element_type(dtype).map(Some))?;
    if let Some(x) = Array::at(object) {
        return match dtype.is_none_or(|dtype| dtype == x.dtype()) {
            true if copies => copied(call.py, small_array(Some(object))?),
            is_same => is_same.then(|| object.to_owned()),
        };
    }
    let len = object
        .cast_exact::<PyList>()
        .map(|list| list.len())
        .or_else(|_| object.cast_exact::<PyTuple>().map(|tuple| tuple.len()));
    let len = len.ok().filter(|&len| len > 0)?;
    let first = || object.get_item(0).ok();
    let dtype = dtype.or_else(|| {
        first()
            .map(|first| if first.is_exact_instance_of::<PyInt>() { DType::I64 } else { DType::F64 })
            .filter(|&dtype| {
                dtype == DType::I64 || first().is_some_and(|first| first.is_instance_of::<PyFloat>())
            })
    })?;
    new(call.py, || match dtype {
        DType::F64 => listed::<f64>(object, len),
        DType::I64 => listed::<i64>(object, len),
        _ => None,
    })
}

#[inline(always)]
fn copied<'a>(py: Python<'a>, x: &Array) -> Option<Object<'a>> {
    let is_in_order = x.layout().rank() == 1 || x.layout().is_contiguous(Order::C);
    new(py, || is_in_order.then(|| short::unplanned(Map::Cast(x.dtype()), &[x]))?)
}

fn copy(call: Call<'_>) -> Option<Object<'_>> {
    copied(call.py, small_arrays::<1>(call)?[0])
}

fn astype(call: Call<'_>) -> Option<Object<'_>> {
    let [x, dtype] = call.bind(2, ["", "dtype"])?;
    let x = small_array(x).filter(|x| x.layout().is_flat() && x.dtype() == x.dtype().real())?;
    new(call.py, || short::unplanned(Map::Cast(element_type(dtype?)?), &[x]))
}

#[inline(always)]
fn reshaped<'a>(py: Python<'a>, x: &Array, shape: &mut [usize]) -> Option<Object<'a>> {
    let len = Some(x.layout().len()).filter(|&len| len > 0 && x.layout().is_contiguous(Order::C))?;
    if let Some(open) = shape.iter().position(|&extent| extent == INFER) {
        shape[open] = 1;
        shape[open] = if shape.len() == 1 {
            len
        } else {
            len.checked_div(shape.iter().try_fold(1, |known: usize, &extent| known.checked_mul(extent))?)?
        };
    }
    let layout = Layout::packed(shape).filter(|layout| layout.len() == len)?;
    // SAFETY: they are the same elements, in the same order.
    Array::wrapped(py, || Some(unsafe { x.narrowed(0, layout) }))
}

fn reshape(call: Call<'_>) -> Option<Object<'_>> {
    match call.bind(2, ["", ""]) {
        Some([x, extents]) => reshaped(call.py, Array::at(x?)?, &mut shape(extents?)?),
        None if call.has_receiver() && !call.has_names() => {
            let mut arguments = call.unnamed();
            reshaped(call.py, Array::at(arguments.next()?)?, &mut extents(arguments)?)
        }
        None => None,
    }
}

fn ravel(call: Call<'_>) -> Option<Object<'_>> {
    reshaped(call.py, Array::at(call.bind(1, [""])?[0]?)?, &mut [INFER])
}

fn flip(call: Call<'_>) -> Option<Object<'_>> {
    let x = Array::at(call.bind(1, [""])?[0]?)?;
    let ([len], [stride]) = x.layout().as_fixed().filter(|_| !x.layout().is_empty())?;
    // SAFETY: they are the same elements, from the last on.
    Array::wrapped(call.py, || {
        Some(unsafe { x.narrowed((len - 1) as isize * stride, Layout::fixed([len], [-stride])) })
    })
}

fn dot(call: Call<'_>) -> Option<Object<'_>> {
    let [a, b] = small_arrays(call)?;
    product(call.py, a, b)
}

fn outer(call: Call<'_>) -> Option<Object<'_>> {
    let [a, b] = small_arrays(call).filter(|[a, b]| a.layout().len() * b.layout().len() < LARGE)?;
    new(call.py, || contract::outer(a, b).ok())
}

fn reduced(call: Call<'_>, statistic: Statistic) -> Option<Object<'_>> {
    let [x, axis, keep] = call.bind(2, ["", "axis", "keepdims"])?;
    let (x, keep) = (
        small_array(x).filter(|x| x.dtype() == x.dtype().real())?,
        keep.map_or(Some(false), |keep| keep.cast_exact::<PyBool>().ok().map(|keep| keep.is_true()))?,
    );
    let axes = match axis {
        Some(axis) => Some(AxisSet::resolve(statistic.name(), [integer(axis)? as i128], x.shape()).ok()?),
        None => None,
    };
    match axes.filter(|_| x.layout().rank() > 1) {
        None if !keep => number(call.py, reduce::whole(statistic, x).ok()?),
        axes => {
            let axes = axes.unwrap_or(AxisSet::ALL);
            new(call.py, || {
                reduce::over_lines(statistic, x, axes, keep)
                    .or_else(|| reduce::over(statistic, x.lazy(), axes, keep).ok())
            })
        }
    }
}

fn clip(call: Call<'_>) -> Option<Object<'_>> {
    let [x, low, high] = call.bind(3, ["", "min", "max"])?;
    let x = small_array(x).filter(|x| x.dtype() == x.dtype().real())?;
    let (low, high) = (beside(x, low?)?, beside(x, high?)?);
    new(call.py, || {
        let raised = Array::from(short::unplanned(Map::WithScalar(Op::Maximum, &low, false), &[x])?);
        short::unplanned(Map::WithScalar(Op::Minimum, &high, false), &[&raised])
    })
}

fn select(call: Call<'_>) -> Option<Object<'_>> {
    let [test, Some(yes), Some(no)] = call.bind(3, [""; 3])? else { return None };
    let (test, model) = (small_array(test)?, small_array(Some(yes)).or_else(|| small_array(Some(no)))?);
    let suits = |x: &Array| x.dtype() == model.dtype() && x.shape() == test.shape();
    let choice = |argument| match small_array(Some(argument)) {
        Some(x) => suits(x).then(|| x.lazy()),
        None => beside(model, argument).map(Formula::from),
    };
    let test = Some(test.lazy()).filter(|_| test.dtype() == DType::Bool)?;
    new(call.py, || test.select(choice(yes)?, choice(no)?).ok()?.evaluate().ok())
}

/// The most arrays that are joined here.
const FEW_PARTS: usize = 16;

fn concat(call: Call<'_>) -> Option<Object<'_>> {
    let [Some(parts), axis] = call.bind(2, ["", "axis"])? else { return None };
    // An axis of None, which flattens, has been taken for an absent one.
    if axis.map_or(call.has_names() || call.unnamed().count() > 1, |axis| integer(axis) != Some(0)) {
        return None;
    }
    let is_few = |len: usize| len <= FEW_PARTS;
    let parts: PerAxis<_> = match parts.cast_exact::<PyList>() {
        Ok(list) => is_few(list.len()).then(|| list.iter().collect())?,
        Err(_) => parts.cast_exact::<PyTuple>().ok().filter(|tuple| is_few(tuple.len()))?.iter().collect(),
    };
    let parts: PerAxis<_> =
        parts.iter().map(|part| small_array(Some(part.as_borrowed()))).collect::<Option<_>>()?;
    new(call.py, || short::concat(parts.iter().map(|part| &***part)))
}
