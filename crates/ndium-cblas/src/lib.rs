//! ndium's kernels behind the standard CBLAS and Fortran BLAS symbols.
//!
//! This crate builds `libndium_cblas.so`, which the headers in `include` describe. It has no Rust
//! interface and no numerics of its own: it checks arguments, makes views and calls `ndium-blas`.
//!
//! # Safety
//! Every function here relies on the contract of the BLAS: each pointer covers the elements that the
//! sizes and increments describe, and an output overlaps no other argument.

// The whole crate is a foreign interface, and its argument lists are the standard's.
#![allow(unsafe_code, clippy::too_many_arguments)]

mod arguments;
mod errors;
mod export;
mod level1;
mod level2;
mod level3;
mod operands;
