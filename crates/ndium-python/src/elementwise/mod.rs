//! Applying element-wise functions to operands of any types: at once, or in a trace.

mod activation;
mod in_place;
mod table;

use activation::activate;
pub use in_place::{expect_to_fit, update};
use ndium_core::{DType, Error, Kind, Op, Scalar};
use ndium_ops::{Arg, DynRef, Formula, create, elementwise, rounding};
use pyo3::prelude::*;
pub use table::*;

use crate::arguments::Integer;
use crate::array::{Array, AsArray};
use crate::errors::{Result, value_error};
use crate::gil::{self, compute};
use crate::literal::Literal;
use crate::operand::{Operand, common};
use crate::trace::Tracer;
use crate::{exchange, scalar, trace};

crate::export!(unary, binary, ternary, select, part, round_to, activate);

type Object<'py> = Bound<'py, PyAny>;

fn lookup(name: &str, arity: usize) -> Result<&'static Function> {
    match named(name) {
        Some(function) if function.op.arity() == arity => Ok(function),
        _ => value_error(format!("there is no function {name} of {arity} arguments")),
    }
}

#[pyfunction]
fn unary<'py>(name: &str, x: &Object<'py>) -> Result<Object<'py>> {
    apply_unary(lookup(name, 1)?, x)
}

#[pyfunction]
fn binary<'py>(name: &str, a: &Object<'py>, b: &Object<'py>) -> Result<Object<'py>> {
    apply_binary(a.py(), lookup(name, 2)?, &Operand::new(name, a)?, &Operand::new(name, b)?)
}

#[pyfunction]
fn ternary<'py>(name: &str, a: &Object<'py>, b: &Object<'py>, c: &Object<'py>) -> Result<Object<'py>> {
    let operands = [Operand::new(name, a)?, Operand::new(name, b)?, Operand::new(name, c)?];
    let (op, dtype) = lookup(name, 3)?.resolve(common(operands.each_ref()));
    let [first, second, third] = operands.each_ref().map(|operand| operand.formula(dtype));
    trace::finish(a.py(), first?.ternary(op, second?, third?)?, operands.iter().any(Operand::is_traced))
}

#[pyfunction]
fn select<'py>(condition: &Object<'py>, yes: &Object<'py>, no: &Object<'py>) -> Result<Object<'py>> {
    const OP: &str = "where";
    let operands = [Operand::new(OP, condition)?, Operand::new(OP, yes)?, Operand::new(OP, no)?];
    let [test, yes, no] = &operands;
    let dtype = common([yes, no]);
    let formula = test.formula(DType::Bool)?.select(yes.formula(dtype)?, no.formula(dtype)?);
    let formula = formula.map_err(|error| error.during(OP))?;
    if formula.shape().is_empty() {
        return AsArray(trace::evaluated(condition.py(), formula)?).into_object(condition.py());
    }
    trace::finish(condition.py(), formula, operands.iter().any(Operand::is_traced))
}

/// A view of the real parts, or with `imaginary` of the others. Real numbers' are zeros that cannot be written.
#[pyfunction]
fn part<'py>(object: &Object<'py>, imaginary: bool) -> Result<Object<'py>> {
    if let Ok(tracer) = object.cast_exact::<Tracer>() {
        return Tracer::part(tracer, imaginary);
    }
    let (py, (x, origin)) = (object.py(), exchange::convert(object, None)?);
    let part = match (x.dtype().kind(), imaginary) {
        _ if x.shape().is_empty() && origin == exchange::Origin::Copied => {
            return apply_unary(if imaginary { &IMAG } else { &REAL }, object);
        }
        (Kind::Complex, _) => x.rearranged(|x| x.part(imaginary))?,
        (_, false) => x,
        (_, true) => {
            let zero = create::zeros("imag", x.device(), &[], x.dtype())?;
            Array::read_only(zero.into_view().broadcast_to(x.shape())?)
        }
    };
    AsArray(part).into_object(py)
}

#[pyfunction]
fn round_to<'py>(x: &Object<'py>, decimals: Integer) -> Result<Object<'py>> {
    let (py, x) = (x.py(), Operand::new("round", x)?);
    let formula = x.formula(common([&x]))?;
    let size = gil::size_on(formula.device(), formula.shape().iter().product());
    trace::finish(py, compute(py, size, || rounding::to_decimals(formula, decimals.0))?, x.is_traced())
}

/// Runs one op on operands that need no conversion.
#[inline]
fn direct<'py>(
    py: Python<'py>,
    function: &Function,
    op: Op,
    x: &DynRef,
    other: Arg<'_>,
    reversed: bool,
) -> Result<Object<'py>> {
    let size = match other {
        Arg::Array(other) if other.shape() != x.shape() => {
            gil::size_of(x).saturating_mul(other.layout().len())
        }
        _ => gil::size_of(x),
    };
    let work = || elementwise::binary(op, x, &other, reversed).map_err(|error| error.during(function.name));
    Ok(Array::from(compute(py, size.saturating_mul(op.cost()), work)?).into_pyobject(py)?)
}

