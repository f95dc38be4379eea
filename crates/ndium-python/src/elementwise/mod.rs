//! Applying element-wise functions to operands of any types: at once, or in a trace.

mod activation;
mod formulas;
#[allow(unsafe_code)]
mod in_place;

pub use activation::activate;
pub use formulas::{clip, composite, is_close, round_to};
use ndium_core::promotion::rounds_integers;
use ndium_core::{DType, Function, Kind, Op, TypeRule};
use ndium_ops::{create, mixed};
use ndium_runtime::{Arg, DynRef, Formula, elementwise};
use pyo3::prelude::*;

use crate::array::{Array, AsArray};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::literal::Literal;
use crate::operand::{Operand, common};
use crate::tracer::{self, Tracer};
use crate::{Object, exchange, scalar};

fn lookup(name: &str, arity: usize) -> Result<Function> {
    match Function::named(name) {
        Some(function) if function.op.arity() == arity => Ok(function),
        _ => value_error(format!("there is no function {name} of {arity} arguments")),
    }
}

#[pyfunction]
pub fn unary<'py>(name: &str, x: &Object<'py>) -> Result<Object<'py>> {
    apply_unary(lookup(name, 1)?, x)
}

#[pyfunction]
pub fn binary<'py>(name: &str, a: &Object<'py>, b: &Object<'py>) -> Result<Object<'py>> {
    apply_binary(a.py(), lookup(name, 2)?, &Operand::new(name, a)?, &Operand::new(name, b)?)
}

#[pyfunction]
pub fn select<'py>(condition: &Object<'py>, yes: &Object<'py>, no: &Object<'py>) -> Result<Object<'py>> {
    const OP: &str = "where";
    let operands = [Operand::new(OP, condition)?, Operand::new(OP, yes)?, Operand::new(OP, no)?];
    let [test, yes, no] = &operands;
    let dtype = common([yes, no]);
    let formula = test.formula(DType::Bool)?.select(yes.formula(dtype)?, no.formula(dtype)?);
    let formula = formula.map_err(|error| error.during(OP))?;
    if formula.shape().is_empty() {
        return AsArray(tracer::evaluated(condition.py(), formula)?).into_object(condition.py());
    }
    tracer::finish(condition.py(), formula, operands.iter().any(Operand::is_traced))
}

/// A view of the real parts, or with `imaginary` of the others. Real numbers' are zeros that cannot be written.
#[pyfunction]
pub fn part<'py>(object: &Object<'py>, imaginary: bool) -> Result<Object<'py>> {
    if let Ok(tracer) = object.cast_exact::<Tracer>() {
        return Tracer::part(tracer, imaginary);
    }
    let (py, (x, origin)) = (object.py(), exchange::convert(object, None)?);
    let part = match (x.dtype().kind(), imaginary) {
        _ if x.shape().is_empty() && origin == exchange::Origin::Copied => {
            return apply_unary(Function::of(if imaginary { Op::ImagPart } else { Op::RealPart }), object);
        }
        (Kind::Complex, _) => x.part(imaginary)?,
        (_, false) => x,
        (_, true) => {
            let zero = create::zeros("imag", x.device(), &[], x.dtype())?;
            Array::read_only(zero.into_view().broadcast_to(x.shape())?)
        }
    };
    AsArray(part).into_object(py)
}

/// Runs one op on one or two operands that need no conversion.
#[inline]
fn direct<'py>(
    py: Python<'py>,
    function: Function,
    op: Op,
    x: &DynRef,
    other: Option<Arg<'_>>,
    reversed: bool,
) -> Result<Object<'py>> {
    let size = match other {
        Some(Arg::Array(other)) if other.shape() != x.shape() => gil::size_of_pairs(x, other),
        _ => gil::size_of(x),
    };
    let work = || {
        let result = match &other {
            Some(other) => elementwise::binary(op, x, other, reversed),
            None => elementwise::unary(op, x),
        };
        result.map_err(|error| error.during(function.name))
    };
    Ok(Array::from(compute(py, size.saturating_mul(op.cost()), work)?).into_pyobject(py)?)
}

