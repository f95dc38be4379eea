//! Functions that are known only at sample points: their values in between, and their slopes.

use ndium_core::layout::{Index, resolve_axis};
use ndium_core::promotion::common;
use ndium_core::{DType, Error, Kind, Op, Result, Scalar};

use crate::compare::is_monotonic;
use crate::mixed::converted;
use crate::{DynArray, DynRef, Formula, create, search, take};

const INTERP: &str = "interp";

/// Checks that no knot is greater than the next. [`interpolate`] trusts that, as NumPy does.
pub fn expect_ascending(knots: &DynRef) -> Result<()> {
    if knots.layout().rank() == 1 && !is_monotonic(knots, Op::LessEqual)? {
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

/// The line through two points, at `x`. It is exact at the first point.
fn line<'a>(x: Formula<'a>, [x0, x1]: [Formula<'a>; 2], [y0, y1]: [Formula<'a>; 2]) -> Result<Formula<'a>> {
    let less = |a: &Formula<'a>, b: &Formula<'a>| a.clone().binary(Op::Subtract, b.clone());
    let slope = less(&y1, &y0)?.binary(Op::Divide, less(&x1, &x0)?)?;
    let from =
        |xi, yi: &Formula<'a>| slope.clone().binary(Op::Multiply, less(&x, xi)?)?.binary(Op::Add, yi.clone());
    let (forward, backward) = (from(&x0, &y0)?, from(&x1, &y1)?);
    // An infinity at one end gives NaN from that side, but may not from the other. Between equal infinities, both do.
    let is_level =
        y0.clone().binary(Op::Equal, y1)?.binary(Op::And, x.clone().unary(Op::IsNan)?.unary(Op::Not)?)?;
    let y = forward.clone().unary(Op::IsNan)?.select(is_level.select(y0.clone(), backward)?, forward)?;
    x.binary(Op::Equal, x0)?.select(y0, y)
}

/// The slopes along `axis` of samples that are `spacing` apart, in the type of a mean.
///
/// They are central differences, and at the two ends one-sided ones.
pub fn gradient(x: &DynRef, axis: i128, spacing: f64) -> Result<DynArray> {
    const OP: &str = "gradient";
    let (len, dtype) = (x.shape()[resolve_axis(OP, axis, x.shape())?], x.dtype().mean());
    if len < 2 {
        return Err(Error::shape(OP, format!("axis {axis} needs at least 2 elements"), &[x.shape()]));
    }
    let mut slopes = create::zeros(OP, x.device(), x.shape(), dtype)?;
    // Each stretch of the result has its start, its length, and how far its differences reach back and ahead.
    for (start, count, back, ahead) in [(0, 1, 0, 1), (1, len - 2, 1, 1), (len - 1, 1, 1, 0)] {
        let from = |start| Index::between(start, start + count);
        let samples = |start| converted(x.view().slice_axis(OP, axis, from(start))?.into(), dtype.working());
        let rise = samples(start + ahead)?.binary(Op::Subtract, samples(start - back)?)?;
        let slope = converted(rise.with_constant(Op::Divide, (back + ahead) as f64 * spacing)?, dtype)?;
        slope.store(OP, slopes.view_mut().slice_axis(OP, axis, from(start))?.target())?;
    }
    Ok(slopes)
}
