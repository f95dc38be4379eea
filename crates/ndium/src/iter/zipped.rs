//! Two iterators over elements, in lock step.

use std::hint::assert_unchecked;
use std::iter::FusedIterator;
use std::ops::ControlFlow;
use std::{ptr, slice};

use super::walk::Walk;
use super::{Iter, IterMut};
use crate::Element;

/// What `zip` of an [`Iter`] or an [`IterMut`] gives. It has the items and the methods of [`std::iter::Zip`].
///
/// The standard one tests both iterators for each item, unless they are the standard library's own. Where this one's second is
/// over an array or a slice of the same element type, `fold`, `sum` and `for_each` count a row at a time, and so vectorise.
#[derive(Clone, Debug)]
#[must_use = "an iterator does nothing until it is consumed"]
pub struct Zipped<A, B>(A, B);

/// The first of a [`Zipped`] pair: an iterator that can tell how many items are left in its current row. It is not for other types to implement.
pub trait Rowwise: Iterator {
    #[doc(hidden)]
    type Element: Element;

    /// Starts the next row if the last has ended, and gives a number of items that can be taken with no look for another.
    /// It is zero only at the end.
    #[doc(hidden)]
    fn row_len(&mut self) -> usize;

    /// Whether all that is left is one row of consecutive elements.
    #[doc(hidden)]
    fn is_consecutive(&mut self) -> bool;

    /// # Safety
    /// [`row_len`](Self::row_len) has allowed for this item.
    #[doc(hidden)]
    unsafe fn next_in_row(&mut self) -> Option<Self::Item>;
}

macro_rules! rowwise {
    ($($type:ident),+) => {$(
        impl<T: Element> Rowwise for $type<'_, T> {
            type Element = T;

            #[inline(always)]
            fn row_len(&mut self) -> usize {
                self.walk.row_len()
            }

            #[inline(always)]
            fn is_consecutive(&mut self) -> bool {
                self.walk.is_consecutive()
            }

            #[inline(always)]
            unsafe fn next_in_row(&mut self) -> Option<Self::Item> {
                // SAFETY: the caller's condition.
                unsafe { assert_unchecked(self.walk.row().1 > 0) };
                self.next()
            }
        }

        impl<T: Element> $type<'_, T> {
            /// [`Iterator::zip`], with a loop that vectorises.
            #[inline(always)]
            pub fn zip<U: IntoIterator>(self, other: U) -> Zipped<Self, U::IntoIter> {
                Zipped(self, other.into_iter())
            }
        }
    )+};
}

rowwise!(Iter, IterMut);

impl<A, B> Zipped<A, B> {
    /// [`Iterator::zip`], with a loop that vectorises.
    #[inline(always)]
    pub fn zip<U: IntoIterator>(self, other: U) -> Zipped<Self, U::IntoIter> {
        Zipped(self, other.into_iter())
    }
}

/// The position of `iter`, if it is one of this module's over `T`. The test is made at compile time.
#[inline(always)]
fn walk_of<T: Element, I>(iter: &mut I) -> Option<&mut Walk<T>> {
    let is_known = typeid::of::<I>() == typeid::of::<Iter<'_, T>>()
        || typeid::of::<I>() == typeid::of::<IterMut<'_, T>>();
    // SAFETY: each of those is a transparent wrapper of its position, which has no lifetime.
    is_known.then(|| unsafe { &mut *ptr::from_mut(iter).cast() })
}

/// Whether `I` is an iterator over a slice of `T`, whose length can be trusted.
#[inline(always)]
fn is_of_slice<T: Element, I>() -> bool {
    typeid::of::<I>() == typeid::of::<slice::Iter<'_, T>>()
        || typeid::of::<I>() == typeid::of::<slice::IterMut<'_, T>>()
}

impl<A: Rowwise, B: Iterator> Rowwise for Zipped<A, B> {
    type Element = A::Element;

