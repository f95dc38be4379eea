//! Shapes, and the indices of single elements.

use std::ops::{Deref, DerefMut};

use ndium_core::layout::PerAxis;

use super::Sealed;
use crate::{Error, fail};

#[derive(Debug)]
pub enum AsList {}

/// The extent of each axis: a tuple, array, slice or vector of `usize`, or a single one for one axis.
pub trait Shape: Sealed<AsList> {
    #[doc(hidden)]
    fn extents(&self) -> impl Deref<Target = [usize]>;

    /// A copy that can be changed. Its length is a constant if that of the shape is.
    #[doc(hidden)]
    fn to_list(&self) -> impl DerefMut<Target = [usize]> + Clone;
}

/// The position of one element along each axis, spelled as a [`Shape`] is.
pub trait Coordinates: Shape {}

impl<S: Shape> Coordinates for S {}

/// A type that an index or a shape is given to you in: a tuple or array of `usize` with one for each axis, a single one
/// for one axis, or a `Vec<usize>` for any number of axes.
///
/// A pattern such as `(i, j)` is enough to choose it. The rank is checked once, at run time.
pub trait IndexType: Shape + Clone + Send + Sync {
    #[doc(hidden)]
    const RANK: Option<usize>;

    #[doc(hidden)]
    fn from_fn(rank: usize, position: impl FnMut(usize) -> usize) -> Self;

    /// [`from_fn`](Self::from_fn), once the rank has been checked against that of `shape`.
    #[doc(hidden)]
    #[inline(always)]
    #[track_caller]
    fn for_shape(op: &'static str, shape: &[usize], position: impl FnMut(usize) -> usize) -> Self {
        #[cold]
        #[track_caller]
        fn misfit(op: &'static str, rank: usize, shape: &[usize]) -> ! {
            fail(Error::shape(op, format!("the type that is asked for has {rank} axes"), &[shape]))
        }
        match Self::RANK {
            Some(rank) if rank != shape.len() => misfit(op, rank, shape),
            _ => Self::from_fn(shape.len(), position),
        }
    }
}

#[derive(Clone)]
struct List<const N: usize>([usize; N]);

impl<const N: usize> Deref for List<N> {
    type Target = [usize];

    #[inline(always)]
    fn deref(&self) -> &[usize] {
        &self.0
    }
}

impl<const N: usize> DerefMut for List<N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [usize] {
        &mut self.0
    }
}

/// Each row is some types, with the array that a value `$shape` of them stands for.
macro_rules! fixed {
    ($([$($generics:tt)*] $type:ty => |$shape:pat_param| $array:expr;)+) => {$(
        impl<$($generics)*> Sealed<AsList> for $type {}

        impl<$($generics)*> Shape for $type {
            #[inline(always)]
            fn extents(&self) -> impl Deref<Target = [usize]> {
                self.to_list()
            }

            #[inline(always)]
            fn to_list(&self) -> impl DerefMut<Target = [usize]> + Clone {
                let $shape = *self;
                List($array)
            }
        }
    )+};
}

fixed! {
    [] usize => |len| [len];
    [const N: usize] [usize; N] => |array| array;
    [const N: usize] &[usize; N] => |array| *array;
}

macro_rules! tuples {
    ($($rank:literal ($($position:ident),*))+) => {$(
        fixed!([] ($(tuples!(@usize $position),)*) => |($($position,)*)| [$($position),*];);

        impl IndexType for ($(tuples!(@usize $position),)*) {
            const RANK: Option<usize> = Some($rank);

            #[inline(always)]
            #[allow(clippy::unused_unit, reason = "an index of no axes is one")]
            fn from_fn(rank: usize, position: impl FnMut(usize) -> usize) -> Self {
                let [$($position),*] = <[usize; $rank]>::from_fn(rank, position);
                ($($position,)*)
            }
        }
    )+};
    (@usize $position:ident) => { usize };
}

tuples! { 0 () 1 (a) 2 (a, b) 3 (a, b, c) 4 (a, b, c, d) 5 (a, b, c, d, e) 6 (a, b, c, d, e, f) }

macro_rules! lists {
    ($($type:ty),+) => {$(
        impl Sealed<AsList> for $type {}

        impl Shape for $type {
            #[inline(always)]
            fn extents(&self) -> impl Deref<Target = [usize]> {
                &self[..]
            }

            fn to_list(&self) -> impl DerefMut<Target = [usize]> + Clone {
                PerAxis::from_slice(self)
            }
        }
    )+};
}

lists!(&[usize], Vec<usize>, &Vec<usize>);

impl IndexType for usize {
    const RANK: Option<usize> = Some(1);

    #[inline(always)]
    fn from_fn(_: usize, mut position: impl FnMut(usize) -> usize) -> usize {
        position(0)
    }
}

impl<const N: usize> IndexType for [usize; N] {
    const RANK: Option<usize> = Some(N);

    #[inline(always)]
    fn from_fn(_: usize, position: impl FnMut(usize) -> usize) -> Self {
        std::array::from_fn(position)
    }
}

impl IndexType for Vec<usize> {
    const RANK: Option<usize> = None;

    fn from_fn(rank: usize, position: impl FnMut(usize) -> usize) -> Self {
        (0..rank).map(position).collect()
    }
}
