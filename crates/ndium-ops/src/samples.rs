//! Functions that are known only at sample points: their values in between, and their slopes.

use ndium_core::layout::{Index, resolve_axis};
use ndium_core::promotion::common;
use ndium_core::{DType, Error, Kind, Op, Result, Scalar};

use crate::compare::is_monotonic;
use crate::diagnostics::untrapped;
use crate::headroom::are_finite;
use crate::mixed::converted;
use crate::scaling::{by_real, exponent_limit};
use crate::{DynArray, DynRef, Formula, create, reduce, search, take};

const GRADIENT: &str = "gradient";
const INTERP: &str = "interp";

/// Checks that no knot is greater than the next. [`interpolate`] trusts that, as NumPy does.
pub fn expect_ascending(knots: &DynRef) -> Result<()> {
    let has_no_nan = || reduce::all(knots.lazy().binary(Op::Equal, knots.view())?);
    if knots.layout().rank() == 1 && !(is_monotonic(knots, Op::LessEqual)? && has_no_nan()?) {
        return Err(Error::argument(INTERP, "the knots must ascend, and none may be NaN"));
    }
    Ok(())
}

/// The piecewise linear function through `values` at the ascending `knots`, at each `x`, in double precision.
///
/// `outside` has its values before the first knot and after the last, which default to those at the ends.
pub fn interpolate(
    x: &DynRef,
    knots: &DynRef,
    values: &DynRef,
    outside: [Option<Scalar>; 2],
) -> Result<DynArray> {
    let len = knots.layout().len();
    if knots.shape() != [len] || values.shape() != [len] || len == 0 {
        let problem = "the knots and their values must be vectors of one length, and not empty";
        return Err(Error::shape(INTERP, problem, &[knots.shape(), values.shape()]));
    } else if let Some(complex) = [x, knots].into_iter().find(|part| part.dtype().kind() == Kind::Complex) {
        return Err(Error::unsupported_type(INTERP, complex.dtype()));
    }
    [knots, values].iter().try_for_each(|part| x.device().expect(INTERP, part.device()))?;
    let dtype =
        common(outside.iter().flatten().map(|end| end.dtype()).chain([values.dtype(), DType::F64]), []);
    let x = x.view().into_dtype(DType::F64)?;

    // Each `x` lies between two knots, which beyond the last are both that one.
    let passed = search::with_sorter(knots, None, &x, true)?;
    let low = Formula::from(passed)
        .with_constant(Op::Subtract, 1.0)?
        .with_constant(Op::Maximum, 0.0)?
        .evaluate()?;
    let high = low
        .lazy()
        .with_constant(Op::Add, 1.0)?
        .binary(Op::Minimum, Scalar::new(len as i64 - 1))?
        .evaluate()?;
    let at = |table, indices, dtype| converted(take(table, indices, 0)?.into(), dtype);
    let (x0, x1) = (at(knots, &low, DType::F64)?, at(knots, &high, DType::F64)?);
    let (y0, y1) = (at(values, &low, dtype)?, at(values, &high, dtype)?);

    let part = |op| line(x.lazy(), [x0.clone(), x1.clone()], [y0.clone().unary(op)?, y1.clone().unary(op)?]);
    let mut result = match dtype.kind() {
        _ if len == 1 => y0.clone(),
        Kind::Complex => part(Op::RealPart)?.binary(Op::Compose, part(Op::ImagPart)?)?,
        _ => line(x.lazy(), [x0.clone(), x1.clone()], [y0.clone(), y1.clone()])?,
    };
    for (beyond, knot, end) in [(Op::Less, x0, outside[0]), (Op::Greater, x1, outside[1])] {
        let end = end.map_or_else(|| y0.clone(), |end| Scalar::from_complex(dtype, end.to_complex()).into());
        result = x.lazy().binary(beyond, knot)?.select(end, result)?;
    }
    result.evaluate()
}

/// `a - b`, or where `is_halved` half of it, which cannot overflow.
fn difference<'a>(a: &Formula<'a>, b: &Formula<'a>, is_halved: &Formula<'a>) -> Result<Formula<'a>> {
    let [half, one] = [0.5, 1.0].map(|factor| Scalar::from_f64(a.dtype().real(), factor));
    let scaled = |x: &Formula<'a>| by_real(x.clone(), Op::Multiply, is_halved.clone().select(half, one)?);
    scaled(a)?.binary(Op::Subtract, scaled(b)?)
}

