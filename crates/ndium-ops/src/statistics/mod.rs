//! Statistics that are composed from several reductions, or from a sort.

mod covariance;
mod density;
mod histogram;
mod information;
mod quantile;
mod scale;
pub mod skip_nan;
mod variables;
mod weighted;

pub use covariance::{Weights, average, correlation, covariance};
pub use density::{density, given_edges};
pub use histogram::{bin_numbers, even_edges, histogram};
pub(crate) use information::log_of_sum;
pub use information::{entropy, logsumexp};
pub use quantile::{Interpolation, Quantiles};
pub(crate) use scale::{centred, deviations, directions, root_mean_square};
pub use scale::{clip_by_norm, normalize, standardize};
pub use variables::join_variables;
pub use weighted::weighted_quantiles;

use ndium_core::Result;

use crate::{DynRef, Formula, expect};

/// `x` in the type that its mean is computed in.
pub(crate) fn floating(x: &DynRef) -> Result<Formula<'_>> {
    x.lazy().cast(x.dtype().mean().working())
}

/// [`floating`], for an operation that has no meaning on complex numbers.
pub(crate) fn real<'a>(op: &'static str, x: &'a DynRef) -> Result<Formula<'a>> {
    expect::real(op, x.dtype())?;
    floating(x)
}
