//! The distributions with real parameters. Each is a sequence or a sampler of the back ends, and then a formula.

use ndium_core::primitive::{Sampler, Sequence};
use ndium_core::{DType, Error, Op, Result, Scalar, bf16, f16};

use super::parameter::{
    ABOVE_ONE, CHANCE, CONCENTRATION, COUNT, Domain, FINITE, LOWER_LIMIT, POPULATION, POSITIVE, Parameter,
    SHAPE, SIZE, SOME_CHANCE, UNCERTAIN, UPPER_LIMIT,
};
use super::{Generator, Request};
use crate::{Arg, DynArray, Formula, elementwise, expect};

/// A family of distributions. Each names its parameters, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    /// The lower limit, and the upper one, which is left out unless they are equal.
    Uniform,
    /// The mean and the standard deviation.
    Normal,
    /// The mean and the standard deviation of the logarithm.
    LogNormal,
    /// The mean and the standard deviation before truncation, and the lower and upper limits.
    TruncatedNormal,
    /// The scale.
    Exponential,
    /// The shape and the scale.
    Gamma,
    /// The two shapes.
    Beta,
    /// The degrees of freedom.
    ChiSquare,
    /// The chance of `true`.
    Bernoulli,
    /// The number of trials, and the chance of each.
    Binomial,
    /// The mean.
    Poisson,
    /// The location and the scale.
    Laplace,
    /// The location and the scale.
    Logistic,
    /// The mode and the scale.
    Gumbel,
    /// It has none.
    Cauchy,
    /// The mode.
    Rayleigh,
    /// The shape.
    Weibull,
    /// The shape of the second kind, or Lomax's, which starts at 0.
    Pareto,
    /// The exponent of the distribution function on `[0, 1]`.
    Power,
    /// The lower limit, the mode and the upper limit.
    Triangular,
    /// The degrees of freedom.
    StudentT,
    /// The degrees of freedom of the numerator and of the denominator.
    F,
    /// The degrees of freedom and the noncentrality.
    NoncentralChiSquare,
    /// Those of [`F`](Self::F), and the noncentrality.
    NoncentralF,
    /// The mean and the shape of the inverse Gaussian.
    Wald,
    /// The mode and the concentration.
    VonMises,
    /// The chance of success in each trial.
    Geometric,
    /// The number of successes, and the chance of each.
    NegativeBinomial,
    /// The numbers of good items, of bad ones, and of those taken.
    Hypergeometric,
    /// The ratio of the series.
    LogSeries,
    /// The exponent.
    Zipf,
}

impl Distribution {
    #[inline(always)]
    pub(super) fn domains(self) -> &'static [Domain] {
        match self {
            Distribution::Uniform => &[FINITE, FINITE],
            Distribution::Normal | Distribution::LogNormal => &[FINITE, SIZE],
            Distribution::TruncatedNormal => &[FINITE, POSITIVE, LOWER_LIMIT, UPPER_LIMIT],
            Distribution::Exponential => &[SIZE],
            Distribution::Gamma => &[SIZE, SIZE],
            Distribution::Beta => &[SHAPE, SHAPE],
            Distribution::ChiSquare => &[POSITIVE],
            Distribution::Bernoulli => &[CHANCE],
            Distribution::Binomial => &[COUNT, CHANCE],
            Distribution::Poisson => &[COUNT],
            Distribution::Laplace | Distribution::Logistic | Distribution::Gumbel => &[FINITE, SIZE],
            Distribution::Cauchy => &[],
            Distribution::Rayleigh | Distribution::Weibull => &[SIZE],
            Distribution::Pareto | Distribution::Power => &[POSITIVE],
            Distribution::Triangular => &[FINITE, FINITE, FINITE],
            Distribution::StudentT => &[SHAPE],
            Distribution::F => &[SHAPE, SHAPE],
            Distribution::NoncentralChiSquare => &[POSITIVE, COUNT],
            Distribution::NoncentralF => &[SHAPE, SHAPE, COUNT],
            Distribution::Wald => &[POSITIVE, POSITIVE],
            Distribution::VonMises => &[FINITE, CONCENTRATION],
            Distribution::Geometric => &[SOME_CHANCE],
            Distribution::NegativeBinomial => &[POSITIVE, SOME_CHANCE],
            Distribution::Hypergeometric => &[POPULATION, POPULATION, COUNT],
            Distribution::LogSeries => &[UNCERTAIN],
            Distribution::Zipf => &[ABOVE_ONE],
        }
    }

    fn counts(self) -> bool {
        use Distribution::*;
        matches!(self, Binomial | Poisson | Geometric | NegativeBinomial | Hypergeometric | LogSeries | Zipf)
    }
}

