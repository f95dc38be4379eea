//! Series at points: their values, and the series that fits some values best.

use ndium_core::layout::{AxisSet, Index, broadcast_shapes};
use ndium_core::{Error, Op, Order, Result, Scalar};

use super::{Basis, Step};
use crate::blas::matmul;
use crate::norms::lengths;
use crate::term::Term;
use crate::{Arg, DynArray, DynRef, DynView, create, elementwise, expect, linalg, transfer};

/// `x * factor / divisor`, without the steps that would change nothing.
fn scaled(x: Term<'_>, factor: f64, divisor: f64) -> Term<'_> {
    if factor == divisor { x } else { x * (factor / divisor) }
}

/// The polynomial of degree 1 that `P[k]` is multiplied by on the way to `P[k + 1]`.
fn multiplier<'a>(basis: Basis, k: usize, x: &'a DynRef) -> Term<'a> {
    let Step { over, up, same, .. } = basis.step(k);
    if same == 0.0 { scaled(Term::of(x), over, up) } else { (scaled(Term::of(x), over, 1.0) - same) / up }
}

/// The sum of `c[k] P[k](x)`, where each `c[k]` broadcasts with `x`. They are of one type, which for powers may be an integer.
///
/// This is Clenshaw's recurrence, which for powers is Horner's rule.
pub fn evaluate(basis: Basis, c: &DynRef, x: &DynRef) -> Result<DynArray> {
    const OP: &str = "polyval";
    /// Each step uses the last two sums, so the formula is cut after this many, before it doubles too often.
    const STEPS: usize = 4;

    c.expect_alike(OP, x)?;
    if basis == Basis::Power { expect::number(OP, x.dtype()) } else { expect::field(OP, x.dtype()) }?;
    let Some((&terms, each)) = c.shape().split_first() else {
        return Err(Error::shape(OP, "the coefficients need an axis", &[c.shape()]));
    };
    let shape = broadcast_shapes(OP, &[each, x.shape()])?;
    let Some(degree) = terms.checked_sub(1).filter(|_| !shape.contains(&0)) else {
        return create::zeros(OP, x.device(), &shape, x.dtype());
    };
    let coefficient = |k: usize| c.view().slice_axis(OP, 0, Index::At(k as i128));
    let (mut sum, mut previous) = (Term::of(coefficient(degree)?.broadcast_to(&shape)?), None);
    for k in (0..degree).rev() {
        let (mut next, above) =
            (&sum * multiplier(basis, k, x) + Term::of(coefficient(k)?), basis.step(k + 1));
        if basis != Basis::Power {
            if let Some(previous) = previous.replace(sum) {
                next = next - scaled(previous, above.down, above.up);
            }
            if k > 0 && k % STEPS == 0 {
                next = Term::of(next.evaluate()?);
                previous = previous.map(|sum| sum.evaluate().map(Term::of)).transpose()?;
            }
        }
        sum = next;
    }
    sum.evaluate()
}

/// `P[0](x)` to `P[degree](x)`, along a new last axis.
pub fn vandermonde(basis: Basis, x: &DynRef, degree: usize) -> Result<DynArray> {
    const OP: &str = "vandermonde";
    expect::field(OP, x.dtype())?;
    let mut all =
        create::zeros(OP, x.device(), &[&[degree.saturating_add(1)], x.shape()].concat(), x.dtype())?;
    let one = elementwise::full(OP, x.device(), x.shape(), Order::C, Scalar::one(x.dtype()))?;
    let (mut value, mut previous): (DynView<'_>, Option<DynView<'_>>) = (one.into_view(), None);
    for k in 0..=degree {
        let mut place = all.view_mut().slice_axis(OP, 0, Index::At(k as i128))?;
        elementwise::assign(place.target(), Arg::Array(&value))?;
        if k < degree {
            let (mut next, step) = (Term::of(value.clone()) * multiplier(basis, k, x), basis.step(k));
            if let Some(previous) = previous.replace(value).filter(|_| step.down != 0.0) {
                next = next - scaled(Term::of(previous), step.down, step.up);
            }
            value = next.evaluate()?.into_view();
        }
    }
    all.move_axes(&[0], &[-1])
}

