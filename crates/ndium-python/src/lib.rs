//! `ndium._core`, the compiled part of the Python package.
//!
//! It holds the array class, Python's ways of passing numbers and sharing memory, and a plain function for
//! each operation. The signatures, defaults and docstrings that users see are in `python/ndium`.

#![allow(unsafe_op_in_unsafe_fn, reason = "PyO3's glue trips it when a macro of ours lists the methods")]

mod arguments;
#[allow(unsafe_code)]
mod array;
#[allow(unsafe_code)]
mod cushion;
mod device;
mod dtype;
mod elementwise;
mod errors;
#[allow(unsafe_code)]
mod exchange;
#[allow(unsafe_code)]
mod gil;
#[allow(unsafe_code)]
mod indexing;
mod lists;
mod literal;
#[allow(unsafe_code)]
mod methods;
mod namespace;
mod operand;
mod os_error;
#[allow(unsafe_code)]
mod pending;
#[allow(unsafe_code)]
mod scalar;
mod tracer;
mod type_names;

use pyo3::prelude::*;

type Object<'py> = Bound<'py, PyAny>;

/// Adds the named functions of the calling module to a Python module.
macro_rules! export {
    ($($function:ident),+ $(,)?) => {
        pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $(module.add_function(wrap_pyfunction!($function, module)?)?;)+
            Ok(())
        }
    };
}
pub(crate) use export;

#[pymodule(name = "_core", gil_used = true)]
fn core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    cushion::expect_whole(module.py())?;
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<array::Operators>()?;
    module.add_class::<array::Array>()?;
    module.add_class::<tracer::Tracer>()?;
    module.add_class::<dtype::PyDType>()?;
    module.add_class::<device::PyDevice>()?;
    [
        scalar::register,
        gil::register,
        dtype::register,
        device::register,
        operand::register,
        elementwise::register,
        tracer::register,
        exchange::register,
    ]
    .into_iter()
    .try_for_each(|register| register(module))?;
    namespace::register(module)
}