impl Generator {
    /// Values of `distribution`, whose `parameters` come with their names, and broadcast to the shape.
    ///
    /// Real values are of `dtype`. Bernoulli's are `bool` and counts are `i64`, whatever that is.
    pub fn sample(
        &mut self,
        request: Request<'_>,
        distribution: Distribution,
        parameters: &[(&str, Arg<'_>)],
        dtype: DType,
    ) -> Result<DynArray> {
        let (op, working, domains) = (request.op, dtype.working(), distribution.domains());
        expect::float(op, dtype)?;
        if parameters.len() != domains.len() {
            return Err(Error::argument(op, format!("there must be {} parameters", domains.len())));
        }
        let checked =
            parameters.iter().zip(domains).map(|(&given, &domain)| Parameter::new(request, given, domain));
        let p = checked.collect::<Result<Vec<_>>>()?;
        let difference = |i: usize| move || format!("{} - {}", parameters[i + 1].0, parameters[i].0);
        match distribution {
            Distribution::Uniform => {
                let (low, high) = (p[0].rounded(dtype)?, p[1].rounded(dtype)?);
                let span = high.minus(&low)?.rounded(working)?;
                span.expect(op, difference(0), SIZE)?;
                let unit = self.draw(request, Sequence::Uniform, working)?;
                if low.is(0.0) && high.is(1.0) && dtype == working {
                    return Ok(unit);
                }
                // Rounding can carry a value up to `high` itself.
                let last = match (&low, &high) {
                    (Parameter::Same(low), Parameter::Same(high)) => {
                        Scalar::from_f64(working, just_below(dtype, *high).max(*low)).into()
                    }
                    _ => high.formula(dtype)?.binary(Op::NextAfter, low.formula(dtype)?)?.cast(working)?,
                };
                transform(unit, dtype, |x| affine(x, &low, &span)?.binary(Op::Minimum, last))
            }
            Distribution::Normal => match self.draw(request, Sequence::Normal, working)? {
                standard if p[0].is(0.0) && p[1].is(1.0) => elementwise::into_dtype(standard, dtype),
                standard => transform(standard, dtype, |x| affine(x, &p[0], &p[1])),
            },
            Distribution::LogNormal => {
                let standard = self.draw(request, Sequence::Normal, working)?;
                transform(standard, dtype, |x| affine(x, &p[0], &p[1])?.unary(Op::Exp))
            }
            Distribution::TruncatedNormal => {
                p[3].minus(&p[2])?.expect(op, difference(2), Domain(0.0, f64::INFINITY, "at least 0"))?;
                let [low, high] = [p[2].minus(&p[0])?.over(&p[1])?, p[3].minus(&p[0])?.over(&p[1])?];
                let distance =
                    |i: usize| move || format!("the deviations from the mean to {}", parameters[i].0);
                low.expect(op, distance(2), LOWER_LIMIT)?;
                high.expect(op, distance(3), UPPER_LIMIT)?;
                let standard = self.draw_with(request, Sampler::TruncatedNormal, &[low.arg(), high.arg()])?;
                transform(standard, dtype, |x| {
                    let x = affine(x, &p[0], &p[1])?.binary(Op::Maximum, p[2].formula(DType::F64)?)?;
                    x.binary(Op::Minimum, p[3].formula(DType::F64)?)
                })
            }
            Distribution::Exponential => {
                let unit = self.draw(request, Sequence::Uniform, working)?;
                transform(unit, dtype, |u| exponential(u)?.binary(Op::Multiply, p[0].formula(working)?))
            }
            Distribution::Gamma => match self.draw_with(request, Sampler::Gamma, &[p[0].arg()])? {
                standard if p[1].is(1.0) => elementwise::into_dtype(standard, dtype),
                standard => transform(standard, dtype, |x| x.binary(Op::Multiply, p[1].formula(DType::F64)?)),
            },
            Distribution::ChiSquare => {
                let shape = p[0].over(&Parameter::Same(2.0))?;
                let standard = self.draw_with(request, Sampler::Gamma, &[shape.arg()])?;
                transform(standard, dtype, |x| x.with_constant(Op::Multiply, 2.0))
            }
            // `x / (x + y)` for two gamma values, which for tiny shapes may both underflow.
            Distribution::Beta => {
                let log_x = self.draw_with(request, Sampler::LogGamma, &[p[0].arg()])?;
                let log_y = self.draw_with(request, Sampler::LogGamma, &[p[1].arg()])?;
                transform(log_x, dtype, |log_x| log_x.binary(Op::Subtract, log_y)?.unary(Op::Sigmoid))
            }
            Distribution::Bernoulli => {
                let unit = self.draw(request, Sequence::Uniform, DType::F64)?;
                transform(unit, DType::Bool, |u| u.binary(Op::Less, p[0].formula(DType::F64)?))
            }
            Distribution::Binomial => {
                p[0].expect_whole(op, parameters[0].0)?;
                self.draw_with(request, Sampler::Binomial, &[p[0].arg(), p[1].arg()])
            }
            Distribution::Poisson => self.draw_with(request, Sampler::Poisson, &[p[0].arg()]),
            _ => {
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.0).collect();
                if distribution == Distribution::Hypergeometric {
                    p.iter().zip(&names).try_for_each(|(count, name)| count.expect_whole(op, name))?;
                }
                let dtype = if distribution.counts() { DType::I64 } else { dtype };
                self.derived(request, distribution, &p, &names)?.evaluate_as(dtype)
            }
        }
    }
}

/// The number of trials called `name`.
pub(super) fn trials(request: Request<'_>, given: (&str, Arg<'_>)) -> Result<Parameter> {
    let trials = Parameter::new(request, given, COUNT)?;
    trials.expect_whole(request.op, given.0).map(|()| trials)
}

