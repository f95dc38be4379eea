//! Least squares.
//!
//! By default, a column that is only rounding error beside the longest counts as zero, and the others are scaled
//! to a length near 1, as `A = S D` with `D` diagonal. Rank is judged on `S`, so it does not depend on the units of
//! the unknowns. The length that is least is still that of `x`, unless that costs the fit: what counts as zero in
//! `S` is only small, and the `D x` of a short `x` can be long enough to magnify it. Then it is that of `D x`.
//! A tolerance that is given applies to `A` itself.

use ndium_core::layout::Index;
use ndium_core::primitive::Form;
use ndium_core::{DType, Error, Op, Result, Scalar};
use ndium_runtime::small::{self, Rank, watched};

use super::checks::{expect_finite, expect_no_overflow};
use super::parts::{
    adjoint, axes_of, double, identity, masked, matmul, normalised, sorting_order, take_rows,
};
use super::qr::{Qr, UPPER};
use super::rank::{count, divide_rows, significant, tolerance};
use super::residual::Residual;
use super::solve::solve_triangular;
use super::stack::{Stack, joined, split};
use super::svd::{decompose, singular_values};
use super::system::System;
use crate::diagnostics::untrapped;
use crate::fold::greatest;
use crate::norms::lengths;
use crate::reduce::{self, Statistic, total};
use crate::scaling::{epsilon, exponent_limit, exponents, reduced, shifted};
use crate::{DynArray, DynRef, DynView, Formula, elementwise};

const OP: &str = "lstsq";

/// The results of [`lstsq`].
pub struct Fit {
    /// The shortest `x` among those that make `b - a x` shortest.
    pub solution: DynArray,
    /// The length of `b - a x` for each right side.
    pub residual: DynArray,
    /// The rank of each matrix, as `i64`.
    pub rank: DynArray,
}

/// Solves `a x = b` in the least-squares sense, for any shape and rank.
pub fn lstsq(a: &DynRef, b: &DynRef, relative: Option<f64>) -> Result<Fit> {
    let a = Stack::new(OP, a)?;
    if let Some(fit) = attempt(&a, b, relative) {
        return Ok(fit);
    }
    let system = System::new(&a, b)?;
    let (usual, chosen) = (tolerance(&a, None)?, tolerance(&a, relative)?);
    expect_finite(OP, b)?;
    let (sides, is_single) = (system.sides()?, a.dtype() != double(a.dtype()));
    let fit = match relative {
        None => by_default(&a, &sides, usual),
        // Singular values of single precision are too rough to be held against so fine a tolerance.
        Some(_) if is_single && chosen < usual => fit_in_double(&a, &sides, evenly_scaled, chosen),
        Some(_) => evenly_scaled(&a).and_then(|scaled| fit(scaled, &sides, chosen, a.dtype())),
    };
    let Fit { solution, residual, rank } = fit.map_err(|error| error.during(OP))?;
    expect_no_overflow(OP, &solution, system.batch.len())?;
    let residual = system.without_added_axis(elementwise::cast(&residual, a.given.real())?)?;
    Ok(Fit { solution: system.finish(solution)?, residual, rank })
}

/// The fit of one small matrix whose columns are plainly independent.
#[inline(always)]
fn attempt(a: &Stack<'_>, b: &DynRef, relative: Option<f64>) -> Option<Fit> {
    let (usual, chosen) = (tolerance(a, None).ok()?, tolerance(a, relative).ok()?);
    // That calls for double precision.
    if chosen < usual && a.dtype() != double(a.dtype()) {
        return None;
    }
    let rank =
        Rank { tolerance: usual.max(chosen), shortest: relative.is_none().then(|| shortest_share(a.size())) };
    let [solution, residual, rank] = watched(OP, &[a, b], || small::lstsq(a.given, a, b, rank))?;
    Some(Fit { solution, residual, rank })
}

/// By default, a column under this share of the longest counts as zero.
///
/// As in NumPy, this is the epsilon of `f64` for every type. That of `f32` would drop an intercept beside a column of incomes.
fn shortest_share([m, n]: [usize; 2]) -> f64 {
    m.max(n) as f64 * f64::EPSILON
}

/// `S`, and a row with the exponents of `D`.
type Scaled = (DynArray, DynArray);

fn by_default(a: &DynRef, b: &DynRef, tolerance: f64) -> Result<Fit> {
    let ([m, n], epsilon) = (split(a).1, epsilon(a.dtype()));
    let first = fit(equilibrated(a)?, b, tolerance, a.dtype())?;
    if a.dtype() == double(a.dtype())
        || reduce::all(first.rank.lazy().with_constant(Op::Equal, m.min(n) as f64)?)?
    {
        return Ok(first);
    }
    // Most of that tolerance is for the errors of the arithmetic. Without them, only those of the data remain.
    fit_in_double(a, b, equilibrated, tolerance.min(4.0 * epsilon))
}

