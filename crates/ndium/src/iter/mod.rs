//! Iterators over the elements of host arrays, and over the rows, lanes and chunks of any array.
//!
//! They go in logical C order. Each knows its length, runs from either end, and skips in constant time. With the feature
//! `rayon`, each also has `into_par_iter`.
//!
//! ```
//! let a = ndium::array![[1, 2], [3, 4], [5, 6]];
//! assert_eq!(a.rows().rev().step_by(2).map(|row| row[0]).collect::<Vec<_>>(), [5, 1]);
//! ```

mod chunks;
mod elements;
mod indexed;
#[cfg(feature = "rayon")]
mod parallel;
mod parts;
mod walk;
mod zipped;

pub use chunks::Chunks;
pub use elements::{IntoIter, Iter, IterMut};
pub use indexed::Indexed;
pub(crate) use indexed::Packing;
#[cfg(feature = "rayon")]
pub use parallel::Parallel;
pub use parts::Parts;
pub use zipped::{Rowwise, Zipped};

pub use crate::view::Viewer;

/// An iterator of this module, which can be cut in two for other threads. It is not for other types to implement.
pub trait Divisible: ExactSizeIterator + DoubleEndedIterator + Send + Sized {
    /// The first `len` items, and the rest.
    #[doc(hidden)]
    fn divide(self, len: usize) -> (Self, Self);
}

/// Marks a path as seldom taken, so that a loop's values are saved there and not in the loop.
#[cold]
#[inline(always)]
pub(crate) fn seldom() {}

/// Implements the iterator traits for a type whose field `$cursor` is an iterator of positions with those traits, given
/// the item that a position stands for. A `fold` of its own may follow.
macro_rules! iterator {
    ($generics:tt $type:ty, $cursor:ident, |$this:ident, $position:ident| -> $item:ty $get:block) => {
        $crate::iter::iterator!($generics $type, $cursor, |$this, $position| -> $item $get,
            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(mut self, state: B, mut step: F) -> B {
                let (cursor, $this) = (std::mem::take(&mut self.$cursor), &self);
                cursor.fold(state, #[inline(always)] |state, $position| step(state, $get))
            }
        );
    };
    ([$($generics:tt)*] $type:ty, $cursor:ident, |$this:ident, $position:ident| -> $item:ty $get:block, $($fold:tt)+) => {
        impl<$($generics)*> Iterator for $type {
            type Item = $item;

            #[inline(always)]
            fn next(&mut self) -> Option<$item> {
                let ($position, $this) = (self.$cursor.next()?, &*self);
                Some($get)
            }

            #[inline]
            fn nth(&mut self, n: usize) -> Option<$item> {
                let ($position, $this) = (self.$cursor.nth(n)?, &*self);
                Some($get)
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                self.$cursor.size_hint()
            }

            #[inline]
            fn count(self) -> usize {
                self.len()
            }

            #[inline]
            fn last(mut self) -> Option<$item> {
                self.next_back()
            }

            $($fold)+
        }

        impl<$($generics)*> DoubleEndedIterator for $type {
            #[inline]
            fn next_back(&mut self) -> Option<$item> {
                self.nth_back(0)
            }

            #[inline]
            fn nth_back(&mut self, n: usize) -> Option<$item> {
                let ($position, $this) = (self.$cursor.nth_back(n)?, &*self);
                Some($get)
            }
        }

        impl<$($generics)*> ExactSizeIterator for $type {}
        impl<$($generics)*> std::iter::FusedIterator for $type {}

        impl<$($generics)*> std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let name = stringify!($type).split('<').next().unwrap_or_default();
                f.debug_struct(name).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    };
}
use iterator;
