//! DLPack, both ways, in its versioned form and the older one.
//!
//! On a GPU, the consumer names its stream, and the producer orders that after its own work. [`loans`] orders
//! the end of a loan.

use std::ffi::CStr;
use std::{ptr, slice};

use ndium_core::layout::MAX_RANK;
use ndium_core::{Address, DType, Device, Kind};
use ndium_runtime::Loan;
use ndium_runtime::cuda::Gpu;
use ndium_runtime::devices::{self, CPU};
use pyo3::exceptions::{PyAttributeError, PyBufferError, PyTypeError};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use super::dlpack_abi::{
    CUDA, CUDA_MANAGED, HOST, IS_COPIED, Legacy, Managed, PINNED_HOST, READ_ONLY, Tensor, VERSION, Versioned,
};
use super::loans::{self, Borrowed};
use super::memory::Foreign;
use super::{Origin, moved};
use crate::array::{Array, AsArray};
use crate::device::PyDevice;
use crate::errors::{Result, value_error};

fn refuse<T>(problem: impl Into<String>) -> Result<T> {
    Err(PyBufferError::new_err(problem.into()).into())
}

/// `DLDataTypeCode`.
fn type_code(dtype: DType) -> u8 {
    match dtype.kind() {
        Kind::Signed => 0,
        Kind::Unsigned => 1,
        Kind::Float if dtype == DType::BF16 => 4,
        Kind::Float => 2,
        Kind::Complex => 5,
        _ => 6,
    }
}

/// The kind of `device` and its number.
pub fn code_of(device: Device) -> (i32, i32) {
    Gpu::of(device).map_or((HOST, 0), |gpu| (CUDA, gpu.ordinal() as i32))
}

fn device_of(code: (i32, i32)) -> Result<Device> {
    match code {
        (HOST | PINNED_HOST, _) => Ok(CPU),
        (CUDA | CUDA_MANAGED, ordinal @ 0..) => Ok(devices::cuda(ordinal as usize)?),
        _ => refuse(format!("ndium cannot use the DLPack device {code:?}")),
    }
}

/// The arguments of `__dlpack__`.
pub struct Request {
    pub stream: Option<i64>,
    pub max_version: Option<(u32, u32)>,
    pub device: Option<(i32, i32)>,
    pub copy: Option<bool>,
}

/// A capsule that lends the elements of `x`.
///
/// # Safety
/// A positive `request.stream` is a live CUDA stream of the device that the elements are lent on.
pub unsafe fn export<'py>(py: Python<'py>, x: &Array, request: Request) -> Result<Bound<'py, PyAny>> {
    let device = request.device.map_or(Ok(x.device()), device_of)?;
    // None stands for CUDA's legacy default stream, and -1 for no ordering at all.
    let consumer = match (Gpu::of(device), request.stream) {
        (None, None) | (_, Some(-1)) => None,
        (None, Some(_)) => {
            return value_error("__dlpack__: the CPU has no streams, so `stream` must be None");
        }
        (Some(gpu), None) => Some((gpu, 1)),
        (Some(gpu), Some(stream @ 1..)) => Some((gpu, stream as usize)),
        (Some(_), Some(stream)) => {
            return value_error(format!("__dlpack__: {stream} is not a CUDA stream; the default is 1"));
        }
    };
    // Before 1.0, a tensor cannot be marked as read-only, so its consumer gets a copy that it may write.
    let is_versioned = matches!(request.max_version, Some((1.., _)));
    let would_be_unprotected = !is_versioned && !x.is_writable();
    let (x, flags) = match request.copy {
        Some(false) if device != x.device() => return refuse("__dlpack__: a copy is needed, but copy=False"),
        _ if device != x.device() => (moved(py, x.clone(), device)?, IS_COPIED),
        Some(false) if would_be_unprotected => {
            return refuse(
                "__dlpack__: DLPack before 1.0 cannot mark the array as read-only, and copy=False",
            );
        }
        copy if copy == Some(true) || would_be_unprotected => (x.copied(py)?, IS_COPIED),
        _ => (x.clone(), if x.is_writable() { 0 } else { READ_ONLY }),
    };
    if let Some((gpu, stream)) = consumer {
        // SAFETY: the handle must be a live stream of this GPU. The caller vouches for that, or it is the default one.
        unsafe { gpu.precede(gpu, stream)? };
    }
    if is_versioned { lend::<Versioned>(py, x, flags) } else { lend::<Legacy>(py, x, flags) }
}

