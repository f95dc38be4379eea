//! The SIMD loops, behind safe functions.
//!
//! Each runs at the active level. Slices and blocks must span whole cache lines, as the padded columns of
//! a working matrix do. An `unsafe fn` here needs a processor with its level `I`, and operands that have passed the
//! assertions of the safe function which calls it.

mod bulge;
mod copy;
mod eliminate;
mod reflector;
mod rotations;
mod sweep;
mod vector;

pub use bulge::{ShortReflector, Similarity};
pub use copy::copy;
pub use eliminate::{cholesky_panel, lu_panel, substitute};
pub use reflector::make_reflector;
pub use rotations::rotate_chain;
pub use sweep::{Sweep, Term};
pub use vector::{add_scaled, combine, dot, largest, norm, scale, size_above, sum_of_squares};
