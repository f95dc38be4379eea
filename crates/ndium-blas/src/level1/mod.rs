//! Level 1: vectors.

pub(crate) mod extreme;
pub(crate) mod rotation;
pub(crate) mod sum;
pub(crate) mod update;

use ndium_host::vector::{MOST_LANES, Vector};
use ndium_host::view::step;

/// A register of the elements from `at` of a vector with this `stride`.
///
/// # Safety
/// The processor has the register, and the vector has those elements.
#[inline(always)]
unsafe fn gather<V: Vector>(first: *const V::Lane, stride: isize, at: usize) -> V {
    let (first, mut lanes) = (step(first, at, stride), [V::Lane::default(); MOST_LANES]);
    // SAFETY: the caller's conditions.
    unsafe {
        if stride == 1 {
            return V::load(first);
        }
        for (i, lane) in lanes[..V::LANES].iter_mut().enumerate() {
            *lane = *step(first, i, stride);
        }
        V::load(lanes.as_ptr())
    }
}

#[inline(always)]
fn same_length(routine: &str, x: usize, y: usize) {
    #[cold]
    fn differ(routine: &str, x: usize, y: usize) -> ! {
        panic!("{routine}: the vectors have lengths {x} and {y}")
    }
    if x != y {
        differ(routine, x, y);
    }
}
