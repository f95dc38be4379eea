//! The host's scalars as Python objects. Each element type has a class.
//!
//! Libraries such as pandas know a number by its class alone, so that class also derives from NumPy's
//! once that is imported, and until then from any `float` or `complex`. It can have both bases because ours have no field. An object is its header and then its
//! value, as `floatobject.h` and NumPy's `arrayscalars.h` declare.
//!
//! The order of imports must not matter. So until NumPy's comes, the objects of a type are *early* and are kept in a list,
//! by which they are then moved into their new class.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

use ndium_core::{Complex, DType, Kind, Native, Scalar, promotion, with_type};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::Object;
use crate::class::{self, Class, Raw, Slot};
use crate::type_names::name_of;

static CLASSES: [Class; DType::ALL.len()] = [const { Class::unmade() }; _];

#[repr(C)]
struct Early {
    header: ffi::PyObject,
    value: Complex<f64>,
    /// Whatever points to this object in the list.
    link: *mut *mut Early,
    next: *mut Early,
}

struct State {
    is_early: [Cell<bool>; DType::ALL.len()],
    /// The early objects of each type, spare ones too.
    early: [Cell<*mut Early>; DType::ALL.len()],
    /// NumPy's class for each type, once that is imported.
    theirs: [Cell<*mut ffi::PyTypeObject>; DType::ALL.len()],
    /// The only two scalars of `bool`.
    truths: [Cell<Raw>; 2],
}

// SAFETY: only the thread that holds the GIL uses it.
unsafe impl Sync for State {}

static STATE: State = State {
    is_early: [const { Cell::new(false) }; _],
    early: [const { Cell::new(ptr::null_mut()) }; _],
    theirs: [const { Cell::new(ptr::null_mut()) }; _],
    truths: [const { Cell::new(ptr::null_mut()) }; _],
};

/// The size of an object that is not early.
fn size(dtype: DType) -> usize {
    size_of::<ffi::PyObject>() + dtype.size().next_multiple_of(8)
}

#[inline(always)]
fn past_header<T>(object: Raw) -> *mut T {
    object.wrapping_add(1).cast()
}

#[cold]
fn allocate(py: Python<'_>, dtype: DType) -> Option<NonNull<ffi::PyObject>> {
    if !STATE.is_early[dtype as usize].get() {
        return CLASSES[dtype as usize].allocate(py, size(dtype));
    }
    let (object, list) =
        (CLASSES[dtype as usize].allocate(py, size_of::<Early>())?, &STATE.early[dtype as usize]);
    let early = object.as_ptr().cast::<Early>();
    // SAFETY: the object is new and has room for the links, and those in the list have not been freed.
    unsafe {
        ((*early).link, (*early).next) = (list.as_ptr(), list.replace(early));
        if let Some(next) = (*early).next.as_mut() {
            next.link = &raw mut (*early).next;
        }
    }
    Some(object)
}

unsafe extern "C" fn deallocate<T: Native>(object: Raw) {
    // SAFETY: Python frees an object once, with the GIL held. An early one that is in the list has its links.
    unsafe {
        if CLASSES[T::TYPE as usize].keep(object) {
            return;
        }
        if STATE.is_early[T::TYPE as usize].get() {
            let Early { link, next, .. } = *object.cast::<Early>();
            link.write(next);
            if let Some(next) = next.as_mut() {
                next.link = link;
            }
        }
        class::free(object);
    }
}

