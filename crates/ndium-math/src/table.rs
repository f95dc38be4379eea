//! The loop for each function and type.
//!
//! No entry is generic or inlined, so the loops are compiled in this crate, which is seldom rebuilt.

use std::marker::PhantomData;

use ndium_host::scalar::Scalar;
use ndium_host::simd::Isa;
use num_complex::Complex;

use crate::activation::{gelu, gelu_tanh, mish, sigmoid, silu};
use crate::arc::{acos, asin, atan, atan2};
use crate::blocks::{
    Function, Kernel, Shortcuts, Stepwise, Widened, kernel, one_by_one, power_kernel, widened,
};
use crate::erf::{erf, erfc};
use crate::exponential::{exp, expm1, is_moderate, plain_exp};
use crate::hyperbolic::{acosh, asinh, atanh, cosh, sinh, tanh_finish, tanh_start};
use crate::logarithm::{is_ordinary, log, log1p, log2, log10, logaddexp, plain_log, plain_log2, plain_log10};
use crate::power::{cbrt, cube, fourth, hypot, is_plain, plain_pow, pow, root, square};
use crate::trigonometry::{cos, sin, tan};
use crate::{complex as z, special};

/// The loops on elements of type `T`. Each is a function named as in the Array API standard.
pub struct Loops<T>(PhantomData<T>);

/// Defines a [`Function`] on `T` from its forms.
macro_rules! function {
    ($Name:ident($x:ident) $($forms:tt)+) => { function!(@ $Name, 1, ($x, _), ($x) $($forms)+); };
    ($Name:ident($x:ident, $y:ident) $($forms:tt)+) => { function!(@ $Name, 2, ($x, $y), ($x, $y) $($forms)+); };
    (@ $Name:ident, $arity:literal, ($a:pat, $b:pat), $arguments:tt = $($full:ident)::+ $(<$T:ident>)?
        $(, plain $plain:ident if $is_plain:ident)? $(, careful $careful:path)? $(, then $finish:ident)?
    ) => {
        struct $Name;

        impl Function for $Name {
            type T = T;
            const ARITY: usize = $arity;
            $(const CAREFUL: Option<fn(T, T) -> T> = Some(|$a, $b| $careful $arguments);)?

            #[inline(always)]
            fn apply<I: Isa>($a: T, $b: T) -> T {
                $($full)::+::<I $(, $T)?> $arguments
            }
            $(
                const FINISHES: bool = true;

                #[inline(always)]
                fn finish(applied: T, x: T) -> T {
                    $finish(applied, x)
                }
            )?
            $(
                #[inline(always)]
                fn is_plain($a: T, $b: T) -> bool {
                    $is_plain $arguments
                }

                #[inline(always)]
                fn plain<I: Isa>($a: T, $b: T) -> T {
                    $plain::<I, T> $arguments
                }
            )?
        }
    };
}

/// Gives `Loops<$T>` a function for each row. A power also names its forms for common exponents.
macro_rules! entries {
    (@loop $Row:ident) => { kernel::<$Row>() };
    (@loop $Row:ident, $($exponent:literal => { $($form:tt)+ })+) => {{
        struct Common;
        impl Shortcuts<T> for Common {
            fn find(exponent: T) -> Option<Kernel> {
                $(if exponent == T::real($exponent) {
                    function!(Form(x) = $($form)+);
                    return Some(kernel::<Form>());
                })+
                None
            }
        }
        power_kernel::<$Row, Common>()
    }};
    ($T:ty, $($name:ident $arguments:tt { $($forms:tt)+ } $(or { $($common:tt)+ })?;)+) => {
        impl Loops<$T> {$(
            #[doc = concat!("The loop of `", stringify!($name), "`.")]
            #[inline(never)]
            pub fn $name() -> Kernel {
                type T = $T;
                function!(Row $arguments = $($forms)+);
                entries!(@loop Row $(, $($common)+)?)
            }
        )+}
    };
}

macro_rules! real {
    ($($rows:tt)+) => {
        entries!(f32, $($rows)+);
        entries!(f64, $($rows)+);
    };
}

