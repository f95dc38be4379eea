//! Element types, as Python objects and as arguments.

use std::ops::RangeInclusive;

use ndium_core::{DType, Kind, promotion};
use ndium_ops::number::{FloatLimits, range_of};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};

use crate::errors::{Raised, Result, type_error};
use crate::type_names::{letter, name_of, named};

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

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<Type> {
        if let Ok(own) = object.cast_exact::<PyDType>() {
            return Ok(Type(own.get().0));
        }
        let name = match () {
            _ if object.is_instance_of::<PyString>() => Some(object.to_owned()),
            _ if object.is_instance_of::<PyType>() => object.getattr_opt("__name__")?,
            _ if object.hasattr("itemsize")? => object.getattr_opt("name")?,
            _ => None,
        };
        match name.and_then(|name| named(&name.extract::<String>().ok()?)) {
            Some(dtype) => Ok(Type(dtype)),
            None => type_error(format!("{} is not an element type of ndium", object.repr()?)),
        }
    }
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

/// The type of an array's elements.
///
/// `DType(x)` is the type that a name, a Python type or a NumPy dtype stands for, and compares equal to it.
#[pyclass(name = "DType", module = "ndium", frozen)]
pub struct PyDType(DType);

#[pymethods]
impl PyDType {
    #[new]
    fn new(py: Python<'_>, dtype: Type) -> PyResult<Py<PyDType>> {
        Ok(dtype.into_pyobject(py)?.unbind())
    }

    /// NumPy's name for the type.
    #[getter]
    fn name(&self) -> &'static str {
        name_of(self.0)
    }

    /// The size of one element, in bytes.
    #[getter]
    fn itemsize(&self) -> usize {
        self.0.size()
    }

    /// "b" for bool, "i" and "u" for signed and unsigned integers, "f" for real floats and "c" for complex.
    #[getter]
    fn kind(&self) -> char {
        letter(self.0.kind())
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> bool {
        other.extract().is_ok_and(|Type(other)| other == self.0)
    }

    fn __hash__(&self) -> usize {
        self.0 as usize
    }

    fn __str__(&self) -> &'static str {
        self.name()
    }

    fn __repr__(&self) -> String {
        format!("ndium.{}", self.name())
    }

    fn __getnewargs__(&self) -> (&'static str,) {
        (self.name(),)
    }
}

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
