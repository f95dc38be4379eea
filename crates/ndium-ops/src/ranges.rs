//! Evenly spaced values. Whole numbers are counted as integers, so a time stamp keeps its last digits.

use ndium_core::layout::MAX_ELEMENTS;
use ndium_core::{DType, Device, Error, Kind, Op, Result, Scalar};

use crate::create::ramp;
use crate::number::range_of;
use crate::{DynArray, Formula, Real};

const ARANGE: &str = "arange";
const LINSPACE: &str = "linspace";

/// `start`, `start + step` and so on, up to but not including `stop`, as a `dtype`.
///
/// Floats among the bounds have been rounded to `precision`, and a last value that is `stop` in that type is left out.
/// If `dtype` is coarser still, values that would round to `stop` are its neighbour instead. Without a `precision` the
/// values are NumPy's: there are `ceil((stop - start) / step)`, even if the last is `stop`.
pub fn arange(device: Device, bounds: [Real; 3], precision: Option<DType>, dtype: DType) -> Result<DynArray> {
    let [start, stop, step] = bounds;
    let cannot_count = || Error::argument(ARANGE, format!("cannot count from {start} to {stop} by {step}"));
    let needs_integers = dtype.is_integer() || !bounds.iter().any(|bound| matches!(bound, Real::Float(_)));
    let end =
        stop.whole().or_else(|| stop.rounded().is_finite().then(|| stop.to_integer(step.rounded() > 0.0)));
    let (values, last) = match (start.whole(), end, step.whole()) {
        (Some(start), Some(stop), Some(step))
            if needs_integers || !bounds.iter().all(|bound| bound.fits_f64()) =>
        {
            let span = stop.saturating_sub(start).saturating_add(step - step.signum());
            let len = span.checked_div(step).filter(|&len| len <= MAX_ELEMENTS as i128);
            let len = len.ok_or_else(cannot_count)?.max(0);
            let last = (len > 0).then(|| Real::Whole(start + (len - 1) * step));
            last.map_or(Ok(()), |last| expect_within(ARANGE, [bounds[0], last], dtype))?;
            (integers(ramp(ARANGE, device, len as usize)?, start, step, len as usize)?, last)
        }
        _ => {
            let whole = Line::between(start, stop);
            let line = Line { step: step.rounded() / whole.scale, ..whole };
            let len = line.steps_to(stop, precision).ok_or_else(cannot_count)?;
            let line = if precision.is_none() { line.through_second() } else { line };
            let last = (len > 0).then(|| Real::Float(line.at(len - 1)));
            last.map_or(Ok(()), |last| expect_within(ARANGE, [start, last], dtype))?;
            expect_exact(ARANGE, [start], dtype)?;
            (line.values(ramp(ARANGE, device, len)?.cast(DType::F64)?)?, last)
        }
    };
    let in_type = |value: Real| Scalar::from_f64(dtype, value.rounded());
    let values = values.cast(dtype)?;
    let is_stop_counted = |last: Real| (stop.rounded() - last.rounded()) * step.rounded().signum() <= 0.0;
    if dtype.kind() != Kind::Float
        || precision.is_none() && last.is_some_and(is_stop_counted)
        || last.map(in_type) != Some(in_type(stop))
        || in_type(start) == in_type(stop)
    {
        return values.evaluate();
    }
    let before = Formula::from(in_type(stop)).binary(Op::NextAfter, in_type(start))?;
    // Half precision is rounded only where it is stored.
    let values = Formula::from(values.evaluate()?);
    values.binary(if step.rounded() > 0.0 { Op::Minimum } else { Op::Maximum }, before)?.evaluate()
}

