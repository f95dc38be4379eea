//! Uniform integers.

use ndium_core::primitive::Sampler;
use ndium_core::{DType, Error, Kind, Op, Result, Scalar, with_type};

use super::parameter::expect_to_suit;
use super::{Generator, Request};
use crate::number::range_of;
use crate::reduce::{self, Statistic};
use crate::{Arg, DynArray, DynRef, Formula};

/// An end of a range of integers.
#[derive(Clone, Copy)]
pub enum Limit<'a> {
    /// One for all elements.
    Same(i128),
    /// An array of integers that broadcasts to them.
    Each(&'a DynRef),
}

impl<'a> Limit<'a> {
    /// The limit plus `shift`, as `u64` with wrapping, once that is checked to be a value of `dtype`.
    fn checked(self, request: Request<'_>, name: &str, shift: i128, dtype: DType) -> Result<Formula<'a>> {
        let (formula, extremes) = match self {
            Limit::Same(value) => (Scalar::new(value as u64).into(), vec![value]),
            Limit::Each(values) if values.dtype().is_integer() => {
                expect_to_suit(request, name, values)?;
                let extreme = |statistic| reduce::whole(statistic, values).map(exactly);
                let statistics =
                    [Statistic::Min, Statistic::Max].into_iter().filter(|_| !values.layout().is_empty());
                (
                    Formula::from(values.view()).cast(DType::U64)?,
                    statistics.map(extreme).collect::<Result<_>>()?,
                )
            }
            Limit::Each(values) => return Err(Error::wrong_type(request.op, DType::I64, values.dtype())),
        };
        let range = range_of(dtype).unwrap_or(0..=1);
        if let Some(value) = extremes.into_iter().find(|value| !range.contains(&value.saturating_add(shift)))
        {
            let (least, greatest) = (range.start() - shift, range.end() - shift);
            let problem = format!("{name} must be from {least} to {greatest} for this type, not {value}");
            return Err(Error::argument(request.op, problem));
        }
        formula.binary(Op::Add, Scalar::new(shift as u64))
    }
}

fn exactly(value: Scalar) -> i128 {
    with_type!(integer, value.dtype(), T => i128::from(value.get::<T>())).expect("it is an integer")
}

impl Generator {
    /// Integers from `low` up to `high`, which is left out unless it is an `endpoint`. They may be `bool`.
    pub fn integers(
        &mut self,
        request: Request<'_>,
        [low, high]: [Limit<'_>; 2],
        endpoint: bool,
        dtype: DType,
    ) -> Result<DynArray> {
        let (op, shift) = (request.op, i128::from(endpoint) - 1);
        if dtype.is_field() {
            return Err(Error::unsupported_type(op, dtype));
        }
        // As in NumPy, no values can be drawn from any range.
        if request.shape.contains(&0) {
            return crate::create::zeros(op, request.device, request.shape, dtype);
        }
        let empty = |which: String| {
            let relation = if endpoint { "at most" } else { "less than" };
            Error::argument(op, format!("low must be {relation} high{which}"))
        };
        if let (Limit::Same(low), Limit::Same(high)) = (low, high)
            && high.saturating_add(shift) < low
        {
            return Err(empty(format!(", but they are {low} and {high}")));
        }
        let (first, last) =
            (low.checked(request, "low", 0, dtype)?, high.checked(request, "high", shift, dtype)?);
        let spans;
        let span = match (low, high) {
            (Limit::Same(low), Limit::Same(high)) => Arg::Scalar(Scalar::new((high + shift - low) as u64)),
            _ => {
                let wide = if dtype.kind() == Kind::Signed { DType::I64 } else { DType::U64 };
                let is_empty = last.clone().cast(wide)?.binary(Op::Less, first.clone().cast(wide)?)?;
                if reduce::any(is_empty)? {
                    return Err(empty(" in every place".into()));
                }
                spans = last.binary(Op::Subtract, first.clone())?.evaluate()?;
                Arg::Array(&spans)
            }
        };
        let offsets = self.draw_with(request, Sampler::Integer, &[span])?;
        first.binary(Op::Add, offsets)?.cast(dtype)?.evaluate()
    }
}
