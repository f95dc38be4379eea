//! Distances between points.

use ndium_core::layout::{AxisSet, broadcast_shapes};
use ndium_core::primitive::{Distance, Fused};
use ndium_core::{DType, Error, Op, Primitive, Result, Scalar};
use ndium_runtime::offer;

use crate::diagnostics::untrapped;
use crate::norms::lengths;
use crate::reduce::{self, Statistic, finished, total};
use crate::statistics::{centred, directions, floating, real};
use crate::subscripts::{self, Subscript};
use crate::{Arg, DynArray, DynRef, Formula, blas, create, elementwise, mask, take};

/// A way to measure how far apart two points are. They are SciPy's, apart from the last.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Metric {
    /// The length of the difference.
    #[default]
    Euclidean,
    /// Its square.
    SquaredEuclidean,
    /// The sum of the absolute differences.
    Manhattan,
    /// The greatest absolute difference.
    Chebyshev,
    /// The norm of the difference, of this positive order.
    Minkowski(f64),
    /// One less the cosine of the angle. From the origin, it is NaN.
    Cosine,
    /// `Cosine`, once each point has its own mean taken off.
    Correlation,
    /// The fraction of coordinates that differ.
    Hamming,
    /// Of the coordinates that are not zero in either point, the fraction that are zero in the other.
    Jaccard,
    /// `1 - sum(min(a, b)) / sum(max(a, b))`, which ND4J calls Jaccard. On zeros and ones the two agree.
    Ruzicka,
}

/// The distances between the points whose coordinates lie along `axes`, once `a` and `b` are broadcast together.
pub fn along(metric: Metric, a: &DynRef, b: &DynRef, axes: AxisSet, keep: bool) -> Result<DynArray> {
    const OP: &str = "distance";
    expect_points(OP, metric, a, b)?;
    let shape = broadcast_shapes(OP, &[a.shape(), b.shape()])?;
    let (left, right) = (a.view().broadcast_to(&shape)?, b.view().broadcast_to(&shape)?);
    finished(measure(metric, &left, &right, axes)?, a.dtype().mean(), axes, keep)
}

fn expect_points(op: &'static str, metric: Metric, a: &DynRef, b: &DynRef) -> Result<()> {
    a.expect_alike(op, b)?;
    real(op, a)?;
    match metric {
        Metric::Minkowski(p) if p.is_nan() || p <= 0.0 => {
            Err(Error::argument(op, format!("the order must be positive, not {p}")))
        }
        _ => Ok(()),
    }
}

/// The points as `metric` sees them, in a working type: their directions, or which coordinates they have.
fn prepared(metric: Metric, x: &DynRef, axes: AxisSet) -> Result<Formula<'_>> {
    let x = match metric {
        Metric::Jaccard => return x.lazy().cast(DType::Bool)?.cast(x.dtype().mean().working()),
        Metric::Cosine => floating(x)?,
        Metric::Correlation => centred(floating(x)?, axes)?,
        _ => return floating(x),
    };
    directions(x, axes)
}

/// The Ruzicka distance, from the Manhattan one and the sum of both points' coordinates.
fn unshared(manhattan: DynArray, sums: Formula<'_>) -> Result<DynArray> {
    let twice_the_union = manhattan.lazy().binary(Op::Add, sums)?;
    let share = manhattan.lazy().with_constant(Op::Multiply, 2.0)?.binary(Op::Divide, twice_the_union)?;
    manhattan.lazy().with_constant(Op::Equal, 0.0)?.select(manhattan.view(), share)?.evaluate()
}

