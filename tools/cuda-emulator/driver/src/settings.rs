//! The environment variables that describe the emulated machine. `cuInit` reads them once.

use std::sync::OnceLock;

use ptx::Order;

use crate::error::{Error, Result};

pub struct Settings {
    /// One for each GPU: 90 is `sm_90`.
    pub architectures: Vec<u32>,
    /// The bytes of memory on each GPU.
    pub memory: usize,
    pub has_pools: bool,
    pub order: Order,
}

fn read<T>(name: &str, default: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T> {
    let text = std::env::var(name).unwrap_or_else(|_| default.into());
    parse(&text).ok_or_else(|| {
        Error::InvalidValue.because(format!("{name} is `{text}`, and should be like `{default}`"))
    })
}

/// The release of CUDA that the driver claims to be of. It may be asked before `cuInit`.
pub fn version() -> Result<i32> {
    static VERSION: OnceLock<Result<i32>> = OnceLock::new();
    *VERSION.get_or_init(|| read("CUDA_EMULATOR_VERSION", "13000", |text| text.parse().ok()))
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            architectures: read("CUDA_EMULATOR_GPUS", "sm_90,sm_75", |list| match list {
                "" | "none" => Some(Vec::new()),
                _ => list.split(',').map(|name| name.strip_prefix("sm_")?.parse().ok()).collect(),
            })?,
            memory: read("CUDA_EMULATOR_MEMORY_MIB", "4096", |text| {
                text.parse::<usize>().ok()?.checked_mul(1 << 20)
            })?,
            has_pools: read("CUDA_EMULATOR_POOLS", "1", |text| {
                ["0", "1"].contains(&text).then(|| text == "1")
            })?,
            order: read("CUDA_EMULATOR_ORDER", "forward", |text| match text {
                "forward" => Some(Order::Forward),
                "reverse" => Some(Order::Reverse),
                _ => None,
            })?,
        })
    }
}
