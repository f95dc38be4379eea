//! Operators and ufuncs on arrays.

use std::ffi::c_int;

use ndium_core::primitive::Map;
use ndium_core::{DType, Function, Op, Scalar, TypeRule, with_type};
use ndium_runtime::short::rows::{self, Row};
use ndium_runtime::{diagnostics, elementwise, short, small};
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyTuple};

use super::{Given, answer, given, guarded, inherited, temporaries};
use crate::Object;
use crate::array::{Array, ArrayMethods, Operators};
use crate::class::Raw;
use crate::gil::LARGE;
use crate::namespace::contract;
use crate::scalar::host;

/// Whether `op` takes `x` as it is, and is over too soon to be worth releasing the GIL.
#[inline(always)]
pub fn suits(op: Op, x: &Array) -> bool {
    Function::of(op).resolve(x.dtype()) == (op, x.dtype())
        && x.layout().rank() > 0
        && x.layout().len() < LARGE / op.cost()
}

/// `object` as a number that stands beside `x`.
#[inline(always)]
pub fn beside(x: &Array, object: Given<'_>) -> Option<Scalar> {
    #[inline(never)]
    fn any(dtype: DType, object: Given<'_>) -> Option<Scalar> {
        with_type!(dtype, T => host::number::<T>(object).map(Scalar::new))
    }
    if x.dtype() == DType::F64 {
        host::number::<f64>(object).map(Scalar::new)
    } else {
        any(x.dtype(), object)
    }
}

#[inline(always)]
fn on_arrays<'a>(op: Op, a: Given<'a>, b: Given<'a>) -> Option<Object<'a>> {
    let (value, operands);
    let (map, inputs) = match (Array::at(a), Array::at(b)) {
        (Some(x), Some(y)) if suits(op, x) => {
            operands = [&**x, &**y];
            (Map::Apply(op), &operands[..])
        }
        (Some(x), None) | (None, Some(x)) if suits(op, x) => {
            let is_reversed = Array::at(a).is_none();
            (value, operands) = (beside(x, if is_reversed { a } else { b })?, [&**x; 2]);
            (Map::WithScalar(op, &value, is_reversed), &operands[..1])
        }
        _ => return None,
    };
    Array::wrapped(a.py(), || short::unplanned(map, inputs).map(Array::from))
}

/// The function `row` of these operands.
#[inline(always)]
pub fn apply<'py>(row: Function, arguments: &Bound<'py, PyTuple>) -> Option<Object<'py>> {
    let (py, op, count) = (arguments.py(), row.op, arguments.len());
    // SAFETY: each position is within the tuple, which keeps its items alive.
    let item = |i: usize| unsafe { given(ffi::PyTuple_GetItem(arguments.as_ptr(), i as isize)) };
    let is_plain = |dtype| row.resolve(dtype) == (op, dtype) && row.rule != TypeRule::AllIdentity;
    if count != op.arity() || count > 2 || op == Op::Pow {
        return None;
    }
    let (a, b) = (item(0), item(count - 1));
    let result = match Array::at(a).or_else(|| Array::at(b)) {
        Some(x) if !is_plain(x.dtype()) => None,
        Some(_) if count == 2 => on_arrays(op, a, b),
        Some(x) => Array::wrapped(py, || {
            short::unplanned(Map::Apply(op), &[Some(&**x).filter(|_| suits(op, x))?]).map(Array::from)
        }),
        None if is_plain(DType::F64) && !diagnostics::is_on() => {
            let real = |x: Given<'_>| {
                host::value(x)
                    .or_else(|| x.cast_exact::<PyFloat>().ok().map(|x| x.value()))
                    .map(Scalar::new::<f64>)
            };
            let value = elementwise::of_values(op, &[real(a)?, real(b)?]).ok()?;
            // SAFETY: the result is a value of that type.
            unsafe { host::read(py, value.dtype(), value.as_ptr()) }
        }
        None => None,
    };
    // SAFETY: the reference is owned.
    result.map(|result| unsafe { Bound::from_owned_ptr(py, result.into_ptr()) })
}

