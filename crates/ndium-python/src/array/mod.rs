//! Arrays, and the bases of their class. Their Python methods are in [`methods`](crate::methods).
//!
//! Any number of Python objects can share elements, and write them, so no borrow is ever exclusive.
//! Instead each write goes through [`Array::target`], with inputs from [`Array::apart`].

pub mod object;

use std::ops::Deref;

use ndium_core::layout::{AxisSet, Index};
use ndium_core::{DType, Layout, Operand, Order};
use ndium_ops::{einsum, manipulate};
use ndium_runtime::{DynArray, DynRef, DynView, Target, elementwise};
use pyo3::prelude::*;

use crate::errors::{Result, type_error, value_error};
use crate::gil::{compute, size_of};
use crate::{Object, class, cushion, pending};

/// The operators of `Array`.
#[pyclass(module = "ndium._core", subclass, frozen)]
pub struct Operators;

/// The methods of `Array`.
#[pyclass(module = "ndium._core", extends = Operators, subclass, frozen)]
pub struct ArrayMethods;

/// Elements that Python can reach.
#[derive(Clone)]
pub struct Array {
    view: DynView<'static>,
    access: Access,
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    /// The memory may not be written, or two of the elements coincide.
    Read,
    /// It could be written, but the user has asked otherwise.
    Locked,
    Write,
}

impl Array {
    /// An array of the same elements as `view`.
    ///
    /// # Safety
    /// With `writable`, the memory may be written.
    pub unsafe fn over(view: DynView<'static>, writable: bool) -> Array {
        Array {
            access: if writable && view.layout().is_nested() { Access::Write } else { Access::Read },
            view,
        }
    }

    pub fn read_only(view: DynView<'static>) -> Array {
        Array { view, access: Access::Read }
    }

    /// The same elements, which can be written or not as asked, if that is allowed. `base` owns their memory.
    pub fn with_writable(&self, writable: bool, base: Option<&Array>) -> Option<Array> {
        let could =
            self.access != Access::Read || base.is_some_and(Array::is_writable) && self.layout().is_nested();
        let access = match (could, writable) {
            (true, true) if base.is_none_or(Array::is_writable) || self.is_writable() => Access::Write,
            (_, true) => return None,
            (true, false) => Access::Locked,
            (false, false) => Access::Read,
        };
        Some(Array { view: self.shared(), access })
    }

    /// Whether the memory is from ndium's allocator.
    #[inline]
    pub fn is_own(&self) -> bool {
        self.view.is_own()
    }

    /// The elements of `layout`, whose first is `offset` of them further on.
    ///
    /// # Safety
    /// They are some of these elements, and none is taken twice.
    #[inline(always)]
    pub unsafe fn narrowed(&self, offset: isize, layout: Layout) -> Array {
        let address = self.address().offset(offset * self.dtype().size() as isize);
        // SAFETY: the caller's conditions.
        self.rearranged(unsafe { self.view.sharing(Operand { address, layout, ..*self.operand() }) })
    }

    /// The axes in reverse order.
    #[inline(always)]
    pub fn reversed_axes(&self) -> Array {
        let (shape, strides) = (self.shape(), self.layout().strides());
        let layout = match shape.len() {
            ..=2 => self.layout().transposed(),
            rank => Layout::from_fn(rank, |axis| (shape[rank - 1 - axis], strides[rank - 1 - axis])),
        };
        // SAFETY: they are the same elements.
        unsafe { self.narrowed(0, layout) }
    }

    /// A view that keeps the elements alive.
    #[inline]
    pub fn shared(&self) -> DynView<'static> {
        self.view.clone()
    }

    #[inline]
    pub fn is_writable(&self) -> bool {
        self.access == Access::Write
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
        Array { view, access: self.access }
    }

    /// The right to write the elements.
    ///
    /// # Safety
    /// No input of the job that writes them overlaps them, which [`Array::apart`] sees to. In an element-wise job,
    /// one may be the very same elements, as from [`Array::apart_or_same`].
    #[inline]
    pub unsafe fn target(&self, op: &str) -> Result<Target<'_>> {
        if !self.is_writable() {
            return value_error(format!("{op}: the array is read-only; write to a copy"));
        }
        pending::expect_unread(self)?;
        // SAFETY: that right is given only to distinct elements of writable memory, and the caller keeps inputs apart.
        Ok(unsafe { Target::aliased(&self.view) })
    }

    /// [`Array::target`] with no error, unless some fused function is running.
    ///
    /// # Safety
    /// The same.
    #[inline(always)]
    pub unsafe fn plain_target(&self) -> Option<Target<'_>> {
        // SAFETY: as there.
        (self.is_writable() && pending::is_idle()).then(|| unsafe { Target::aliased(&self.view) })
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
        Array { view: array.into_view(), access: Access::Write }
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
    pub fn into_object(self, py: Python<'_>) -> Result<Object<'_>> {
        Ok(self.into_pyobject(py)?)
    }
}

impl<'py> IntoPyObject<'py> for AsArray {
    type Target = PyAny;
    type Output = Object<'py>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Object<'py>> {
        cushion::expect_whole(py)?;
        class::made(Array::wrapped(py, || Some(self.0)))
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
