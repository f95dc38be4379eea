//! The `s!` macro.

use std::ops::{Bound, Range, RangeBounds, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use super::{Position, Sealed};
use crate::Index;

/// What to take along each axis, for [`slice`](crate::ArrayRef::slice) and its relatives.
///
/// | item | meaning |
/// |---|---|
/// | `i` | Position `i`, and the axis is dropped |
/// | `a..b`, `a..=b`, `a..`, `..b`, `..` | Those positions |
/// | `range;step` | Every `step`-th of the range, starting from its last if `step` is negative |
/// | [`NewAxis`] | A new axis of extent 1 |
/// | [`Ellipsis`] | As many whole axes as the other items leave. One is implied at the end |
///
/// Negative positions count from the end. As in ndarray and unlike in NumPy, a position beyond the
/// axis is a mistake, and the range is taken before it is reversed: `2..5;-1` is 4, 3, 2.
///
/// ```
/// use ndium::{Ellipsis, NewAxis, array, s};
///
/// let a = array![[0, 1, 2, 3], [4, 5, 6, 7]];
/// assert_eq!(a.slice(s![-1, 1..-1]), array![5, 6]);
/// assert_eq!(a.slice(s![.., 1..;-2]), array![[3, 1], [7, 5]]);
/// assert_eq!(a.slice(s![Ellipsis, 0, NewAxis]), array![[0], [4]]);
/// ```
#[macro_export]
macro_rules! s {
    (@item $index:expr) => { $crate::IntoIndex::into_index($index) };
    (@item $range:expr; $step:expr) => { $crate::macro_support::stepped($range, $step) };
    ($($index:expr $(; $step:expr)?),* $(,)?) => {
        &{
            // `1..-1` is not empty here.
            #[allow(clippy::reversed_empty_ranges)]
            let indices = [$($crate::s!(@item $index $(; $step)?)),*];
            indices
        } as &[$crate::Index]
    };
}

/// In [`s!`], adds an axis of extent 1.
#[derive(Clone, Copy, Debug)]
pub struct NewAxis;

/// In [`s!`], stands for as many whole axes as the other items leave.
#[derive(Clone, Copy, Debug)]
pub struct Ellipsis;

#[derive(Debug)]
pub enum AsIndex {}

/// An item of [`s!`].
pub trait IntoIndex: Sealed<AsIndex> {
    /// The item as a value, for building a slice whose rank is known only at run time.
    fn into_index(self) -> Index;
}

/// An item that can take a step.
pub trait Steppable {
    fn bounds(self) -> (i128, Bound<i128>);
}

/// The item `range;step`.
#[inline]
pub fn stepped(range: impl Steppable, step: impl Position) -> Index {
    let (start, end) = range.bounds();
    Index::Range { start, end, step: step.widen() }
}

macro_rules! items {
    ($([$($generics:tt)*] $type:ty => |$item:pat_param| $index:expr;)+) => {$(
        impl<$($generics)*> Sealed<AsIndex> for $type {}

        impl<$($generics)*> IntoIndex for $type {
            #[inline]
            fn into_index(self) -> Index {
                let $item = self;
                $index
            }
        }
    )+};
}

items! {
    [P: Position] P => |position| Index::At(position.widen());
    [] RangeFull => |_| Index::ALL;
    [] NewAxis => |_| Index::NewAxis;
    [] Ellipsis => |_| Index::Ellipsis;
    [] Index => |index| index;
}

impl Steppable for RangeFull {
    #[inline]
    fn bounds(self) -> (i128, Bound<i128>) {
        (0, Bound::Unbounded)
    }
}

macro_rules! ranges {
    ($($range:ident),+) => {$(
        impl<P: Position> Steppable for $range<P> {
            #[inline]
            fn bounds(self) -> (i128, Bound<i128>) {
                let start = if let Bound::Included(start) = self.start_bound() { start.widen() } else { 0 };
                (start, self.end_bound().map(|end| end.widen()))
            }
        }

        items!([P: Position] $range<P> => |range| stepped(range, 1););
    )+};
}

ranges!(Range, RangeFrom, RangeTo, RangeInclusive, RangeToInclusive);
