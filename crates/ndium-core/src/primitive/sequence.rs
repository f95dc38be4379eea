//! Counting and random sequences. `docs/random.md` specifies the random ones.

use super::{Inference, is_dense};
use crate::{DType, Result};

/// Values that depend only on their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    /// 0, 1, 2 and so on, as `i64`.
    Ramp,
    /// Uniform bits, as `u64`.
    Bits(Stream),
    /// Uniform in `[0, 1)`, as `f32` or `f64`: the top 24 or 53 bits of a word of that size.
    Uniform(Stream),
    /// Standard normal, as `f32` or `f64`: the Box-Muller transform of each pair of such words.
    Normal(Stream),
    /// Values of a distribution with two parameters, each from [`Stream::BLOCKS_PER_SAMPLE`] blocks of its own.
    ///
    /// An element makes one attempt with each of its blocks in turn, and takes the first that is accepted.
    Sampled(Stream, Sampler, [Parameter; 2]),
}

/// A position in a stream of Philox4x32-10 blocks.
///
/// A block is 16 bytes, and serves as many consecutive elements as fit in it. The key and the counter
/// are split into 32-bit words from the low end, and words are joined into a `u64` likewise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream {
    /// Philox's key.
    pub key: u64,
    /// The upper half of the counter, which tells independent streams apart.
    pub id: u64,
    /// The lower half of the counter, for the first block.
    pub block: u64,
}

impl Stream {
    /// The size of a block, in bytes.
    pub const BLOCK_BYTES: usize = 16;

    /// The blocks set aside for each element of a [`Sequence::Sampled`]. Over half of all attempts are accepted,
    /// so no element will ever run out.
    pub const BLOCKS_PER_SAMPLE: u64 = 256;
}

/// A distribution that a back end samples. A parameter that is not mentioned is ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sampler {
    /// The whole numbers from 0 up to and including the first parameter, which is a `u64`.
    Integer,
    /// The standard normal, between the two parameters.
    TruncatedNormal,
    /// Gamma, with the first parameter as its shape.
    Gamma,
    /// The logarithm of that, which does not underflow for a tiny shape.
    LogGamma,
    /// Poisson, with the first parameter as its mean.
    Poisson,
    /// Binomial, with the number of trials and the chance of each.
    Binomial,
}

impl Sampler {
    /// The type of the values.
    pub const fn result(self) -> DType {
        match self {
            Sampler::Integer => DType::U64,
            Sampler::Poisson | Sampler::Binomial => DType::I64,
            Sampler::TruncatedNormal | Sampler::Gamma | Sampler::LogGamma => DType::F64,
        }
    }
}

/// A parameter of a [`Sampler`], which is an `f64` unless that says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parameter {
    /// The bits of one value for all elements.
    Same(u64),
    /// The input with this number, which is contiguous and has a value for each element.
    Input(usize),
}

impl Sequence {
    pub(super) fn infer(self, inference: Inference<'_>) -> Result<()> {
        let [to] = inference.targets else { return Err(inference.misfit()) };
        let is_given = |parameter| match parameter {
            Parameter::Same(_) => true,
            Parameter::Input(index) => inference
                .inputs
                .get(index)
                .is_some_and(|x| is_dense(x) && x.shape() == to.shape() && x.dtype.size() == 8),
        };
        let suits = match self {
            Sequence::Ramp => to.dtype == DType::I64,
            Sequence::Bits(_) => to.dtype == DType::U64,
            Sequence::Uniform(_) | Sequence::Normal(_) => matches!(to.dtype, DType::F32 | DType::F64),
            Sequence::Sampled(_, sampler, parameters) => {
                to.dtype == sampler.result() && parameters.into_iter().all(is_given)
            }
        };
        inference.expect(suits && is_dense(to))
    }
}
