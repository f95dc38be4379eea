//! What the [attempts](super::calls) take and give.

use ndium_core::layout::{INFER, PerAxis};
use ndium_core::{DType, Scalar};
use ndium_runtime::devices::CPU;
use ndium_runtime::{DynArray, diagnostics};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::Given;
use super::builtins::Call;
use super::subscript::integer;
use crate::Object;
use crate::array::Array;
use crate::dtype::PyDType;
use crate::gil::LARGE;
use crate::scalar::host;

/// A host array with axes, on which a pass is over too soon to be worth releasing the GIL.
#[inline(always)]
pub fn small_array<'a>(argument: Option<Given<'a>>) -> Option<&'a Array> {
    Array::at(argument?).filter(|x| {
        x.device() == CPU && x.layout().rank() > 0 && x.layout().len() < LARGE && !diagnostics::is_on()
    })
}

/// The only `N` arguments, which are given by position and are such arrays of one type.
#[inline(always)]
pub fn small_arrays<const N: usize>(call: Call<'_>) -> Option<[&Array; N]> {
    let found = call.bind(N, [""; N])?.map(small_array);
    let first = found[0]?;
    found
        .iter()
        .all(|x| x.is_some_and(|x| x.dtype() == first.dtype()))
        .then(|| found.map(|x| x.unwrap_or(first)))
}

#[inline(always)]
pub fn new(py: Python<'_>, make: impl FnOnce() -> Option<DynArray>) -> Option<Object<'_>> {
    Array::wrapped(
        py,
        #[inline(always)]
        || make().map(Array::from),
    )
}

#[inline(always)]
pub fn number(py: Python<'_>, value: Scalar) -> Option<Object<'_>> {
    // SAFETY: it is a value of its type.
    unsafe { host::read(py, value.dtype(), value.as_ptr()) }
}

#[inline(always)]
pub fn element_type(argument: Given<'_>) -> Option<DType> {
    match argument.as_ptr().cast() {
        class if class == &raw mut ffi::PyFloat_Type => Some(DType::F64),
        class if class == &raw mut ffi::PyLong_Type => Some(DType::I64),
        class if class == &raw mut ffi::PyBool_Type => Some(DType::Bool),
        _ => argument.cast_exact::<PyDType>().ok().map(|dtype| dtype.get().0),
    }
}

/// A shape, in which -1 is [`INFER`].
#[inline(always)]
pub fn extents<'a>(items: impl Iterator<Item = Given<'a>>) -> Option<PerAxis<usize>> {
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
pub fn shape(argument: Given<'_>) -> Option<PerAxis<usize>> {
    match argument.cast_exact::<PyTuple>() {
        Ok(tuple) => extents(tuple.iter_borrowed()),
        Err(_) => extents([argument].into_iter()),
    }
}
