//! `x[key]` with integers, slices and None, to read and to write.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use ndium_core::primitive::Map;
use ndium_core::{DType, Layout, with_type};
use ndium_ops::subscripts::{self, Subscript};
use ndium_runtime::devices::CPU;
use ndium_runtime::{diagnostics, short};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyList};

use super::arithmetic::beside;
use super::{Given, creation, given, guarded, inherited};
use crate::Object;
use crate::array::{Array, ArrayMethods};
use crate::class::{Raw, Slot};
use crate::gil::LARGE;
use crate::scalar::host;

/// The most axes that a selection has here.
const MOST_AXES: usize = 8;

/// What the items of a key have chosen so far. Each takes distinct positions along an axis of its own, or adds one of extent 1.
pub(super) struct Selection<'a> {
    x: &'a Array,
    /// The axes of `x` that are left.
    shape: &'a [usize],
    strides: &'a [isize],
    offset: isize,
    rank: usize,
    axes: [MaybeUninit<(usize, isize)>; MOST_AXES],
}

#[inline(always)]
pub(super) fn integer(item: Given<'_>) -> Option<isize> {
    #[inline(never)]
    #[allow(
        clippy::useless_conversion,
        clippy::unnecessary_fallible_conversions,
        reason = "it is for any integer"
    )]
    fn of_scalar(item: Given<'_>) -> Option<i64> {
        let value = host::find(item).or_else(|| host::of_numpy(item))?;
        with_type!(integer, value.dtype(), T => i64::try_from(value.get::<T>()).ok())?
    }
    host::int(item).or_else(|| host::value(item)).or_else(|| of_scalar(item))?.try_into().ok()
}

impl<'a> Selection<'a> {
    #[inline(always)]
    pub fn whole(x: &'a Array) -> Selection<'a> {
        let (shape, strides) = (x.shape(), x.layout().strides());
        Selection { x, shape, strides, offset: 0, rank: 0, axes: [MaybeUninit::uninit(); _] }
    }

    #[inline(always)]
    fn next_axis(&mut self) -> Option<(usize, isize)> {
        Some((*self.shape.split_off_first()?, *self.strides.split_off_first()?))
    }

    #[inline(always)]
    fn keep(&mut self, extent: usize, stride: isize) -> Option<()> {
        self.axes.get_mut(self.rank)?.write((extent, stride));
        self.rank += 1;
        Some(())
    }

    #[inline(always)]
    pub fn at(&mut self, index: isize) -> Option<()> {
        let (extent, stride) = self.next_axis()?;
        let position = if index < 0 { index + extent as isize } else { index };
        ((position as usize) < extent).then(|| self.offset += position * stride)
    }

    #[inline(always)]
    fn slice(&mut self, slice: Given<'_>) -> Option<()> {
        let ((extent, stride), [mut start, mut stop, mut step]) = (self.next_axis()?, [0; 3]);
        // SAFETY: it is a slice. The general path will meet any error again.
        let count = unsafe {
            if ffi::PySlice_Unpack(slice.as_ptr(), &raw mut start, &raw mut stop, &raw mut step) != 0 {
                ffi::PyErr_Clear();
                return None;
            }
            if step == 1 {
                let place = |end: isize| {
                    if end < 0 { (end + extent as isize).max(0) } else { end.min(extent as isize) }
                };
                start = place(start);
                (place(stop) - start).max(0)
            } else {
                ffi::PySlice_AdjustIndices(extent as isize, &raw mut start, &raw mut stop, step)
            }
        };
        self.offset += if count > 0 { start * stride } else { 0 };
        self.keep(count as usize, if count > 1 { step * stride } else { stride })
    }

    #[inline(always)]
    fn take(&mut self, item: Given<'_>) -> Option<()> {
        if item.get_type_ptr() == &raw mut ffi::PySlice_Type {
            self.slice(item)
        } else if let Some(index) = integer(item) {
            self.at(index)
        } else {
            item.is_none().then(|| self.keep(1, 0))?
        }
    }

    #[inline(always)]
    fn take_all(&mut self, key: Given<'_>) -> Option<()> {
        if key.get_type_ptr() != &raw mut ffi::PyTuple_Type {
            return self.take(key);
        }
        // SAFETY: it is a tuple, which keeps its items alive.
        let (len, item) =
            unsafe { (ffi::Py_SIZE(key.as_ptr()), |i| given(ffi::PyTuple_GetItem(key.as_ptr(), i))) };
        for i in 0..len {
            if self.take(item(i)).is_none() {
                return item(i)
                    .is_exact_instance_of::<PyEllipsis>()
                    .then(|| self.take_last((i + 1..len).map(item)))?;
            }
        }
        Some(())
    }

    /// Takes the `items` that follow an ellipsis, unless they leave no axis.
    #[inline(never)]
    fn take_last<'b>(&mut self, mut items: impl Iterator<Item = Given<'b>> + Clone) -> Option<()> {
        for _ in 0..self.shape.len().checked_sub(items.clone().filter(|item| !item.is_none()).count())? {
            self.next_axis().and_then(|(extent, stride)| self.keep(extent, stride))?;
        }
        items.try_for_each(|item| self.take(item)).filter(|()| self.rank > 0)
    }

