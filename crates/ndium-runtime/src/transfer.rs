//! Moving elements between devices, and out to the host.

use ndium_core::layout::{Index, PerAxis};
use ndium_core::{DType, Device, Error, Native, Order, Result, Scalar};
use ndium_cpu::CPU;
use ndium_host::shortage;
use ndium_host::tuning::short::COPIED_BYTES;

use crate::memory::lacking;
use crate::short::is_allowed;
use crate::{DynArray, DynRef, DynView, elementwise, opaque};

/// A copy of `x` on `device`.
pub fn to_device(x: &DynRef, device: Device) -> Result<DynArray> {
    if x.device() == device {
        return elementwise::copy(x);
    }
    let x = if x.layout().is_flat() { x.view() } else { contiguous(x)? };
    let bytes = x.layout().len() * x.dtype().size();
    // SAFETY: both arrays are the same contiguous bytes, and the copy fills the new one.
    unsafe {
        let copy = DynArray::uninit(device, x.dtype(), x.layout().clone())?;
        let (source, from, to) = (x.device(), x.address(), copy.address());
        match bytes {
            0 => {}
            _ if device == CPU => fetch(&x, to.0)?,
            _ if source == CPU => opaque("upload", device, &[&x], || device.upload(from.0, to, bytes), None)?,
            _ if opaque("peer_copy", device, &[&x], || device.copy_from(source, from, to, bytes), None)? => {}
            _ => return to_device(&*to_device(&x, CPU)?, device),
        }
        Ok(copy)
    }
}

/// Copies an array to the host.
///
/// # Safety
/// It is contiguous and not empty, and `to` has room for it and is used by nothing else.
unsafe fn fetch(x: &DynRef, to: *mut u8) -> Result<()> {
    // SAFETY: the array's bytes are consecutive, and the caller vouches for `to`.
    let copy = || unsafe { x.device().download(x.address(), to, x.layout().len() * x.dtype().size()) };
    // On the host this only reads memory.
    if x.device() == CPU { copy() } else { opaque("download", x.device(), &[x], copy, None) }
}

/// `x` on `device`, copied only if it is elsewhere.
#[inline]
pub fn into_device(x: DynArray, device: Device) -> Result<DynArray> {
    if x.device() == device { Ok(x) } else { to_device(&x, device) }
}

/// `x` on the CPU, copied only if it is elsewhere.
pub fn on_host(x: &DynRef) -> Result<DynView<'_>> {
    if x.device() == CPU { Ok(x.view()) } else { Ok(to_device(x, CPU)?.into_view()) }
}

/// `x` in C order with no gaps, copied only if it is not.
pub fn contiguous(x: &DynRef) -> Result<DynView<'_>> {
    if x.layout().is_contiguous(Order::C) {
        Ok(x.view())
    } else {
        Ok(elementwise::to_order(x, Order::C)?.into_view())
    }
}

/// The elements in logical C order.
pub fn to_vec<T: Native>(x: &DynRef) -> Result<Vec<T>> {
    x.operand().expect_type("to_vec", T::TYPE)?;
    let len = x.layout().len();
    let mut values = shortage::room::<T>(len).map_err(lacking)?;
    if let Some(few) = x.as_slice().filter(|few| size_of_val(*few) <= COPIED_BYTES && is_allowed(x)) {
        values.extend_from_slice(few);
        return Ok(values);
    }
    // SAFETY: the vector has room for the elements, and gets them all before its length is set.
    unsafe {
        download(x, values.as_mut_ptr().cast())?;
        values.set_len(len);
    }
    Ok(values)
}

/// Writes the elements to the host in logical C order.
///
/// # Safety
/// `to` is aligned, has room for them all, and is used by nothing else.
unsafe fn download(x: &DynRef, to: *mut u8) -> Result<()> {
    if x.layout().is_empty() {
        return Ok(());
    }
    // SAFETY: the caller's conditions.
    unsafe {
        if x.device() == CPU {
            let mut output = crate::DynViewMut::over_host_memory(to, x.dtype(), x.shape())?;
            return elementwise::assign(output.target(), crate::Arg::Array(x));
        }
        fetch(&*contiguous(x)?, to)
    }
}

/// The only element.
#[inline(always)]
pub fn item(x: &DynRef) -> Result<Scalar> {
    if x.device() == CPU && x.layout().len() == 1 {
        // SAFETY: the element is on the host, and no type is larger than a scalar's bits.
        return Ok(Scalar::from_bytes(x.dtype(), unsafe {
            std::slice::from_raw_parts(x.address().0, x.dtype().size())
        }));
    }
    fetch_item(x)
}

fn fetch_item(x: &DynRef) -> Result<Scalar> {
    if x.layout().len() != 1 {
        return Err(Error::shape("item", "there must be exactly one element", &[x.shape()]));
    }
    let mut value = Scalar::zero(x.dtype());
    // SAFETY: one element is contiguous, and a scalar has room for it.
    unsafe { fetch(x, value.as_mut_ptr())? };
    Ok(value)
}

/// The element at `index`.
pub fn element(x: &DynRef, index: &[usize]) -> Result<Scalar> {
    item(&*x.view().slice(&index.iter().map(|&i| Index::At(i as i128)).collect::<PerAxis<_>>())?)
}

/// A new host array whose bytes, in `order`, `fill` writes.
pub fn from_bytes(
    dtype: DType,
    shape: &[usize],
    order: Order,
    fill: impl FnOnce(&mut [u8]) -> Result<()>,
) -> Result<DynArray> {
    let array = elementwise::full("read", CPU, shape, order, Scalar::zero(dtype))?;
    // SAFETY: the array is contiguous, initialised, and not shared yet.
    let bytes =
        unsafe { std::slice::from_raw_parts_mut(array.address().0, array.layout().len() * dtype.size()) };
    fill(bytes)?;
    if dtype == DType::Bool {
        bytes.iter_mut().for_each(|byte| *byte = u8::from(*byte != 0));
    }
    Ok(array)
}

/// Shows `visit` the bytes of the elements in logical C order, copying at most a few megabytes at a time.
pub fn for_each_piece(x: &DynRef, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
    const PIECE_BYTES: usize = 8 << 20;
    let bytes = x.layout().len() * x.dtype().size();
    if bytes > PIECE_BYTES && !(x.device() == CPU && x.layout().is_contiguous(Order::C)) {
        let (rows, step) = (x.shape()[0], PIECE_BYTES / (bytes / x.shape()[0]));
        return (0..rows).step_by(step.max(1)).try_for_each(|row| {
            let index =
                if step > 0 { Index::between(row, rows.min(row + step)) } else { Index::At(row as i128) };
            for_each_piece(&*x.view().slice(&[index])?, visit)
        });
    }
    let packed = contiguous(x)?;
    let packed = on_host(&packed)?;
    // SAFETY: the elements are contiguous on the host, and have no padding.
    visit(unsafe { std::slice::from_raw_parts(packed.address().0, bytes) })
}
