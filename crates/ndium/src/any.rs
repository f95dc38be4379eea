//! The array of unknown element type.

use std::fmt;

use ndium_runtime::{DynArray, elementwise};

use crate::{Array, DType, Device, Element, OrPanic, Result};

/// An array whose element type is known only at run time, as it is for one read from a file.
///
/// ```
/// use ndium::{AnyArray, DType, array};
///
/// let any = AnyArray::from(array![1u8, 2]);
/// assert_eq!((any.dtype(), any.shape()), (DType::U8, &[2][..]));
/// assert_eq!(any.cast::<f32>(), array![1.0, 2.0]);
/// assert_eq!(any.downcast::<u8>()?, array![1, 2]);
/// # Ok::<(), ndium::Error>(())
/// ```
pub struct AnyArray(pub(crate) DynArray);

impl AnyArray {
    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.0.dtype()
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        self.0.shape()
    }

    /// Where the elements are.
    pub fn device(&self) -> Device {
        self.0.device().into()
    }

    /// A copy with elements of `T`, converted as by [`ArrayRef::cast`](crate::ArrayRef::cast).
    #[track_caller]
    pub fn cast<T: Element>(&self) -> Array<T> {
        Array::wrap(elementwise::cast(&self.0, T::DTYPE).or_panic())
    }

    /// The array itself, or an error that names both types if its elements are not `T`.
    pub fn downcast<T: Element>(self) -> Result<Array<T>> {
        self.0.operand().expect_type("downcast", T::DTYPE)?;
        Ok(Array::wrap(self.0))
    }
}

impl<T: Element> From<Array<T>> for AnyArray {
    fn from(array: Array<T>) -> AnyArray {
        AnyArray(array.raw)
    }
}

impl Clone for AnyArray {
    #[track_caller]
    fn clone(&self) -> AnyArray {
        AnyArray(elementwise::copy(&self.0).or_panic())
    }
}

impl fmt::Display for AnyArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&*self.0, f)
    }
}

impl fmt::Debug for AnyArray {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&*self.0, f)
    }
}