pub fn apply_unary<'py>(function: Function, x: &Object<'py>) -> Result<Object<'py>> {
    let (py, x) = (x.py(), Operand::new(function.name, x)?);
    let (op, dtype) = function.resolve(common([&x]));
    let is_plain = function.rule != TypeRule::AllIdentity && op.result(dtype).is_some();
    match as_it_is(&x, dtype).filter(|_| is_plain) {
        Some(Arg::Array(array)) => return direct(py, function, op, array, None, false),
        Some(Arg::Scalar(value)) => {
            if let Ok(result) = elementwise::of_values(op, &[value; 2]) {
                return Ok(scalar::new(py, result)?);
            }
        }
        None => {}
    }
    tracer::finish(py, mixed::unary(function, x.typed(dtype)?)?, x.is_traced())
}

/// `operand` as an argument of `dtype`, if that takes no pass over memory.
#[inline]
fn as_it_is<'a>(operand: &'a Operand<'_>, dtype: DType) -> Option<Arg<'a>> {
    match (operand, operand.array()) {
        (_, Some(array)) => (array.dtype() == dtype).then_some(Arg::Array(array)),
        (&Operand::Scalar(value), _) if value.dtype() == dtype => Some(Arg::Scalar(value)),
        _ => operand.number()?.to_scalar(dtype).ok().map(Arg::Scalar),
    }
}

/// Whether this is `x ** 2`, which is common, and for which a product is exact and far cheaper.
#[inline]
fn is_square(op: Op, exponent: &Operand<'_>) -> bool {
    op == Op::Pow && matches!(exponent.number(), Some(Literal::Int(2) | Literal::Float(2.0)))
}

#[inline]
pub fn apply_binary<'py>(
    py: Python<'py>,
    function: Function,
    a: &Operand<'_>,
    b: &Operand<'_>,
) -> Result<Object<'py>> {
    let (op, dtype) = function.resolve(common([a, b]));
    match (as_it_is(a, dtype), as_it_is(b, dtype)) {
        _ if op.result(dtype).is_none() => {}
        (Some(Arg::Array(x)), _) if is_square(op, b) => {
            return direct(py, function, Op::Square, x, None, false);
        }
        (Some(Arg::Array(x)), other @ Some(_)) => return direct(py, function, op, x, other, false),
        (other @ Some(_), Some(Arg::Array(x))) => return direct(py, function, op, x, other, true),
        (Some(Arg::Scalar(first)), Some(Arg::Scalar(second)))
            if function.rule != TypeRule::Exact
                || !a.dtype().zip(b.dtype()).is_some_and(|(a, b)| rounds_integers(a, b)) =>
        {
            let op = if is_square(op, b) { Op::Square } else { op };
            if let Ok(result) = elementwise::of_values(op, &[first, second]) {
                return Ok(scalar::new(py, result)?);
            }
        }
        _ => {}
    }
    tracer::finish(py, combined(function, a, b)?, a.is_traced() || b.is_traced())
}

/// `function(a, b)` as a formula.
pub fn combined(function: Function, a: &Operand<'_>, b: &Operand<'_>) -> Result<Formula<'static>> {
    let (op, dtype) = function.resolve(common([a, b]));
    if is_square(op, b) {
        return Ok(mixed::unary(Function { op: Op::Square, ..function }, a.formula(dtype)?)?);
    }
    let may_compare = function.rule == TypeRule::Exact && dtype.is_integer();
    let (a, b) = match ((a.typed(dtype), a.number()), (b.typed(dtype), b.number())) {
        ((Err(_), Some(outside)), (Ok(b), _)) if may_compare => (outside.to_infinity().into(), b),
        ((Ok(a), _), (Err(_), Some(outside))) if may_compare => (a, outside.to_infinity().into()),
        ((a, _), (b, _)) => (a?, b?),
    };
    Ok(mixed::binary(function, a, b)?)
}
