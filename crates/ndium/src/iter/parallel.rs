//! The iterators as rayon's.

use rayon::iter::plumbing::{Consumer, Producer, ProducerCallback, UnindexedConsumer, bridge};
use rayon::iter::{FromParallelIterator, IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::{Chunks, Divisible, Indexed, IntoIter, Iter, IterMut, Parts};
use crate::view::Viewer;
use crate::{Array, ArrayRef, Element, IndexType, View, ViewMut};

/// One of this module's iterators as an [`IndexedParallelIterator`]. It needs the feature `rayon`.
///
/// ```
/// use rayon::prelude::*;
///
/// let mut a = ndium::array![[1.0, 3.0], [2.0, 2.0f64]];
/// a.rows_mut().into_par_iter().for_each(|mut row| row /= row.sum());
/// assert_eq!(a.par_iter().map(|x| 4.0 * x).collect::<Vec<_>>(), [1.0, 3.0, 2.0, 2.0]);
/// ```
#[derive(Clone, Debug)]
pub struct Parallel<I>(I);

impl<I: Divisible<Item: Send>> ParallelIterator for Parallel<I> {
    type Item = I::Item;

    fn drive_unindexed<C: UnindexedConsumer<I::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn opt_len(&self) -> Option<usize> {
        Some(self.0.len())
    }
}

impl<I: Divisible<Item: Send>> IndexedParallelIterator for Parallel<I> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn drive<C: Consumer<I::Item>>(self, consumer: C) -> C::Result {
        bridge(self, consumer)
    }

    fn with_producer<Callback: ProducerCallback<I::Item>>(self, callback: Callback) -> Callback::Output {
        callback.callback(Share(self.0))
    }
}

/// What one of rayon's tasks gets.
struct Share<I>(I);

impl<I: Divisible> Producer for Share<I> {
    type Item = I::Item;
    type IntoIter = I;

    fn into_iter(self) -> I {
        self.0
    }

    fn split_at(self, index: usize) -> (Self, Self) {
        let (before, after) = self.0.divide(index);
        (Share(before), Share(after))
    }
}

macro_rules! into_parallel {
    (@ [$($generics:tt)*] $type:ty) => {
        impl<$($generics)*> IntoParallelIterator for $type {
            type Item = <Self as IntoIterator>::Item;
            type Iter = Parallel<<Self as IntoIterator>::IntoIter>;

            #[track_caller]
            fn into_par_iter(self) -> Self::Iter {
                Parallel(self.into_iter())
            }
        }
    };
    ($($generics:tt $($type:ty),+;)+) => { $($(into_parallel!(@ $generics $type);)+)+ };
}

into_parallel! {
    [T: Element] &ArrayRef<T>, &Array<T>, &View<'_, T>, &ViewMut<'_, T>;
    [T: Element] &mut ArrayRef<T>, &mut Array<T>, &mut ViewMut<'_, T>;
    [T: Element] Array<T>, View<'_, T>, ViewMut<'_, T>;
    [T: Element] Iter<'_, T>, IterMut<'_, T>, IntoIter<'_, T>;
    [V: Viewer] Parts<V>, Chunks<V>;
    [I: IndexType, E: Divisible<Item: Send>] Indexed<I, E>;
}

/// An array with one axis.
impl<T: Element> FromParallelIterator<T> for Array<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = T>>(elements: I) -> Array<T> {
        Vec::from_par_iter(elements).into()
    }
}

/// The arrays along a new first axis, as from a serial iterator.
impl<T: Element> FromParallelIterator<Array<T>> for Array<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = Array<T>>>(parts: I) -> Array<T> {
        Vec::from_par_iter(parts).into_iter().collect()
    }
}

impl<'a, T: Element> FromParallelIterator<View<'a, T>> for Array<T> {
    fn from_par_iter<I: IntoParallelIterator<Item = View<'a, T>>>(parts: I) -> Array<T> {
        Vec::from_par_iter(parts).into_iter().collect()
    }
}
