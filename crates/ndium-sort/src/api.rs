//! The entry points. They are not generic, so every kernel is compiled in this crate.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use half::{bf16, f16};
use ndium_host::shortage::OutOfMemory;
use ndium_host::view::StridedMut;
use num_complex::Complex;

use crate::order::Bool;
use crate::{counting, rows, values};

/// A type of element. Zeros of either sign are equal, and all NaNs are equal and above the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "they are what their names say")]
pub enum Element {
    /// A byte that is true unless it is 0.
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    Bf16,
    F32,
    F64,
    /// Ordered by the real part and then the imaginary one, with any that holds a NaN above the rest.
    ComplexF32,
    ComplexF64,
}

/// Consecutive elements.
#[derive(Clone, Copy, Debug)]
pub struct Elements {
    /// Their type.
    pub element: Element,
    /// The first of them, aligned.
    pub start: *const u8,
    /// How many there are.
    pub len: usize,
}

/// Evaluates an expression with `$x` as a slice of its own type. Complex types may have another one.
macro_rules! typed {
    ($x:ident => $body:expr) => { typed!($x => $body, complex => $body) };
    ($x:ident => $real:expr, complex => $complex:expr) => {
        typed!(@ $x,
            Bool Bool => $real, I8 i8 => $real, I16 i16 => $real, I32 i32 => $real, I64 i64 => $real,
            U8 u8 => $real, U16 u16 => $real, U32 u32 => $real, U64 u64 => $real,
            F16 f16 => $real, Bf16 bf16 => $real, F32 f32 => $real, F64 f64 => $real,
            ComplexF32 Complex<f32> => $complex, ComplexF64 Complex<f64> => $complex)
    };
    (@ $x:ident, $($variant:ident $type:ty => $body:expr),+) => {
        match $x.element {
            $(Element::$variant => {
                let $x = from_raw_parts($x.start.cast::<$type>(), $x.len);
                $body
            })+
        }
    };
}

/// Calls `work` with a few whole rows of `len` at a time, and their part of `to`.
#[inline(always)]
fn for_each_block<T: Sync, U: Send + Sync>(
    from: &[T],
    to: &mut [U],
    len: usize,
    work: &(impl Fn(&[T], &mut [U]) -> Result<(), OutOfMemory> + Sync),
) -> Result<(), OutOfMemory> {
    let to = StridedMut::from(&mut to[..from.len()]);
    rows::for_each_block(from.len(), len, &|block| {
        // SAFETY: the blocks are disjoint parts of `to`, which stays borrowed uniquely.
        work(&from[block.clone()], unsafe {
            from_raw_parts_mut(to.alias().part(block.clone()).as_mut_ptr(), block.len())
        })
    })
}

/// Sorts each row of `len` elements into `to`, stably. Elements keep their bits.
///
/// If there are `ranks`, which ascend, the elements between those positions may be left in any order.
///
/// # Safety
/// `x` is readable and a whole number of rows, and `len` is not 0. `to` has room for as many elements,
/// is aligned to 8 bytes, and is used by nothing else.
pub unsafe fn sort(
    x: Elements,
    len: usize,
    descending: bool,
    ranks: &[usize],
    to: *mut u8,
) -> Result<(), OutOfMemory> {
    // SAFETY: the caller vouches for `x`, and for as many elements at `to`. A complex number is a multiple of 8
    // bytes, so each block is aligned.
    unsafe {
        typed!(x => for_each_block(x, from_raw_parts_mut(to.cast(), x.len()), len, &|from, to| {
            values::sort(from, to, len, descending, ranks)
        }), complex => for_each_block(x, from_raw_parts_mut(to.cast(), x.len()), len, &|from, to| {
            values::sort_by_indices(from, to, len, descending);
            Ok(())
        }))
    }
}

/// Writes, for each row of `len` elements, the indices in it that [`sort`] takes its elements from.
///
/// # Safety
/// `x` is readable and a whole number of rows, and `len` is not 0. `to` has room for an index for each element,
/// and is used by nothing else.
pub unsafe fn argsort(
    x: Elements,
    len: usize,
    descending: bool,
    ranks: &[usize],
    to: *mut i64,
) -> Result<(), OutOfMemory> {
    // SAFETY: the caller vouches for `x`, and for as many indices at `to`.
    unsafe {
        let to = from_raw_parts_mut(to.cast(), x.len);
        typed!(x => for_each_block(x, to, len, &|from, to| {
            if counting::suits_indices(from, len) {
                return counting::argsort(from, to, len, descending);
            }
            crate::argsort::rows(&from, to, len, descending, ranks);
            Ok(())
        }), complex => for_each_block(x, to, len, &|from, to| {
            crate::argsort::rows(&from, to, len, descending, ranks);
            Ok(())
        }))
    }
}

/// Writes, for each of `count` values, how many of `sorted` are below it, or with `right` not above it.
///
/// # Safety
/// `sorted` is readable, and so are the values, which have its type. `to` has room for the results, and
/// is used by nothing else.
pub unsafe fn search(sorted: Elements, values: *const u8, count: usize, right: bool, to: *mut i64) {
    // SAFETY: the caller vouches for `sorted`, for `count` values of its type, and for as many results at `to`.
    unsafe {
        let to = from_raw_parts_mut(to.cast(), count);
        typed!(sorted => crate::search::indices(sorted, from_raw_parts(values.cast(), count), right, to))
    }
}

/// Writes, for each of `count` values, whether it equals one of `sorted`. NaN equals nothing.
///
/// # Safety
/// As for [`search`].
pub unsafe fn contains(sorted: Elements, values: *const u8, count: usize, to: *mut bool) {
    // SAFETY: the caller vouches for `sorted`, for `count` values of its type, and for as many results at `to`.
    unsafe {
        let to = from_raw_parts_mut(to.cast(), count);
        typed!(sorted => crate::search::contains(sorted, from_raw_parts(values.cast(), count), to))
    }
}