    #[inline(always)]
    fn row_len(&mut self) -> usize {
        let second = match walk_of::<A::Element, B>(&mut self.1) {
            Some(walk) => walk.row_len(),
            None if is_of_slice::<A::Element, B>() => self.1.size_hint().0,
            None => usize::MAX,
        };
        self.0.row_len().min(second)
    }

    #[inline(always)]
    fn is_consecutive(&mut self) -> bool {
        self.0.is_consecutive()
            && walk_of::<A::Element, B>(&mut self.1).is_none_or(|walk| walk.is_consecutive())
    }

    #[inline(always)]
    unsafe fn next_in_row(&mut self) -> Option<Self::Item> {
        // SAFETY: the caller's condition covers both.
        unsafe {
            let first = self.0.next_in_row()?;
            match walk_of::<A::Element, B>(&mut self.1) {
                Some(walk) => assert_unchecked(walk.row().1 > 0),
                None if is_of_slice::<A::Element, B>() => {
                    return Some((first, self.1.next().unwrap_unchecked()));
                }
                None => {}
            }
            Some((first, self.1.next()?))
        }
    }
}

impl<A: Rowwise, B: Iterator> Iterator for Zipped<A, B> {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.1.next()?))
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Self::Item> {
        // The second is not advanced beyond the end of the first.
        let available = n.min(self.0.size_hint().1.unwrap_or(usize::MAX));
        let Some(first) = self.0.nth(n) else {
            available.checked_sub(1).and_then(|last| self.1.nth(last));
            return None;
        };
        Some((first, self.1.nth(n)?))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let ((a_least, a_most), (b_least, b_most)) = (self.0.size_hint(), self.1.size_hint());
        (a_least.min(b_least), a_most.into_iter().chain(b_most).min())
    }

    /// Consecutive elements have a loop of their own, in which the compiler knows the strides.
    #[inline(always)]
    fn fold<C, F: FnMut(C, Self::Item) -> C>(mut self, state: C, mut step: F) -> C {
        if !self.is_consecutive() {
            super::seldom();
            return self.fold_rows(state, step);
        }
        let (ControlFlow::Continue(state) | ControlFlow::Break(state)) = self.fold_row(state, &mut step);
        state
    }
}

impl<A: Rowwise, B: Iterator> Zipped<A, B> {
    /// Folds the next row. It breaks at the end of either iterator.
    #[inline(always)]
    fn fold_row<C>(
        &mut self,
        mut state: C,
        step: &mut impl FnMut(C, (A::Item, B::Item)) -> C,
    ) -> ControlFlow<C, C> {
        let len = self.row_len();
        for _ in 0..len {
            // SAFETY: there are so many.
            let Some(item) = (unsafe { self.next_in_row() }) else { return ControlFlow::Break(state) };
            state = step(state, item);
        }
        if len == 0 { ControlFlow::Break(state) } else { ControlFlow::Continue(state) }
    }

    #[inline(never)]
    fn fold_rows<C>(mut self, mut state: C, mut step: impl FnMut(C, (A::Item, B::Item)) -> C) -> C {
        loop {
            match self.fold_row(state, &mut step) {
                ControlFlow::Continue(later) => state = later,
                ControlFlow::Break(last) => return last,
            }
        }
    }
}

impl<A, B> DoubleEndedIterator for Zipped<A, B>
where
    A: Rowwise + DoubleEndedIterator + ExactSizeIterator,
    B: DoubleEndedIterator + ExactSizeIterator,
{
    #[inline]
    fn next_back(&mut self) -> Option<Self::Item> {
        let len = self.len();
        let (first, second) = (self.0.nth_back(self.0.len() - len), self.1.nth_back(self.1.len() - len));
        Some((first?, second?))
    }
}

impl<A: Rowwise + ExactSizeIterator, B: ExactSizeIterator> ExactSizeIterator for Zipped<A, B> {}
impl<A: Rowwise + FusedIterator, B: FusedIterator> FusedIterator for Zipped<A, B> {}
