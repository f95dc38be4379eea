//! Element types, as Python objects and as arguments.

use std::ops::RangeInclusive;

use ndium_core::{DType, Kind, promotion};
use ndium_ops::number::{FloatLimits, range_of};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString, PyType};
use pyo3::{PyTypeInfo, intern};

use crate::Object;
use crate::errors::{Raised, Result, type_error};
use crate::type_names::{is_swapped, name_of, named};

/// The type of `kind` whose elements have `size` bytes. Of the two half-precision ones, it is `f16`.
pub fn with_size(kind: Kind, size: usize) -> Option<DType> {
    DType::ALL.iter().copied().find(|dtype| dtype.kind() == kind && dtype.size() == size)
}

/// Checks that an in-place operator may store its result, as NumPy does.
pub fn expect_to_fit(name: &str, result: DType, target: DType) -> Result<()> {
    if promotion::keeps_kind(result, target) {
        return Ok(());
    }
    let (result, target) = (name_of(result), name_of(target));
    type_error(format!("{name}: a result of {result} cannot be stored in place in an array of {target}"))
}

/// Checks that a conversion drops no imaginary part.
pub fn expect_castable(from: DType, to: DType) -> Result<()> {
    if promotion::drops_imaginary(from, to) {
        let (from, to) = (name_of(from), name_of(to));
        return type_error(format!(
            "converting {from} to {to} would drop the imaginary part; use `real` or `abs`"
        ));
    }
    Ok(())
}

/// An element type as an argument or a result.
#[derive(Clone, Copy)]
pub struct Type(pub DType);

impl<'py> FromPyObject<'_, 'py> for Type {
    type Error = Raised;

    #[inline]
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Type> {
        let py = object.py();
        Ok(Type(match object.cast_exact::<PyDType>() {
            Ok(own) => own.get().0,
            _ if object.as_ptr() == PyFloat::type_object_raw(py).cast() => DType::F64,
            _ if object.as_ptr() == PyInt::type_object_raw(py).cast() => DType::I64,
            _ if object.as_ptr() == PyBool::type_object_raw(py).cast() => DType::Bool,
            _ => match spelled(&object)? {
                Some(dtype) => dtype,
                None => return refuse(&object),
            },
        }))
    }
}

/// The type that a string, a class or another library's dtype stands for.
pub fn spelled(object: &Object<'_>) -> PyResult<Option<DType>> {
    let py = object.py();
    let name = match object.cast_exact::<PyDType>() {
        Ok(own) => return Ok(Some(own.get().0)),
        _ if object.is_instance_of::<PyString>() => Some(object.clone()),
        _ if object.is_instance_of::<PyType>() => object.getattr_opt(intern!(py, "__name__"))?,
        _ if object.hasattr(intern!(py, "itemsize"))? => object.getattr_opt(intern!(py, "name"))?,
        _ => None,
    };
    let Some(name) = name.as_ref().and_then(|name| name.cast::<PyString>().ok()) else { return Ok(None) };
    let name = name.to_cow()?;
    // A class is known only by a whole name, and one that is called `f` is not `float32`.
    Ok(named(&name).filter(|_| name.len() > 2 || object.is_instance_of::<PyString>()))
}

#[cold]
fn refuse<T>(object: &Object<'_>) -> Result<T> {
    let reason = match object.extract::<String>() {
        Ok(code) if is_swapped(&code) => "whose arrays have this machine's byte order; `frombuffer` converts",
        _ => "which has bools and numbers, but no strings, dates, records, objects or longdouble",
    };
    type_error(format!("{} is not an element type of ndium, {reason}", object.repr()?))
}

impl<'py> IntoPyObject<'py> for Type {
    type Target = PyDType;
    type Output = Bound<'py, PyDType>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        static OBJECTS: PyOnceLock<Vec<Py<PyDType>>> = PyOnceLock::new();
        let make = || DType::ALL.iter().map(|&dtype| Py::new(py, PyDType(dtype))).collect();
        Ok(OBJECTS.get_or_try_init(py, make)?[self.0 as usize].bind(py).clone())
    }
}

/// The type of an array's elements. It is also `ndium.dtype`, and serves where NumPy has a class of scalars.
///
/// `DType(x)` is the type that a name, a code, a Python type or a NumPy dtype stands for, and compares equal to it.
/// Calling a type converts to it, and `isinstance` takes one.
#[pyclass(name = "DType", module = "ndium", frozen)]
pub struct PyDType(pub DType);

/// The type of a floating-point type's parts, and their epsilon, greatest value and least normal one.
#[pyfunction]
pub fn float_limits(dtype: Type) -> Option<(Type, f64, f64, f64)> {
    FloatLimits::of(dtype.0)
        .map(|limits| (Type(dtype.0.real()), limits.epsilon, limits.max, limits.smallest_normal))
}

/// The least and the greatest value of an integer type.
#[pyfunction]
pub fn integer_limits(dtype: Type) -> Option<(i128, i128)> {
    range_of(dtype.0).map(RangeInclusive::into_inner)
}
