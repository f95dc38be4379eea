//! The norms of vectors, and the names of those of matrices.

use ndium_core::layout::{AxisSet, MAX_RANK};
use ndium_core::primitive::Moment;
use ndium_core::{DType, Error, Kind, Op, Order, Result, Scalar};
use ndium_runtime::small::{self, watched};

use crate::diagnostics::untrapped;
use crate::elementwise::into_dtype;
use crate::fold::greatest;
use crate::reduce::{self, Statistic, total};
use crate::scaling::{epsilon, exponent_limit, exponents, reduced};
use crate::{DynArray, DynRef, Formula, create, expect, headroom};

/// A measure of the size of a matrix. The three named `Minus` are not true norms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Norm {
    /// The root of the sum of the squared absolute values.
    Frobenius,
    /// The sum of the singular values.
    Nuclear,
    /// The greatest sum of absolute values in a column.
    One,
    /// The greatest singular value.
    Two,
    /// The greatest sum of absolute values in a row.
    Infinity,
    /// The least sum of absolute values in a column.
    MinusOne,
    /// The least singular value.
    MinusTwo,
    /// The least sum of absolute values in a row.
    MinusInfinity,
}

/// The `p`-norm over `axes`, which are dropped, or with `keep` left with extent 1.
pub fn vector_norm(op: &'static str, x: &DynRef, p: f64, axes: AxisSet, keep: bool) -> Result<DynArray> {
    expect::field(op, x.dtype())?;
    if p.is_nan() {
        return Err(Error::argument(op, "the order is NaN"));
    }
    let rank = x.layout().rank();
    if p == 2.0
        && (0..rank).all(|axis| axes.contains(axis))
        && let Some(norm) = watched("nrm2", &[x], || small::norm(x.dtype(), x))
    {
        return create::full(op, x.device(), &[1; MAX_RANK][..if keep { rank } else { 0 }], Order::C, norm);
    }
    let norms = lengths(x.lazy().cast(x.dtype().working())?, p, axes).map_err(|error| error.during(op))?;
    reduce::finished(norms, x.dtype().real(), axes, keep)
}

/// The `p`-norms of a formula in a working type, with `axes` kept.
pub(crate) fn lengths(x: Formula<'_>, p: f64, axes: AxisSet) -> Result<DynArray> {
    if p == 2.0 {
        return euclidean(x, axes);
    }
    let (real, sizes) = (x.dtype().real(), x.unary(Op::Abs)?);
    let root_of_powers = |sizes: Formula<'_>| {
        let powers = total(sizes.with_constant(Op::Pow, p)?, axes)?;
        Formula::from(powers).with_constant(Op::Pow, 1.0 / p)
    };
    if p == 1.0 {
        return total(sizes, axes);
    } else if p == 0.0 {
        return into_dtype(total(sizes.with_constant(Op::NotEqual, 0.0)?, axes)?, real);
    } else if p.abs() < 1.0 || axes.len_in(sizes.shape()) == 0 && p.is_finite() {
        // Such a power narrows the range, while a scaled element could underflow and still matter.
        return root_of_powers(sizes.cast(DType::F64)?)?.cast(real)?.evaluate();
    }
    let dominant = if p > 0.0 { greatest(sizes.clone(), axes)? } else { least(sizes.clone(), axes)? };
    if p.is_infinite() {
        return Ok(dominant);
    }
    // With the dominant term at exactly 1, no order can take the sum out of range.
    let ordinary = dominant.lazy().unary(Op::Log)?.unary(Op::IsFinite)?;
    let ratio = untrapped(|| root_of_powers(sizes.binary(Op::Divide, dominant.view())?))?;
    ordinary.select(dominant.lazy().binary(Op::Multiply, ratio)?, dominant.view())?.evaluate()
}

/// The least of `sizes` over `axes`, which are kept. With nothing to choose from, it is infinite.
fn least(sizes: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    if axes.len_in(sizes.shape()) > 0 {
        return reduce::over(Statistic::Min, sizes, axes, true);
    }
    Formula::from(greatest(sizes, axes)?).with_constant(Op::Add, f64::INFINITY)?.evaluate()
}

fn euclidean(x: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    let sum_of_squares = |x: Formula<'_>| {
        let mut squares = x.clone().unary(Op::RealPart)?.unary(Op::Square)?;
        if x.dtype().kind() == Kind::Complex {
            squares = squares.binary(Op::Add, x.unary(Op::ImagPart)?.unary(Op::Square)?)?;
        }
        total(squares, axes)
    };
    // One pass is nearly always enough, but finding that out would stall a device that is not synchronous.
    if x.device().is_synchronous() {
        let sums = untrapped(|| sum_of_squares(x.clone()))?;
        let safe = (-exponent_limit(x.dtype())).exp2() / epsilon(x.dtype()) * axes.len_in(x.shape()) as f64;
        let extreme =
            |statistic| untrapped(|| reduce::whole(statistic, &sums)).map(|value| value.to_complex().re);
        if sums.layout().is_empty()
            || extreme(Statistic::Min)? >= safe && extreme(Statistic::Max)?.is_finite()
        {
            return crate::elementwise::unary_reusing(Op::Sqrt, sums);
        }
    } else if let Some(norms) =
        headroom::offer("norm", Moment::Length, &x.clone().unary(Op::Abs)?, axes, 1.0)?
    {
        return Ok(norms);
    }
    let exponents = exponents(greatest(x.clone().unary(Op::Abs)?, axes)?)?;
    let roots = Formula::from(sum_of_squares(reduced(x, &exponents)?)?).unary(Op::Sqrt)?;
    let two = Formula::from(Scalar::from_f64(exponents.dtype(), 2.0));
    roots.binary(Op::Multiply, two.binary(Op::Pow, exponents)?)?.evaluate()
}
