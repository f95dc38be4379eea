//! What every array and view dereferences to.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ndium_ops::compare;
use ndium_runtime::{Draft, DynRef, elementwise, short, transfer};

use crate::mistakes::{expect_axis, expect_matrix};
use crate::{
    Array, Device, Element, Expr, Field, IndexType, OrPanic, Order, Position, Result, View, ViewMut,
};

/// Elements, wherever they are owned. It is to [`Array`] what `[T]` is to `Vec<T>`.
///
/// Take `&ArrayRef<T>` in a function, and it accepts `&` of an [`Array`], a [`View`] or a [`ViewMut`].
///
/// ```
/// use ndium::{ArrayRef, array, s};
///
/// fn spread(x: &ArrayRef<f64>) -> f64 {
///     x.max() - x.min()
/// }
///
/// let a = array![[1.0, 5.0], [2.0, 9.0]];
/// assert_eq!((spread(&a), spread(&a.slice(s![.., 0]))), (8.0, 1.0));
/// ```
///
/// Likewise `&mut ArrayRef<T>` accepts `&mut` of an [`Array`] or a [`ViewMut`]:
///
/// ```
/// fn centre(x: &mut ndium::ArrayRef<f64>) {
///     let mean = x.mean();
///     *x -= mean;
/// }
///
/// let mut a = ndium::array![[1.0, 5.0], [2.0, 9.0]];
/// centre(&mut a.row_mut(0));
/// assert_eq!(a, ndium::array![[-2.0, 2.0], [2.0, 9.0]]);
/// ```
#[repr(C)]
pub struct ArrayRef<T> {
    /// Its element type is `T`. So it is in every type of this crate that wraps an untyped one.
    pub(crate) raw: DynRef,
    element: PhantomData<T>,
    /// Being unsized keeps the type from ever being moved out of its owner.
    unsized_tail: [()],
}

impl<T> ArrayRef<T> {
    #[inline(always)]
    pub(crate) fn wrap(raw: &DynRef) -> &ArrayRef<T> {
        // SAFETY: the type is a `DynRef` followed by nothing, with a slice's length as its metadata.
        unsafe {
            &*(std::ptr::slice_from_raw_parts(std::ptr::from_ref(raw).cast::<()>(), 0) as *const ArrayRef<T>)
        }
    }
}

impl<T: Element> ArrayRef<T> {
    /// The untyped elements, with the compiler told their type, so that inlined code keeps only the path for that.
    #[inline(always)]
    pub(crate) fn typed(&self) -> &DynRef {
        // SAFETY: it is the invariant of the field.
        unsafe { std::hint::assert_unchecked(self.raw.dtype() == T::DTYPE) };
        &self.raw
    }

    /// The extent of each axis.
    #[doc(alias = "raw_dim")]
    #[inline(always)]
    pub fn shape(&self) -> &[usize] {
        self.raw.shape()
    }

    /// The extent of one axis, counted from the end if negative.
    ///
    /// ```
    /// let a = ndium::Array::<f32>::zeros([5, 3]);
    /// assert_eq!((a.len_of(0), a.len_of(-1)), (5, 3));
    /// ```
    #[inline(always)]
    #[track_caller]
    pub fn len_of(&self, axis: impl Position) -> usize {
        self.shape()[expect_axis("len_of", axis, self.raw.layout())]
    }

    /// The shape as a tuple or another [`IndexType`], which the pattern that takes it chooses.
    ///
    /// ```
    /// let (rows, columns) = ndium::Array::<f32>::zeros((5, 3)).dim();
    /// assert_eq!((rows, columns), (5, 3));
    /// ```
    ///
    /// # Panics
    /// If that type does not have one extent for each axis.
    #[inline(always)]
    #[track_caller]
    pub fn dim<I: IndexType>(&self) -> I {
        I::for_shape("dim", self.shape(), |axis| self.shape()[axis])
    }

    /// The number of rows of a matrix. It panics unless there are two axes.
    #[inline(always)]
    #[track_caller]
    pub fn nrows(&self) -> usize {
        expect_matrix("nrows", self.raw.layout()).0[0]
    }

    /// The number of columns of a matrix. It panics unless there are two axes.
    #[inline(always)]
    #[track_caller]
    pub fn ncols(&self) -> usize {
        expect_matrix("ncols", self.raw.layout()).0[1]
    }

    /// The distance between neighbours along each axis, in elements. It may be negative or zero.
    #[doc(alias = "stride_of")]
    #[inline(always)]
    pub fn strides(&self) -> &[isize] {
        self.raw.layout().strides()
    }

    /// The number of axes, at most 32.
    #[inline]
    pub fn ndim(&self) -> usize {
        self.raw.layout().rank()
    }

    /// The number of elements.
    #[doc(alias = "size")]
    #[inline]
    pub fn len(&self) -> usize {
        self.raw.layout().len()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.raw.layout().is_empty()
    }

    /// Whether the elements lie one after another in `order`.
    #[doc(alias = "is_standard_layout")]
    #[inline]
    pub fn is_contiguous(&self, order: Order) -> bool {
        self.raw.layout().is_contiguous(order)
    }

    /// Where the elements are.
    #[inline]
    pub fn device(&self) -> Device {
        self.raw.device().into()
    }

