//! The slots of arrays and scalars, which answer the commonest calls at once.
//!
//! In a loop over elements or short rows, PyO3's bookkeeping and the general rules of promotion would cost more than the work.
//! So each slot first tries plain operands of one type on the host. That attempt raises nothing, keeps the GIL, and gives
//! `None` for anything else, mistakes too. The slot then calls that of its base class, which is in
//! [`methods`](crate::methods) and has every case and every error. The commonest functions do the same, in front of those
//! that are written in Python.

mod arithmetic;
mod attributes;
mod builtins;
mod calls;
mod creation;
mod iteration;
mod numbers;
mod operands;
mod operators;
mod subscript;
mod temporaries;

use std::ffi::{c_int, c_void};
use std::mem::transmute_copy;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;

use ndium_core::{DType, with_type};
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyTuple, PyType};
use pyo3::{PyTypeInfo, ffi};

pub use self::arithmetic::{apply, apply_into};
use crate::Object;
use crate::array::{self, ArrayMethods, Operators};
use crate::class::{self, Raw};
use crate::errors::Result;
use crate::scalar::{self, PyScalar, host};
use crate::type_names::name_of;

/// An argument of a slot.
type Given<'a> = Borrowed<'a, 'a, PyAny>;

/// # Safety
/// Python has passed `object` to the slot that is running.
#[inline(always)]
unsafe fn given<'a>(object: Raw) -> Given<'a> {
    // SAFETY: a slot runs with the GIL, and its arguments are alive until it returns.
    unsafe { Borrowed::from_ptr_or_opt(Python::assume_attached(), object).unwrap_unchecked() }
}

/// Runs an attempt that may panic, as where memory runs out. The general path will meet that again, and report it.
#[inline(always)]
fn guarded<R>(attempt: impl FnOnce() -> Option<R>) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(attempt)).unwrap_or(None)
}

/// A result as a slot gives it.
fn answer(py: Python<'_>, result: PyResult<Object<'_>>) -> Raw {
    result.map(Bound::into_ptr).map_err(|error| error.restore(py)).unwrap_or(ptr::null_mut())
}

/// The function that the class `C` has in `slot`.
///
/// # Safety
/// The GIL is held, the class has such a function, and `F` is its type.
#[inline(always)]
unsafe fn inherited<C: PyTypeInfo, F>(slot: c_int) -> F {
    // SAFETY: the caller's conditions.
    unsafe {
        transmute_copy::<*mut c_void, F>(&ffi::PyType_GetSlot(
            C::type_object_raw(Python::assume_attached()),
            slot,
        ))
    }
}

/// # Safety
/// As for [`host::define`].
unsafe fn define_scalar(dtype: DType, bases: Bound<'_, PyTuple>, early: bool) -> PyResult<()> {
    // SAFETY: the slots are for scalars of this type. A class that has its own comparisons inherits no hash.
    unsafe {
        let hash = (ffi::Py_tp_hash, inherited::<PyScalar, _>(ffi::Py_tp_hash));
        let slots = with_type!(dtype, T => operators::of_scalars::<T>());
        host::define(dtype, bases, early, slots.into_iter().chain([hash])).map(drop)
    }
}

/// Makes the host's scalars NumPy's too.
#[pyfunction]
fn derive_scalars(numpy: &Bound<'_, PyModule>) -> Result<()> {
    let py = numpy.py();
    for &dtype in DType::ALL.iter().filter(|&&dtype| dtype != DType::BF16) {
        let theirs: Bound<'_, PyType> = numpy.getattr(name_of(dtype))?.cast_into().map_err(PyErr::from)?;
        if host::adopt(dtype, &theirs)? {
            // SAFETY: NumPy's class has its value after the header, and its size shows that it has no other field.
            unsafe {
                // NumPy takes the element type from the first base. With an empty class there, our methods still come first.
                let name = format!("ndium._core.{}", name_of(dtype));
                let first = class::define(&name, c"", (&theirs,).into_pyobject(py)?, 0, [])?;
                let ours =
                    [scalar::kind_class(py, dtype), py.get_type::<PyScalar>(), py.get_type::<Operators>()];
                let bases: Vec<_> = [first].into_iter().chain(ours).chain([theirs]).collect();
                define_scalar(dtype, PyTuple::new(py, bases)?, false)?;
            }
        }
    }
    Ok(())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    for &dtype in DType::ALL {
        let built_in = match dtype {
            DType::F64 => Some(py.get_type::<PyFloat>()),
            DType::ComplexF64 => Some(py.get_type::<PyComplex>()),
            _ => None,
        };
        let bases: Vec<_> = [scalar::kind_class(py, dtype)].into_iter().chain(built_in).collect();
        // SAFETY: the only bases with a field are `float` and `complex`, whose value follows the header.
        unsafe { define_scalar(dtype, PyTuple::new(py, bases)?, dtype != DType::BF16)? };
    }
    let slots = [operators::of_arrays(), subscript::slots(), attributes::slots(), iteration::slots(py)?];
    // SAFETY: these slots are for arrays.
    module.add("Array", unsafe { array::object::define(py, slots.into_iter().flatten())? })?;
    module.add_class::<ArrayMethods>()?;
    module.add_function(wrap_pyfunction!(builtins::quickened, module)?)?;
    module.add_function(wrap_pyfunction!(derive_scalars, module)?)
}
