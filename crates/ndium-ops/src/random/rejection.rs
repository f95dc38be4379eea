//! Rejection sampling that is composed from uniform values, one round of attempts after another.

use std::f64::consts::{LN_2, PI, TAU};

use ndium_core::primitive::{Sequence, Stream};
use ndium_core::{DType, Op, Result};

use super::derived::above_zero;
use super::parameter::{Parameter, broadcast};
use super::{Generator, Request};
use crate::term::Term;
use crate::{DynArray, DynRef, elementwise, mask, put_along_axis, take};

/// Each element's candidate from two uniform values and its parameters, and whether that is accepted.
type Attempt<const N: usize> = fn([Term<'static>; 2], [Term<'static>; N]) -> [Term<'static>; 2];

impl Generator {
    /// Each element's first candidate that is accepted.
    ///
    /// A round takes a block for every element, and the draw takes the blocks of all possible rounds. So what one
    /// element rejects moves no other and no later draw. Only the elements that are still open are computed.
    fn by_rejection<const N: usize>(
        &mut self,
        request: Request<'_>,
        parameters: [&Parameter; N],
        attempt: Attempt<N>,
    ) -> Result<Term<'static>> {
        let mut values = crate::create::zeros(request.op, request.device, request.shape, DType::F64)?;
        let len = values.layout().len();
        values = values.reshape(&[len])?;
        let flat = |parameter: &Parameter| match parameter {
            Parameter::Same(value) => Ok(Parameter::Same(*value)),
            Parameter::Each(each) => Ok(Parameter::Each(
                elementwise::copy(&*broadcast(each, request.shape)?)?.reshape(&[len])?.into_view(),
            )),
        };
        let parameters = parameters.into_iter().map(flat).collect::<Result<Vec<_>>>()?;
        let (mut rounds, mut open) = (self.clone(), None::<DynArray>);
        for _ in 0..Stream::BLOCKS_PER_SAMPLE {
            let of_open =
                |x: &DynRef| open.as_ref().map_or_else(|| elementwise::copy(x), |open| take(x, open, 0));
            let pairs =
                rounds.draw(Request { shape: &[len, 2], ..request }, Sequence::Uniform, DType::F64)?;
            let pairs = if open.is_some() { of_open(&pairs)? } else { pairs }.into_view();
            let uniform = |column| Ok(above_zero(Term::of(super::vectors::column(pairs.clone(), column)?)));
            let terms = parameters.iter().map(|parameter| match parameter {
                Parameter::Same(_) => Ok(parameter.term()),
                Parameter::Each(each) => of_open(each).map(Term::of),
            });
            let terms = terms.collect::<Result<Vec<_>>>()?;
            let uniforms: [Result<_>; 2] = [0, 1].map(uniform);
            let [u, v] = uniforms;
            let [candidates, are_accepted] = attempt([u?, v?], std::array::from_fn(|i| terms[i].clone()));
            let found = candidates.only_if(are_accepted, f64::NAN).evaluate()?;
            let are_rejected = elementwise::unary(Op::IsNan, &found)?;
            let left = match &open {
                None => {
                    values = found;
                    mask::positions(&are_rejected)?
                }
                Some(open) => {
                    put_along_axis(values.target(), open, &found, 0)?;
                    mask::select(open, &are_rejected)?
                }
            };
            if open.insert(left).layout().is_empty() {
                break;
            }
        }
        self.skip((len as u64).wrapping_mul(Stream::BLOCKS_PER_SAMPLE));
        Ok(Term::of(values.reshape(request.shape)?))
    }

    /// Best and Fisher's (1979) wrapped Cauchy envelope, written in the tangent of half the angle, so that nothing
    /// cancels for any concentration. Two attempts in three are accepted.
    pub(super) fn von_mises(
        &mut self,
        request: Request<'_>,
        mode: &Parameter,
        concentration: &Parameter,
    ) -> Result<Term<'static>> {
        let offsets = self.by_rejection(request, [concentration], |[u, v], [kappa]| {
            let least = 0.5 + 0.25 / (kappa.with(Op::Hypot, 0.5) + &kappa);
            let tangent = (&least / (&least + &kappa * 2.0)).map(Op::Sqrt) * ((u - 0.5) * PI).map(Op::Tan);
            let square = tangent.map(Op::Square);
            let c = least + kappa * 2.0 * (&square / (1.0 + &square));
            [tangent.map(Op::Atan) * 2.0, ((&c / v).map(Op::Log) + 1.0).with(Op::GreaterEqual, c)]
        })?;
        let angles = offsets + mode.term().with(Op::Rem, TAU);
        Ok((&angles - (&angles / TAU).map(Op::Round) * TAU).with(Op::Maximum, -PI).with(Op::Minimum, PI))
    }

    /// Devroye's (1986) Pareto envelope, cut off at 2^63. Two attempts in three are accepted.
    pub(super) fn zipf(&mut self, request: Request<'_>, exponent: &Parameter) -> Result<Term<'static>> {
        self.by_rejection(request, [exponent], |[u, v], [a]| {
            let slope = 1.0 - a;
            let kept = (&slope * (63.0 * LN_2)).map(Op::Expm1);
            let k = ((u * kept).map(Op::Log1p) / &slope).map(Op::Exp).map(Op::Floor);
            let envelope = &k * (&slope * (1.0 / &k).map(Op::Log1p)).map(Op::Expm1);
            [k, (v * envelope).with(Op::GreaterEqual, (slope * LN_2).map(Op::Expm1))]
        })
    }

    /// Stadlober's (1990) ratio of uniforms, on the rarer kind and the smaller side of the sample. At least one
    /// attempt in five is accepted.
    pub(super) fn hypergeometric(
        &mut self,
        request: Request<'_>,
        parameters: [&Parameter; 3],
    ) -> Result<Term<'static>> {
        /// `sqrt(8 / e)` and `3 - sqrt(12 / e)`.
        const WIDTH: [f64; 2] = [1.715_527_769_921_413_5, 0.898_916_162_058_898_8];

        let [good, bad, sample] = parameters.map(Parameter::term);
        let (total, unsampled) = (&good + &bad, &good + &bad - &sample);
        let (rare, common) = (good.with(Op::Minimum, &bad), good.with(Op::Maximum, &bad));
        let taken = sample.with(Op::Minimum, &unsampled);
        let share = &rare / total.with(Op::Maximum, 1.0);
        let variance =
            &taken * &share * (1.0 - &share) * (&total - &taken) / (&total - 1.0).with(Op::Maximum, 1.0);
        let mode = ((&taken + 1.0) * (&rare + 1.0) / (&total + 2.0)).map(Op::Floor);
        let peak = log_ways(&mode, [&rare, &common, &taken]);
        let (centre, width) = (&taken * share + 0.5, (variance + 0.5).map(Op::Sqrt) * WIDTH[0] + WIDTH[1]);
        let fixed =
            [rare, common, taken.clone(), centre, width, peak].map(|term| Parameter::computed(request, term));
        let fixed = fixed.into_iter().collect::<Result<Vec<_>>>()?;
        let fixed = std::array::from_fn(|i| &fixed[i]);
        let found =
            self.by_rejection(request, fixed, |[u, v], [rare, common, taken, centre, width, peak]| {
                let candidate = (centre + width * (v - 0.5) / &u).map(Op::Floor);
                let k = candidate.with(Op::Maximum, 0.0).with(Op::Minimum, rare.with(Op::Minimum, &taken));
                let is_below =
                    (u.map(Op::Log) * 2.0).with(Op::LessEqual, log_ways(&k, [&rare, &common, &taken]) - peak);
                [k.clone(), is_below.with(Op::And, k.with(Op::Equal, candidate))]
            })?;
        let good_taken = found.only_if(good.with(Op::LessEqual, bad), taken - &found);
        Ok(good_taken.only_if(sample.with(Op::LessEqual, unsampled), good - &good_taken))
    }
}

/// The logarithm of the number of samples of `taken` that hold `k` of the `rare` kind, but for a constant.
fn log_ways<'a>(k: &Term<'a>, [rare, common, taken]: [&Term<'a>; 3]) -> Term<'a> {
    let log_factorial = |n: Term<'a>| (n + 1.0).map(Op::Lgamma);
    -(log_factorial(k.clone())
        + log_factorial(rare - k)
        + log_factorial(taken - k)
        + log_factorial(common - taken + k))
}
