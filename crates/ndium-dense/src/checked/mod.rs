//! The checked layer.
//!
//! A call goes to `routines`, which checks shapes. Small matrices then go to `lanes`, one to each SIMD lane. The others
//! meet `solve`, `packed`, `spectral` or `root` one at a time, which guard the raw algorithms and judge their results.

mod error;
pub(crate) mod growth;
#[allow(unsafe_code)]
pub(crate) mod lanes;
pub(crate) mod packed;
mod root;
mod routines;
pub(crate) mod singular;
mod solve;
mod spectral;
#[allow(unsafe_code)]
mod stacks;
mod survey;

pub use error::{Error, Fault};
pub use routines::*;