    /// A view of all the elements.
    #[inline(always)]
    pub fn view(&self) -> View<'_, T> {
        View::wrap(self.raw.view())
    }

    /// Starts a fused formula. See [`Expr`].
    #[inline]
    pub fn lazy(&self) -> Expr<'_, T> {
        Expr::wrap(Draft::of(&self.raw))
    }

    /// A copy with no gaps, whose axes are nested in memory as these are.
    #[doc(alias = "copy")]
    #[track_caller]
    #[inline(never)]
    pub fn to_owned(&self) -> Array<T> {
        match short::copy::<T>(&self.raw) {
            Some(copy) => Array::wrap(copy),
            None => self.try_to_owned().or_panic(),
        }
    }

    /// [`to_owned`](Self::to_owned), with an error in place of a panic if memory runs out.
    pub fn try_to_owned(&self) -> Result<Array<T>> {
        elementwise::copy(&self.raw).map(Array::wrap)
    }

    /// A copy that is contiguous in `order`.
    ///
    /// ```
    /// use ndium::{Order, array};
    ///
    /// assert_eq!(array![[1, 2, 3], [4, 5, 6]].to_order(Order::F).strides(), [1, 2]);
    /// ```
    #[doc(alias("ascontiguousarray", "asfortranarray", "as_standard_layout"))]
    #[track_caller]
    pub fn to_order(&self, order: Order) -> Array<T> {
        Array::wrap(elementwise::to_order(&self.raw, order).or_panic())
    }

    /// A copy on `device`.
    pub fn to_device(&self, device: Device) -> Result<Array<T>> {
        transfer::to_device(&self.raw, device.into()).map(Array::wrap)
    }

    /// The elements in logical C order, from any device.
    ///
    /// ```
    /// assert_eq!(ndium::array![[1, 2], [3, 4]].t().to_vec(), [1, 3, 2, 4]);
    /// ```
    #[doc(alias = "tolist")]
    #[track_caller]
    pub fn to_vec(&self) -> Vec<T> {
        transfer::to_vec(&self.raw).or_panic()
    }

    /// The only element, from any device.
    ///
    /// # Panics
    /// Unless there is exactly one.
    #[doc(alias = "into_scalar")]
    #[inline]
    #[track_caller]
    pub fn item(&self) -> T {
        transfer::item(self.typed()).or_panic().get()
    }

    /// A copy with another element type.
    ///
    /// Integers wrap into narrower ones. Floats truncate and saturate into integers, with NaN as 0.
    /// Whatever becomes a float is rounded once. A complex number gives its real part to a real type,
    /// and anything but zero is `true`.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert_eq!(array![-1.9, 300.0, f64::NAN].cast::<i8>(), array![-1, 127, 0]);
    /// ```
    #[doc(alias = "astype")]
    #[track_caller]
    pub fn cast<U: Element>(&self) -> Array<U> {
        Array::wrap(elementwise::cast(&self.raw, U::DTYPE).or_panic())
    }
}

impl<T: Field> ArrayRef<T> {
    /// Whether the shapes are equal and `|self - other| <= absolute + relative * |other|` everywhere.
    ///
    /// An infinity is close only to itself, and NaN to nothing. The arrays may be on different devices.
    ///
    /// ```
    /// use ndium::array;
    ///
    /// assert!(array![0.1 + 0.2, 1e-20].all_close(&array![0.3, 0.0], 1e-15, 1e-18));
    /// ```
    #[doc(alias("allclose", "abs_diff_eq", "relative_eq"))]
    #[track_caller]
    pub fn all_close(&self, other: &ArrayRef<T>, relative: f64, absolute: f64) -> bool {
        compare::all_close(&self.raw, &other.raw, relative, absolute).or_panic()
    }
}

impl<T> AsRef<ArrayRef<T>> for ArrayRef<T> {
    fn as_ref(&self) -> &ArrayRef<T> {
        self
    }
}

macro_rules! owners {
    ($($type:ty),+) => {$(
        impl<T> Deref for $type {
            type Target = ArrayRef<T>;

            #[inline(always)]
            fn deref(&self) -> &ArrayRef<T> {
                ArrayRef::wrap(&self.raw)
            }
        }

        impl<T> AsRef<ArrayRef<T>> for $type {
            #[inline]
            fn as_ref(&self) -> &ArrayRef<T> {
                self
            }
        }
    )+};
}

owners!(Array<T>, View<'_, T>, ViewMut<'_, T>);

macro_rules! writers {
    ($($type:ty),+) => {$(
        impl<T> DerefMut for $type {
            #[inline(always)]
            fn deref_mut(&mut self) -> &mut ArrayRef<T> {
                // SAFETY: the cast is that of `wrap`. Users cannot move what is unsized, and this crate does not.
                unsafe {
                    let raw = std::ptr::from_mut(self.raw.elements_mut());
                    &mut *(std::ptr::slice_from_raw_parts_mut(raw.cast::<()>(), 0) as *mut ArrayRef<T>)
                }
            }
        }

        impl<T> AsMut<ArrayRef<T>> for $type {
            #[inline]
            fn as_mut(&mut self) -> &mut ArrayRef<T> {
                self
            }
        }
    )+};
}

writers!(Array<T>, ViewMut<'_, T>);

impl<T> AsMut<ArrayRef<T>> for ArrayRef<T> {
    fn as_mut(&mut self) -> &mut ArrayRef<T> {
        self
    }
}
