//! An interpreter for the PTX that NVRTC emits, which stops at what hardware leaves undefined.
//!
//! [`Module::parse`] decodes each kernel, with its calls inlined, to a list of instructions that act on all
//! 32 lanes of a warp at once. [`Kernel::launch`] runs a grid of them, one block at a time.

mod decode;
mod kernel;
mod module;
mod run;
mod tokens;

pub use kernel::Kernel;
pub use module::{Loader, Module};
pub use run::{Fault, FaultKind, GlobalMemory, Launch, Order, Region, Work};

/// Why some PTX cannot be decoded.
type Result<T> = std::result::Result<T, String>;
