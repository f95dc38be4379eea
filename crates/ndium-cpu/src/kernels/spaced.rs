//! The commonest element-wise loops, for vectors whose elements are apart.
//!
//! Such a loop is bound by its loads and stores, so it takes one element at a time and serves every SIMD level.

use ndium_core::{DType, Native, Op, with_type};

use super::inline::{self, Row};
use super::table::{unsigned, with_word};

/// Where a vector starts, and the bytes from each element to the next.
pub type Lane = (*mut u8, isize);

/// A loop over so many elements of an output and two arguments. The output overlaps an argument only if it is that argument.
pub type Spaced = unsafe fn([Lane; 3], usize);

/// # Safety
/// The conditions of [`Spaced`], for elements with the size of `T`.
#[inline(always)]
unsafe fn run<T>([out, a, b]: [Lane; 3], len: usize, function: impl Fn(T, T) -> T) {
    for i in 0..len as isize {
        let at = |(start, stride): Lane| start.wrapping_offset(i * stride).cast::<T>();
        // SAFETY: each lane has `len` elements.
        unsafe { at(out).write_unaligned(function(at(a).read_unaligned(), at(b).read_unaligned())) };
    }
}

/// The loop for `op` on `dtype`, or without one of a copy, if there is such a loop.
pub fn spaced(op: Option<Op>, dtype: DType) -> Option<Spaced> {
    unsafe fn copy<T>(lanes: [Lane; 3], len: usize) {
        // SAFETY: the caller's conditions.
        unsafe { run::<T>(lanes, len, |a, _| a) }
    }
    unsafe fn apply<T: Native, R: Row>(lanes: [Lane; 3], len: usize) {
        // SAFETY: the caller's conditions.
        unsafe { run::<T>(lanes, len, |a, b| R::apply(a, b).expect("the row takes the type")) }
    }
    macro_rules! of {
        ($row:ident) => {
            with_type!(real, dtype, T => apply::<T, inline::$row> as Spaced)
                .or(with_type!(unsigned, unsigned(dtype), T => apply::<T, inline::$row> as Spaced))
        };
    }
    match op {
        // A copy of a foreign `bool` must turn any byte into 0 or 1.
        None => (dtype != DType::Bool).then(|| with_word!(dtype.size(), T => copy::<T> as Spaced)),
        Some(Op::Add) => of!(Add),
        Some(Op::Subtract) => of!(Subtract),
        Some(Op::Multiply) => of!(Multiply),
        _ => None,
    }
}
