//! The iterator over an array's first axis.

use std::ffi::c_void;
use std::ptr;

use pyo3::ffi;
use pyo3::prelude::*;

use super::given;
use super::subscript::Selection;
use crate::array::Array;
use crate::class::{self, Class, Raw, Slot};

static CLASS: Class = Class::unmade();

#[repr(C)]
struct Rows {
    header: ffi::PyObject,
    /// A reference to the array.
    array: Raw,
    position: isize,
}

unsafe extern "C" fn start(array: Raw) -> Raw {
    // SAFETY: this is an array's slot, and the new object has room for the fields.
    unsafe {
        let py = given(array).py();
        // This raises the error for an array with no axes.
        if Array::at(given(array)).is_none_or(|x| x.shape().is_empty()) && ffi::PyObject_Size(array) < 0 {
            return ptr::null_mut();
        }
        let Some(object) = CLASS.reuse(py).or_else(|| CLASS.allocate(py, size_of::<Rows>())) else {
            return ffi::PyErr_NoMemory();
        };
        let rows = object.as_ptr().cast::<Rows>();
        ((*rows).array, (*rows).position) = (given(array).to_owned().into_ptr(), 0);
        object.as_ptr()
    }
}

unsafe extern "C" fn next(object: Raw) -> Raw {
    // SAFETY: this is the iterator's slot. Null without an error ends the iteration.
    unsafe {
        let rows = object.cast::<Rows>();
        let Rows { array, position, .. } = *rows;
        let Some(mut selection) = Array::at(given(array)).map(Selection::whole) else {
            return ptr::null_mut();
        };
        if selection.at(position).is_none() {
            return ptr::null_mut();
        }
        (*rows).position += 1;
        selection
            .read(given(array).py())
            .map_or_else(|| ffi::PySequence_GetItem(array, position), Bound::into_ptr)
    }
}

unsafe extern "C" fn deallocate(object: Raw) {
    // SAFETY: Python frees an object once, with the GIL held.
    unsafe {
        let array = (*object.cast::<Rows>()).array;
        if !CLASS.keep(object) {
            class::free(object);
        }
        ffi::Py_DECREF(array);
    }
}

unsafe extern "C" fn refuse(_: Raw, _: Raw, _: Raw) -> Raw {
    // SAFETY: a slot runs with the GIL.
    unsafe { ffi::PyErr_SetString(ffi::PyExc_TypeError, c"an array's iterator is made by `iter`".as_ptr()) };
    ptr::null_mut()
}

/// Makes the iterator's class, and gives the array's slot.
pub fn slots(py: Python<'_>) -> PyResult<Vec<Slot>> {
    let own = [
        (ffi::Py_tp_new, refuse as *mut c_void),
        (ffi::Py_tp_iter, ffi::PyObject_SelfIter as *mut c_void),
        (ffi::Py_tp_iternext, next as *mut c_void),
        (ffi::Py_tp_dealloc, deallocate as *mut c_void),
    ];
    let (bases, doc) =
        ((py.get_type::<PyAny>(),).into_pyobject(py)?, c"An iterator over the first axis of an array.");
    // SAFETY: the slots are for `Rows`.
    unsafe { CLASS.set(class::define("ndium._core.Rows", doc, bases, size_of::<Rows>(), own)?) };
    Ok(vec![(ffi::Py_tp_iter, start as *mut c_void)])
}
