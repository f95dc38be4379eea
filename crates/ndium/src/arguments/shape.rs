//! Shapes, and the indices of single elements.

use super::Sealed;

#[derive(Debug)]
pub enum AsList {}

/// The extent of each axis: an array, slice or vector of `usize`, or a single one for one axis.
pub trait Shape: Sealed<AsList> {
    #[doc(hidden)]
    fn extents(&self) -> &[usize];
}

/// The position of one element along each axis, spelled as a [`Shape`] is.
pub trait Coordinates: Shape {}

impl<S: Shape> Coordinates for S {}

impl Sealed<AsList> for usize {}

impl Shape for usize {
    #[inline]
    fn extents(&self) -> &[usize] {
        std::slice::from_ref(self)
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),+) => {$(
        impl<$($generics)*> Sealed<AsList> for $type {}

        impl<$($generics)*> Shape for $type {
            #[inline]
            fn extents(&self) -> &[usize] {
                &self[..]
            }
        }
    )+};
}

lists!([const N: usize] [usize; N], [const N: usize] &[usize; N], [] &[usize], [] Vec<usize>, [] &Vec<usize>);