/// The results of [`fit`].
pub struct Fit {
    /// A row for each column of the design, and then the other axis of `y`, if it has one.
    pub coefficients: DynArray,
    /// The length of the weighted residual for each column of `y`.
    pub residual: DynArray,
    /// The rank of the design.
    pub rank: usize,
    /// What the rest can be asked of.
    pub design: Design,
}

/// A weighted design with columns of length 1, and the lengths that they had.
pub struct Design {
    scaled: DynArray,
    lengths: DynArray,
}

/// The least-squares combination of the columns of `design`, such as [`vandermonde`] gives, for a vector or matrix `y`.
///
/// Each residual is multiplied by its weight. The columns are scaled to one length, and then singular values up to
/// `tolerance` times the greatest count as zero.
pub fn fit(design: &DynRef, y: &DynRef, weights: Option<&DynRef>, tolerance: f64) -> Result<Fit> {
    const OP: &str = "polyfit";
    design.expect_alike(OP, y)?;
    let (&[count @ (1..), _], [_] | [_, _]) = (design.shape(), y.shape()) else {
        let problem = "x must be a vector that is not empty, and y a vector or a matrix";
        return Err(Error::shape(
            OP,
            problem,
            &[&design.shape()[..design.layout().rank().max(1) - 1], y.shape()],
        ));
    };
    if y.shape()[0] != count {
        return Err(Error::shape(OP, "x and y differ in length", &[&[count], y.shape()]));
    }
    let (mut design, mut sides) = (design.view(), y.view());
    if let Some(weights) = weights {
        if weights.shape() != [count] {
            return Err(Error::shape(
                OP,
                "there must be a weight for each point",
                &[weights.shape(), &[count]],
            ));
        }
        let by_rows = |x: &DynRef| {
            let weighted = Term::of(x.view().transposed()) * Term::of(weights.lazy().cast(x.dtype())?);
            Ok::<_, Error>(weighted.evaluate()?.transposed().into_view())
        };
        (design, sides) = (by_rows(&design)?, by_rows(&sides)?);
    }
    let down = AxisSet::resolve(OP, [0], design.shape())?;
    let sizes = Term::of(lengths(design.lazy(), 2.0, down)?.squeeze(down)?);
    let lengths = sizes.only_if(sizes.with(Op::NotEqual, 0.0), 1.0).evaluate_as(y.dtype())?;
    let design = (Term::of(design) / Term::of(lengths.view())).evaluate()?;
    let found = linalg::lstsq(&design, &sides, Some(tolerance)).map_err(|error| error.during(OP))?;
    let coefficients =
        (Term::of(found.solution.transposed()) / Term::of(lengths.view())).evaluate()?.transposed();
    let rank = transfer::item(&found.rank)?.get::<i64>() as usize;
    Ok(Fit { coefficients, residual: found.residual, rank, design: Design { scaled: design, lengths } })
}

impl Design {
    /// Those of the scaled design.
    pub fn singular_values(&self) -> Result<DynArray> {
        linalg::svdvals(&self.scaled)
    }

    /// The covariance of the coefficients if each weighted residual has a variance of 1.
    ///
    /// It comes from the design's triangular factor, since the normal equations would square its condition.
    pub fn covariance(&self) -> Result<DynArray> {
        let (dtype, inverse) =
            (self.scaled.dtype(), linalg::inv(&*linalg::Qr::new("polyfit", &self.scaled, false)?.r(false)?)?);
        let root = (Term::of(inverse.transposed()) / Term::of(self.lengths.view())).evaluate()?;
        let conjugate =
            if dtype == dtype.real() { Term::of(root.view()) } else { Term::of(root.view()).map(Op::Conj) };
        matmul(dtype, &root.view().transposed(), &*conjugate.evaluate()?)
    }
}
