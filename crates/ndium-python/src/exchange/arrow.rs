//! Lending a vector through [Arrow's C data interface](https://arrow.apache.org/docs/format/CDataInterface.html).

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use ndium_core::{DType, Order};
use ndium_runtime::devices::CPU;
use ndium_runtime::{Loan, transfer};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::errors::{Result, type_error, value_error};
use crate::pending;
use crate::type_names::name_of;

#[repr(C)]
struct Schema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *mut *mut Schema,
    dictionary: *mut Schema,
    release: Option<unsafe extern "C" fn(*mut Schema)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct Column {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const c_void,
    children: *mut *mut Column,
    dictionary: *mut Column,
    release: Option<unsafe extern "C" fn(*mut Column)>,
    private_data: *mut Held,
}

/// What a [`Column`] points to, and what keeps that alive.
struct Held {
    /// That of validity, which is absent, and that of the values.
    buffers: [*const c_void; 2],
    _loan: Loan,
}

// SAFETY: its pointers are null or to static text.
unsafe impl Send for Schema {}
// SAFETY: it owns what it points to, and a loan may end on any thread.
unsafe impl Send for Column {}

/// A consumer that takes the column sets `release` to null in ours. If none has, the column is still ours to release.
impl Drop for Column {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: it is a live column that has not been released.
            unsafe { release(self) };
        }
    }
}

unsafe extern "C" fn release_schema(schema: *mut Schema) {
    // SAFETY: the interface passes a live schema.
    unsafe { (*schema).release = None };
}

unsafe extern "C" fn release_column(column: *mut Column) {
    // SAFETY: the interface passes a live column once, whose private data is the box that `to_arrow` leaked.
    unsafe {
        drop(Box::from_raw((*column).private_data));
        (*column).release = None;
    }
}

fn format_of(dtype: DType) -> Result<&'static CStr> {
    Ok(match dtype {
        DType::Bool => c"b",
        DType::I8 => c"c",
        DType::U8 => c"C",
        DType::I16 => c"s",
        DType::U16 => c"S",
        DType::I32 => c"i",
        DType::U32 => c"I",
        DType::I64 => c"l",
        DType::U64 => c"L",
        DType::F16 => c"e",
        DType::F32 => c"f",
        DType::F64 => c"g",
        _ => return type_error(format!("Arrow has no {}", name_of(dtype))),
    })
}

/// Arrow keeps eight truth values in a byte, from its low end.
fn packed(x: &Array) -> ndium_core::Result<Array> {
    let byte = |bits: &[bool]| bits.iter().rfold(0u8, |byte, &bit| byte << 1 | u8::from(bit));
    let bytes: Vec<u8> = transfer::to_vec::<bool>(x)?.chunks(8).map(byte).collect();
    let len = bytes.len();
    ndium_runtime::DynArray::from_vec(bytes, &[len]).map(Array::from)
}

/// The capsules of the schema and of the column. Contiguous numbers are shared.
#[pyfunction]
pub fn to_arrow(py: Python<'_>, x: Array) -> Result<(Bound<'_, PyCapsule>, Bound<'_, PyCapsule>)> {
    const NULLABLE: i64 = 2;

    let (format, &[len], true) = (format_of(x.dtype())?, x.shape(), x.device() == CPU) else {
        return value_error("an Arrow column is a vector on the cpu");
    };
    let values = match x.dtype() {
        DType::Bool => packed(&x)?,
        _ if x.layout().is_contiguous(Order::C) => x,
        _ => x.copied(py)?,
    };
    let buffers = [ptr::null(), values.address().0.cast_const().cast()];
    let held = Box::into_raw(Box::new(Held { buffers, _loan: pending::lend(py, &values.shared())? }));
    let column = Column {
        length: len as i64,
        null_count: 0,
        offset: 0,
        n_buffers: 2,
        n_children: 0,
        // SAFETY: the box is live until the column is released.
        buffers: unsafe { (&raw const (*held).buffers).cast() },
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release_column),
        private_data: held,
    };
    let schema = Schema {
        format: format.as_ptr(),
        name: c"".as_ptr(),
        metadata: ptr::null(),
        flags: NULLABLE,
        n_children: 0,
        children: ptr::null_mut(),
        dictionary: ptr::null_mut(),
        release: Some(release_schema),
        private_data: ptr::null_mut(),
    };
    Ok((
        PyCapsule::new_with_value(py, schema, c"arrow_schema")?,
        PyCapsule::new_with_value(py, column, c"arrow_array")?,
    ))
}
