//! The base of ndium's kernels: the machine's SIMD instructions, threads and memory, the numbers and views that
//! kernels work on, and the table that tunes them.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
pub mod block;
pub mod cache;
pub mod compiled;
#[allow(unsafe_code)]
pub mod fork;
#[allow(unsafe_code)]
pub mod interrupt;
#[allow(unsafe_code)]
mod limits;
pub mod options;
pub mod partition;
#[allow(unsafe_code)]
pub mod processor;
#[allow(unsafe_code)]
pub mod scalar;
#[allow(unsafe_code)]
pub mod scratch;
pub mod settings;
pub mod shortage;
#[allow(unsafe_code)]
pub mod simd;
#[allow(unsafe_code)]
pub mod small;
#[allow(unsafe_code)]
pub mod streaming;
pub mod threads;
pub mod tuning;
#[allow(unsafe_code)]
pub mod vector;
pub mod verdict;
#[allow(unsafe_code)]
pub mod view;
