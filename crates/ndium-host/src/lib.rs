//! The processor as ndium's kernels see it: which SIMD instructions it has, and its threads.
//!
//! This crate is internal to ndium and has no stable interface.

pub mod settings;
pub mod shortage;
#[allow(unsafe_code)]
pub mod simd;
#[allow(unsafe_code)]
pub mod streaming;
pub mod threads;
#[allow(unsafe_code)]
pub mod vector;