fn equilibrated(a: &DynRef) -> Result<Scaled> {
    let lengths = lengths(a.lazy(), 2.0, axes_of(a, &[-2])?)?;
    let longest = Formula::from(greatest(lengths.lazy(), axes_of(a, &[-1])?)?)
        .with_constant(Op::Minimum, exponent_limit(a.dtype()).exp2())?;
    let floor = longest.with_constant(Op::Multiply, shortest_share(split(a).1))?;
    let counts = lengths.lazy().binary(Op::Less, floor)?.unary(Op::Not)?.evaluate()?;
    let scales = exponents(masked(counts.lazy(), lengths.lazy())?.evaluate()?)?;
    Ok((reduced(masked(counts.lazy(), a.lazy())?, &scales)?.evaluate()?, scales))
}

/// With one scale for all columns, which changes no ratio of singular values.
fn evenly_scaled(a: &DynRef) -> Result<Scaled> {
    let ((scaled, scale), (batch, [_, n])) = (normalised(a, &[-2, -1])?, split(a));
    Ok((scaled.evaluate()?, elementwise::copy(&*scale.view().broadcast_to(&joined(batch, &[1, n]))?)?))
}

fn fit_in_double(
    a: &DynRef,
    b: &DynRef,
    scale: fn(&DynRef) -> Result<Scaled>,
    tolerance: f64,
) -> Result<Fit> {
    let wide = |x: &DynRef| elementwise::cast(x, double(x.dtype()));
    let found = fit(scale(&*wide(a)?)?, &*wide(b)?, tolerance, a.dtype())?;
    Ok(Fit { solution: elementwise::cast(&found.solution, a.dtype())?, ..found })
}

/// The solution is to be rounded to `precision`.
fn fit((scaled, scales): Scaled, b: &DynRef, tolerance: f64, precision: DType) -> Result<Fit> {
    let [m, n] = split(&scaled).1;
    let scales = scales.transposed();
    let (sides, side_scales) = normalised(b, &[-2])?;

    // Reflections leave `top x = near`, with no more rows than columns, and `0 = far`.
    let (top, sides) = if m >= n {
        let qr = Qr::new(OP, &scaled, false)?;
        (qr.r(false)?, qr.apply(OP, Form::Adjoint, &*sides.evaluate()?)?)
    } else {
        (scaled, sides.evaluate()?)
    };
    let (top, near, far) = (Stack::new(OP, &top)?, rows(&sides, 0, m.min(n))?, rows(&sides, m.min(n), m)?);
    let column_lengths =
        |x: Formula<'_>, of: &DynRef| lengths(x, 2.0, axes_of(of, &[-2])?).map(Formula::from);
    let mut residual = column_lengths(far.lazy(), &far)?;

    let independent = match m >= n {
        true => Some(significant(&*singular_values(&top)?, Scalar::new(tolerance))?),
        false => None,
    };
    let (x, x_scales, kept) = match independent {
        Some(kept) if reduce::whole(Statistic::All, &kept)?.get() => {
            (solve_triangular(OP, &top, UPPER, Form::Plain, &near)?, scales, kept)
        }
        _ => {
            let [u, values, vh] = decompose(&top, false)?;
            // The unknown of a column of zeros is zero. Its scale would magnify any rounding error in place of that.
            let is_used = column_lengths(top.lazy(), &top)?.with_constant(Op::Greater, 0.0)?;
            let vh = masked(is_used, vh.lazy())?.evaluate()?;
            let (kept, projected) =
                (significant(&values, Scalar::new(tolerance))?, matmul(&*adjoint(&u)?, &near)?);
            let dropped = Formula::from(kept.view().expand_dims(-1)?).unary(Op::Not)?;
            let lost = column_lengths(masked(dropped, projected.lazy())?, &projected)?;
            residual = Formula::from(residual.binary(Op::Compose, lost)?.unary(Op::Abs)?.evaluate()?);
            let y = divide_rows(&projected, &values, &kept)?;
            let (plain, (short, centre)) = (matmul(&*adjoint(&vh)?, &y)?, shortest(&vh, &y, &kept, &scales)?);
            let is_good = untrapped(|| {
                let short = shifted(short.lazy(), scales.lazy().binary(Op::Subtract, centre.view())?)?;
                fits_as_well(&top, &near, [&*short.evaluate()?, &plain], precision)
            })?;
            let x_scales = is_good.lazy().select(centre, scales)?.evaluate()?;
            (is_good.lazy().select(short, plain)?.evaluate()?, x_scales, kept)
        }
    };
    let residual = shifted(residual, side_scales.lazy())?.evaluate()?;
    let axis = axes_of(&residual, &[-2])?;
    Ok(Fit {
        solution: shifted(x.into(), side_scales.lazy().binary(Op::Subtract, x_scales)?)?.evaluate()?,
        residual: residual.squeeze(axis)?,
        rank: count(&kept)?,
    })
}

