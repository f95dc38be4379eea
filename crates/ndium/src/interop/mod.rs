//! Exchange with other libraries: by pointer, and with one crate for each feature.
//!
//! A [`View`](crate::View) may own its elements, so what is lent to another library borrows the view itself.

#[cfg(feature = "faer")]
mod faer;
#[cfg(feature = "image")]
mod image;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
mod pointers;
#[cfg(feature = "rand")]
pub(crate) mod rand;
#[cfg(feature = "serde")]
mod serde;