    /// Where the element is, if just one has been chosen.
    #[inline(always)]
    fn element(&self) -> Option<*mut u8> {
        (self.rank == 0 && self.shape.is_empty())
            .then(|| self.x.address().offset(self.offset * self.x.dtype().size() as isize).0)
    }

    #[inline(always)]
    fn view(&mut self) -> Option<Array> {
        while let Some((extent, stride)) = self.next_axis() {
            self.keep(extent, stride)?;
        }
        // SAFETY: `keep` has written so many.
        let axis = |i: usize| unsafe { self.axes[i].assume_init() };
        let layout = match self.rank {
            1 => Layout::fixed([axis(0).0], [axis(0).1]),
            2 => Layout::fixed([axis(0).0, axis(1).0], [axis(0).1, axis(1).1]),
            rank => Layout::from_fn(rank, axis),
        };
        // SAFETY: that is what a selection is. An empty one stays at the start, since there may be no memory to point into.
        Some(unsafe { self.x.narrowed(if layout.is_empty() { 0 } else { self.offset }, layout) })
    }

    /// The scalar or the view.
    #[inline(always)]
    pub fn read<'py>(&mut self, py: Python<'py>) -> Option<Object<'py>> {
        match self.element() {
            Some(address) => {
                // SAFETY: it is an element of a host array.
                (self.x.device() == CPU).then(|| unsafe { host::read(py, self.x.dtype(), address) })?
            }
            None => Array::wrapped(
                py,
                #[inline(always)]
                || self.view(),
            ),
        }
    }

    #[inline(always)]
    fn write(&mut self, value: Given<'_>) -> Option<()> {
        let (x, Some(address)) = (self.x, self.element()) else { return assign(&self.view()?, value) };
        // SAFETY: the value is no array. The address is that of an element of a host array that may be written.
        unsafe {
            x.plain_target().filter(|_| x.device() == CPU && !diagnostics::is_on())?;
            with_type!(x.dtype(), T => address.cast::<T>().write(host::number(value)?));
        }
        Some(())
    }
}

#[inline(always)]
fn assign(view: &Array, value: Given<'_>) -> Option<()> {
    // SAFETY: the only input is the value, and nothing is written unless that is apart from the view.
    let target = unsafe { view.plain_target() }?;
    match Array::at(value) {
        // `x[key] += y` ends by assigning the view to itself.
        Some(values) if values.is(view) => Some(()),
        _ if view.layout().len() >= LARGE => None,
        Some(values) if values.dtype() != view.dtype() || values.may_overlap(view) => None,
        Some(values) => short::unplanned_into(Map::Cast(view.dtype()), &[values], target),
        None => short::unplanned_into(Map::Fill(&beside(view, value)?), &[], target),
    }
}

/// `x[key]` for a vector of positions, or a mask.
#[inline(never)]
fn gathered<'a>(x: &Array, key: Given<'a>) -> Option<Object<'a>> {
    let py = key.py();
    let Some(key) = Array::at(key) else {
        let positions = creation::listed::<i64>(key, &[key.cast_exact::<PyList>().ok()?.len()])?;
        return Array::wrapped(py, || short::take(x, &positions).map(Array::from));
    };
    let is_mask = key.dtype() == DType::Bool
        && x.device() == CPU
        && (1..LARGE).contains(&x.layout().len())
        && key.layout().rank() > 0;
    let result = if is_mask {
        guarded(|| subscripts::get(x, &[Subscript::Array(key)]).ok())
    } else {
        short::take(x, key)
    };
    Array::wrapped(py, || result.map(Array::from))
}

unsafe extern "C" fn get(x: Raw, key: Raw) -> Raw {
    #[inline(always)]
    fn quickly<'a>(x: Given<'a>, key: Given<'a>) -> Option<Object<'a>> {
        let mut selection = Selection::whole(Array::at(x)?);
        match selection.take_all(key) {
            Some(()) => selection.read(key.py()),
            None => gathered(Array::at(x)?, key),
        }
    }
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<ArrayMethods, ffi::binaryfunc>(ffi::Py_mp_subscript)(x, key);
        quickly(given(x), given(key)).map_or_else(general, Bound::into_ptr)
    }
}

unsafe extern "C" fn set(x: Raw, key: Raw, value: Raw) -> c_int {
    #[inline(always)]
    fn quickly(x: Given<'_>, key: Given<'_>, value: Given<'_>) -> Option<()> {
        let mut selection = Selection::whole(Array::at(x)?);
        selection.take_all(key)?;
        selection.write(value)
    }
    // SAFETY: this is that slot. It has no value for `del`.
    unsafe {
        if !value.is_null() && quickly(given(x), given(key), given(value)).is_some() {
            return 0;
        }
        inherited::<ArrayMethods, ffi::objobjargproc>(ffi::Py_mp_ass_subscript)(x, key, value)
    }
}

unsafe extern "C" fn length(x: Raw) -> isize {
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<ArrayMethods, ffi::lenfunc>(ffi::Py_mp_length)(x);
        Array::at(given(x)).and_then(|x| x.shape().first()).map_or_else(general, |&len| len as isize)
    }
}

pub fn slots() -> Vec<Slot> {
    vec![
        (ffi::Py_mp_length, length as *mut c_void),
        (ffi::Py_sq_length, length as *mut c_void),
        (ffi::Py_mp_subscript, get as *mut c_void),
        (ffi::Py_mp_ass_subscript, set as *mut c_void),
    ]
}
