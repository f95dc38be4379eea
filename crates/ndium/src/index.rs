//! References to the elements of host arrays.
//!
//! These rest on the invariants in `ndium_ops::array`, and on the element type being `T`.

use std::ops::{Index, IndexMut};

use ndium_core::layout::MAX_RANK;
use ndium_runtime::DynRef;
use ndium_runtime::devices::{CPU, expect_host};

use crate::write::impl_writable;
use crate::{Array, ArrayRef, Coordinates, Element, Error, OrPanic, Order, ViewMut};

/// The element at `index`, if there is one and the host can reach it.
#[inline(always)]
fn locate<T>(x: &DynRef, index: &[usize]) -> Option<*mut T> {
    let (on_host, first) = (x.device() == CPU, x.address().0.cast::<T>());
    x.layout().offset_of(index).filter(|_| on_host).map(|offset| first.wrapping_offset(offset))
}

/// The element at `index`, or a panic that says why there is none.
///
/// It is written so that a caller's loop vectorises. Each test has an exit of its own, as a slice's does.
/// The exits get copies, since lending them the layout would make every store in the loop reload it.
#[inline(always)]
#[track_caller]
fn expect<T>(x: &DynRef, index: &[usize]) -> *mut T {
    if x.device() != CPU {
        not_on_host(x.device());
    }
    let Some((shape, strides)) = x.layout().with_rank(index.len()) else {
        wrong_rank(index.len(), Copied::of(x.shape()));
    };
    let mut element = x.address().0.cast::<T>();
    for axis in 0..index.len() {
        if index[axis] >= shape[axis] {
            out_of_range(index[axis], axis, Copied::of(shape));
        }
        element = element.wrapping_offset(index[axis] as isize * strides[axis]);
    }
    element
}

const OP: &str = "indexing";

/// A shape copied without a call, which the optimiser would have to assume keeps its argument.
struct Copied {
    values: [usize; MAX_RANK],
    len: usize,
}

impl Copied {
    #[inline(always)]
    fn of(list: &[usize]) -> Copied {
        let mut copy = Copied { values: [0; _], len: 0 };
        while copy.len < list.len() && copy.len < MAX_RANK {
            copy.values[copy.len] = list[copy.len];
            copy.len += 1;
        }
        copy
    }
}

#[cold]
#[inline(never)]
#[track_caller]
fn wrong_rank(given: usize, shape: Copied) -> ! {
    let problem = format!("the index must have one position per axis, not {given}");
    crate::fail(Error::shape(OP, problem, &[&shape.values[..shape.len]]))
}

#[cold]
#[inline(never)]
#[track_caller]
fn out_of_range(position: usize, axis: usize, shape: Copied) -> ! {
    crate::fail(Error::index(OP, position as i128, axis, &shape.values[..shape.len]))
}

#[cold]
#[inline(never)]
#[track_caller]
fn not_on_host(device: ndium_core::Device) -> ! {
    crate::fail(expect_host(OP, device).expect_err("the device is not the host"))
}

/// The elements as one slice, if they are that on the host.
#[inline]
fn whole<T>(x: &DynRef) -> Option<*mut [T]> {
    let is_slice = x.device() == CPU && x.layout().is_contiguous(Order::C);
    is_slice.then(|| std::ptr::slice_from_raw_parts_mut(x.address().0.cast(), x.layout().len()))
}

impl<T: Element> ArrayRef<T> {
    /// The element at `index`, or `None` if that is out of range. `a[index]` panics instead.
    ///
    /// ```
    /// let a = ndium::array![[1, 2], [3, 4]];
    /// assert_eq!((a[[1, 0]], a.get([1, 0]), a.get([2, 0])), (3, Some(&3), None));
    /// ```
    ///
    /// # Panics
    /// If the array is not on the CPU.
    #[inline]
    #[track_caller]
    pub fn get(&self, index: impl Coordinates) -> Option<&T> {
        self.raw.host_address("get").or_panic();
        // SAFETY: the element exists, and is not written while `self` is borrowed.
        locate::<T>(&self.raw, index.extents()).map(|element| unsafe { &*element })
    }

    /// The elements as a slice, if they are on the CPU and contiguous in C order.
    #[inline]
    pub fn as_slice(&self) -> Option<&[T]> {
        // SAFETY: as in `get`.
        whole::<T>(&self.raw).map(|elements| unsafe { &*elements })
    }
}

impl_writable! {
    /// [`get`](ArrayRef::get), to write.
    #[inline]
    #[track_caller]
    pub fn get_mut(&mut self, index: impl Coordinates) -> Option<&mut T> {
        self.raw.host_address("get_mut").or_panic();
        // SAFETY: the element exists, and only `self` can reach it.
        locate::<T>(&self.raw, index.extents()).map(|element| unsafe { &mut *element })
    }

    /// [`as_slice`](ArrayRef::as_slice), to write.
    #[inline]
    pub fn as_slice_mut(&mut self) -> Option<&mut [T]> {
        // SAFETY: as in `get_mut`.
        whole::<T>(&self.raw).map(|elements| unsafe { &mut *elements })
    }
}

macro_rules! indexable {
    (read: $($type:ty),+) => {$(
        impl<T: Element, I: Coordinates> Index<I> for $type {
            type Output = T;

            #[inline(always)]
            #[track_caller]
            fn index(&self, index: I) -> &T {
                let element = expect::<T>(&self.raw, index.extents());
                // SAFETY: as in `get`.
                unsafe { &*element }
            }
        }
    )+};
    (write: $($type:ty),+) => {$(
        impl<T: Element, I: Coordinates> IndexMut<I> for $type {
            #[inline(always)]
            #[track_caller]
            fn index_mut(&mut self, index: I) -> &mut T {
                let element = expect::<T>(&self.raw, index.extents());
                // SAFETY: as in `get_mut`.
                unsafe { &mut *element }
            }
        }
    )+};
}

indexable!(read: ArrayRef<T>, Array<T>, ViewMut<'_, T>);
indexable!(write: Array<T>, ViewMut<'_, T>);
