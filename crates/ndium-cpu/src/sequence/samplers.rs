//! One attempt at each sampler, from one block and without branches. `sample.cu` in `ndium-cuda` has the same steps.
//!
//! The usual squeezes, which spare a logarithm now and then, would gain nothing across lanes and are left out.

use ndium_host::simd::Isa;
use ndium_math::Real;
use ndium_math::exponential::{exp, expm1};
use ndium_math::logarithm::{log, log1p};

use super::LANES;
use super::rejection::{Lanes, Method};

/// A count whose mean is less than this is found by inversion. Hörmann's envelopes hold from here on.
const SMALL_MEAN: f64 = 10.0;

/// The top 52 bits and a half, as a fraction. It is never 0 or 1, and its distance from 1 is exact.
#[inline(always)]
fn inner(word: u64) -> f64 {
    f64::from_bits(1f64.to_bits() | word >> 12) - (1.0 - f64::EPSILON / 2.0)
}

#[inline(always)]
fn accept_if(is_accepted: bool, value: f64) -> f64 {
    if is_accepted { value } else { f64::NAN }
}

/// The block as a fraction of 128 bits, times the number of choices. That is biased by less than `2^-64`.
#[inline(always)]
pub fn up_to(last: u64, [low, high]: [u64; 2]) -> u64 {
    let scaled = |word: u64| u128::from(word) * u128::from(last) + u128::from(word);
    ((scaled(high) + (scaled(low) >> 64)) >> 64) as u64
}

/// [`up_to`] the first parameter.
pub struct Integer;

impl Method for Integer {
    const REJECTS: bool = false;

    #[inline(always)]
    fn attempt<I: Isa>([last, _]: &[Lanes<f64>; 2], [low, high]: &[Lanes<u64>; 2], values: &mut Lanes<f64>) {
        for lane in 0..LANES {
            values[lane] = f64::from_bits(up_to(last[lane].to_bits(), [low[lane], high[lane]]));
        }
    }
}

/// The envelope falls exponentially on both sides of the interval's point nearest zero, at the rate that Robert
/// (1995) found best for a tail. At least three attempts in five are accepted, whatever the interval.
pub struct TruncatedNormal;

impl Method for TruncatedNormal {
    #[inline(always)]
    fn attempt<I: Isa>([low, high]: &[Lanes<f64>; 2], [u, v]: &[Lanes<u64>; 2], values: &mut Lanes<f64>) {
        for lane in 0..LANES {
            let (low, high) = (low[lane], high[lane]);
            let peak = 0.0.at_least(low).at_most(high);
            let half = 0.5 * peak.abs();
            let rate = half + (half * half + 1.0).sqrt().at_most(half + 1.0);
            let left = -expm1::<I, f64>(rate * (low - peak));
            let right = -expm1::<I, f64>(rate * (peak - high));
            let mass = inner(u[lane]) * (left + right) - left;
            let steps = -log1p::<I, f64>(-mass.abs());
            let miss = (steps - 1.0) / rate;
            let value = (peak + (steps / rate).copysign(mass)).at_least(low).at_most(high);
            values[lane] = accept_if(miss * miss <= -2.0 * log::<I, f64>(inner(v[lane])), value);
        }
    }
}

/// Cheng's (1977) log-logistic envelope.
///
/// A shape `a` below 1 is raised by 1, and the value multiplied by a uniform one to the power `1 / a`. The margin
/// by which an attempt was accepted is the logarithm of just such a uniform value.
pub struct Gamma<const LOGARITHM: bool>;

impl<const LOGARITHM: bool> Method for Gamma<LOGARITHM> {
    #[inline(always)]
    fn attempt<I: Isa>([shape, _]: &[Lanes<f64>; 2], [u, v]: &[Lanes<u64>; 2], values: &mut Lanes<f64>) {
        for lane in 0..LANES {
            let (shape, u, v) = (shape[lane], inner(u[lane]), inner(v[lane]));
            let raised = if shape < 1.0 { shape + 1.0 } else { shape };
            let t = log::<I, f64>(u / (1.0 - u)) / (2.0 * raised - 1.0).sqrt();
            let margin = log::<I, f64>(4.0 * u * (1.0 - u) * v) + raised * (expm1::<I, f64>(t) - t);
            let t = if shape < 1.0 { t + margin / shape } else { t };
            let value = if LOGARITHM { log::<I, f64>(raised) + t } else { raised * exp::<I, f64>(t) };
            values[lane] = accept_if(margin < 0.0, value);
        }
    }
}

/// The logarithm of Poisson's chance of `k`, times `sqrt(2 pi (k + 1))`. Stirling's formula keeps its terms small.
#[inline(always)]
fn log_chance<I: Isa>(k: f64, mean: f64) -> f64 {
    let (n, z) = (k + 1.0, (k + 1.0).recip());
    let mut stirling =
        z * (z * z).polynomial::<I, _>([1.0 / 1188.0, -1.0 / 1680.0, 1.0 / 1260.0, -1.0 / 360.0, 1.0 / 12.0]);
    // The series is too rough for these.
    stirling = if k == 0.0 { 0.08106146679532726 } else { stirling };
    stirling = if k == 1.0 { 0.0413406959554093 } else { stirling };
    stirling = if k == 2.0 { 0.02767792568499834 } else { stirling };
    stirling = if k == 3.0 { 0.020790672103765093 } else { stirling };
    (n - mean) - k * log1p::<I, f64>((n - mean) / mean) - stirling
}

