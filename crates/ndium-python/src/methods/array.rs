//! The methods of `Array` that are not written in Python.

use std::ffi::c_int;

use ndium_core::{DType, Function, Op};
use ndium_runtime::{DynRef, transfer};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};

use super::with_updates;
use crate::array::{Array, AsArray, length_of, order_named, tuple_text};
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::{Result, type_error, value_error};
use crate::exchange::{buffer, dlpack, nested};
use crate::gil::{compute, size_of};
use crate::indexing;
use crate::literal::Literal;
use crate::namespace::contract;

impl Array {
    /// What `str` gives for a scalar.
    pub fn text(&self, py: Python<'_>) -> Result<String> {
        if self.ndim() == 0
            && !matches!(self.dtype(), DType::F16 | DType::BF16 | DType::F32 | DType::ComplexF32)
        {
            return Ok(self.item(py)?.into_bound_py_any(py)?.str()?.to_string());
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

with_updates! { impl Array {
    fn __imatmul__(&self, other: &Bound<'_, PyAny>) -> Result<()> {
        contract::matmul_in_place(self, other)
    }

    /// The type of the elements.
    #[getter(dtype)]
    fn get_dtype(&self) -> Type {
        Type(self.dtype())
    }

    /// Where the elements are.
    #[getter(device)]
    fn get_device(&self) -> PyDevice {
        PyDevice(self.device())
    }

    /// The extent of each axis.
    #[getter(shape)]
    fn get_shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.shape())
    }

    /// The distance between neighbours along each axis, in bytes.
    #[getter]
    fn strides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.layout().strides().iter().map(|stride| stride * self.dtype().size() as isize))
    }

    /// The number of axes.
    #[getter]
    fn ndim(&self) -> usize {
        self.layout().rank()
    }

    /// The number of elements.
    #[getter]
    fn size(&self) -> usize {
        self.layout().len()
    }

    /// The bytes in one element.
    #[getter]
    fn itemsize(&self) -> usize {
        self.dtype().size()
    }

    /// The bytes that a copy would take.
    #[getter]
    fn nbytes(&self) -> usize {
        self.size() * self.itemsize()
    }

    /// Whether the elements can be written through this array.
    #[getter]
    fn writeable(&self) -> bool {
        self.is_writable()
    }

    /// A view with the axes in reverse order.
    #[getter(T)]
    fn reversed_axes(&self) -> Result<AsArray> {
        let order: ndium_core::layout::PerAxis<_> = (0..self.ndim() as i128).rev().collect();
        Ok(AsArray(self.permute(&order)?))
    }

    /// A view with the last two axes swapped.
    #[getter(mT)]
    fn matrix_transpose(&self) -> Result<Array> {
        if self.ndim() < 2 {
            return value_error(format!("a matrix needs two axes, but the shape is {}", tuple_text(self.shape())));
        }
        Ok(self.swap_axes(-2, -1)?)
    }

    /// Whether the elements lie one after another, in row-major order for "C" or column-major for "F".
    #[pyo3(signature = (order = "C"))]
    fn is_contiguous(&self, order: &str) -> Result<bool> {
        Ok(self.layout().is_contiguous(order_named(order)?))
    }

    /// The only element, as a Python number.
    fn item(&self, py: Python<'_>) -> Result<Literal> {
        self.only_element(py, "number")
    }

    /// The elements as nested lists of Python numbers.
    fn tolist<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        nested::to_lists(py, self)
    }

    fn __len__(&self) -> Result<usize> {
        length_of(self.shape())
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        indexing::get(self, key)
    }

    fn __setitem__(&self, key: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>) -> Result<()> {
        indexing::set(self, key, value)
    }

    fn __bool__(&self, py: Python<'_>) -> Result<bool> {
        Ok(self.only_element(py, "bool")?.to_complex() != ndium_core::Complex::ZERO)
    }

    fn __int__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.element_as::<PyInt>(py, "int")
    }

    fn __float__<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        self.element_as::<PyFloat>(py, "float")
    }

    fn __complex__(&self, py: Python<'_>) -> Result<Literal> {
        Ok(Literal::Complex(self.only_element(py, "complex")?.to_complex()))
    }

    fn __index__(&self, py: Python<'_>) -> Result<Literal> {
        if !self.dtype().is_integer() || self.ndim() > 0 {
            return type_error("only an integer array with no axes can stand for an integer");
        }
        self.only_element(py, "int")
    }

    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        // SAFETY: this is the buffer protocol's slot, to which Python passes a structure that can be written.
        unsafe { buffer::export(this, view, flags) }
    }

    unsafe fn __releasebuffer__(&self, view: *mut ffi::Py_buffer) {
        // SAFETY: the protocol passes each structure that `__getbuffer__` filled here, and does so once.
        unsafe { buffer::release(view) }
    }

    /// The array as a DLPack capsule, for another library's `from_dlpack`.
    #[pyo3(signature = (*, stream = None, max_version = None, dl_device = None, copy = None))]
    fn __dlpack__<'py>(
        &self,
        py: Python<'py>,
        stream: Option<i64>,
        max_version: Option<(u32, u32)>,
        dl_device: Option<(i32, i32)>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, PyAny>> {
        let request = dlpack::Request { stream, max_version, device: dl_device, copy };
        // SAFETY: DLPack's protocol requires the consumer, who calls this, to name a live stream of its device.
        unsafe { dlpack::export(py, self, request) }
    }

    /// DLPack's code for the kind of device, and the device's number.
    fn __dlpack_device__(&self) -> (i32, i32) {
        dlpack::code_of(self.device())
    }
}}
