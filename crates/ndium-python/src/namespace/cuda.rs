//! The settings and statistics of GPUs.

use std::path::PathBuf;

use ndium_runtime::cuda::{self, Execution, Gpu, Placement};
use pyo3::prelude::*;

use super::blas::choice;
use crate::device::PyDevice;
use crate::errors::{Result, value_error};
use crate::gil::{UNKNOWN, compute};

const EXECUTIONS: [(&str, Execution); 2] =
    [("asynchronous", Execution::Asynchronous), ("sequential", Execution::Sequential)];
const PLACEMENTS: [(&str, Placement); 2] = [("device", Placement::Device), ("pinned", Placement::Pinned)];

/// The fields of `Settings`, in order.
type Fields = (String, String, u32, u32, Option<usize>, bool, bool);

fn gpu(PyDevice(device): PyDevice) -> Result<&'static Gpu> {
    Gpu::of(device).map_or_else(|| value_error(format!("{device} is not a GPU")), Ok)
}

#[pyfunction]
pub fn use_pip_packages_in(folder: PathBuf) {
    cuda::use_pip_packages_in(&folder);
}

#[pyfunction]
pub fn gpu_model(device: PyDevice) -> Result<&'static str> {
    Ok(gpu(device)?.model())
}

#[pyfunction]
pub fn gpu_settings(device: PyDevice) -> Result<Fields> {
    fn name<T: PartialEq>(value: T, [first, second]: [(&str, T); 2]) -> String {
        if value == first.1 { first.0 } else { second.0 }.into()
    }
    let now = gpu(device)?.settings();
    let (execution, placement) = (name(now.execution, EXECUTIONS), name(now.placement, PLACEMENTS));
    Ok((execution, placement, now.max_block, now.max_grid, now.pool_cap, now.debug, now.tf32))
}

#[pyfunction]
pub fn configure_gpu(device: PyDevice, fields: Fields) -> Result<()> {
    const OP: &str = "configure";
    let (gpu, (execution, placement, block, grid, cap, debug, tf32)) = (gpu(device)?, fields);
    let settings = gpu
        .settings()
        .execution(choice(OP, &execution, EXECUTIONS)?)
        .placement(choice(OP, &placement, PLACEMENTS)?);
    Ok(gpu.configure(settings.max_block(block).max_grid(grid).pool_cap(cap).debug(debug).tf32(tf32))?)
}

#[pyfunction]
pub fn gpu_statistics(device: PyDevice) -> Result<Vec<(&'static str, usize)>> {
    Ok(gpu(device)?.statistics()?.named())
}

#[pyfunction]
pub fn trim_gpu(py: Python<'_>, device: PyDevice) -> Result<()> {
    let gpu = gpu(device)?;
    compute(py, UNKNOWN, || gpu.trim())
}