/// A lent tensor, first, and what it points to.
#[repr(C)]
struct Lent<M> {
    managed: M,
    numbers: Vec<i64>,
    array: Array,
    _loan: Loan,
}

fn lend<M: Managed>(py: Python<'_>, array: Array, flags: u64) -> Result<Bound<'_, PyAny>> {
    unsafe extern "C" fn delete<M>(managed: *mut M) {
        // SAFETY: `managed` is the first field of the box that `lend` leaked, and DLPack calls a deleter once.
        let lent = unsafe { Box::from_raw(managed.cast::<Lent<M>>()) };
        loans::reclaim(lent.array.device());
    }

    /// A consumer renames the capsule when it takes the tensor. If none has, the tensor is still ours.
    unsafe extern "C" fn destroy<M: Managed>(capsule: *mut ffi::PyObject) {
        // SAFETY: Python passes the live capsule. Under its first name it still owns the box that `lend` leaked.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule, M::NAMES[0].as_ptr()) != 0 {
                delete(ffi::PyCapsule_GetPointer(capsule, M::NAMES[0].as_ptr()).cast::<M>());
            }
        }
    }

    let (layout, dtype, loan) = (array.layout(), array.dtype(), crate::pending::lend(py, &array.shared())?);
    let extents = layout.shape().iter().map(|&extent| extent as i64);
    let mut numbers: Vec<i64> = extents.chain(layout.strides().iter().map(|&stride| stride as i64)).collect();
    let tensor = Tensor {
        data: if layout.is_empty() { ptr::null_mut() } else { array.address().0 },
        device: code_of(array.device()).into(),
        ndim: layout.rank() as i32,
        code: type_code(dtype),
        bits: 8 * dtype.size() as u8,
        lanes: 1,
        shape: numbers.as_mut_ptr(),
        strides: numbers.as_mut_ptr().wrapping_add(layout.rank()),
        byte_offset: 0,
    };
    let lent = Box::into_raw(Box::new(Lent {
        managed: M::new(tensor, flags, Some(delete)),
        numbers,
        array,
        _loan: loan,
    }));
    // SAFETY: the name is static, and the box is freed by the capsule or by whoever takes the tensor.
    unsafe {
        let capsule = ffi::PyCapsule_New(lent.cast(), M::NAMES[0].as_ptr(), Some(destroy::<M>));
        Ok(Bound::from_owned_ptr_or_err(py, capsule).inspect_err(|_| delete(lent.cast::<M>()))?)
    }
}

/// A tensor that has been taken from its capsule.
struct Taken<M: Managed>(*mut M);

// SAFETY: DLPack lets any thread call a deleter.
unsafe impl<M: Managed> Send for Taken<M> {}
// SAFETY: a shared `Taken` gives no access to the tensor, which only `drop` touches.
unsafe impl<M: Managed> Sync for Taken<M> {}

impl<M: Managed> Drop for Taken<M> {
    fn drop(&mut self) {
        // SAFETY: the tensor is ours to delete, once. A deleter may need Python, so none runs after its end.
        Python::try_attach(|_| unsafe { (*self.0).deleter().map(|delete| delete(self.0)) });
    }
}

/// An array over the tensor in `capsule`, if that is a fresh capsule of this form.
fn take<M: Managed>(capsule: &Bound<'_, PyAny>) -> Option<Result<(Array, Origin)>> {
    let [fresh, used] = M::NAMES.map(CStr::as_ptr);
    // SAFETY: a capsule of this name holds such a tensor, and renaming it makes the tensor ours.
    unsafe {
        (ffi::PyCapsule_IsValid(capsule.as_ptr(), fresh) != 0).then(|| {
            let taken = Taken(ffi::PyCapsule_GetPointer(capsule.as_ptr(), fresh).cast::<M>());
            ffi::PyCapsule_SetName(capsule.as_ptr(), used);
            let Some((tensor, flags)) = (*taken.0).contents() else {
                return refuse("the tensor is of a later DLPack version than 1");
            };
            let described = describe(tensor, flags)?;
            let is_managed = <(i32, i32)>::from(tensor.device).0 == CUDA_MANAGED;
            let borrowed = Borrowed { device: described.device, is_managed };
            let (array, origin) = described.adopt(capsule.py(), (borrowed, taken))?;
            Ok((array, if flags & IS_COPIED != 0 { Origin::Copied } else { origin }))
        })
    }
}

