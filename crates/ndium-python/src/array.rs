//! The array class.
//!
//! Any number of Python objects can share elements, and write them, so no borrow is ever exclusive.
//! Instead each write goes through [`Array::target`], with inputs from [`Array::apart`].

use std::ffi::c_int;
use std::ops::Deref;

use ndium_core::{DType, Order};
use ndium_ops::devices::CPU;
use ndium_ops::print::{Listed, MOST_SHOWN};
use ndium_ops::{DynArray, DynRef, DynView, Target, elementwise, transfer};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use pyo3::{IntoPyObjectExt, ffi};

use crate::device::PyDevice;
use crate::dtype::{Type, name_of};
use crate::elementwise::{self as functions, update};
use crate::errors::{Raised, Result, type_error, value_error};
use crate::exchange::{self, buffer, dlpack, nested};
use crate::gil::{compute, size_of};
use crate::literal::Literal;
use crate::operators::Operators;
use crate::{cushion, indexing, scalar};

/// An n-dimensional array. Make one with `asarray`, `zeros`, `arange` and the like.
///
/// Slices and changes of shape are views that write through, as in NumPy.
#[pyclass(module = "ndium", extends = Operators, frozen, weakref)]
#[derive(Clone)]
pub struct Array {
    view: DynView<'static>,
    /// Whether the memory may be written, and no two of the elements coincide.
    writable: bool,
}

impl Array {
    /// An array of the same elements as `view`.
    ///
    /// # Safety
    /// With `writable`, the memory may be written.
    pub unsafe fn over(view: DynView<'static>, writable: bool) -> Array {
        Array { writable: writable && view.layout().is_nested(), view }
    }

    pub fn read_only(view: DynView<'static>) -> Array {
        Array { view, writable: false }
    }

    /// A view that keeps the elements alive.
    #[inline]
    pub fn shared(&self) -> DynView<'static> {
        self.view.clone()
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// Some of the same elements in another arrangement. `change` must not repeat any.
    #[inline]
    pub fn rearranged(
        &self,
        change: impl FnOnce(DynView<'static>) -> ndium_core::Result<DynView<'static>>,
    ) -> ndium_core::Result<Array> {
        Ok(Array { view: change(self.shared())?, writable: self.writable })
    }

    /// The right to write the elements, in a job whose inputs come from [`Array::apart`].
    #[inline]
    pub fn target(&self, op: &str) -> Result<Target<'_>> {
        if !self.writable {
            return value_error(format!("{op}: the array is read-only; write to a copy"));
        }
        crate::trace::expect_unread(self)?;
        // SAFETY: the flag is set only for distinct elements of writable memory. See the module.
        Ok(unsafe { Target::aliased(&self.view) })
    }

    /// These elements, or a copy if writing `output` could change them.
    #[inline]
    pub fn apart(&self, py: Python<'_>, output: &DynRef) -> Result<Array> {
        if self.may_overlap(output) { self.copied(py) } else { Ok(self.clone()) }
    }

    /// [`Array::apart`] for an element-wise job, which may read each element just before it writes it.
    #[inline]
    pub fn apart_or_same(&self, py: Python<'_>, output: &DynRef) -> Result<Array> {
        if self.is(output) { Ok(self.clone()) } else { self.apart(py, output) }
    }

    pub fn copied(&self, py: Python<'_>) -> Result<Array> {
        compute(py, size_of(self), || elementwise::copy(self)).map(Array::from)
    }

    /// The elements as a `dtype`, copied only if they are of another.
    #[inline]
    pub fn converted(self, py: Python<'_>, dtype: DType) -> Result<Array> {
        if self.dtype() == dtype {
            return Ok(self);
        }
        compute(py, size_of(&self), || elementwise::cast(&self, dtype)).map(Array::from)
    }

    /// What `str` gives.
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

/// What `len` gives for an array of `shape`.
pub fn length_of(shape: &[usize]) -> Result<usize> {
    shape.first().map_or_else(|| type_error("an array with no axes has no length"), |&extent| Ok(extent))
}

/// A shape as Python writes a tuple.
pub fn tuple_text(shape: &[usize]) -> String {
    let extents: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", extents.join(", "), if shape.len() == 1 { "," } else { "" })
}

/// Rust's spelling of elements, in Python's.
fn respelled(text: String) -> String {
    text.replace("true", "True").replace("false", "False")
}

impl From<DynArray> for Array {
    #[inline]
    fn from(array: DynArray) -> Array {
        Array { view: array.into_view(), writable: true }
    }
}

impl Deref for Array {
    type Target = DynRef;