/// Whether each column of `short` meets `a x = b` as well as that of `plain`, but for rounding to `precision`.
///
/// Its own rounding excuses it only up to half the digits of `b`, beyond the rounding that `plain` has too.
fn fits_as_well(a: &DynRef, b: &DynRef, [short, plain]: [&DynRef; 2], precision: DType) -> Result<DynArray> {
    let ([m, n], epsilon) = (split(a).1, epsilon(precision));
    let length = |x: &DynRef| lengths(x.lazy(), 2.0, axes_of(x, &[-2])?).map(Formula::from);
    let miss_and_rounding = |x: &DynRef| {
        let x = x.lazy().cast(precision)?.evaluate()?;
        let Residual { values, terms } = Residual::new(&[a], &*elementwise::cast(&x, a.dtype())?, b)?;
        Ok::<_, Error>((length(&values)?, length(&terms)?.with_constant(Op::Multiply, epsilon)?))
    };
    let ((miss, own), (least, shared)) = (miss_and_rounding(short)?, miss_and_rounding(plain)?);
    let most = length(b)?.with_constant(Op::Multiply, epsilon.sqrt())?.binary(Op::Add, shared)?;
    let excused = own.with_constant(Op::Multiply, 32.0 * m.max(n) as f64)?.binary(Op::Minimum, most)?;
    miss.binary(Op::LessEqual, least.binary(Op::Add, excused)?)?.evaluate()
}

fn rows(x: &DynRef, start: usize, end: usize) -> Result<DynView<'_>> {
    x.view().slice_axis(OP, -2, Index::between(start, end))
}

/// The shortest `x` that meets the `kept` rows of `vh D x = y`, where `D` is `2^scales`.
///
/// It is given as an array and an exponent to divide it by.
fn shortest(vh: &DynRef, y: &DynRef, kept: &DynRef, scales: &DynRef) -> Result<(DynArray, DynArray)> {
    let k = split(vh).1[0];
    if k == 0 {
        return Ok((matmul(&vh.view().transposed(), y)?, centre(scales)?));
    }
    // The kept rows come first, and stay so. Padding gives each matrix of a batch the same order.
    let padded_triangle = |qr: &Qr| {
        let square = qr.r(false)?.slice_axis(OP, -1, Index::between(0, k))?;
        Formula::from(kept.view().expand_dims(-2)?).select(square, identity(vh, k)?)?.evaluate()
    };

    // Each condition is solved for an unknown of its own. Then a coefficient that is only rounding error
    // can be seen and removed, before `D` magnifies it into a dependence that `A` does not have.
    let conditions = masked(kept.view().expand_dims(-1)?.into(), vh.lazy())?.evaluate()?;
    let qr = Qr::new(OP, &conditions, true)?;
    let r = padded_triangle(&qr)?;
    let eliminate = |x| solve_triangular(OP, &r, UPPER, Form::Plain, &*qr.apply(OP, Form::Adjoint, x)?);
    let (conditions, y) = (eliminate(&conditions)?, eliminate(y)?);
    let conditions = adjoint(&conditions)?;
    let real = conditions.lazy().unary(Op::Abs)?.with_constant(Op::Greater, 32.0 * epsilon(vh.dtype()))?;
    let centre = centre(scales)?;
    let graded =
        shifted(masked(real, conditions.lazy())?, scales.lazy().binary(Op::Subtract, centre.view())?)?;

    // Reflections keep the digits of small rows only if the large ones come first and columns are pivoted.
    let falling = elementwise::unary(Op::Negative, &*scales.view().squeeze(axes_of(scales, &[-1])?)?)?;
    let order = sorting_order(&falling)?;
    let qr = Qr::new(OP, &*take_rows(&*graded.evaluate()?, &order)?, true)?;
    let y = take_rows(&y, &*qr.permutation()?)?;
    let x =
        matmul(&*qr.q(false)?, &*solve_triangular(OP, &*padded_triangle(&qr)?, UPPER, Form::Adjoint, &y)?)?;
    Ok((take_rows(&x, &*sorting_order(&order)?)?, centre))
}

/// The middle of the exponents in each column. The lowest possible one marks a column of zeros in `A`.
fn centre(scales: &DynRef) -> Result<DynArray> {
    let (down, limit) = (axes_of(scales, &[-2])?, exponent_limit(scales.dtype()));
    if down.len_in(scales.shape()) == 0 {
        return total(scales.lazy(), down);
    }
    let most = reduce::over(Statistic::Max, scales.lazy(), down, true)?;
    let counted = scales.lazy().with_constant(Op::Greater, -limit)?.select(scales.view(), most.view())?;
    let sum = most.lazy().binary(Op::Add, reduce::over(Statistic::Min, counted, down, true)?)?;
    sum.with_constant(Op::Multiply, 0.5)?.unary(Op::Floor)?.evaluate()
}
