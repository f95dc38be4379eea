//! The operators that arrays share with scalars, and with the tracers that `fuse` traces.

use ndium_core::{Function, Op, Order, Scalar};
use ndium_ops::create;
use pyo3::basic::CompareOp;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::array::{Array, Operators};
use crate::errors::Result;
use crate::exchange::wraps_arrays;
use crate::gil::{self, compute};
use crate::namespace::contract;
use crate::operand::Operand;
use crate::scalar::{self, Value};
use crate::{Object, elementwise};

/// `object` as the operand that stands `beside` another.
#[inline]
fn operand<'a>(op: Option<Op>, object: &'a Object<'_>, beside: &Object<'_>) -> Result<Option<Operand<'a>>> {
    Operand::find_or(
        object,
        |object| if takes_as_number(op, object, beside)? { Ok(None) } else { foreign(object) },
    )
}

/// Whether `other` is a scalar that `object` is to take as it would a Python number: a count that repeats a list,
/// or an operand of one of NumPy's arrays, whose result is then NumPy's too.
fn takes_as_number(op: Option<Op>, object: &Object<'_>, other: &Object<'_>) -> Result<bool> {
    if op == Some(Op::Multiply) && scalar::is_integer(other) && scalar::repeats(object) {
        return Ok(true);
    }
    Ok(matches!(scalar::find(other), Some(Value::Host(_)))
        && object.hasattr(intern!(object.py(), "__array_ufunc__"))?)
}

/// An object that will not convert is no operand if it says, in NumPy's way, that it has operators of its own.
fn foreign<'a>(object: &Object<'_>) -> Result<Option<Operand<'a>>> {
    if wraps_arrays(object)? {
        return Ok(None);
    }
    Operand::foreign(object).or_else(|refusal| match object.getattr("__array_ufunc__") {
        Ok(hook) if hook.is_none() => Ok(None),
        _ => Err(refusal),
    })
}

/// What is neither a number nor like an array gets its own turn to apply the operator.
#[inline]
fn binary<'py>(op: Op, left: &Object<'py>, right: &Object<'py>) -> Result<Object<'py>> {
    let (py, function) = (left.py(), Function::of(op));
    match (operand(Some(op), left, right)?, operand(Some(op), right, left)?) {
        (Some(left), Some(right)) => elementwise::apply_binary(py, function, &left, &right),
        _ => Ok(py.NotImplemented().into_bound(py)),
    }
}

fn matmul<'py>(left: &Object<'py>, right: &Object<'py>) -> Result<Object<'py>> {
    let py = left.py();
    let product = |a, b| Ok(contract::matmul(py, a, b)?.into_pyobject(py)?);
    match (operand(None, left, right)?, operand(None, right, left)?) {
        (Some(a), Some(b)) => match (a.array(), b.array()) {
            (Some(a), Some(b)) => product(a.clone(), b.clone()),
            _ => product(left.extract()?, right.extract()?),
        },
        _ => Ok(py.NotImplemented().into_bound(py)),
    }
}

fn power<'py>(
    base: &Object<'py>,
    exponent: &Object<'py>,
    modulus: Option<&Object<'py>>,
) -> Result<Object<'py>> {
    match modulus {
        None => binary(Op::Pow, base, exponent),
        Some(_) => Ok(base.py().NotImplemented().into_bound(base.py())),
    }
}

pub fn compare<'py>(left: &Object<'py>, right: &Object<'py>, comparison: CompareOp) -> Result<Object<'py>> {
    let op = match comparison {
        CompareOp::Lt => Op::Less,
        CompareOp::Le => Op::LessEqual,
        CompareOp::Eq => Op::Equal,
        CompareOp::Ne => Op::NotEqual,
        CompareOp::Gt => Op::Greater,
        CompareOp::Ge => Op::GreaterEqual,
    };
    // No element equals these, and a single answer would pass for a mask.
    if let (Some(x), Op::Equal | Op::NotEqual) = (Array::of(left).filter(|x| !x.shape().is_empty()), op)
        && (right.is_none() || right.is_instance_of::<PyString>())
    {
        let answers =
            || create::full(op.name(), x.device(), x.shape(), Order::C, Scalar::new(op == Op::NotEqual));
        return Ok(Array::from(compute(left.py(), gil::size_of(x), answers)?).into_pyobject(left.py())?);
    }
    binary(op, left, right)
}

macro_rules! operators {
    ([$($unary:ident $on_one:ident),+] [$($forward:ident $reflected:ident $on_two:ident),+] $($others:tt)+) => {
        #[pymethods]
        impl Operators {
            $(fn $unary<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
                elementwise::apply_unary(Function::of(Op::$on_one), this.as_any())
            })+
            $(
                fn $forward<'py>(this: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
                    binary(Op::$on_two, this.as_any(), other)
                }

                fn $reflected<'py>(this: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
                    binary(Op::$on_two, other, this.as_any())
                }
            )+
            $($others)+
        }
    };
}

operators! {
    [__neg__ Negative, __abs__ Abs, __invert__ Not]
    [
        __add__ __radd__ Add, __sub__ __rsub__ Subtract, __mul__ __rmul__ Multiply, __truediv__ __rtruediv__ Divide,
        __floordiv__ __rfloordiv__ FloorDivide, __mod__ __rmod__ Remainder, __and__ __rand__ And, __or__ __ror__ Or,
        __xor__ __rxor__ Xor, __lshift__ __rlshift__ ShiftLeft, __rshift__ __rrshift__ ShiftRight
    ]

    fn __pos__<'py>(this: &Bound<'py, Self>) -> Result<Object<'py>> {
        elementwise::unary("positive", this.as_any())
    }

    fn __pow__<'py>(this: &Bound<'py, Self>, other: &Object<'py>, modulus: Option<&Object<'py>>) -> Result<Object<'py>> {
        power(this.as_any(), other, modulus)
    }

    fn __rpow__<'py>(this: &Bound<'py, Self>, other: &Object<'py>, modulus: Option<&Object<'py>>) -> Result<Object<'py>> {
        power(other, this.as_any(), modulus)
    }

    fn __matmul__<'py>(this: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
        matmul(this.as_any(), other)
    }

    fn __rmatmul__<'py>(this: &Bound<'py, Self>, other: &Object<'py>) -> Result<Object<'py>> {
        matmul(other, this.as_any())
    }

    fn __richcmp__<'py>(this: &Bound<'py, Self>, other: &Object<'py>, comparison: CompareOp) -> Result<Object<'py>> {
        compare(this.as_any(), other, comparison)
    }
}