/// `len` evenly spaced values from exactly `start` towards `stop`. With `endpoint`, the last is exactly `stop`.
///
/// Each end is its real and its imaginary part. An integer type gets the values rounded down.
pub fn linspace(
    device: Device,
    dtype: DType,
    [start, stop]: [[Real; 2]; 2],
    len: usize,
    endpoint: bool,
) -> Result<DynArray> {
    if let Some(part) = start.iter().chain(&stop).find(|part| !part.rounded().is_finite()) {
        return Err(Error::argument(LINSPACE, format!("the ends must be finite, not {part}")));
    }
    let (index, gaps) = (ramp(LINSPACE, device, len)?, len.saturating_sub(endpoint.into()).max(1));
    let part = |start: Real, stop: Real| {
        let (index, whole) = (index.clone().cast(DType::F64)?, Line::between(start, stop));
        let line = Line { step: whole.span / gaps as f64, ..whole };
        if len > 0 {
            let last = if len > gaps { stop.rounded() } else { line.at(len - 1) };
            let stored = |value: f64| Real::Float(if dtype.is_integer() { value.floor() } else { value });
            expect_within(LINSPACE, [start.rounded(), last].map(stored), dtype)?;
            expect_exact(LINSPACE, [start, stop], dtype)?;
        }
        // A step that is subnormal has too few digits to be multiplied.
        let inner = match line.step.abs() < f64::MIN_POSITIVE {
            true => whole.values(index.clone().with_constant(Op::Divide, gaps as f64)?),
            false => line.values(index.clone()),
        };
        let inner =
            index.clone().with_constant(Op::Equal, 0.0)?.select(Scalar::new(start.rounded()), inner?)?;
        index.with_constant(Op::Equal, gaps as f64)?.select(Scalar::new(stop.rounded()), inner)
    };
    let values = match (dtype.kind(), start[0].whole(), stop[0].whole()) {
        (Kind::Complex, ..) => part(start[0], stop[0])?.binary(Op::Compose, part(start[1], stop[1])?)?,
        (Kind::Signed | Kind::Unsigned, Some(start), Some(stop)) => {
            if len > 0 {
                let last = start + ((stop - start) * (len as i128 - 1)).div_euclid(gaps as i128);
                expect_within(LINSPACE, [start, last].map(Real::Whole), dtype)?;
            }
            rounded_down(index.clone(), start, stop - start, gaps)?
        }
        (Kind::Signed | Kind::Unsigned, ..) => part(start[0], stop[0])?.unary(Op::Floor)?,
        _ => part(start[0], stop[0])?,
    };
    values.cast(dtype)?.evaluate()
}

