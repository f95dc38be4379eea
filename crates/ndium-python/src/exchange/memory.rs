//! Arrays over bytes that something else laid out.

use std::panic::AssertUnwindSafe;

use ndium_core::layout::PerAxis;
use ndium_core::{Address, DType, Device, Layout, Order};
use ndium_ops::create;
use ndium_runtime::{Arg, DynArray, DynView, elementwise};
use pyo3::prelude::*;

use super::Origin;
use super::owner::Owner;
use crate::array::{Array, AsArray, tuple_text};
use crate::dtype::Type;
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::type_names::name_of;

const OP: &str = "asarray";

/// Elements as their owner describes them.
pub struct Foreign {
    pub device: Device,
    pub address: Address,
    pub dtype: DType,
    pub shape: PerAxis<usize>,
    /// In bytes. Without them, the elements are in C order.
    pub strides: Option<PerAxis<isize>>,
    pub writable: bool,
    /// Whether each number has its bytes in the other order than the host's.
    pub swapped: bool,
}

impl Foreign {
    /// An array over the elements, or a copy if they are misaligned or swapped.
    ///
    /// # Safety
    /// The description is true until `owner` is dropped.
    pub unsafe fn adopt(self, py: Python<'_>, owner: impl Send + Sync + 'static) -> Result<(Array, Origin)> {
        let (dense, size) = (Layout::dense(OP, &self.shape, Order::C)?, self.dtype.size() as isize);
        if self.address.0.is_null() && !dense.is_empty() {
            return value_error("the object describes elements, but gives a null address for them");
        }
        let strides = self
            .strides
            .clone()
            .unwrap_or_else(|| dense.strides().iter().map(|stride| stride * size).collect());
        let is_whole = |(&extent, &stride): (&usize, &isize)| extent == 1 || stride % size == 0;
        let is_usable = self.address.0.addr().is_multiple_of(self.dtype.real().size())
            && self.shape.iter().zip(&strides).all(is_whole)
            && !self.swapped;
        if !is_usable && !dense.is_empty() {
            // SAFETY: the description is true while `owner` lives, which is until this returns, and `strides` are its.
            let copy =
                compute(py, gil::size_on(self.device, dense.len()), || unsafe { self.bytewise(&strides) })?;
            return Ok((copy.into(), Origin::Copied));
        }
        let (address, layout) = match dense.is_empty() {
            true => (Address::NOWHERE, dense),
            false => (
                self.address,
                Layout::strided(
                    OP,
                    &self.shape,
                    &strides.iter().map(|stride| stride / size).collect::<PerAxis<_>>(),
                )?,
            ),
        };
        // SAFETY: the caller vouches for the memory and `writable` while `owner` lives, and the view holds that.
        // Elements that are not aligned have been copied above.
        let array = unsafe {
            Array::over(
                DynView::foreign(
                    self.device,
                    address,
                    self.dtype,
                    layout,
                    AssertUnwindSafe(Owner::new(owner)),
                ),
                self.writable,
            )
        };
        Ok((array, Origin::Shared))
    }

    /// Copies the elements as an array of bytes, which has one more axis for the parts of an element and one
    /// for the bytes of a part. Running backwards along the last swaps them.
    ///
    /// # Safety
    /// The description, with these `strides`, is true until this returns.
    unsafe fn bytewise(&self, strides: &[isize]) -> ndium_core::Result<DynArray> {
        let part = self.dtype.real().size();
        let (first, step) = if self.swapped { (part as isize - 1, -1) } else { (0, 1) };
        let inner = [(self.dtype.size() / part, part as isize), (part, step)];
        let axes = self.shape.iter().copied().zip(strides.iter().copied()).chain(inner);
        let (shape, strides): (PerAxis<_>, PerAxis<_>) = axes.filter(|axis| axis.0 != 1).unzip();
        let (from, to) = (Layout::strided(OP, &shape, &strides)?, Layout::dense(OP, &shape, Order::C)?);
        let copy = create::zeros(OP, self.device, &self.shape, self.dtype)?;
        // SAFETY: `from` is the bytes that the caller vouches for. `to` is those of a new array, so it is writable,
        // dense, and apart from them.
        unsafe {
            let from = DynView::foreign(self.device, self.address.offset(first), DType::U8, from, ());
            let to = DynView::foreign(self.device, copy.address(), DType::U8, to, ());
            elementwise::assign(ndium_runtime::Target::aliased(&to), Arg::Array(&from))?;
        }
        Ok(copy)
    }
}

/// The bytes of `x` as elements of another type. If that has another size, the last axis must be contiguous, and is rescaled.
#[pyfunction]
pub fn reinterpret(py: Python<'_>, x: Array, dtype: Type) -> Result<AsArray> {
    let (Type(dtype), own) = (dtype, x.dtype().size());
    let mut shape = PerAxis::from(x.shape());
    let mut strides: PerAxis<_> = x.layout().strides().iter().map(|stride| stride * own as isize).collect();
    match (shape.last_mut(), strides.last_mut()) {
        _ if dtype.size() == own => {}
        (Some(extent), Some(stride))
            if (*stride == own as isize || *extent == 1 || x.layout().is_empty())
                && (*extent * own).is_multiple_of(dtype.size()) =>
        {
            (*extent, *stride) = (*extent * own / dtype.size(), dtype.size() as isize);
        }
        _ => {
            let (shape, own, name) = (tuple_text(x.shape()), name_of(x.dtype()), name_of(dtype));
            return value_error(format!(
                "view: shape {shape} of {own} is not contiguous rows of whole {name}"
            ));
        }
    }
    let (device, address, writable) = (x.device(), x.address(), x.is_writable());
    // The result does not know that it is of the same memory, so whatever it is lent to counts as having `x`.
    let loan = crate::pending::lend(py, &x.shared())?;
    // SAFETY: the description is of the bytes of `x`, with its right to write, and the loan keeps them alive.
    let (view, origin) = unsafe {
        Foreign { device, address, dtype, shape, strides: Some(strides), writable, swapped: false }
            .adopt(py, loan)?
    };
    // Misaligned elements are copied, and a write to those would be lost.
    Ok(AsArray(if origin == Origin::Shared { view } else { Array::read_only(view.shared()) }))
}
