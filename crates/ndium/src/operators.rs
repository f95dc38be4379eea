//! Rust's operators on arrays, views and formulas.
//!
//! Integers wrap, `/` and `%` truncate, and a zero divisor gives 0. A shift by a negative count or by
//! the type's width shifts every bit out.

use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign, Mul,
    MulAssign, Neg, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use ndium_core::Op;
use ndium_runtime::elementwise;
use ndium_runtime::short::rows;

use crate::arguments::{apply, update};
use crate::{
    Array, ArrayRef, Bits, Complex, Expr, Integer, Number, Operand, OrPanic, Ordered, View, ViewMut, bf16,
    f16,
};

/// Calls a macro for each kind of array of `$T` that can be an operand, with that type first.
macro_rules! for_each_array {
    ($T:ty, $then:ident!($($rest:tt)*)) => {
        $then!(Array<$T>, $($rest)*);
        $then!(&Array<$T>, $($rest)*);
        $then!(&ArrayRef<$T>, $($rest)*);
        $then!(View<'_, $T>, $($rest)*);
        $then!(&View<'_, $T>, $($rest)*);
        $then!(&ViewMut<'_, $T>, $($rest)*);
    };
}

macro_rules! eager {
    ($left:ty, $trait:ident::$method:ident, [$($bound:tt)+], $op:ident) => {
        impl<T: $($bound)+, R: Operand<T>> $trait<R> for $left {
            type Output = Array<T>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, right: R) -> Array<T> {
                apply::<T, T, rows::$op, _, _>(self, right)
            }
        }
    };
}

macro_rules! in_place {
    ($left:ty, $trait:ident::$method:ident, [$($bound:tt)+], $op:ident) => {
        impl<T: $($bound)+, R: Operand<T>> $trait<R> for $left {
            #[inline(always)]
            #[track_caller]
            fn $method(&mut self, right: R) {
                update::<T, rows::$op, _>(self.raw.target(), right)
            }
        }
    };
}

macro_rules! binary {
    ($($trait:ident::$method:ident, $assign:ident::$assign_method:ident, [$($bound:tt)+], $op:ident;)+) => {$(
        for_each_array!(T, eager!($trait::$method, [$($bound)+], $op));
        in_place!(ArrayRef<T>, $assign::$assign_method, [$($bound)+], $op);
        in_place!(Array<T>, $assign::$assign_method, [$($bound)+], $op);
        in_place!(ViewMut<'_, T>, $assign::$assign_method, [$($bound)+], $op);

        impl<'a, T: $($bound)+, R: Operand<T> + 'a> $trait<R> for Expr<'a, T> {
            type Output = Expr<'a, T>;

            #[inline(always)]
            fn $method(self, right: R) -> Expr<'a, T> {
                Expr::<T>::binary::<T, rows::$op>(self, right)
            }
        }
    )+};
}

binary! {
    Add::add, AddAssign::add_assign, [Number], Add;
    Sub::sub, SubAssign::sub_assign, [Number], Subtract;
    Mul::mul, MulAssign::mul_assign, [Number], Multiply;
    Div::div, DivAssign::div_assign, [Number], Divide;
    Rem::rem, RemAssign::rem_assign, [Number + Ordered], Rem;
    BitAnd::bitand, BitAndAssign::bitand_assign, [Bits], And;
    BitOr::bitor, BitOrAssign::bitor_assign, [Bits], Or;
    BitXor::bitxor, BitXorAssign::bitxor_assign, [Bits], Xor;
    Shl::shl, ShlAssign::shl_assign, [Integer], ShiftLeft;
    Shr::shr, ShrAssign::shr_assign, [Integer], ShiftRight;
}

macro_rules! scalar_first {
    ($right:ty, $T:ty, $trait:ident::$method:ident, $op:ident) => {
        #[doc(hidden)]
        impl $trait<$right> for $T {
            type Output = Array<$T>;

            #[inline(always)]
            #[track_caller]
            fn $method(self, right: $right) -> Array<$T> {
                apply::<$T, $T, rows::$op, _, _>(self, right)
            }
        }
    };
}

/// A scalar on the left. The orphan rule asks for each type by name.
macro_rules! scalars {
    ($([$($T:ty),+]: $operators:tt)+) => { $($(scalars!(@ $T, $operators);)+)+ };
    (@ $T:ty, [$($trait:ident::$method:ident $op:ident),+]) => {$(
        for_each_array!($T, scalar_first!($T, $trait::$method, $op));

        #[doc(hidden)]
        impl<'a> $trait<Expr<'a, $T>> for $T {
            type Output = Expr<'a, $T>;

            #[inline(always)]
            fn $method(self, right: Expr<'a, $T>) -> Expr<'a, $T> {
                Expr::<$T>::binary::<$T, rows::$op>(self, right)
            }
        }
    )+};
}

scalars! {
    [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f16, bf16, f32, f64, Complex<f32>, Complex<f64>]:
        [Add::add Add, Sub::sub Subtract, Mul::mul Multiply, Div::div Divide]
    [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize, f16, bf16, f32, f64]: [Rem::rem Rem]
    [bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize]: [BitAnd::bitand And, BitOr::bitor Or, BitXor::bitxor Xor]
    [i8, i16, i32, i64, isize, u8, u16, u32, u64, usize]: [Shl::shl ShiftLeft, Shr::shr ShiftRight]
}

macro_rules! unary {
    ($($trait:ident::$method:ident, $bound:ident, $op:ident;)+) => {$(
        unary!(@ $trait::$method, $bound, $op, &Array<T>, &ArrayRef<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);

        impl<T: $bound> $trait for Array<T> {
            type Output = Array<T>;

            #[track_caller]
            fn $method(self) -> Array<T> {
                Array::wrap(elementwise::unary_reusing(Op::$op, self.raw).or_panic())
            }
        }

        impl<'a, T: $bound> $trait for Expr<'a, T> {
            type Output = Expr<'a, T>;

            fn $method(self) -> Expr<'a, T> {
                self.unary(Op::$op)
            }
        }
    )+};
    (@ $trait:ident::$method:ident, $bound:ident, $op:ident, $($type:ty),+) => {$(
        impl<T: $bound> $trait for $type {
            type Output = Array<T>;

            #[track_caller]
            fn $method(self) -> Array<T> {
                Array::wrap(elementwise::unary(Op::$op, &self.raw).or_panic())
            }
        }
    )+};
}

unary! {
    Neg::neg, Number, Negative;
    Not::not, Bits, Not;
}
