//! Iterators over the elements of host arrays, in logical C order.
//!
//! Methods that consume the iterator, such as `sum` and `for_each`, run each contiguous stretch as
//! fast as a slice.

use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;

use ndium_runtime::DynRef;
use ndium_runtime::walk::Rows;

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, OrPanic, View, ViewMut};

/// The addresses of some consecutive elements.
#[derive(Clone)]
struct Addresses<T> {
    first: *mut T,
    rows: Rows,
    /// The next element, the elements left in its row, and those in later rows.
    next: *mut T,
    in_row: usize,
    later: usize,
    /// The number of the element after the last.
    end: usize,
}

// SAFETY: the iterators that hold these say by their `PhantomData` what they borrow.
unsafe impl<T> Send for Addresses<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Addresses<T> {}

impl<T> Addresses<T> {
    #[inline]
    #[track_caller]
    fn new(op: &'static str, x: &DynRef, range: Range<usize>) -> Self {
        let first = x.host_address(op).or_panic().cast::<T>();
        let (rows, place) = Rows::new(x.layout(), range.start);
        let in_row = (rows.len - place).min(range.len());
        let next = first.wrapping_offset(rows.offset() + place as isize * rows.stride);
        Addresses { first, rows, next, in_row, later: range.len() - in_row, end: range.end }
    }

    #[inline]
    fn start_next_row(&mut self) -> Option<()> {
        self.in_row = Some(self.rows.len.min(self.later)).filter(|&len| len > 0)?;
        self.later -= self.in_row;
        self.rows.advance();
        self.next = self.first.wrapping_offset(self.rows.offset());
        Some(())
    }

    #[inline]
    fn next(&mut self) -> Option<*mut T> {
        if self.in_row == 0 {
            self.start_next_row()?;
        }
        self.in_row -= 1;
        let after = self.next.wrapping_offset(self.rows.stride);
        Some(std::mem::replace(&mut self.next, after))
    }

    #[inline]
    fn next_back(&mut self) -> Option<*mut T> {
        let left = if self.later > 0 { &mut self.later } else { &mut self.in_row };
        (*left, self.end) = (left.checked_sub(1)?, self.end - 1);
        Some(self.first.wrapping_offset(self.rows.offset_of(self.end)))
    }

    #[inline]
    fn fold<B>(mut self, mut state: B, mut step: impl FnMut(B, *mut T) -> B) -> B {
        loop {
            let (row, indices) = (self.next, 0..self.in_row as isize);
            state = match self.rows.stride {
                1 => indices.fold(state, |state, i| step(state, row.wrapping_offset(i))),
                stride => indices.fold(state, |state, i| step(state, row.wrapping_offset(i * stride))),
            };
            if self.start_next_row().is_none() {
                return state;
            }
        }
    }
}

/// References to the elements, from [`ArrayRef::iter`].
#[derive(Clone)]
pub struct Iter<'a, T>(Addresses<T>, PhantomData<&'a T>);

/// References to write the elements through, from [`Array::iter_mut`].
pub struct IterMut<'a, T>(Addresses<T>, PhantomData<&'a mut T>);

/// The elements of an array or view that is consumed.
pub struct IntoIter<'a, T>(
    Addresses<T>,
    #[allow(dead_code, reason = "it keeps the elements alive")] View<'a, T>,
);

macro_rules! iterators {
    ($($name:ident gives $item:ty = |$element:ident| $get:expr;)+) => {$(
        impl<T: Element> fmt::Debug for $name<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).field("len", &self.len()).finish_non_exhaustive()
            }
        }

        impl<'a, T: Element> Iterator for $name<'a, T> {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                // SAFETY: each element of the borrowed array comes once.
                self.0.next().map(|$element| unsafe { $get })
            }

            #[inline]
            fn size_hint(&self) -> (usize, Option<usize>) {
                let len = self.0.in_row + self.0.later;
                (len, Some(len))
            }

            #[inline]
            fn fold<B, F: FnMut(B, $item) -> B>(self, state: B, mut step: F) -> B {
                // SAFETY: as in `next`.
                self.0.fold(state, |state, $element| step(state, unsafe { $get }))
            }
        }

        impl<T: Element> DoubleEndedIterator for $name<'_, T> {
            #[inline]
            fn next_back(&mut self) -> Option<Self::Item> {
                // SAFETY: as in `next`.
                self.0.next_back().map(|$element| unsafe { $get })
            }
        }

        impl<T: Element> ExactSizeIterator for $name<'_, T> {}
        impl<T: Element> FusedIterator for $name<'_, T> {}
    )+};
}

iterators! {
    Iter gives &'a T = |element| &*element;
    IterMut gives &'a mut T = |element| &mut *element;
    IntoIter gives T = |element| *element;
}

impl<'a, T: Element> IntoIterator for View<'a, T> {
    type Item = T;
    type IntoIter = IntoIter<'a, T>;

    #[track_caller]
    fn into_iter(self) -> IntoIter<'a, T> {
        IntoIter(Addresses::new("into_iter", &self.raw, 0..self.len()), self)
    }
}

impl<T: Element> IntoIterator for Array<T> {
    type Item = T;
    type IntoIter = IntoIter<'static, T>;

    #[track_caller]
    fn into_iter(self) -> IntoIter<'static, T> {
        View::wrap(self.raw.into_view()).into_iter()
    }
}

impl<T: Element> ArrayRef<T> {
    /// The elements in logical C order. It panics if the array is not on the CPU.
    ///
    /// ```
    /// assert!(ndium::array![[1, 2], [3, 4]].t().iter().eq(&[1, 3, 2, 4]));
    /// ```
    #[inline]
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        self.iter_over("iter", 0..self.len())
    }

    #[inline]
    #[track_caller]
    pub(crate) fn iter_over(&self, op: &'static str, range: Range<usize>) -> Iter<'_, T> {
        assert!(range.end <= self.len());
        Iter(Addresses::new(op, &self.raw, range), PhantomData)
    }
}

impl_writable! {
    /// [`iter`](ArrayRef::iter), to write.
    #[inline]
    #[track_caller]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut(Addresses::new("iter_mut", &self.raw, 0..self.len()), PhantomData)
    }
}

macro_rules! into_iterator {
    ($($($type:ty),+ => $iterator:ident::$method:ident;)+) => {$($(
        impl<'a, T: Element> IntoIterator for $type {
            type Item = <$iterator<'a, T> as Iterator>::Item;
            type IntoIter = $iterator<'a, T>;

            #[inline]
            #[track_caller]
            fn into_iter(self) -> $iterator<'a, T> {
                self.$method()
            }
        }
    )+)+};
}

into_iterator! {
    &'a ArrayRef<T>, &'a Array<T>, &'a View<'_, T>, &'a ViewMut<'_, T> => Iter::iter;
    &'a mut Array<T>, &'a mut ViewMut<'_, T> => IterMut::iter_mut;
}
