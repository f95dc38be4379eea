//! What a [`Zip`](super::Zip) can step through.

use std::marker::PhantomData;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::{fmt, ptr, slice};

use ndium_core::Layout;

use crate::iter::{Chunks, Packing, Parts};
use crate::view::Viewer;
use crate::{Array, ArrayRef, Element, Error, IndexType, View, ViewMut, fail};

/// An operand of a [`Zip`](super::Zip).
///
/// | operand | its items |
/// |---|---|
/// | `&` of an array or a view, or a [`View`] | `&T` |
/// | `&mut` of an array or a view, or a [`ViewMut`] | `&mut T` |
/// | [`Parts`], such as `a.rows()` or `a.axis_iter_mut(0)`, or [`Chunks`] | Views |
///
/// Elements must be on the CPU. Parts may be on any device.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand of a `Zip`",
    note = "give `&a`, `&mut a`, a view, or parts such as `a.rows()`; `View::from_slice` makes a view of a slice"
)]
pub trait Producer: Source {
    /// What the closure is given. A view may own its elements, so references into one last only for the call.
    type Item<'call>;

    /// # Safety
    /// `at` is a position of the operand that gave `kit`, which is still where it was. If the item can be written, no other for that position is in use.
    #[doc(hidden)]
    unsafe fn item<'call>(kit: Self::Kit, at: *mut Self::Unit) -> Self::Item<'call>;
}

/// Where the positions of a [`Producer`] are.
pub trait Source: Sized + Sync {
    /// What its strides count.
    type Unit;
    /// What making an item needs besides its position. For elements it is nothing, so their loops see no view.
    type Kit: Copy;
    /// Consecutive positions, as an argument that tells the compiler what cannot overlap them.
    type Run<'r>: Run<Self::Unit>;
    /// Whether a loop over its items could use vectors.
    const VECTORISES: bool = true;

    /// The operand once it has been checked.
    fn checked(self, op: &'static str) -> Self;
    /// The first position, and a copy of their layout that must not outlive the operand.
    fn positions(&self) -> (*mut Self::Unit, ManuallyDrop<Layout>);
    fn kit(&self) -> Self::Kit;
}

#[inline(always)]
fn lent(layout: &Layout) -> ManuallyDrop<Layout> {
    // SAFETY: the copy is never dropped.
    ManuallyDrop::new(unsafe { ptr::read(layout) })
}

/// See [`Source::Run`].
pub trait Run<T> {
    /// # Safety
    /// There are `len` consecutive positions at `first`.
    unsafe fn new(first: *mut T, len: usize) -> Self;
    fn first(self) -> *mut T;
}

impl<T> Run<T> for &[T] {
    #[inline(always)]
    unsafe fn new(first: *mut T, len: usize) -> Self {
        // SAFETY: the positions are elements that are borrowed.
        unsafe { slice::from_raw_parts(first, len) }
    }

    #[inline(always)]
    fn first(self) -> *mut T {
        self.as_ptr().cast_mut()
    }
}

impl<T> Run<T> for &mut [MaybeUninit<T>] {
    #[inline(always)]
    unsafe fn new(first: *mut T, len: usize) -> Self {
        // SAFETY: the positions are elements that are borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(first.cast(), len) }
    }

    #[inline(always)]
    fn first(self) -> *mut T {
        self.as_mut_ptr().cast()
    }
}

impl<T> Run<T> for *mut T {
    #[inline(always)]
    unsafe fn new(first: *mut T, _: usize) -> Self {
        first
    }

    #[inline(always)]
    fn first(self) -> *mut T {
        self
    }
}

macro_rules! elements {
    ($($($type:ty),+ => $item:ty, $run:ty, |$at:ident| $get:expr;)+) => {$($(
        #[allow(single_use_lifetimes, clippy::needless_lifetimes, reason = "most of the types need it")]
        impl<'a, T: Element> Source for $type {
            type Unit = T;
            type Kit = ();
            type Run<'r> = $run;

            #[inline(always)]
            #[track_caller]
            fn checked(self, op: &'static str) -> Self {
                self.on_host(op);
                self
            }

            #[inline(always)]
            fn positions(&self) -> (*mut T, ManuallyDrop<Layout>) {
                (self.first_address(), lent(self.raw.layout()))
            }

            #[inline(always)]
            fn kit(&self) {}
        }

        #[allow(single_use_lifetimes, clippy::needless_lifetimes, reason = "most of the types need it")]
        impl<'a, T: Element> Producer for $type {
            type Item<'call> = $item;

            #[inline(always)]
            unsafe fn item<'call>((): Self::Kit, $at: *mut T) -> Self::Item<'call> {
                // SAFETY: the caller's conditions, and the element is on the host.
                unsafe { $get }
            }
        }
    )+)+};
}

