//! The distributions that are a formula of uniform, normal, gamma and Poisson values. All are computed in `f64`.

use std::f64::consts::PI;

use ndium_core::primitive::{Sampler, Sequence};
use ndium_core::{DType, Op, Result};

use super::parameter::{COUNT, POSITIVE, Parameter, SIZE};
use super::{Distribution, Generator, Request};
use crate::term::Term;

impl Generator {
    /// Values of `distribution`, whose parameters `p` are called `names` and have each been checked alone.
    pub(super) fn derived(
        &mut self,
        request: Request<'_>,
        distribution: Distribution,
        p: &[Parameter],
        names: &[&str],
    ) -> Result<Term<'static>> {
        let (op, t) = (request.op, p.iter().map(Parameter::term).collect::<Vec<_>>());
        let half = |i: usize| p[i].over(&Parameter::Same(2.0));
        Ok(match distribution {
            Distribution::Laplace => {
                let u = self.inner_uniform(request)?;
                let distance = (2.0 * u.with(Op::Minimum, 1.0 - &u)).map(Op::Log);
                &t[0] + &t[1] * distance.with(Op::CopySign, u - 0.5)
            }
            Distribution::Logistic => {
                let u = self.inner_uniform(request)?;
                &t[0] + &t[1] * (&u / (1.0 - &u)).map(Op::Log)
            }
            Distribution::Gumbel => &t[0] - &t[1] * self.wait(request)?.map(Op::Log),
            Distribution::Cauchy => ((self.inner_uniform(request)? - 0.5) * PI).map(Op::Tan),
            Distribution::Rayleigh => &t[0] * (2.0 * self.wait(request)?).map(Op::Sqrt),
            Distribution::Weibull => {
                self.wait(request)?.with(Op::Pow, 1.0 / &t[0]).only_if(t[0].with(Op::Greater, 0.0), 0.0)
            }
            Distribution::Pareto => (self.wait(request)? / &t[0]).map(Op::Expm1),
            Distribution::Power => self.inner_uniform(request)?.with(Op::Pow, 1.0 / &t[0]),
            Distribution::Triangular => {
                for (high, low, domain) in [(1, 0, SIZE), (2, 1, SIZE), (2, 0, POSITIVE)] {
                    p[high].minus(&p[low])?.expect(
                        op,
                        || format!("{} - {}", names[high], names[low]),
                        domain,
                    )?;
                }
                let (u, width) = (self.inner_uniform(request)?, &t[2] - &t[0]);
                let (before, after) = ((&t[1] - &t[0]) / &width, (&t[2] - &t[1]) / &width);
                let falling = &t[2] - &width * ((1.0 - &u) * after).map(Op::Sqrt);
                (&t[0] + width * (&u * &before).map(Op::Sqrt)).only_if(u.with(Op::LessEqual, before), falling)
            }
            Distribution::Geometric => {
                (self.wait(request)? / -(0.0 - &t[0]).map(Op::Log1p)).map(Op::Ceil).with(Op::Maximum, 1.0)
            }
            // Kemp's (1981) mixture of geometric distributions, whose chance of going on is `1 - (1 - p)^u`.
            Distribution::LogSeries => {
                let stop = (self.inner_uniform(request)? * (0.0 - &t[0]).map(Op::Log1p)).map(Op::Exp);
                (1.0 - self.wait(request)? / (-stop).map(Op::Log1p)).map(Op::Floor)
            }
            // The ratios go by logarithms, since a gamma value with a tiny shape underflows.
            Distribution::StudentT => {
                let z = Term::of(self.draw(request, Sequence::Normal, DType::F64)?);
                z * (self.log_mean_square(request, &half(0)?)? * -0.5).map(Op::Exp)
            }
            Distribution::F => {
                let above = self.log_mean_square(request, &half(0)?)?;
                (above - self.log_mean_square(request, &half(1)?)?).map(Op::Exp)
            }
            Distribution::NoncentralChiSquare => {
                let shape = self.raised_by_poisson(request, &half(0)?, &half(1)?)?;
                2.0 * self.term(request, Sampler::Gamma, &shape)?
            }
            Distribution::NoncentralF => {
                let shape = self.raised_by_poisson(request, &half(0)?, &half(2)?)?;
                let above = self.term(request, Sampler::LogGamma, &shape)? - (&t[0] * 0.5).map(Op::Log);
                (above - self.log_mean_square(request, &half(1)?)?).map(Op::Exp)
            }
            // A Poisson count whose mean is a gamma value, which stays under this bound but for a chance of 1e-21.
            Distribution::NegativeBinomial => {
                let odds = Parameter::Same(1.0).minus(&p[1])?.over(&p[1])?;
                let bound = odds.term() * (&t[0] + t[0].map(Op::Sqrt) * 10.0 + 50.0);
                let name = || format!("the greatest likely count for this {} and {}", names[0], names[1]);
                Parameter::computed(request, bound)?.expect(op, name, COUNT)?;
                let means = self.term(request, Sampler::Gamma, &p[0])? * odds.term();
                self.term(request, Sampler::Poisson, &Parameter::computed(request, means)?)?
            }
            // Michael, Schucany and Haas (1976). The two roots are `mean / ratio` and `mean * ratio`.
            Distribution::Wald => {
                let z = Term::of(self.draw(request, Sequence::Normal, DType::F64)?);
                let y = z.map(Op::Square) * (&t[0] / &t[1] * 0.5);
                let ratio = 1.0 + &y + y.map(Op::Sqrt) * (&y + 2.0).map(Op::Sqrt);
                let is_lesser = (self.inner_uniform(request)? * (1.0 + &ratio)).with(Op::LessEqual, &ratio);
                (&t[0] / &ratio).only_if(is_lesser, &t[0] * ratio)
            }
            Distribution::VonMises => self.von_mises(request, &p[0], &p[1])?,
            Distribution::Zipf => self.zipf(request, &p[0])?,
            Distribution::Hypergeometric => {
                let spare = Parameter::computed(request, &t[0] + &t[1] - &t[2])?;
                spare.expect(op, || format!("{} + {} - {}", names[0], names[1], names[2]), SIZE)?;
                self.hypergeometric(request, [&p[0], &p[1], &p[2]])?
            }
            _ => unreachable!("{distribution:?} has a sequence or a sampler of its own"),
        })
    }

    /// Uniform values that are never 0 or 1.
    fn inner_uniform(&mut self, request: Request<'_>) -> Result<Term<'static>> {
        Ok(above_zero(Term::of(self.draw(request, Sequence::Uniform, DType::F64)?)))
    }

    /// Standard exponential values that are never 0.
    fn wait(&mut self, request: Request<'_>) -> Result<Term<'static>> {
        Ok(-self.inner_uniform(request)?.map(Op::Log))
    }

    fn term(&mut self, request: Request<'_>, sampler: Sampler, first: &Parameter) -> Result<Term<'static>> {
        Ok(Term::of(Term::of(self.draw_with(request, sampler, &[first.arg()])?).formula()?.cast(DType::F64)?))
    }

    /// The logarithm of a chi-square value over its degrees of freedom, which are twice `shape`.
    fn log_mean_square(&mut self, request: Request<'_>, shape: &Parameter) -> Result<Term<'static>> {
        Ok(self.term(request, Sampler::LogGamma, shape)? - shape.term().map(Op::Log))
    }

    fn raised_by_poisson(
        &mut self,
        request: Request<'_>,
        shape: &Parameter,
        mean: &Parameter,
    ) -> Result<Parameter> {
        Parameter::computed(request, self.term(request, Sampler::Poisson, mean)? + shape.term())
    }
}

/// Uniform values in `[0, 1)`, with 0 moved to the middle of its step.
pub(super) fn above_zero(u: Term<'_>) -> Term<'_> {
    u.with(Op::Maximum, f64::EPSILON / 4.0)
}
