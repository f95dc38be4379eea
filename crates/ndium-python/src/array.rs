//! The array class, and its base. Their Python methods are in [`methods`](crate::methods).
//!
//! Any number of Python objects can share elements, and write them, so no borrow is ever exclusive.
//! Instead each write goes through [`Array::target`], with inputs from [`Array::apart`].

use std::ops::Deref;

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Order};
use ndium_ops::{einsum, manipulate};
use ndium_runtime::{DynArray, DynRef, DynView, Target, elementwise};
use pyo3::prelude::*;

use crate::errors::{Result, type_error, value_error};
use crate::gil::{compute, size_of};
use crate::{cushion, pending};

/// The operators of `Array`.
#[pyclass(module = "ndium._core", subclass, frozen)]
pub struct Operators;

/// An n-dimensional array. Make one with `asarray`, `zeros`, `arange` and the like.
///
/// Slices and changes of shape are views that write through, as in NumPy.
#[pyclass(module = "ndium", extends = Operators, frozen, weakref)]
#[derive(Clone)]
pub struct Array {
    view: DynView<'static>,
    /// Whether the memory may be written, and no two of the elements coincide.
    writable: bool,
}

impl Array {
    /// An array of the same elements as `view`.
    ///
    /// # Safety
    /// With `writable`, the memory may be written.
    pub unsafe fn over(view: DynView<'static>, writable: bool) -> Array {
        Array { writable: writable && view.layout().is_nested(), view }
    }

    pub fn read_only(view: DynView<'static>) -> Array {
        Array { view, writable: false }
    }

    /// A view that keeps the elements alive.
    #[inline]
    pub fn shared(&self) -> DynView<'static> {
        self.view.clone()
    }

    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// The views of `count` pieces along `axis`.
    pub fn split(&self, axis: i128, count: usize) -> Result<impl Iterator<Item = Array>> {
        Ok(manipulate::split(self.shared(), axis, count)?.into_iter().map(|piece| self.rearranged(piece)))
    }

    /// The view that `einsum` of this array alone is, if it sums nothing.
    pub fn einsum_view(&self, subscripts: &str) -> Result<Option<Array>> {
        Ok(einsum::view(subscripts, self.shared())?.map(|view| self.rearranged(view)))
    }

    /// `view` has some of the same elements and repeats none. This is private, since it passes on the right to write.
    #[inline]
    fn rearranged(&self, view: DynView<'static>) -> Array {
        Array { view, writable: self.writable }
    }

    /// The right to write the elements.
    ///
    /// # Safety
    /// No input of the job that writes them overlaps them, which [`Array::apart`] sees to. In an element-wise job,
    /// one may be the very same elements, as from [`Array::apart_or_same`].
    #[inline]
    pub unsafe fn target(&self, op: &str) -> Result<Target<'_>> {
        if !self.writable {
            return value_error(format!("{op}: the array is read-only; write to a copy"));
        }
        pending::expect_unread(self)?;
        // SAFETY: `writable` is set only for distinct elements of writable memory, and the caller keeps inputs apart.
        Ok(unsafe { Target::aliased(&self.view) })
    }

    /// These elements, or a copy if writing `output` could change them.
    #[inline]
    pub fn apart(&self, py: Python<'_>, output: &DynRef) -> Result<Array> {
        if self.may_overlap(output) { self.copied(py) } else { Ok(self.clone()) }
    }

    /// [`Array::apart`] for an element-wise job, which may read each element just before it writes it.
    #[inline]
    pub fn apart_or_same(&self, py: Python<'_>, output: &DynRef) -> Result<Array> {
        if self.is(output) { Ok(self.clone()) } else { self.apart(py, output) }
    }

    pub fn copied(&self, py: Python<'_>) -> Result<Array> {
        compute(py, size_of(self), || elementwise::copy(self)).map(Array::from)
    }

    /// The elements as a `dtype`, copied only if they are of another.
    #[inline]
    pub fn converted(self, py: Python<'_>, dtype: DType) -> Result<Array> {
        if self.dtype() == dtype {
            return Ok(self);
        }
        compute(py, size_of(&self), || elementwise::cast(&self, dtype)).map(Array::from)
    }
}

/// The views that repeat no element, and so can be written if the array can.
macro_rules! views {
    ($($name:ident($($argument:ident: $type:ty),+);)+) => {
        impl Array {$(
            #[inline]
            pub fn $name(&self, $($argument: $type),+) -> ndium_core::Result<Array> {
                Ok(self.rearranged(self.shared().$name($($argument),+)?))
            }
        )+}
    };
}

views! {
    slice(indices: &[Index]);
    slice_axis(op: &'static str, axis: i128, index: Index);
    reshape(shape: &[usize]);
    permute(order: &[i128]);
    swap_axes(a: i128, b: i128);
    move_axes(sources: &[i128], destinations: &[i128]);
    expand_dims(axis: i128);
    squeeze(axes: AxisSet);
    flip(axes: AxisSet);
    rot90(turns: i128, axes: [i128; 2]);
    part(imaginary: bool);
}

/// What `len` gives for an array of `shape`.
pub fn length_of(shape: &[usize]) -> Result<usize> {
    shape.first().map_or_else(|| type_error("an array with no axes has no length"), |&extent| Ok(extent))
}

/// A shape as Python writes a tuple.
pub fn tuple_text(shape: &[usize]) -> String {
    let extents: Vec<_> = shape.iter().map(usize::to_string).collect();
    format!("({}{})", extents.join(", "), if shape.len() == 1 { "," } else { "" })
}

impl From<DynArray> for Array {
    #[inline]
    fn from(array: DynArray) -> Array {
        Array { view: array.into_view(), writable: true }
    }
}

impl Deref for Array {
    type Target = DynRef;

    #[inline]
    fn deref(&self) -> &DynRef {
        &self.view
    }
}

/// A result that is an array even with no axes: a view, or what is made to be written.
pub struct AsArray(pub Array);

impl AsArray {
    #[inline]
    pub fn into_object(self, py: Python<'_>) -> Result<Bound<'_, PyAny>> {
        Ok(self.into_pyobject(py)?.into_any())
    }
}

impl<'py> IntoPyObject<'py> for AsArray {
    type Target = Array;
    type Output = Bound<'py, Array>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        cushion::expect_whole(py)?;
        Bound::new(py, PyClassInitializer::from(Operators).add_subclass(self.0))
    }
}

/// "C" or "F".
pub fn order_named(name: &str) -> Result<Order> {
    match name {
        "C" => Ok(Order::C),
        "F" => Ok(Order::F),
        _ => value_error(format!("the order must be 'C' or 'F', not '{name}'")),
    }
}
