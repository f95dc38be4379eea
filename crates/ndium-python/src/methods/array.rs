//! The methods of `Array` that are not written in Python.

use std::ffi::c_int;

use ndium_core::{DType, Function, Op};
use ndium_runtime::{DynRef, transfer};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use pyo3::{IntoPyObjectExt, ffi, intern};

use super::{changes, with_updates};
use crate::arguments::{Integers, Truth};
use crate::array::{Array, ArrayMethods, AsArray, length_of, object, order_named, tuple_text};
use crate::device::PyDevice;
use crate::errors::{Result, type_error, value_error};
use crate::exchange::{buffer, dlpack, nested};
use crate::gil::{compute, size_of};
use crate::literal::Literal;
use crate::namespace::contract;
use crate::{Object, indexing};

impl Array {
    /// What `str` gives for a scalar.
    pub fn text(&self, py: Python<'_>) -> Result<String> {
        if self.layout().rank() == 0
            && !matches!(self.dtype(), DType::F16 | DType::BF16 | DType::F32 | DType::ComplexF32)
        {
            return Ok(self.only_element(py, "number")?.into_bound_py_any(py)?.str()?.to_string());
        }
        Ok(respelled(DynRef::to_string(self)).replace("NaN", "nan"))
    }

    fn only_element(&self, py: Python<'_>, wanted: &str) -> Result<Literal> {
        if self.layout().len() != 1 {
            let shape = tuple_text(self.shape());
            return match wanted {
                "bool" => value_error(format!(
                    "an array of shape {shape} is neither true nor false; use `any` or `all`"
                )),
                _ => type_error(format!("an array of shape {shape} cannot be converted to one {wanted}")),
            };
        }
        compute(py, size_of(self), || transfer::item(self)).map(Literal::of)
    }

    /// The only element, converted as Python's type `T` would convert it.
    fn element_as<'py, T: pyo3::PyTypeInfo>(&self, py: Python<'py>, name: &str) -> Result<Bound<'py, PyAny>> {
        Ok(py.get_type::<T>().call1((self.only_element(py, name)?,))?)
    }
}

/// Rust's spelling of elements, in Python's.
fn respelled(text: String) -> String {
    text.replace("true", "True").replace("false", "False")
}

/// Python code can derive a class of its own, which holds no array.
#[inline]
fn held<'a>(this: &'a Bound<'_, ArrayMethods>) -> Result<&'a Array> {
    Array::of(this).map_or_else(|| type_error("Array cannot be subclassed"), Ok)
}

impl ArrayMethods {
    fn update(this: &Bound<'_, Self>, function: Function, other: &Object<'_>) -> Result<()> {
        held(this)?.update(function, other)
    }
}