/// Hörmann's (1993) transformed rejection: the candidate, and the envelope's height over it but for a factor.
#[inline(always)]
fn transformed(word: u64, a: f64, b: f64, centre: f64) -> (f64, f64) {
    let u = inner(word) - 0.5;
    let edge = (0.5 - u.abs()).recip();
    (((2.0 * a * edge + b) * u + centre).floor(), (a * edge * edge + b).recip())
}

/// In the lanes with a small mean, subtracts one chance after another from a uniform value, and counts them.
///
/// The chance of `k + 1` is that of `k` times `(start - k slope) / (k + 1)`.
#[inline(always)]
fn invert(
    means: &Lanes<f64>,
    [mut chance, start, slope]: [Lanes<f64>; 3],
    words: &Lanes<u64>,
    values: &mut Lanes<f64>,
) {
    /// Beyond this is less than `10^-22` of any such sampler, so only rounding leads there.
    const LAST: u8 = 56;

    let (mut left, mut counts) = ([0.0; LANES], [0.0; LANES]);
    for lane in 0..LANES {
        left[lane] = if means[lane] < SMALL_MEAN { inner(words[lane]) } else { f64::NAN };
    }
    for k in (0..LAST).map(f64::from) {
        let (mut any, step) = (false, (k + 1.0).recip());
        for lane in 0..LANES {
            left[lane] -= chance[lane];
            counts[lane] += if left[lane] > 0.0 { 1.0 } else { 0.0 };
            any |= left[lane] > 0.0;
            chance[lane] *= (start[lane] - k * slope[lane]).at_least(0.0) * step;
        }
        if !any {
            break;
        }
    }
    for lane in 0..LANES {
        let count = accept_if(left[lane] <= 0.0, counts[lane]);
        values[lane] = if means[lane] < SMALL_MEAN { count } else { values[lane] };
    }
}

/// How many of the lanes have a small mean.
#[inline(always)]
fn small_ones(means: &Lanes<f64>) -> usize {
    means.iter().map(|&mean| usize::from(mean < SMALL_MEAN)).sum()
}

/// Hörmann's PTRS.
pub struct Poisson;

impl Method for Poisson {
    const COUNTS: bool = true;

    #[inline(always)]
    fn attempt<I: Isa>([means, _]: &[Lanes<f64>; 2], [u, v]: &[Lanes<u64>; 2], values: &mut Lanes<f64>) {
        let small = small_ones(means);
        if small < LANES {
            for lane in 0..LANES {
                let mean = means[lane];
                let b = 0.931 + 2.53 * mean.sqrt();
                let (k, height) = transformed(u[lane], -0.059 + 0.02483 * b, b, mean + 0.43);
                let factor = (1.1239 + 1.1328 / (b - 3.4)) * (std::f64::consts::TAU * (k + 1.0)).sqrt();
                let is_below = log::<I, f64>(inner(v[lane]) * height * factor) <= log_chance::<I>(k, mean);
                values[lane] = accept_if(is_below & (k >= 0.0), k);
            }
        }
        if small > 0 {
            let mut none = [0.0; LANES];
            for lane in 0..LANES {
                none[lane] = exp::<I, f64>(-means[lane]);
            }
            invert(means, [none, *means, [0.0; LANES]], u, values);
        }
    }
}

/// Hörmann's BTRS, on whichever outcome is the less likely. The chance of `k` successes is in proportion to
/// Poisson's chance of those times that of the failures.
pub struct Binomial;

impl Method for Binomial {
    const COUNTS: bool = true;

    #[inline(always)]
    fn attempt<I: Isa>(
        [trials, chances]: &[Lanes<f64>; 2],
        [u, v]: &[Lanes<u64>; 2],
        values: &mut Lanes<f64>,
    ) {
        let (mut lesser, mut means) = ([0.0; LANES], [0.0; LANES]);
        for lane in 0..LANES {
            lesser[lane] = chances[lane].at_most(1.0 - chances[lane]);
            means[lane] = trials[lane] * lesser[lane];
        }
        let small = small_ones(&means);
        if small < LANES {
            for lane in 0..LANES {
                let (n, p, mean) = (trials[lane], lesser[lane], means[lane]);
                let (deviation, mode) = ((mean * (1.0 - p)).sqrt(), ((n + 1.0) * p).floor());
                let b = 1.15 + 2.53 * deviation;
                let (k, height) = transformed(u[lane], -0.0873 + 0.0248 * b + 0.01 * p, b, mean + 0.5);
                let roots = ((k + 1.0) * (n - k + 1.0) / ((mode + 1.0) * (n - mode + 1.0))).sqrt();
                let factor = (2.83 + 5.1 / b) * deviation * roots;
                let own = log_chance::<I>(k, mean) + log_chance::<I>(n - k, n - mean);
                let top = log_chance::<I>(mode, mean) + log_chance::<I>(n - mode, n - mean);
                let is_below = log::<I, f64>(inner(v[lane]) * height * factor) <= own - top;
                values[lane] = accept_if(is_below & (k >= 0.0) & (k <= n), k);
            }
        }
        if small > 0 {
            let [mut none, mut start, mut odds] = [[0.0; LANES]; 3];
            for lane in 0..LANES {
                none[lane] = exp::<I, f64>(trials[lane] * log1p::<I, f64>(-lesser[lane]));
                odds[lane] = lesser[lane] / (1.0 - lesser[lane]);
                start[lane] = trials[lane] * odds[lane];
            }
            invert(&means, [none, start, odds], u, values);
        }
        for lane in 0..LANES {
            values[lane] = if chances[lane] > 0.5 { trials[lane] - values[lane] } else { values[lane] };
        }
    }
}
