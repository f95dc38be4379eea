//! Arrays from objects with a `__cuda_array_interface__`. The package's `_cuda_interface.py` offers ours.

use ndium_core::{Address, DType, Kind};
use ndium_runtime::cuda::Gpu;
use ndium_runtime::devices;
use pyo3::prelude::*;

use super::Origin;
use super::loans::Borrowed;
use super::memory::Foreign;
use crate::Object;
use crate::array::Array;
use crate::errors::{Result, type_error, value_error};

/// The type that a string of NumPy's array interface names, such as `<f4`.
fn dtype_of(name: &str) -> Option<DType> {
    let kind = match name.strip_prefix(['<', '|', '='])?.chars().next()? {
        'b' => Kind::Bool,
        'i' => Kind::Signed,
        'u' => Kind::Unsigned,
        'f' => Kind::Float,
        'c' => Kind::Complex,
        _ => return None,
    };
    let size: usize = name[2..].parse().ok()?;
    DType::ALL
        .iter()
        .copied()
        .find(|&dtype| dtype != DType::BF16 && (dtype.kind(), dtype.size()) == (kind, size))
}

/// An array over the elements that `interface` describes, which keeps `object` alive.
pub fn import(object: &Object<'_>, interface: &Object<'_>) -> Result<(Array, Origin)> {
    let optional = |key: &str| interface.call_method1("get", (key,));
    let name: String = interface.get_item("typestr")?.extract()?;
    let Some(dtype) = dtype_of(&name) else {
        return type_error(format!("ndium has no element type for `{name}` on a GPU"));
    };
    let shape: Vec<usize> = interface.get_item("shape")?.extract()?;
    let strides: Option<Vec<isize>> = optional("strides")?.extract()?;
    let (address, is_read_only): (usize, bool) = interface.get_item("data")?.extract()?;
    let stream: Option<usize> = optional("stream")?.extract()?;
    if !optional("mask")?.is_none() {
        return value_error("the array's mask would be lost");
    }
    if stream == Some(0) || strides.as_ref().is_some_and(|strides| strides.len() != shape.len()) {
        return value_error(
            "__cuda_array_interface__: the stream may not be 0, and each axis needs a stride",
        );
    }
    // An empty array has no address to tell its GPU by.
    let device = devices::cuda(if shape.contains(&0) { 0 } else { Gpu::ordinal_at(address)? })?;
    if let (Some(gpu), Some(stream)) = (Gpu::of(device), stream) {
        // SAFETY: the protocol requires the producer to name a stream that lives as long as the object.
        unsafe { gpu.follow(stream)? };
    }
    let described = Foreign {
        device,
        address: Address(std::ptr::without_provenance_mut(address)),
        dtype,
        shape: shape.into_iter().collect(),
        strides: strides.map(|strides| strides.into_iter().collect()),
        writable: !is_read_only,
        swapped: false,
    };
    // SAFETY: the protocol requires the description to be true for as long as the object lives.
    unsafe { described.adopt(object.py(), (Borrowed::on(device), object.clone().unbind())) }
}

/// Where the first element is.
#[pyfunction]
pub fn address_of(x: Array) -> usize {
    if x.layout().is_empty() { 0 } else { x.address().0.addr() }
}
