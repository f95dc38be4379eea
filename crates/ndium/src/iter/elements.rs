//! The elements of host arrays, one by one.

use std::marker::PhantomData;

use super::walk::Walk;
use super::{Divisible, iterator};
use crate::write::impl_writable;
use crate::{Array, ArrayRef, Element, View, ViewMut};

/// References to the elements, from [`ArrayRef::iter`].
#[derive(Clone)]
#[repr(transparent)]
pub struct Iter<'a, T> {
    pub(super) walk: Walk<T>,
    borrow: PhantomData<&'a T>,
}

/// References to write the elements through, from [`Array::iter_mut`].
#[repr(transparent)]
pub struct IterMut<'a, T> {
    pub(super) walk: Walk<T>,
    borrow: PhantomData<&'a mut T>,
}

/// The elements of an array or view that is consumed.
#[derive(Clone)]
pub struct IntoIter<'a, T> {
    walk: Walk<T>,
    /// It keeps the elements alive.
    view: View<'a, T>,
}

iterator!(['a, T: Element] Iter<'a, T>, walk, |_this, element| -> &'a T {
    // SAFETY: the element is one of a host array that is borrowed.
    unsafe { &*element }
});
iterator!(['a, T: Element] IterMut<'a, T>, walk, |_this, element| -> &'a mut T {
    // SAFETY: the element is one of a host array that is borrowed exclusively, and each comes once.
    unsafe { &mut *element }
});
iterator!([T: Element] IntoIter<'_, T>, walk, |_this, element| -> T {
    // SAFETY: the element is one of the view's, which is on the host.
    unsafe { *element }
});

impl<T: Element> Divisible for Iter<'_, T> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        let walk = self.walk.split_off(len);
        (self, Iter { walk, borrow: PhantomData })
    }
}

impl<T: Element> Divisible for IterMut<'_, T> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        let walk = self.walk.split_off(len);
        (self, IterMut { walk, borrow: PhantomData })
    }
}

impl<T: Element> Divisible for IntoIter<'_, T> {
    fn divide(mut self, len: usize) -> (Self, Self) {
        let rest = IntoIter { walk: self.walk.split_off(len), view: self.view.clone() };
        (self, rest)
    }
}

impl<T: Element> ArrayRef<T> {
    /// The elements in logical C order. It panics if the array is not on the CPU.
    ///
    /// ```
    /// assert!(ndium::array![[1, 2], [3, 4]].t().iter().eq(&[1, 3, 2, 4]));
    /// ```
    ///
    /// The references borrow this array or view. To outlive a temporary view, consume it with `into_iter`, which gives values:
    ///
    /// ```
    /// let a = ndium::array![[1, 2], [3, 4]];
    /// assert!(a.columns().flat_map(|column| column.into_iter()).eq([1, 3, 2, 4]));
    /// ```
    #[doc(alias("for_each", "first", "last"))]
    #[inline(always)]
    #[track_caller]
    pub fn iter(&self) -> Iter<'_, T> {
        self.iter_for("iter")
    }

    #[inline(always)]
    #[track_caller]
    pub(crate) fn iter_for(&self, op: &'static str) -> Iter<'_, T> {
        Iter { walk: self.walk(op), borrow: PhantomData }
    }

    #[inline(always)]
    #[track_caller]
    fn walk(&self, op: &'static str) -> Walk<T> {
        Walk::new(self.on_host(op), self.raw.layout())
    }
}

impl_writable! {
    /// [`iter`](ArrayRef::iter), to write.
    #[doc(alias("map_mut", "first_mut", "last_mut"))]
    #[inline(always)]
    #[track_caller]
    pub fn iter_mut(&mut self) -> IterMut<'_, T> {
        IterMut { walk: self.walk("iter_mut"), borrow: PhantomData }
    }
}

macro_rules! into_iterator {
    ($($($type:ty),+ => |$this:ident| -> $iterator:ty $make:block)+) => {$($(
        impl<'a, T: Element> IntoIterator for $type {
            type Item = <$iterator as Iterator>::Item;
            type IntoIter = $iterator;

            #[inline(always)]
            #[track_caller]
            fn into_iter(self) -> $iterator {
                let $this = self;
                $make
            }
        }
    )+)+};
}

into_iterator! {
    &'a ArrayRef<T>, &'a Array<T>, &'a View<'_, T>, &'a ViewMut<'_, T> => |x| -> Iter<'a, T> { x.iter() }
    &'a mut ArrayRef<T>, &'a mut Array<T>, &'a mut ViewMut<'_, T> => |x| -> IterMut<'a, T> { x.iter_mut() }
    ViewMut<'a, T> => |x| -> IterMut<'a, T> { IterMut { walk: x.walk("into_iter"), borrow: PhantomData } }
    View<'a, T> => |view| -> IntoIter<'a, T> { IntoIter { walk: view.walk("into_iter"), view } }
}

impl<T: Element> IntoIterator for Array<T> {
    type Item = T;
    type IntoIter = IntoIter<'static, T>;

    #[track_caller]
    fn into_iter(self) -> IntoIter<'static, T> {
        View::wrap(self.raw.into_view()).into_iter()
    }
}
