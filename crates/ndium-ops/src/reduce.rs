//! Sums, extremes and moments over any axes.

use ndium_core::layout::{AxisSet, PerAxis};
use ndium_core::{DType, Error, Kind, Op, Order, Reduction, Result, Scalar};
use ndium_cpu::CPU;

use crate::linalg::by_real;
use crate::{Arg, DynArray, DynRef, Formula, create, elementwise, headroom, launch, spread, transfer};

/// What to compute from the elements.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "they are what their names say")]
pub enum Statistic {
    Sum,
    Product,
    Mean,
    /// The number of elements less this is the divisor.
    Var(f64),
    Std(f64),
    Min,
    Max,
    ArgMin,
    ArgMax,
    Any,
    All,
    /// The number of elements that are not zero.
    CountNonzero,
}

impl Statistic {
    /// The name in messages.
    pub fn name(self) -> &'static str {
        match self {
            Statistic::Sum => "sum",
            Statistic::Product => "product",
            Statistic::Mean => "mean",
            Statistic::Var(_) => "var",
            Statistic::Std(_) => "std",
            Statistic::Min => "min",
            Statistic::Max => "max",
            Statistic::ArgMin => "argmin",
            Statistic::ArgMax => "argmax",
            Statistic::Any => "any",
            Statistic::All => "all",
            Statistic::CountNonzero => "count_nonzero",
        }
    }

    /// The primitive that it is built on, and the type that elements of `dtype` are given to it as.
    #[inline]
    fn primitive(self, dtype: DType) -> (Reduction, DType) {
        match self {
            Statistic::Sum => (Reduction::Sum, dtype.sum()),
            Statistic::Product => (Reduction::Product, dtype.sum()),
            Statistic::Mean | Statistic::Var(_) | Statistic::Std(_) => (Reduction::Sum, dtype.mean()),
            Statistic::Min => (Reduction::Min, dtype),
            Statistic::Max => (Reduction::Max, dtype),
            Statistic::ArgMin => (Reduction::ArgMin, dtype),
            Statistic::ArgMax => (Reduction::ArgMax, dtype),
            Statistic::Any => (Reduction::Max, DType::Bool),
            Statistic::All => (Reduction::Min, DType::Bool),
            Statistic::CountNonzero => (Reduction::Sum, DType::I64),
        }
    }

    /// The primitive's result for no elements, if it has one.
    fn identity(self) -> Option<f64> {
        match self {
            Statistic::Product | Statistic::All => Some(1.0),
            Statistic::Min | Statistic::Max | Statistic::ArgMin | Statistic::ArgMax => None,
            _ => Some(0.0),
        }
    }
}

/// The statistic of all elements.
#[inline]
pub fn whole(statistic: Statistic, x: &DynRef) -> Result<Scalar> {
    let (reduction, dtype) = statistic.primitive(x.dtype());
    let is_primitive = !matches!(
        statistic,
        Statistic::Mean | Statistic::Var(_) | Statistic::Std(_) | Statistic::CountNonzero
    );
    if is_primitive
        && dtype == x.dtype()
        && let Some(result) = launch::reduce_shortcut(reduction, x)
    {
        return Ok(result);
    }
    whole_formula(statistic, x.view().into())
}

/// The statistic of all elements of a formula.
pub fn whole_formula(statistic: Statistic, x: Formula<'_>) -> Result<Scalar> {
    transfer::item(&*over(statistic, x, AxisSet::ALL, true)?)
}

/// The statistic over `axes`, which are dropped, or with `keep` left with extent 1.
pub fn over(statistic: Statistic, x: Formula<'_>, axes: AxisSet, keep: bool) -> Result<DynArray> {
    let (reduction, dtype) = statistic.primitive(x.dtype());
    let (result, dtype) = match statistic {
        Statistic::Mean => (headroom::mean(x, |x| mean(x, axes))?, dtype),
        Statistic::Var(correction) => (variance(statistic, x, axes, correction)?, dtype.real()),
        Statistic::Std(correction) => (variance(statistic, x, axes, correction)?, dtype.real()),
        Statistic::CountNonzero => (primitive(statistic, x.cast(DType::Bool)?, axes)?, dtype),
        _ => (primitive(statistic, x, axes)?, reduction.result(dtype)),
    };
    // Half precision has been in `f32` until here.
    let result = elementwise::into_dtype(result, dtype)?;
    if keep { Ok(result) } else { result.squeeze(axes) }
}

/// The statistic's primitive in the working type, with `axes` kept.
fn primitive(statistic: Statistic, x: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    let (op, (reduction, dtype)) = (statistic.name(), statistic.primitive(x.dtype()));
    if dtype.kind() == Kind::Complex && !matches!(reduction, Reduction::Sum | Reduction::Product) {
        return Err(Error::unsupported_type(op, dtype));
    }
    if !x.shape().contains(&0) {
        return x.reduce(op, reduction, dtype.working(), axes);
    }
    if axes.len_in(x.shape()) == 0 && statistic.identity().is_none() {
        return Err(Error::shape(op, "there are no elements to choose from", &[x.shape()]));
    }
    let value = Scalar::from_f64(reduction.result(dtype.working()), statistic.identity().unwrap_or(0.0));
    create::full(op, x.device(), &kept_shape(x.shape(), axes), Order::C, value)
}

/// `shape`, with extent 1 along `axes`.
pub(crate) fn kept_shape(shape: &[usize], axes: AxisSet) -> PerAxis<usize> {
    shape.iter().enumerate().map(|(axis, &extent)| if axes.contains(axis) { 1 } else { extent }).collect()
}

