//! Devices, by object or by name.

use ndium_core::Device;
use ndium_runtime::devices;
use pyo3::prelude::*;

use crate::errors::{Raised, Result, type_error};

/// Where an array's elements are. `Device("cpu")` is the host.
#[pyclass(name = "Device", module = "ndium", frozen)]
#[derive(Clone, Copy)]
pub struct PyDevice(pub Device);

impl<'py> FromPyObject<'_, 'py> for PyDevice {
    type Error = Raised;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> Result<PyDevice> {
        match (object.cast_exact::<PyDevice>(), object.extract::<&str>()) {
            (Ok(own), _) => Ok(*own.get()),
            (_, Ok(name)) => Ok(PyDevice(devices::named(name)?)),
            _ => type_error(format!("a device is a Device or a name such as 'cpu', not {}", object.repr()?)),
        }
    }
}

/// The device that was asked for, or the CPU.
pub fn or_cpu(device: Option<PyDevice>) -> Device {
    device.map_or(devices::CPU, |device| device.0)
}

#[pymethods]
impl PyDevice {
    #[new]
    fn new(name: PyDevice) -> PyDevice {
        name
    }

    /// Waits until all work on the device is done, and raises any fault in it.
    fn synchronize(&self, py: Python<'_>) -> Result<()> {
        crate::gil::compute(py, crate::gil::size_on(self.0, 0), || self.0.synchronize())
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> bool {
        match other.cast_exact::<PyDevice>() {
            Ok(other) => other.get().0 == self.0,
            Err(_) => other.extract::<&str>().is_ok_and(|name| name == self.0.name()),
        }
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<isize> {
        pyo3::types::PyString::new(py, self.0.name()).hash()
    }

    fn __str__(&self) -> &str {
        self.0.name()
    }

    fn __repr__(&self) -> String {
        format!("Device('{}')", self.0)
    }

    fn __getnewargs__(&self) -> (&str,) {
        (self.0.name(),)
    }
}

#[pyfunction]
pub fn all_devices() -> Vec<PyDevice> {
    devices::all().into_iter().map(PyDevice).collect()
}
