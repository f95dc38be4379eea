//! ndium's errors as Python's usual exceptions.

use ndium_core::Error;
use pyo3::exceptions::{
    PyFloatingPointError, PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError,
    PyValueError,
};
use pyo3::{CastError, PyErr, Python};

use crate::type_names::name_of;

pyo3::import_exception!(ndium.exceptions, AxisError);
pyo3::import_exception!(ndium.exceptions, ElementTypeError);
pyo3::import_exception!(ndium.exceptions, LinAlgError);

/// An exception. It is a type of ours so that `?` can convert to it.
pub struct Raised(PyErr);

pub type Result<T, E = Raised> = std::result::Result<T, E>;

pub fn type_error<T>(message: impl Into<String>) -> Result<T> {
    Err(PyTypeError::new_err(message.into()).into())
}

/// The `TypeError` for elements that no array can hold.
pub fn element_error<T>(problem: String) -> Result<T> {
    let remedy = "Arrays hold bools and numbers. For strings, dates, records and objects use NumPy, whose functions take these arrays too";
    Err(ElementTypeError::new_err(format!("{problem}. {remedy}")).into())
}

impl Raised {
    /// Whether this is an [`element_error`].
    pub fn is_about_elements(&self, py: Python<'_>) -> bool {
        self.0.is_instance_of::<ElementTypeError>(py)
    }
}

pub fn value_error<T>(message: impl Into<String>) -> Result<T> {
    Err(PyValueError::new_err(message.into()).into())
}

impl From<Error> for Raised {
    #[cold]
    fn from(error: Error) -> Raised {
        let message = error.to_string();
        Raised(match error {
            Error::Index { .. } | Error::Shape { op: "index", .. } => PyIndexError::new_err(message),
            Error::Axis { .. } => AxisError::new_err(message),
            Error::Shape { .. } => PyValueError::new_err(message.replace("INFER", "-1")),
            _ if ndium_ops::linalg::is_refusal(&error) => LinAlgError::new_err(message),
            Error::Argument { .. }
            | Error::MixedDevices { .. }
            | Error::NoDevice { .. }
            | Error::Format { .. } => PyValueError::new_err(message),
            Error::UnsupportedType { op, dtype, .. } => {
                PyTypeError::new_err(format!("{op} is not defined for {}", name_of(dtype)))
            }
            Error::WrongType { op, expected, found, .. } => PyTypeError::new_err(format!(
                "{op}: expected elements of {}, found {}; convert them with `astype`",
                name_of(expected),
                name_of(found)
            )),
            Error::OutOfRange { op, value, dtype, .. } => {
                PyOverflowError::new_err(format!("{op}: {value} is out of range for {}", name_of(dtype)))
            }
            Error::Unsupported { .. } => PyTypeError::new_err(message),
            Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
            Error::NotFinite { .. }
            | Error::Singular { .. }
            | Error::NotPositiveDefinite { .. }
            | Error::NoConvergence { .. }
            | Error::ToleranceNotMet { .. }
            | Error::Overflow { .. } => LinAlgError::new_err(message),
            Error::Trapped { dtype, .. } => PyFloatingPointError::new_err(
                message.replace(&format!(" {dtype} on "), &format!(" {} on ", name_of(dtype))),
            ),
            Error::Io { path, cause, .. } => crate::os_error::of(path, &cause),
            _ => PyRuntimeError::new_err(message),
        })
    }
}

impl From<PyErr> for Raised {
    fn from(error: PyErr) -> Raised {
        Raised(error)
    }
}

impl From<CastError<'_, '_>> for Raised {
    fn from(error: CastError<'_, '_>) -> Raised {
        Raised(error.into())
    }
}

impl From<Raised> for PyErr {
    fn from(raised: Raised) -> PyErr {
        raised.0
    }
}
