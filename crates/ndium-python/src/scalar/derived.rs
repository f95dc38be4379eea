//! Scalars whose class also derives from `float`, or from one of NumPy's.
//!
//! Libraries such as pandas know a number by its class alone. A class can have both bases because neither `Scalar`
//! nor `Operators` has a field. An object of one is its header and then its value, as `floatobject.h` and NumPy's
//! `arrayscalars.h` declare. `_scalars.py` makes the classes for NumPy, once that is imported.

use std::ptr;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr};

use ndium_core::{DType, Scalar, with_type};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyType};

use super::{Object, PyScalar, Stored, Value};
use crate::dtype::Type;
use crate::errors::{Result, type_error};
use crate::type_names::name_of;

/// The class for each element type, or null. One that is set is never replaced or freed.
static CLASSES: [AtomicPtr<ffi::PyTypeObject>; DType::ALL.len()] =
    [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// Whether any scalar has been made before its class. If none has, `move_scalars` need not search the heap.
static ANY_EARLY: AtomicBool = AtomicBool::new(false);

#[inline]
fn class_of(dtype: DType) -> Option<*mut ffi::PyTypeObject> {
    Some(CLASSES[dtype as usize].load(Relaxed)).filter(|class| !class.is_null())
}

#[inline]
fn past_header<T>(object: &Object<'_>) -> *mut T {
    object.as_ptr().wrapping_add(1).cast()
}

/// # Safety
/// `object` has room for the value after its header, and nothing is reading that.
#[inline]
unsafe fn write(object: &Object<'_>, value: Scalar) {
    // SAFETY: the caller vouches for unshared room after the header, whose end is aligned for any element.
    with_type!(value.dtype(), T => unsafe { past_header::<T>(object).write(value.get()) })
}

/// The scalar with this value, if its type has such a class.
#[inline]
pub fn new(py: Python<'_>, value: Scalar) -> PyResult<Option<Object<'_>>> {
    let Some(class) = class_of(value.dtype()) else {
        ANY_EARLY.store(true, Relaxed);
        return Ok(None);
    };
    // SAFETY: `install` takes only classes with room for the value, and nothing else has this new object yet.
    unsafe {
        let object = Bound::from_owned_ptr_or_err(py, ffi::PyType_GenericAlloc(class, 0))?;
        write(&object, value);
        Ok(Some(object))
    }
}

/// The element type of `object`, if it is such a scalar.
#[inline]
pub fn dtype_of(object: &Object<'_>) -> Option<DType> {
    DType::ALL.iter().copied().rfind(|&dtype| class_of(dtype) == Some(object.get_type_ptr()))
}

/// The value of `object`, if it is such a scalar.
#[inline]
pub fn find(object: &Object<'_>) -> Option<Scalar> {
    // SAFETY: `install` takes only classes whose objects hold a value of that type there, and it never changes.
    Some(with_type!(dtype_of(object)?, T => Scalar::new(unsafe { past_header::<T>(object).read() })))
}

/// Makes `class` that of the host's new scalars of `dtype`, unless they have one.
///
/// # Safety
/// What follows the header of each object of `class` is a value of `dtype`.
unsafe fn install(dtype: DType, class: Bound<'_, PyType>) {
    if class_of(dtype).is_none() {
        CLASSES[dtype as usize].store(class.into_ptr().cast(), Relaxed);
    }
}

/// [`install`] for a class that derives from NumPy's for `dtype`.
#[pyfunction]
fn set_scalar_class(dtype: Type, class: Bound<'_, PyType>) -> Result<()> {
    let Type(dtype) = dtype;
    if !class.is_subclass(&class.py().import("numpy")?.getattr(name_of(dtype))?)?
        || class.getattr("__basicsize__")?.ne(size_of::<ffi::PyObject>() + dtype.size().next_multiple_of(8))?
    {
        return type_error(format!("{class} is not laid out as a header and a value"));
    }
    // SAFETY: NumPy's class has its value after the header, and the size shows that this one adds no field.
    unsafe { install(dtype, class) };
    Ok(())
}

/// Moves the scalars that were made before their class was into it, so that the order of imports does not matter.
#[pyfunction]
fn move_scalars(py: Python<'_>) -> PyResult<()> {
    if !ANY_EARLY.load(Relaxed) {
        return Ok(());
    }
    for object in py.import("gc")?.call_method0("get_objects")?.try_iter()? {
        let object = object?;
        if let Ok(&Stored(Value::Host(value))) = object.cast::<Stored>().map(Bound::get)
            && let Some(class) = class_of(value.dtype())
        {
            // SAFETY: both classes are on the heap and are collected, so their objects are allocated and freed alike.
            // The old fields need no dropping, take more room than the value, and are borrowed only to be copied.
            unsafe {
                write(&object, value);
                ffi::Py_INCREF(class.cast());
                ffi::Py_DECREF(ptr::replace(&raw mut (*object.as_ptr()).ob_type, class).cast());
            }
        }
    }
    Ok(())
}

/// PyO3 cannot give a class two bases. One that `type` made would be collected, which costs a scalar 40 ns.
fn float_class(py: Python<'_>) -> PyResult<Bound<'_, PyType>> {
    let bases = (py.get_type::<PyScalar>(), py.get_type::<PyFloat>()).into_pyobject(py)?;
    let doc = c"A `Scalar` of `float64` from the CPU, which is a `float`.";
    let mut slots = [(ffi::Py_tp_doc, doc.as_ptr().cast_mut().cast()), (0, ptr::null_mut())]
        .map(|(slot, pfunc)| ffi::PyType_Slot { slot, pfunc });
    let mut spec = ffi::PyType_Spec {
        name: c"ndium._core.Float64".as_ptr(),
        basicsize: 0,
        itemsize: 0,
        flags: ffi::Py_TPFLAGS_DEFAULT as _,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the name is static, the list of slots ends with a zero, and the call gives a new reference or an error.
    let class = unsafe {
        Bound::from_owned_ptr_or_err(py, ffi::PyType_FromSpecWithBases(&raw mut spec, bases.as_ptr()))
    };
    Ok(class?.cast_into()?)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // SAFETY: the only base of the class that has a field is `float`, whose `f64` follows the header.
    unsafe { install(DType::F64, float_class(module.py())?) };
    module.add_function(wrap_pyfunction!(set_scalar_class, module)?)?;
    module.add_function(wrap_pyfunction!(move_scalars, module)?)
}
