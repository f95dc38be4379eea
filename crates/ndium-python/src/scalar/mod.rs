//! The scalar classes: what a reduction or a full index gives.
//!
//! A scalar cannot change, so it can be hashed and shared, and `+=` rebinds its name. One from the host holds its
//! value and belongs to no device. One from a GPU holds an array with no axes, and waits only when it is read.

mod derived;

use std::ffi::c_int;
use std::ptr;

use ndium_core::{Complex, DType, Kind, Scalar};
use ndium_ops::devices::CPU;
use ndium_ops::{create, transfer};
use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::PyInt;
use pyo3::{PyTraverseError, PyVisit, ffi};

use crate::array::{Array, AsArray};
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::errors::{Result, type_error};
use crate::exchange::buffer;
use crate::gil::{UNKNOWN, compute};
use crate::literal::Literal;
use crate::operators::{self, Operators};
use crate::{cushion, indexing};

type Object<'py> = Bound<'py, PyAny>;

/// A number with an element type, as a reduction or `x[i, j]` gives it.
///
/// It is immutable and hashable, and has the attributes and methods of an array with no axes.
/// From the CPU, one of `float64` is a `float`, and once NumPy is imported the others are its scalars too.
#[pyclass(name = "Scalar", module = "ndium", extends = Operators, subclass, frozen, mapping)]
pub struct PyScalar;

/// The scalars whose class derives from no other kind of number.
#[pyclass(module = "ndium._core", extends = PyScalar, subclass, frozen)]
pub struct Stored(Value<Box<Array>>);

/// What a scalar holds.
pub enum Value<A> {
    Host(Scalar),
    /// Nothing else reaches its element, and nothing may write it.
    Device(A),
}

/// Each kind has a class, for the sake of Python's `numbers` and of `__index__`.
macro_rules! kinds {
    ($($class:ident $name:literal: $kinds:pat,)+) => {
        $(
            #[doc = concat!("A `Scalar` of the kind `", $name, "`.")]
            #[pyclass(name = $name, module = "ndium._core", extends = Stored, frozen)]
            struct $class;
        )+

        fn stored(py: Python<'_>, dtype: DType, value: Value<Box<Array>>) -> PyResult<Object<'_>> {
            let base = PyClassInitializer::from(Operators).add_subclass(PyScalar).add_subclass(Stored(value));
            match dtype.kind() {
                $($kinds => Bound::new(py, base.add_subclass($class)).map(Bound::into_any),)+
            }
        }

        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            module.add_class::<PyScalar>()?;
            $(module.add_class::<$class>()?;)+
            derived::register(module)
        }
    };
}

kinds! {
    BoolScalar "Bool": Kind::Bool,
    IntegerScalar "Integer": Kind::Signed | Kind::Unsigned,
    FloatScalar "Floating": Kind::Float,
    ComplexScalar "Complex": _,
}

/// The scalar with this value.
#[inline]
pub fn new(py: Python<'_>, value: Scalar) -> PyResult<Object<'_>> {
    derived::new(py, value)?.map_or_else(|| stored(py, value.dtype(), Value::Host(value)), Ok)
}

/// The element of `x`, which has no axes. If that is on a GPU, nothing else may reach it.
pub fn of(py: Python<'_>, x: Array) -> PyResult<Object<'_>> {
    let dtype = x.dtype();
    assert!(x.shape().is_empty());
    if x.device() != CPU {
        cushion::expect_whole(py)?;
        return stored(py, dtype, Value::Device(Box::new(Array::read_only(x.shared()))));
    }
    // SAFETY: the array has one element, in host memory.
    new(py, Scalar::from_bytes(dtype, unsafe { std::slice::from_raw_parts(x.address().0, dtype.size()) }))
}

/// What `object` holds, if it is a scalar.
#[inline]
pub fn find<'a>(object: &'a Object<'_>) -> Option<Value<&'a Array>> {
    if let Some(value) = derived::find(object) {
        return Some(Value::Host(value));
    } else if !object.is_instance_of::<Stored>() {
        return None;
    }
    Some(match &object.cast::<Stored>().ok()?.get().0 {
        Value::Host(value) => Value::Host(*value),
        Value::Device(array) => Value::Device(array),
    })
}

/// Whether `object` is a scalar of integers.
#[inline]
pub fn is_integer(object: &Object<'_>) -> bool {
    object.is_exact_instance_of::<IntegerScalar>() || derived::dtype_of(object).is_some_and(DType::is_integer)
}

/// Whether `object * n` repeats it, as for a list. Such a class has no product of numbers.
pub fn repeats(object: &Object<'_>) -> bool {
    // SAFETY: the object keeps its class alive, and both slots exist.
    let has = |slot| unsafe { !ffi::PyType_GetSlot(object.get_type_ptr(), slot).is_null() };
    has(ffi::Py_sq_repeat) && !has(ffi::Py_nb_multiply)
}

impl Value<&Array> {
    /// A new array with no axes.
    pub fn to_array(&self, py: Python<'_>) -> Result<Array> {
        match self {
            Value::Host(value) => Ok(create::scalar(*value)?.into()),
            Value::Device(array) => array.copied(py),
        }
    }

    #[inline]
    fn number(&self, py: Python<'_>) -> Result<Literal> {
        match self {
            Value::Host(value) => Ok(Literal::of(*value)),
            Value::Device(array) => compute(py, UNKNOWN, || transfer::item(array)).map(Literal::of),
        }
    }
}

/// Python code can derive a class of its own, which holds no value.
#[inline]
fn value<'a, T>(this: &'a Bound<'_, T>) -> Result<Value<&'a Array>> {
    find(this.as_any()).map_or_else(|| type_error("Scalar cannot be subclassed"), Ok)
}

#[inline]
fn number<T>(this: &Bound<'_, T>) -> Result<Literal> {
    value(this)?.number(this.py())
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
        let place = if device == CPU { String::new() } else { format!(", device='{device}'") };
        Ok(format!(
            "{}({}{place})",
            crate::dtype::name_of(dtype),
            Self::__str__(this)?.trim_matches(['(', ')'])
        ))
    }

    unsafe fn __getbuffer__(this: Bound<'_, Self>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
        // SAFETY: Python passes a structure to fill, and the protocol asks for a null object after a failure.
        unsafe { (*view).obj = ptr::null_mut() };
        let copy = AsArray(Array::read_only(value(&this)?.to_array(this.py())?.shared()));
        // SAFETY: as above. The structure names the copy as its exporter, so that is what releases it.
        unsafe { buffer::export(copy.into_pyobject(this.py())?, view, flags) }
    }
}

#[pymethods]
impl Stored {
    /// It refers to no object. This has the collector list it, which is how `move_scalars` finds it.
    fn __traverse__(&self, _visit: PyVisit<'_>) -> std::result::Result<(), PyTraverseError> {
        Ok(())
    }
}

#[pymethods]
impl IntegerScalar {
    #[inline]
    fn __index__(this: &Bound<'_, Self>) -> Result<Literal> {
        number(this)
    }
}
