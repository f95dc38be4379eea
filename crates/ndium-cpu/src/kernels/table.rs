//! Finding the loop for a step of a program.

use std::marker::PhantomData;

use ndium_core::{Complex, DType, Kind, Native, Op, op_table, with_type};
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

/// The unsigned type of an integer's size, and for another type itself.
pub(super) const fn unsigned(dtype: DType) -> DType {
    match dtype {
        DType::I8 => DType::U8,
        DType::I16 => DType::U16,
        DType::I32 => DType::U32,
        DType::I64 => DType::U64,
        other => other,
    }
}

/// Whether `op` gives the same bits on `dtype` as on the unsigned type of its size, whose loop then serves.
const fn ignores_sign(op: Op, dtype: DType) -> bool {
    use Op::*;
    matches!(dtype.kind(), Kind::Signed)
        && matches!(
            op,
            Negative
                | Square
                | Not
                | Add
                | Subtract
                | Multiply
                | And
                | Or
                | Xor
                | ShiftLeft
                | Equal
                | NotEqual
        )
}

const fn is_identity(op: Op, dtype: DType) -> bool {
    matches!(
        (op, dtype.kind()),
        (Op::Abs, Kind::Unsigned) | (Op::Conj | Op::RealPart, Kind::Signed | Kind::Unsigned | Kind::Float)
    )
}

/// No level divides vectors of integers. `Remainder` is left in chunks, since unrolling speeds up its branches.
const fn vectorises(op: Op, dtype: DType) -> bool {
    !(dtype.is_integer() && matches!(op, Op::Divide | Op::Rem)
        || matches!(dtype.kind(), ndium_core::Kind::Unsigned) && matches!(op, Op::FloorDivide)
        || matches!(op, Op::Gcd | Op::Ldexp | Op::Exponent))
}

/// The loop for one expression of the op table, where `T` is the element type.
macro_rules! row_kernel {
    ($arguments:tt, $op:ident, $yields:ident, [in $loop:ident]) => { Some(Loops::<T>::$loop()) };
    (($x:ident), $($rest:tt)+) => { row_kernel!(@ $x, _, (), $($rest)+) };
    (($a:ident, $b:ident), $($rest:tt)+) => { row_kernel!(@ $a, $b, T, $($rest)+) };
    (@ $a:pat, $b:pat, $B:ty, $op:ident, $yields:ident, [$body:expr $(, $rare:expr, $fallback:expr)?]) => {{
        struct Row;
        impl Function for Row {
            type A = T;
            type B = $B;
            type C = ();
            type Out = output!($yields);
            const VECTORISES: bool = vectorises(Op::$op, T::TYPE);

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
        // The conditions are constants, so that a loop which is never chosen is never compiled.
        if const { is_identity(Op::$op, T::TYPE) } {
            Some(copy(T::TYPE))
        } else if const { ignores_sign(Op::$op, T::TYPE) } {
            op(Op::$op, unsigned(T::TYPE))
        } else {
            Some(kernel::<Row>())
        }
    }};
}

/// Returns the same if one of the classes holds `$dtype`.
macro_rules! class_kernel {
    ($dtype:ident, [$($class:ident)+], $arguments:tt, $op:ident, $yields:ident, $expressions:tt) => {$(
        if let Some(found) = with_type!($class, $dtype, T => row_kernel!($arguments, $op, $yields, $expressions)) {
            return found;
        }
    )+};
}

macro_rules! define_lookup {
    ($($op:ident $name:literal $arguments:tt -> $yields:ident, rule $rule:ident $(($on_bool:ident))?,
        cost $cost:literal, cuda $cuda:literal {
        $($($class:ident)|+ $(in $loop:ident)? $(=> $body:expr $(, unless $rare:expr => $fallback:expr)?)?;)+
    })+) => {
        /// The loop for `op` on `dtype`, if it is defined and `dtype` is not half precision.
        pub fn op(op: Op, dtype: DType) -> Option<Kernel> {
            match op {
                $(Op::$op => {$(
                    class_kernel!(dtype, [$($class)+], $arguments, $op, $yields, [$(in $loop)? $($body $(, $rare, $fallback)?)?]);
                )+})+
            }
            None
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

pub(super) struct Identity<T>(PhantomData<T>);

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
