//! Operators on scalars, and their conversions.

use std::ffi::c_int;

use ndium_core::{DType, Function, Native, Op, Scalar, with_type};
use ndium_runtime::diagnostics;
use ndium_runtime::short::rows::{self, Row};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyFloat;

use super::arithmetic::{array_compare, binary, with_comparison};
use super::{Given, given, inherited};
use crate::Object;
use crate::array::Operators;
use crate::class::Raw;
use crate::scalar::{PyScalar, host};

/// The row on an integer scalar of `T` and another number, if that makes them `f64`s.
#[inline(always)]
fn on_doubles<'a, T: Native, R: Row>(a: Given<'a>, b: Given<'a>) -> Option<Object<'a>> {
    let is_double = |x: Given<'_>| x.is_exact_instance_of::<PyFloat>() || host::value::<f64>(x).is_some();
    let is_whole = |x: Given<'_>| host::int(x).is_some() || host::value::<T>(x).is_some();
    let suits = is_double(a) || is_double(b) || R::OP == Op::Divide && is_whole(a) && is_whole(b);
    (T::TYPE.is_integer() && suits).then(|| on_numbers::<f64, R>(a, b))?
}

#[inline(always)]
fn on_numbers<'a, T: Native, R: Row>(a: Given<'a>, b: Given<'a>) -> Option<Object<'a>> {
    let is_defined = R::takes::<T>() || R::test(T::default(), T::default()).is_some();
    if !is_defined || Function::of(R::OP).resolve(T::TYPE) != (R::OP, T::TYPE) || diagnostics::is_on() {
        return None;
    }
    let (x, y) = (host::number::<T>(a)?, host::number::<T>(b)?);
    match R::apply(x, y) {
        Some(result) => host::new(a.py(), result),
        None => host::new(a.py(), R::test(x, y)?),
    }
}

pub unsafe extern "C" fn scalar_binary<T: Native, R: Row, const SLOT: c_int>(a: Raw, b: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        on_numbers::<T, R>(given(a), given(b))
            .or_else(|| on_doubles::<T, R>(given(a), given(b)))
            .map_or_else(|| binary(a, b, R::OP, SLOT), Bound::into_ptr)
    }
}

pub unsafe extern "C" fn scalar_unary<T: Native, R: Row, const SLOT: c_int>(x: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<Operators, ffi::unaryfunc>(SLOT)(x);
        on_numbers::<T, R>(given(x), given(x)).map_or_else(general, Bound::into_ptr)
    }
}

pub unsafe extern "C" fn scalar_power<T: Native>(base: Raw, exponent: Raw, modulus: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<Operators, ffi::ternaryfunc>(ffi::Py_nb_power)(base, exponent, modulus);
        let is_square =
            host::int(given(exponent)) == Some(2) && given(modulus).is_none() && T::TYPE != DType::Bool;
        is_square
            .then(|| on_numbers::<T, rows::Square>(given(base), given(base)))
            .flatten()
            .map_or_else(general, Bound::into_ptr)
    }
}

pub unsafe extern "C" fn scalar_abs<T: Native>(x: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        let magnitude =
            with_type!(real, T::TYPE, U => host::new(given(x).py(), own::<T>(x).get::<U>().abs()));
        magnitude
            .flatten()
            .filter(|_| !diagnostics::is_on())
            .map_or_else(|| scalar_unary::<T, rows::Abs, { ffi::Py_nb_absolute }>(x), Bound::into_ptr)
    }
}

pub unsafe extern "C" fn scalar_compare<T: Native>(a: Raw, b: Raw, which: c_int) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        with_comparison!(which, R => on_numbers::<T, R>(given(a), given(b)))
            .map_or_else(|| array_compare(a, b, which), Bound::into_ptr)
    }
}

/// # Safety
/// Python has passed `x` to a slot of the scalars of `T`.
#[inline(always)]
unsafe fn own<T: Native>(x: Raw) -> Scalar {
    // SAFETY: the caller's condition.
    Scalar::new(host::value::<T>(unsafe { given(x) }).unwrap_or_default())
}

pub unsafe extern "C" fn is_true<T: Native>(x: Raw) -> c_int {
    // SAFETY: this is such a slot.
    (unsafe { own::<T>(x) }.get::<T>() != T::default()).into()
}

pub unsafe extern "C" fn to_float<T: Native>(x: Raw) -> Raw {
    // SAFETY: this is such a slot.
    unsafe { ffi::PyFloat_FromDouble(own::<T>(x).to_complex().re) }
}

#[allow(clippy::useless_conversion, reason = "one of the types is the widest already")]
pub unsafe extern "C" fn to_int<T: Native>(x: Raw) -> Raw {
    // SAFETY: this is such a slot.
    unsafe {
        let value = own::<T>(x);
        with_type!(signed, T::TYPE, U => ffi::PyLong_FromLongLong(value.get::<U>().into()))
            .or_else(|| with_type!(unsigned, T::TYPE, U => ffi::PyLong_FromUnsignedLongLong(value.get::<U>().into())))
            .or_else(|| with_type!(real, T::TYPE, U => ffi::PyLong_FromDouble(value.get::<U>().into())))
            .unwrap_or_else(|| inherited::<PyScalar, ffi::unaryfunc>(ffi::Py_nb_int)(x))
    }
}