/// `start + step * index` for the first `len` indices, in a type that holds those exactly if any does.
pub(crate) fn integers(index: Formula<'_>, start: i128, step: i128, len: usize) -> Result<Formula<'_>> {
    let ends = [start, start + (len as i128 - 1).max(0) * step];
    let fits = |dtype| range_of(dtype).is_some_and(|range| ends.iter().all(|end| range.contains(end)));
    // Integers may wrap on the way, and still arrive at the right value.
    let [start, step] = if fits(DType::I64) {
        [start, step].map(|value| Scalar::new(value as i64))
    } else if fits(DType::U64) {
        [start, step].map(|value| Scalar::new(value as u64))
    } else {
        [start, step].map(|value| Scalar::new(value as f64))
    };
    index.cast(start.dtype())?.binary(Op::Multiply, step)?.binary(Op::Add, start)
}

/// The low 64 bits of `start + floor(index * span / gaps)`.
fn rounded_down(index: Formula<'_>, start: i128, span: i128, gaps: usize) -> Result<Formula<'_>> {
    let (step, rest) = (span.div_euclid(gaps as i128), span.rem_euclid(gaps as i128));
    let [start, step, rest, divisor] =
        [start, step, rest, gaps as i128].map(|value| Scalar::new(value as i64));
    // `index * rest` may wrap. What it exceeds an estimate by is small, and so comes out right.
    let share = rest.to_complex().re / gaps as f64;
    let estimate = index.clone().cast(DType::F64)?.with_constant(Op::Multiply, share)?.cast(DType::I64)?;
    let excess = index.clone().binary(Op::Multiply, rest)?;
    let excess = excess.binary(Op::Subtract, estimate.clone().binary(Op::Multiply, divisor)?)?;
    let carried = excess.binary(Op::FloorDivide, divisor)?.binary(Op::Add, estimate)?;
    index.binary(Op::Multiply, step)?.binary(Op::Add, start)?.binary(Op::Add, carried)
}

/// `(index * step + start) * scale`, in `f64`.
#[derive(Clone, Copy)]
struct Line {
    start: f64,
    step: f64,
    /// It is 2 where the distance between the ends would overflow, and otherwise 1.
    scale: f64,
    /// That distance, over the scale.
    span: f64,
}

impl Line {
    /// The line from `start` to `stop` in one step.
    fn between(start: Real, stop: Real) -> Line {
        let (first, span) = (start.rounded(), stop.less(start));
        if span.is_finite() {
            return Line { start: first, step: span, scale: 1.0, span };
        }
        let span = stop.rounded() / 2.0 - first / 2.0;
        Line { start: first / 2.0, step: span, scale: 2.0, span }
    }

    /// NumPy's step is the distance between the first two values. It is not taken where that has lost many digits.
    fn through_second(self) -> Line {
        let step = (self.start + self.step) - self.start;
        if (step - self.step).abs() <= 1e-12 * self.step.abs() { Line { step, ..self } } else { self }
    }

    fn at(self, index: usize) -> f64 {
        (index as f64 * self.step + self.start) * self.scale
    }

    fn values(self, index: Formula<'_>) -> Result<Formula<'_>> {
        let values = index.with_constant(Op::Multiply, self.step)?.with_constant(Op::Add, self.start)?;
        if self.scale == 1.0 { Ok(values) } else { values.with_constant(Op::Multiply, self.scale) }
    }

    /// How many values come before `stop`, if an array can hold them.
    fn steps_to(self, stop: Real, precision: Option<DType>) -> Option<usize> {
        let len = (self.span / self.step).ceil();
        if !(self.step.is_finite() && len.is_finite() && len <= MAX_ELEMENTS as f64) {
            return None;
        }
        // A step far beyond the span can make their quotient underflow.
        let (len, sign) = ((len as usize).max(1), self.step.signum());
        let reaches_stop = match stop.fits_f64() && len > 1 {
            true => precision.is_some_and(|precision| {
                sign * Scalar::from_f64(precision, self.at(len - 1)).to_complex().re >= sign * stop.rounded()
            }),
            false => sign * (len - 1) as f64 * self.step >= sign * self.span,
        };
        Some(len - usize::from(reaches_stop))
    }
}

/// Checks that the first and the last value become neither infinite nor other integers as a `dtype`.
fn expect_within(op: &'static str, ends: [Real; 2], dtype: DType) -> Result<()> {
    let fits = |end: &Real| match range_of(dtype) {
        Some(range) => range.contains(&end.to_integer(end.rounded() < 0.0)),
        None => Scalar::from_f64(dtype, end.rounded()).to_complex().is_finite(),
    };
    ends.into_iter().find(|end| !fits(end)).map_or(Ok(()), |end| Err(Error::out_of_range(op, end, dtype)))
}

/// Checks that integers which are to be worked on in `f64` would not lose digits that `dtype` could show.
fn expect_exact<const N: usize>(op: &'static str, ends: [Real; N], dtype: DType) -> Result<()> {
    match ends.into_iter().find(|end| dtype.is_integer() && end.rounded().abs() >= 2f64.powi(53)) {
        Some(end) => {
            Err(Error::argument(op, format!("integers as large as {end} need whole ends and steps")))
        }
        None => Ok(()),
    }
}

/// The first `len` of the integers `start`, `start + step` and so on, converted to `dtype`.
pub fn progression(device: Device, dtype: DType, start: i128, step: i128, len: usize) -> Result<DynArray> {
    integers(ramp("arange", device, len)?, start, step, len)?.cast(dtype)?.evaluate()
}
