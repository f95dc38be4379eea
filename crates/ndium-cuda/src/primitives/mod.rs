//! Each primitive of a back end, as launches of our own kernels.
//!
//! Every function here needs the operands of a valid call. A workspace may be dropped
//! as soon as its last launch is queued.

mod gather;
mod loops;
mod map;
mod order;
mod packs;
mod reduce;
mod scan;
mod sequence;
mod sparse;

pub use gather::{gather, scatter};
pub use order::{search, sort};
pub use scan::{compress, scan};
pub use sequence::generate;
pub use sparse::sparse_product;

use ndium_core::plan::{Addresses, Plan};
use ndium_core::{Program, Result, Scalar};

/// Runs a program with these `scalars`, in loops that begin at `starts`.
pub unsafe fn run(
    gpu: &crate::Gpu,
    program: &Program,
    scalars: &[Scalar],
    plan: &Plan,
    starts: &Addresses,
) -> Result<()> {
    let reduces = program.outputs().iter().any(|output| output.reduction.is_some());
    // SAFETY: the operands are those of a valid call.
    unsafe {
        match reduces {
            true => reduce::pass(gpu, program, Some(scalars), plan, starts),
            false => map::map(gpu, program, scalars, plan, starts),
        }
    }
}
