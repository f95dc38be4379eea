//! Convolution and correlation of signals, with any number of axes.

mod digits;

use std::ops::Range;

use ndium_core::layout::{AxisSet, Index, PerAxis};
use ndium_core::primitive::Fused;
use ndium_core::{DType, Error, Kind, Op, Order, Primitive, Result, Scalar};
use ndium_runtime::offer;

use self::digits::Digits;
use crate::fft::{self, Norm};
use crate::reduce::{self, Statistic, is_finite};
use crate::{Arg, DynArray, DynRef, DynView, Formula, create, elementwise, expect, pad};

/// Which part of a convolution is wanted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Every place where the two overlap at all.
    #[default]
    Full,
    /// The middle of that, in the shape of the first signal.
    Same,
    /// The positions where one lies wholly within the other.
    Valid,
}

/// How a convolution is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Whichever is faster. Signals that hold NaN or infinity are always summed directly.
    #[default]
    Auto,
    /// A sum for each result, whose error goes with its own terms.
    Direct,
    /// Fourier transforms. Each result's error goes with the largest, and one NaN reaches them all. Integers are
    /// transformed a few bits at a time, and so stay exact.
    Fft,
}

/// The convolution of two signals with one type and number of axes.
pub fn convolve(a: &DynRef, b: &DynRef, mode: Mode, method: Method) -> Result<DynArray> {
    const OP: &str = "convolve";
    a.expect_alike(OP, b)?;
    let refuse = |problem| Err(Error::shape(OP, problem, &[a.shape(), b.shape()]));
    let axes = || a.shape().iter().zip(b.shape()).map(|(&own, &theirs)| (own as i128, theirs as i128));
    expect::number(OP, a.dtype())?;
    if a.layout().rank() != b.layout().rank() {
        return refuse("the signals differ in their number of axes");
    } else if a.layout().is_empty() || b.layout().is_empty() {
        return refuse("a signal is empty");
    } else if mode == Mode::Valid && axes().any(|(n, k)| n < k) && axes().any(|(n, k)| n > k) {
        return refuse("neither signal fits within the other");
    }
    let part = |(n, k): (i128, i128)| match mode {
        Mode::Full => 0..n + k - 1,
        Mode::Same => (k - 1) / 2..(k - 1) / 2 + n,
        Mode::Valid => n.min(k) - 1..n.max(k),
    };
    let wanted: PerAxis<_> = axes().map(part).collect();
    let lengths: PerAxis<_> = axes().map(|(n, k)| Some(fast_length((n + k - 1) as usize))).collect();
    let (long, short) = if a.layout().len() < b.layout().len() { (b, a) } else { (a, b) };
    let result = || {
        let is_fft = |cost| match method {
            Method::Auto => fft_pays(&wanted, short, &lengths, cost),
            _ => method == Method::Fft && !wanted.is_empty(),
        };
        let sums = if !is_fft(1.0) {
            None
        } else if !a.dtype().is_field() {
            let digits = Digits::of([a, b], &lengths)?.filter(|digits| is_fft(digits.cost()));
            digits.map(|digits| digits.convolve([a, b], &wanted, &lengths))
        } else {
            (method == Method::Fft || (is_finite(a)? && is_finite(b)?))
                .then(|| by_fft(a, b, &wanted, &lengths))
        };
        let sums = sums.unwrap_or_else(|| directly(long, short, &wanted))?;
        elementwise::into_dtype(sums, a.dtype())
    };
    result().map_err(|error| error.during(OP))
}

/// The cross-correlation: the convolution of `a` with the reversed conjugate of `b`.
pub fn correlate(a: &DynRef, b: &DynRef, mode: Mode, method: Method) -> Result<DynArray> {
    let b = if b.dtype().kind() == Kind::Complex {
        elementwise::unary(Op::Conj, b)?.into_view()
    } else {
        b.view()
    };
    convolve(a, &*b.flip(AxisSet::ALL)?, mode, method).map_err(|error| error.during("correlate"))
}

/// Whether transforms are faster, even if they `cost` so many times those of floats.
///
/// The factors were measured on a Zen 4, with signals of 300 to a million elements.
fn fft_pays(wanted: &[Range<i128>], kernel: &DynRef, lengths: &[Option<usize>], cost: f64) -> bool {
    let terms = wanted.iter().map(|range| (range.end - range.start) as f64).product::<f64>()
        * kernel.layout().len() as f64;
    let size: f64 = lengths.iter().flatten().map(|&len| len as f64).product();
    let is_fused = kernel.device().accepts(&Fused::Correlation(&extents(wanted)), &[kernel.operand(); 2]);
    terms > if is_fused { 12.0 } else { 2.5 } * cost * size * size.log2()
}

