//! Writing a result over an operand that is about to be freed, as `a + b` is in `a + b + c`.
//!
//! A count of one reference does not prove that, since the reference may be a local variable's or another library's. From
//! version 3.14 Python can tell, so only there is memory reused.

use std::ffi::c_int;
use std::sync::OnceLock;

use ndium_core::{Function, Op};
use ndium_runtime::devices::CPU;
use ndium_runtime::{Arg, diagnostics, elementwise};
use pyo3::prelude::*;

use super::Given;
use super::arithmetic::beside;
use crate::Object;
use crate::array::{Array, object};
use crate::class::Raw;
use crate::errors::Result;
use crate::gil::{self, LARGE, compute};

/// Whether the interpreter's own stack has the only reference to an object.
type Test = unsafe extern "C" fn(Raw) -> c_int;

#[cfg(unix)]
fn look_up() -> Option<Test> {
    // SAFETY: the symbol is null, or the function that Python documents with this type.
    unsafe {
        let symbol =
            libc::dlsym(libc::RTLD_DEFAULT, c"PyUnstable_Object_IsUniqueReferencedTemporary".as_ptr());
        std::mem::transmute::<*mut std::ffi::c_void, Option<Test>>(symbol)
    }
}

#[cfg(not(unix))]
fn look_up() -> Option<Test> {
    None
}

/// What `operand` holds, if that is a large array which nothing will read after this operator.
fn temporary(operand: Given<'_>) -> Option<&Array> {
    static TEST: OnceLock<Option<Test>> = OnceLock::new();
    let (test, x) = ((*TEST.get_or_init(look_up))?, Array::at(operand)?);
    let suits =
        x.layout().len() >= LARGE && x.layout().is_flat() && x.device() == CPU && object::is_alone(&operand);
    // SAFETY: the object is alive, and the GIL is held.
    (suits && unsafe { test(operand.as_ptr()) } == 1).then_some(x)
}

/// `op(a, b)` in the memory of one of them, if that is a temporary with the result's shape and type.
pub fn reuse<'a>(op: Op, a: Given<'a>, b: Given<'a>) -> Option<Result<Object<'a>>> {
    [(a, b, false), (b, a, true)].into_iter().find_map(|(own, other, reversed)| {
        let x = temporary(own).filter(|x| {
            Function::of(op).resolve(x.dtype()) == (op, x.dtype()) && op.result(x.dtype()) == Some(x.dtype())
        })?;
        let other = match Array::at(other) {
            Some(y) => ((y.shape(), y.dtype(), y.device()) == (x.shape(), x.dtype(), CPU))
                .then_some(Arg::Array(y))?,
            None => Arg::Scalar(beside(x, other)?),
        };
        // SAFETY: the job is element-wise, and no other array shares the memory of `x`.
        let target = unsafe { x.plain_target() }.filter(|_| !diagnostics::is_on())?;
        let work = || elementwise::update(op, target, &other, reversed);
        let done = Python::attach(|py| compute(py, gil::size_of(x), work));
        Some(done.map(|()| own.to_owned()))
    })
}
