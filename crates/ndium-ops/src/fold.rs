//! The statistics that are one reduction, which all the others are built on.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::Over;
use ndium_core::{DType, Error, Kind, Op, Order, Primitive, Reduction, Result, Scalar};
use ndium_runtime::measure;

use crate::{DynArray, DynRef, Formula, elementwise, transfer};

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
    #[inline]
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
    pub(crate) fn primitive(self, dtype: DType) -> (Reduction, DType) {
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

    /// Whether that primitive is all there is to it.
    #[inline]
    pub(crate) fn is_primitive(self) -> bool {
        !matches!(self, Statistic::Mean | Statistic::Var(_) | Statistic::Std(_) | Statistic::CountNonzero)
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

/// The statistic's primitive, in the working type.
#[inline(always)]
pub(crate) fn over(statistic: Statistic, x: Formula<'_>, over: Over) -> Result<DynArray> {
    let (reduction, dtype) = statistic.primitive(x.dtype());
    if x.shape().contains(&0) {
        of_nothing(statistic, &x, over)
    } else {
        x.reduce(statistic.name(), reduction, dtype.working(), over)
    }
}

#[cold]
fn of_nothing(statistic: Statistic, x: &Formula<'_>, over: Over) -> Result<DynArray> {
    let (op, (reduction, dtype)) = (statistic.name(), statistic.primitive(x.dtype()));
    if dtype.kind() == Kind::Complex && !reduction.takes(dtype) {
        return Err(Error::unsupported_type(op, dtype));
    }
    if over.axes.len_in(x.shape()) == 0 && statistic.identity().is_none() {
        return Err(Error::shape(op, "there are no elements to choose from", &[x.shape()]));
    }
    let value = Scalar::from_f64(reduction.result(dtype.working()), statistic.identity().unwrap_or(0.0));
    elementwise::full(op, x.device(), &over.shape(x.shape()), Order::C, value)
}

/// [`over`] some `axes`, which are left with extent 1.
pub(crate) fn kept(statistic: Statistic, x: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    over(statistic, x, Over { axes, keep: true })
}

/// The sums of two formulas of one shape over `axes`, which are kept, in one pass.
pub(crate) fn sums(op: &'static str, [a, b]: [Formula<'_>; 2], axes: AxisSet) -> Result<[DynArray; 2]> {
    if a.shape().contains(&0) {
        return Ok([kept(Statistic::Sum, a, axes)?, kept(Statistic::Sum, b, axes)?]);
    }
    Formula::evaluate_pair(op, [a, b].map(|x| (x, Some(Reduction::Sum))), Over { axes, keep: true })
}

const WHOLE: Over = Over { axes: AxisSet::ALL, keep: false };

/// [`over`] all the elements of a formula.
pub(crate) fn whole(statistic: Statistic, x: Formula<'_>) -> Result<Scalar> {
    let (reduction, dtype) = statistic.primitive(x.dtype());
    if x.shape().contains(&0) {
        return transfer::item(&*of_nothing(statistic, &x, WHOLE)?);
    }
    x.reduce_whole(statistic.name(), reduction, dtype.working())
}

/// [`whole`] for an array that is not empty, inlined.
#[inline(always)]
pub(crate) fn whole_array(statistic: Statistic, x: &DynRef) -> Result<Scalar> {
    let (reduction, dtype) = statistic.primitive(x.dtype());
    measure(statistic.name(), Primitive::Reduce(reduction, dtype.working(), WHOLE), &[x])
}

/// Whether `condition` holds everywhere.
pub fn all(condition: Formula<'_>) -> Result<bool> {
    whole(Statistic::All, condition).map(Scalar::get)
}

/// Whether `condition` holds anywhere.
pub fn any(condition: Formula<'_>) -> Result<bool> {
    whole(Statistic::Any, condition).map(Scalar::get)
}

/// Whether no element is NaN or infinite.
pub(crate) fn is_finite(x: &DynRef) -> Result<bool> {
    all(x.lazy().unary(Op::IsFinite)?)
}

/// The greatest of `sizes` over `axes`, which are kept. With nothing to choose from, it is zero.
pub(crate) fn greatest(sizes: Formula<'_>, axes: AxisSet) -> Result<DynArray> {
    let (statistic, dtype) =
        (if axes.len_in(sizes.shape()) == 0 { Statistic::Sum } else { Statistic::Max }, sizes.dtype());
    elementwise::into_dtype(kept(statistic, sizes, axes)?, statistic.primitive(dtype).1)
}
