//! Borrowed elements.

use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::Deref;

use ndium_core::{Address, Layout, Operand};
use ndium_runtime::{DynView, DynViewMut, LeanView};

use crate::{Array, ArrayRef, Element, Expr, Result, Shape};

/// Borrowed elements to read. Its methods are those of [`ArrayRef`].
///
/// A view of a view borrows from the original, so a chain of them can be kept:
///
/// ```
/// use ndium::{array, s};
///
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// let corners = a.slice(s![.., ..;2]).t();
/// assert_eq!(corners, array![[1, 4], [3, 6]]);
/// ```
///
/// It cannot outlive what it borrows:
///
/// ```compile_fail,E0597
/// let view = { let a = ndium::array![1, 2]; a.view().t() };
/// view.sum();
/// ```
pub struct View<'a, T> {
    pub(crate) raw: LeanView<'a>,
    element: PhantomData<&'a T>,
}

/// Borrowed elements to write. No two of them are the same memory.
///
/// ```
/// use ndium::{array, s};
///
/// let mut a = array![[1, 2], [3, 4]];
/// let mut column = a.slice_mut(s![.., 1]);
/// column *= 10;
/// assert_eq!(a, array![[1, 20], [3, 40]]);
/// ```
///
/// Nothing else can see the elements meanwhile:
///
/// ```compile_fail,E0502
/// let mut a = ndium::array![[1, 2], [3, 4]];
/// a += a.t();
/// ```
pub struct ViewMut<'a, T> {
    pub(crate) raw: DynViewMut<'a>,
    element: PhantomData<&'a mut T>,
}

impl<'a, T: Element> View<'a, T> {
    #[inline(always)]
    pub(crate) fn wrap(raw: DynView<'a>) -> Self {
        View { raw: LeanView::new(raw), element: PhantomData }
    }

    /// Borrows `data` in C order, or gives an error if it does not exactly fill `shape`.
    #[doc(alias = "from_shape")]
    #[inline(always)]
    pub fn from_slice(data: &'a [T], shape: impl Shape) -> Result<Self> {
        DynView::borrow(data, &shape.extents()).map(View::wrap)
    }

    /// Borrows elements of `data` with any `strides`, or gives an error if they reach beyond it.
    ///
    /// Strides count elements. The element with the lowest address is `data[0]`, so with a negative
    /// stride the view starts further on.
    ///
    /// ```
    /// use ndium::{View, array};
    ///
    /// let padded_rows = [1u8, 2, 3, 99, 4, 5, 6, 99];
    /// let upside_down = View::from_strided(&padded_rows, [2, 3], [-4, 1])?;
    /// assert_eq!(upside_down, array![[4, 5, 6], [1, 2, 3]]);
    /// # Ok::<(), ndium::Error>(())
    /// ```
    pub fn from_strided(data: &'a [T], shape: impl Shape, strides: impl AsRef<[isize]>) -> Result<Self> {
        DynView::borrow_strided(data, &shape.extents(), strides.as_ref()).map(View::wrap)
    }

    /// A copy of the elements, as [`ArrayRef::to_owned`] makes. `clone` gives another view.
    #[track_caller]
    pub fn to_owned(&self) -> Array<T> {
        ArrayRef::to_owned(self)
    }

    /// Starts a fused formula, which may outlive this view.
    #[inline(always)]
    pub fn lazy(&self) -> Expr<'a, T> {
        Expr::wrap(DynView::clone(&self.raw))
    }
}

impl<'a, T: Element> ViewMut<'a, T> {
    #[inline(always)]
    pub(crate) fn wrap(raw: DynViewMut<'a>) -> Self {
        ViewMut { raw, element: PhantomData }
    }

    /// Borrows `data` in C order, or gives an error if it does not exactly fill `shape`.
    #[doc(alias = "from_shape")]
    #[inline(always)]
    pub fn from_slice(data: &'a mut [T], shape: impl Shape) -> Result<Self> {
        DynViewMut::borrow(data, &shape.extents()).map(ViewMut::wrap)
    }

    /// As [`View::from_strided`]. It is also an error unless each axis steps over all the faster
    /// ones, which is what proves that no element is reached twice.
    pub fn from_strided(data: &'a mut [T], shape: impl Shape, strides: impl AsRef<[isize]>) -> Result<Self> {
        DynViewMut::borrow_strided(data, &shape.extents(), strides.as_ref()).map(ViewMut::wrap)
    }

