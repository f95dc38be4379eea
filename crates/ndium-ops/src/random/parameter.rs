//! The parameters of distributions, and the checks on them.

use ndium_core::layout::broadcasts_to;
use ndium_core::{DType, Error, Op, Result, Scalar};

use super::Request;
use crate::reduce::{self, Statistic};
use crate::term::Term;
use crate::{Arg, DynRef, DynView, Formula, elementwise, expect, transfer};

/// The closed range that a parameter must lie in, and how a message says so.
#[derive(Clone, Copy)]
pub struct Domain(pub f64, pub f64, pub &'static str);

pub const FINITE: Domain = Domain(f64::MIN, f64::MAX, "finite");
pub const SIZE: Domain = Domain(0.0, f64::MAX, "finite and at least 0");
pub const POSITIVE: Domain = Domain(f64::from_bits(1), f64::MAX, "finite and above 0");
/// Below this, even the logarithm of a gamma value can overflow.
pub const SHAPE: Domain = Domain(1e-300, f64::MAX, "finite and above 0 (at least 1e-300)");
pub const CHANCE: Domain = Domain(0.0, 1.0, "from 0 to 1");
/// Counts are found in `f64`, which must hold each with some digits to spare.
pub const COUNT: Domain = Domain(0.0, 1e15, "from 0 to 1e15");
pub const LOWER_LIMIT: Domain = Domain(f64::NEG_INFINITY, f64::MAX, "less than infinity");
pub const UPPER_LIMIT: Domain = Domain(f64::MIN, f64::INFINITY, "more than minus infinity");
/// The logarithms of factorials up to this leave a chance about five digits.
pub const POPULATION: Domain = Domain(0.0, 1e9, "from 0 to 1e9");
pub const SOME_CHANCE: Domain = Domain(f64::from_bits(1), 1.0, "above 0 and at most 1");
pub const UNCERTAIN: Domain = Domain(0.0, 1f64.next_down(), "at least 0 and less than 1");
pub const ABOVE_ONE: Domain = Domain(1f64.next_up(), f64::MAX, "finite and above 1");
pub const CONCENTRATION: Domain = Domain(0.0, 1e300, "from 0 to 1e300");

impl Domain {
    #[inline(always)]
    pub fn contains(&self, value: f64) -> bool {
        (self.0..=self.1).contains(&value)
    }
}

/// One real value for all elements, or an array of `f64` that broadcasts to them.
///
/// An array is a copy, so what was checked cannot be changed by another thread before it is used.
pub enum Parameter {
    Same(f64),
    Each(DynView<'static>),
}

impl Parameter {
    /// The argument called `name`, checked to suit the request and to lie in `domain`.
    pub fn new(request: Request<'_>, (name, given): (&str, Arg<'_>), domain: Domain) -> Result<Parameter> {
        let parameter = match given {
            Arg::Scalar(value) => {
                expect::real(request.op, value.dtype())?;
                Parameter::Same(value.to_complex().re)
            }
            Arg::Array(values) => {
                expect::real(request.op, values.dtype())?;
                expect_to_suit(request, name, values)?;
                Parameter::Each(elementwise::cast(values, DType::F64)?.into_view())
            }
        };
        parameter.expect(request.op, || name.into(), domain)?;
        Ok(parameter)
    }

    pub fn expect(&self, op: &'static str, name: impl FnOnce() -> String, domain: Domain) -> Result<()> {
        let wanted = domain.2;
        let extremes = match self {
            Parameter::Same(value) => [*value; 2],
            Parameter::Each(values) if values.layout().is_empty() => return Ok(()),
            Parameter::Each(values) => {
                [reduce::whole(Statistic::Min, values)?.get(), reduce::whole(Statistic::Max, values)?.get()]
            }
        };
        match extremes.into_iter().find(|&value| !domain.contains(value)) {
            Some(value) => Err(Error::argument(op, format!("{} must be {wanted}, not {value:?}", name()))),
            None => Ok(()),
        }
    }

    pub fn expect_whole(&self, op: &'static str, name: &str) -> Result<()> {
        let is_broken = match self {
            Parameter::Same(count) => count.fract() != 0.0,
            Parameter::Each(_) => {
                reduce::any(self.term().map(Op::Floor).with(Op::NotEqual, self.term()).formula()?)?
            }
        };
        if is_broken { Err(Error::argument(op, format!("{name} must be a whole number"))) } else { Ok(()) }
    }

    /// The values of a formula of other parameters, or of draws for this request.
    pub fn computed(request: Request<'_>, term: Term<'_>) -> Result<Parameter> {
        let values = term.evaluate()?;
        // A formula of numbers alone is not on the request's device.
        if values.shape().is_empty() {
            return Ok(Parameter::Same(transfer::item(&values)?.get()));
        }
        request.device.expect(request.op, values.device()).map(|()| Parameter::Each(values.into_view()))
    }

    pub fn term(&self) -> Term<'static> {
        match self {
            Parameter::Same(value) => Term::of(Scalar::new(*value)),
            Parameter::Each(values) => Term::of(values.clone()),
        }
    }

    pub fn is(&self, value: f64) -> bool {
        matches!(self, Parameter::Same(own) if *own == value)
    }

    pub fn arg(&self) -> Arg<'_> {
        match self {
            Parameter::Same(value) => Arg::Scalar(Scalar::new(*value)),
            Parameter::Each(values) => Arg::Array(values),
        }
    }

    /// The values, rounded to `dtype`.
    pub fn formula(&self, dtype: DType) -> Result<Formula<'static>> {
        match self {
            Parameter::Same(value) => Ok(Scalar::from_f64(dtype, *value).into()),
            Parameter::Each(values) => Formula::from(values.clone()).cast(dtype),
        }
    }

    /// The nearest values that `dtype` has.
    pub fn rounded(&self, dtype: DType) -> Result<Parameter> {
        Ok(match self {
            Parameter::Same(value) => Parameter::Same(Scalar::from_f64(dtype, *value).to_complex().re),
            Parameter::Each(_) => {
                Parameter::Each(self.formula(dtype)?.cast(DType::F64)?.evaluate()?.into_view())
            }
        })
    }

    pub fn minus(&self, other: &Parameter) -> Result<Parameter> {
        self.combine(Op::Subtract, |a, b| a - b, other)
    }

    pub fn over(&self, other: &Parameter) -> Result<Parameter> {
        self.combine(Op::Divide, |a, b| a / b, other)
    }

    fn combine(&self, op: Op, on_host: fn(f64, f64) -> f64, other: &Parameter) -> Result<Parameter> {
        Ok(match (self, other) {
            (Parameter::Same(a), Parameter::Same(b)) => Parameter::Same(on_host(*a, *b)),
            (Parameter::Each(a), _) => {
                Parameter::Each(elementwise::binary(op, a, &other.arg(), false)?.into_view())
            }
            (_, Parameter::Each(b)) => {
                Parameter::Each(elementwise::binary(op, b, &self.arg(), true)?.into_view())
            }
        })
    }
}

/// Checks that the parameter called `name` is on the request's device, and broadcasts to its shape.
pub fn expect_to_suit(request: Request<'_>, name: &str, values: &DynRef) -> Result<()> {
    request.device.expect(request.op, values.device())?;
    if broadcasts_to(values.shape(), request.shape) {
        return Ok(());
    }
    let problem = format!("{name} does not broadcast to the shape of the result");
    Err(Error::shape(request.op, problem, &[values.shape(), request.shape]))
}

/// One of `values` for each element of `shape`, in C order.
pub fn broadcast<'a>(values: &'a DynRef, shape: &[usize]) -> Result<DynView<'a>> {
    if values.shape() == shape {
        return transfer::contiguous(values);
    }
    Ok(elementwise::to_order(&*values.view().broadcast_to(shape)?, ndium_core::Order::C)?.into_view())
}
