//! Python's buffer protocol, both ways.

use std::ffi::{CStr, c_int, c_long};
use std::{ptr, slice};

use ndium_core::{Address, DType, Kind, Order};
use ndium_runtime::devices::CPU;
use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;

use super::Origin;
use super::memory::{Foreign, reinterpret};
use crate::array::Array;
use crate::dtype::{Type, with_size};
use crate::errors::{Result, element_error};

/// The `struct` module's code for a type, if it has one.
fn format_of(dtype: DType) -> Option<&'static CStr> {
    let long_is_64 = size_of::<c_long>() == 8;
    Some(match dtype {
        DType::Bool => c"?",
        DType::I8 => c"b",
        DType::I16 => c"h",
        DType::I32 => c"i",
        DType::I64 if long_is_64 => c"l",
        DType::I64 => c"q",
        DType::U8 => c"B",
        DType::U16 => c"H",
        DType::U32 => c"I",
        DType::U64 if long_is_64 => c"L",
        DType::U64 => c"Q",
        DType::F16 => c"e",
        DType::F32 => c"f",
        DType::F64 => c"d",
        DType::ComplexF32 => c"Zf",
        DType::ComplexF64 => c"Zd",
        _ => return None,
    })
}

/// The type that a format and an item size describe, and whether its bytes are swapped.
fn described(format: &[u8], size: usize) -> Option<(DType, bool)> {
    let (swapped, code) = match format {
        [b'<', code @ ..] => (cfg!(target_endian = "big"), code),
        [b'>' | b'!', code @ ..] => (cfg!(target_endian = "little"), code),
        [b'@' | b'=' | b'^', code @ ..] | code => (false, code),
    };
    let kind = match code {
        b"?" => Kind::Bool,
        [b'b' | b'h' | b'i' | b'l' | b'q' | b'n'] => Kind::Signed,
        [b'B' | b'H' | b'I' | b'L' | b'Q' | b'N'] => Kind::Unsigned,
        [b'e' | b'f' | b'd'] => Kind::Float,
        b"Zf" | b"Zd" | b"F" | b"D" => Kind::Complex,
        _ => return None,
    };
    Some((with_size(kind, size)?, swapped && size > 1))
}

/// What a buffer of ours holds until it is released.
struct Lent {
    /// The shape, and then the strides.
    numbers: Vec<isize>,
    _loan: ndium_runtime::Loan,
}

/// Fills `view` with the array's elements.
///
/// # Safety
/// `view` can be written.
pub unsafe fn export(object: Bound<'_, PyAny>, view: *mut ffi::Py_buffer, flags: c_int) -> PyResult<()> {
    // SAFETY: the caller vouches that `view` can be written. The protocol asks for a null object after a failure.
    unsafe { (*view).obj = ptr::null_mut() };
    let Some(x) = Array::of(&object) else { return Err(PyBufferError::new_err("the object holds no array")) };
    let asks = |flag: c_int| flags & flag == flag;
    let (layout, size) = (x.layout(), x.dtype().size() as isize);
    let refusal = match format_of(x.dtype()) {
        _ if x.device() != CPU => Some("the array is not on the CPU; copy it there with `to_device`"),
        None => {
            Some("the buffer protocol has no format for bfloat16; use DLPack, or convert it with `astype`")
        }
        _ if asks(ffi::PyBUF_WRITABLE) && !x.is_writable() => Some("the array is read-only"),
        _ if (asks(ffi::PyBUF_C_CONTIGUOUS) || !asks(ffi::PyBUF_STRIDES))
            && !layout.is_contiguous(Order::C) =>
        {
            Some("the array is not contiguous in C order")
        }
        _ if asks(ffi::PyBUF_F_CONTIGUOUS) && !layout.is_contiguous(Order::F) => {
            Some("the array is not contiguous in F order")
        }
        _ if asks(ffi::PyBUF_ANY_CONTIGUOUS) && !layout.is_flat() => Some("the array is not contiguous"),
        _ => None,
    };
    if let Some(refusal) = refusal {
        return Err(PyBufferError::new_err(refusal));
    }
    let extents = x.shape().iter().map(|&extent| extent as isize);
    let numbers = extents.chain(layout.strides().iter().map(|stride| stride * size)).collect();
    let mut lent = Box::new(Lent { numbers, _loan: crate::pending::lend(object.py(), &x.shared())? });
    let (rank, start) = (layout.rank(), lent.numbers.as_mut_ptr());
    let part = |flag, first| if asks(flag) && rank > 0 { start.wrapping_add(first) } else { ptr::null_mut() };
    let mut filled = ffi::Py_buffer::new();
    filled.buf = x.address().0.cast();
    (filled.len, filled.itemsize) = (layout.len() as isize * size, size);
    filled.readonly = (!x.is_writable()).into();
    filled.ndim = if asks(ffi::PyBUF_ND) { rank as c_int } else { 1 };
    filled.format =
        format_of(x.dtype()).filter(|_| asks(ffi::PyBUF_FORMAT)).map_or(ptr::null(), CStr::as_ptr).cast_mut();
    (filled.shape, filled.strides) = (part(ffi::PyBUF_ND, 0), part(ffi::PyBUF_STRIDES, rank));
    filled.internal = Box::into_raw(lent).cast();
    filled.obj = object.into_ptr();
    // SAFETY: the caller vouches that `view` can be written, and what it held needs no dropping.
    unsafe { view.write(filled) };
    Ok(())
}

