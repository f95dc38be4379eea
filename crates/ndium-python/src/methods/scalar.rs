//! The methods of the scalar classes that are not written in Python.

use std::ffi::c_int;
use std::ptr;

use ndium_core::Complex;
use ndium_runtime::devices::CPU;
use ndium_runtime::transfer;
use pyo3::basic::CompareOp;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyInt;

use super::operators;
use crate::array::{Array, AsArray};
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::{Result, type_error};
use crate::exchange::buffer;
use crate::gil::{UNKNOWN, compute};
use crate::literal::Literal;
use crate::scalar::{IntegerScalar, PyScalar, Value, find};
use crate::type_names::name_of;
use crate::{Object, indexing};

/// Python code can derive a class of its own, which holds no value.
#[inline]
fn value<'a, T>(this: &'a Bound<'_, T>) -> Result<Value<&'a Array>> {
    find(this.as_any()).map_or_else(|| type_error("Scalar cannot be subclassed"), Ok)
}

#[inline]
fn number<T>(this: &Bound<'_, T>) -> Result<Literal> {
    match value(this)? {
        Value::Host(value) => Ok(Literal::of(value)),
        Value::Device(array) => compute(this.py(), UNKNOWN, || transfer::item(array)).map(Literal::of),
    }
}

#[pymethods]
impl PyScalar {
    /// The element type.
    #[getter]
    fn dtype(this: &Bound<'_, Self>) -> Result<Type> {
        Ok(Type(match value(this)? {
            Value::Host(value) => value.dtype(),
            Value::Device(array) => array.dtype(),
        }))
    }

    /// Where the value is.
    #[getter]
    fn device(this: &Bound<'_, Self>) -> Result<PyDevice> {
        Ok(PyDevice(if let Value::Device(array) = value(this)? { array.device() } else { CPU }))
    }

    /// The value as a Python number.
    fn item(this: &Bound<'_, Self>) -> Result<Literal> {
        number(this)
    }

    fn __getitem__<'py>(this: &Bound<'py, Self>, key: &Object<'py>) -> Result<Object<'py>> {
        indexing::get(&value(this)?.to_array(this.py())?, key)
    }

    fn __bool__(this: &Bound<'_, Self>) -> Result<bool> {
        Ok(number(this)?.to_complex() != Complex::ZERO)
    }

    fn __int__<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        Ok(this.py().get_type::<PyInt>().call1((number(this)?,))?)
    }

    fn __float__(this: &Bound<'_, Self>) -> Result<f64> {
        match number(this)? {
            Literal::Complex(_) => {
                type_error("a complex number cannot be converted to float; use `real` or `abs`")
            }
            real => Ok(real.to_complex().re),
        }
    }

    fn __complex__(this: &Bound<'_, Self>) -> Result<Literal> {
        Ok(Literal::Complex(number(this)?.to_complex()))
    }

    /// It is that of the equal Python number. NaN equals none, and Python would hash each copy by its address.
    fn __hash__(this: &Bound<'_, Self>) -> Result<isize> {
        let number = number(this)?;
        if number.to_complex().is_nan() {
            return Ok((this.as_ptr().addr() >> 4) as isize);
        }
        Ok(number.into_pyobject(this.py())?.hash()?)
    }

    /// A class that has its own hash inherits no comparisons.
    fn __richcmp__<'py>(
        this: &Bound<'py, Self>,
        other: &Object<'py>,
        comparison: CompareOp,
    ) -> Result<Object<'py>> {
        operators::compare(this.as_any(), other, comparison)
    }

    fn __str__(this: &Bound<'_, Self>) -> Result<String> {
        value(this)?.to_array(this.py())?.text(this.py())
    }

    fn __repr__(this: &Bound<'_, Self>) -> Result<String> {
        let (Type(dtype), PyDevice(device)) = (Self::dtype(this)?, Self::device(this)?);
        let location = if device == CPU { String::new() } else { format!(", device='{device}'") };
        Ok(format!("{}({}{location})", name_of(dtype), Self::__str__(this)?.trim_matches(['(', ')'])))
    }

    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        // SAFETY: Python passes this slot a structure that can be written. Its object must be null after a failure.
        unsafe { (*view).obj = ptr::null_mut() };
        let copy = AsArray(Array::read_only(value(&this)?.to_array(this.py())?.shared()));
        // SAFETY: it can still be written. It will name the copy as its exporter, so that is what releases it.
        unsafe { buffer::export(copy.into_pyobject(this.py())?, view, flags) }
    }
}

#[pymethods]
impl IntegerScalar {
    #[inline]
    fn __index__(this: &Bound<'_, Self>) -> Result<Literal> {
        number(this)
    }
}
