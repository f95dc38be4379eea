//! Element types, under NumPy's names.

use ndium_core::{DType, Kind};
use ndium_ops::promotion;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};

use crate::errors::{Raised, Result, type_error};
use crate::lists::List;
use crate::literal::Literal;
use crate::operand::{self, Operand};

crate::export!(result_type);

/// The names, in the order of [`DType::ALL`].
const NAMES: [&str; DType::ALL.len()] = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
];

pub fn name_of(dtype: DType) -> &'static str {
    NAMES[dtype as usize]
}

/// The type of `kind` whose elements have `size` bytes. Of the two half-precision ones, it is `f16`.
pub fn with_size(kind: Kind, size: usize) -> Option<DType> {
    DType::ALL.iter().copied().find(|dtype| dtype.kind() == kind && dtype.size() == size)
}

/// NumPy's letter for a kind.
fn letter(kind: Kind) -> char {
    match kind {
        Kind::Bool => 'b',
        Kind::Signed => 'i',
        Kind::Unsigned => 'u',
        Kind::Float => 'f',
        _ => 'c',
    }
}

/// The type that a name, a Python type's name, or a code such as `f4` stands for.
fn named(name: &str) -> Option<DType> {
    let is_named = |dtype: &DType| name == name_of(*dtype);
    let is_coded = |dtype: &DType| name == format!("{}{}", letter(dtype.kind()), dtype.size());
    match name {
        "int" => Some(DType::I64),
        "float" => Some(DType::F64),
        "complex" => Some(DType::ComplexF64),
        _ => DType::ALL.iter().copied().find(is_named).or_else(|| DType::ALL.iter().copied().find(is_coded)),
    }
}

/// Whether NumPy's `same_kind` rule lets a result of `from` be stored as `to`.
pub fn keeps_kind(from: DType, to: DType) -> bool {
    let rank = |dtype: DType| "buifc".find(letter(dtype.kind()));
    rank(from) <= rank(to)
}

/// Checks that a conversion drops no imaginary part.
pub fn expect_castable(from: DType, to: DType) -> Result<()> {
    if from.kind() == Kind::Complex && !matches!(to.kind(), Kind::Complex | Kind::Bool) {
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

/// The type in which arrays, types and Python numbers are combined.
#[pyfunction]
fn result_type(items: List<Bound<'_, PyAny>>) -> Result<Type> {
    fn note<T: PartialEq>(seen: &mut Vec<T>, new: Option<T>) {
        let new = new.filter(|new| !seen.contains(new));
        seen.extend(new);
    }

    let (List(items), mut dtypes, mut literals) = (items, Vec::new(), Vec::new());
    for item in &items {
        match Operand::find(item)? {
            Some(Operand::Literal(literal)) => note(&mut literals, Some(Literal::kind(literal))),
            Some(other) => note(&mut dtypes, other.dtype()),
            None => note(&mut dtypes, Some(item.extract::<Type>()?.0)),
        }
    }
    // Floats go first. Two integer types could otherwise meet in a wider float than either needs.
    dtypes.sort_by_key(|dtype| !dtype.is_field());
    if items.is_empty() {
        return crate::errors::value_error("result_type: there must be an array or a dtype");
    }
    Ok(Type(operand::with_literals(dtypes.into_iter().reduce(promotion::promote), literals)))
}
