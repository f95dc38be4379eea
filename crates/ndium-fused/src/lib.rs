//! Kernels on host memory that do the work of several array operations in one pass.
//!
//! None is needed: `ndium-ops` also composes each operation from primitives, for other devices and layouts.
//! The entry points are not generic, so every kernel is compiled in this crate.
//!
//! This crate is internal to ndium and has no stable interface.

#[allow(unsafe_code)]
mod columns;
#[allow(unsafe_code)]
mod distance;
#[allow(unsafe_code)]
mod group;
#[allow(unsafe_code)]
mod norm;
#[allow(unsafe_code)]
mod rows;
#[allow(unsafe_code)]
mod softmax;
#[allow(unsafe_code)]
mod spread;
#[allow(unsafe_code)]
mod taps;

pub use columns::{FEWEST_ROWS, squared_deviations_of_columns};
pub use distance::{Distance, PANEL_BYTES, Pairs, distances};
pub use group::{Combine, Groups, Value, combine_groups};
pub use norm::{Norm, normalise};
pub use rows::{Precision, Rows};
pub use softmax::softmax;
pub use spread::{Conversion, squared_deviations};
pub use taps::{Taps, sum_taps};

/// An address that tasks on other threads may use, each for a part of its own.
#[derive(Clone, Copy, Debug)]
pub struct Pointer(pub *mut u8);

// SAFETY: it is only a number until a kernel uses it, under that kernel's conditions.
#[allow(unsafe_code)]
unsafe impl Sync for Pointer {}

impl Pointer {
    /// The element of type `T` that lies `offset` further on.
    #[inline(always)]
    fn at<T>(self, offset: usize) -> *mut T {
        self.0.cast::<T>().wrapping_add(offset)
    }
}
