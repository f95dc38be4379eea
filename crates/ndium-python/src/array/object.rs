//! An array as a Python object.
//!
//! The first object over some memory is its *owner*. Later ones hold it as their `base`, as in NumPy, and find it through the
//! memory's [note](ndium_runtime::DynView::note).

use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::mem::offset_of;
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::Relaxed;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyType;

use super::{Array, ArrayMethods};
use crate::class::{self, Class, Raw, Slot};
use crate::{Object, cushion};

const DOC: &CStr =
    c"An n-dimensional array, which is also `ndarray`. Make one with `array`, `zeros`, `arange` and the like.

Slices and changes of shape are views that write through, as in NumPy.";

static CLASS: Class = Class::unmade();

#[repr(C)]
struct Instance {
    header: ffi::PyObject,
    /// What the object has become since, if it has changed.
    latest: Cell<Option<NonNull<Version>>>,
    /// A reference to the owner, or null if this is it.
    base: Raw,
    weak_references: Raw,
    first: Array,
}

/// Python can change an array's shape or lock it while another thread works on it. So what it was stays until the object dies.
struct Version {
    array: Array,
    earlier: Cell<Option<NonNull<Version>>>,
}

impl Instance {
    #[inline(always)]
    fn of<'a>(object: Borrowed<'a, '_, PyAny>) -> Option<&'a Instance> {
        // SAFETY: only `Array::wrapped` makes an object of this class.
        CLASS.has(object).then(|| unsafe { &*object.as_ptr().cast() })
    }

    #[inline(always)]
    fn array(&self) -> &Array {
        // SAFETY: a version lives as long as the object.
        self.latest.get().map_or(&self.first, |version| unsafe { &version.as_ref().array })
    }
}

/// Makes `owner` that of the memory of `x`, or with null leaves it without one.
#[inline(always)]
fn set_owner(x: &Array, owner: Raw) {
    if let Some(note) = x.view.note() {
        note.store(owner.cast(), Relaxed);
    }
}

impl Array {
    /// What `object` holds, if it is an array.
    #[inline(always)]
    pub fn of<'a>(object: &'a Object<'_>) -> Option<&'a Array> {
        Array::at(object.as_borrowed())
    }

    /// [`Array::of`], as a slot has its arguments.
    #[inline(always)]
    pub fn at<'a>(object: Borrowed<'a, '_, PyAny>) -> Option<&'a Array> {
        Instance::of(object).map(Instance::array)
    }

    /// An object for the array that `make` gives, unless that gives none or memory has run out. It raises nothing.
    #[inline(always)]
    pub fn wrapped(py: Python<'_>, make: impl FnOnce() -> Option<Array>) -> Option<Object<'_>> {
        let array = if cushion::is_whole() { make()? } else { return None };
        let object = CLASS.reuse(py).or_else(|| CLASS.allocate(py, size_of::<Instance>()))?.as_ptr();
        let base: Raw = array.view.note().map_or(ptr::null_mut(), |note| note.load(Relaxed).cast());
        // SAFETY: the object is new and has room for the fields. An owner clears the note before it dies, so it is alive.
        unsafe {
            if base.is_null() {
                set_owner(&array, object)
            } else {
                ffi::Py_INCREF(base)
            }
            let instance = object.cast::<Instance>();
            (&raw mut (*instance).latest).write(Cell::new(None));
            (&raw mut (*instance).base).write(base);
            (&raw mut (*instance).weak_references).write(ptr::null_mut());
            (&raw mut (*instance).first).write(array);
            Some(Bound::from_owned_ptr(py, object))
        }
    }
}

/// The owner of the memory of the array `object`, unless it is that itself.
pub fn base<'py>(object: &Object<'py>) -> Option<Object<'py>> {
    // SAFETY: it is null, or a reference that the object holds.
    unsafe { Bound::from_borrowed_ptr_or_opt(object.py(), Instance::of(object.as_borrowed())?.base) }
}

/// Whether anything but one name and the caller's own stack refers to the array `object`, or to its memory.
pub fn is_shared(object: &Object<'_>) -> bool {
    // SAFETY: the object is alive.
    let references = unsafe { ffi::Py_REFCNT(object.as_ptr()) };
    references > 2 || Instance::of(object.as_borrowed()).is_none_or(|own| !own.weak_references.is_null())
}

/// Whether the array `object` is the only way to its memory, which is ndium's own.
pub fn is_alone(object: &Object<'_>) -> bool {
    Instance::of(object.as_borrowed()).is_some_and(|own| {
        own.base.is_null()
            && own.weak_references.is_null()
            && own.array().is_own()
            && own.array().view.is_sole()
    })
}

