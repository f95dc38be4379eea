//! The methods of element types. Those that are seldom called are in `_hierarchy.py`.

use ndium_core::promotion::promote;
use ndium_core::{DType, Kind};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyComplex, PyFloat, PyInt, PyString};

use crate::array::Array;
use crate::dtype::{PyDType, Type, spelled};
use crate::errors::{Result, type_error};
use crate::literal::Literal;
use crate::scalar::{self, Value};
use crate::type_names::{character, letter, name_of};
use crate::{Object, exchange};

/// The Python number that `text` spells, read as the kind of `dtype` reads it.
fn parsed<'py>(text: &Object<'py>, dtype: DType) -> PyResult<Object<'py>> {
    let py = text.py();
    match dtype.kind() {
        Kind::Bool => Ok(PyInt::new(py, text.len()?).into_any()),
        Kind::Signed | Kind::Unsigned => py.get_type::<PyInt>().call1((text,)),
        Kind::Float => py.get_type::<PyFloat>().call1((text,)),
        _ => py.get_type::<PyComplex>().call1((text,)),
    }
}

/// `value` as a `dtype`: a scalar, unless it has axes.
fn converted<'py>(value: &Object<'py>, dtype: DType) -> Result<Object<'py>> {
    let py = value.py();
    if let Some(number) = Literal::exact(value)? {
        return Ok(scalar::new(py, number.to_scalar(dtype)?)?);
    }
    if let Some(Value::Host(held)) = scalar::find(value)
        && (held.dtype() == dtype || dtype.is_field() && held.dtype().kind() != Kind::Complex)
    {
        return Ok(scalar::new(py, Literal::of(held).to_scalar(dtype)?)?);
    }
    if value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>() {
        return converted(&parsed(value, dtype)?, dtype);
    }
    let result = exchange::asarray(value, Some(Type(dtype)), None, None)?;
    match Array::of(&result) {
        Some(x) if x.shape().is_empty() => Ok(x.copied(py)?.into_pyobject(py)?),
        _ => Ok(result),
    }
}

#[pymethods]
impl PyDType {
    /// `align` and `copy` matter only to records, of which there are none.
    #[new]
    #[pyo3(signature = (dtype, align = false, copy = false))]
    fn new(py: Python<'_>, dtype: Option<Type>, align: bool, copy: bool) -> PyResult<Py<PyDType>> {
        let _ = (align, copy);
        Ok(dtype.unwrap_or(Type(DType::F64)).into_pyobject(py)?.unbind())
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

    /// NumPy's letter for the type, such as "d" for float64.
    #[getter]
    fn char(&self) -> char {
        character(self.0)
    }

    // Python could not add these two, since a class has attributes of the same names.
    #[getter(__name__)]
    fn class_name(&self) -> &'static str {
        self.name()
    }

    #[getter(__bases__)]
    fn bases<'py>(this: &Bound<'py, Self>) -> PyResult<Object<'py>> {
        this.call_method0("_bases")
    }

    #[pyo3(signature = (value = None, imag = None, /))]
    fn __call__<'py>(
        &self,
        py: Python<'py>,
        value: Option<&Object<'py>>,
        imag: Option<&Object<'py>>,
    ) -> Result<Object<'py>> {
        match (value, imag) {
            (Some(value), None) => converted(value, self.0),
            (None, None) => Ok(scalar::new(py, ndium_core::Scalar::zero(self.0))?),
            _ if self.0.kind() == Kind::Complex => {
                converted(&py.get_type::<PyComplex>().call1((value, imag))?, self.0)
            }
            _ => type_error(format!("{} takes one value, not two", self.name())),
        }
    }

    fn __eq__(&self, other: &Object<'_>) -> bool {
        spelled(other).is_ok_and(|other| other == Some(self.0))
    }

    // One type is below another if it can be cast to that one safely.
    fn __le__(&self, other: Type) -> bool {
        promote(self.0, other.0) == other.0
    }

    fn __lt__(&self, other: Type) -> bool {
        self.0 != other.0 && self.__le__(other)
    }

    fn __ge__(&self, other: Type) -> bool {
        promote(self.0, other.0) == self.0
    }

    fn __gt__(&self, other: Type) -> bool {
        self.0 != other.0 && self.__ge__(other)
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
