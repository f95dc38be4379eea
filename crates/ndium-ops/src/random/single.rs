//! One value on the host, with no array. It has the bits, and takes the blocks, of a draw of one element.
//!
//! Each method declines what is not plainly in order, and has then drawn nothing. The errors are the general route's.

use ndium_core::primitive::{Sampler, Stream};
use ndium_runtime::small::draws;

use super::{Distribution, Generator};

/// A value of a [`Distribution`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Single {
    /// What is otherwise an `f64`.
    Real(f64),
    /// What is otherwise an `i64`.
    Count(i64),
}

impl Generator {
    /// [`sample`](Self::sample) in `f64`, for the distributions that the back ends have a sequence or a sampler of.
    #[inline(always)]
    pub fn single(&mut self, distribution: Distribution, parameters: &[f64]) -> Option<Single> {
        use Single::{Count, Real};
        const SAMPLE: u64 = Stream::BLOCKS_PER_SAMPLE;

        let domains = distribution.domains();
        let are_valid = domains.iter().zip(parameters).all(|(domain, &value)| domain.contains(value));
        if !(are_valid && domains.len() == parameters.len() && draws::are_unobserved()) {
            return None;
        }
        let stream = self.0;
        let gamma = |shape| f64::from_bits(draws::sampled(stream, Sampler::Gamma, [shape, 0.0]));
        let count = |sampler, parameters| Count(draws::sampled(stream, sampler, parameters) as i64);
        let (value, blocks) = match (distribution, parameters) {
            (Distribution::Uniform, &[low, high]) if (0.0..=f64::MAX).contains(&(high - low)) => {
                let value = draws::uniform(stream) * (high - low) + low;
                (Real(if value < high { value } else { high.next_down().max(low) }), 1)
            }
            (Distribution::Normal, &[mean, deviation]) => (Real(draws::normal(stream) * deviation + mean), 1),
            (Distribution::Exponential, &[scale]) => (Real(draws::exponential(stream) * scale), 1),
            (Distribution::Gamma, &[shape, scale]) => (Real(gamma(shape) * scale), SAMPLE),
            (Distribution::ChiSquare, &[degrees]) => (Real(gamma(degrees / 2.0) * 2.0), SAMPLE),
            (Distribution::Poisson, &[mean]) => (count(Sampler::Poisson, [mean, 0.0]), SAMPLE),
            (Distribution::Binomial, &[trials, chance]) if trials.fract() == 0.0 => {
                (count(Sampler::Binomial, [trials, chance]), SAMPLE)
            }
            _ => return None,
        };
        self.skip(blocks);
        Some(value)
    }

    /// [`integers`](Self::integers) in `i64`, from `first` up to and including `last`.
    #[inline(always)]
    pub fn single_integer(&mut self, first: i64, last: i64) -> Option<i64> {
        (first <= last && draws::are_unobserved()).then(|| {
            let offset = draws::integer(self.0, last.abs_diff(first));
            self.skip(Stream::BLOCKS_PER_SAMPLE);
            first.wrapping_add_unsigned(offset)
        })
    }
}