    #[inline]
    fn deref(&self) -> &DynRef {
        &self.view
    }
}

/// An argument that is an array, or that `asarray` makes one of.
impl<'py> FromPyObject<'_, 'py> for Array {
    type Error = Raised;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Array> {
        match object.cast_exact::<Array>() {
            Ok(own) => Ok(own.get().clone()),
            Err(_) => Ok(exchange::convert(&object, None)?.0),
        }
    }
}

/// A result that has been computed. With no axes, it is a scalar.
impl<'py> IntoPyObject<'py> for Array {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        if self.shape().is_empty() { scalar::of(py, self) } else { Ok(AsArray(self).into_object(py)?) }
    }
}

/// A result that is an array even with no axes: a view, or what is made to be written.
pub struct AsArray(pub Array);

impl AsArray {
    #[inline]
    pub fn into_object(self, py: Python<'_>) -> Result<Bound<'_, PyAny>> {
        Ok(self.into_pyobject(py)?.into_any())
    }
}

impl<'py> IntoPyObject<'py> for AsArray {
    type Target = Array;
    type Output = Bound<'py, Array>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        cushion::expect_whole(py)?;
        Bound::new(py, PyClassInitializer::from(Operators).add_subclass(self.0))
    }
}

type Other<'a, 'py> = &'a Bound<'py, PyAny>;

macro_rules! methods {
    ([$($method:ident $function:ident),+] $($others:tt)+) => {
        #[pymethods]
        impl Array {
            $(fn $method(&self, other: Other<'_, '_>) -> Result<()> {
                update(&functions::$function, self, other)
            })+
            $($others)+
        }
    };
}

methods! {
    [
        __iadd__ ADD, __isub__ SUBTRACT, __imul__ MULTIPLY, __itruediv__ DIVIDE, __ifloordiv__ FLOOR_DIVIDE,
        __imod__ REMAINDER, __iand__ AND, __ior__ OR, __ixor__ XOR, __ilshift__ SHIFT_LEFT, __irshift__ SHIFT_RIGHT
    ]

    fn __ipow__(&self, other: Other<'_, '_>, _modulus: Option<Other<'_, '_>>) -> Result<()> {
        update(&functions::POW, self, other)
    }

    fn __imatmul__(&self, other: Other<'_, '_>) -> Result<()> {
        crate::namespace::contract::matmul_in_place(self, other)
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
        self.writable
    }

    /// A view with the axes in reverse order.
    #[getter(T)]
    fn reversed_axes(&self) -> Result<AsArray> {
        let order: ndium_core::layout::PerAxis<_> = (0..self.ndim() as i128).rev().collect();
        Ok(AsArray(self.rearranged(|x| x.permute(&order))?))
    }

    /// A view with the last two axes swapped.
    #[getter(mT)]
    fn matrix_transpose(&self) -> Result<Array> {
        if self.ndim() < 2 {
            return value_error(format!("a matrix needs two axes, but the shape is {}", tuple_text(self.shape())));
        }
        Ok(self.rearranged(|x| Ok(x.transposed()))?)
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

    fn __getitem__<'py>(&self, key: Other<'_, 'py>) -> Result<Bound<'py, PyAny>> {
        indexing::get(self, key)
    }

    fn __setitem__(&self, key: Other<'_, '_>, value: Other<'_, '_>) -> Result<()> {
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

    fn __str__(&self, py: Python<'_>) -> Result<String> {
        self.text(py)
    }

    fn __repr__(&self) -> String {
        const OPENING: &str = "Array(";
        let mut text = format!("{OPENING}{}", respelled(Listed(self, OPENING.len()).to_string()));
        if self.size() > MOST_SHOWN || self.size() == 0 && self.ndim() > 1 {
            text += &format!(", shape={}", tuple_text(self.shape()));
        }
        // As in NumPy, a type goes unsaid if the elements as written would have it.
        if self.size() == 0 || self.dtype() != ndium_ops::promotion::default_for(self.dtype().kind()) {
            text += &format!(", dtype={}", name_of(self.dtype()));
        }
        if self.device() != CPU {
            text += &format!(", device='{}'", self.device());
        }
        text + ")"
    }

    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        // SAFETY: Python passes a structure to fill.
        unsafe { buffer::export(this, view, flags) }
    }

    unsafe fn __releasebuffer__(&self, view: *mut ffi::Py_buffer) {
        // SAFETY: Python passes a structure that `__getbuffer__` filled.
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
        dlpack::export(py, self, dlpack::Request { stream, max_version, device: dl_device, copy })
    }

    /// DLPack's code for the kind of device, and the device's number.
    fn __dlpack_device__(&self) -> (i32, i32) {
        dlpack::code_of(self.device())
    }
}

/// "C" or "F".
pub fn order_named(name: &str) -> Result<Order> {
    match name {
        "C" => Ok(Order::C),
        "F" => Ok(Order::F),
        _ => value_error(format!("the order must be 'C' or 'F', not '{name}'")),
    }
}