    /// A copy of the elements, as [`ArrayRef::to_owned`] makes.
    #[track_caller]
    pub fn to_owned(&self) -> Array<T> {
        ArrayRef::to_owned(self)
    }
}

impl<'a, T: Element, R: AsRef<ArrayRef<T>> + ?Sized> From<&'a R> for View<'a, T> {
    fn from(elements: &'a R) -> Self {
        elements.as_ref().view()
    }
}

impl<'a, T: Element> From<&'a mut Array<T>> for ViewMut<'a, T> {
    #[inline]
    fn from(array: &'a mut Array<T>) -> Self {
        array.view_mut()
    }
}

impl<'a, T: Element> From<&'a mut ViewMut<'_, T>> for ViewMut<'a, T> {
    #[inline]
    fn from(view: &'a mut ViewMut<'_, T>) -> Self {
        view.view_mut()
    }
}

impl<'a, T: Element> From<&'a mut ArrayRef<T>> for ViewMut<'a, T> {
    #[inline]
    fn from(elements: &'a mut ArrayRef<T>) -> Self {
        elements.view_mut()
    }
}

impl<T> Clone for View<'_, T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        View { raw: LeanView::new(DynView::clone(&self.raw)), element: PhantomData }
    }
}

/// [`View`] or [`ViewMut`], as the item of an iterator. No other type can implement it.
pub trait Viewer: Deref<Target = ArrayRef<Self::Element>> + Send + Sync + Sized {
    /// The type of its elements.
    type Element: Element;

    /// A view of some elements, which borrows as this one does.
    ///
    /// # Safety
    /// They are some of the elements that this view was cut from. If they can be written they are distinct, and no other
    /// view of them is used meanwhile.
    #[doc(hidden)]
    unsafe fn part(&self, first: *mut Self::Element, layout: Layout) -> Self;

    /// All the elements.
    ///
    /// # Safety
    /// As for [`part`](Self::part).
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn again(&self) -> Self {
        // SAFETY: the caller's conditions.
        unsafe { self.part(self.first_address(), self.raw.layout().clone()) }
    }

    /// Whether the view keeps nothing alive.
    #[doc(hidden)]
    fn is_borrowed(&self) -> bool;

    /// [`part`](Self::part) of a view that is borrowed.
    ///
    /// # Safety
    /// As for that.
    #[doc(hidden)]
    unsafe fn borrowing(elements: Operand) -> Self;
}

impl<T: Element> ArrayRef<T> {
    /// A view that shares this layout, and so costs nothing until it is read.
    ///
    /// # Safety
    /// As for [`Viewer::part`], and the view is neither moved out nor used after `self` has changed.
    #[inline(always)]
    pub(crate) unsafe fn lent<V: Viewer<Element = T>>(&self) -> ManuallyDrop<V> {
        // SAFETY: the caller's conditions, and the copy of the layout is never dropped.
        ManuallyDrop::new(unsafe {
            V::borrowing(self.operand(self.first_address(), std::ptr::read(self.raw.layout())))
        })
    }

    /// Elements of this type on this device.
    #[inline(always)]
    pub(crate) fn operand(&self, first: *mut T, layout: Layout) -> Operand {
        Operand { address: Address(first.cast()), device: self.raw.device(), layout, dtype: T::DTYPE }
    }
}

impl<T: Element> Viewer for View<'_, T> {
    type Element = T;

    #[inline(always)]
    unsafe fn part(&self, first: *mut T, layout: Layout) -> Self {
        // SAFETY: the caller's conditions.
        View::wrap(unsafe { self.raw.sharing(self.operand(first, layout)) })
    }

    #[inline(always)]
    fn is_borrowed(&self) -> bool {
        self.raw.is_borrowed()
    }

    #[inline(always)]
    unsafe fn borrowing(elements: Operand) -> Self {
        // SAFETY: the caller's conditions.
        View::wrap(unsafe { DynView::borrowing(elements) })
    }
}

impl<T: Element> Viewer for ViewMut<'_, T> {
    type Element = T;

    #[inline(always)]
    unsafe fn part(&self, first: *mut T, layout: Layout) -> Self {
        // SAFETY: the caller's conditions.
        unsafe { Self::borrowing(self.operand(first, layout)) }
    }

    #[inline(always)]
    fn is_borrowed(&self) -> bool {
        true
    }

    #[inline(always)]
    unsafe fn borrowing(elements: Operand) -> Self {
        // SAFETY: the caller's conditions.
        ViewMut::wrap(unsafe { DynViewMut::borrowing(elements) })
    }
}