/// The least even length from `len` that has no prime factor above 5.
fn fast_length(len: usize) -> usize {
    let powers = |base: usize, first| {
        std::iter::successors(Some(first), move |&odd: &usize| (odd < len).then(|| odd * base))
    };
    let odd_parts = powers(5, 1).flat_map(|fives| powers(3, fives));
    odd_parts.map(|odd| odd * len.div_ceil(odd).next_power_of_two().max(2)).min().expect("1 is an odd part")
}

/// [`Fused::Correlation`] of the padded signal and the reversed kernel, or its decomposition.
fn directly(signal: &DynRef, kernel: &DynRef, wanted: &[Range<i128>]) -> Result<DynArray> {
    let reach = |(range, &size): (&Range<i128>, &usize)| range.start + 1 - size as i128..range.end;
    let reached: PerAxis<_> = wanted.iter().zip(kernel.shape()).map(reach).collect();
    let zero = Scalar::zero(signal.dtype());
    let padded = pad::region(signal, &reached, zero)?;
    let reversed = elementwise::to_order(&*kernel.view().flip(AxisSet::ALL)?, Order::C)?;
    let padding_vanishes = !kernel.dtype().is_field() || is_finite(kernel)?;
    if padding_vanishes
        && let Some(sums) =
            offer("convolve", Primitive::Fused(Fused::Correlation(&extents(wanted))), &[&padded, &reversed])?
    {
        return Ok(sums);
    }
    let everywhere;
    let mut terms = Formula::from(windows(padded, kernel.shape())?).binary(Op::Multiply, reversed)?;
    let within = AxisSet::resolve("convolve", -(wanted.len() as i128)..0, terms.shape())?;
    if !padding_vanishes {
        everywhere = create::full("convolve", signal.device(), signal.shape(), Order::C, Scalar::new(true))?;
        let present = pad::region(&everywhere, &reached, Scalar::new(false))?;
        terms = Formula::from(windows(present, kernel.shape())?).select(terms, zero)?;
    }
    reduce::over(Statistic::Sum, terms, within, false)
}

fn windows<'a>(x: DynView<'a>, sizes: &[usize]) -> Result<DynView<'a>> {
    sizes.iter().enumerate().try_fold(x, |x, (axis, &size)| x.windows(axis as i128, [size, 1, 1]))
}

fn extents(ranges: &[Range<i128>]) -> PerAxis<usize> {
    ranges.iter().map(|range| (range.end - range.start) as usize).collect()
}

fn by_fft(a: &DynRef, b: &DynRef, wanted: &[Range<i128>], lengths: &[Option<usize>]) -> Result<DynArray> {
    let other = spectrum(b, lengths)?;
    let product =
        elementwise::binary_reusing(Op::Multiply, spectrum(a, lengths)?, &Arg::Array(&other), false)?;
    drop(other);
    elementwise::copy(&*wanted_part(&product, a.dtype(), wanted, lengths)?)
}

fn transform(kind: fft::Kind, x: &DynRef, lengths: &[Option<usize>]) -> Result<DynArray> {
    let axes: PerAxis<_> = (0..lengths.len() as i128).collect();
    fft::transform(kind, x, &axes, Some(lengths), Norm::Backward)
}

fn spectrum(x: &DynRef, lengths: &[Option<usize>]) -> Result<DynArray> {
    transform(if x.dtype().kind() == Kind::Complex { fft::Kind::Fft } else { fft::Kind::Rfft }, x, lengths)
}

/// Part of the signal of `dtype` that has this `spectrum`.
fn wanted_part(
    spectrum: &DynRef,
    dtype: DType,
    wanted: &[Range<i128>],
    lengths: &[Option<usize>],
) -> Result<DynArray> {
    let inverse = if dtype.kind() == Kind::Complex { fft::Kind::Ifft } else { fft::Kind::Irfft };
    let part: PerAxis<_> =
        wanted.iter().map(|range| Index::between(range.start as usize, range.end as usize)).collect();
    transform(inverse, spectrum, lengths)?.slice(&part)
}