/// [`apply`] of the operands before `out`, into that.
#[inline(never)]
pub fn apply_into(row: Function, operands: &[Given<'_>], out: Given<'_>) -> Option<()> {
    let (op, written) = (row.op, Array::at(out)?);
    let array = |operand| {
        Array::at(operand).filter(|x| {
            suits(op, x)
                && row.resolve(x.dtype()) == (op, x.dtype())
                && (x.is(written) || !x.may_overlap(written))
        })
    };
    // SAFETY: the job is element-wise, and reads only `out` itself and what is apart from it.
    let target = unsafe { written.plain_target() }
        .filter(|_| suits(op, written) && row.rule != TypeRule::AllIdentity && op != Op::Pow)?;
    match *operands {
        [x] => short::unplanned_into(Map::Apply(op), &[array(x)?], target),
        [a, b] => match (array(a), array(b)) {
            (Some(x), Some(y)) => short::unplanned_into(Map::Apply(op), &[x, y], target),
            (Some(x), None) => {
                short::unplanned_into(Map::WithScalar(op, &beside(x, b)?, false), &[x], target)
            }
            (None, y) => short::unplanned_into(Map::WithScalar(op, &beside(y?, a)?, true), &[y?], target),
        },
        _ => None,
    }
}

/// # Safety
/// These are the arguments of `slot`, which is the operator for `op`.
#[inline(never)]
pub unsafe fn binary(a: Raw, b: Raw, op: Op, slot: c_int) -> Raw {
    // SAFETY: the caller's conditions.
    unsafe {
        if let Some(result) = on_arrays(op, given(a), given(b)) {
            return result.into_ptr();
        }
        match guarded(|| temporaries::reuse(op, given(a), given(b))) {
            Some(result) => answer(given(a).py(), result.map_err(PyErr::from)),
            None => inherited::<Operators, ffi::binaryfunc>(slot)(a, b),
        }
    }
}

pub unsafe extern "C" fn array_binary<R: Row, const SLOT: c_int>(a: Raw, b: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe { binary(a, b, R::OP, SLOT) }
}

/// Evaluates `$body` with `$R` as the row for Python's comparison `$which`.
macro_rules! with_comparison {
    ($which:expr, $R:ident => $body:expr) => {
        with_comparison!($which, $R, $body, Py_LT Less, Py_LE LessEqual, Py_EQ Equal, Py_NE NotEqual, Py_GT Greater, Py_GE GreaterEqual)
    };
    ($which:expr, $R:ident, $body:expr, $($code:ident $row:ident),+) => {
        match $which {
            $(ffi::$code => {
                type $R = rows::$row;
                $body
            })+
            _ => None,
        }
    };
}

pub(super) use with_comparison;

pub unsafe extern "C" fn array_compare(a: Raw, b: Raw, which: c_int) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<Operators, ffi::richcmpfunc>(ffi::Py_tp_richcompare)(a, b, which);
        let op = with_comparison!(which, R => Some(R::OP));
        op.and_then(|op| on_arrays(op, given(a), given(b))).map_or_else(general, Bound::into_ptr)
    }
}

/// `x = op(x, other)`.
#[inline(always)]
fn update(op: Op, x: Given<'_>, other: Given<'_>) -> Option<()> {
    let x = Array::at(x).filter(|x| suits(op, x))?;
    // SAFETY: the job is element-wise, and reads only `x` itself and what is that or is apart from it.
    let target = unsafe { x.plain_target() }?;
    match Array::at(other) {
        Some(y) if x.may_overlap(y) && !x.is(y) => None,
        Some(y) => short::unplanned_into(Map::Apply(op), &[x, y], target),
        None => short::unplanned_into(Map::WithScalar(op, &beside(x, other)?, false), &[x], target),
    }
}

pub unsafe extern "C" fn array_update<R: Row, const SLOT: c_int>(x: Raw, other: Raw) -> Raw {
    #[inline(never)]
    unsafe fn any(x: Raw, other: Raw, op: Op, slot: c_int) -> Raw {
        // SAFETY: these are the arguments of that slot.
        unsafe {
            match update(op, given(x), given(other)) {
                Some(()) => given(x).to_owned().into_ptr(),
                None => inherited::<ArrayMethods, ffi::binaryfunc>(slot)(x, other),
            }
        }
    }
    // SAFETY: this is that slot.
    unsafe { any(x, other, R::OP, SLOT) }
}

#[inline(always)]
pub fn product<'a>(py: Python<'a>, a: &Array, b: &Array) -> Option<Object<'a>> {
    if contract::size_of(a, b) >= LARGE {
        return None;
    }
    if a.layout().rank() == 1 && b.layout().rank() == 1 {
        let sum = small::dot(a.dtype().real(), a, false, b)?;
        // SAFETY: the sum is a value of that type.
        return unsafe { host::read(py, sum.dtype(), sum.as_ptr()) };
    }
    Array::wrapped(py, || small::matmul(a.dtype(), a, b).map(Array::from))
}

pub unsafe extern "C" fn array_product(a: Raw, b: Raw) -> Raw {
    // SAFETY: this is that slot.
    unsafe {
        let general = || inherited::<Operators, ffi::binaryfunc>(ffi::Py_nb_matrix_multiply)(a, b);
        let arrays = Array::at(given(a)).zip(Array::at(given(b)));
        arrays.and_then(|(x, y)| product(given(a).py(), x, y)).map_or_else(general, Bound::into_ptr)
    }
}
