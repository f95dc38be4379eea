//! Principal component analysis.

use ndium_core::layout::{AxisSet, Index};
use ndium_core::primitive::Triangle;
use ndium_core::{Error, Op, Result};

use super::eigen::eigh;
use super::parts::{axes_of, matmul, normalised};
use super::svd::svd;
use crate::elementwise::into_dtype;
use crate::reduce::{self, Statistic};
use crate::scaling::{epsilon, shifted};
use crate::statistics::{centred, floating};
use crate::{DynArray, DynRef, Formula, expect, take_along_axis, transfer};

const OP: &str = "pca";

/// The directions in which some points vary most.
pub struct Pca {
    /// The mean of the points.
    pub mean: DynArray,
    /// The directions, as orthonormal rows. The largest element of each is positive.
    pub components: DynArray,
    /// The sample variance along each, descending.
    pub variances: DynArray,
    /// Those, as fractions of all the variance.
    pub ratios: DynArray,
}

/// The first `count` principal components of the rows of `x`.
pub fn pca(x: &DynRef, count: usize) -> Result<Pca> {
    let dtype = x.dtype();
    expect::float(OP, dtype)?;
    let &[rows @ 2..=usize::MAX, columns] = x.shape() else {
        return Err(Error::shape(
            OP,
            "the points must be the rows of a matrix, and at least two",
            &[x.shape()],
        ));
    };
    if !(1..=rows.min(columns)).contains(&count) {
        return Err(Error::shape(OP, format!("there cannot be {count} components"), &[x.shape()]));
    }
    let down = axes_of(x, &[0])?;
    let deviations = centred(floating(x)?, down)?.evaluate()?;
    // Their squares could leave the range where the directions and the ratios do not.
    let (scaled, exponent) = normalised(&deviations, &[0, 1])?;
    let deviations = scaled.evaluate()?;
    let twice = Formula::from(exponent.reshape(&[1])?).with_constant(Op::Multiply, 2.0)?;
    let found = if rows >= 4 * columns { by_covariance(&deviations, count)? } else { None };
    let (squares, directions) = match found {
        Some(found) => found,
        None => svd(OP, &deviations, false)
            .and_then(|[_, values, vh]| Ok((values.lazy().unary(Op::Square)?.evaluate()?, vh)))?,
    };
    let first = [Index::between(0, count)];
    let (wanted, directions) = (squares.view().slice(&first)?, directions.view().slice(&first)?);
    let largest =
        reduce::over(Statistic::ArgMax, directions.lazy().unary(Op::Abs)?, axes_of(x, &[1])?, true)?;
    let signs = Formula::from(take_along_axis(&directions, &largest, 1)?).unary(Op::Sign)?;
    let all = reduce::over(Statistic::Sum, squares.lazy(), AxisSet::ALL, false)?;
    Ok(Pca {
        mean: into_dtype(reduce::over(Statistic::Mean, floating(x)?, down, false)?, dtype)?,
        components: signs.binary(Op::Multiply, directions)?.cast(dtype)?.evaluate()?,
        variances: shifted(wanted.lazy().with_constant(Op::Divide, rows as f64 - 1.0)?, twice)?
            .cast(dtype)?
            .evaluate()?,
        ratios: wanted.lazy().binary(Op::Divide, all)?.cast(dtype)?.evaluate()?,
    })
}

/// The squared singular values and right singular vectors from `d^T d`, which is much the faster for many rows.
///
/// Its error goes with the largest, so it gives up if one of the first `count` has lost half its digits.
fn by_covariance(deviations: &DynRef, count: usize) -> Result<Option<(DynArray, DynArray)>> {
    let (values, vectors) =
        eigh(OP, &*matmul(&deviations.view().transposed(), deviations)?, Triangle::Lower, true)?;
    let values = values.flip(AxisSet::ALL)?;
    let value = |place| transfer::element(&values, &[place]).map(|value| value.to_complex().re);
    if value(count - 1)? <= value(0)? * epsilon(values.dtype()).sqrt() {
        return Ok(None);
    }
    Ok(Some((values, vectors.expect("they were wanted").transposed().flip(axes_of(deviations, &[0])?)?)))
}
