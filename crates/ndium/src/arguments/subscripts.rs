//! The subscripts of `pick` and `put`.

use ndium_core::layout::PerAxis;
use ndium_ops::subscripts::Subscript;

use super::{IntoIndex, Sealed};
use crate::{Array, ArrayRef, Bits, View, ViewMut};

#[derive(Debug)]
pub enum AsSubscripts {}

/// What [`pick`](ArrayRef::pick) and [`put`](Array::put) choose: one item, or a tuple of them.
///
/// | item | meaning |
/// |---|---|
/// | `&` an array of integers | Positions along one axis. A negative one counts from the end |
/// | `&` an array of `bool` | The positions where it is `true`, along as many axes as it has |
/// | An item of [`s!`](crate::s), or an [`Index`](crate::Index) | As in a slice |
///
/// The rules are NumPy's. The arrays of positions broadcast together, and are read in step. Their common
/// axes take the place of those that they index, or come first if a range stands between two of them.
pub trait Subscripts: Sealed<AsSubscripts> {
    #[doc(hidden)]
    fn list(&self) -> PerAxis<Subscript<'_>>;
}

impl<I: IntoIndex> Sealed<AsSubscripts> for I {}

impl<I: IntoIndex + Clone> Subscripts for I {
    fn list(&self) -> PerAxis<Subscript<'_>> {
        PerAxis::from_elem(Subscript::Basic(self.clone().into_index()), 1)
    }
}

macro_rules! arrays {
    ($($type:ty),+) => {$(
        impl<T: Bits> Sealed<AsSubscripts> for &$type {}

        impl<T: Bits> Subscripts for &$type {
            fn list(&self) -> PerAxis<Subscript<'_>> {
                PerAxis::from_elem(Subscript::Array(&self.raw), 1)
            }
        }
    )+};
}

arrays!(ArrayRef<T>, Array<T>, View<'_, T>, ViewMut<'_, T>);

macro_rules! tuples {
    ($(($($field:tt $item:ident),+))+) => {$(
        impl<$($item: Subscripts),+> Sealed<AsSubscripts> for ($($item,)+) {}

        impl<$($item: Subscripts),+> Subscripts for ($($item,)+) {
            fn list(&self) -> PerAxis<Subscript<'_>> {
                [$(self.$field.list()),+].into_iter().flatten().collect()
            }
        }
    )+};
}

// Tuples nest, so any number of items can be written.
tuples! {
    (0 A)
    (0 A, 1 B)
    (0 A, 1 B, 2 C)
    (0 A, 1 B, 2 C, 3 D)
    (0 A, 1 B, 2 C, 3 D, 4 E)
    (0 A, 1 B, 2 C, 3 D, 4 E, 5 F)
}