with_updates! { impl ArrayMethods {
    fn __imatmul__(this: &Bound<'_, Self>, other: &Bound<'_, PyAny>) -> Result<()> {
        contract::matmul_in_place(held(this)?, other)
    }

    /// Where the elements are.
    #[getter(device)]
    fn get_device(this: &Bound<'_, Self>) -> Result<PyDevice> {
        Ok(PyDevice(held(this)?.device()))
    }

    /// The distance between neighbours along each axis, in bytes.
    #[getter]
    fn strides<'py>(this: &Bound<'_, Self>, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let x = held(this)?;
        PyTuple::new(py, x.layout().strides().iter().map(|stride| stride * x.dtype().size() as isize))
    }

    /// The bytes in one element.
    #[getter]
    fn itemsize(this: &Bound<'_, Self>) -> Result<usize> {
        Ok(held(this)?.dtype().size())
    }

    /// The bytes that a copy would take.
    #[getter]
    fn nbytes(this: &Bound<'_, Self>) -> Result<usize> {
        Ok(held(this)?.layout().len() * held(this)?.dtype().size())
    }

    /// Whether the elements can be written through this array.
    #[getter]
    fn writeable(this: &Bound<'_, Self>) -> Result<bool> {
        Ok(held(this)?.is_writable())
    }

    /// A view with the last two axes swapped.
    #[getter(mT)]
    fn matrix_transpose(this: &Bound<'_, Self>) -> Result<Array> {
        if held(this)?.layout().rank() < 2 {
            return value_error(format!("a matrix needs two axes, but the shape is {}", tuple_text(held(this)?.shape())));
        }
        Ok(held(this)?.swap_axes(-2, -1)?)
    }

    /// Whether the elements lie one after another, in row-major order for "C" or column-major for "F".
    #[pyo3(signature = (order = "C"))]
    fn is_contiguous(this: &Bound<'_, Self>, order: &str) -> Result<bool> {
        Ok(held(this)?.layout().is_contiguous(order_named(order)?))
    }

    /// The element at a flat index or at one for each axis, or else the only one, as a Python number.
    #[pyo3(signature = (*args))]
    fn item<'py>(this: &Bound<'py, Self>, args: &Bound<'py, PyTuple>) -> Result<Object<'py>> {
        let (py, x) = (this.py(), held(this)?);
        let key = match args.len() {
            0 if x.layout().len() == 1 => return Ok(x.only_element(py, "number")?.into_bound_py_any(py)?),
            0 => return value_error(format!("item: an array of shape {} needs an index", tuple_text(x.shape()))),
            1 => args.get_item(0)?,
            _ => args.clone().into_any(),
        };
        let element = match key.cast::<PyTuple>() {
            Ok(index) if index.len() == x.layout().rank() => this.get_item(key)?,
            Ok(index) => return value_error(format!("item: {} indices do not suit {} axes", index.len(), x.layout().rank())),
            Err(_) if x.layout().rank() == 1 => this.get_item(key.extract::<isize>()?)?,
            Err(_) => this.getattr(intern!(py, "flat"))?.get_item(key.extract::<isize>()?)?,
        };
        Ok(element.call_method0(intern!(py, "item"))?)
    }

    #[getter]
    fn _reversed_axes(this: &Bound<'_, Self>) -> Result<AsArray> {
        Ok(AsArray(held(this)?.reversed_axes()))
    }

    #[setter(_shape)]
    fn set_shape(this: &Bound<'_, Self>, shape: Integers) -> Result<()> {
        changes::set_shape(this, held(this)?, shape)
    }

    /// The array that owns the memory, unless this one does.
    #[getter]
    fn _base<'py>(this: &Bound<'py, Self>) -> Option<Object<'py>> {
        object::base(this)
    }

    /// Whether ndium allocated the memory.
    #[getter]
    fn _is_own(this: &Bound<'_, Self>) -> Result<bool> {
        Ok(held(this)?.is_own())
    }

    /// Makes this array read-only, or writeable again. Its alignment cannot change, and it is never a copy to write back.
    #[pyo3(signature = (write = None, align = None, uic = None))]
    fn setflags(this: &Bound<'_, Self>, write: Option<Truth>, align: Option<Truth>, uic: Option<Truth>) -> Result<()> {
        if align.is_some_and(|align| !align.0) || uic.is_some_and(|uic| uic.0) {
            return value_error("setflags: only `write` can be changed");
        }
        write.map_or(Ok(()), |write| changes::set_writable(this, held(this)?, write.0))
    }

    /// Gives the array another shape in place. With another size, it is cut short or filled up with zeros.
    #[pyo3(signature = (*new_shape, refcheck = Truth(true)))]
    fn resize(this: &Bound<'_, Self>, new_shape: &Bound<'_, PyTuple>, refcheck: Truth) -> Result<()> {
        if new_shape.is_empty() || new_shape.get_item(0)?.is_none() {
            return Ok(());
        }
        changes::resize(this, Integers::spread(new_shape)?, refcheck.0)
    }

    /// The elements as nested lists of Python numbers.
    fn tolist<'py>(this: &Bound<'_, Self>, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        nested::to_lists(py, held(this)?)
    }

    fn __len__(this: &Bound<'_, Self>) -> Result<usize> {
        length_of(held(this)?.shape())
    }

    fn __getitem__<'py>(this: &Bound<'_, Self>, key: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        indexing::get(held(this)?, key)
    }

    fn __setitem__(this: &Bound<'_, Self>, key: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> Result<()> {
        indexing::set(held(this)?, key, value)
    }

    fn __bool__(this: &Bound<'_, Self>, py: Python<'_>) -> Result<bool> {
        Ok(held(this)?.only_element(py, "bool")?.to_complex() != ndium_core::Complex::ZERO)
    }

    fn __int__<'py>(this: &Bound<'_, Self>, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        held(this)?.element_as::<PyInt>(py, "int")
    }

    fn __float__<'py>(this: &Bound<'_, Self>, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        held(this)?.element_as::<PyFloat>(py, "float")
    }

    fn __complex__(this: &Bound<'_, Self>, py: Python<'_>) -> Result<Literal> {
        Ok(Literal::Complex(held(this)?.only_element(py, "complex")?.to_complex()))
    }

    fn __index__(this: &Bound<'_, Self>, py: Python<'_>) -> Result<Literal> {
        if !held(this)?.dtype().is_integer() || held(this)?.layout().rank() > 0 {
            return type_error("only an integer array with no axes can stand for an integer");
        }
        held(this)?.only_element(py, "int")
    }

    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        // SAFETY: this is the buffer protocol's slot, to which Python passes a structure that can be written.
        unsafe { buffer::export(this.into_any(), view, flags) }
    }

    unsafe fn __releasebuffer__(&self, view: *mut ffi::Py_buffer) {
        // SAFETY: the protocol passes each structure that `__getbuffer__` filled here, and does so once.
        unsafe { buffer::release(view) }
    }

    /// The array as a DLPack capsule, for another library's `from_dlpack`.
    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        this: &Bound<'_, Self>,
        py: Python<'py>,
        stream: Option<i64>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, PyAny>> {
        let request = dlpack::Request { stream, max_version, device: dl_device, copy };
        // SAFETY: DLPack's protocol requires the consumer, who calls this, to name a live stream of its device.
        unsafe { dlpack::export(py, held(this)?, request) }
    }

    /// DLPack's code for the kind of device, and the device's number.
    fn __dlpack_device__(this: &Bound<'_, Self>) -> Result<(i32, i32)> {
        Ok(dlpack::code_of(held(this)?.device()))
    }
}}
