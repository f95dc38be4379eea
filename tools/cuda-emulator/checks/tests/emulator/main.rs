//! Checks the emulator from outside, with cudarc and real NVRTC. Run it through `tools/with-cuda-emulator`.
//!
//! These tests are a CUDA program: each unsafe call keeps the contract in `cuda.h`, or breaks one on purpose
//! that the emulator must catch.
#![allow(unsafe_code, clippy::undocumented_unsafe_blocks)]

mod arithmetic;
mod cooperation;
mod counts;
mod driver;
mod faults;
mod gpu;
mod math;
mod settings;
mod vendor;