/// [`along`] in the working type, with the axes kept.
fn measure(metric: Metric, a: &DynRef, b: &DynRef, axes: AxisSet) -> Result<DynArray> {
    let (u, v) = (prepared(metric, a, axes)?, prepared(metric, b, axes)?);
    let difference = u.clone().binary(Op::Subtract, v.clone())?;
    match metric {
        Metric::Euclidean => lengths(difference, 2.0, axes),
        Metric::Manhattan => lengths(difference, 1.0, axes),
        Metric::Chebyshev => lengths(difference, f64::INFINITY, axes),
        Metric::Minkowski(p) => lengths(difference, p, axes),
        Metric::SquaredEuclidean => total(difference.unary(Op::Square)?, axes),
        // Half the square of the chord keeps the digits of a small angle, which one less the cosine loses.
        Metric::Cosine | Metric::Correlation => {
            total(difference.unary(Op::Square)?.with_constant(Op::Multiply, 0.5)?, axes)
        }
        Metric::Hamming => reduce::over(
            Statistic::Mean,
            a.lazy().binary(Op::NotEqual, b.view())?.cast(u.dtype())?,
            axes,
            true,
        ),
        Metric::Jaccard | Metric::Ruzicka => {
            unshared(lengths(difference, 1.0, axes)?, total(u.binary(Op::Add, v)?, axes)?.into())
        }
    }
}

/// The distance from each row of `a` to each row of `b`.
pub fn all_pairs(metric: Metric, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    const OP: &str = "cdist";
    expect_points(OP, metric, a, b)?;
    if !matches!((a.shape(), b.shape()), ([_, own], [_, theirs]) if own == theirs) {
        return Err(Error::shape(
            OP,
            "the points must be the rows of two matrices of one width",
            &[a.shape(), b.shape()],
        ));
    }
    let across = AxisSet::resolve(OP, [1], a.shape())?;
    let summed = |distance| {
        let [a, b] = [a, b].map(|x| match metric {
            Metric::Jaccard | Metric::Cosine | Metric::Correlation => {
                prepared(metric, x, across)?.evaluate().map(DynArray::into_view)
            }
            _ => x.view().into_dtype(x.dtype().mean().working()),
        });
        sums_of_terms(distance, &*a?, &*b?)
    };
    let result = || match metric {
        _ if a.layout().is_empty() || b.layout().is_empty() => pair_by_pair(metric, a, b),
        Metric::Euclidean | Metric::Minkowski(2.0) if squares_fit(a, b)? => summed(Distance::Euclidean),
        // The square of any `f32` fits an `f64`.
        Metric::Euclidean | Metric::Minkowski(2.0) if a.dtype().mean() != DType::F64 => {
            let [a, b] = [a, b].map(|x| elementwise::cast(x, DType::F64));
            sums_of_terms(Distance::Euclidean, &*a?, &*b?)
        }
        Metric::SquaredEuclidean => summed(Distance::Squared),
        Metric::Manhattan | Metric::Minkowski(1.0) => summed(Distance::Manhattan),
        Metric::Cosine | Metric::Correlation => {
            let squares = summed(Distance::Squared)?;
            let half = Arg::Scalar(Scalar::from_f64(squares.dtype(), 0.5));
            elementwise::binary_reusing(Op::Multiply, squares, &half, false)
        }
        Metric::Jaccard | Metric::Ruzicka => {
            let [own, theirs] = [a, b].map(|x| total(prepared(metric, x, across)?, across));
            unshared(summed(Distance::Manhattan)?, Formula::from(own?).binary(Op::Add, theirs?.transposed())?)
        }
        _ => pair_by_pair(metric, a, b),
    };
    elementwise::into_dtype(result().map_err(|error| error.during(OP))?, a.dtype().mean())
}

/// The distance between each two rows of `x`, as the part of [`all_pairs`] above the diagonal, row by row.
pub fn distinct_pairs(metric: Metric, x: &DynRef) -> Result<DynArray> {
    const OP: &str = "pdist";
    let all = all_pairs(metric, x, x).map_err(|error| error.during(OP))?;
    let count = x.shape()[0];
    let above = create::ramp(OP, x.device(), count)?
        .binary(Op::Greater, create::numbers(OP, x.device(), &[count, 1])?)?;
    mask::select(&all, &*above.evaluate()?)
}

/// [`all_pairs`] as one reduction, which stores no differences.
fn pair_by_pair(metric: Metric, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    let (a, b) = (a.view().expand_dims(1)?, b.view().expand_dims(0)?);
    let last = AxisSet::resolve("cdist", [2], a.shape())?;
    measure(metric, &a, &b, last)?.squeeze(last)
}