/// # Safety
/// The tensor's lists have `ndim` numbers each, where they are not null.
unsafe fn describe(tensor: &Tensor, flags: u64) -> Result<Foreign> {
    let &Tensor { code, bits, lanes, ndim, .. } = tensor;
    let is_described = |dtype: &DType| (type_code(*dtype), 8 * dtype.size(), 1) == (code, bits.into(), lanes);
    let Some(dtype) = DType::ALL.iter().copied().find(is_described) else {
        return refuse(format!(
            "ndium has no element type for DLPack's code {code} with {lanes} x {bits} bits"
        ));
    };
    if ndim as usize > MAX_RANK {
        return refuse(format!("the tensor has {ndim} axes, and an array has at most {MAX_RANK}"));
    }
    let list = |start: *mut i64| {
        // SAFETY: the list is not null, and the caller vouches that it then has `ndim` numbers.
        (!start.is_null() && ndim > 0).then(|| unsafe { slice::from_raw_parts(start, ndim as usize) })
    };
    let in_bytes = |&stride: &i64| (stride as isize).saturating_mul(dtype.size() as isize);
    Ok(Foreign {
        device: device_of(tensor.device.into())?,
        address: Address(tensor.data).offset(tensor.byte_offset as isize),
        dtype,
        shape: list(tensor.shape).unwrap_or_default().iter().map(|&extent| extent as usize).collect(),
        strides: list(tensor.strides).map(|strides| strides.iter().map(in_bytes).collect()),
        writable: flags & READ_ONLY == 0,
        swapped: false,
    })
}

/// An array over the elements that `object` lends. It is asked for the CPU if that is where they are wanted.
pub fn import(
    object: &Bound<'_, PyAny>,
    device: Option<Device>,
    copy: Option<bool>,
) -> Result<(Array, Origin)> {
    let py = object.py();
    let Some(method) = object.getattr_opt("__dlpack__")? else {
        let name = object.get_type().name()?;
        return Err(
            PyAttributeError::new_err(format!("from_dlpack: a {name} has no __dlpack__ method")).into()
        );
    };
    // PyTorch lends such a tensor's memory, and forgets the sign.
    if let Some(is_negated) = object.getattr_opt("is_neg")?
        && is_negated.call0()?.is_truthy()?
    {
        return refuse("from_dlpack: the tensor is a negated view; call `resolve_neg` on it first");
    }
    let source = match object.getattr_opt("__dlpack_device__")?.filter(|_| device != Some(CPU)) {
        Some(method) => device_of(method.call0()?.extract()?)?,
        None => CPU,
    };
    let plain = PyDict::new(py);
    if let Some(gpu) = Gpu::of(source) {
        plain.set_item("stream", gpu.stream())?;
    }
    let options = plain.copy()?;
    options.set_item("max_version", <(u32, u32)>::from(VERSION))?;
    options.set_item("dl_device", device.filter(|&device| device == CPU).map(code_of))?;
    options.set_item("copy", copy.filter(|&copy| !copy))?;
    let capsule = match method.call((), Some(&options)) {
        // A producer from before 2023 knows only the stream.
        Err(error) if error.is_instance_of::<PyTypeError>(py) => method.call((), Some(&plain))?,
        capsule => capsule?,
    };
    let taken = take::<Versioned>(&capsule).or_else(|| take::<Legacy>(&capsule));
    taken.unwrap_or_else(|| refuse("__dlpack__ did not return an unused DLPack capsule"))
}

#[pyfunction]
pub fn from_dlpack(
    object: &Bound<'_, PyAny>,
    device: Option<PyDevice>,
    copy: Option<bool>,
) -> Result<AsArray> {
    crate::pending::unseal();
    let (py, device) = (object.py(), device.map(|device| device.0));
    let (x, origin) = import(object, device, copy)?;
    let device = device.unwrap_or(x.device());
    let is_shared = origin == Origin::Shared && device == x.device();
    match copy {
        Some(false) if !is_shared => refuse("from_dlpack: a copy is needed, but copy=False"),
        Some(true) if is_shared => x.copied(py),
        _ => moved(py, x, device),
    }
    .map(AsArray)
}
