//! Factorisations of one working matrix, in place.

pub mod cholesky;
pub mod growth;
pub mod householder;
pub mod lu;
pub mod qr;
pub mod singular;
pub mod survey;
pub mod triangular;

use ndium_host::threads;

/// The width of a recursion's base case: whole cache lines of every type.
const PANEL: usize = 16;

/// Where a recursion cuts `n`, which exceeds [`PANEL`].
fn half(n: usize) -> usize {
    (n / 2).next_multiple_of(PANEL)
}

/// The grain that gives each thread one share of `cols` columns, each costing `cost` multiplications.
fn grain(cols: usize, cost: usize) -> usize {
    /// Multiplications that take about ten microseconds in `f64` on Zen 5.
    const TASK: usize = 400_000;
    let shares = (cols.saturating_mul(cost) / TASK).min(cols / 8);
    if shares < 2 { cols } else { cols / shares.min(threads::count()) }
}
