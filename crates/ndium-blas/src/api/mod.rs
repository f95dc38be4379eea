//! The public routines. Each is generic, but only jumps to code that this crate has [compiled](ndium_host::compiled!).

pub(crate) mod matrix;
pub(crate) mod product;
pub(crate) mod vector;
