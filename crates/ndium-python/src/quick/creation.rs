//! The [attempts](super::calls) at functions that make small arrays.

use ndium_core::layout::PerAxis;
use ndium_core::primitive::Map;
use ndium_core::{DType, Native, Order, Scalar, with_type};
use ndium_ops::create;
use ndium_runtime::{DynArray, diagnostics, short};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

use super::Given;
use super::arithmetic::beside;
use super::builtins::Call;
use super::operands::{element_type, new, shape, small_array, small_arrays};
use super::subscript::integer;
use crate::Object;
use crate::array::Array;
use crate::exchange::nested;
use crate::gil::LARGE;
use crate::scalar::host;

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

pub fn filled(call: Call<'_>, value: f64) -> Option<Object<'_>> {
    let [extents, dtype] = call.bind(2, ["shape", "dtype"])?;
    full(call.py, &shape(extents?)?, dtype.map_or(Some(DType::F64), element_type)?, value)
}

pub fn filled_like(call: Call<'_>, value: f64) -> Option<Object<'_>> {
    let [x, dtype] = call.bind(2, ["", "dtype"])?;
    let x = small_array(x).filter(|x| x.layout().is_contiguous(Order::C))?;
    full(call.py, x.shape(), dtype.map_or(Some(x.dtype()), element_type)?, value)
}

/// The most items that are joined here.
const FEW_PARTS: usize = 16;

/// The length of a list or a tuple that is not empty, and its first item.
#[inline(always)]
fn head(list: Given<'_>) -> Option<(usize, Object<'_>)> {
    let len = match list.cast_exact::<PyList>() {
        Ok(list) => list.len(),
        Err(_) => list.cast_exact::<PyTuple>().ok()?.len(),
    };
    (len > 0).then(|| Some((len, list.get_item(0).ok()?)))?
}

/// The items of a short list or tuple.
fn items(list: Given<'_>) -> Option<PerAxis<Object<'_>>> {
    (0..head(list).filter(|head| head.0 <= FEW_PARTS)?.0).map(|i| list.get_item(i).ok()).collect()
}

/// The vector of a list of plain numbers, or the matrix of a short list of those.
#[inline(always)]
pub fn listed<T: Native>(list: Given<'_>, shape: &[usize]) -> Option<DynArray> {
    let (array, len) = (short::full(shape, T::default())?, *shape.last()?);
    // SAFETY: the array is new, and has room for this row.
    let read = |row: Given<'_>, i: usize| unsafe { nested::read_numbers(row, array.address().at::<T>(i * len), len) } == len;
    let is_row = |(i, row): (usize, &Object<'_>)| {
        head(row.as_borrowed()).is_some_and(|head| head.0 == len) && read(row.as_borrowed(), i)
    };
    let is_whole = if shape.len() == 1 { read(list, 0) } else { items(list)?.iter().enumerate().all(is_row) };
    is_whole.then_some(array)
}

#[inline(always)]
pub fn converted(call: Call<'_>, copies: bool) -> Option<Object<'_>> {
    let [Some(object), dtype] = call.bind(2, ["", "dtype"])? else { return None };
    let dtype = dtype.map_or(Some(None), |dtype| element_type(dtype).map(Some))?;
    if let Some(x) = Array::at(object) {
        return match dtype.is_none_or(|dtype| dtype == x.dtype()) {
            true if copies => copied(call.py, small_array(Some(object))?),
            is_same => is_same.then(|| object.to_owned()),
        };
    }
    let (len, first) = head(object)?;
    if let Some(row) = Array::of(&first) {
        let ([columns], _) =
            row.layout().as_fixed().filter(|_| dtype.is_none_or(|dtype| dtype == row.dtype()))?;
        return new(call.py, || joined(object, |x| x.shape() == [columns])?.reshape(&[len, columns]).ok());
    }
    let inner = head(first.as_borrowed());
    let (extents, first) =
        inner.as_ref().map_or(([len, 0], &first), |(columns, first)| ([len, *columns], first));
    let shape = &extents[..1 + usize::from(inner.is_some())];
    new(call.py, || match dtype {
        None if first.is_exact_instance_of::<PyInt>() => listed::<i64>(object, shape),
        None if first.is_instance_of::<PyFloat>() => listed::<f64>(object, shape),
        Some(DType::I64) => listed::<i64>(object, shape),
        Some(DType::F64) => listed::<f64>(object, shape),
        _ => None,
    })
}

/// The arrays of a short list one after another, if each `suits`.
fn joined(list: Given<'_>, suits: impl Fn(&Array) -> bool) -> Option<DynArray> {
    let items = items(list)?;
    let parts = items.iter().map(|part| small_array(Some(part.as_borrowed())).filter(|x| suits(x)));
    short::concat(parts.collect::<Option<PerAxis<_>>>()?.iter().map(|part| &***part))
}

pub fn concat(call: Call<'_>) -> Option<Object<'_>> {
    let [Some(parts), axis] = call.bind(2, ["", "axis"])? else { return None };
    // An axis of None, which flattens, has been taken for an absent one.
    let is_first =
        axis.map_or(!call.has_names() && call.unnamed().count() == 1, |axis| integer(axis) == Some(0));
    new(call.py, || is_first.then(|| joined(parts, |_| true))?)
}

/// `hstack` of vectors.
pub fn side_by_side(call: Call<'_>) -> Option<Object<'_>> {
    new(call.py, || joined(call.bind(1, [""])?[0]?, |x| x.layout().rank() == 1))
}

pub fn append(call: Call<'_>) -> Option<Object<'_>> {
    let [x, Some(value)] = call.bind(2, [""; 2])? else { return None };
    // A Python number counts as an array of its own type.
    let x =
        small_array(x).filter(|x| x.layout().rank() == 1 && matches!(x.dtype(), DType::F64 | DType::I64))?;
    new(call.py, || {
        short::concat([&**x, &*create::scalar(beside(x, value)?).ok()?.reshape(&[1]).ok()?].into_iter())
    })
}

pub fn arange(call: Call<'_>) -> Option<Object<'_>> {
    let (start, stop) = match call.bind(2, [""; 2])? {
        [stop, None] => (0, host::int(stop?)?),
        [start, Some(stop)] => (host::int(start?)?, host::int(stop)?),
    };
    let len =
        usize::try_from(stop.checked_sub(start)?).ok().filter(|&len| len < LARGE && !diagnostics::is_on())?;
    new(call.py, || {
        // SAFETY: each element is written.
        unsafe {
            short::filled("arange", &[len], |out| {
                out.iter_mut().zip(start..stop).for_each(|(out, value)| _ = out.write(value))
            })
        }
        .ok()
    })
}

#[inline(always)]
fn copied<'a>(py: Python<'a>, x: &Array) -> Option<Object<'a>> {
    let is_in_order = x.layout().rank() == 1 || x.layout().is_contiguous(Order::C);
    new(py, || is_in_order.then(|| short::unplanned(Map::Cast(x.dtype()), &[x]))?)
}

pub fn copy(call: Call<'_>) -> Option<Object<'_>> {
    copied(call.py, small_arrays::<1>(call)?[0])
}

pub fn astype(call: Call<'_>) -> Option<Object<'_>> {
    let [x, dtype] = call.bind(2, ["", "dtype"])?;
    let x = small_array(x).filter(|x| x.layout().is_flat() && x.dtype() == x.dtype().real())?;
    new(call.py, || short::unplanned(Map::Cast(element_type(dtype?)?), &[x]))
}
