//! Classes that are made by hand, for objects that programs make by the million.
//!
//! PyO3's way to make and free an object takes as long as NumPy's whole `x[i]`. These classes are not collected, since their
//! objects are in no cycle, and they keep some freed objects for reuse. Everything here needs the GIL.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::{self, NonNull};

use pyo3::exceptions::PyMemoryError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::Object;

/// An object as a slot gets it or gives it.
pub type Raw = *mut ffi::PyObject;

/// The number of a slot, and its function or table.
pub type Slot = (c_int, *mut c_void);

/// How many freed objects a class keeps. No expression has more temporaries.
const MOST_SPARE: usize = 64;

/// A class, once it has been made, and its spare objects.
pub struct Class {
    object: Cell<*mut ffi::PyTypeObject>,
    /// A spare object still holds its class, and has the next one's address in place of its count of references.
    spare: Cell<Raw>,
    spares: Cell<usize>,
}

// SAFETY: only the thread that holds the GIL uses it, and the module declares that it needs one.
unsafe impl Sync for Class {}

impl Class {
    pub const fn unmade() -> Class {
        Class { object: Cell::new(ptr::null_mut()), spare: Cell::new(ptr::null_mut()), spares: Cell::new(0) }
    }

    /// Makes `class` that of new objects. It is never freed.
    ///
    /// # Safety
    /// Its objects are laid out as its user expects, and any spare ones are moved into it.
    pub unsafe fn set(&self, class: Bound<'_, PyType>) {
        self.object.set(class.into_ptr().cast());
    }

    #[inline(always)]
    pub fn as_ptr(&self) -> *mut ffi::PyTypeObject {
        self.object.get()
    }

    /// Whether `object` is of exactly this class.
    #[inline(always)]
    pub fn has(&self, object: Borrowed<'_, '_, PyAny>) -> bool {
        object.get_type_ptr() == self.object.get()
    }

    /// A spare object, with one reference and nothing after its header.
    #[inline(always)]
    pub fn reuse(&self, _gil: Python<'_>) -> Option<NonNull<ffi::PyObject>> {
        let object = NonNull::new(self.spare.get())?;
        // SAFETY: only the list reaches a spare object. The stable ABI has the count in the first word.
        unsafe {
            self.spare.set(object.cast::<Raw>().read());
            object.cast::<isize>().write(1);
        }
        self.spares.set(self.spares.get() - 1);
        Some(object)
    }

    /// A new object of `size` bytes, likewise.
    #[cold]
    pub fn allocate(&self, _gil: Python<'_>, size: usize) -> Option<NonNull<ffi::PyObject>> {
        assert!(size >= size_of::<ffi::PyObject>() && !self.as_ptr().is_null());
        // SAFETY: the GIL is held, the block has room for a header, and the class is alive.
        unsafe {
            let block = NonNull::new(ffi::PyObject_Malloc(size))?;
            NonNull::new(ffi::PyObject_Init(block.as_ptr().cast(), self.as_ptr()))
        }
    }

    /// Keeps a dead object for reuse, if there is room.
    ///
    /// # Safety
    /// The GIL is held. The object is of this class, and what followed its header has been dropped.
    #[inline(always)]
    pub unsafe fn keep(&self, object: Raw) -> bool {
        let has_room = self.spares.get() < MOST_SPARE;
        if has_room {
            // SAFETY: nothing else reaches a dead object.
            unsafe { object.cast::<Raw>().write(self.spare.replace(object)) };
            self.spares.set(self.spares.get() + 1);
        }
        has_room
    }
}

/// Frees a dead object.
///
/// # Safety
/// As for [`Class::keep`].
#[cold]
pub unsafe fn free(object: Raw) {
    // SAFETY: the object is from Python's allocator, and holds a reference to its class.
    unsafe {
        let class = ffi::Py_TYPE(object);
        ffi::PyObject_Free(object.cast());
        ffi::Py_DECREF(class.cast());
    }
}

/// An object that has been made, or else `MemoryError`.
#[inline(always)]
pub fn made(object: Option<Object<'_>>) -> PyResult<Object<'_>> {
    object.ok_or_else(|| PyMemoryError::new_err(()))
}

/// A class with objects of `size` bytes, or with 0 of its base's size.
///
/// # Safety
/// Each slot is what its number calls for, is right for such objects, and is never freed.
pub unsafe fn define<'py>(
    name: &str,
    doc: &CStr,
    bases: Bound<'py, PyTuple>,
    size: usize,
    slots: impl IntoIterator<Item = Slot>,
) -> PyResult<Bound<'py, PyType>> {
    /// A class that has this slot is not collected, even if a base is.
    extern "C" fn traverse(_: Raw, _: ffi::visitproc, _: *mut c_void) -> c_int {
        0
    }
    let last = [
        (ffi::Py_tp_traverse, traverse as *mut c_void),
        (ffi::Py_tp_doc, doc.as_ptr().cast_mut().cast()),
        (0, ptr::null_mut()),
    ];
    let mut slots: Vec<_> =
        slots.into_iter().chain(last).map(|(slot, pfunc)| ffi::PyType_Slot { slot, pfunc }).collect();
    let mut spec = ffi::PyType_Spec {
        name: CString::new(name)?.into_raw(),
        basicsize: size as c_int,
        itemsize: 0,
        flags: (ffi::Py_TPFLAGS_DEFAULT | if size == 0 { ffi::Py_TPFLAGS_BASETYPE } else { 0 }) as _,
        slots: slots.as_mut_ptr(),
    };
    // SAFETY: the name is never freed, the list of slots ends with a zero, and the call gives a new reference or an error.
    let class = unsafe {
        Bound::from_owned_ptr_or_err(bases.py(), ffi::PyType_FromSpecWithBases(&raw mut spec, bases.as_ptr()))
    };
    Ok(class?.cast_into()?)
}
