//! Borrowed vectors, matrices and stacks of matrices, with any signed strides.
//!
//! Each kind is one type over a borrow, which is `&'a T` to read or `&'a mut T` to write. A shared view is `Copy`.
//! Methods that give a part of a unique view consume it. To keep it, go through `as_mut`.
//!
//! Every view keeps two invariants, which the kernels rely on:
//!
//! 1. Each element within its shape is aligned and lies in one allocation that outlives the borrow. It is initialised,
//!    unless the view goes to a routine that only writes. The address of an empty view means nothing.
//! 2. The elements of a unique view are distinct, and nothing else uses them during the borrow. Those of a shared one
//!    are not written.

/// Names the two borrows of a kind of view, and gives them what all kinds have alike.
macro_rules! views {
    ($view:ident: $shared:ident, $unique:ident { first, $($field:ident),+ }) => {
        #[doc = concat!("A [`", stringify!($view), "`] to read.")]
        pub type $shared<'a, T> = $view<T, &'a T>;
        #[doc = concat!("A [`", stringify!($view), "`] to write.")]
        pub type $unique<'a, T> = $view<T, &'a mut T>;

        impl<T> Copy for $shared<'_, T> {}

        impl<T> Clone for $shared<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        // SAFETY: a view gives just the access to its elements that the reference `B` would.
        unsafe impl<T, B: Send> Send for $view<T, B> {}
        // SAFETY: a reference to a view gives just the access to its elements that one to `B` would.
        unsafe impl<T, B: Sync> Sync for $view<T, B> {}

        impl<T, B> $view<T, B> {
            /// The address of the first element.
            pub fn as_ptr(&self) -> *const T {
                self.first
            }

            /// The same view, to read.
            pub fn as_ref(&self) -> $shared<'_, T> {
                self.relabel()
            }

            /// The same layout under another borrow, or with another type of the same size.
            #[inline(always)]
            fn relabel<U, C>(&self) -> $view<U, C> {
                assert!(size_of::<T>() == size_of::<U>());
                $view { first: self.first.cast(), $($field: self.$field,)+ borrow: PhantomData }
            }
        }

        impl<'a, T> $shared<'a, T> {
            /// The same elements as another type. Panics if its size differs.
            ///
            /// # Safety
            /// Every element must be a valid and aligned `U`.
            pub unsafe fn cast<U>(self) -> $shared<'a, U> {
                self.relabel()
            }
        }

        impl<'a, T> $unique<'a, T> {
            /// The same elements as another type. Panics if its size differs.
            ///
            /// # Safety
            /// Every element must be aligned for a `U`, and the two types must have the same valid bits.
            pub unsafe fn cast<U>(self) -> $unique<'a, U> {
                self.relabel()
            }

            /// The address of the first element.
            pub fn as_mut_ptr(&mut self) -> *mut T {
                self.first.cast_mut()
            }

            /// The same view, to read for the rest of the borrow.
            pub fn into_ref(self) -> $shared<'a, T> {
                self.relabel()
            }

            /// The same view, for a shorter borrow.
            pub fn as_mut(&mut self) -> $unique<'_, T> {
                self.relabel()
            }

            /// The same view again, for threads to take parts of.
            ///
            /// # Safety
            /// No element may be used through two of the copies.
            pub unsafe fn alias(&self) -> $unique<'_, T> {
                self.relabel()
            }
        }
    };
}

mod matrix;
mod stack;
mod stored;
mod vector;

pub use matrix::{Mat, MatMut, MatrixView};
pub use stack::{Stack, StackMut, StackView};
pub use stored::{Stored, StoredMut, StoredView};
pub use vector::{Strided, StridedMut, VectorView};

use std::ops::{Bound, Range, RangeBounds};

/// The address `index` steps from `first`. It wraps, since an empty view may have any strides.
#[inline(always)]
pub fn step<T>(first: *const T, index: usize, stride: isize) -> *const T {
    first.wrapping_offset((index as isize).wrapping_mul(stride))
}

/// `range` as a part of `0..len`.
#[inline(always)]
#[track_caller]
fn within(range: impl RangeBounds<usize>, len: usize) -> Range<usize> {
    #[cold]
    #[track_caller]
    fn outside(start: usize, end: usize, len: usize) -> ! {
        panic!("the range {start}..{end} is outside an axis of length {len}")
    }
    let start = match range.start_bound() {
        Bound::Included(&start) => start,
        Bound::Excluded(&start) => start.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&end) if end >= len => outside(start, end.saturating_add(1), len),
        Bound::Included(&end) => end + 1,
        Bound::Excluded(&end) => end,
        Bound::Unbounded => len,
    };
    if start > end || end > len {
        outside(start, end, len);
    }
    start..end
}

/// Where element zero lies in a slice of `len` that starts at the view's lowest address.
#[track_caller]
fn origin<const N: usize>(len: usize, shape: [usize; N], strides: [isize; N]) -> usize {
    if shape.contains(&0) {
        return 0;
    }
    let (mut origin, mut last) = (0usize, 0usize);
    for (extent, stride) in shape.into_iter().zip(strides) {
        let reach = (extent - 1).saturating_mul(stride.unsigned_abs());
        last = last.saturating_add(reach);
        origin = origin.saturating_add(if stride < 0 { reach } else { 0 });
    }
    assert!(last < len, "shape {shape:?} with strides {strides:?} does not fit in {len} elements");
    origin
}

/// Like [`origin`], and each axis must step over everything that the faster axes reach.
#[track_caller]
fn origin_of_distinct<const N: usize>(len: usize, shape: [usize; N], strides: [isize; N]) -> usize {
    let origin = origin(len, shape, strides);
    if !shape.contains(&0) {
        let mut axes: [_; N] = std::array::from_fn(|axis| (strides[axis].unsigned_abs(), shape[axis]));
        axes.sort_unstable();
        let mut reach = 0;
        for (stride, extent) in axes {
            assert!(
                extent == 1 || stride > reach,
                "shape {shape:?} with strides {strides:?} may overlap itself"
            );
            reach += (extent - 1) * stride;
        }
    }
    origin
}
