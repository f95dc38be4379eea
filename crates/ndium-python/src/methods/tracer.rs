//! The methods of `Tracer` that are not written in Python. Those that would need its elements are errors.

use ndium_core::{Function, Op};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::with_updates;
use crate::Object;
use crate::array::{length_of, tuple_text};
use crate::device::PyDevice;
use crate::dtype::Type;
use crate::elementwise::combined;
use crate::errors::{Result, type_error};
use crate::operand::Operand;
use crate::pending::refuse_writing;
use crate::tracer::{Tracer, refuse_reading};
use crate::type_names::name_of;

fn refuse_branching<T>() -> Result<T> {
    type_error(
        "a function under `fuse` cannot branch on an array's data or turn it into a number; use `where`",
    )
}

impl Tracer {
    fn update(this: &Bound<'_, Self>, function: Function, other: &Object<'_>) -> Result<()> {
        this.get().replace(other.py(), function.name, |old| {
            combined(function, &Operand::Traced(old), &Operand::new(function.name, other)?)
        })
    }
}

with_updates! { impl Tracer {
    #[getter]
    fn dtype(&self) -> Type {
        Type(self.formula().dtype())
    }

    #[getter]
    fn device(&self) -> PyDevice {
        PyDevice(self.formula().device())
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.formula().shape())
    }

    #[getter]
    fn ndim(&self) -> usize {
        self.formula().shape().len()
    }

    #[getter]
    fn size(&self) -> usize {
        self.formula().shape().iter().product()
    }

    fn __len__(&self) -> Result<usize> {
        length_of(self.formula().shape())
    }

    fn __repr__(&self) -> String {
        let formula = self.formula();
        let (shape, dtype) = (tuple_text(formula.shape()), name_of(formula.dtype()));
        format!("<tracer from `fuse`, shape={shape}, dtype={dtype}>")
    }

    fn __getitem__(&self, _key: &Object<'_>) -> Result<()> {
        refuse_reading()
    }

    fn __setitem__(&self, _key: &Object<'_>, _value: &Object<'_>) -> Result<()> {
        refuse_writing()
    }

    #[pyo3(signature = (*_arguments, **_options))]
    fn __array__(&self, _arguments: &Object<'_>, _options: Option<&Object<'_>>) -> Result<()> {
        refuse_reading()
    }

    fn __bool__(&self) -> Result<bool> {
        refuse_branching()
    }

    fn __index__(&self) -> Result<i64> {
        refuse_branching()
    }
}}
