//! Axes.

use std::ops::RangeFull;

use ndium_core::layout::AxisSet;

use super::Sealed;
use crate::Result;

#[derive(Debug)]
pub enum AsPosition {}
#[derive(Debug)]
pub enum AsAxes {}

/// One axis, or a position along one: an integer that counts from the end if it is negative.
#[doc(alias = "Axis")]
pub trait Position: Copy + Sealed<AsPosition> {
    #[doc(hidden)]
    fn widen(self) -> i128;
}

macro_rules! positions {
    ($($type:ty),+) => {$(
        impl Sealed<AsPosition> for $type {}

        impl Position for $type {
            #[inline]
            fn widen(self) -> i128 {
                self as i128
            }
        }
    )+};
}

positions!(i32, i64, isize, u32, u64, usize);

/// The axes to reduce: one, an array or slice of several, or `..` for all. Wrap them in [`Keep`] to
/// leave them in the result.
///
/// ```
/// use ndium::{Array, Keep};
///
/// let a = Array::<f32>::ones([2, 3, 4]);
/// assert_eq!(a.sum_axis(-1).shape(), [2, 3]);
/// assert_eq!(a.sum_axis([0, 2]).shape(), [3]);
/// assert_eq!(a.sum_axis(Keep(1)).shape(), [2, 1, 4]);
/// assert_eq!(a.sum_axis(..).ndim(), 0);
/// ```
pub trait Axes: Sealed<AsAxes> {
    #[doc(hidden)]
    const KEEP: bool = false;
    #[doc(hidden)]
    fn resolve(&self, op: &'static str, shape: &[usize]) -> Result<AxisSet>;

    /// The axis, if the type names just one.
    #[doc(hidden)]
    #[inline(always)]
    fn single(&self) -> Option<i64> {
        None
    }
}

/// Axes that stay in the result with extent 1, so that it broadcasts against the input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Keep<A>(pub A);

impl<P: Position> Sealed<AsAxes> for P {}

impl<P: Position> Axes for P {
    #[inline(always)]
    fn resolve(&self, op: &'static str, shape: &[usize]) -> Result<AxisSet> {
        AxisSet::resolve(op, [self.widen()], shape)
    }

    #[inline(always)]
    fn single(&self) -> Option<i64> {
        self.widen().try_into().ok()
    }
}

macro_rules! lists {
    ($([$($generics:tt)*] $type:ty),+) => {$(
        impl<P: Position, $($generics)*> Sealed<AsAxes> for $type {}

        impl<P: Position, $($generics)*> Axes for $type {
            fn resolve(&self, op: &'static str, shape: &[usize]) -> Result<AxisSet> {
                AxisSet::resolve(op, self.iter().map(|axis| axis.widen()), shape)
            }
        }
    )+};
}

lists!([const N: usize] [P; N], [const N: usize] &[P; N], [] &[P], [] Vec<P>, [] &Vec<P>);

impl Sealed<AsAxes> for RangeFull {}

impl Axes for RangeFull {
    fn resolve(&self, _: &'static str, _: &[usize]) -> Result<AxisSet> {
        Ok(AxisSet::ALL)
    }
}

impl<A: Axes> Sealed<AsAxes> for Keep<A> {}

impl<A: Axes> Axes for Keep<A> {
    const KEEP: bool = true;

    #[inline(always)]
    fn resolve(&self, op: &'static str, shape: &[usize]) -> Result<AxisSet> {
        self.0.resolve(op, shape)
    }
}
