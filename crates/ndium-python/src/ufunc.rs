//! The base of the class `ufunc`. Its Python methods are in [`methods`](crate::methods).

use ndium_ops::universal::Universal;
use pyo3::prelude::*;

/// An element-wise function.
#[pyclass(name = "Universal", module = "ndium._core", subclass, frozen)]
pub struct PyUniversal(pub Universal);