fn mean(x: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    let count = axes.len_in(x.shape());
    let sum = primitive(Statistic::Mean, x, axes)?;
    let count = Scalar::from_f64(sum.dtype().real(), count as f64);
    if sum.dtype().kind() == Kind::Complex {
        // A complex division would let one part that is not finite spoil the other.
        return by_real(sum.into(), Op::Divide, count.into())?.evaluate();
    }
    elementwise::binary_reusing(Op::Divide, sum, &Arg::Scalar(count), false)
}

pub(crate) fn expect_correction(op: &'static str, correction: f64) -> Result<()> {
    if correction >= 0.0 && correction.is_finite() {
        return Ok(());
    }
    Err(Error::argument(op, format!("the correction must be finite and at least 0, not {correction}")))
}

/// Whether `condition` holds everywhere.
pub(crate) fn all(condition: Formula<'_>) -> Result<bool> {
    whole_formula(Statistic::All, condition).map(Scalar::get)
}

/// Whether no element is NaN or infinite.
pub(crate) fn is_finite(x: &DynRef) -> Result<bool> {
    all(x.lazy().unary(Op::IsFinite)?)
}

/// The number of elements over `axes` less `correction`, or NaN if that leaves none.
pub(crate) fn freedom(op: &str, x: &Formula<'_>, axes: AxisSet, correction: f64) -> Result<f64> {
    let freedom = axes.len_in(x.shape()) as f64 - correction;
    if freedom > 0.0 { Ok(freedom) } else { crate::diagnostics::undefined(op, x, axes) }
}

/// `x` in the type that its mean is computed in, for a statistic that a shift along `axes` does not change.
///
/// `f64` would round off the differences between large integers that lie close together, such as time stamps. Those
/// are measured from their least.
pub(crate) fn offsets(x: Formula<'_>, axes: AxisSet) -> Result<Formula<'_>> {
    const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
    let dtype = x.dtype().mean().working();
    if !matches!(x.dtype(), DType::I64 | DType::U64) || x.shape().contains(&0) {
        return x.cast(dtype);
    }
    // Only on the host does it cost nothing to ask.
    let is_nowhere = |condition: &Formula<'_>| {
        Ok::<_, Error>(x.device() == CPU && all(condition.clone().unary(Op::Not)?)?)
    };
    let least = Formula::from(primitive(Statistic::Min, x.clone(), axes)?);
    let is_large = least.clone().cast(dtype)?.unary(Op::Abs)?.with_constant(Op::Greater, EXACT / 2.0)?;
    if is_nowhere(&is_large)? {
        return x.cast(dtype);
    }
    let span =
        Formula::from(primitive(Statistic::Max, x.clone(), axes)?).binary(Op::Subtract, least.clone())?;
    let moves = span.cast(DType::U64)?.with_constant(Op::Less, EXACT)?.binary(Op::And, is_large)?;
    if is_nowhere(&moves)? {
        return x.cast(dtype);
    }
    let origin = moves.select(least, Scalar::zero(x.dtype()))?.evaluate()?;
    x.binary(Op::Subtract, origin)?.cast(dtype)
}

/// The variance, or for [`Statistic::Std`] its root.
fn variance(statistic: Statistic, x: Formula<'_>, axes: AxisSet, correction: f64) -> Result<DynArray> {
    expect_correction(statistic.name(), correction)?;
    let freedom = freedom(statistic.name(), &x, axes, correction)?;
    let (dtype, is_root) = (x.dtype().mean().working(), matches!(statistic, Statistic::Std(_)));
    headroom::spread(x, axes, is_root, |x| {
        let x = offsets(x, axes)?;
        let squares = if dtype.kind() == Kind::Complex {
            let real = squared_deviations(x.clone().unary(Op::RealPart)?, axes)?;
            real.binary(Op::Add, squared_deviations(x.unary(Op::ImagPart)?, axes)?)?
        } else {
            squared_deviations(x, axes)?
        };
        let variance = squares.with_constant(Op::Divide, freedom)?;
        if is_root { variance.unary(Op::Sqrt)? } else { variance }.evaluate()
    })
}

/// The sum of squared deviations from the mean, by the corrected two-pass algorithm.
///
/// With `d = x - m` for any `m`, the sum is `sum(d^2) - sum(d)^2 / n`. Taking the computed mean for
/// `m` makes the second term tiny, so nothing cancels, and it removes that mean's rounding error.
/// Both sums are taken in one pass, as the parts of a complex number.
fn squared_deviations(x: Formula<'_>, axes: AxisSet) -> Result<Formula<'static>> {
    if let Some(sums) = spread::on_host(&x, axes)? {
        return Ok(sums.into());
    }
    let (count, dtype) = (axes.len_in(x.shape()) as f64, x.dtype());
    let deviation = x.clone().binary(Op::Subtract, mean(x, axes)?)?;
    let both = deviation.clone().unary(Op::Square)?.binary(Op::Compose, deviation)?;
    let sums = Formula::from(primitive(Statistic::Sum, both, axes)?);
    let drift = sums.clone().unary(Op::ImagPart)?;
    let excess = drift.clone().with_constant(Op::Divide, count)?.binary(Op::Multiply, drift)?;
    // Where the squares overflow the excess may too, and must not turn their infinity into NaN.
    let excess = excess.clone().unary(Op::IsFinite)?.select(excess, Scalar::zero(dtype))?;
    sums.unary(Op::RealPart)?.binary(Op::Subtract, excess)?.with_constant(Op::Maximum, 0.0)
}