macro_rules! complex {
    ($($name:ident($($x:ident),+) $forms:tt $(or $common:tt)?;)+) => {
        entries!(Complex<f64>, $($name($($x),+) $forms $(or $common)?;)+);

        impl Loops<Complex<f32>> {$(
            #[doc = concat!("The loop of `", stringify!($name), "`.")]
            #[inline(never)]
            pub fn $name() -> Kernel {
                struct Row;
                impl Widened for Row {
                    const ARITY: usize = [$(stringify!($x)),+].len();
                    const DOUBLE: fn() -> Kernel = Loops::<Complex<f64>>::$name;
                }
                widened::<Row>()
            }
        )+}
    };
}

/// Functions that are computed one element at a time, and always in `f64`.
macro_rules! special {
    ($($rows:tt)+) => {
        special_entries!(f32, $($rows)+);
        special_entries!(f64, $($rows)+);
    };
}

macro_rules! special_entries {
    ($T:ty, $($name:ident($($x:ident),+) = $function:path;)+) => {
        impl Loops<$T> {$(
            #[doc = concat!("The loop of `", stringify!($name), "`.")]
            #[inline(never)]
            pub fn $name() -> Kernel {
                struct Row;
                impl Stepwise for Row {
                    const ARITY: usize = [$(stringify!($x)),+].len();
                    const APPLY: fn([f64; 3]) -> f64 = |[$($x),+, ..]| $function($($x),+);
                }
                one_by_one::<$T, Row>()
            }
        )+}
    };
}

real! {
    exp(x) { exp<T>, plain plain_exp if is_moderate };
    expm1(x) { expm1<T> };
    log(x) { log<T>, plain plain_log if is_ordinary };
    log1p(x) { log1p<T> };
    log2(x) { log2<T>, plain plain_log2 if is_ordinary };
    log10(x) { log10<T>, plain plain_log10 if is_ordinary };
    logaddexp(a, b) { logaddexp<T> };
    pow(x, y) { pow<T>, plain plain_pow if is_plain } or {
        0.5 => { root<T> } 2.0 => { square<T> } 3.0 => { cube<T> } 4.0 => { fourth<T> }
    };
    hypot(x, y) { hypot<T> };
    sin(x) { sin<T>, careful T::sin };
    cos(x) { cos<T>, careful T::cos };
    tan(x) { tan<T>, careful T::tan };
    asin(x) { asin<T> };
    acos(x) { acos<T> };
    atan(x) { atan<T> };
    atan2(y, x) { atan2<T> };
    sinh(x) { sinh<T> };
    cosh(x) { cosh<T> };
    tanh(x) { tanh_start<T>, then tanh_finish };
    asinh(x) { asinh<T> };
    acosh(x) { acosh<T> };
    atanh(x) { atanh<T> };
    erf(x) { erf<T> };
    erfc(x) { erfc<T> };
    cbrt(x) { cbrt<T> };
    sigmoid(x) { sigmoid<T> };
    silu(x) { silu<T> };
    gelu(x) { gelu<T> };
    gelu_tanh(x) { gelu_tanh<T> };
    mish(x) { mish<T> };
}

special! {
    lgamma(x) = libm::lgamma;
    digamma(x) = special::digamma;
    gammainc(a, x) = special::gammainc;
    gammaincc(a, x) = special::gammaincc;
    betainc(a, b, x) = special::betainc;
}

complex! {
    sign(x) { z::sign };
    sqrt(x) { z::sqrt };
    log(x) { z::log };
    log1p(x) { z::log1p };
    log2(x) { z::log2 };
    log10(x) { z::log10 };
    pow(x, y) { z::pow, careful z::careful_pow } or { 2.0 => { z::square } };
    exp(x) { z::exp, careful z::careful_exp };
    expm1(x) { z::expm1, careful z::careful_expm1 };
    sin(x) { z::sin, careful z::careful_sin };
    cos(x) { z::cos, careful z::careful_cos };
    tan(x) { z::tan, careful z::careful_tan };
    asin(x) { z::asin, careful z::careful_asin };
    acos(x) { z::acos, careful z::careful_acos };
    atan(x) { z::atan, careful z::careful_atan };
    sinh(x) { z::sinh, careful z::careful_sinh };
    cosh(x) { z::cosh, careful z::careful_cosh };
    tanh(x) { z::tanh, careful z::careful_tanh };
    asinh(x) { z::asinh, careful z::careful_asinh };
    acosh(x) { z::acosh, careful z::careful_acosh };
    atanh(x) { z::atanh, careful z::careful_atanh };
}
