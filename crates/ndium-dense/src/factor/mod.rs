//! Factorisations of one working matrix, in place.

pub mod cholesky;
pub mod householder;
pub mod lu;
pub mod qr;
pub mod triangular;

use ndium_host::threads;
pub use ndium_host::tuning::dense::PANEL;
use ndium_host::tuning::dense::UPDATE_GRAIN;

/// Where a recursion cuts `n`, which exceeds [`PANEL`].
fn half(n: usize) -> usize {
    (n / 2).next_multiple_of(PANEL)
}

/// The grain that gives each thread one share of `cols` columns, each costing `cost` multiplications.
fn grain(cols: usize, cost: usize) -> usize {
    let shares = (cols.saturating_mul(cost) / UPDATE_GRAIN).min(cols / 8);
    if shares < 2 { cols } else { cols / shares.min(threads::count()) }
}
