//! Sorting, searching and selection by mask, on contiguous host memory.
//!
//! There is one sort, `quick`, and it takes only `i32` and `i64`. `order` gives each element such an
//! integer. `values` sorts those and turns them back, and `argsort` packs them with their indices first.
//!
//! Foreign code may change an input during a call. The result is then unspecified, but it is all
//! written and every index in it is in range, since the work is done on keys in private memory.
//!
//! This crate is internal to ndium and has no stable interface.

#![allow(clippy::extra_unused_type_parameters, reason = "`multiversion!` gives every kernel its level")]
#![cfg_attr(not(target_arch = "x86_64"), allow(unused_unsafe, reason = "only the vector kernels need it"))]

#[allow(unsafe_code)]
mod api;
#[allow(unsafe_code)]
mod argsort;
#[allow(unsafe_code)]
mod bitmask;
mod counting;
mod distinct;
#[allow(unsafe_code)]
mod kernels;
mod order;
mod quick;
#[allow(unsafe_code)]
mod rows;
#[allow(unsafe_code)]
mod search;
#[allow(unsafe_code)]
mod values;

pub use api::{Element, Elements, argsort, contains, search, sort};
pub use bitmask::Bitmask;
