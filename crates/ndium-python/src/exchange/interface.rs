//! Arrays from objects with an `__array_interface__` or a `__cuda_array_interface__`.

use ndium_core::layout::PerAxis;
use ndium_core::{Address, Layout, Order};
use ndium_runtime::cuda::Gpu;
use ndium_runtime::devices;
use pyo3::prelude::*;

use super::loans::Borrowed;
use super::memory::Foreign;
use super::{Origin, buffer};
use crate::Object;
use crate::array::Array;
use crate::errors::{Result, element_error, value_error};
use crate::type_names::{is_swapped, named};

/// An array over the elements that `interface` describes, which keeps `object` alive.
pub fn import(object: &Object<'_>, interface: &Object<'_>, on_gpu: bool) -> Result<(Array, Origin)> {
    let (py, optional) = (object.py(), |key: &str| interface.call_method1("get", (key,)));
    let name: String = interface.get_item("typestr")?.extract()?;
    let Some(dtype) = named(name.trim_start_matches(['<', '>'])) else {
        return element_error(format!("ndium has no element type for `{name}`"));
    };
    let shape: Vec<usize> = interface.get_item("shape")?.extract()?;
    let strides: Option<Vec<isize>> = optional("strides")?.extract()?;
    let (data, stream) = (interface.get_item("data")?, optional("stream")?.extract::<Option<usize>>()?);
    if !optional("mask")?.is_none() {
        return value_error("the array's mask would be lost");
    }
    if stream == Some(0) || strides.as_ref().is_some_and(|strides| strides.len() != shape.len()) {
        return value_error("in an array interface, the stream may not be 0, and each axis needs a stride");
    }
    let mut described = Foreign {
        device: devices::CPU,
        address: Address::NOWHERE,
        dtype,
        shape: shape.into_iter().collect(),
        strides: strides.map(PerAxis::from_vec),
        writable: false,
        swapped: is_swapped(&name),
    };
    if !on_gpu && buffer::is_offered(&data) {
        let (bytes, offset) =
            (buffer::import(&data)?.0, optional("offset")?.extract::<Option<usize>>()?.unwrap_or(0));
        let needed = Layout::dense("asarray", &described.shape, Order::C)?.len().saturating_mul(dtype.size());
        if described.strides.is_some()
            || !bytes.layout().is_contiguous(Order::C)
            || needed.saturating_add(offset) > bytes.layout().len() * bytes.dtype().size()
        {
            return value_error(
                "__array_interface__: a buffer of data must hold the whole array, in C order",
            );
        }
        (described.address, described.writable) =
            (bytes.address().offset(offset as isize), bytes.is_writable());
        // SAFETY: the elements lie within the buffer, as has just been checked.
        return unsafe { described.adopt(py, bytes.shared()) };
    }
    let (address, is_read_only): (usize, bool) = data.extract()?;
    (described.address, described.writable) =
        (Address(std::ptr::with_exposed_provenance_mut(address)), !is_read_only);
    if on_gpu {
        // An empty array has no address to tell its GPU by.
        described.device =
            devices::cuda(if described.shape.contains(&0) { 0 } else { Gpu::ordinal_at(address)? })?;
    }
    if let (Some(gpu), Some(stream)) = (Gpu::of(described.device), stream) {
        // SAFETY: the protocol requires the producer to name a stream that lives as long as the object.
        unsafe { gpu.follow(stream)? };
    }
    let owner = (Borrowed::on(described.device), object.clone().unbind());
    // SAFETY: the protocol requires the description to be true for as long as the object lives.
    unsafe { described.adopt(py, owner) }
}

/// Where the first element is.
#[pyfunction]
pub fn address_of(x: Array) -> usize {
    if x.layout().is_empty() { 0 } else { x.address().0.addr() }
}