/// Whether the square of each finite difference between coordinates is zero, or keeps its digits and leaves room.
fn squares_fit(a: &DynRef, b: &DynRef) -> Result<bool> {
    // Two values that are at least this large differ by at least the root of the least normal number.
    let (least, most) = if a.dtype().mean() == DType::F64 { (1e-137, 1e120) } else { (1e-12, 1e11) };
    let strays = |x| {
        let size = floating(x)?.unary(Op::Abs)?;
        let is_between = |low, high| {
            size.clone()
                .with_constant(Op::Greater, low)?
                .binary(Op::And, size.clone().with_constant(Op::Less, high)?)
        };
        is_between(0.0, least)?.binary(Op::Or, is_between(most, f64::INFINITY)?)
    };
    // The first answer stays on the device, which is then waited for only once.
    let first = reduce::over(Statistic::Any, strays(a)?, AxisSet::ALL, false)?;
    Ok(!reduce::any(strays(b)?.binary(Op::Or, first)?)?)
}

/// [`all_pairs`] of points in a working type: [`Fused::Distances`], or its decomposition.
fn sums_of_terms(distance: Distance, a: &DynRef, b: &DynRef) -> Result<DynArray> {
    let ([rows, columns], depth) = ([a.shape()[0], b.shape()[0]], a.shape()[1]);
    if let Some(distances) = offer("cdist", Primitive::Fused(Fused::Distances(distance)), &[a, b])? {
        return Ok(distances);
    }
    if distance != Distance::Manhattan
        && rows.min(columns).min(depth) >= 16
        && let Some(squares) = untrapped(|| by_product(a, b))?
    {
        return if distance == Distance::Squared {
            Ok(squares)
        } else {
            elementwise::unary_reusing(Op::Sqrt, squares)
        };
    }
    let metric = match distance {
        Distance::Euclidean => Metric::Euclidean,
        Distance::Squared => Metric::SquaredEuclidean,
        Distance::Manhattan => Metric::Manhattan,
    };
    pair_by_pair(metric, a, b)
}

/// Squared distances as `|a|^2 + |b|^2 - 2 a.b`, about the points' centre, so that a matrix product does the work.
///
/// Pairs that lose more than three bits to cancellation are measured again. If they are too many, it gives up.
fn by_product(a: &DynRef, b: &DynRef) -> Result<Option<DynArray>> {
    let [down, across] = [0, 1].map(|axis| AxisSet::resolve("cdist", [axis], a.shape()));
    let (centre, across) = (reduce::over(Statistic::Mean, a.lazy(), down?, true)?, across?);
    let [u, v] = [a, b].map(|x| x.lazy().binary(Op::Subtract, centre.view())?.evaluate());
    let (u, v) = (u?, v?);
    let [own, theirs] = [&u, &v].map(|x| total(x.lazy().unary(Op::Square)?, across));
    let sizes = Formula::from(own?).binary(Op::Add, theirs?.transposed())?;
    let products = Formula::from(blas::product(&u, &v.view().transposed())?);
    let mut squares =
        products.with_constant(Op::Multiply, -2.0)?.binary(Op::Add, sizes.clone())?.evaluate()?;

    let is_sound = squares.lazy().binary(Op::Greater, sizes.with_constant(Op::Multiply, 0.125)?)?;
    let doubtful = mask::nonzero(&*is_sound.unary(Op::Not)?.evaluate()?)?;
    if doubtful[0].layout().len().saturating_mul(a.shape()[1]) > 2 * squares.layout().len() {
        return Ok(None);
    }
    let exact =
        measure(Metric::SquaredEuclidean, &*take(a, &doubtful[0], 0)?, &*take(b, &doubtful[1], 0)?, across)?;
    subscripts::set(
        squares.target(),
        &[0, 1].map(|axis| Subscript::Array(&doubtful[axis])),
        &*exact.squeeze(across)?,
    )?;
    Ok(Some(squares))
}