/// # Safety
/// [`export`] filled `view`, and it is released once.
pub unsafe fn release(view: *mut ffi::Py_buffer) {
    // SAFETY: `export` filled the structure, so `internal` is the box that it leaked, and this is its only release.
    drop(unsafe { Box::from_raw((*view).internal.cast::<Lent>()) });
}

/// A buffer that another object has lent. It is boxed, since it may point into itself.
struct Loan(Box<ffi::Py_buffer>);

// SAFETY: the structure is only read, until it is released under the GIL.
unsafe impl Send for Loan {}
// SAFETY: a shared `Loan` only reads the structure, which the exporter leaves alone until it is released.
unsafe impl Sync for Loan {}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: the buffer was obtained, and is released once. After Python has ended, it no longer exists.
        Python::try_attach(|_| unsafe { ffi::PyBuffer_Release(&raw mut *self.0) });
    }
}

pub fn is_offered(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: the object must be alive and the GIL held, and a `Bound` proves both.
    unsafe { ffi::PyObject_CheckBuffer(object.as_ptr()) != 0 }
}

/// An array over the buffer of `object`.
pub fn import(object: &Bound<'_, PyAny>) -> Result<(Array, Origin)> {
    let (py, mut view) = (object.py(), Box::new(ffi::Py_buffer::new()));
    // SAFETY: a `Bound` proves that the object is alive and the GIL held, and the structure is a new box to fill.
    if unsafe { ffi::PyObject_GetBuffer(object.as_ptr(), &raw mut *view, ffi::PyBUF_RECORDS_RO) } != 0 {
        return without_format(object, PyErr::fetch(py));
    }
    let loan = Loan(view);
    let (view, rank) = (&*loan.0, loan.0.ndim as usize);
    // SAFETY: the exporter has filled in a C string and two lists of `ndim` numbers, where they are not null.
    let (format, [shape, strides]) = unsafe {
        let format = if view.format.is_null() { c"B" } else { CStr::from_ptr(view.format) };
        (
            format,
            [view.shape, view.strides]
                .map(|list| (!list.is_null()).then(|| slice::from_raw_parts(list, rank))),
        )
    };
    let Some((dtype, swapped)) = described(format.to_bytes(), view.itemsize as usize) else {
        return element_error(format!("ndium has no element type for the buffer format {format:?}"));
    };
    // NumPy's dates, durations and records lend their raw bytes, in a shape that is not their own.
    if (dtype, rank) == (DType::U8, 1)
        && object.getattr_opt("ndim")?.is_some_and(|n| n.eq(0).unwrap_or(false))
    {
        return element_error(format!("ndium has no element type for a {}", object.get_type().name()?));
    }
    let shape = shape.unwrap_or_default().iter().map(|&extent| extent as usize).collect();
    let (address, strides, writable) =
        (Address(view.buf.cast()), strides.map(Into::into), view.readonly == 0);
    // SAFETY: the exporter keeps its description true until the loan ends.
    unsafe { Foreign { device: CPU, address, dtype, shape, strides, writable, swapped }.adopt(py, loan) }
}

/// NumPy lends no buffer of a type that has no format. Of those, ndium has `ml_dtypes`' bfloat16.
fn without_format(object: &Bound<'_, PyAny>, refusal: PyErr) -> Result<(Array, Origin)> {
    let Some(dtype) = object.getattr_opt("dtype")? else { return Err(refusal.into()) };
    match dtype.extract()? {
        Type(DType::BF16) => {
            let (bits, origin) = import(&object.call_method1("view", ("uint16",))?)?;
            Ok((reinterpret(object.py(), bits, Type(DType::BF16))?.0, origin))
        }
        _ if object.hasattr("__dlpack__")? => super::dlpack::import(object, None, None),
        _ => Err(refusal.into()),
    }
}