fn affine<'a>(x: Formula<'a>, shift: &Parameter, scale: &Parameter) -> Result<Formula<'a>> {
    let dtype = x.dtype();
    x.binary(Op::Multiply, scale.formula(dtype)?)?.binary(Op::Add, shift.formula(dtype)?)
}

/// `-log(1 - u)`, where the difference is exact.
pub(super) fn exponential(u: Formula<'_>) -> Result<Formula<'_>> {
    Formula::from(Scalar::one(u.dtype())).binary(Op::Subtract, u)?.unary(Op::Log)?.unary(Op::Abs)
}

/// Applies `formula` to the new `values`, in place unless the result is to be of another type.
fn transform(
    mut values: DynArray,
    dtype: DType,
    formula: impl FnOnce(Formula<'_>) -> Result<Formula<'_>>,
) -> Result<DynArray> {
    if values.dtype() != dtype {
        return formula(values.into())?.cast(dtype)?.evaluate();
    }
    let target = values.target();
    formula(target.formula())?.store("random", target)?;
    Ok(values)
}

/// The greatest value of `dtype` that is less than the finite `limit`, which is one too.
fn just_below(dtype: DType, limit: f64) -> f64 {
    let limit = Scalar::from_f64(dtype, limit);
    let previous = |bits: u16| match bits {
        0 => 0x8001,
        0x8000.. => bits + 1,
        _ => bits - 1,
    };
    match dtype {
        DType::F16 => f16::from_bits(previous(limit.get::<f16>().to_bits())).to_f64(),
        DType::BF16 => bf16::from_bits(previous(limit.get::<bf16>().to_bits())).to_f64(),
        DType::F32 => limit.get::<f32>().next_down().into(),
        _ => limit.get::<f64>().next_down(),
    }
}