pub fn apply_unary<'py>(function: &Function, x: &Object<'py>) -> Result<Object<'py>> {
    let (py, x) = (x.py(), Operand::new(function.name, x)?);
    let (op, dtype) = function.resolve(common([&x]));
    let is_plain = function.rule != Rule::Copy && op.result(dtype).is_some();
    match as_it_is(&x, dtype).filter(|_| is_plain) {
        Some(Arg::Array(array)) => return direct(py, function, op, array, Arg::Array(array), false),
        Some(Arg::Scalar(value)) => {
            if let Some(result) = elementwise::of_values(op, [value; 2]) {
                return Ok(scalar::new(py, result)?);
            }
        }
        None => {}
    }
    trace::finish(py, of_one(function, &x)?, x.is_traced())
}

/// `function(x)` as a formula.
pub fn of_one(function: &Function, x: &Operand<'_>) -> Result<Formula<'static>> {
    let (op, dtype) = function.resolve(common([x]));
    let is_defined = op.result(dtype).is_some();
    Ok(match function.rule {
        Rule::Copy => x.formula(dtype)?,
        Rule::Unchanged if !is_defined && !dtype.is_field() => x.formula(dtype)?,
        Rule::Zeros if !is_defined => {
            let zero = Scalar::zero(if op == Op::ImagPart { dtype } else { DType::Bool });
            x.formula(DType::Bool)?.select(zero, zero)?
        }
        _ => x.formula(dtype)?.unary(op).map_err(|error| error.during(function.name))?,
    })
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
    function: &Function,
    a: &Operand<'_>,
    b: &Operand<'_>,
) -> Result<Object<'py>> {
    let (op, dtype) = function.resolve(common([a, b]));
    match (as_it_is(a, dtype), as_it_is(b, dtype)) {
        (Some(same @ Arg::Array(x)), _) if is_square(op, b) => {
            return direct(py, function, Op::Square, x, same, false);
        }
        (Some(Arg::Array(x)), Some(other)) => return direct(py, function, op, x, other, false),
        (Some(other), Some(Arg::Array(x))) => return direct(py, function, op, x, other, true),
        (Some(Arg::Scalar(first)), Some(Arg::Scalar(second)))
            if function.rule != Rule::Comparison || dtype.is_integer() || !are_integers(a, b) =>
        {
            let op = if is_square(op, b) { Op::Square } else { op };
            if let Some(result) = elementwise::of_values(op, [first, second]) {
                return Ok(scalar::new(py, result)?);
            }
        }
        _ => {}
    }
    trace::finish(py, combined(function, a, b)?, a.is_traced() || b.is_traced())
}

#[inline]
fn are_integers(a: &Operand<'_>, b: &Operand<'_>) -> bool {
    [a, b].iter().all(|x| x.dtype().is_some_and(DType::is_integer))
}

/// `function(a, b)` as a formula.
pub fn combined(function: &Function, a: &Operand<'_>, b: &Operand<'_>) -> Result<Formula<'static>> {
    let (op, dtype) = function.resolve(common([a, b]));
    let formula = if function.rule == Rule::Comparison
        && let Some(formula) = beyond_any_type(op, dtype, a, b)?
    {
        formula
    } else if is_square(op, b) {
        a.formula(dtype)?.unary(Op::Square)
    } else {
        a.formula(dtype)?.binary(op, b.formula(dtype)?)
    };
    Ok(formula.map_err(|error| error.during(function.name))?)
}

/// A comparison of integers that their common `dtype` cannot both hold.
fn beyond_any_type(
    op: Op,
    dtype: DType,
    a: &Operand<'_>,
    b: &Operand<'_>,
) -> Result<Option<Result<Formula<'static>, Error>>> {
    let is_outside =
        |x: &Operand<'_>| matches!(x, Operand::Literal(value) if value.to_scalar(dtype).is_err());
    if dtype.is_integer() && is_outside(a) != is_outside(b) {
        // The literal lies beyond every element, just as the infinity of its sign does.
        let side = |x: &Operand<'_>| match x.number().filter(|_| is_outside(x)) {
            Some(value) => Ok(Scalar::new(value.to_complex().re * f64::INFINITY).into()),
            None => x.formula(DType::F64),
        };
        return Ok(Some(side(a)?.binary(op, side(b)?)));
    }
    if dtype.is_integer() || !are_integers(a, b) {
        return Ok(None);
    }
    // One is signed and one is `u64`. Rounding to `f64` keeps signs, and without a sign both fit `u64`.
    let signed = if a.dtype().is_some_and(|dtype| dtype.kind() == Kind::Signed) { a } else { b };
    let negative = signed.formula(DType::I64)?.with_constant(Op::Less, 0.0)?;
    let compared = |dtype| Ok::<_, crate::errors::Raised>(a.formula(dtype)?.binary(op, b.formula(dtype)?));
    let (rounded, exact) = (compared(DType::F64)?, compared(DType::U64)?);
    Ok(Some(rounded.and_then(|rounded| negative.select(rounded, exact?))))
}
