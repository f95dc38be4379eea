//! ndium, tested through its public API.

// One body serves every element type, and array operators are defined where the scalars' would panic.
#![allow(
    clippy::useless_conversion,
    clippy::cast_abs_to_unsigned,
    clippy::modulo_one,
    clippy::type_complexity
)]

mod accuracy;
mod allocations;
mod blas;
mod casts;
mod closures;
mod complex_functions;
mod composed;
mod constructors;
mod csv;
#[allow(unsafe_code)]
mod devices;
mod elementwise;
mod extremes;
#[allow(unsafe_code)]
mod files;
mod fourier;
mod fusion;
mod growth;
#[allow(unsafe_code)]
mod heap;
// `ndium-manual` turns these on whenever the whole workspace is tested.
#[cfg(all(
    feature = "faer",
    feature = "image",
    feature = "nalgebra",
    feature = "ndarray",
    feature = "rand",
    feature = "serde"
))]
#[allow(unsafe_code)]
mod interop;
mod known_faults;
mod linalg;
mod manipulation;
mod masks;
mod mistakes;
mod npy;
#[allow(unsafe_code)]
mod order;
mod parts;
mod printing;
mod products;
mod random;
mod reductions;
mod scans;
mod settings;
mod shapes;
mod small;
mod sparse;
mod sparse_matrix;
mod stress;
mod support;
#[allow(unsafe_code)]
mod threads;
mod zip;
