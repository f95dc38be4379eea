//! Random arrays from a counter-based generator. `docs/random.md` specifies every draw, and none may change.
//!
//! Arguments are checked before anything is drawn, so a mistake leaves the generator where it was.

mod choice;
#[cfg(feature = "linalg")]
mod correlated;
mod derived;
mod distributions;
mod integers;
mod parameter;
mod rejection;
mod single;
mod vectors;

#[cfg(feature = "linalg")]
pub use correlated::CovarianceRoot;
pub use distributions::Distribution;
pub use integers::Limit;
pub use single::Single;

use ndium_core::primitive::{self, Sampler, Sequence, Stream};
use ndium_core::{DType, Device, Error, Result, Scalar};
use ndium_host::shortage;
use ndium_runtime::devices::CPU;
use ndium_runtime::memory::lacking;

use crate::{Arg, DynArray};

/// A place in a stream of Philox blocks. Each draw takes whole blocks, and moves past them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generator(Stream);

/// What a draw is to fill, and the name that its mistakes are reported under.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "they are what their names say")]
pub struct Request<'a> {
    pub op: &'static str,
    pub device: Device,
    pub shape: &'a [usize],
}

impl Generator {
    /// The start of the stream whose key is `seed`.
    pub fn new(seed: u64) -> Generator {
        Generator::from_state([seed, 0, 0])
    }

    /// The key, the stream's number and the next block's. Any three numbers are a valid state.
    #[inline]
    pub fn state(&self) -> [u64; 3] {
        [self.0.key, self.0.id, self.0.block]
    }

    /// The generator that had this [`state`](Self::state).
    #[inline]
    pub fn from_state([key, id, block]: [u64; 3]) -> Generator {
        Generator(Stream { key, id, block })
    }

    /// Generators that are independent of this one and of each other. Each takes a block as its key and number.
    pub fn spawn(&mut self, count: usize) -> Result<Vec<Generator>> {
        let mut children = shortage::room(count).map_err(lacking)?;
        let words = self.blocks("spawn", count)?;
        children.extend(words.chunks(2).map(|block| Generator::from_state([block[0], block[1], 0])));
        Ok(children)
    }

    /// The next `count` blocks as they are, each as two words.
    pub fn blocks(&mut self, op: &'static str, count: usize) -> Result<Vec<u64>> {
        self.draw(Request { op, device: CPU, shape: &[count, 2] }, Sequence::Bits, DType::U64)?.into_vec()
    }

    #[inline(always)]
    fn skip(&mut self, blocks: u64) {
        self.0.block = self.0.block.wrapping_add(blocks);
    }

    /// A sequence whose elements lie side by side in the blocks.
    fn draw(
        &mut self,
        request: Request<'_>,
        sequence: fn(Stream) -> Sequence,
        dtype: DType,
    ) -> Result<DynArray> {
        let values =
            crate::create::generate(request.op, sequence(self.0), &[], dtype, request.shape, request.device)?;
        let blocks = (values.layout().len() * dtype.size()).div_ceil(Stream::BLOCK_BYTES);
        self.skip(blocks as u64);
        Ok(values)
    }

    /// Values of `sampler`. Its `parameters` are of its own type and on the device, and broadcast to the shape.
    fn draw_with(
        &mut self,
        request: Request<'_>,
        sampler: Sampler,
        parameters: &[Arg<'_>],
    ) -> Result<DynArray> {
        let (mut given, mut arrays) = ([primitive::Parameter::Same(0); 2], Vec::new());
        for (given, parameter) in given.iter_mut().zip(parameters) {
            *given = match parameter {
                Arg::Scalar(value) => primitive::Parameter::Same(value.words()[0]),
                Arg::Array(values) => {
                    arrays.push(parameter::broadcast(values, request.shape)?);
                    primitive::Parameter::Input(arrays.len() - 1)
                }
            };
        }
        let (sequence, arrays): (_, Vec<_>) =
            (Sequence::Sampled(self.0, sampler, given), arrays.iter().map(|x| &**x).collect());
        let values = crate::create::generate(
            request.op,
            sequence,
            &arrays,
            sampler.result(),
            request.shape,
            request.device,
        )?;
        let blocks = (values.layout().len() as u64).wrapping_mul(Stream::BLOCKS_PER_SAMPLE);
        self.skip(blocks);
        Ok(values)
    }

    /// Values spread evenly over `[low, high)`, which are of one real floating-point type and not equal.
    pub fn uniform(
        &mut self,
        device: Device,
        shape: &[usize],
        low: Scalar,
        high: Scalar,
    ) -> Result<DynArray> {
        let request = Request { op: "uniform", device, shape };
        let span = high.to_complex().re - low.to_complex().re;
        let span = Scalar::from_f64(low.dtype().mean().working(), span).to_complex().re;
        if !(span > 0.0 && span.is_finite()) {
            return Err(Error::argument(
                request.op,
                format!("{low:?} to {high:?} is not a finite, non-empty range"),
            ));
        }
        let parameters = [("low", Arg::Scalar(low)), ("high", Arg::Scalar(high))];
        self.sample(request, Distribution::Uniform, &parameters, low.dtype())
    }

    /// Normally distributed values. The parameters are of one real floating-point type.
    pub fn normal(
        &mut self,
        device: Device,
        shape: &[usize],
        mean: Scalar,
        deviation: Scalar,
    ) -> Result<DynArray> {
        let request = Request { op: "normal", device, shape };
        let parameters = [("mean", Arg::Scalar(mean)), ("deviation", Arg::Scalar(deviation))];
        let (dtype, [mean, deviation]) = (mean.dtype(), [mean, deviation].map(|value| value.to_complex().re));
        if !(mean.is_finite() && deviation.is_finite() && deviation >= 0.0) {
            let problem = format!(
                "the mean {mean} must be finite, and the deviation {deviation} finite and at least 0"
            );
            return Err(Error::argument(request.op, problem));
        }
        self.sample(request, Distribution::Normal, &parameters, dtype)
    }
}
