//! Finding the loop for a step of a program.

use std::marker::PhantomData;

use ndium_core::{Complex, DType, Op, op_table, with_type};
use ndium_host::simd::Isa;
use ndium_math::Loops;

use super::apply::{Function, Kernel, Lane, kernel};
use crate::math::{complex, division, integer, neighbour, order};

/// The type of a complex number's parts, and for another type itself.
trait Parts {
    type Real;
}

macro_rules! parts {
    ($($type:ty),+) => { $(impl Parts for $type { type Real = $type; })+ };
}

parts!(i8, i16, i32, i64, u8, u16, u32, u64, f32, f64);

impl<T> Parts for Complex<T> {
    type Real = T;
}

#[rustfmt::skip]
macro_rules! output {
    (Same) => { T };
    (Bool) => { bool };
    (Real) => { <T as Parts>::Real };
    (Complex) => { Complex<T> };
}

/// The loop for one expression of the op table, where `T` is the element type.
macro_rules! row_kernel {
    ($arguments:tt, $yields:ident, [in $loop:ident]) => { Loops::<T>::$loop() };
    (($x:ident), $($rest:tt)+) => { row_kernel!(@ $x, _, (), $($rest)+) };
    (($a:ident, $b:ident), $($rest:tt)+) => { row_kernel!(@ $a, $b, T, $($rest)+) };
    (@ $a:pat, $b:pat, $B:ty, $yields:ident, [$body:expr $(, $rare:expr, $fallback:expr)?]) => {{
        struct Row;
        impl Function for Row {
            type A = T;
            type B = $B;
            type C = ();
            type Out = output!($yields);

            #[inline(always)]
            fn apply<I: Isa>($a: T, $b: $B, _: ()) -> Self::Out {
                $body
            }
            $(
                #[inline(always)]
                fn is_rare($a: T, $b: $B) -> bool {
                    $rare
                }
                fn apply_rare($a: T, $b: $B) -> Self::Out {
                    $fallback
                }
            )?
        }
        kernel::<Row>()
    }};
}

/// The same for whichever of the classes holds `$dtype`.
macro_rules! class_kernel {
    ($dtype:ident, [$($class:ident)+], $arguments:tt, $yields:ident, $expressions:tt) => {
        None$(.or_else(|| with_type!($class, $dtype, T => row_kernel!($arguments, $yields, $expressions))))+
    };
}

macro_rules! define_lookup {
    ($($op:ident $name:literal $arguments:tt -> $yields:ident, rule $rule:ident $(($on_bool:ident))?,
        cost $cost:literal, cuda $cuda:literal {
        $($($class:ident)|+ $(in $loop:ident)? $(=> $body:expr $(, unless $rare:expr => $fallback:expr)?)?;)+
    })+) => {
        /// The loop for `op` on `dtype`, if it is defined and `dtype` is not half precision.
        pub fn op(op: Op, dtype: DType) -> Option<Kernel> {
            match op {
                $(Op::$op => None$(.or_else(|| {
                    class_kernel!(dtype, [$($class)+], $arguments, $yields, [$(in $loop)? $($body $(, $rare, $fallback)?)?])
                }))+,)+
            }
        }
    };
}

op_table!(define_lookup);

/// Evaluates an expression with a type alias bound to plain data of `size` bytes.
macro_rules! with_word {
    ($size:expr, $T:ident => $body:expr) => {
        with_word!(@ $size, $T, $body, 1 u8, 2 u16, 4 u32, 8 u64, 16 [u64; 2])
    };
    (@ $size:expr, $T:ident, $body:expr, $($bytes:literal $type:ty),+) => {
        match $size {
            $($bytes => {
                type $T = $type;
                $body
            })+
            size => unreachable!("no element has {size} bytes"),
        }
    };
}
pub(crate) use with_word;

struct Identity<T>(PhantomData<T>);

impl<T: Lane> Function for Identity<T> {
    type A = T;
    type B = ();
    type C = ();
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(x: T, _: (), _: ()) -> T {
        x
    }
}

/// The loop that copies its argument, and so fills when that is repeated.
pub fn copy(dtype: DType) -> Kernel {
    match dtype {
        DType::Bool => kernel::<Identity<bool>>(),
        // It has the size of a `u64` but not its alignment.
        DType::ComplexF32 => kernel::<Identity<[u32; 2]>>(),
        _ => with_word!(dtype.size(), T => kernel::<Identity<T>>()),
    }
}

struct Select<T>(PhantomData<T>);

impl<T: Lane> Function for Select<T> {
    type A = bool;
    type B = T;
    type C = T;
    type Out = T;

    #[inline(always)]
    fn apply<I: Isa>(condition: bool, yes: T, no: T) -> T {
        std::hint::select_unpredictable(condition, yes, no)
    }
}

/// The loop that chooses between two arguments of `dtype`.
pub fn select(dtype: DType) -> Kernel {
    match dtype {
        DType::Bool => kernel::<Select<bool>>(),
        DType::ComplexF32 => kernel::<Select<[u32; 2]>>(),
        _ => with_word!(dtype.size(), T => kernel::<Select<T>>()),
    }
}
