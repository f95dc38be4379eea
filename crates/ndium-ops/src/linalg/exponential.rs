//! The matrix exponential, by scaling and squaring with the Taylor polynomial of degree 18.
//!
//! That takes only sums and products, whose rounding errors are in proportion to each element's own terms. So the
//! zeros of a triangle stay exact in any order of its rows, and the units of the variables do not matter. The usual
//! Padé approximant needs a solution, whose pivoting spreads errors that squaring can magnify without bound.
//!
//! The scaling is that of Al-Mohy and Higham (2009). It follows the norms of powers of the matrix, which for one far
//! from normal are much smaller than its own norm suggests.

use ndium_core::{Op, Result, Scalar};
use ndium_runtime::small::{self, Taylor, watched};

use super::checks::{expect_finite, expect_no_overflow};
use super::parts::{axes_of, double, filled, matmul};
use super::squaring::{self, Squaring};
use super::stack::{Stack, split};
use crate::diagnostics::untrapped;
use crate::elementwise::into_dtype;
use crate::fold::greatest;
use crate::norms::lengths;
use crate::reduce::{self, Statistic};
use crate::scaling::{by_real, epsilon, exponent_limit, log2, reduced, shifted};
use crate::{DynArray, DynRef, Formula, elementwise};

const OP: &str = "expm";
/// The polynomial is evaluated as one in this power, of which the degree is a multiple.
const STRIDE: usize = 6;
const DEGREE: usize = 3 * STRIDE;
/// The size up to which the polynomial's backward error is under the rounding of `f64`.
const REACH: f64 = 1.09;
/// Up to this norm, squaring can neither overflow nor cost more than a digit, so it needs no care.
const MODERATE: f64 = 16.0 * REACH;

const TAYLOR: Taylor = {
    let (mut coefficients, mut k) = ([0.0; DEGREE], 0);
    while k < DEGREE {
        coefficients[k] = coefficient(k + 1);
        k += 1;
    }
    Taylor { coefficients, reach: REACH, moderate: MODERATE }
};

/// `e^a` for each matrix.
pub fn expm(a: &DynRef) -> Result<DynArray> {
    if let Some(x) = watched(OP, &[a], || small::expm(a.dtype(), a, &TAYLOR)) {
        return Ok(x);
    }
    let a = Stack::square(OP, a)?;
    if a.layout().is_empty() {
        return elementwise::cast(&a, a.given);
    }
    a.restore(untrapped(|| exponential(&a)).map_err(|error| error.during(OP))?)
}

/// In the working type.
fn exponential(a: &Stack<'_>) -> Result<DynArray> {
    let norms = one_norms(a)?;
    let largest = reduce::whole(Statistic::Max, &norms)?.to_complex().re;
    if !largest.is_finite() {
        expect_finite(OP, a)?;
    }
    if largest <= REACH {
        return squaring::plus_identity(&*taylor(a, &even_powers(a)?)?);
    }
    let enough =
        to_reach(log2(norms)?.with_constant(Op::Minimum, exponent_limit(a.dtype()) + 32.0)?)?.evaluate()?;
    if largest <= MODERATE {
        let small = reduced(a.lazy(), &enough)?.evaluate()?;
        let most = reduce::whole(Statistic::Max, &enough)?.to_complex().re as u32;
        return Squaring { a, start: &*taylor(&small, &even_powers(&small)?)?, halvings: &enough, most }
            .plainly();
    }
    let mut powers = even_powers(a)?;
    let halvings = halvings(a, &enough, &powers)?;
    let most = reduce::whole(Statistic::Max, &halvings)?.to_complex().re;
    let halved = |x: &DynRef, power: f64| {
        shifted(x.lazy(), halvings.lazy().with_constant(Op::Multiply, -power)?)?.evaluate()
    };
    let small = halved(a, 1.0)?;
    // The powers can be scaled exactly, unless they were near overflow.
    powers = match &powers {
        [second, fourth, sixth] if 6.0 * (largest.log2() + most) < exponent_limit(a.dtype()) - 8.0 => {
            [halved(second, 2.0)?, halved(fourth, 4.0)?, halved(sixth, 6.0)?]
        }
        _ => even_powers(&small)?,
    };
    let start = taylor(&small, &powers)?;
    let squaring = Squaring { a, start: &start, halvings: &halvings, most: most as u32 };
    match squaring.if_safe()? {
        Some(x) => Ok(x),
        None if a.dtype() == double(a.dtype()) => squaring.with_estimate(),
        None => {
            let wide = elementwise::cast(a, double(a.dtype()))?;
            let x = into_dtype(exponential(&Stack::new(OP, &wide)?)?, a.dtype())?;
            expect_no_overflow(OP, &x, a.batch().len()).map(|()| x)
        }
    }
}

