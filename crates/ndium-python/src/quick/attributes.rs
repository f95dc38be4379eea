//! The attributes of an array that loops read.

use std::ffi::{CStr, c_int, c_void};
use std::ptr;

use pyo3::ffi;
use pyo3::prelude::*;

use super::{answer, given};
use crate::array::Array;
use crate::class::{Raw, Slot};
use crate::dtype::Type;

/// # Safety
/// Python has passed `x` to the getter of an array's attribute.
#[inline(always)]
unsafe fn with_array(x: Raw, get: impl FnOnce(&Array) -> Raw) -> Raw {
    // SAFETY: the caller's condition, under which Python has checked its class.
    get(unsafe { Array::at(given(x)).unwrap_unchecked() })
}

unsafe extern "C" fn shape(x: Raw, _: *mut c_void) -> Raw {
    // SAFETY: this is such a getter. The tuple is new, and takes over each reference.
    unsafe {
        with_array(x, |array| {
            let tuple = ffi::PyTuple_New(array.shape().len() as isize);
            for (i, &extent) in array.shape().iter().enumerate().filter(|_| !tuple.is_null()) {
                let extent = ffi::PyLong_FromSize_t(extent);
                if extent.is_null() {
                    ffi::Py_DECREF(tuple);
                    return extent;
                }
                ffi::PyTuple_SetItem(tuple, i as isize, extent);
            }
            tuple
        })
    }
}

unsafe extern "C" fn set_shape(x: Raw, shape: Raw, _: *mut c_void) -> c_int {
    // SAFETY: this is a setter, whose value is null for `del`.
    unsafe { ffi::PyObject_SetAttrString(x, c"_shape".as_ptr(), shape) }
}

unsafe extern "C" fn rank(x: Raw, _: *mut c_void) -> Raw {
    // SAFETY: this is such a getter.
    unsafe { with_array(x, |array| ffi::PyLong_FromSize_t(array.layout().rank())) }
}

unsafe extern "C" fn size(x: Raw, _: *mut c_void) -> Raw {
    // SAFETY: this is such a getter.
    unsafe { with_array(x, |array| ffi::PyLong_FromSize_t(array.layout().len())) }
}

unsafe extern "C" fn dtype(x: Raw, _: *mut c_void) -> Raw {
    // SAFETY: this is such a getter.
    unsafe {
        with_array(x, |array| {
            answer(given(x).py(), Type(array.dtype()).into_pyobject(given(x).py()).map(Bound::into_any))
        })
    }
}

unsafe extern "C" fn transposed(x: Raw, _: *mut c_void) -> Raw {
    // SAFETY: this is such a getter.
    unsafe {
        with_array(x, |array| {
            let general = || ffi::PyObject_GetAttrString(x, c"_reversed_axes".as_ptr());
            Array::wrapped(given(x).py(), || Some(array.reversed_axes()))
                .map_or_else(general, Bound::into_ptr)
        })
    }
}

pub fn slots() -> Vec<Slot> {
    let attribute = |name: &'static CStr, get, set, doc: &'static CStr| ffi::PyGetSetDef {
        name: name.as_ptr(),
        get: Some(get),
        set,
        doc: doc.as_ptr(),
        closure: ptr::null_mut(),
    };
    let table = Box::new([
        attribute(
            c"shape",
            shape as ffi::getter,
            Some(set_shape as ffi::setter),
            c"The extent of each axis. Setting it reshapes in place.",
        ),
        attribute(c"dtype", dtype, None, c"The type of the elements."),
        attribute(c"ndim", rank, None, c"The number of axes."),
        attribute(c"size", size, None, c"The number of elements."),
        attribute(c"T", transposed, None, c"A view with the axes in reverse order."),
        ffi::PyGetSetDef::default(),
    ]);
    vec![(ffi::Py_tp_getset, Box::into_raw(table).cast())]
}