elements! {
    &'a ArrayRef<T>, &'a Array<T>, &'a View<'_, T>, &'a ViewMut<'_, T> => &'a T, &'r [T], |at| &*at;
    View<'a, T> => &'call T, &'r [T], |at| &*at;
    &'a mut ArrayRef<T>, &'a mut Array<T>, &'a mut ViewMut<'_, T>, ViewMut<'a, T> =>
        &'a mut T, &'r mut [MaybeUninit<T>], |at| &mut *at;
}

impl<V: Viewer> Source for Parts<V> {
    type Unit = V::Element;
    type Kit = *const Self;
    type Run<'r> = *mut V::Element;
    const VECTORISES: bool = false;

    #[inline(always)]
    #[track_caller]
    fn checked(self, op: &'static str) -> Self {
        if !self.have_grid() {
            fail(Error::argument(
                op,
                "parts on a grid of several axes have no shape once some have been taken",
            ));
        }
        self
    }

    #[inline(always)]
    fn positions(&self) -> (*mut V::Element, ManuallyDrop<Layout>) {
        self.grid()
    }

    #[inline(always)]
    fn kit(&self) -> *const Self {
        self
    }
}

impl<V: Viewer> Producer for Parts<V> {
    type Item<'call> = V;

    #[inline(always)]
    unsafe fn item<'call>(parts: Self::Kit, at: *mut V::Element) -> Self::Item<'call> {
        // SAFETY: the caller's conditions.
        unsafe { (*parts).at(at) }
    }
}

/// A position is the number of a chunk.
impl<V: Viewer> Source for Chunks<V> {
    type Unit = u8;
    type Kit = *const Self;
    type Run<'r> = *mut u8;
    const VECTORISES: bool = false;

    fn checked(self, _: &'static str) -> Self {
        self
    }

    #[inline(always)]
    fn positions(&self) -> (*mut u8, ManuallyDrop<Layout>) {
        (ptr::without_provenance_mut(self.numbers.start), ManuallyDrop::new(Layout::fixed([self.len()], [1])))
    }

    #[inline(always)]
    fn kit(&self) -> *const Self {
        self
    }
}

impl<V: Viewer> Producer for Chunks<V> {
    type Item<'call> = V;

    #[inline(always)]
    unsafe fn item<'call>(chunks: Self::Kit, at: *mut u8) -> Self::Item<'call> {
        // SAFETY: the caller's conditions.
        unsafe { (*chunks).at(at.addr()) }
    }
}

/// The indices of a [`Zip::indexed`](super::Zip::indexed).
pub struct Indices<I>(pub(super) Packing<I>);

impl<I> fmt::Debug for Indices<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Indices").field("shape", &self.0.layout.shape()).finish()
    }
}

impl<I: IndexType> Source for Indices<I> {
    type Unit = u8;
    type Kit = *const Self;
    type Run<'r> = *mut u8;

    fn checked(self, _: &'static str) -> Self {
        self
    }

    #[inline(always)]
    fn positions(&self) -> (*mut u8, ManuallyDrop<Layout>) {
        (Packing::<I>::ORIGIN, lent(&self.0.layout))
    }

    #[inline(always)]
    fn kit(&self) -> *const Self {
        self
    }
}

impl<I: IndexType> Producer for Indices<I> {
    type Item<'call> = I;

    #[inline(always)]
    unsafe fn item<'call>(indices: Self::Kit, at: *mut u8) -> Self::Item<'call> {
        // SAFETY: the operand is still there.
        unsafe { (*indices).0.unpack(at) }
    }
}

/// The elements of a new array, which are yet to be written.
pub(super) struct Unset<'a, T> {
    pub first: ndium_core::Address,
    pub layout: &'a Layout,
    pub element: PhantomData<T>,
}

impl<T: Element> Source for Unset<'_, T> {
    type Unit = T;
    type Kit = ();
    type Run<'r> = &'r mut [MaybeUninit<T>];

    fn checked(self, _: &'static str) -> Self {
        self
    }

    #[inline(always)]
    fn positions(&self) -> (*mut T, ManuallyDrop<Layout>) {
        (self.first.0.cast(), lent(self.layout))
    }

    #[inline(always)]
    fn kit(&self) {}
}

impl<T: Element> Producer for Unset<'_, T> {
    type Item<'call> = &'call mut MaybeUninit<T>;

    #[inline(always)]
    unsafe fn item<'call>((): Self::Kit, at: *mut T) -> Self::Item<'call> {
        // SAFETY: the caller's conditions.
        unsafe { &mut *at.cast() }
    }
}
