//! How a GPU is used.

use ndium_core::{Error, Result};
use ndium_host::settings::from_env;

/// When a call returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Execution {
    /// As soon as its work is queued. Reading a result waits for it.
    #[default]
    Asynchronous,
    /// When its work is done.
    Sequential,
}

/// Where a GPU's new arrays are kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// In the GPU's own memory.
    #[default]
    Device,
    /// In pinned host memory, which kernels reach over the bus. It is far slower, and can be far larger.
    Pinned,
}

/// How a GPU is used. Each field starts as the environment variable named beside it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Settings {
    /// `NDIUM_CUDA_EXECUTION`: `asynchronous` or `sequential`.
    pub execution: Execution,
    /// `NDIUM_CUDA_PLACEMENT`: `device` or `pinned`.
    pub placement: Placement,
    /// `NDIUM_CUDA_MAX_BLOCK`: the most threads in a block of ndium's own kernels, from 32 to 1024.
    pub max_block: u32,
    /// `NDIUM_CUDA_MAX_GRID`: the most blocks in a launch of ndium's own kernels.
    pub max_grid: u32,
    /// `NDIUM_CUDA_POOL_BYTES`: the most memory that arrays and workspaces may hold.
    pub pool_cap: Option<usize>,
    /// `NDIUM_CUDA_DEBUG`: whether to wait for each launch, check it, and log it on standard error.
    pub debug: bool,
    /// `NDIUM_CUDA_TF32`: whether products of `f32` may round their factors to 10 bits, to use tensor cores.
    pub tf32: bool,
}

const BLOCKS: std::ops::RangeInclusive<u32> = 32..=1024;
const GRIDS: std::ops::RangeInclusive<u32> = 1..=i32::MAX as u32;

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            execution: Execution::default(),
            placement: Placement::default(),
            max_block: *BLOCKS.end(),
            max_grid: *GRIDS.end(),
            pool_cap: None,
            debug: false,
            tf32: false,
        }
    }
}

macro_rules! builder {
    ($($field:ident: $type:ty),+) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $field(self, $field: $type) -> Settings {
            Settings { $field, ..self }
        }
    )+};
}

impl Settings {
    builder!(
        execution: Execution, placement: Placement, max_block: u32, max_grid: u32, pool_cap: Option<usize>,
        debug: bool, tf32: bool
    );

    /// The defaults, changed by the environment. A bad value there is reported on standard error and ignored.
    pub(crate) fn from_env() -> Settings {
        fn choice<T: Copy>(name: &str, options: [(&str, T); 2]) -> T {
            let find = |text: &str| {
                options.iter().find(|option| option.0.eq_ignore_ascii_case(text)).map(|option| option.1)
            };
            from_env(name, &format!("`{}` or `{}`", options[0].0, options[1].0), find).unwrap_or(options[0].1)
        }
        let switch = |name| choice(name, [("0", false), ("1", true)]);
        let limit = |name, range: std::ops::RangeInclusive<u32>| {
            let expected = format!("a whole number from {} to {}", range.start(), range.end());
            from_env(name, &expected, |text| text.parse().ok().filter(|n| range.contains(n)))
                .unwrap_or(*range.end())
        };
        Settings {
            execution: choice(
                "NDIUM_CUDA_EXECUTION",
                [("asynchronous", Execution::Asynchronous), ("sequential", Execution::Sequential)],
            ),
            placement: choice(
                "NDIUM_CUDA_PLACEMENT",
                [("device", Placement::Device), ("pinned", Placement::Pinned)],
            ),
            max_block: limit("NDIUM_CUDA_MAX_BLOCK", BLOCKS),
            max_grid: limit("NDIUM_CUDA_MAX_GRID", GRIDS),
            pool_cap: from_env("NDIUM_CUDA_POOL_BYTES", "a whole number", |text| text.parse().ok()),
            debug: switch("NDIUM_CUDA_DEBUG"),
            tf32: switch("NDIUM_CUDA_TF32"),
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        for (name, value, range) in
            [("max_block", self.max_block, BLOCKS), ("max_grid", self.max_grid, GRIDS)]
        {
            if !range.contains(&value) {
                let problem =
                    format!("{name} must be from {} to {}, not {value}", range.start(), range.end());
                return Err(Error::argument("configure", problem));
            }
        }
        Ok(())
    }
}
