//! Stands in for `libcuda`. [`api`] holds the exported functions, and the other modules the machine behind them.

#[allow(unsafe_code)]
mod api;
mod counts;
mod driver;
mod error;
#[allow(unsafe_code)]
mod memory;
mod pool;
mod settings;
mod stream;
