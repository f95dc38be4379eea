//! The exact convolution of integers, by Fourier transforms of their digits.
//!
//! With `x = Σ x_i 2^(i b)` and `y` likewise, `x * y = Σ_s 2^(s b) Σ_{i + j = s} x_i * y_j`. The digits are so short
//! that each inner sum has an error under a half in `f64`, so rounding gives it exactly. The outer sum is of integers,
//! and wraps as a direct sum does.

use std::ops::Range;

use ndium_core::{DType, Op, Result, Scalar};

use super::{spectrum, wanted_part};
use crate::reduce::{self, Statistic};
use crate::{DynArray, DynRef, Formula};

/// A convolution by transforms of `N` points errs by less than this times `log2 N` times the signals' 2-norms. The
/// bound for radix 2 is about 13 units of 2^-53 (Percival, 2003), and the rest is a margin for other radices.
const ERROR: f64 = 16.0 * f64::EPSILON;

/// How two signals are cut into digits.
pub(super) struct Digits {
    bits: u32,
    /// How many each signal has.
    counts: [u32; 2],
    /// How many of the inner sums reach the bits that the type has.
    sums: u32,
}

impl Digits {
    /// The longest digits that are exact, unless even single bits are not.
    pub fn of(signals: [&DynRef; 2], lengths: &[Option<usize>]) -> Result<Option<Digits>> {
        // The values lie from `-2^width` to below `2^width`.
        let [a, b] = signals.map(|x| -> Result<u32> {
            let extreme =
                |which| reduce::whole_formula(which, x.lazy().cast(DType::I64)?).map(Scalar::get::<i64>);
            Ok(64 - extreme(Statistic::Max)?.max(!extreme(Statistic::Min)?).leading_zeros())
        });
        let widths = [a?.max(1), b?.max(1)];
        let size: f64 = lengths.iter().flatten().map(|&len| len as f64).product();
        let norms = signals.iter().map(|x| x.layout().len() as f64).product::<f64>().sqrt();
        Ok((1..=32).rev().find_map(|bits| {
            let counts = widths.map(|width| width.div_ceil(bits));
            let greatest = f64::from(widths[0].min(bits) + widths[1].min(bits)).exp2();
            let error = ERROR * (size.log2() + 2.0) * norms * greatest * f64::from(counts[0].min(counts[1]));
            let sums = (counts[0] + counts[1] - 1).min((8 * signals[0].dtype().size() as u32).div_ceil(bits));
            (error < 0.5).then_some(Digits { bits, counts, sums })
        }))
    }

    /// The work, in convolutions of floats.
    pub fn cost(&self) -> f64 {
        f64::from(self.counts[0] + self.counts[1] + self.sums) / 3.0
    }

    /// The spectrum of each digit. The last keeps the sign, and the others have none.
    fn spectra(&self, x: &DynRef, count: u32, lengths: &[Option<usize>]) -> Result<Vec<DynArray>> {
        let of_digit = |place: u32| {
            let rest = x
                .lazy()
                .cast(DType::I64)?
                .binary(Op::ShiftRight, Scalar::new(i64::from(place * self.bits)))?;
            let mask = if place + 1 < count { (1i64 << self.bits) - 1 } else { -1 };
            spectrum(&*rest.binary(Op::And, Scalar::new(mask))?.cast(DType::F64)?.evaluate()?, lengths)
        };
        (0..count).map(of_digit).collect()
    }

    /// The `wanted` part of the convolution, as `i64`.
    pub fn convolve(
        &self,
        [a, b]: [&DynRef; 2],
        wanted: &[Range<i128>],
        lengths: &[Option<usize>],
    ) -> Result<DynArray> {
        let (a, b) = (self.spectra(a, self.counts[0], lengths)?, self.spectra(b, self.counts[1], lengths)?);
        let inner = |place: usize| {
            let pairs =
                a.iter().take(place + 1).enumerate().filter_map(|(i, x)| Some((x, b.get(place - i)?)));
            let mut products = pairs.map(|(x, y)| x.lazy().binary(Op::Multiply, y.view()));
            let first = products.next().expect("every place has a pair of digits")?;
            let sum = products.try_fold(first, |sum, product| sum.binary(Op::Add, product?))?;
            let sum = wanted_part(&*sum.evaluate()?, DType::F64, wanted, lengths)?;
            let whole = Formula::from(sum).unary(Op::Round)?.cast(DType::I64)?;
            whole.binary(Op::ShiftLeft, Scalar::new(place as i64 * i64::from(self.bits)))
        };
        let first = inner(0)?.evaluate()?;
        (1..self.sums as usize)
            .try_fold(first, |total, place| inner(place)?.binary(Op::Add, total)?.evaluate())
    }
}
