//! The rows of the op table as types, for a caller who knows the operation and the element type at compile time.
//!
//! On a few elements, finding a kernel takes longer than the arithmetic does. These loops are compiled in the caller's
//! crate from the very expressions that the kernels are, and so give the same bits.

use ndium_core::{Native, Op, op_table, with_type};

use super::apply::opaque;
use crate::math::{division, integer, neighbour, order};

/// An operation of one or two arguments.
pub trait Row {
    /// Its value.
    const OP: Op;

    /// The result, if it has the arguments' type and the table gives it as a plain expression. That depends on `T` alone.
    fn apply<T: Native>(a: T, b: T) -> Option<T>;

    /// The same for a row that gives a `bool`.
    fn test<T: Native>(a: T, b: T) -> Option<bool>;

    /// Whether [`apply`](Self::apply) gives results for `T`. It is a constant once it is inlined.
    #[inline(always)]
    fn takes<T: Native>() -> bool {
        Self::apply(T::default(), T::default()).is_some()
    }
}

/// `value`, where the caller has found that `A` and `B` are one element type.
#[inline(always)]
fn same<A: Native, B: Native>(value: A) -> B {
    assert!(A::TYPE == B::TYPE);
    // SAFETY: the two have the same values and bits.
    unsafe { std::mem::transmute_copy(&value) }
}

/// Returns the expression's value as an `$Out`, if the row yields what is wanted and one of the classes holds `$S`.
macro_rules! expression {
    (Same Same, $($rest:tt)+) => { expression!(@each $($rest)+); };
    (Bool Bool, $($rest:tt)+) => { expression!(@each $($rest)+); };
    (@each $S:ident -> $Out:ty, $given:tt, [$($class:ident)+], $arguments:tt, [$body:expr]) => {
        $(expression!(@one $S -> $Out, $given, $class, $arguments, $body);)+
    };
    (@each $S:ident -> $Out:ty, $given:tt, [signed], $arguments:tt, [$body:expr, $rare:expr, $fallback:expr]) => {
        expression!(@one $S -> $Out, $given, signed, $arguments, $fallback);
    };
    (@one $S:ident -> $Out:ty, [$first:ident, $second:ident], $class:ident, ($a:ident $(, $b:ident)?), $body:expr) => {
        if let found @ Some(_) = with_type!($class, $S::TYPE, T => {
            let $a: T = same($first);
            $(let $b: T = same($second);)?
            same::<_, $Out>($body)
        }) {
            return found;
        }
    };
    ($($other:tt)*) => {};
}

macro_rules! define_rows {
    ($($op:ident $name:literal $arguments:tt -> $yields:ident, rule $rule:ident $(($on_bool:ident))?,
        cost $cost:literal, cuda $cuda:literal {
        $($($class:ident)|+ $(in $loop:ident)? $(=> $body:expr $(, unless $rare:expr => $fallback:expr)?)?;)+
    })+) => {$(
        #[doc = concat!("`", $name, "`.")]
        pub enum $op {}

        impl Row for $op {
            const OP: Op = Op::$op;

            #[inline(always)]
            #[allow(unused_variables, reason = "some rows have one argument, or no plain expression")]
            fn apply<S: Native>(first: S, second: S) -> Option<S> {
                $(expression!(Same $yields, S -> S, [first, second], [$($class)+], $arguments, [$($body $(, $rare, $fallback)?)?]);)+
                None
            }

            #[inline(always)]
            #[allow(unused_variables, reason = "few rows give a bool")]
            fn test<S: Native>(first: S, second: S) -> Option<bool> {
                $(expression!(Bool $yields, S -> bool, [first, second], [$($class)+], $arguments, [$($body $(, $rare, $fallback)?)?]);)+
                None
            }
        }
    )+};
}

op_table!(define_rows);

/// Writes `element` of each index to `len` consecutive places. Four are computed before any is stored, which lets the
/// compiler use vectors with no test for overlap.
///
/// # Safety
/// `out` has room for them.
#[inline(always)]
pub unsafe fn fill<T>(out: *mut T, len: usize, element: impl Fn(usize) -> T) {
    let mut at = 0;
    // SAFETY: each index is below `len`.
    unsafe {
        while at + 4 <= len {
            out.add(at).cast::<[T; 4]>().write([
                element(at),
                element(at + 1),
                element(at + 2),
                element(at + 3),
            ]);
            at = opaque(at + 4);
        }
        while at < len {
            out.add(at).write(element(at));
            at = opaque(at + 1);
        }
    }
}

/// Evenly spaced elements: the first, and the stride. A stride of zero repeats a value.
pub type Lane<T> = (*mut T, isize);

/// Writes `function` of the elements of `a` and `b` to those of `out`, one at a time.
///
/// # Safety
/// Each has `len` elements, and `out` overlaps another only if it is that other.
#[inline(always)]
pub unsafe fn map<T: Copy>(
    [mut out, mut a, mut b]: [Lane<T>; 3],
    mut len: usize,
    function: impl Fn(T, T) -> T,
) {
    while len > 0 {
        // SAFETY: the caller's conditions.
        unsafe { out.0.write(function(a.0.read(), b.0.read())) };
        for (element, stride) in [&mut out, &mut a, &mut b] {
            *element = element.wrapping_offset(*stride);
        }
        len = opaque(len - 1);
    }
}
