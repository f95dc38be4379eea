//! Means and variances whose sums would leave the type's range on the way to a result that is within it.
//!
//! On a synchronous device the plain result is looked at, and is scaled only if it is in doubt. Another would have to be
//! waited for, so it is offered a [`Moment`], and without one the elements are always scaled.

use ndium_core::layout::AxisSet;
use ndium_core::primitive::{Fused, Moment};
use ndium_core::{DType, Kind, Op, Result, Scalar};

use crate::diagnostics::{is_trapping, untrapped};
use crate::fold::{self, Statistic, greatest};
use crate::scaling::{by_real, epsilon, exponent_limit, exponents, reduced, shifted};
use crate::{DynArray, DynRef, Formula};

/// Whether elements of `dtype` reach the ends of the type that they are computed in.
fn fills_range(dtype: DType) -> bool {
    dtype.is_field() && dtype != DType::F16
}

/// [`Fused::Moment`] of `x`, which is in a working type, or `None` if that is left to the decomposition.
pub(crate) fn offer(
    op: &'static str,
    moment: Moment,
    x: &Formula<'_>,
    axes: AxisSet,
    divisor: f64,
) -> Result<Option<DynArray>> {
    if x.dtype().kind() != Kind::Float || x.shape().contains(&0) {
        return Ok(None);
    }
    x.offer(op, |program| Fused::Moment { program, axes, moment, divisor })
}

/// Whether the total of `results` is finite, as it is only if they all are.
pub(crate) fn are_finite(results: &DynRef) -> Result<bool> {
    Ok(untrapped(|| fold::whole(Statistic::Sum, results.lazy()))?.to_complex().is_finite())
}

/// No array is so long that its sum over this overflows.
const ROOM: f64 = (1u128 << 64) as f64;

/// `x` in its working type, and so small that no sum of its elements overflows.
pub(crate) fn shrunk(x: Formula<'_>) -> Result<Formula<'_>> {
    let dtype = x.dtype().working();
    by_real(x.cast(dtype)?, Op::Multiply, Scalar::from_f64(dtype.real(), ROOM.recip()).into())
}

/// The `plain` results of a linear function where they are finite, and elsewhere what follows from those of a
/// [`shrunk`] operand.
pub(crate) fn mended<'a>(plain: Formula<'a>, of_shrunk: Formula<'a>) -> Result<DynArray> {
    let room = Scalar::from_f64(plain.dtype().real(), ROOM);
    plain
        .clone()
        .unary(Op::IsFinite)?
        .select(plain, by_real(of_shrunk, Op::Multiply, room.into())?)?
        .evaluate()
}

/// The sums of `x` over `axes`, which are kept, once `divide` has made means of them. They are in the working type.
pub(crate) fn mean(
    x: Formula<'_>,
    axes: AxisSet,
    divide: impl Fn(DynArray) -> Result<DynArray>,
) -> Result<DynArray> {
    let mean = |x| divide(fold::kept(Statistic::Mean, x, axes)?);
    if !fills_range(x.dtype()) {
        return mean(x);
    }
    // A trap waits in any case, and must not see the plain sum overflow.
    if !x.device().is_synchronous() && !is_trapping() {
        let [plain, small] = fold::sums("mean", [x.clone(), shrunk(x)?], axes)?.map(divide);
        return mended(plain?.into(), small?.into());
    }
    let plain = untrapped(|| mean(x.clone()))?;
    if are_finite(&plain)? { Ok(plain) } else { mended(plain.into(), mean(shrunk(x)?)?.into()) }
}

/// `measure(x)` over `axes`, which are kept, in the working type. It is a variance, or if `is_root` the root of one.
pub(crate) fn dispersion<'a>(
    x: Formula<'a>,
    axes: AxisSet,
    is_root: bool,
    measure: impl Fn(Formula<'a>) -> Result<DynArray>,
) -> Result<DynArray> {
    if !fills_range(x.dtype()) || x.shape().contains(&0) {
        return measure(x);
    }
    let (dtype, limit) = (x.dtype().working(), exponent_limit(x.dtype()));
    let plain = x.device().is_synchronous().then(|| untrapped(|| measure(x.clone()))).transpose()?;
    // Below this, the squares under a root have lost digits.
    let least = ((-limit).exp2() / epsilon(dtype)).sqrt();
    let is_ordinary = |plain: &DynRef| {
        Ok(are_finite(plain)?
            && (!is_root || fold::whole(Statistic::Min, plain.lazy())?.to_complex().re >= least))
    };
    let plain = match plain {
        Some(plain) if is_ordinary(&plain)? => return Ok(plain),
        doubted => doubted,
    };
    let x = x.cast(dtype)?;
    let twos = untrapped(|| {
        let sizes = x.clone().unary(Op::Abs)?;
        let sizes = sizes.clone().unary(Op::IsNan)?.select(Scalar::zero(dtype.real()), sizes)?;
        let peaks = Formula::from(greatest(sizes, axes)?);
        exponents(
            peaks
                .clone()
                .with_constant(Op::Equal, 0.0)?
                .select(Scalar::one(dtype.real()), peaks)?
                .evaluate()?,
        )
    })?;
    // Constants and NaN are doubted too, but scaling moderate values would change nothing. A trap has yet to see them.
    if let Some(plain) = plain.filter(|_| !is_trapping())
        && fold::all(twos.lazy().unary(Op::Abs)?.with_constant(Op::Less, limit / 4.0)?)?
    {
        return Ok(plain);
    }
    let back = twos.lazy().with_constant(Op::Multiply, if is_root { 1.0 } else { 2.0 })?;
    shifted(measure(reduced(x, &twos)?)?.into(), back)?.evaluate()
}