/// Makes the array `object` be `new` from now on. That has the same memory, unless the object is an owner and the memory new.
pub fn change(object: &Object<'_>, new: Array) {
    let Some(instance) = Instance::of(object.as_borrowed()) else { return };
    if instance.base.is_null() {
        set_owner(instance.array(), ptr::null_mut());
        set_owner(&new, object.as_ptr());
    }
    // A version that comes back is moved to the front, so a loop that changes between a few keeps only those.
    let mut link = &instance.latest;
    let version = loop {
        let Some(found) = link.get() else {
            break NonNull::from(Box::leak(Box::new(Version { array: new, earlier: Cell::new(None) })));
        };
        // SAFETY: a version lives as long as the object.
        let Version { array, earlier } = unsafe { found.as_ref() };
        if array.is(&new) && array.access == new.access {
            link.set(earlier.get());
            break found;
        }
        link = earlier;
    };
    // SAFETY: it is new, or as above.
    unsafe { version.as_ref() }.earlier.set(instance.latest.replace(Some(version)));
}

/// [`change`] to new memory, which frees the old.
///
/// # Safety
/// The object is an owner, and nothing has borrowed what it holds.
pub unsafe fn replace(object: &Object<'_>, new: Array) {
    let Some(instance) = Instance::of(object.as_borrowed()) else { return };
    set_owner(instance.array(), ptr::null_mut());
    set_owner(&new, object.as_ptr());
    // SAFETY: the caller vouches that no version is in use.
    unsafe {
        drop_versions(instance.latest.take());
        (*object.as_ptr().cast::<Instance>()).first = new;
    }
}

/// # Safety
/// These versions are no longer used.
#[cold]
unsafe fn drop_versions(mut next: Option<NonNull<Version>>) {
    while let Some(version) = next {
        // SAFETY: each is a box that `change` leaked, and is in the list once.
        next = unsafe { Box::from_raw(version.as_ptr()) }.earlier.get();
    }
}

unsafe extern "C" fn deallocate(object: Raw) {
    /// Foreign memory may be held by a `Py`, which is dropped late unless PyO3 knows that the thread is attached.
    #[inline(never)]
    unsafe fn drop_slowly(instance: *mut Instance) {
        // SAFETY: Python frees an object with the GIL held, and only once.
        unsafe {
            if !(*instance).weak_references.is_null() {
                ffi::PyObject_ClearWeakRefs(instance.cast());
            }
            Python::attach_unchecked(|_| {
                drop_versions((*instance).latest.get());
                ptr::drop_in_place(&raw mut (*instance).first);
            });
        }
    }
    let instance = object.cast::<Instance>();
    // SAFETY: as above, and the object is of this class, which has no subclass.
    unsafe {
        let Instance { ref latest, base, weak_references, ref first, .. } = *instance;
        if base.is_null() {
            set_owner((*instance).array(), ptr::null_mut());
        }
        if latest.get().is_none() && weak_references.is_null() && (!base.is_null() || first.is_own()) {
            ptr::drop_in_place(&raw mut (*instance).first);
        } else {
            drop_slowly(instance);
        }
        if !CLASS.keep(object) {
            class::free(object);
        }
        if !base.is_null() {
            ffi::Py_DECREF(base);
        }
    }
}

/// Makes the class.
///
/// # Safety
/// As for [`class::define`].
pub unsafe fn define(py: Python<'_>, slots: impl IntoIterator<Item = Slot>) -> PyResult<Bound<'_, PyType>> {
    let weak_references = ffi::PyMemberDef {
        name: c"__weaklistoffset__".as_ptr(),
        type_code: ffi::Py_T_PYSSIZET,
        offset: offset_of!(Instance, weak_references) as isize,
        flags: ffi::Py_READONLY,
        doc: ptr::null(),
    };
    let members = Box::leak(Box::new([weak_references, ffi::PyMemberDef::default()]));
    let own =
        [(ffi::Py_tp_dealloc, deallocate as *mut c_void), (ffi::Py_tp_members, members.as_mut_ptr().cast())];
    let base = py.get_type::<ArrayMethods>();
    assert!(base.getattr("__basicsize__")?.eq(size_of::<ffi::PyObject>())?, "the base has no field");
    // SAFETY: the caller vouches for its slots, and these two are right for an `Instance`.
    unsafe {
        let bases = (base,).into_pyobject(py)?;
        let class =
            class::define("ndium.Array", DOC, bases, size_of::<Instance>(), slots.into_iter().chain(own))?;
        CLASS.set(class.clone());
        Ok(class)
    }
}