/// The line through two points, at `x`. It is exact at the first point.
fn line<'a>(x: Formula<'a>, [x0, x1]: [Formula<'a>; 2], [y0, y1]: [Formula<'a>; 2]) -> Result<Formula<'a>> {
    let less = |a: &Formula<'a>, b: &Formula<'a>| a.clone().binary(Op::Subtract, b.clone());
    let slope = less(&y1, &y0)?.binary(Op::Divide, less(&x1, &x0)?)?;
    let forward = slope.clone().binary(Op::Multiply, less(&x, &x0)?)?.binary(Op::Add, y0.clone())?;
    let has_digits = slope.unary(Op::Abs)?.with_constant(Op::GreaterEqual, f64::MIN_POSITIVE)?;
    let is_sound = forward.clone().unary(Op::IsFinite)?.binary(Op::And, has_digits)?;

    // Where the slope is out of range, each end is weighted by its nearness. One that is infinitely far has no weight.
    let is_vast = less(&x1, &x0)?.unary(Op::IsInfinite)?;
    let run = difference(&x1, &x0, &is_vast)?;
    let weighted = |y: &Formula<'a>, far: &Formula<'a>, to_far: Formula<'a>| {
        let share = to_far.binary(Op::Divide, run.clone())?.binary(Op::Multiply, y.clone())?;
        far.clone().unary(Op::IsInfinite)?.select(y.clone(), share)
    };
    let (first, second) = (difference(&x1, &x, &is_vast)?, difference(&x, &x0, &is_vast)?);
    let blend = weighted(&y0, &x1, first)?.binary(Op::Add, weighted(&y1, &x0, second)?)?;
    let is_undefined = x0.clone().binary(Op::Add, x1)?.binary(Op::Add, x.clone())?.unary(Op::IsNan)?;
    let blend = is_undefined.select(Scalar::new(f64::NAN), blend)?;

    let is_level =
        y0.clone().binary(Op::Equal, y1)?.binary(Op::And, x.clone().unary(Op::IsNan)?.unary(Op::Not)?)?;
    x.binary(Op::Equal, x0)?.binary(Op::Or, is_level)?.select(y0, is_sound.select(forward, blend)?)
}

/// The slopes along `axis` of samples that are `spacing` apart, in the type of a mean.
///
/// They are central differences, and at the two ends one-sided ones.
pub fn gradient(x: &DynRef, axis: i128, spacing: f64) -> Result<DynArray> {
    if x.shape()[resolve_axis(GRADIENT, axis, x.shape())?] < 2 {
        return Err(Error::shape(GRADIENT, format!("axis {axis} needs at least 2 elements"), &[x.shape()]));
    }
    // As for a mean, a device that need not be waited for tries the plain formula first.
    if x.device().is_synchronous() && (2.0 * spacing).is_finite() {
        let plain = untrapped(|| slopes(x, axis, spacing, false))?;
        if are_finite(&plain)? {
            return Ok(plain);
        }
    }
    slopes(x, axis, spacing, true)
}

/// [`gradient`]. If `is_guarded`, the rise and the run are both halved where either would overflow.
fn slopes(x: &DynRef, axis: i128, spacing: f64, is_guarded: bool) -> Result<DynArray> {
    let (len, dtype) = (x.shape()[resolve_axis(GRADIENT, axis, x.shape())?], x.dtype().mean());
    // A spacing that single precision cannot hold is not rounded to zero or infinity.
    let fits = spacing.abs().log2().abs() < exponent_limit(dtype);
    let working = if fits { dtype.working() } else { common([dtype, DType::F64], []) };
    let mut slopes = create::zeros(GRADIENT, x.device(), x.shape(), dtype)?;
    // Each stretch of the result has its start, its length, and how far its differences reach back and ahead.
    for (start, count, back, ahead) in [(0, 1, 0, 1), (1, len - 2, 1, 1), (len - 1, 1, 1, 0)] {
        let from = |start| Index::between(start, start + count);
        let samples = |start| converted(x.view().slice_axis(GRADIENT, axis, from(start))?.into(), working);
        let (later, earlier, steps) =
            (samples(start + ahead)?, samples(start - back)?, (back + ahead) as f64);
        let [half, whole] =
            [steps / 2.0, steps].map(|steps| Scalar::from_f64(working.real(), steps * spacing));
        let (mut rise, mut run) = (later.clone().binary(Op::Subtract, earlier.clone())?, whole.into());
        if is_guarded {
            let is_halved =
                rise.unary(Op::IsInfinite)?.binary(Op::Or, Scalar::new((steps * spacing).is_infinite()))?;
            (rise, run) = (difference(&later, &earlier, &is_halved)?, is_halved.select(half, whole)?);
        }
        let slope = converted(by_real(rise, Op::Divide, run)?, dtype)?;
        slope.store(GRADIENT, slopes.view_mut().slice_axis(GRADIENT, axis, from(start))?.target())?;
    }
    Ok(slopes)
}
