//! The machine as ndium's kernels see it: its SIMD instructions, its threads and its memory.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
pub mod block;
pub mod cache;
#[allow(unsafe_code)]
pub mod fork;
#[allow(unsafe_code)]
pub mod interrupt;
#[allow(unsafe_code)]
mod limits;
pub mod settings;
pub mod shortage;
#[allow(unsafe_code)]
pub mod simd;
#[allow(unsafe_code)]
pub mod streaming;
pub mod threads;
#[allow(unsafe_code)]
pub mod vector;
