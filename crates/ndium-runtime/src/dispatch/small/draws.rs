//! Single random values on the host.

pub use ndium_cpu::single::{exponential, integer, normal, sampled, uniform};

/// Whether a draw may skip `dispatch`, since nothing needs to see it.
#[inline(always)]
pub fn are_unobserved() -> bool {
    !crate::diagnostics::is_on()
}
