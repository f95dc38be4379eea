//! The array that owns its elements.

use std::marker::PhantomData;

use ndium_runtime::{DynArray, transfer};

use crate::{ArrayRef, Device, Element, OrPanic, Result};

/// An array that owns its elements. `clone` copies them.
///
/// Its reading methods are those of [`ArrayRef`].
///
/// Operators are eager and broadcast, and an owned operand gives its memory to the result:
///
/// ```
/// use ndium::array;
///
/// let (a, row) = (array![[1.0, 2.0], [3.0, 4.0]], array![10.0, 20.0]);
/// let mut b = 2.0 * (&a + &row) - 1.0; // one allocation
/// b /= &row;
/// assert_eq!(b, array![[2.1, 2.15], [2.5, 2.35]]);
/// ```
#[repr(transparent)]
pub struct Array<T> {
    pub(crate) raw: DynArray,
    element: PhantomData<T>,
}

impl<T: Element> Array<T> {
    #[inline(always)]
    pub(crate) fn wrap(raw: DynArray) -> Array<T> {
        debug_assert_eq!(raw.dtype(), T::DTYPE);
        Array { raw, element: PhantomData }
    }

    /// The elements in logical C order. An array from [`from_vec`](Self::from_vec) gives its vector back.
    #[doc(alias("into_raw_vec", "into_raw_vec_and_offset"))]
    #[track_caller]
    pub fn into_vec(self) -> Vec<T> {
        self.raw.into_vec().or_panic()
    }

    /// The array on `device`, copied only if it is elsewhere.
    pub fn into_device(self, device: Device) -> Result<Array<T>> {
        transfer::into_device(self.raw, device.into()).map(Array::wrap)
    }
}

impl<T: Element> Clone for Array<T> {
    #[inline]
    #[track_caller]
    fn clone(&self) -> Array<T> {
        ArrayRef::to_owned(self)
    }
}
