//! Each primitive of a back end, as launches of our own kernels.
//!
//! Every function here needs the operands of a valid call. A workspace may be dropped
//! as soon as its last launch is queued.

mod compress;
mod correlation;
pub mod fused;
mod gather;
mod groups;
mod loops;
mod map;
mod packs;
mod reduce;
mod rows;
mod scan;
mod search;
mod sequence;
mod sort;
mod sparse;
mod tiles;

pub use compress::compress;
pub use gather::{gather, scatter};
pub use scan::scan;
pub use search::search;
pub use sequence::generate;
pub use sort::sort;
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
            true => reduce::Reducing { gpu, program, scalars, moment: None }.pass(false, plan, starts),
            false => map::map(gpu, program, scalars, plan, starts),
        }
    }
}
