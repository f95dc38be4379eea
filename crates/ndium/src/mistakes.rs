//! The panics of methods that are inlined.
//!
//! Each takes copies of what it reports. Lending it a view would keep that view in memory on every path, and would make each
//! store in the caller's loop reload it.

use ndium_core::layout::{Snapshot, wrap};
use ndium_core::{Device, Layout};
use ndium_runtime::devices::{CPU, expect_host};

use crate::{ArrayRef, Element, Error, Position, fail};

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn misshapen(op: &'static str, problem: &str, layout: Snapshot<'_>) -> ! {
    fail(Error::shape(op, problem, &[layout.shape()]))
}

#[cold]
#[inline(never)]
#[track_caller]
pub(crate) fn out_of_range(op: &'static str, position: i128, axis: usize, layout: Snapshot<'_>) -> ! {
    fail(Error::index(op, position, axis, layout.shape()))
}

#[cold]
#[inline(never)]
#[track_caller]
fn no_such_axis(op: &'static str, axis: i128, layout: Snapshot<'_>) -> ! {
    fail(Error::axis(op, axis, layout.shape()))
}

#[cold]
#[inline(never)]
#[track_caller]
fn not_on_host(op: &'static str, device: Device) -> ! {
    fail(expect_host(op, device).expect_err("the device is not the host"))
}

/// The axis that `axis` names.
#[inline(always)]
#[track_caller]
pub(crate) fn expect_axis(op: &'static str, axis: impl Position, layout: &Layout) -> usize {
    match wrap(axis.widen(), layout.rank()) {
        Some(found) if found < layout.rank() => found,
        _ => no_such_axis(op, axis.widen(), layout.snapshot()),
    }
}

/// The shape and the strides of a matrix.
#[inline(always)]
#[track_caller]
pub(crate) fn expect_matrix(op: &'static str, layout: &Layout) -> ([usize; 2], [isize; 2]) {
    match layout.as_fixed() {
        Some(matrix) => matrix,
        None => misshapen(op, "the array must have two axes", layout.snapshot()),
    }
}

impl<T: Element> ArrayRef<T> {
    /// The address of the first element, on whatever device.
    #[inline(always)]
    pub(crate) fn first_address(&self) -> *mut T {
        self.raw.address().0.cast()
    }

    /// That address, which must be on the host.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn on_host(&self, op: &'static str) -> *mut T {
        if self.raw.device() != CPU {
            not_on_host(op, self.raw.device());
        }
        self.first_address()
    }
}