/// Each is in the shape of a matrix of one element.
fn one_norms(x: &DynRef) -> Result<DynArray> {
    greatest(lengths(x.lazy(), 1.0, axes_of(x, &[-2])?)?.into(), axes_of(x, &[-1])?)
}

/// The second, fourth and sixth powers.
fn even_powers(a: &DynRef) -> Result<[DynArray; 3]> {
    let second = matmul(a, a)?;
    let fourth = matmul(&second, &second)?;
    let sixth = matmul(&fourth, &second)?;
    Ok([second, fourth, sixth])
}

fn whole_number(x: Formula<'static>) -> Result<Formula<'static>> {
    x.unary(Op::Ceil)?.with_constant(Op::Maximum, 0.0)
}

/// The halvings that bring a size with this logarithm within reach.
fn to_reach(log_size: Formula<'static>) -> Result<Formula<'static>> {
    whole_number(log_size.with_constant(Op::Subtract, REACH.log2())?)
}

/// How many times to halve each matrix, in the shape of a matrix of one element. The number that its norm calls for
/// is always `enough`, and stands in where a power overflows.
fn halvings(a: &DynRef, enough: &DynRef, [_, fourth, sixth]: &[DynArray; 3]) -> Result<DynArray> {
    let log_norm = |x: &DynRef| log2(one_norms(x)?);
    let log_root = |x: &DynRef, power| log_norm(x)?.with_constant(Op::Divide, power);
    let capped =
        |x: Formula<'_>| x.clone().binary(Op::Less, enough.view())?.select(x, enough.view())?.evaluate();
    // Every power in the error's series is a product of these two, and at most once of the matrix itself.
    let first = capped(to_reach(log_root(fourth, 4.0)?.binary(Op::Maximum, log_root(sixth, 6.0)?)?)?)?;

    // Powers that are small only by cancellation would hide rounding errors, so the leading term of the
    // error is also bounded with absolute values.
    let sizes = shifted(a.lazy().unary(Op::Abs)?, first.lazy().unary(Op::Negative)?)?.evaluate()?;
    let mut sums = filled(a, &[1, split(a).1[0]], Scalar::from_f64(sizes.dtype(), 1.0))?;
    for _ in 0..=DEGREE {
        sums = matmul(&sums, &sizes)?;
    }
    let growth = log2(greatest(sums.lazy(), axes_of(&sums, &[-1])?)?)?;
    let excess = growth.binary(Op::Subtract, log_norm(&sizes)?)?;
    let excess =
        excess.with_constant(Op::Add, (2.0 * coefficient(DEGREE + 1) / epsilon(a.dtype())).log2())?;
    capped(whole_number(excess.with_constant(Op::Divide, DEGREE as f64)?)?.binary(Op::Add, first)?)
}

/// `1 / k!`.
const fn coefficient(k: usize) -> f64 {
    const fn factorial(k: usize) -> f64 {
        if k == 0 { 1.0 } else { factorial(k - 1) * k as f64 }
    }
    1.0 / factorial(k)
}

/// `e^a - 1`, by the scheme of Paterson and Stockmeyer.
fn taylor(a: &DynRef, [second, fourth, sixth]: &[DynArray; 3]) -> Result<DynArray> {
    let (third, fifth) = (matmul(second, a)?, matmul(fourth, a)?);
    let powers: [&DynRef; STRIDE] = [a, second, &third, fourth, &fifth, sixth];
    let mut sum = None::<DynArray>;
    for base in (0..DEGREE).step_by(STRIDE).rev() {
        let mut terms = match sum {
            Some(higher) => Formula::from(matmul(sixth, &higher)?),
            None => Scalar::zero(a.dtype()).into(),
        };
        for (k, power) in powers.iter().enumerate().rev() {
            let weight = Scalar::from_f64(a.dtype().real(), coefficient(base + k + 1));
            terms = by_real(power.lazy(), Op::Multiply, weight.into())?.binary(Op::Add, terms)?;
        }
        sum = Some(terms.evaluate()?);
    }
    Ok(sum.expect("the degree is positive"))
}