#[inline(always)]
fn holding<T: Native>(py: Python<'_>, value: T) -> Option<Object<'_>> {
    let object = CLASSES[T::TYPE as usize].reuse(py).or_else(|| allocate(py, T::TYPE))?.as_ptr();
    // SAFETY: the object is new, and has room for its value after the header, whose end is aligned for any.
    unsafe {
        past_header::<T>(object).write(value);
        Some(Bound::from_owned_ptr(py, object))
    }
}

/// The scalar with this value, unless memory has run out. It raises nothing.
#[inline(always)]
pub fn new<T: Native>(py: Python<'_>, value: T) -> Option<Object<'_>> {
    if T::TYPE != DType::Bool {
        return holding(py, value);
    }
    // SAFETY: both were made with the class, and are never freed.
    unsafe { Bound::from_borrowed_ptr_or_opt(py, STATE.truths[usize::from(value != T::default())].get()) }
}

/// [`new`] for the element of `dtype` at `address`.
///
/// # Safety
/// There is one there, on the host.
#[inline(always)]
pub unsafe fn read(py: Python<'_>, dtype: DType, address: *const u8) -> Option<Object<'_>> {
    // SAFETY: the caller's condition. A foreign `bool` may be any byte, so it is read as one.
    unsafe {
        match dtype {
            DType::Bool => new(py, address.read() != 0),
            _ => with_type!(dtype, T => holding(py, address.cast::<T>().read())),
        }
    }
}

/// The value of `object`, if it is a scalar of `T`.
#[inline(always)]
pub fn value<T: Native>(object: Borrowed<'_, '_, PyAny>) -> Option<T> {
    // SAFETY: an object of that class holds such a value there, which never changes.
    CLASSES[T::TYPE as usize].has(object).then(|| unsafe { past_header::<T>(object.as_ptr()).read() })
}

/// The element type of `object`, if it is such a scalar.
#[inline]
pub fn dtype_of(object: Borrowed<'_, '_, PyAny>) -> Option<DType> {
    DType::ALL.iter().copied().rfind(|&dtype| CLASSES[dtype as usize].has(object))
}

/// The value of `object`, if it is such a scalar.
#[inline]
pub fn find(object: Borrowed<'_, '_, PyAny>) -> Option<Scalar> {
    with_type!(dtype_of(object)?, T => value::<T>(object).map(Scalar::new))
}

/// The value of `object`, if it is one of NumPy's own scalars.
#[inline]
pub fn of_numpy(object: Borrowed<'_, '_, PyAny>) -> Option<Scalar> {
    let dtype = DType::ALL
        .iter()
        .copied()
        .rfind(|&dtype| STATE.theirs[dtype as usize].get() == object.get_type_ptr())?;
    // SAFETY: `adopt` has checked that the class has such a value after its header. A `bool` of NumPy's is 0 or 1.
    Some(with_type!(dtype, T => Scalar::new(unsafe { past_header::<T>(object.as_ptr()).read() })))
}

/// A Python `int` that fits 64 bits.
#[inline(always)]
pub fn int(object: Borrowed<'_, '_, PyAny>) -> Option<i64> {
    if object.get_type_ptr() != &raw mut ffi::PyLong_Type {
        return None;
    }
    let mut overflow = 0;
    // SAFETY: the object is alive. With an `int` the call runs no Python code, and raises nothing.
    let value = unsafe { ffi::PyLong_AsLongLongAndOverflow(object.as_ptr(), &raw mut overflow) };
    (overflow == 0).then_some(value)
}

/// `object` as a `T`, if it is a number that would take that type beside one. It runs no Python code, and raises nothing.
#[inline(always)]
pub fn number<T: Native>(object: Borrowed<'_, '_, PyAny>) -> Option<T> {
    #[inline(never)]
    fn rarer(object: Borrowed<'_, '_, PyAny>, dtype: DType) -> Option<Scalar> {
        if dtype.kind() == Kind::Complex && object.get_type_ptr() == &raw mut ffi::PyComplex_Type {
            // SAFETY: a `complex` has its two parts after its header.
            return Some(Scalar::from_complex(dtype, unsafe {
                past_header::<Complex<f64>>(object.as_ptr()).read()
            }));
        }
        match find(object).or_else(|| of_numpy(object))? {
            value if value.dtype() == dtype => Some(value),
            value => (dtype.is_field() && promotion::promote(value.dtype(), dtype) == dtype)
                .then(|| Scalar::from_complex(dtype, value.to_complex())),
        }
    }
    let (dtype, class) = (T::TYPE, object.get_type_ptr());
    if let found @ Some(_) = value::<T>(object) {
        return found;
    }
    let converted = match dtype.kind() {
        // SAFETY: the object is alive.
        Kind::Bool => (class == &raw mut ffi::PyBool_Type)
            .then(|| Scalar::new(object.as_ptr() == unsafe { ffi::Py_True() })),
        Kind::Signed | Kind::Unsigned => match int(object) {
            Some(whole) => with_type!(integer, dtype, U => Scalar::new(U::try_from(whole).ok()?)),
            None => rarer(object, dtype),
        },

        _ if class == &raw mut ffi::PyFloat_Type => {
            // SAFETY: a `float` has its value after its header.
            Some(Scalar::from_f64(dtype, unsafe { past_header::<f64>(object.as_ptr()).read() }))
        }
        _ => match int(object) {
            Some(whole) => Some(Scalar::from_f64(dtype, whole as f64)),
            None => return rarer(object, dtype).map(Scalar::get),
        },
    };
    converted.map(Scalar::get)
}

/// Makes the class of the scalars of `dtype`. It is `early` if NumPy's will replace it. Any that was early is replaced now.
///
/// # Safety
/// As for [`class::define`], and what the bases have after their header is a value of `dtype`, if anything.
pub unsafe fn define<'py>(
    dtype: DType,
    bases: Bound<'py, PyTuple>,
    early: bool,
    slots: impl IntoIterator<Item = Slot>,
) -> PyResult<Bound<'py, PyType>> {
    let (py, name) = (bases.py(), format!("ndium._core.{}", name_of(dtype)));
    let own = (ffi::Py_tp_dealloc, with_type!(dtype, T => deallocate::<T> as *mut c_void));
    let size = if early { size_of::<Early>() } else { size(dtype) };
    // SAFETY: the caller vouches for its slots and bases. An early object starts as a later one does and is freed alike, so
    // it can change class.
    unsafe {
        let class =
            class::define(&name, c"A `Scalar` from the CPU.", bases, size, slots.into_iter().chain([own]))?;
        CLASSES[dtype as usize].set(class.clone());
        STATE.is_early[dtype as usize].set(early);
        let mut next = STATE.early[dtype as usize].replace(ptr::null_mut());
        while let Some(early) = next.as_mut() {
            ffi::Py_DECREF(
                ptr::replace(&raw mut early.header.ob_type, class.clone().into_ptr().cast()).cast(),
            );
            next = early.next;
        }
        for (truth, slot) in [false, true].into_iter().zip(&STATE.truths) {
            if dtype == DType::Bool && slot.get().is_null() {
                slot.set(class::made(holding(py, truth))?.into_ptr());
            }
        }
        Ok(class)
    }
}

/// Notes `theirs` as NumPy's class for `dtype`, if that is the first and is laid out as ours are. Ours must then derive from it.
pub fn adopt(dtype: DType, theirs: &Bound<'_, PyType>) -> PyResult<bool> {
    let is_native =
        theirs.getattr("__flags__")?.extract::<std::ffi::c_ulong>()? & ffi::Py_TPFLAGS_HAVE_GC == 0;
    let suits = is_native
        && STATE.is_early[dtype as usize].get()
        && theirs.getattr("__basicsize__")?.eq(size(dtype))?;
    if suits {
        STATE.theirs[dtype as usize].set(theirs.clone().into_ptr().cast());
    }
    Ok(suits)
}
